"""The scikit-learn estimator."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score

from segmorph import DataError
from segmorph.evaluation.estimator import InflectionEstimator

LEMMAS = [first + "at" for first in "bchmpr"]
X = [(lemma, tags) for lemma in LEMMAS for tags in ("N;SG", "N;PL")]
Y = [lemma + ending for lemma in LEMMAS for ending in ("", "s")]
GROUPS = [lemma for lemma, _ in X]


def test_a_clone_has_the_parameters_and_is_not_fitted():
    fitted = InflectionEstimator("affix", seed=3).fit(np.array(X), np.array(Y))
    assert list(fitted.predict([("vat", "N;PL")])) == ["vats"]
    assert clone(fitted).get_params() == fitted.get_params()
    with pytest.raises(NotFittedError):
        clone(fitted).predict(X)


def test_folds_by_lemma_score_new_words():
    scores = cross_val_score(InflectionEstimator("copy"), X, Y, groups=GROUPS, cv=GroupKFold(3))
    assert list(scores) == [0.5, 0.5, 0.5]


def test_a_search_finds_the_better_system():
    search = GridSearchCV(InflectionEstimator(), {"system": ["copy", "affix"]}, cv=GroupKFold(2))
    assert search.fit(X, Y, groups=GROUPS).best_params_ == {"system": "affix"}


def test_lemmas_without_tags_are_refused():
    with pytest.raises(DataError, match="two columns"):
        InflectionEstimator("copy").fit(LEMMAS, LEMMAS)
