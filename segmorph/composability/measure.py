"""Segment composability (section 5): the tagsets all of whose segments occur under another."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from segmorph.composability.patterns import BARE_STEM, Affix, SegmentedData, list_affixes
from segmorph.core.tags import Tagset, sort_cells


class UniqueSegment(NamedTuple):
    """A segment that occurs under only one tagset."""

    affix: Affix
    tags: Tagset  # that it carries
    forms: int
    lemma: str  # of an example
    form: str


@dataclass(frozen=True)
class Composability:
    unique_segments: dict[Tagset, list[UniqueSegment]]  # of every tagset, the commonest first
    counted: list[Tagset]  # those that have a segment to compose, and are not pruned
    pruned: dict[Tagset, Tagset]  # with the tags that only they have
    form_percent: float | None  # of the counted tagsets' forms, those with no unique segment

    @property
    def non_composable(self) -> list[Tagset]:
        return [tags for tags in self.counted if self.unique_segments[tags]]

    @property
    def percent(self) -> float | None:
        """The paper's figure, or None if no tagset counts."""
        return compute_percent(len(self.counted) - len(self.non_composable), len(self.counted))


def compute_percent(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None


def find_unique_tags(tagsets: Collection[Tagset]) -> Tagset:
    """The tags that occur in only one tagset."""
    tagset_counts = Counter(tag for tags in tagsets for tag in tags)
    return frozenset(tag for tag, count in tagset_counts.items() if count == 1)


def measure_composability(data: SegmentedData) -> Composability:
    tagsets_by_affix: dict[Affix, set[Tagset]] = defaultdict(set)
    for pattern in data.patterns:
        for affix, _ in list_affixes(pattern.segments):
            tagsets_by_affix[affix].add(pattern.tags)
    unique_tags = find_unique_tags(data.by_tagset)
    tagsets = sort_cells(data.by_tagset)
    pruned = {tags: tags & unique_tags for tags in tagsets if tags & unique_tags}
    affixed = {pattern.tags for pattern in data.patterns if pattern.segments != BARE_STEM}
    counted = affixed - pruned.keys()
    unique_segments = {}
    form_count = composable_count = 0
    for tags in tagsets:
        by_affix: dict[Affix, UniqueSegment] = {}
        for pattern in data.by_tagset[tags]:
            size = len(pattern.words)
            unique = {
                affix: affix_tags
                for affix, affix_tags in list_affixes(pattern.segments)
                if len(tagsets_by_affix[affix]) == 1
            }
            for affix, affix_tags in unique.items():
                previous = by_affix.get(
                    affix, UniqueSegment(affix, affix_tags, 0, *pattern.words[0])
                )
                by_affix[affix] = previous._replace(forms=previous.forms + size)
            if tags in counted:
                form_count += size
                composable_count += 0 if unique else size
        unique_segments[tags] = sorted(by_affix.values(), key=lambda segment: -segment.forms)
    return Composability(
        unique_segments, sort_cells(counted), pruned, compute_percent(composable_count, form_count)
    )
