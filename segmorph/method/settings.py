"""The segment system's settings."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from segmorph.core.errors import DataError

STEPS = ("composition", "order", "transducer", "ranker", "cascade", "classifier")


class Settings(NamedTuple):
    effort: float = 1.0  # scales the transducer's training
    without: tuple[str, ...] = ()  # steps to leave out, to measure what they add

    @classmethod
    def from_mapping(cls, values: Mapping[str, Any]) -> Self:
        effort, without = values.get("effort", 1.0), values.get("without", ())
        if not isinstance(effort, int | float) or not 0 < effort <= 1000:
            raise DataError(f"effort must be a number above 0 and up to 1000, not {effort!r}")
        steps = without.split(",") if isinstance(without, str) else without
        if not isinstance(steps, list | tuple) or any(step not in STEPS for step in steps):
            raise DataError(f"without takes some of {', '.join(STEPS)}, not {without!r}")
        return cls(effort, tuple(steps))
