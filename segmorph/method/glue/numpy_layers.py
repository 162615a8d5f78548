"""The transducer's layers in NumPy, for inference with weights trained in torch."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from segmorph.method.glue.network import Array, HiddenSizes, State


class NumpyLayers(dict[str, Callable[..., Any]]):
    library: Any = np
    steps_per_check = 1

    def __init__(self, weights: Mapping[str, NDArray[Any]], hidden_sizes: HiddenSizes) -> None:
        self.hidden_sizes = hidden_sizes
        layers: dict[str, dict[str, NDArray[np.float32]]] = {}
        for name, array in weights.items():
            layer, _, kind = name.partition(".")
            layers.setdefault(layer, {})[kind] = array.astype(np.float32)
        for layer, arrays in layers.items():
            if "weight_hh_l0" in arrays:
                self[layer] = _Lstm(arrays)
            elif "bias" in arrays:
                self[layer] = partial(_apply_affine, arrays["weight"].T.copy(), arrays["bias"])
            else:
                self[layer] = partial(arrays["weight"].take, axis=0)

    def apply_dropout(self, values: Array) -> Array:
        return values

    def log_softmax(self, values: Array) -> Array:
        values = values - values.max(axis=-1, keepdims=True)
        # The floor keeps exp away from subnormal numbers, which are slow.
        return values - np.log(np.exp(values.clip(min=-60)).sum(axis=-1, keepdims=True))

    def find_top_k(self, values: Array, count: int) -> tuple[Array, Array]:
        rows, scores, indices = np.arange(len(values)), [], []
        for _ in range(count):  # faster than sorting for a small count
            indices.append(best := values.argmax(axis=1))
            scores.append(values[rows, best])
            values[rows, best] = -np.inf
        return np.stack(scores, axis=1), np.stack(indices, axis=1)

    def find_active_rows(self, ended: Array) -> Array:
        return np.flatnonzero(~ended)

    def take_rows(self, values: Array, indices: Array) -> Array:
        return values.take(indices, axis=0)

    def from_numpy(self, values: NDArray[Any]) -> Array:
        return values

    def to_numpy(self, values: Array) -> NDArray[Any]:
        return np.asarray(values)


def _apply_affine(weight: Array, bias: Array, inputs: Array) -> Array:
    outputs = inputs.reshape(-1, len(weight)) @ weight
    outputs += bias
    return outputs.reshape(*inputs.shape[:-1], -1)


class _Lstm:
    """Like `torch.nn.LSTM(batch_first=True)`. Internally batch-last, for contiguous gates."""

    def __init__(self, weights: Mapping[str, Array]) -> None:
        bias = weights["bias_ih_l0"] + weights["bias_hh_l0"]
        joined = np.column_stack([weights["weight_hh_l0"], weights["weight_ih_l0"], bias])
        input_gate, forget_gate, cell_gate, output_gate = np.split(joined, 4)
        # sigmoid(x) = (tanh(x / 2) + 1) / 2, so one tanh serves all four.
        self._weights = np.concatenate(
            [input_gate / 2, forget_gate / 2, output_gate / 2, cell_gate]
        )
        self._width = len(cell_gate)

    def __call__(self, inputs: Array, state: State | None = None) -> tuple[Array, State]:
        (size, steps, _), width = inputs.shape, self._width
        buffer = np.zeros((steps + 1, self._weights.shape[1], size), np.float32)
        buffer[:-1, width:-1], buffer[:, -1] = inputs.transpose(1, 2, 0), 1
        cells = np.zeros((width, size), np.float32)
        if state is not None:
            buffer[0, :width], cells[:] = state[0][0].T, state[1][0].T
        gates = np.empty((4 * width, size), np.float32)
        input_gate, forget_gate, output_gate, cell_gate = gates.reshape(4, width, size)
        for step in range(steps):
            np.tanh(np.matmul(self._weights, buffer[step], out=gates), out=gates)
            gates[: 3 * width] += 1
            gates[: 3 * width] *= 0.5
            cells *= forget_gate
            cells += np.multiply(input_gate, cell_gate, out=cell_gate)
            np.multiply(output_gate, np.tanh(cells, out=cell_gate), out=buffer[step + 1, :width])
        outputs = np.ascontiguousarray(buffer[1:, :width].transpose(2, 0, 1))
        return outputs, (outputs[None, :, -1], cells.T[None])
