"""The paper's own learner of the order (section 3), which updates a level for each tagset."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import NamedTuple


class IterativeResult(NamedTuple):
    outliers: int  # rows, after the best epoch
    epochs: int


def learn_iteratively(
    sequences: Sequence[Sequence[Hashable]], row_pattern_indices: Sequence[int]
) -> IterativeResult:
    """Iterate over the rows, given as indices into `sequences`, until an epoch brings no gain.

    The paper's rate scales all levels alike, so integer steps give the same order without rounding.

    >>> learn_iteratively([("stem", "PL", "GEN"), ("stem", "GEN")], [0, 1, 0])
    IterativeResult(outliers=0, epochs=1)
    """
    levels: dict[Hashable, int] = defaultdict(int)
    row_counts = Counter(row_pattern_indices)

    def is_misordered(index: int) -> bool:
        return any(levels[left] >= levels[right] for left, right in pairwise(sequences[index]))

    min_outliers, epochs = sum(row_counts[index] for index in row_counts if is_misordered(index)), 0
    while min_outliers:
        epochs += 1
        complying: set[int] = set()  # since the last update
        for index in row_pattern_indices:
            if index in complying:
                continue
            if is_misordered(index):
                complying.clear()
                for position, node in enumerate(sequences[index]):
                    levels[node] += 2 * position - len(sequences[index]) + 1
            else:
                complying.add(index)
        outliers = sum(row_counts[index] for index in row_counts if is_misordered(index))
        if outliers >= min_outliers:
            break
        min_outliers = outliers
    return IterativeResult(min_outliers, epochs)
