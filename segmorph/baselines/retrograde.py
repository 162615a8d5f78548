"""Inflecting like the lemmas of the longest common ending (Sourada et al. 2024, section 4.3)."""

import random
from collections.abc import Sequence
from typing import Self

from segmorph.baselines.counting import CountingSystem
from segmorph.baselines.suffix_index import SuffixIndex, build_suffix_index
from segmorph.core.system import Query, Row, StateDict
from segmorph.core.tags import format_tags


class Retrograde(CountingSystem):
    """Each cell is decided among the lemmas that have a form in it, so tables may be sparse."""

    def __init__(self, state_dict: StateDict):
        self._parts = state_dict
        self._seed = state_dict["seed"]
        self._suffix_index = SuffixIndex(state_dict, _strip_stem)

    @classmethod
    def learn(cls, rows: Sequence[Row], seed: int) -> Self:
        forms: dict[Query, str] = {}
        for row in rows:
            if row.form is not None:
                forms.setdefault(row.query, row.form)  # a table has one vote, for its best variant
        pairs = ((query.cell, query.word.lemma, form) for query, form in forms.items())
        return cls({"seed": seed, **build_suffix_index(pairs)})

    def count_votes(self, query: Query) -> list[tuple[str, int]]:
        votes = self._suffix_index.inflect(query.word.lemma, query.cell)
        tied = [vote for vote in votes if vote[1] == votes[0][1]]
        if len(tied) > 1:
            rng = random.Random(f"{self._seed}:{query.word.lemma}:{format_tags(query.cell)}")
            rng.shuffle(tied)
        return tied + votes[len(tied) :]

    def to_state_dict(self) -> StateDict:
        return self._parts

    @classmethod
    def from_state_dict(cls, state_dict: StateDict) -> Self:
        return cls(state_dict)


def _strip_stem(lemma: str, form: str, suffix_length: int) -> list[str]:
    """The stem is what precedes the common ending. A form that alters it has no vote."""
    stem = lemma[: len(lemma) - suffix_length]
    return [form[len(stem) :]] if form.startswith(stem) else []
