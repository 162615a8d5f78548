"""Feminine counterparts of surnames, and of nouns for persons by ``feminines.tsv``."""

import re
from functools import cache

from segmorph.core.phrases import LexiconView
from segmorph.core.system import Word
from segmorph.czech.word_classes import get_word_set, read_table


@cache
def _read_endings() -> dict[str, list[str]]:
    return {ending: feminines.split() for ending, feminines in read_table("feminines")}


def derive_feminine_noun(noun: str, lexicon: LexiconView) -> str:
    """Return the feminine of a lowercase noun: the first candidate that is a known word."""
    endings, marked = _read_endings(), f"^{noun}"
    start = next(index for index in range(len(marked) + 1) if marked[index:] in endings)
    candidates = [marked[1:start] + ending for ending in endings[marked[start:]]]
    words = lexicon.words
    return max(
        candidates,
        key=lambda word: (lexicon.has_lemma(word), words.get_log_frequency(word) if words else 0),
    )


def derive_feminine_surname(surname: str, dative: str) -> str:
    """Return the feminine of a man's lowercase surname, whose `dative` shows its stem."""
    if surname == dative:  # Martinů
        return surname
    if dative == f"{surname}mu":  # Kennedy, Goethe
        return re.sub("(?<![ie])e$", "", surname) + "ová"
    return re.sub("(ovi|[ui])$", "", dative) + "ová"


def is_female_person(noun: str, lexicon: LexiconView) -> bool:
    """Return whether a feminine noun is listed as a woman's, or derives from a stored man's."""
    masculines = (
        Word(noun.removesuffix(feminine) + ending, frozenset({"MASC", "ANIM"}))
        for ending, feminines in _read_endings().items()
        for feminine in feminines
        if noun.endswith(feminine) and "^" not in ending
    )
    is_listed = noun in get_word_set("female-person")
    return is_listed or any(lexicon.get_hints(word, "N") for word in masculines)
