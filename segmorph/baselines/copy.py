"""The baseline that treats every lemma as indeclinable."""

from collections.abc import Sequence
from typing import Self

from segmorph.baselines.counting import CountingSystem
from segmorph.core.system import Query, Row, StateDict


class Copy(CountingSystem):
    @classmethod
    def learn(cls, rows: Sequence[Row], seed: int) -> Self:
        return cls()

    def count_votes(self, query: Query) -> list[tuple[str, int]]:
        return []

    def to_state_dict(self) -> StateDict:
        return {}

    @classmethod
    def from_state_dict(cls, state_dict: StateDict) -> Self:
        return cls()
