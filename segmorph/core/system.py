"""The interface of an inflection system: its inputs, outputs and methods."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

from segmorph.core.examples import Segment, Segmentation, get_lemma_bucket
from segmorph.core.tags import NO_TAGS, Tagset, are_hints_conflicting
from segmorph.core.wordlist import WordList

# A system's state in the model file: NumPy arrays and JSON values, by name. In an opened file, each
# look-up decodes the value again, so a system keeps what it has read.
StateDict = Mapping[str, Any]

WORD_LIST_SUFFIX = " + word list"  # stage suffix of an answer that the word list changed
MIN_HELD_OUT_LEMMAS = 5  # lemmas needed to report an accuracy
_MIN_HINT_PROBABILITY = 0.01


class Word(NamedTuple):
    """A lemma with its inherent tags and known forms."""

    lemma: str
    hints: Tagset = NO_TAGS  # inherent tags
    known: tuple[tuple[Tagset, str | None], ...] = ()  # (cell, form)


class Query(NamedTuple):
    """A request for one form. The cell has no inherent tags, and may be new to the system."""

    word: Word
    cell: Tagset


class Candidate(NamedTuple):
    """A possible form for a request.

    Attributes:
        form: In NFC; None if the form doesn't exist.
        probability: That the form is correct.
        segments: The segments that produced the form, if any.
        stage: The component that proposed the form.
    """

    form: str | None
    probability: float
    segments: Segmentation | None = None
    stage: str = ""


class HeldOut(NamedTuple):
    """The accuracy on lemmas that were held out of training.

    Attributes:
        accuracy: Form accuracy, as a percentage.
        forms: The number of scored forms.
    """

    accuracy: float
    forms: int


class Row(NamedTuple):
    """A training example, with its tags split into the cell and the lemma's inherent tags."""

    lemma: str
    form: str | None
    cell: Tagset
    hints: Tagset = NO_TAGS
    segments: Segmentation | None = None

    @property
    def query(self) -> Query:
        return Query(Word(self.lemma, self.hints), self.cell)


@dataclass(frozen=True)
class Training:
    rows: Sequence[Row]  # distinct; variants of a cell come best first
    dev: Sequence[Row] = ()  # for model selection only
    seed: int = 0
    device: str = "auto"
    settings: Mapping[str, Any] = field(default_factory=dict)  # from the system's `settings`
    checkpoint: Path | None = None  # where a long run keeps its state, to resume from
    words: WordList | None = None  # for fitting word-list weights


class System(ABC):
    """Predicts forms. The inflector handles training forms, corrections and phrases."""

    settings: frozenset[str] = frozenset()  # the names that `Training.settings` may hold
    held_out: HeldOut | None = None  # set by `fit`, given enough lemmas
    budget: str = ""  # set by `fit` if the training length varies: "12 epochs"
    segmentations: Sequence[Segmentation | None] = ()  # by row; set by a `fit` that segments
    is_quick = True  # whether a whole paradigm costs little more than a form
    fits_quickly = True  # on little data, so that it can be cross-validated
    guesses_segments = False  # whether they are induced, rather than the data's own
    linking_segments: frozenset[Segment] = frozenset()  # shown as part of the next suffix
    device: str = "cpu"  # where networks decode; the inflector sets it before the first query

    @classmethod
    @abstractmethod
    def fit(cls, training: Training) -> Self:
        """Fit on all rows. Deterministic for equal `training`."""

    @abstractmethod
    def predict(self, queries: Sequence[Query], top: int = 1) -> list[list[Candidate]]:
        """Predict forms. An answer depends neither on `top` nor on the other queries.

        Args:
            queries: The words and cells to inflect.
            top: The maximum number of candidates per query.

        Returns:
            From 1 to `top` distinct candidates for each query, the answer first.
        """

    @abstractmethod
    def to_state_dict(self) -> StateDict: ...

    @classmethod
    @abstractmethod
    def from_state_dict(cls, state: StateDict) -> Self: ...

    def predict_tables(
        self, words: Sequence[Word], cells: Sequence[Tagset]
    ) -> list[list[str | None]]:
        """Return the form of every word in every cell. Override it with a faster path."""
        answers = iter(self.predict([Query(word, cell) for word in words for cell in cells]))
        return [[next(answers)[0].form for _ in cells] for _ in words]

    def approximate_tables(
        self, words: Sequence[Word], cells: Sequence[Tagset]
    ) -> list[list[str | None]]:
        """Like `predict_tables`, but may trade some accuracy for speed."""
        return self.predict_tables(words, cells)

    def using(self, words: WordList, is_own: bool) -> Self:
        """Return the system with a word list; `is_own` if it was fitted with that list."""
        return self

    def list_inflection_classes(self) -> list[tuple[str, str, int]]:
        """Return (part of speech, example lemma, training word count) for each class."""
        return []

    def guess_cells(self, lemma: str, form: str, cells: Sequence[Tagset]) -> list[Tagset]:
        """Return the cells that `form` may fill, for an edit that training lacks."""
        return []

    def guess_lemmas(self, form: str) -> dict[tuple[str, Tagset], float]:
        """Return the odds of each (lemma, cell) that gives `form` by an infix or a copy."""
        return {}

    def guess_hints(self, word: Word, pos: str) -> dict[Tagset, float]:
        """Return the probability of each set of inherent tags; empty if unsupported."""
        return {}


def select_candidates(best: Candidate, others: Iterable[Candidate], top: int) -> list[Candidate]:
    """Return `best`, then the most probable of `others`: up to `top` distinct forms."""
    distinct = {best.form: best}
    for candidate in sorted(others, key=lambda candidate: -candidate.probability):
        distinct.setdefault(candidate.form, candidate)
    return [*distinct.values()][:top]


def are_hints_implausible(guessed: Mapping[Tagset, float], hints: Tagset) -> bool:
    """Whether `guessed`, from `guess_hints`, makes `hints` very improbable."""
    return (
        sum(
            probability
            for guessed_hints, probability in guessed.items()
            if are_hints_conflicting(guessed_hints, hints)
        )
        > 1 - _MIN_HINT_PROBABILITY
    )


def is_held_out(lemma: str, seed: int, bucket_count: int = 10) -> bool:
    """Whether `fit` holds out `lemma` for validation; independent of benchmark splits."""
    return get_lemma_bucket(lemma, bucket_count, salt=f"{seed}:") == 0


def group_gold_forms(rows: Sequence[Row]) -> dict[Query, list[str]]:
    """Return the correct forms of each query that has any."""
    gold: dict[Query, list[str]] = {}
    for row in rows:
        if row.form is not None:
            gold.setdefault(row.query, []).append(row.form)
    return gold
