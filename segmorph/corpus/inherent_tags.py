"""Finding the tags that belong to a lemma rather than a cell, and splitting them from the rest."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from segmorph.core.examples import Example
from segmorph.core.system import Row
from segmorph.core.tags import (
    NO_TAGS,
    Tagset,
    are_hints_conflicting,
    get_dimension,
    get_part_of_speech,
)

# Homographs make Czech gender vary in about 1% of nouns; French gender varies in 14%.
MAX_VARYING_SHARE = 0.06
# In sparse data an ordinary tag can be constant by chance, so this many rows must confirm it.
MIN_CONSTANT_ROWS = 10
MAX_LEMMA_SHARE = 0.9  # a tag that nearly every lemma has distinguishes none
_NOUNS = ("N", "PROPN", "NOUN")
_LEXICAL_DIMENSIONS = ("gender", "animacy")
_CELL_DIMENSIONS = ("part of speech", "verb form", "case", "number", "person", "tense", "mood")


def find_inherent_tags(examples: Iterable[Example]) -> dict[str, Tagset]:
    """Return, for each part of speech, the tags that almost never vary within a lemma."""
    tables: dict[tuple[str, str], set[Tagset]] = defaultdict(set)
    for example in examples:
        tables[get_part_of_speech(example.tags), example.lemma].add(example.tags)
    shape_counts: dict[str, Counter[frozenset[Tagset]]] = defaultdict(Counter)
    for (pos, _), tagsets in tables.items():
        shape_counts[pos][frozenset(tagsets)] += 1
    return {pos: _find_constant_tags(counts, pos) for pos, counts in shape_counts.items()}


def _find_constant_tags(shape_counts: Counter[frozenset[Tagset]], pos: str) -> Tagset:
    constant, varying, constant_rows, lemma_counts = (Counter[str]() for _ in range(4))
    for tagsets, lemma_count in shape_counts.items():
        present = NO_TAGS.union(*tagsets)
        lexical = frozenset(tag for tag in present if get_dimension(tag) in _LEXICAL_DIMENSIONS)
        # If one row has all of a lemma's gender and animacy, the others may have omitted them.
        is_consistent = any(lexical <= tags for tags in tagsets)
        shared = present.intersection(*tagsets)
        for tag in present:
            lemma_counts[tag] += lemma_count
            if tag not in shared and not (is_consistent and tag in lexical):
                varying[tag] += lemma_count
            elif len(tagsets) > 1 and (tag in shared or pos in _NOUNS):
                constant[tag] += lemma_count
                constant_rows[tag] += lemma_count * (len(tagsets) - 1)

    def is_inherent(tag: str) -> bool:
        dimension = get_dimension(tag)
        if dimension in _LEXICAL_DIMENSIONS:
            # Gender is inherent as a whole or not at all, whatever a rare value of it suggests.
            values = [value for value in lemma_counts if get_dimension(value) == dimension]
            constant_count = sum(constant[value] for value in values)
            return sum(varying[value] for value in values) < MAX_VARYING_SHARE * constant_count
        return (
            dimension not in _CELL_DIMENSIONS
            and varying[tag] < MAX_VARYING_SHARE * constant[tag]
            and constant_rows[tag] >= MIN_CONSTANT_ROWS
            and lemma_counts[tag] < MAX_LEMMA_SHARE * shape_counts.total()
        )

    return frozenset(filter(is_inherent, lemma_counts))


def collect_inherent_tags(
    examples: Sequence[Example], hints: Mapping[str, Tagset], declared: Tagset
) -> dict[str, Tagset]:
    """Return each part of speech's inherent tags.

    Args:
        examples: The training rows, in which `find_inherent_tags` detects some.
        hints: Tags by lemma. They are inherent in each part of speech whose rows don't use them.
        declared: Tags that the language, or a sheet's column of classes, declares inherent.
    """
    used: dict[str, set[str]] = defaultdict(set)
    for tags in {example.tags for example in examples}:
        used[get_part_of_speech(tags)] |= tags
    hinted: dict[str, set[str]] = defaultdict(set)
    for example in examples if hints else ():
        hinted[get_part_of_speech(example.tags)] |= hints.get(example.lemma, NO_TAGS)
    return {
        pos: tags | (hinted[pos] - used[pos]) | (used[pos] & declared)
        for pos, tags in find_inherent_tags(examples).items()
    }


def split_rows(
    examples: Sequence[Example], inherent: Mapping[str, Tagset], hints: Mapping[str, Tagset]
) -> list[Row]:
    """Return the distinct rows. Each has all the inherent tags that any row gave its lemma."""
    splits = TagSplitter(inherent)
    hint_sets: dict[tuple[str, str], set[Tagset]] = defaultdict(set)
    for example in examples:
        pos, _, row_hints = splits[example.tags]
        hint_sets[example.lemma, pos].add(row_hints)
    completions = {}  # only for the few words whose rows differ in their inherent tags
    for (lemma, pos), word_hints in hint_sets.items():
        if len(word_hints) > 1 or lemma in hints:
            sources = frozenset(
                {*word_hints, hints.get(lemma, NO_TAGS) & inherent.get(pos, NO_TAGS)}
            )
            completions[lemma, pos] = {tags: _complete_hints(tags, sources) for tags in word_hints}

    rows: dict[tuple[str, str | None, Tagset, Tagset], Row] = {}
    for lemma, form, tags, segments, _ in examples:
        pos, cell, row_hints = splits[tags]
        if completions and (completed := completions.get((lemma, pos))):
            row_hints = completed[row_hints]
        key = (lemma, form, cell, row_hints)
        if key not in rows or (segments and not rows[key].segments):
            rows[key] = Row(lemma, form, cell, row_hints, segments)
    return list(rows.values())


class TagSplitter(dict[Tagset, tuple[str, Tagset, Tagset]]):
    """Maps a row's tags to its part of speech, its cell and its inherent tags."""

    def __init__(self, inherent: Mapping[str, Tagset]) -> None:
        self._inherent = inherent

    def __missing__(self, tags: Tagset) -> tuple[str, Tagset, Tagset]:
        pos = get_part_of_speech(tags)
        hints = tags & self._inherent.get(pos, NO_TAGS)
        self[tags] = pos, tags - hints, hints
        return self[tags]


@lru_cache(maxsize=1 << 12)
def join_tags(cell: Tagset, hints: Tagset) -> Tagset:
    """Return the union, as one object for all the rows that have it."""
    return cell | hints


@lru_cache(maxsize=1 << 12)
def _complete_hints(row_hints: Tagset, word_hints: frozenset[Tagset]) -> Tagset:
    compatible = [tags for tags in word_hints if not are_hints_conflicting(row_hints, tags)]
    if any(are_hints_conflicting(first, second) for first in compatible for second in compatible):
        return row_hints  # a homograph: the row could belong to either word
    return row_hints.union(*compatible)
