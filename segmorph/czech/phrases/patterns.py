"""Declension patterns for unknown words, usable in both directions. See ``patterns.tsv``."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from segmorph.core.tags import Tagset, parse_tags
from segmorph.czech.lexicon.cells import CASES, GENDERS
from segmorph.czech.word_classes import read_table

MASC_ANIMATE, MASC_INANIMATE, FEMININE, NEUTER = ALL_GENDERS = tuple(map(parse_tags, GENDERS))

_VOWELS = "aáeéěiíoóuúůyýäëöüàèòâêôåøæőűąę"
_MACROS = {
    "V": f"[{_VOWELS}]",
    "C": f"[^{_VOWELS}]",
    "S": "[cčďjňřšťžćńś]",
    "Y": f"([{_VOWELS}]|.[rl])",
}
_GENDERS = dict(zip(("ANIM", "INAN", "FEM", "NEUT"), ALL_GENDERS, strict=True))
_PALATALIZED = {"ch": "š", "k": "c", "h": "z", "g": "z", "r": "ř"}
_ALTERNATIONS = {
    "^": _PALATALIZED,
    "!": {"ck": "čt", "sk": "št", **_PALATALIZED},
    "*": {"c": "č", "r": "ř"},
}
_SOFT = {"d": "ď", "t": "ť", "n": "ň"}
_HARD = {soft: hard for hard, soft in _SOFT.items()}
_FINAL_CLUSTER = re.compile(f"(?<=[^{_VOWELS}])((?<![^{_VOWELS}][rl])[kc]|(?<![rl])[lnr])$")
_SYLLABLE = re.compile(f"[{_VOWELS}]|.[rl].")

_MIN_LEMMA_LENGTH = 3
_CODA_LENGTH = 2  # no alternation reaches further into a stem

Forms = Sequence[Sequence[str]]  # the variants of each case, in the order of `CASES`


class Agreement(NamedTuple):
    gender: Tagset
    number: str


@dataclass(frozen=True, eq=False)
class Pattern:
    name: str
    kind: str
    agreement: Agreement
    generates_forms: bool  # False: the statistical model does
    lemma_regex: str
    lemma_ending: str
    has_mobile_e: bool
    endings: tuple[tuple[tuple[str, str], ...], ...]  # (mark, ending) by case and variant

    @property
    def pos(self) -> str:
        return "ADJ" if self.kind in ("adjective", "possessive") else "N"

    def decline(self, lemma: str) -> Forms:
        """Return the forms of a lowercase lemma.

        >>> [variants[0] for variants in get_pattern("man-ek").decline("vaněk")[:3]]
        ['vaněk', 'vaňka', 'vaňkovi']
        """
        stem = oblique_stem = lemma.removesuffix(self.lemma_ending)
        if self.has_mobile_e:
            onset = _SOFT.get(stem[-3], stem[-3]) if stem[-2] == "ě" else stem[-3]
            oblique_stem = stem[:-3] + onset + stem[-1]
        onset, coda = oblique_stem[:-_CODA_LENGTH], oblique_stem[-_CODA_LENGTH:]
        return [
            [onset + ending if ending else stem for ending in variants]
            for variants in _list_endings(self, coda)
        ]


@lru_cache(maxsize=1 << 13)
def _list_endings(pattern: Pattern, coda: str) -> Forms:
    """Return the end of each form, from the stem's `coda` on; "" for the bare stem."""
    return tuple(  # the garbage collector does not track tuples of strings
        tuple(_attach(coda, mark, ending) if mark or ending else "" for mark, ending in cell)
        for cell in pattern.endings
    )


def _attach(stem: str, mark: str, ending: str) -> str:
    if mark == "+":
        return _FINAL_CLUSTER.sub(r"e\1", stem).replace("ňe", "ně")
    if mark:
        for old, new in _ALTERNATIONS[mark].items():
            if stem.endswith(old):
                stem = stem.removesuffix(old) + new
                break
    if ending[:1] in ("e", "ě", "i", "í"):
        if stem[-1] in _HARD:
            return stem[:-1] + _HARD[stem[-1]] + re.sub("^e", "ě", ending)
        if ending[0] == "ě" and stem[-1] not in "bdfmnptvw":
            return f"{stem}e{ending[1:]}"
    return stem + ending


@cache
def _read_patterns() -> list[Pattern]:
    patterns = []
    for name, kind, agreement, generator, regex, lemma_ending, endings in read_table("patterns"):
        gender, number = agreement.split()
        cells = tuple(
            tuple(
                (variant[0] if variant[0] in "^!*+" else "", variant.strip("^!*+-"))
                for variant in cell.split("/")
            )
            for cell in endings.split()
        )
        patterns.append(
            Pattern(
                name,
                kind,
                Agreement(_GENDERS[gender], number),
                generator == "pattern",
                regex.translate(str.maketrans(_MACROS)),
                lemma_ending.strip("~-"),
                lemma_ending == "~",
                cells,
            )
        )
    return patterns


@cache
def get_pattern(name: str) -> Pattern:
    return next(pattern for pattern in _read_patterns() if pattern.name == name)


@cache
def _index_endings(nominative_only: bool) -> dict[str, dict[tuple[Pattern, str], None]]:
    index: dict[str, dict[tuple[Pattern, str], None]] = {}
    for pattern in _read_patterns():
        for cell in pattern.endings[: 1 if nominative_only else len(CASES)]:
            for mark, ending in cell:
                index.setdefault(ending.replace("ě", "e"), {})[pattern, mark] = None
    return index


@lru_cache(maxsize=1 << 10)
def _list_stems(surface: str, ending: str, mark: str, has_mobile_e: bool) -> list[str]:
    """Invert `_attach` and the loss of a mobile e. `match_patterns` verifies each result."""
    stems = [surface]
    if ending[:1] in ("ě", "i", "í") and surface[-1] in _SOFT:
        stems.append(surface[:-1] + _SOFT[surface[-1]])
    if mark == "+" and surface[-2] in "eě":
        stems.append(surface[:-2] + surface[-1])
    for old, new in _ALTERNATIONS.get(mark, {}).items():
        if surface.endswith(new):
            stems.append(surface.removesuffix(new) + old)
    if has_mobile_e and ending:
        return [_attach(stem[:-1], "", "e") + stem[-1] for stem in stems]
    return stems


_compile = cache(re.compile)


def list_masculine_patterns(lemma: str) -> list[Pattern]:
    """Return the patterns of men's names that a lowercase lemma fits."""
    if len(lemma) < 2 or not _SYLLABLE.search(lemma):
        return []
    men = (pattern for pattern in _read_patterns() if pattern.kind == "man")
    return [pattern for pattern in men if _compile(pattern.lemma_regex).search(lemma)]


def match_patterns(form: str, nominative_only: bool) -> Iterator[tuple[Pattern, str, Forms]]:
    """Yield each pattern and lemma that has the lowercase `form`, with the lemma's forms."""
    if not _SYLLABLE.search(form):
        return
    index, seen = _index_endings(nominative_only), set()
    for length in range(min(len(form) - 1, 6)):
        surface, ending = form[: len(form) - length], form[len(form) - length :]
        for pattern, mark in index.get(ending.replace("ě", "e"), ()):
            for stem in _list_stems(surface, ending, mark, pattern.has_mobile_e):
                lemma = _attach(stem, "", pattern.lemma_ending)
                if (pattern, lemma) in seen or not _compile(pattern.lemma_regex).search(lemma):
                    continue
                seen.add((pattern, lemma))
                if len(lemma) < _MIN_LEMMA_LENGTH and lemma != form:
                    continue
                forms = pattern.decline(lemma)
                if any(form in variants for variants in forms[: 1 if nominative_only else None]):
                    yield pattern, lemma, forms
