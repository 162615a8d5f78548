"""Proportional analogy over three seen cells: DAT;PL is to DAT;SG as GEN;PL is to GEN;SG.

This covers segments that depend on a combination of tags rather than on a single tag.
"""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from segmorph.core.alignment import find_matching_blocks
from segmorph.core.caching import cached_method
from segmorph.core.examples import Segment, Segmentation
from segmorph.core.tags import DIMENSION_OF, Tagset, get_part_of_speech
from segmorph.method.segment.spelling import Alphabet

# Tuned on SIGMORPHON 2022 dev.
MAX_PROPORTIONS = 10
_NEIGHBOR_COUNT = 40  # nearest cells tried as `Proportion.source`
_ROUTE_DECAY, _PROPORTION_DECAY = 0.7, 0.6  # of the weight, per differing tag
_SWAP_COST, _AGREEMENT_DISCOUNT, _VERB_COST = 0.25, 0.1, 3  # in tag distance
_MAX_DISTANCE = 5
_MAX_PER_CELL = 3
_MAX_PARALLELS = 30  # pairs of cells per tag change
_MIN_RELATIVE_WEIGHT = 0.1  # of the best proportion's weight
SWAP_DISTANCE = 1 + _SWAP_COST

Letters = list[tuple[str, Tagset]]  # each letter of an affix, with its segment's tags


class Proportion(NamedTuple):
    """The queried cell differs from `source` as `other` differs from `base`."""

    base: Tagset
    source: Tagset
    other: Tagset
    weight: float


class CellIndex:
    """The seen cells with their row counts, searchable by tag distance."""

    def __init__(self, sizes: Mapping[Tagset, int]) -> None:
        self.sizes = sizes
        self.tags = frozenset().union(*sizes)
        self._cells = list(sizes)
        self._row_counts = np.array([*sizes.values()])
        self._columns = {tag: index for index, tag in enumerate(self.tags)}
        self._tag_matrix = np.array([self._encode_tags(cell) for cell in self._cells], np.float32)
        self._agreement_mask = self._encode_tags(frozenset(filter(_is_agreement_tag, self.tags)))
        self._parts_of_speech = np.array([get_part_of_speech(cell) for cell in self._cells])
        self._cell_ids = {cell: index for index, cell in enumerate(self._cells)}

    def _encode_tags(self, cell: Tagset) -> np.ndarray:
        vector = np.zeros(len(self._columns), np.float32)
        vector[[self._columns[tag] for tag in cell & self.tags]] = 1
        return vector

    @cached_method(1 << 12)
    def find_nearest(
        self, cell: Tagset, count: int = _NEIGHBOR_COUNT
    ) -> list[tuple[Tagset, float]]:
        """Return the `count` nearest other cells, by tags to add, drop or swap.

        Differences in gender and animacy cost less. Adjectives may have nouns as neighbors.
        """
        if not self._cells:
            return []
        vector, pos = self._encode_tags(cell), get_part_of_speech(cell)
        shared = (self._tag_matrix @ vector).astype(float)
        dropped, added = len(cell) - shared, self._tag_matrix.sum(1) - shared
        agreement_differences = (np.abs(self._tag_matrix - vector) @ self._agreement_mask).astype(
            float
        )
        agreement_differences += sum(map(_is_agreement_tag, cell - self.tags))
        crosses_verb = (self._parts_of_speech != pos) & (
            (self._parts_of_speech == "V") | (pos == "V")
        )
        distances = (
            np.maximum(dropped, added)
            + np.minimum(dropped, added) * _SWAP_COST
            - agreement_differences * _AGREEMENT_DISCOUNT
        )
        distances += _VERB_COST * crosses_verb
        nearest = np.lexsort((-self._row_counts, distances))[: count + 1].tolist()
        return [
            (self._cells[index], float(distances[index]))
            for index in nearest
            if self._cells[index] != cell
        ][:count]

    def find_parallels(self, source: Tagset, cell: Tagset) -> list[tuple[Tagset, Tagset]]:
        """Return the nearest pairs of seen cells that differ as `source` and `cell` do."""
        pairs, bases = self._get_changed_pairs(source - cell, cell - source)
        if len(pairs) <= _MAX_PARALLELS:
            return pairs
        distances = np.abs(self._tag_matrix[bases] - self._encode_tags(source)).sum(1)
        return [
            pairs[index]
            for index in np.sort(np.argsort(distances, kind="stable")[:_MAX_PARALLELS]).tolist()
        ]

    @cached_method(1 << 13)
    def _get_changed_pairs(
        self, dropped: Tagset, added: Tagset
    ) -> tuple[list[tuple[Tagset, Tagset]], list[int]]:
        fits = self._tag_matrix @ (self._encode_tags(dropped) - self._encode_tags(added)) == len(
            dropped
        )
        pairs = [
            (base, self._cells[other])
            for index in np.flatnonzero(fits).tolist()
            if (other := self._cell_ids.get((base := self._cells[index]) - dropped | added))
            is not None
        ]
        return pairs, [self._cell_ids[base] for base, _ in pairs]

    @cached_method(1 << 13)
    def find_routes(self, source: Tagset, cell: Tagset) -> list[tuple[Tagset, Tagset, float]]:
        """Return weighted pairs of seen cells that exemplify the change `source` -> `cell`."""
        if cell in self.sizes:
            return [(source, cell, 1.0)]
        routes = [
            (base, other, _ROUTE_DECAY ** (len(base ^ source) + len(source ^ cell) - 4))
            for base, other in self.find_parallels(source, cell)
        ]
        return sorted(routes, key=lambda parallel: -parallel[2])[:_MAX_PER_CELL]

    @cached_method(1 << 12)
    def find_proportions(self, cell: Tagset) -> list[Proportion]:
        near = [seen for seen, _ in self.find_nearest(cell)]
        proportions = []
        for rank, source in enumerate(near):
            if len(source ^ cell) > _MAX_DISTANCE:
                continue
            earlier = set(near[:rank])
            source_proportions = []
            for base, other in self.find_parallels(source, cell):
                # Skip the symmetric duplicate of an earlier proportion.
                if base != source and other not in earlier:
                    rows = min(self.sizes[base], self.sizes[source], self.sizes[other])
                    weight = (
                        _PROPORTION_DECAY ** (len(base ^ source) + len(source ^ cell))
                        * rows
                        / (rows + 1)
                    )
                    source_proportions.append(Proportion(base, source, other, weight))
            proportions += sorted(source_proportions, key=lambda proportion: -proportion.weight)[
                :_MAX_PER_CELL
            ]
        best = sorted(proportions, key=lambda proportion: -proportion.weight)[:MAX_PROPORTIONS]
        return [
            proportion
            for proportion in best
            if proportion.weight > _MIN_RELATIVE_WEIGHT * best[0].weight
        ]


def _is_agreement_tag(tag: str) -> bool:
    return DIMENSION_OF.get(tag) in ("gender", "animacy")


@lru_cache(maxsize=1 << 14)
def merge_changes(
    base: Segmentation, first: Segmentation, second: Segmentation, alphabet: Alphabet
) -> list[Segmentation]:
    """Three-way merge. A conflict gives no result; insertions at one offset give both orders."""
    prefix_options, suffix_options = (
        list(_merge_side(*map(_split_letters, affixes), alphabet=alphabet))
        for affixes in zip(base, first, second, strict=True)
    )
    return list(dict.fromkeys(Segmentation(a, b) for a in prefix_options for b in suffix_options))


def _split_letters(segments: tuple[Segment, ...]) -> Letters:
    return [(letter, tags) for text, tags in segments for letter in text]


def _merge_side(*affixes: Letters, alphabet: Alphabet) -> Iterator[tuple[Segment, ...]]:
    base, first, second = affixes
    if base in (first, second):
        yield _join_letters(second if base == first else first)
        return
    first_hunks = _diff_letters(base, first, alphabet)
    second_hunks = _diff_letters(base, second, alphabet)
    second_hunks = [
        hunk for hunk in second_hunks if _strip_tags(hunk) not in map(_strip_tags, first_hunks)
    ]
    for hunks in (first_hunks + second_hunks, second_hunks + first_hunks):
        merged: Letters = []
        offset = 0
        for start, end, letters in sorted(hunks, key=lambda hunk: hunk[:2]):
            if start < offset:
                return
            merged += base[offset:start] + letters
            offset = end
        yield _join_letters(merged + base[offset:])


Hunk = tuple[int, int, Letters]


def _strip_tags(hunk: Hunk) -> tuple[int, int, list[str]]:
    return hunk[0], hunk[1], [letter for letter, _ in hunk[2]]


def _diff_letters(base: Letters, changed: Letters, alphabet: Alphabet) -> list[Hunk]:
    source, target = ("".join(letter for letter, _ in letters) for letters in (base, changed))
    # Once a suffix is added or removed, harmony changes later vowels; that is no change of affix.
    if len(source) != len(target):
        source, target = alphabet.mask_vowels(source), alphabet.mask_vowels(target)
    hunks = []
    source_offset = target_offset = 0
    for source_start, target_start, size in find_matching_blocks(source, target):
        if size == 1 and min(len(source), len(target)) > 1 and source[source_start] == "\0":
            continue
        if (source_start, target_start) != (source_offset, target_offset):
            hunks.append((source_offset, source_start, changed[target_offset:target_start]))
        source_offset, target_offset = source_start + size, target_start + size
    return hunks


def _join_letters(letters: Letters) -> tuple[Segment, ...]:
    runs = groupby(letters, key=lambda labelled: labelled[1])
    return tuple(Segment("".join(letter for letter, _ in run), tags) for tags, run in runs)
