"""The size of a network, and how it is trained."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from segmorph.core.errors import DataError

SETTINGS = frozenset({"preset", "steps", "batch_size", "beam"})
_MIN_STEPS = 200


@dataclass(frozen=True, kw_only=True)
class TrainingConfig:
    """The field names are keys of the model file."""

    width: int
    layers: int  # of the encoder, and of the decoder
    dropout: float
    copying_aids: bool = False  # documented in each network
    embedding: int = 0  # LSTM only, like the next
    input_feeding: bool = False
    heads: int = 0  # Transformer only, like the next
    feed_forward: int = 0

    normal_form: Literal["NFC", "NFD"]
    invented_stems: float = 0.0  # the share of examples whose stem is respelt
    rows_per_cell: int = 1  # the rows of a cell that has fewer are repeated
    beam: int = 5

    steps: int
    steps_per_row: int | None = None  # shortens the run on small data
    batch_size: int
    accumulation: int = 1  # batches to a step
    learning_rate: float  # at the end of the warm-up
    warm_up: float = 0.1  # a share of the steps
    decay: Literal["linear", "noam", "halving", "none"]
    beta2: float
    weight_decay: float = 0.0
    label_smoothing: float = 0.0
    largest_gradient: float = 1.0  # its norm is clipped to this, unless it is 0
    threads: int | None = None


def choose_config(
    presets: Mapping[str, TrainingConfig], settings: Mapping[str, Any], row_count: int
) -> TrainingConfig:
    """Return the preset that `settings` names, scaled to `row_count`, with its overrides."""
    overrides = dict(settings)
    preset = str(overrides.pop("preset", "default"))
    if preset not in presets:
        raise DataError(f"there is no preset {preset!r}; choose from {', '.join(presets)}")
    for name, value in overrides.items():
        if type(value) is not int or value < 1:
            raise DataError(f"the setting {name} must be a whole number above 0, not {value!r}")
    config = presets[preset]
    if config.steps_per_row:
        scaled_steps = max(_MIN_STEPS, config.steps_per_row * row_count)
        config = replace(config, steps=min(config.steps, scaled_steps))
    return replace(config, **overrides)
