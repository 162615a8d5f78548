"""Decoding and scoring of strings with a trained transducer."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from segmorph.core.system import StateDict
from segmorph.method.glue.actions import Source, derive_steps
from segmorph.method.glue.encoding import Encoding, Vocabulary
from segmorph.method.glue.network import IMPOSSIBLE, Array, Batch, HiddenSizes, Layers, Network
from segmorph.method.glue.numpy_layers import NumpyLayers

_CPU_BATCH_SIZE, _GPU_BATCH_SIZE = 256, 16_384  # to fit a CPU cache, and to saturate a GPU
FORWARD, BACKWARD = "gluer", "backward"  # key prefixes in a model file

Weights = Mapping[str, NDArray[np.float16]]


class Transducer:
    def __init__(
        self, encoding: Encoding, hidden_sizes: HiddenSizes, weights: Weights, device: str
    ) -> None:
        self._encoding, self._weights = encoding, weights
        on_gpu = (
            None if device == "cpu" else _load_gpu_layers(encoding, hidden_sizes, weights, device)
        )
        self._layers: Layers = on_gpu or NumpyLayers(weights, hidden_sizes)
        self._network = Network(self._layers, encoding.sizes[2])
        self._batch_size = _GPU_BATCH_SIZE if on_gpu else _CPU_BATCH_SIZE

    def to_state_dict(self) -> dict[str, Any]:
        vocabulary = self._encoding.vocabulary
        prefix = BACKWARD if vocabulary.backward else FORWARD
        return {
            f"{prefix}/about": [vocabulary, self._layers.hidden_sizes, list(self._weights)],
            **{f"{prefix}/{name}": array for name, array in self._weights.items()},
        }

    @classmethod
    def from_state_dict(cls, state: StateDict, device: str, prefix: str = FORWARD) -> Self:
        vocabulary, hidden_sizes, names = state[f"{prefix}/about"]
        weights = {name: state[f"{prefix}/{name}"] for name in names}
        return cls(Encoding(Vocabulary(*vocabulary)), HiddenSizes(*hidden_sizes), weights, device)

    def glue(self, sources: Sequence[Source], width: int = 1) -> list[list[tuple[str, float]]]:
        """Return each source's `width` best forms, with their log-probabilities."""
        results: list[list[tuple[str, float]]] = [[] for _ in sources]
        max_inserts = self._encoding.vocabulary.max_inserts
        for indices in _batch_by_length(
            [len(source.lemma) for source in sources], self._batch_size
        ):
            batch, codes = self._encoding.encode_sources([sources[index] for index in indices])
            searched = self._network.search(*self._run_encoder(batch), width, max_inserts)
            paths, scores = map(self._layers.to_numpy, searched)
            pairs = [
                *zip(
                    self._encoding.decode_paths(codes, paths), scores.ravel().tolist(), strict=True
                )
            ]
            starts, counts = range(0, len(pairs), width), (scores > IMPOSSIBLE).sum(axis=1).tolist()
            for index, start, count in zip(indices, starts, counts, strict=True):
                results[index] = pairs[start : start + count]
        return results

    def score(self, pairs: Sequence[tuple[Source, str]]) -> list[float]:
        """Return the log-probability of each (source, form)."""
        scores, layers = [IMPOSSIBLE] * len(pairs), self._layers
        steps = [derive_steps(source, form) for source, form in pairs]
        for chunk in _batch_by_length([*map(len, steps)], self._batch_size):
            if chunk := [index for index in chunk if self._encoding.can_write(steps[index])]:
                sources: dict[Source, int] = {}
                source_ids = np.array(
                    [sources.setdefault(pairs[index][0], len(sources)) for index in chunk]
                )
                encoded = [
                    layers.take_rows(array, layers.from_numpy(source_ids))
                    for array in self._run_encoder(self._encoding.encode_batch([*sources]))
                ]
                targets = layers.from_numpy(
                    self._encoding.encode_steps([steps[index] for index in chunk])
                )
                scored = layers.to_numpy(
                    self._network.compute_log_likelihoods(encoded[0], encoded[1], targets)
                )
                for index, score in zip(chunk, scored.tolist(), strict=True):
                    scores[index] = score
        return scores

    def _run_encoder(self, batch: Batch) -> tuple[Array, Array]:
        batch = Batch(*map(self._layers.from_numpy, batch))
        return self._network.encode(batch), batch.lengths


class Transducers(NamedTuple):
    forward: Transducer  # glues segments, and inflects without any
    backward: Transducer | None = None  # right-to-left; takes no segments

    def to_state_dict(self) -> dict[str, Any]:
        return {
            name: value
            for transducer in self
            if transducer
            for name, value in transducer.to_state_dict().items()
        }


def _load_gpu_layers(
    encoding: Encoding, hidden_sizes: HiddenSizes, weights: Weights, device: str
) -> Layers | None:
    from segmorph.core.devices import choose_device
    from segmorph.method.glue.torch_layers import TorchLayers

    chosen = choose_device(device)
    return (
        None
        if chosen.type == "cpu"
        else TorchLayers.from_weights(encoding, hidden_sizes, weights, chosen)
    )


def _batch_by_length(lengths: Sequence[int], size: int) -> Iterator[list[int]]:
    """Yield batches of indices, cut where lengths jump so that one long word slows no others."""
    order = np.argsort(lengths, kind="stable")
    sorted_lengths, start = np.take(lengths, order), 0
    while start < len(order):
        limit = sorted_lengths.searchsorted(2 * sorted_lengths[start] + 8, "right")
        end = min(start + size, int(limit))
        yield order[start:end].tolist()
        start = end
