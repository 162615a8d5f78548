"""segmorph as a scikit-learn estimator, for cross-validation and searches over settings."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from segmorph.core.errors import DataError
from segmorph.corpus import Hints
from segmorph.evaluation.scoring import evaluate
from segmorph.inflector.fitting import fit


class InflectionEstimator(BaseEstimator):  # type: ignore[misc]
    """A scikit-learn estimator. `X` holds (lemma, tags) pairs, and `y` their forms.

    Its parameters `system`, `hints`, `lang`, `seed`, `device` and `settings` are those of
    `segmorph.fit`.
    """

    def __init__(
        self,
        system: str = "segment",
        *,
        hints: Hints | None = None,
        lang: str | None = None,
        seed: int = 0,
        device: str = "auto",
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        self.system = system
        self.hints = hints
        self.lang = lang
        self.seed = seed
        self.device = device
        self.settings = settings

    def fit(self, X: Any, y: Any) -> Self:
        """Fit a model on `X` and `y`, store it as `inflector_`, and return this estimator."""
        self.inflector_ = fit(_to_rows(X, y), **self.get_params())
        return self

    def predict(self, X: Any) -> NDArray[np.object_]:
        """Return a form for each pair of `X`. A fold may lack a tag, so unknown tags are valid."""
        check_is_fitted(self)
        forms = self.inflector_.using(hints=self.hints).inflect_many(_to_pairs(X), lenient=True)
        return np.array(forms, dtype=object)

    def score(self, X: Any, y: Any) -> float:
        """Return the form accuracy on `X` and `y`, from 0 to 1. Equal pairs are variants."""
        check_is_fitted(self)
        return evaluate(_to_rows(X, y), model=self.inflector_, hints=self.hints).form_accuracy / 100


def _to_pairs(X: Any) -> list[tuple[str, str]]:
    table = np.asarray(X, dtype=object)
    if table.shape[1:] != (2,):
        raise DataError("X must have two columns: lemma and tags")
    return [(lemma, tags) for lemma, tags in table]


def _to_rows(X: Any, y: Any) -> list[tuple[str, str | None, str]]:
    return [(lemma, form, tags) for (lemma, tags), form in zip(_to_pairs(X), y, strict=True)]
