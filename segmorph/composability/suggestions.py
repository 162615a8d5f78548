"""Which cells to collect next: the fewest that would make the most others composable.

A tagset requires a second occurrence of each segment and each tag that only it has. A missing cell
with the same tags is expected to provide it. Choosing cells is then a set cover, solved greedily.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from segmorph.composability.gaps import find_gaps
from segmorph.composability.measure import Composability, find_unique_tags
from segmorph.composability.patterns import SegmentedData
from segmorph.core.tags import NO_TAGS, Tagset, get_part_of_speech, sort_cells
from segmorph.method.segment.atoms import get_atoms

MAX_SUGGESTIONS = 10

Family = tuple[str, Tagset]  # the part of speech and inherent tags that one lemma's cells share
Requirement = tuple[Family, Tagset]  # these tags must be seen in one more cell of the family


class Suggestion(NamedTuple):
    tags: Tagset
    lemmas: list[str]  # to elicit it for: they have the segments that occur only once
    unlocks: list[Tagset]  # recorded or not, given that the earlier suggestions are collected too


def suggest_cells(data: SegmentedData, composability: Composability) -> list[Suggestion]:
    def get_family(tags: Tagset) -> Family:
        pos = get_part_of_speech(tags)
        return pos, tags & data.inherent.get(pos, NO_TAGS)

    families: dict[Family, list[Tagset]] = defaultdict(list)
    for tags in data.by_tagset:
        families[get_family(tags)].append(tags)
    recorded = {row.tags for row in data.unsegmented}  # "?" rows among them: no such cell
    gaps = sort_cells({gap for family in families.values() for gap in find_gaps(family)} - recorded)

    unique_tags = find_unique_tags(data.by_tagset)
    requirements: dict[Tagset, set[Requirement]] = {
        tags: {(get_family(tags), frozenset({tag})) for tag in tags & unique_tags}
        for tags in [*composability.unique_segments, *gaps]
    }
    lemmas: dict[Requirement, list[str]] = defaultdict(list)
    for tags, unique_segments in composability.unique_segments.items():
        for requirement in requirements[tags]:
            lemmas[requirement].append(data.by_tagset[tags][0].rows[0].lemma)
        for segment in unique_segments:
            requirements[tags].add((get_family(tags), segment.tags))
            lemmas[get_family(tags), segment.tags].append(segment.lemma)

    satisfied_by = {}
    for gap in gaps:
        family, gap_tags = get_family(gap), gap | get_atoms(gap, gap)
        satisfied_by[gap] = {
            requirement
            for requirement in lemmas
            if requirement[0] == family and requirement[1] <= gap_tags
        }
    return [
        Suggestion(
            gap,
            sorted({lemma for requirement in satisfied for lemma in lemmas[requirement]}),
            unlocks,
        )
        for gap, satisfied, unlocks in _solve_set_cover(requirements, satisfied_by)
    ]


def _solve_set_cover(
    requirements: Mapping[Tagset, set[Requirement]], satisfied_by: Mapping[Tagset, set[Requirement]]
) -> list[tuple[Tagset, set[Requirement], list[Tagset]]]:
    """Return the gaps by gain, each with its satisfied requirements and unlocked tagsets."""
    satisfiable = set[Requirement]().union(*satisfied_by.values())
    remaining = {
        tags: pending
        for tags, pending in requirements.items()
        if pending and pending <= satisfiable
    }
    satisfied_by = {gap: pending for gap, pending in satisfied_by.items() if pending}
    selected: list[tuple[Tagset, set[Requirement], list[Tagset]]] = []
    while remaining and satisfied_by and len(selected) < MAX_SUGGESTIONS:
        gains = _compute_gains(remaining.values())
        gap = max(
            satisfied_by,
            key=lambda gap: sum(gains[requirement] for requirement in satisfied_by[gap]),
        )
        satisfied = {requirement for requirement in satisfied_by.pop(gap) if gains[requirement]}
        remaining = {
            tags: pending - satisfied for tags, pending in remaining.items() if tags != gap
        }
        selected.append(
            (gap, satisfied, [tags for tags, pending in remaining.items() if not pending])
        )
        remaining = {tags: pending for tags, pending in remaining.items() if pending}
    while selected and not selected[-1][2]:
        selected.pop()
    return selected


def _compute_gains(requirements: Iterable[set[Requirement]]) -> dict[Requirement, int]:
    """Divide each tagset's gain among its requirements, so that partial progress counts."""
    gains: dict[Requirement, int] = defaultdict(int)
    for pending in requirements:
        for requirement in pending:
            gains[requirement] += 5040 // len(pending)  # integers, so that ties are exact
    return gains
