"""What a model is, and what it learnt from."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from segmorph.core.system import HeldOut
from segmorph.corpus import SourceNote


class Summary(NamedTuple):
    """What a model is, and what it was fitted on.

    Attributes:
        system: The system's name.
        language: The code that `fit` was given, or None.
        sources: The training files and public data sets.
        rows: The number of distinct training rows.
        lemmas: The number of stored lemmas.
        cells: The number of distinct cells.
        held_out: The accuracy on held-out lemmas, or None if it was not measured.
        budget: The amount of training, as text.
    """

    system: str
    language: str | None
    sources: tuple[SourceNote, ...]
    rows: int
    lemmas: int
    cells: int
    held_out: HeldOut | None
    budget: str

    def to_json(self) -> dict[str, Any]:
        sources = [[note.name, note.licence, note.rows, note.skipped] for note in self.sources]
        return self._asdict() | {"sources": sources}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        summary = cls(**stored)
        return summary._replace(
            sources=tuple(SourceNote(*note) for note in stored["sources"]),
            held_out=HeldOut(*stored["held_out"]) if stored["held_out"] else None,
        )
