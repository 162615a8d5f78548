"""Cells that a paradigm seems to have, though the data lacks them."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from segmorph.core.tags import DIMENSION_OF, Tagset

_MAX_NEIGHBOURS = 60  # bounds the work where hundreds of tags share one position


def find_gaps(tagsets: Sequence[Tagset]) -> set[Tagset]:
    """The missing corners of squares: NOM;SG, NOM;PL and GEN;SG suggest GEN;PL.

    >>> cells = [frozenset(text.split(";")) for text in ("NOM;SG", "NOM;PL", "GEN;SG")]
    >>> [sorted(gap) for gap in find_gaps(cells)]
    [['GEN', 'PL']]
    """
    tagsets_by_core: dict[Tagset, list[Tagset]] = defaultdict(list)
    for tags in tagsets:
        for core in _list_cores(tags):
            tagsets_by_core[core].append(tags)
    gaps, swaps = set(), set()
    for corner in tagsets:
        neighbours = (
            tags for core in _list_cores(corner) for tags in tagsets_by_core[core][:_MAX_NEIGHBOURS]
        )
        differences = {(corner - tags, tags - corner) for tags in neighbours if tags != corner}
        swaps |= {removed | added for removed, added in differences}
        for (removed, added), (other_removed, other_added) in combinations(differences, 2):
            if not removed & other_removed and not added & other_added:
                gaps.add(corner - removed - other_removed | added | other_added)
    cooccurring = {pair for tags in tagsets for pair in _list_pairs(tags)}
    cooccurring_dimensions = {
        generalized for pair in cooccurring for generalized in _generalize_pair(pair)
    }

    def are_exclusive(pair: Tagset) -> bool:
        """Whether two tags that were never seen together exclude each other, as two cases do."""
        dimensions = {DIMENSION_OF.get(tag) for tag in pair}
        if None not in dimensions:
            return len(dimensions) == 1
        # A tag of no known dimension that occurs with one case does not exclude the other cases.
        return pair in swaps and cooccurring_dimensions.isdisjoint(_generalize_pair(pair))

    unseen = gaps.difference(tagsets)
    return {gap for gap in unseen if not any(map(are_exclusive, _list_pairs(gap) - cooccurring))}


def _list_cores(tags: Tagset) -> list[Tagset]:
    """Tagsets that share a core differ by one tag, added or swapped."""
    return [tags, *(tags - {tag} for tag in tags)]


def _list_pairs(tags: Tagset) -> set[Tagset]:
    return set(map(frozenset, combinations(tags, 2)))


def _generalize_pair(pair: Tagset) -> list[Tagset]:
    """Return `pair` with either tag replaced by its dimension."""
    return [pair - {tag} | {DIMENSION_OF[tag]} for tag in pair if tag in DIMENSION_OF]
