"""A query's candidate forms, and the names of their ranking features."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from segmorph.core.examples import Segmentation
from segmorph.core.wordlist import WordList

# Tuned on SIGMORPHON 2022 dev.
MIN_EXPLAINING_PROBABILITY = 0.1  # above this, the classifiers explain the form
MIN_RELATIVE_SUPPORT = 0.015  # relative to the best-supported form

# Each source distributes a probability mass of at most 1. These names and those of FEATURES are
# model-file keys.
SOURCES = (
    "segments",
    "joined",
    "analogy",
    "neighbour",
    "class",
    "rule",
    "kin",
    "same",
    "syncretic",
)
FEATURES = (
    *SOURCES,
    "alone",  # the transducer's log-probability when it is given no segments
    "backward",  # the same for the right-to-left transducer
    "letters",
    "worst letter",
    "has tags",
    "no other tags",
    "shared stem",
    "taken",
    "unchanged",
    "citation",
    "rival",  # its probability in a cell whose form should differ
    "contradicted",  # by the word's known forms
)


@dataclass
class Support:
    """The evidence for one form."""

    sources: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    segments: Segmentation | None = None
    stage: str = ""
    stage_priority: float = -1.0  # the source with the highest priority sets `stage`
    # Forward, and backward.
    transducer_scores: list[float] = field(default_factory=lambda: [0.0, 0.0])


class CandidateSet(dict[str, Support]):
    """One query's candidates, by form."""

    def __init__(self, words: WordList | None = None) -> None:
        self._words = words
        self.contrasting_forms: dict[str, float] = {}  # of cells whose form should differ
        self.source_forms: dict[str, list[str]] = {}  # known forms rewritten into each

    def add(
        self, form: str, source: str, probability: float, segments: Segmentation | None = None
    ) -> None:
        if form.strip():
            support = self.setdefault(form, Support())
            support.sources[source] += probability
            # The explanation comes from the source with segments that did most for the form.
            priority = (
                probability
                + (segments is not None)
                + (source == "segments" and probability > MIN_EXPLAINING_PROBABILITY)
            )
            if priority > support.stage_priority:
                support.segments, support.stage, support.stage_priority = segments, source, priority

    def prune(self) -> None:
        """Drop forms with little support: scoring is expensive, and they rarely win."""
        totals = {form: sum(support.sources.values()) for form, support in self.items()}
        floor = MIN_RELATIVE_SUPPORT * max(totals.values(), default=0)
        for form, total in totals.items():
            if total < floor and not (self._words and self._words.get_log_frequency(form)):
                del self[form]


@dataclass
class Evidence:
    """A query's candidates, ready to rank."""

    candidates: CandidateSet
    values: NDArray[np.float32]  # (candidates, FEATURES)
    cell_row_count: int
    known_form_count: int
