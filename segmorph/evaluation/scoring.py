"""Scoring one model, or one external system's predictions."""

from segmorph.core.errors import DataError
from segmorph.core.progress import log
from segmorph.corpus import Data, Hints
from segmorph.evaluation.ensemble import Ensemble
from segmorph.evaluation.gold import Gold
from segmorph.evaluation.scores import Scores
from segmorph.inflector.inflector import Inflector


def evaluate(
    gold: Data,
    *,
    model: Inflector | Ensemble | None = None,
    predictions: Data | None = None,
    train: Data | None = None,
    hints: Hints | None = None,
) -> Scores:
    """Score either a model or an external system's predictions.

    Args:
        gold: The forms to score against: paths or (lemma, form, tags) rows, as for `fit`.
        model: The model to score. It answers leniently, so an unknown tag gets a guess.
        predictions: Forms to score in place of a model's.
        train: The training data. It gives the scores their partitions.
        hints: The lemmas' inherent tags, for `model`.

    Returns:
        The scores.

    Raises:
        DataError: Not exactly one of `model` and `predictions` is given, `hints` is given with
            `predictions`, or the predictions' cells differ from the gold's.

    >>> gold = [("ox", "oxen", "N;PL"), ("cow", "cows", "N;PL"), ("cow", "kine", "N;PL")]
    >>> evaluate(gold, predictions=[("cow", "kine", "N;PL"), ("ox", "oxes", "N;PL")])
    Scores(form_accuracy=50.00, paradigm_accuracy=50.00, forms=2, lemmas=2)
    """
    if model is not None and predictions is None:
        cells = Gold(gold, train)
        answers = model.using(hints=hints).answer(cells.requests(), lenient=True)
        scores = cells.score_answers(answers)
    elif model is not None or predictions is None:
        raise DataError("give either a model or predictions to score")
    elif hints is not None:
        raise DataError("hints guide a model, and cannot change predictions that are already made")
    else:
        scores = Gold(gold, train).score_predictions(predictions)
    if warning := format_overlap_warning(scores):
        log.warning(warning)
    return scores


def format_overlap_warning(scores: Scores) -> str:
    """Return a warning if any scored cell was in the training data, else ``""``."""
    if not scores.trained_on:
        return ""
    return (
        f"{scores.trained_on:,} of the {scores.forms:,} gold cells were in the training data, "
        "so the accuracy on new words is overstated."
    )
