"""The hard monotonic attention network (Aharoni and Goldberg 2017), on padded batches.

The decoder attends to exactly one source letter, and moves on when it copies or deletes. The right
actions fix where it looks, so training runs a whole batch in one LSTM call.

The wiring is written against `Layers`: torch's for training and GPUs, and NumPy's for answering on
a CPU, which saves the seconds that torch takes to import.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from segmorph.method.glue.actions import COPY, DELETE, END, FIRST_INSERT

IMPOSSIBLE = -1e4
_BEAM_MARGIN = 5.0  # in log-probability

Array = Any  # of the layers' own library
State = tuple[Array, Array]  # an LSTM's outputs and cells, each (1, batch, width)


class HiddenSizes(NamedTuple):
    """Tuned on SIGMORPHON 2022 dev, for accuracy per second of one core."""

    letter: int = 48
    encoder: int = 64
    input: int = 64
    decoder: int = 112


class Batch(NamedTuple):
    letters: Array  # (batch, source), ending in an edge mark
    roles: Array  # (batch, source)
    lengths: Array  # (batch,), without the edge mark
    tags: Array  # (batch, tags), ones and zeros


class Layers(Protocol):
    """The network's layers as functions, and the operations that differ in NumPy and torch."""

    library: Any
    hidden_sizes: HiddenSizes
    steps_per_check: int  # decoding steps between checks for finished rows

    def __getitem__(self, name: str) -> Callable[..., Any]: ...
    def apply_dropout(self, values: Array) -> Array: ...
    def log_softmax(self, values: Array) -> Array: ...
    def find_top_k(self, values: Array, count: int) -> tuple[Array, Array]: ...
    def find_active_rows(self, ended: Array) -> Array: ...
    def take_rows(self, values: Array, indices: Array) -> Array: ...
    def from_numpy(self, values: NDArray[Any]) -> Array: ...
    def to_numpy(self, values: Array) -> NDArray[Any]: ...


class Network:
    def __init__(self, layers: Layers, actions: int) -> None:
        self.layers = layers
        masks = np.zeros((4, actions), np.float32)
        masks[0, END] = masks[1, COPY] = masks[1, DELETE] = IMPOSSIBLE
        masks[2, FIRST_INSERT:] = masks[3, END + 1 :] = IMPOSSIBLE
        self._action_masks = layers.from_numpy(masks[:2])  # within the source, and at its edge
        self._no_inserts, self._only_end = layers.from_numpy(masks[2:])

    def encode(self, batch: Batch) -> Array:  # (batch, source, input + decoder)
        layers, library = self.layers, self.layers.library
        tags, split_index = layers["tags"](batch.tags)[:, None], layers.hidden_sizes.letter
        inputs = layers["letters"](batch.letters) + layers["roles"](batch.roles)
        inputs = layers.apply_dropout(inputs + tags[..., :split_index])
        # Each row is mirrored within its own length, so that padding never reaches a state.
        positions = library.arange(inputs.shape[1], device=inputs.device)
        mirror = (batch.lengths[:, None] - positions).clip(min=0)
        leftward = self._gather(layers["leftward"](self._gather(inputs, mirror))[0], mirror)
        states = library.concatenate([layers["rightward"](inputs)[0], leftward], axis=2)
        return layers["attended"](layers.apply_dropout(states)) + tags[..., split_index:]

    def _decode(
        self, attended: Array, previous: Array, at_edge: Array, state: State | None
    ) -> tuple[Array, State]:  # (batch, steps, actions), log-probabilities
        layers, split_index = self.layers, self.layers.hidden_sizes.input
        inputs = layers.apply_dropout(attended[..., :split_index] + layers["actions"](previous))
        outputs, after = layers["decoder"](inputs, state)
        activations = layers.apply_dropout(
            (layers["mix"](outputs) + attended[..., split_index:]).clip(min=0)
        )
        return layers.log_softmax(
            layers["output"](activations) + self._action_masks[at_edge * 1]
        ), after

    def compute_log_likelihoods(self, encoded: Array, lengths: Array, actions: Array) -> Array:
        """Return the log-probability of each row of `actions`, (batch, steps) padded with -1."""
        library, taken = self.layers.library, actions.clip(min=0)
        moves = ((actions == COPY) | (actions == DELETE)) * 1
        positions = moves.cumsum(1) - moves
        previous = library.concatenate(
            [library.full_like(taken[:, :1], END), taken[:, :-1]], axis=1
        )
        attended = self._gather(encoded, positions)
        scores, _ = self._decode(attended, previous, positions == lengths[:, None], None)
        chosen = self._gather(scores.reshape(-1, scores.shape[2]), taken.reshape(-1, 1))
        return (chosen.reshape(actions.shape) * (actions >= 0)).sum(1)

    def search(self, encoded: Array, lengths: Array, width: int, max_inserts: int) -> State:
        """Beam search: actions (batch, width, steps) and scores (batch, width), best first."""
        layers, library = self.layers, self.layers.library
        size, limit, lengths = len(encoded), encoded.shape[1] + max_inserts, lengths[:, None]
        all_actions = layers.from_numpy(np.full((size, width, limit), END))
        all_scores = layers.from_numpy(np.full((size, width), IMPOSSIBLE, np.float32))
        rows = layers.from_numpy(np.arange(size))
        # One beam, until the first step.
        scores = layers.from_numpy(np.zeros((size, 1), np.float32))
        positions = layers.from_numpy(np.zeros((size, 1), np.int64))
        history, ended = positions[..., None] + END, scores < 0
        parents, state = positions, None  # each beam's row in the decoder's last state
        for step in range(limit):
            active = layers.find_active_rows(ended.reshape(-1))
            flat_positions = (positions + rows[:, None] * encoded.shape[1]).reshape(-1)[active]
            attended = layers.take_rows(encoded.reshape(-1, 1, encoded.shape[2]), flat_positions)
            at_edge, previous = (
                array.reshape(-1, 1)[active] for array in (positions == lengths, history[..., -1])
            )
            if state is not None:
                kept = parents.reshape(-1)[active]
                state = (
                    layers.take_rows(state[0][0], kept)[None],
                    layers.take_rows(state[1][0], kept)[None],
                )
            decoded, state = self._decode(attended, previous, at_edge, state)
            parents = library.zeros_like(positions.reshape(-1))
            parents[active] = library.arange(len(active), device=active.device)
            options = layers.take_rows(decoded, parents).reshape(*positions.shape, -1)
            if step >= max_inserts:
                options += self._no_inserts * (step - positions >= max_inserts)[..., None]
            options = library.where(ended[..., None], self._only_end, options) + scores[..., None]
            scores, best = layers.find_top_k(options.reshape(len(rows), -1), width)
            beams, action = best // options.shape[2], best % options.shape[2]
            scores = library.where(scores < scores[:, :1] - _BEAM_MARGIN, IMPOSSIBLE, scores)
            ended = (action == END) | (scores <= IMPOSSIBLE)
            moved = ((action == COPY) | (action == DELETE)) & ~ended
            parents = self._gather(parents.reshape(positions.shape), beams)
            positions = self._gather(positions, beams) + moved
            history = library.concatenate([self._gather(history, beams), action[..., None]], axis=2)
            if (step + 1) % layers.steps_per_check == 0:
                unfinished = library.where(~ended.all(1))[0]
                if not len(unfinished):
                    break
                if len(unfinished) < len(rows):
                    all_actions[rows, :, : step + 1], all_scores[rows] = history[..., 1:], scores
                    rows, lengths, scores, positions, history, ended, parents = (
                        array[unfinished]
                        for array in (rows, lengths, scores, positions, history, ended, parents)
                    )
        all_actions[rows, :, : step + 1], all_scores[rows] = history[..., 1:], scores
        return all_actions[..., : step + 1], all_scores

    def _gather(self, values: Array, positions: Array) -> Array:
        """Return values[row, positions[row]] for every row: (batch, n, ...) to (batch, m, ...)."""
        rows = self.layers.library.arange(len(values), device=values.device)
        indices = (positions + rows[:, None] * values.shape[1]).reshape(-1)
        picked = self.layers.take_rows(values.reshape(-1, *values.shape[2:]), indices)
        return picked.reshape(*positions.shape, *values.shape[2:])
