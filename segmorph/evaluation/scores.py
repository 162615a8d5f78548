"""A system's outcome for each cell, and the measures derived from them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from segmorph.core.errors import DataError
from segmorph.core.tags import Tagset
from segmorph.evaluation.statistics import (
    Interval,
    compute_bootstrap_interval,
    run_permutation_test,
)

# SIGMORPHON 2022's partitions, by whether training saw the lemma and whether it saw the tagset.
PARTITION_OF = {
    (True, True): "both",
    (True, False): "lemma",
    (False, True): "features",
    (False, False): "neither",
}
PARTITIONS = tuple(PARTITION_OF.values())


class Outcome(NamedTuple):
    """One gold cell, and a system's answer for it.

    Attributes:
        lemma: The citation form.
        tags: The tagset.
        gold: The correct variants.
        predicted: The system's form.
        partition: What training saw of the cell; None if the training data was not given.
        trained_on: Whether the cell is known to be in the training data.
    """

    lemma: str
    tags: Tagset
    gold: tuple[str, ...]
    predicted: str | None
    partition: str | None = None
    trained_on: bool = False

    @property
    def correct(self) -> bool:
        return self.predicted in self.gold


Table = tuple[Outcome, ...]  # the scored cells of one lemma


class Accuracy(NamedTuple):
    """A count of correct answers.

    Attributes:
        correct: The number of correct answers.
        total: The number of scored answers.
    """

    correct: int
    total: int

    @property
    def wrong(self) -> int:
        return self.total - self.correct

    @property
    def percent(self) -> float | None:
        """The accuracy, or None if nothing was scored."""
        return 100 * self.correct / self.total if self.total else None

    @classmethod
    def from_outcomes(cls, outcomes: Iterable[Outcome]) -> "Accuracy":
        flags = [outcome.correct for outcome in outcomes]
        return cls(sum(flags), len(flags))

    def to_json(self) -> dict[str, Any]:
        return {"accuracy": self.percent, "count": self.total}


class PValues(NamedTuple):
    """The p-values of the difference between two systems.

    Attributes:
        form: In form accuracy.
        paradigm: In paradigm accuracy.
    """

    form: float
    paradigm: float


@dataclass(frozen=True, repr=False)
class Scores:
    """A system's results on gold data. Accuracies and intervals are percentages."""

    tables: tuple[Table, ...]

    def __repr__(self) -> str:
        return (
            f"Scores(form_accuracy={self.form_accuracy:.2f}, "
            f"paradigm_accuracy={self.paradigm_accuracy:.2f}, "
            f"forms={self.forms}, lemmas={self.lemmas})"
        )

    @property
    def outcomes(self) -> Iterator[Outcome]:
        """The outcome of each scored cell."""
        return (outcome for table in self.tables for outcome in table)

    @property
    def errors(self) -> list[Outcome]:
        """The outcomes that are wrong."""
        return [outcome for outcome in self.outcomes if not outcome.correct]

    @property
    def forms(self) -> int:
        """The number of scored cells."""
        return sum(map(len, self.tables))

    @property
    def lemmas(self) -> int:
        """The number of scored lemmas."""
        return len(self.tables)

    @property
    def trained_on(self) -> int:
        """The number of scored cells that are known to be in the training data."""
        return sum(outcome.trained_on for outcome in self.outcomes)

    @cached_property
    def forms_by_lemma(self) -> list[Accuracy]:
        return [Accuracy.from_outcomes(table) for table in self.tables]

    @cached_property
    def paradigms_by_lemma(self) -> list[Accuracy]:
        return [Accuracy(int(correct == total), 1) for correct, total in self.forms_by_lemma]

    @property
    def form_accuracy(self) -> float:
        """The share of scored cells that are correct."""
        return 100 * sum(lemma.correct for lemma in self.forms_by_lemma) / self.forms

    @property
    def paradigm_accuracy(self) -> float:
        """The share of lemmas with every scored cell right."""
        return 100 * sum(lemma.correct for lemma in self.paradigms_by_lemma) / self.lemmas

    @cached_property
    def form_interval(self) -> Interval:
        """The 95% bootstrap interval of `form_accuracy`, as `(low, high)`."""
        return compute_bootstrap_interval(self.forms_by_lemma)

    @cached_property
    def paradigm_interval(self) -> Interval:
        """The 95% bootstrap interval of `paradigm_accuracy`."""
        return compute_bootstrap_interval(self.paradigms_by_lemma)

    @cached_property
    def partitions(self) -> dict[str, Accuracy]:
        """Form accuracy by what training saw; empty unless the training data was given."""
        if any(outcome.partition is None for outcome in self.outcomes):
            return {}
        return {
            name: Accuracy.from_outcomes(
                outcome for outcome in self.outcomes if outcome.partition == name
            )
            for name in PARTITIONS
        }

    def where(self, predicate: Callable[[Outcome], bool]) -> "Scores | None":
        """Return the scores of the cells that satisfy `predicate`, or None if there is none."""
        kept = (tuple(filter(predicate, table)) for table in self.tables)
        tables = tuple(table for table in kept if table)
        return Scores(tables) if tables else None

    def p_values(self, other: "Scores") -> PValues:
        """Return the p-values of the paired permutation test against `other`.

        Raises:
            DataError: `other` was scored on different gold data.
        """
        require_same_gold(self, other)

        def compute_p_value(first: list[Accuracy], second: list[Accuracy]) -> float:
            return run_permutation_test(
                a.correct - b.correct for a, b in zip(first, second, strict=True)
            )

        return PValues(
            compute_p_value(self.forms_by_lemma, other.forms_by_lemma),
            compute_p_value(self.paradigms_by_lemma, other.paradigms_by_lemma),
        )

    def to_json(self) -> dict[str, Any]:
        """Return the measures as JSON values, unrounded."""
        measures: dict[str, Any] = {
            "form_accuracy": self.form_accuracy,
            "form_interval": list(self.form_interval),
            "paradigm_accuracy": self.paradigm_accuracy,
            "paradigm_interval": list(self.paradigm_interval),
            "forms": self.forms,
            "lemmas": self.lemmas,
            "trained_on": self.trained_on,
        }
        if self.partitions:
            measures["partitions"] = {
                name: accuracy.to_json() for name, accuracy in self.partitions.items()
            }
        return measures


def pool(scores: Iterable[Scores]) -> Scores:
    """Return the scores of several test sets, averaged over items as in SIGMORPHON.

    Args:
        scores: The scores on each set. Equal lemmas of two sets stay distinct.

    Raises:
        DataError: `scores` is empty.
    """
    tables = tuple(table for part in scores for table in part.tables)
    if not tables:
        raise DataError("there are no scores to pool")
    return Scores(tables)


def require_same_gold(first: Scores, *others: Scores) -> None:
    def list_cells(scores: Scores) -> list[tuple[str, Tagset, tuple[str, ...]]]:
        return [(outcome.lemma, outcome.tags, outcome.gold) for outcome in scores.outcomes]

    expected = list_cells(first)
    if any(list_cells(other) != expected for other in others):
        raise DataError("these scores cannot be paired: they come from different gold data")
