"""The starter lexicon's cells and patterns, and public data mapped onto them."""
