"""Probability calibration by Platt scaling."""

from collections.abc import Sequence
from math import exp, log
from typing import NamedTuple, Self

import numpy as np

_L2_PENALTY = 10.0  # on the distance from the identity


def _logit(probability: float) -> float:
    probability = (
        1e-4 if probability < 1e-4 else 1 - 1e-4 if probability > 1 - 1e-4 else probability
    )
    return log(probability / (1 - probability))


class Calibration(NamedTuple):
    slope: float = 1.0
    shift: float = 0.0

    def transform(self, probability: float) -> float:
        return 1 / (1 + exp(-self.slope * _logit(probability) - self.shift))

    def __call__(self, probabilities: Sequence[float], answer_index: int = 0) -> list[float]:
        """Calibrate one query's candidates. Only true variants may add up to more than 1."""
        scaled = [*map(self.transform, probabilities)]
        if len(scaled) < 2:
            return scaled
        first = scaled[answer_index]
        shrink = min(1, (max(1, sum(probabilities)) - first) / max(sum(scaled) - first, 1e-30))
        return [
            first if index == answer_index else shrink * probability
            for index, probability in enumerate(scaled)
        ]

    @classmethod
    def fit(cls, probabilities: Sequence[float], targets: Sequence[float]) -> Self:
        """Fit to `targets`: whether each answer was correct, or the probability that it was."""
        from scipy.optimize import minimize

        logits = np.array([_logit(probability) for probability in probabilities])
        labels = np.array(targets, float)

        def compute_loss(parameters: np.ndarray) -> float:
            log_odds = parameters[0] * logits + parameters[1]
            log_loss = (
                labels * np.logaddexp(0, -log_odds) + (1 - labels) * np.logaddexp(0, log_odds)
            ).sum()
            return float(
                log_loss + _L2_PENALTY * ((parameters[0] - 1) ** 2 + 0.2 * parameters[1] ** 2)
            )

        slope, shift = minimize(compute_loss, [1.0, 0.0], bounds=[(0.1, 3), (-5, 5)]).x.tolist()
        return cls(round(slope, 4), round(shift, 4))
