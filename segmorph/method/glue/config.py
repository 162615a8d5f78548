"""A transducer's size and training length, from the data size, the effort and the device."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple, Self

from segmorph.method.glue.encoding import TrainingExample
from segmorph.method.glue.network import HiddenSizes

# Tuned on SIGMORPHON 2022 dev. A tenth of the rows takes half the steps, in a third of the batch.
BASE_ROWS, BASE_STEPS, BASE_BATCH_SIZE = 7000, 2900, 96
STEPS_EXPONENT, BATCH_EXPONENT = 0.3, 0.48
BATCH_EFFORT_EXPONENT = 0.3  # the batch grows by this power of the work; steps take the rest
MAX_EPOCHS = 64
MIN_STEPS, MIN_BATCH_SIZE = 20, 16
MAX_CPU_ROWS = 10_000  # with more than these, a GPU takes a larger batch and network


class TrainingConfig(NamedTuple):
    steps: int
    batch_size: int
    hidden_sizes: HiddenSizes = HiddenSizes()

    @classmethod
    def from_examples(
        cls, examples: Sequence[TrainingExample], action_budget: float, effort: float, on_gpu: bool
    ) -> Self:
        """`examples` has one per row; `action_budget` caps the actions trained on a CPU."""
        row_count = len(examples)
        growth = max(1, row_count / MAX_CPU_ROWS) if on_gpu else 1
        base_size = BASE_BATCH_SIZE * (row_count / BASE_ROWS) ** BATCH_EXPONENT
        target_count = BASE_STEPS * (row_count / BASE_ROWS) ** STEPS_EXPONENT * base_size
        budget_count = (
            growth**2 * action_budget / fmean(len(example.steps) + 1 for example in examples)
        )
        example_count = effort * min(target_count, budget_count, MAX_EPOCHS * row_count)
        batch_size = max(
            MIN_BATCH_SIZE,
            8 * round(base_size * (example_count / target_count) ** BATCH_EFFORT_EXPONENT / 8),
        )
        hidden_sizes = HiddenSizes(
            *(16 * round(width * growth**0.5 / 16) for width in HiddenSizes())
        )
        return cls(max(MIN_STEPS, round(example_count / batch_size)), batch_size, hidden_sizes)
