"""Logistic regression over named features, applied with NumPy."""

import json
import sys
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray


class LinearModel:
    """Weights by feature name. Row 0 of `weights`, (features + 1, outputs), is the intercept."""

    def __init__(self, features: Sequence[str], weights: NDArray[Any]) -> None:
        # Most models of a loaded file are never used, and one string is a tenth of a list's size.
        self._encoded_features = json.dumps([*features], ensure_ascii=False)
        self._stored_weights = weights.astype(np.float16, copy=False)  # the model file's precision

    @property
    def features(self) -> list[str]:
        return [*map(sys.intern, json.loads(self._encoded_features))]

    @cached_property
    def weights(self) -> NDArray[np.float32]:
        return self._stored_weights.astype(np.float32)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.features, start=1)}

    def compute_logits(
        self, features: Iterable[str], intercept: bool = True
    ) -> NDArray[np.float32]:
        rows = [*filter(None, map(self._rows.get, features)), *[0] * intercept]
        total: NDArray[np.float32] = np.add.reduce(self.weights.take(rows, axis=0))
        return total


def pack_models(models: Sequence[LinearModel], prefix: str) -> dict[str, Any]:
    flat = [model.weights.ravel() for model in models]
    return {
        f"{prefix}/shapes": [[model.features, model.weights.shape[1]] for model in models],
        f"{prefix}/weights": np.concatenate([np.zeros(0), *flat]).astype(np.float16),
    }


def unpack_models(state: Any, prefix: str) -> list[LinearModel]:
    weights, start, models = state[f"{prefix}/weights"], 0, []
    for features, outputs in state[f"{prefix}/shapes"]:
        end = start + (len(features) + 1) * outputs
        models.append(LinearModel(features, weights[start:end].reshape(len(features) + 1, outputs)))
        start = end
    return models
