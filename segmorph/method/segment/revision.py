"""Revision of induced segments.

Greedy induction leaves spurious boundaries, such as ``kitap|ı|mıza``. So each affix is resegmented
into segments that other cells also have, in their usual order. Then a boundary is kept only if one
of its two sides also occurs without the other.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from math import log
from typing import NamedTuple

from segmorph.core.examples import Segment
from segmorph.core.tags import Tagset
from segmorph.method.order import sort_topologically
from segmorph.method.segment.spelling import Alphabet

# Tuned on SIGMORPHON 2022 dev, and on MorphyNet's French and Hungarian cuts.
ROUNDS = 2
SEGMENT_COST = 0.5  # in log-probability
DISORDER_COST = 3.0  # for a segment that contradicts the order
MIN_NULL_PROBABILITY = 0.02  # that a tagset has no segment
VOWEL_VARIANT_WEIGHT = 0.3  # of a segment's count with other vowels
SAME_CELL_WEIGHT = 0.05  # of its count in the same cell
MIN_MISPLACED_SHARE = 0.25  # of a segment's uses
MIN_FINAL_SHARE = 0.5  # of some cell's forms
MIN_FREQUENCY_RATIO = 3
MAX_LINK_LENGTH = 2  # a piece this short joins a segment instead of being one
MIN_COMMUTATION_SHARE = 0.75  # of the forms where commutation is testable
MIN_INVARIANT_SHARE = 0.75  # of a tag's forms with one long segment; halves the above

Segments = tuple[Segment, ...]


class Analysis(NamedTuple):
    cell: Tagset
    segments: Segments  # outward from the stem
    weight: float
    is_gold: bool


def revise_analyses(analyses: Sequence[Analysis], alphabet: Alphabet) -> list[Analysis]:
    """Revise analyses of suffixes, or of reversed prefixes."""
    analyses = _apply_revision(analyses, _Inventory(analyses, alphabet).resegment)
    for _ in range(ROUNDS):
        analyses = _apply_revision(analyses, _Boundaries(analyses, alphabet).merge_unsupported)
        analyses = _apply_revision(analyses, _Inventory(analyses, alphabet).split_tagsets)
        analyses = _apply_revision(analyses, _Inventory(analyses, alphabet).resegment)
    return analyses


def _apply_revision(
    analyses: Sequence[Analysis], revise: Callable[[Analysis], Segments]
) -> list[Analysis]:
    return [
        analysis if analysis.is_gold else analysis._replace(segments=revise(analysis))
        for analysis in analyses
    ]


class _Inventory:
    """How often each tagset has each segment, and the order of the tagsets."""

    def __init__(self, analyses: Sequence[Analysis], alphabet: Alphabet) -> None:
        self._skeleton = alphabet.mask_vowels
        self._counts = defaultdict[tuple[str, Tagset, Tagset | None], float](float)
        self._tagsets = defaultdict[str, dict[Tagset, None]](dict)
        cells, orders = Counter[Tagset](), Counter[tuple[Tagset, ...]]()
        expressed = defaultdict[Tagset, float](float)
        for cell, segments, weight, _ in analyses:
            cells[cell] += weight  # type: ignore[assignment]
            orders[tuple(dict.fromkeys(tags for _, tags in segments))] += weight  # type: ignore[assignment]
            for text, tags in segments:
                expressed[tags] += weight
                self._tagsets[self._skeleton(text)][tags] = None
                for spelling, share in (text, 1), (self._skeleton(text), VOWEL_VARIANT_WEIGHT):
                    self._counts[spelling, tags, None] += share * weight
                    self._counts[spelling, tags, cell] += share * weight
        self._ranks = {tags: rank for rank, tags in enumerate(sort_topologically(orders))}
        self._analyses, self._null_weights = analyses, {}
        for tags, weight in expressed.items():
            total_weight = sum(size for cell, size in cells.items() if tags <= cell)
            self._null_weights[tags] = max(
                total_weight - weight, MIN_NULL_PROBABILITY * total_weight
            )

    def resegment(self, analysis: Analysis) -> Segments:
        """Return the most probable segments that spell the affix, else its current ones."""
        text, cell = "".join(text for text, _ in analysis.segments), analysis.cell
        skeleton = self._skeleton(text)
        # For each offset, the best path ending in each rank.
        paths: list[dict[int, tuple[float, Segments]]] = [{-1: (0, ())}, *({} for _ in text)]
        for start, paths_by_rank in enumerate(paths):
            for end in range(start + 1, len(paths)) if paths_by_rank else ():
                for tags in self._tagsets.get(skeleton[start:end], ()):
                    rank = self._ranks[tags]
                    before = [
                        (score - DISORDER_COST * (last > rank), segments)
                        for last, (score, segments) in paths_by_rank.items()
                        if tags <= cell and all(segment.tags != tags for segment in segments)
                    ]
                    if before:
                        score, segments = max(before, key=lambda path: path[0])
                        score += self._compute_log_odds(
                            segment := Segment(text[start:end], tags), cell
                        )
                        if rank not in paths[end] or score > paths[end][rank][0]:
                            paths[end][rank] = score, (*segments, segment)
        return max(paths[-1].values(), key=lambda path: path[0], default=(0, analysis.segments))[1]

    def split_tagsets(self, analysis: Analysis) -> Segments:
        """Add a tag that distinguishes two morphemes of one tagset in different positions."""
        segments = []
        unused_tags = analysis.cell.difference(*(tags for _, tags in analysis.segments))
        for text, tags in analysis.segments:
            associated_tags = self._misplaced.get((self._skeleton(text), tags), ())
            distinguishing_tags = [tag for tag in associated_tags if tag in unused_tags][:1]
            segments.append(Segment(text, tags.union(distinguishing_tags)))
        return tuple(segments)

    @cached_property
    def _misplaced(self) -> dict[tuple[str, Tagset], list[str]]:
        """Segments that often contradict the order, with their most associated tags."""
        uses = defaultdict[tuple[str, Tagset], list[tuple[Tagset, bool]]](list)
        for cell, segments, _, _ in self._analyses:
            ranks = [self._ranks[tags] for _, tags in segments]
            for index, (text, tags) in enumerate(segments):
                is_misplaced = not max(ranks[: index + 1]) == ranks[index] == min(ranks[index:])
                uses[self._skeleton(text), tags].append((cell, is_misplaced))
        sizes = Counter(tag for analysis in self._analyses for tag in analysis.cell)
        misplaced = {}
        for key, occurrences in uses.items():
            if sum(is_misplaced for _, is_misplaced in occurrences) > max(
                2, MIN_MISPLACED_SHARE * len(occurrences)
            ):
                tag_counts = Counter(tag for cell, _ in occurrences for tag in cell)
                fits = sorted(
                    (-count * count / sizes[tag], tag) for tag, count in tag_counts.items()
                )
                misplaced[key] = [tag for _, tag in fits if sizes[tag] < len(self._analyses)]
        return misplaced

    def _compute_log_odds(self, segment: Segment, cell: Tagset) -> float:
        """Return the log-odds of `segment` against no segment, mainly from other cells."""
        text, tags = segment
        uses = sum(
            self._counts.get((spelling, tags, None), 0)
            - (1 - SAME_CELL_WEIGHT) * self._counts.get((spelling, tags, cell), 0)
            for spelling in {text, self._skeleton(text)}
        )
        return log(uses / self._null_weights[tags]) - SEGMENT_COST


class _Boundaries:
    """Statistics on which segments can precede a boundary."""

    def __init__(self, analyses: Sequence[Analysis], alphabet: Alphabet) -> None:
        self._skeleton = alphabet.mask_vowels
        self._sizes = defaultdict[Tagset, float](float)
        self._endings = defaultdict[tuple[Tagset, str], float](float)
        last = defaultdict[tuple[Tagset, Tagset], dict[str, float]](lambda: defaultdict(float))
        for cell, segments, weight, _ in analyses:
            self._sizes[cell] += weight
            for index in range(len(segments)):
                self._endings[cell, self._join_skeleton(segments, index)] += weight
            if segments:
                last[cell, segments[-1].tags][self._join_skeleton(segments, -1)] += weight
        # For each tagset that can end a word, how often it does so in each spelling.
        self._finals = defaultdict[Tagset, Counter[str]](Counter)
        for (cell, tags), spellings in last.items():
            if sum(spellings.values()) > MIN_FINAL_SHARE * self._sizes[cell]:
                self._finals[tags].update(spellings)
        uses = defaultdict[tuple[str, Tagset], float](float)
        for _, segments, weight, _ in analyses:
            for text, tags in segments:
                uses[self._skeleton(text), tags] += weight * (len(tags) == 1 and len(text) > 2)
        get_total_weight = cache(
            lambda tags: sum(n for cell, n in self._sizes.items() if tags <= cell)
        )
        self._invariant = {
            key for key, n in uses.items() if n > MIN_INVARIANT_SHARE * get_total_weight(key[1])
        }
        self._commuting = self._find_commuting(analyses)

    def _find_commuting(self, analyses: Sequence[Analysis]) -> dict[Tagset, float]:
        """Return how often each tagset can be dropped or swapped with no change after it."""
        without = defaultdict[Tagset, list[Tagset]](list)
        for cell in self._sizes:
            for subset in cell, *(cell - {tag} for tag in cell):
                without[subset].append(cell)

        @cache
        def list_neighbours(cell: Tagset, tags: Tagset) -> list[Tagset]:
            subsets = [cell - tags, *(cell - {tag} for tag in tags)]
            return [
                other
                for subset in subsets
                for other in without.get(subset, ())
                if not tags <= other
            ]

        def get_share(cell: Tagset, rest: str) -> float:
            return self._endings.get((cell, rest), 0) / self._sizes[cell]

        tried, stays = defaultdict[Tagset, float](float), defaultdict[Tagset, float](float)
        for cell, segments, weight, _ in analyses:
            for index, (_, tags) in enumerate(segments[:-1], 1):
                rest = self._join_skeleton(segments, index)
                if others := list_neighbours(cell, tags):
                    elsewhere = max(get_share(other, rest) for other in others)
                    tried[tags] += weight
                    if len(rest) > 1 and MIN_FREQUENCY_RATIO * elsewhere > get_share(cell, rest):
                        stays[tags] += weight
        return {tags: stays[tags] / weight for tags, weight in tried.items()}

    def _join_skeleton(self, segments: Segments, index: int) -> str:
        return self._skeleton("".join(text for text, _ in segments[index:]))

    def merge_unsupported(self, analysis: Analysis) -> Segments:
        """Return the segments, merged across boundaries that have no support."""
        segments = [*analysis.segments]
        for index in reversed(range(len(segments) - 1)):
            segments[index : index + 2] = self._shift_boundary(*segments[index : index + 2])
            (text, tags), outer = segments[index : index + 2]
            unique_tags = tags.difference(
                *(segment.tags for segment in segments[:index] + segments[index + 1 :])
            )
            is_link = len(text) <= MAX_LINK_LENGTH and not unique_tags
            is_constant = (self._skeleton(text), tags) in self._invariant
            commutes = self._commuting.get(tags, 0) >= MIN_COMMUTATION_SHARE / (
                2 if is_constant else 1
            )
            is_free = tags in self._finals or (commutes and len(text) > 1)
            if (is_link or not is_free) and not outer.text.startswith(" "):
                segments[index : index + 2] = [Segment(text + outer.text, unique_tags | outer.tags)]
        return tuple(segments)

    def _shift_boundary(self, inner: Segment, outer: Segment) -> Segments:
        """Shift the boundary by a letter if that gives a far more frequent word ending."""
        finals, text = self._finals.get(inner.tags, Counter()), inner.text + outer.text

        def count_final_uses(end: int) -> float:
            return finals[self._skeleton(text[:end])] * (
                MIN_FREQUENCY_RATIO if end == len(inner.text) else 1
            )

        ends = [len(inner.text) + shift for shift in (0, -1, 1)]
        end = max((end for end in ends if 0 < end < len(text)), key=count_final_uses)
        return Segment(text[:end], inner.tags), Segment(text[end:], outer.tags)
