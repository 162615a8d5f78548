"""The starter lexicon's pattern tables and stem alternations. docs/lexicon.md has the notation."""

import re
from collections.abc import Iterable
from configparser import ConfigParser
from dataclasses import dataclass, field
from functools import cache
from itertools import cycle
from typing import NamedTuple

from segmorph.core.errors import DataError
from segmorph.core.files import get_bundled_path
from segmorph.core.tags import Tagset, parse_tags
from segmorph.czech.lexicon.cells import CELL_CODES, CLOSED_CLASSES
from segmorph.czech.lexicon.grids import build_grid

_FILES = {
    "N": "nouns",
    "ADJ": "adjectives",
    "ADV": "adverbs",
    "V": "verbs",
    **dict.fromkeys(CLOSED_CLASSES, "adjectives pronouns numerals"),
}
_ENDING = re.compile(r"(?P<marks>[^\w|=?-]*)(?:(?P<stem>\w*)\|)?(?P<text>\w+|[=?-]|)")

AS_LEMMA, NO_FORM = "=", "?"


class Ending(NamedTuple):
    marks: str  # the alternations that it causes
    stem: str  # letters that join the stem first: the "lid" of "lid|é"
    text: str


@dataclass
class Pattern:
    citation: tuple[str, ...] = ("",)  # the endings that a lemma may have
    stem_marks: str = ""  # alternations before every ending but zero
    particle: str = ""  # follows every ending: the "to" of "tohoto"
    endings: dict[Tagset, tuple[Ending, ...]] = field(default_factory=dict)


@cache
def build_pattern(pos: str, spec: str) -> Pattern:
    """Return the pattern that a lemma's line describes, such as ``most mobile-e S2=a``.

    Raises:
        DataError: `spec` names an unknown pattern, or has a malformed row or ending.
    """
    pattern = Pattern()
    slots = list(dict.fromkeys(cell.slot for cell in build_grid(parse_tags(pos))))
    for key, value in _iterate_settings(pos, spec):
        if key == "ending":
            pattern.citation = tuple(value.split("/"))
        elif key == "stem":
            pattern.stem_marks = value
        elif key == "particle":
            pattern.particle = value
        else:
            _fill_slots(
                pattern,
                [slot for slot in slots if CELL_CODES.get(key, parse_tags(key)) <= slot],
                key,
                value.split(),
            )
    return pattern


def apply_alternations(stem: str, marks: Iterable[str]) -> str:
    """Apply the alternations that the marks name.

    >>> apply_alternations("matk", "+"), apply_alternations("vrát", "<'")
    ('matek', 'vrať')
    """
    for mark in marks:
        for rule, replacement in _load_rules(mark):
            if rule.search(stem):
                stem = rule.sub(replacement, stem, count=1)
                break
    return stem


@cache
def respell_boundary(boundary: str) -> str:
    """Return the spelling of the two letters where a stem meets an ending.

    >>> respell_boundary("ňe"), respell_boundary("cě")
    ('ně', 'ce')
    """
    return apply_alternations(boundary, ["spelling"])


def _iterate_settings(pos: str, spec: str) -> Iterable[tuple[str, str]]:
    tables = _read_ini_files(_FILES[pos], "=")
    for word in spec.split():
        key, is_setting, value = word.partition("=")
        if is_setting:
            yield key, value.replace(",", " ")
        elif word in tables:
            for key, value in tables[word].items():
                yield from _iterate_settings(pos, value) if key == "like" else [(key, value)]
        else:
            raise DataError(f"there is no pattern {word!r}")


def _fill_slots(pattern: Pattern, slots: list[Tagset], key: str, row: list[str]) -> None:
    if not slots or (row and len(slots) % len(row)):
        raise DataError(f"{key} names {len(slots)} cells, and has {len(row)} endings")
    for slot, notation in zip(slots, cycle(row or [""])):
        endings = tuple(_parse_ending(variant) for variant in notation.split("/") if variant)
        if notation.endswith("|"):  # another stem before the inherited endings
            endings = tuple(
                inherited._replace(stem=endings[0].stem) for inherited in pattern.endings[slot]
            )
        pattern.endings[slot] = endings


def _parse_ending(notation: str) -> Ending:
    if not (parts := _ENDING.fullmatch(notation)):
        raise DataError(f"{notation!r} is not an ending")
    return Ending(parts["marks"], parts["stem"] or "", parts["text"].strip("-"))


@cache
def _load_rules(mark: str) -> list[tuple[re.Pattern[str], str]]:
    rules = _read_ini_files("alternations", " > ")[mark]
    return [(re.compile(rule), replacement) for rule, replacement in rules.items()]


@cache
def _read_ini_files(names: str, delimiter: str) -> ConfigParser:
    tables = ConfigParser(delimiters=[delimiter], interpolation=None)
    # A rule may begin with a character class, so only a bracket that stands alone is a heading.
    tables.SECTCRE = re.compile(r"\[(?P<header>[^]]+)\]( #.*)?$")
    tables.optionxform = str  # type: ignore[assignment, method-assign]
    for name in names.split():
        tables.read_string(
            get_bundled_path(f"ces/{name}.ini").read_text(encoding="utf-8"), f"{name}.ini"
        )
    return tables
