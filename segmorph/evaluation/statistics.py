"""Intervals and significance, with the lemma as the unit: a table's errors are correlated.

Lemmas with the same counts are interchangeable, so both methods draw how many of each kind a
resample holds. That has the distribution of drawing lemma by lemma, at a cost that doesn't grow
with the data.
"""

from collections import Counter
from collections.abc import Iterable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

RESAMPLES = 10_000
SIGNIFICANCE_LEVEL = 0.05
_SEED = 0  # fixed, so that the same predictions always get the same report


class Interval(NamedTuple):
    """A 95% confidence interval, in percentages."""

    low: float
    high: float


def compute_bootstrap_interval(counts: Iterable[tuple[int, int]]) -> Interval:
    """The percentile interval of an accuracy, given each lemma's (correct, scored) counts.

    >>> compute_bootstrap_interval([(14, 14), (14, 14)])
    Interval(low=100.0, high=100.0)
    """
    distinct_counts, sizes = zip(*sorted(Counter(counts).items()), strict=True)
    lemma_count = sum(sizes)
    rng = np.random.default_rng(_SEED)
    resamples = rng.multinomial(
        lemma_count, np.array(sizes) / lemma_count, RESAMPLES
    )  # [resample, kind]
    correct, scored = (resamples @ np.array(distinct_counts)).T
    low, high = np.percentile(100 * correct / scored, [2.5, 97.5])
    return Interval(float(low), float(high))


def run_permutation_test(differences: Iterable[int]) -> float:
    """The two-sided p-value of a paired test, given the systems' difference on each lemma.

    Each resample swaps the two systems' answers for a random half of the lemmas (Fay and
    Follmann 2002, as used by Sourada et al. 2024).

    >>> run_permutation_test([3, -3, 0])
    1.0
    """
    deltas = list(differences)
    rng = np.random.default_rng(_SEED)
    resampled = np.zeros(RESAMPLES, dtype=np.int64)
    for size, lemma_count in sorted(Counter(map(abs, deltas)).items()):
        resampled += size * (lemma_count - 2 * rng.binomial(lemma_count, 0.5, RESAMPLES))
    as_extreme = np.count_nonzero(np.abs(resampled) >= abs(sum(deltas)))
    return (int(as_extreme) + 1) / (RESAMPLES + 1)


def compute_wilson_interval(accuracy: float, sample_size: float) -> Interval:
    """Return the Wilson score interval of a percentage, for when only the totals are known.

    >>> [round(bound, 1) for bound in compute_wilson_interval(90, 10)]
    [59.6, 98.2]
    """
    proportion = accuracy / 100
    ratio = NormalDist().inv_cdf(1 - SIGNIFICANCE_LEVEL / 2) ** 2 / sample_size
    center = (proportion + ratio / 2) / (1 + ratio)
    radius = (ratio * proportion * (1 - proportion) + ratio**2 / 4) ** 0.5 / (1 + ratio)
    return Interval(max(0, 100 * (center - radius)), min(100, 100 * (center + radius)))
