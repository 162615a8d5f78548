"""Segment induction: splits affixes by the co-occurrence of substrings and tags.

Greedily, the substring most associated with a small tagset across cells is assigned that tagset
wherever both occur, and is removed from the search. A remainder that no pair explains is a fused
segment with the cell's remaining tags.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import sparse

from segmorph.core.caching import cached_method
from segmorph.core.examples import Segment
from segmorph.core.tags import NO_TAGS, Tagset, get_part_of_speech
from segmorph.method.segment.revision import MAX_LINK_LENGTH, Analysis, Segments, revise_analyses
from segmorph.method.segment.spelling import Alphabet
from segmorph.method.sparse import build_indicator_matrix

# Tuned on SIGMORPHON 2022 dev.
MAX_SEGMENT_LENGTH = 10
MAX_TAGSET_SIZE = 3
MIN_SHARE = 0.15  # of the tagset's forms, that have the string
MIN_CELL_SHARE = 0.3  # of the tagset's cells, that have the string
MAX_BACKGROUND_RATIO = 0.5  # the string's share without the tagset, relative to with it
MIN_FREQUENT_TAG_SHARE = 0.35  # of all forms
MIN_EXPRESSED_SHARE = 0.65  # of a common tag's forms, that have any of its strings
MAX_ATTEMPTS = 3
VOWEL_WEIGHT = 0.7  # of a letter, when any vowel matches
CELL_DAMPING = 0.75  # a row weighs its cell's size to this negative power
MIN_RETAINED_GAIN = 0.8  # after the round's earlier assignments
MIN_RELATIVE_GAIN = 0.4  # of the round's best gain
_MAX_ROUNDS = 40
_MAX_PAIRS_PER_ROUND = 300


class Affix(NamedTuple):
    """Everything on one side of a stem. Boundaries given by the data are kept."""

    cell: Tagset
    pieces: tuple[Segment, ...]
    is_segmented: bool


@dataclass
class _PartialAffix:
    """An affix during induction: a piece has no tags until a pair is assigned to it."""

    cell: Tagset
    pieces: list[Segment]
    is_segmented: bool
    weight: float


def split_affixes(
    counts: Counter[Affix], alphabet: Alphabet, direction: int
) -> dict[Affix, Segments]:
    """Return tagged segments for the affixes on one side of one part of speech.

    `counts` includes empty affixes. `direction` is 1 for suffixes and -1 for prefixes.
    """
    sizes = Counter[Tagset]()
    for affix, count in counts.items():
        sizes[affix.cell] += count
    # Evidence that a string belongs to a tag comes from many cells more than from many lemmas.
    weights = {affix: count / sizes[affix.cell] ** CELL_DAMPING for affix, count in counts.items()}
    excluded: set[Tagset] = set()
    for _ in range(MAX_ATTEMPTS):
        affixes = [
            _PartialAffix(cell, [*pieces], is_segmented, weight)
            for (cell, pieces, is_segmented), weight in weights.items()
        ]
        miner = _SegmentMiner(affixes, alphabet, excluded)
        for _ in range(_MAX_ROUNDS):
            if not miner.assign_best_pairs():
                break
        if not (spurious := miner.find_spurious_tagsets()):
            break
        excluded |= spurious

    def orient_outward(segments: Segments) -> Segments:
        return tuple(Segment(text[::direction], tags) for text, tags in segments[::direction])

    analyses = [
        Analysis(
            partial.cell,
            orient_outward(miner.finish_affix(partial)),
            partial.weight,
            partial.is_segmented,
        )
        for partial in affixes
    ]
    final = (orient_outward(analysis.segments) for analysis in revise_analyses(analyses, alphabet))
    return dict(zip(counts, final, strict=True))


def _iterate_subsets(tags: Tagset) -> Iterator[Tagset]:
    for size in range(1, MAX_TAGSET_SIZE + 1):
        yield from map(frozenset, combinations(sorted(tags), size))


class _SegmentMiner:
    def __init__(
        self, affixes: Sequence[_PartialAffix], alphabet: Alphabet, excluded: set[Tagset]
    ) -> None:
        self.affixes = affixes
        self.alphabet = alphabet
        self.cells = list(dict.fromkeys(affix.cell for affix in affixes))
        cell_ids = {cell: cell_id for cell_id, cell in enumerate(self.cells)}
        self.cell_ids = np.array([cell_ids[affix.cell] for affix in affixes])
        self.weights = np.array([affix.weight for affix in affixes])
        self.cell_weights = np.bincount(self.cell_ids, self.weights)
        self.pos = {get_part_of_speech(self.cells[0])}
        self.cells_with: dict[str, set[int]] = defaultdict(set)
        for cell_id, cell in enumerate(self.cells):
            for tag in cell:
                self.cells_with[tag].add(cell_id)

        membership, tagsets = build_indicator_matrix(
            _iterate_subsets(cell - self.pos) for cell in self.cells
        )
        by_tagset = membership.T.tocsr()
        # Of tagsets that select the same cells, the smallest generalizes best.
        distinct: dict[bytes, int] = {}
        for index in sorted(range(len(tagsets)), key=lambda index: len(tagsets[index])):
            cells = by_tagset.indices[by_tagset.indptr[index] : by_tagset.indptr[index + 1]]
            if 1 < len(cells) < len(self.cells):
                distinct.setdefault(cells.tobytes(), index)
        kept = [index for index in distinct.values() if tagsets[index] not in excluded]
        self.tagsets = [tagsets[index] for index in kept]
        self.membership = by_tagset[np.array(kept, int)]  # (tagsets, cells)
        self.tried: set[tuple[Tagset, str]] = set()

    @cached_method()
    def _list_patterns(self, text: str, is_segmented: bool) -> tuple[str, ...]:
        spellings = dict.fromkeys([text, self.alphabet.mask_vowels(text)])
        if is_segmented:
            return tuple(spellings)
        return tuple(
            spelling[start:end]
            for spelling in spellings
            for start in range(len(text))
            for end in range(start + 1, min(len(text), start + MAX_SEGMENT_LENGTH) + 1)
            if spelling[end - 1] != " " or end - start > 1
        )

    def _list_untagged_patterns(self, affix: _PartialAffix) -> dict[str, None]:
        texts = (piece.text for piece in affix.pieces if not piece.tags)
        return dict.fromkeys(
            pattern for text in texts for pattern in self._list_patterns(text, affix.is_segmented)
        )

    def assign_best_pairs(self) -> bool:
        """Assign the pairs within MIN_RELATIVE_GAIN of the best. Return False if none."""
        occurs, patterns = build_indicator_matrix(map(self._list_untagged_patterns, self.affixes))
        if not patterns or not self.tagsets:
            return False
        to_cells = sparse.csr_array((self.weights, (self.cell_ids, np.arange(len(self.affixes)))))
        in_cells = to_cells @ occurs  # (cells, patterns)
        shared = np.flatnonzero((in_cells > 0).sum(axis=0) > 1)
        in_cells, occurs = in_cells[:, shared], occurs.tocsc()[:, shared]
        patterns = [patterns[index] for index in shared]
        pattern_lengths = np.array(
            [len(pattern) - (1 - VOWEL_WEIGHT) * pattern.count("\0") for pattern in patterns]
        )

        joint_weight = (self.membership @ in_cells).tocoo()
        tagset_weight = (self.membership @ self.cell_weights)[joint_weight.row]
        pattern_weight = in_cells.sum(axis=0)[joint_weight.col]
        gains = (
            self._compute_gain(joint_weight.data, tagset_weight, pattern_weight)
            * pattern_lengths[joint_weight.col]
        )
        positive = np.flatnonzero(gains > 0)
        min_gain = 0.0
        examined_count = 0
        for index in positive[np.argsort(-gains[positive], kind="stable")]:
            if gains[index] < min_gain or examined_count == _MAX_PAIRS_PER_ROUND:
                break
            row, column = joint_weight.row[index], joint_weight.col[index]
            tags, pattern = self.tagsets[row], patterns[column]
            if (tags, pattern) not in self.tried:
                affix_ids = occurs.indices[occurs.indptr[column] : occurs.indptr[column + 1]]
                examined_count += min_gain > 0
                if self._assign_pair(
                    tags,
                    pattern,
                    affix_ids,
                    MIN_RETAINED_GAIN * gains[index] / pattern_lengths[column],
                ):
                    min_gain = min_gain or MIN_RELATIVE_GAIN * gains[index]
        return min_gain > 0

    def _compute_gain(
        self, joint_weight: np.ndarray, tagset: np.ndarray, pattern: np.ndarray
    ) -> np.ndarray:
        """Return the joint weight times the increase in the pattern's share given the tagset."""
        share = joint_weight / tagset
        background_share = (pattern - joint_weight) / (self.cell_weights.sum() - tagset)
        is_informative = (share >= MIN_SHARE) & (background_share <= MAX_BACKGROUND_RATIO * share)
        return np.where(is_informative, joint_weight * (share - background_share), 0)

    def _assign_pair(
        self, tags: Tagset, pattern: str, affix_ids: np.ndarray, min_gain: float
    ) -> bool:
        """Assign `tags` to `pattern` where both occur, unless the gain is now below `min_gain`."""
        cells = set.intersection(*(self.cells_with[tag] for tag in tags))
        matches = {
            index: match
            for index in affix_ids.tolist()
            if (match := self._find_pattern(pattern, self.affixes[index]))
        }
        inside = [index for index in matches if self.cell_ids[index] in cells]
        joint_weight, pattern_weight = self.weights[inside].sum(), self.weights[list(matches)].sum()
        if (
            self._compute_gain(joint_weight, self.cell_weights[list(cells)].sum(), pattern_weight)
            < min_gain
        ):
            return False
        self.tried.add((tags, pattern))
        free = [i for i in inside if all(piece.tags != tags for piece in self.affixes[i].pieces)]
        cell_count = len(set(self.cell_ids[free].tolist()))
        if cell_count < max(2, MIN_CELL_SHARE * len(cells)):
            return False
        for index in free:
            pieces = self.affixes[index].pieces
            piece_index, start = matches[index]
            text, end = pieces[piece_index].text, start + len(pattern)
            split_pieces = (
                Segment(text[:start]),
                Segment(text[start:end], tags),
                Segment(text[end:]),
            )
            pieces[piece_index : piece_index + 1] = [part for part in split_pieces if part.text]
        return True

    def _find_pattern(self, pattern: str, affix: _PartialAffix) -> tuple[int, int] | None:
        for index, (text, tags) in enumerate(affix.pieces):
            if not tags and (len(text) == len(pattern) or not affix.is_segmented):
                start = (self.alphabet.mask_vowels(text) if "\0" in pattern else text).find(pattern)
                if start >= 0:
                    return index, start
        return None

    def find_spurious_tagsets(self) -> set[Tagset]:
        """Return frequent tagsets, such as SG, that match strings only by coincidence."""
        expressed: dict[Tagset, float] = defaultdict(float)
        for affix in self.affixes:
            for _, tags in affix.pieces:
                expressed[tags] += affix.weight
        tagset_weights = self.membership @ self.cell_weights
        min_weight = MIN_FREQUENT_TAG_SHARE * self.cell_weights.sum()
        return {
            tags
            for tags, total in zip(self.tagsets, tagset_weights.tolist(), strict=True)
            if total > min_weight and 0 < expressed[tags] < MIN_EXPRESSED_SHARE * total
        }

    def finish_affix(self, affix: _PartialAffix) -> tuple[Segment, ...]:
        """Merge untagged pieces into a neighbour, or assign them the cell's remaining tags."""
        assigned = [piece.tags for piece in affix.pieces]
        remaining_tags = self._get_minimal_tagset(affix.cell.difference(self.pos, *assigned))
        segments: list[Segment] = []
        link = ""
        for index, (text, tags) in enumerate(affix.pieces):
            is_last = index + 1 == len(affix.pieces)
            if not tags and (affix.is_segmented or is_last or len(text) > MAX_LINK_LENGTH):
                tags, remaining_tags = remaining_tags, NO_TAGS
            if not tags and affix.is_segmented:
                tags = affix.cell - self.pos
            if tags or (is_last and not segments):
                segments.append(Segment(link + text, tags or affix.cell))
                link = ""
            elif is_last:
                segments[-1] = Segment(segments[-1].text + text, segments[-1].tags)
            else:
                link += text
        return tuple(segments)

    @cached_method()
    def _get_minimal_tagset(self, tags: Tagset) -> Tagset:
        """Return the smallest subset of `tags` that selects the same cells."""

        def count_cells(chosen: Tagset) -> int:
            return len(set.intersection(*(self.cells_with[tag] for tag in chosen)))

        count = count_cells(tags) if tags else 0
        return next(
            (subset for subset in _iterate_subsets(tags) if count_cells(subset) == count), tags
        )
