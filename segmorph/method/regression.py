"""Fitting logistic regressions with scikit-learn."""

import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from segmorph.method.linear import LinearModel
from segmorph.method.sparse import build_indicator_matrix

MULTILABEL_INVERSE_PENALTY = 0.3  # tuned on SIGMORPHON 2022 dev
MIN_SAMPLES_TO_PRUNE = 200  # with fewer, a feature that occurs once is kept


def _build_matrix(samples: Sequence[Sequence[str]]) -> tuple[Any, list[str]]:
    counts = Counter(name for sample in samples for name in sample)
    min_count = 1 if len(samples) < MIN_SAMPLES_TO_PRUNE else 2
    return build_indicator_matrix(
        [name for name in sample if counts[name] >= min_count] for sample in samples
    )


def _fit(matrix: Any, labels: Any, **settings: Any) -> NDArray[np.float32]:
    with warnings.catch_warnings():
        # Early stopping and singleton labels are intended.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        fitted = LogisticRegression(random_state=0, **settings).fit(matrix, labels)
    return np.vstack([fitted.intercept_, fitted.coef_.T])


def fit_multiclass(
    samples: Sequence[Sequence[str]], labels: Sequence[int], inverse_penalty: float
) -> LinearModel:
    """Fit a softmax over the labels 0, 1, ..., each of which must occur."""
    if max(labels) == 0:
        return LinearModel([], np.zeros((1, 1)))
    matrix, names = _build_matrix(samples)
    weights = _fit(matrix, labels, C=inverse_penalty, max_iter=30, tol=1e-3)
    if weights.shape[1] == 1:
        weights = np.hstack([np.zeros_like(weights), weights])
    return LinearModel(names, weights)


def fit_multilabel(samples: Sequence[Sequence[str]], flags: NDArray[np.bool_]) -> LinearModel:
    """Fit a logit for each column of `flags`, (samples, outputs); each must vary."""
    matrix, names = _build_matrix(samples)
    columns = [
        _fit(matrix, column, solver="liblinear", C=MULTILABEL_INVERSE_PENALTY, tol=1e-2)
        for column in flags.T
    ]
    return LinearModel(names, np.hstack([np.zeros((len(names) + 1, 0)), *columns]))
