"""Measuring a system on data too small to hold out a tenth of its lemmas."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from segmorph.core.system import HeldOut, System, Training, group_gold_forms

FOLD_COUNT = 3
MIN_LEMMAS = 2 * FOLD_COUNT
FOLD_EFFORT = 0.2  # relative to the real fit, so that the three folds take about as long as it does


def measure_by_cross_validation(system_type: type[System], training: Training) -> HeldOut | None:
    """Predict each fold's forms by a quick fit on the other folds' lemmas.

    Returns:
        The form accuracy over all folds, or None with fewer than `MIN_LEMMAS` lemmas.
    """
    lemmas = dict.fromkeys(row.lemma for row in training.rows if row.form)
    if len(lemmas) < MIN_LEMMAS:
        return None
    folds = {lemma: index % FOLD_COUNT for index, lemma in enumerate(lemmas)}
    settings: Mapping[str, Any] = training.settings
    if "effort" in system_type.settings:
        settings = {**settings, "effort": FOLD_EFFORT * settings.get("effort", 1)}
    hits: list[bool] = []
    for fold in range(FOLD_COUNT):
        train_rows = [row for row in training.rows if folds.get(row.lemma) != fold]
        gold = group_gold_forms([row for row in training.rows if folds.get(row.lemma) == fold])
        system = system_type.fit(
            replace(training, rows=train_rows, dev=(), settings=settings, checkpoint=None)
        )
        pairs = zip(system.predict([*gold]), gold.values(), strict=True)
        hits += [candidates[0].form in forms for candidates, forms in pairs]
    return HeldOut(100 * sum(hits) / len(hits), len(hits))
