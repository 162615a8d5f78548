"""Training examples as tensors: encoded once, with dropout applied on the device at each step."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from segmorph.method.glue import actions
from segmorph.method.glue.encoding import UNKNOWN, Encoding, TrainingExample
from segmorph.method.glue.network import Batch

# Tuned on SIGMORPHON 2022 dev.
LETTER_DROPOUT = 0.03  # teaches it to copy letters that it never saw
TAG_DROPOUT = 0.1  # with segments: in an unseen cell it must rely on them, not on tags
HINT_DROPOUT = 0.3

Shape = tuple[int, int]  # the letters and the actions that a batch is padded to


class Batches:
    def __init__(
        self,
        examples: Sequence[TrainingExample],
        encoding: Encoding,
        size: int,
        rng: torch.Generator,
    ) -> None:
        examples = [example for example in examples if encoding.can_write(example.steps)]
        batch = encoding.encode_batch([example.source for example in examples])
        targets = encoding.encode_steps([example.steps for example in examples])
        self._size, self._rng = size, rng
        self._shuffle_rng = np.random.default_rng(rng.initial_seed())
        self._weights = np.array([example.weight for example in examples])
        self._sizes = np.column_stack([batch.lengths + 1, (targets >= 0).sum(axis=1)])
        # Replace each tag's flag by its probability of being kept.
        has_segments = np.array([example.source.segments is not None for example in examples])
        dropouts = TAG_DROPOUT * has_segments[:, None]
        is_hint = encoding.encode_tags([example.hints for example in examples]) > 0
        keep_probabilities = batch.tags * np.where(is_hint, 1 - HINT_DROPOUT, 1 - dropouts)
        in_stem = batch.roles % actions.ROLE_COUNT <= actions.UNSEGMENTED_STEM

        def to_device(array: NDArray[np.generic]) -> Tensor:
            return torch.from_numpy(array).to(rng.device)

        self._batch = Batch(
            *map(to_device, batch._replace(tags=keep_probabilities.astype(np.float32)))
        )
        self._targets, self._in_stem = to_device(targets), to_device(in_stem)

    def __iter__(self) -> Iterator[tuple[Tensor, Shape]]:
        """Yield each batch's rows and shape, for unlimited epochs. Batches have equal sizes."""
        size, rng = self._size, self._shuffle_rng
        while True:
            repeat_counts = (self._weights + rng.random(len(self._weights))).astype(int)
            rows = rng.permutation(np.arange(len(repeat_counts)).repeat(repeat_counts))
            rows = np.resize(rows, -(-len(rows) // size) * size)
            # Sorting by length saves padding; the jitter mixes cells within a batch.
            jittered = self._sizes[rows].sum(axis=1) * rng.uniform(0.85, 1.15, len(rows))
            batches = rng.permutation(rows[jittered.argsort()].reshape(-1, size))
            shapes = self._sizes[batches].max(axis=1).tolist()
            on_device = torch.from_numpy(batches).to(self._rng.device)
            yield from zip(on_device, map(tuple, shapes), strict=True)

    def sample_batch(self, rows: Tensor, shape: Shape) -> tuple[Batch, Tensor]:
        """Return the batch of `rows` and its target actions, with tag and letter dropout."""

        def sample_uniform(like: Tensor) -> Tensor:
            return torch.rand(like.shape, generator=self._rng, device=like.device)

        all_examples = self._batch
        letters, roles, in_stem = (
            tensor[:, : shape[0]].index_select(0, rows)
            for tensor in (all_examples.letters, all_examples.roles, self._in_stem)
        )
        letters = letters.masked_fill(in_stem & (sample_uniform(letters) < LETTER_DROPOUT), UNKNOWN)
        tags = all_examples.tags.index_select(0, rows)
        kept_tags = (sample_uniform(tags) < tags).float()
        batch = Batch(letters, roles, all_examples.lengths.index_select(0, rows), kept_tags)
        return batch, self._targets[:, : shape[1]].index_select(0, rows)
