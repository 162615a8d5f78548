"""The global order of segment tagsets (section 3), and the rows that contradict it."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from segmorph.composability.iterative import IterativeResult, learn_iteratively
from segmorph.composability.patterns import BARE_STEM, Pattern, SegmentedData
from segmorph.core.examples import Example, Segmentation
from segmorph.method.order import Order, Position, Positions


class Outlier(NamedTuple):
    row: Example
    segments: Segmentation
    early: Position  # precedes `late` in this row, and follows it in the order
    late: Position


@dataclass(frozen=True)
class OrderResult:
    places: list[Position]
    outliers: list[Outlier]  # by line
    iterative: IterativeResult


def find_order(data: SegmentedData) -> tuple[OrderResult, dict[Pattern, Positions]]:
    """Return the order with the rows that contradict it, and the patterns that conform.

    Where the data tags some segments, a row whose segment tags were inferred is no evidence against
    it: the row only orders what the tagged rows leave open, and is never an outlier.
    """
    affixed = [pattern for pattern in data.patterns if pattern.segments != BARE_STEM]
    inferred = {pattern for pattern in affixed if pattern.has_inferred_tags}
    if len(inferred) == len(affixed):
        inferred.clear()
    tagged_weight = 1 + sum(len(pattern.words) for pattern in inferred)
    counts = Counter[Segmentation]()
    for pattern in data.patterns:
        weight = 1 if pattern in inferred else tagged_weight
        counts[pattern.segments] += weight * len(pattern.words)
    order = Order.fit(counts)
    sequences = {pattern: order.list_positions(pattern.segments) for pattern in data.patterns}
    conforming, outliers = {}, []
    for pattern, sequence in sequences.items():
        if not (pair := order.find_inversion(sequence)):
            conforming[pattern] = sequence
        elif pattern not in inferred:
            outliers += [Outlier(row, pattern.segments, *pair) for row in pattern.rows]
    outliers.sort(key=lambda outlier: outlier.row.line)
    evidence = [() if pattern in inferred else sequence for pattern, sequence in sequences.items()]
    iterative = learn_iteratively(evidence, data.row_pattern_indices)
    return OrderResult(order.positions, outliers, iterative), conforming
