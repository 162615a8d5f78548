"""The starter lexicon: model-labelled Czech that ships with the package."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from segmorph.core.errors import DataError
from segmorph.core.examples import Example, Segment, Segmentation
from segmorph.core.files import get_bundled_path
from segmorph.core.tags import Tagset, get_part_of_speech, parse_tags
from segmorph.czech.lexicon.cells import CLOSED_CLASSES
from segmorph.czech.lexicon.grids import Cell, build_grid
from segmorph.czech.lexicon.patterns import (
    AS_LEMMA,
    NO_FORM,
    apply_alternations,
    build_pattern,
    respell_boundary,
)

# In this order, so that of two words with one spelling the common noun or first name is first.
NAME_LISTS = ("first-names", "places", "surnames", "brands")
_LIST_NAMES = (
    *("nouns-masculine", "nouns-feminine", "nouns-neuter", *NAME_LISTS),
    *("adjectives", "adverbs", "verbs", "pronouns", "numerals", "uninflected"),
)
_UNINFLECTED_FILE = "uninflected.tsv"


class LexiconEntry(NamedTuple):
    """A line of the lexicon."""

    lemma: str
    kind: Tagset  # the part of speech, with a noun's gender or a verb's aspect
    pattern_spec: str  # the pattern and its overrides; an uninflected word's other forms
    file: str
    line: int


def read_starter_entries(list_names: Iterable[str] = _LIST_NAMES) -> list[LexiconEntry]:
    """Return the unexpanded lines of the files ``data/ces/NAME.tsv`` for `list_names`."""
    entries = []
    for name in list_names:
        path = get_bundled_path(f"ces/{name}.tsv")
        for line_number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
            if line and not line.startswith("#"):
                if name == "uninflected" and line.count("\t") == 1:
                    line += "\t"
                lemma, kind, spec = line.split("\t")
                entries.append(LexiconEntry(lemma, parse_tags(kind), spec, path.name, line_number))
    return entries


def starter_examples() -> list[Example]:
    """Return every form of every lemma, segmented. Of a cell's variants the usual one is first."""
    return [example for entry in read_starter_entries() for example in expand_entry(entry)]


def expand_entry(entry: LexiconEntry) -> list[Example]:
    """Return the paradigm of one line.

    Raises:
        DataError: The line's pattern is unknown or malformed, or does not fit the lemma.
    """
    if entry.file == _UNINFLECTED_FILE:
        specs = (spec.partition("=") for spec in (entry.lemma, *entry.pattern_spec.split()))
        return [
            Example(entry.lemma, form, entry.kind | parse_tags(tags), Segmentation(), entry.line)
            for form, _, tags in specs
        ]
    try:
        return list(_generate_paradigm(entry))
    except DataError as error:
        raise DataError(f"{entry.file}, line {entry.line}: {error}") from error


def _generate_paradigm(entry: LexiconEntry) -> Iterator[Example]:
    pos = get_part_of_speech(entry.kind)
    pattern = build_pattern(pos, entry.pattern_spec)
    word = entry.lemma.removesuffix(pattern.particle)
    citation = next((ending for ending in pattern.citation if word.endswith(ending)), None)
    if citation is None:
        raise DataError(
            f"{word!r} does not end in -{'/'.join(pattern.citation)}, as its pattern does"
        )
    base_stem = word.removesuffix(citation)
    oblique_stem = apply_alternations(base_stem, pattern.stem_marks)
    for cell in build_grid(entry.kind):
        for marks, extension, ending in pattern.endings.get(cell.slot, ()):
            if ending == NO_FORM:
                yield Example(entry.lemma, None, cell.tags, Segmentation(), entry.line)
                continue
            ending = citation if ending == AS_LEMMA else ending
            stem = apply_alternations(oblique_stem if ending else base_stem, marks)
            if extension:
                stem, extension = _respell_parts(stem, extension)
            stem, ending = _respell_parts(stem + extension, ending)
            prefix, suffix, segments = _build_affixes(cell, ending + pattern.particle)
            if not stem and pos in CLOSED_CLASSES:  # já, mne: a suppletive form has no ending
                segments = Segmentation()
            yield Example(entry.lemma, prefix + stem + suffix, cell.tags, segments, entry.line)


def _respell_parts(stem: str, ending: str) -> tuple[str, str]:
    """Return both parts as they are spelt when joined."""
    if not stem or not ending:
        return stem, ending
    boundary = respell_boundary(stem[-1] + ending[0])
    return stem[:-1] + boundary[0], boundary[1] + ending[1:]


@cache
def _build_affixes(cell: Cell, ending: str) -> tuple[str, str, Segmentation]:
    """Return the text before the stem, the text after it, and both as segments."""
    suffixes = [Segment(ending, cell.ending_tags), *cell.suffixes]
    return (
        "".join(segment.text for segment in cell.prefixes),
        "".join(segment.text for segment in suffixes),
        Segmentation(cell.prefixes, tuple(segment for segment in suffixes if segment.text)),
    )
