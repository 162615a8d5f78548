"""A model as it is saved, and where a language keeps its own."""
