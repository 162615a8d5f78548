"""Cheap tests on the spelling of a single Czech word."""

import re

from segmorph.core.phrases import AnalysisView, LexiconView
from segmorph.czech.lexicon.cells import CLOSED_CLASSES

# No Czech noun ends like this, and English ones drop the e before a suffix: software, softwaru.
SILENT_E = re.compile("([aeiouy][bdgkmnprtv]|[gp]l)e$")
FOREIGN_SPELLING = re.compile(
    "[wqxäöüłć]|oo|ee|th|sh|ph|gh|ck$|(ll|ss|tt|rr|pp|ff|mm)|[aeo]y|ea|^y"
)
LAST_LATIN_LETTER = "\u024f"
# Prefixes that attach to any noun without changing its inflection.
NOUN_PREFIX = re.compile(
    "(agro|anti|arci|audio|auto|bio|cyklo|eko|elektro|euro|foto|giga|hyper|krypto|kyber|makro"
    "|maxi|mega|mikro|mini|moto|multi|nano|pseudo|retro|super|turbo|ultra|video)(?=...)"
)
# Endings at which a new name is a singular and keeps its stem. Excluded are those of plurals,
# mobile vowels (-ek, -ec), Latin and Greek nominatives (-s), towns (-ov, -ín) and Ivanova.
_REGULAR_NAME = re.compile(
    "[aáeéěiíoóuúůyý].*(?:(?<!ov|ev|sk|ck)(?<=[b-df-hj-np-tvzčďňřšťž])a|[áý]|[^o]o"
    "|[aáiíouy][bdfghjklmprtčšž]|[aáou]n|[nrs][dkt])(?<!ovat|nout)$"
)
_PLURAL_OR_TOWN = re.compile("([yiéůaňř]|ice|[oeě]v|[íýi]n|ého)$|^[^aáeéěiíoóuúůyý]+$")
_CITATION_ENDINGS = {
    "V": ("t", "ti", "ci"),
    "ADJ": ("ý", "í", "ův", "in"),
    "ADV": ("e", "ě", "y", "o"),
}


def is_regular_name(word: str, lexicon: LexiconView) -> bool:
    """Return whether the model inflects a capitalized word as accurately as the parser does."""
    lowercase = word.lower()
    if not word.istitle() or not _REGULAR_NAME.search(lowercase) or lexicon.has_lemma(lowercase):
        return False
    if word.isascii() and lexicon.words and lexicon.words.list_accented(word):
        return False  # Cerna
    return word[-1] != "a" or not _has_plural_ending(lowercase, lexicon)


def is_unlisted_name(word: str, lexicon: LexiconView) -> bool:
    """Return whether a capitalized singular has no evidence for the parser besides its ending."""
    lowercase, words = word.lower(), lexicon.words
    if not words or not word.istitle() or _PLURAL_OR_TOWN.search(lowercase):
        return False
    if lexicon.has_lemma(lowercase) or words.get_log_frequency(lowercase):
        return False
    return lowercase[-1] <= LAST_LATIN_LETTER and not (word.isascii() and words.list_accented(word))


def may_be_irregular_noun(word: str, lexicon: LexiconView, analyzer: AnalysisView) -> bool:
    """Return True for lowercase words such as batohy, počítače, software and megastůl."""
    last = word[-1]
    if last in "yié" or (last == "e" and SILENT_E.search(word)):
        return True
    if (prefix := NOUN_PREFIX.match(word)) and lexicon.has_lemma(word[prefix.end() :]):
        return True
    return (
        last in "aeěí"
        and _has_plural_ending(word, lexicon)
        and any({"NOM", "PL"} <= cell for _, _, cell, _ in analyzer.analyze_word(word))
    )


def _has_plural_ending(word: str, lexicon: LexiconView) -> bool:
    """Filter the words worth analyzing, so that most requests don't load the analyzer."""
    stem, has_lemma = word[:-1], lexicon.has_lemma
    if word[-1] == "a":
        return stem.endswith(("at", "i", "e")) or has_lemma(stem + "o") or has_lemma(stem + "um")
    return (
        word.endswith(("ne", "ně"))
        or has_lemma(stem)
        or (stem[-1] in "cnvl" and has_lemma(f"{stem[:-1]}e{stem[-1]}"))
    )


def may_have_pos(pos: str, lemma: str) -> bool:
    """Return whether a new lemma of the part of speech `pos` can end as `lemma` does."""
    return pos not in (*CLOSED_CLASSES, "ADP", "") and lemma.endswith(
        _CITATION_ENDINGS.get(pos, "")
    )
