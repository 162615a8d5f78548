"""Finding the cell positions that lie in rectangular ranges, without expanding the ranges."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from segmorph.sheets.writing import Position

Range = tuple[Position, Position]  # the top left and bottom right cells


def find_covered(positions: Iterable[Position], ranges: Iterable[Range]) -> set[Position]:
    """Return the positions that are inside a range, other than its top left cell.

    >>> find_covered([(1, 0), (1, 1), (2, 2)], [((1, 0), (9, 1))])
    {(1, 1)}
    """
    ordered = sorted(positions)
    return {
        position
        for first, last in ranges
        for position in ordered[bisect_left(ordered, first) : bisect_right(ordered, last)]
        if position != first and first[1] <= position[1] <= last[1]
    }
