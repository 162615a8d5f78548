"""The systems that learn in one pass, with nothing to tune."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from typing import Self

from segmorph.baselines.held_out import compute_form_accuracy, hold_out_lemmas
from segmorph.core.alignment import nfc
from segmorph.core.system import Candidate, HeldOut, Query, Row, System, Training


class CountingSystem(System):
    """Fast enough to be fitted twice: without some lemmas, to measure it, and then on all."""

    @classmethod
    @abstractmethod
    def learn(cls, rows: Sequence[Row], seed: int) -> Self: ...

    @abstractmethod
    def count_votes(self, query: Query) -> list[tuple[str, int]]:
        """Forms and their support, the answer first. Without any, the answer is the lemma."""

    @classmethod
    def fit(cls, training: Training) -> Self:
        train, gold = hold_out_lemmas(training.rows, training.seed)
        held_out = None
        if gold:
            answers = cls.learn(train, training.seed).predict(list(gold))
            held_out = HeldOut(compute_form_accuracy(answers, gold), len(gold))
        system = cls.learn(training.rows, training.seed)
        system.held_out = held_out
        return system

    def predict(self, queries: Sequence[Query], top: int = 1) -> list[list[Candidate]]:
        return [self._rank_candidates(query)[:top] for query in queries]

    def _rank_candidates(self, query: Query) -> list[Candidate]:
        support: Counter[str] = Counter()
        for form, votes in self.count_votes(query):
            if form := nfc(form).strip():
                support[form] += votes
        if not support:
            return [Candidate(query.word.lemma, 1.0, stage="copy")]
        total = support.total()
        return [Candidate(form, votes / total, stage="vote") for form, votes in support.items()]
