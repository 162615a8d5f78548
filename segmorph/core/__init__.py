"""Tags, words, segments and alignment, and the contracts of a system and of a language."""
