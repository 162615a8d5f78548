"""Syncretism: the probability that an unseen cell has the same form as a seen cell.

If the dative and the locative coincide in the singular, they may in the plural too. If the first
and the second person never do, a form that suits the second is no answer for the first.
"""

from collections import Counter
from math import hypot

from segmorph.core.alignment import find_edit
from segmorph.core.caching import cached_method
from segmorph.core.tags import Tagset, get_part_of_speech
from segmorph.method.compose.analogy import SWAP_DISTANCE, CellIndex
from segmorph.method.rank.edit_rules import EditRuleModel
from segmorph.method.segment.spelling import split_letters

# Tuned on SIGMORPHON 2022 dev.
NEIGHBOR_COUNT = 10
_WEIGHT_DECAY = 0.5  # of a parallel pair's weight, per differing tag
_SAMPLED_CELLS, _NEIGHBORS_PER_SAMPLE = 20, 4  # for the mean similarity
_ROWS_PER_CELL = 40
_PRIOR_WEIGHT = 0.05


class SyncretismModel:
    def __init__(self, cells: CellIndex, edit_rules: EditRuleModel) -> None:
        self._cells = cells
        self._edit_rules = edit_rules

    @cached_method(1 << 12)
    def predict_neighbors(self, cell: Tagset) -> list[tuple[Tagset, float]]:
        """Return the nearest seen cells, each with the probability of an equal form."""
        neighbors = []
        for neighbor, distance in self._cells.find_nearest(cell)[:NEIGHBOR_COUNT]:
            total = _PRIOR_WEIGHT
            similarity = total * self._get_mean_similarity(get_part_of_speech(neighbor)) ** max(
                1, distance / SWAP_DISTANCE
            )
            for base, other in self._cells.find_parallels(neighbor, cell):
                if base != neighbor:
                    rows = min(self._cells.sizes[base], self._cells.sizes[other])
                    weight = _WEIGHT_DECAY ** len(base ^ neighbor) * rows / (rows + 2)
                    total += weight
                    similarity += weight * self._get_similarity(base, other)
            neighbors.append((neighbor, similarity / total))
        return neighbors

    @cached_method()
    def _get_mean_similarity(self, pos: str) -> float:
        """Return the mean similarity of neighboring cells in `pos`."""
        cells = [cell for cell in self._cells.sizes if get_part_of_speech(cell) == pos]
        similarities = [
            self._get_similarity(cell, other)
            for cell in cells[:: len(cells) // _SAMPLED_CELLS + 1]
            for other, _ in self._cells.find_nearest(cell)[:_NEIGHBORS_PER_SAMPLE]
        ]
        return sum(similarities) / (len(similarities) + 1)

    @cached_method()
    def _get_similarity(self, cell: Tagset, other: Tagset) -> float:
        other_profile = self._get_profile(other)
        return sum(
            share * other_profile.get(key, 0) for key, share in self._get_profile(cell).items()
        )

    @cached_method()
    def _get_profile(self, cell: Tagset) -> dict[tuple[str, str], float]:
        """Return the counts of the cell's (prefix, suffix) additions as a unit vector."""
        column = list(self._edit_rules.columns[cell].items())[:_ROWS_PER_CELL]
        edits = (find_edit(split_letters(lemma), form) for lemma, form in column)
        counts = Counter((edit.new_head, edit.new_tail) for edit in edits)
        length = hypot(*counts.values())
        return {key: count / length for key, count in counts.items()}
