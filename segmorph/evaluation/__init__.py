"""Scoring models and prediction files against gold data."""

from segmorph.evaluation.comparison import Comparison, SystemResult, compare
from segmorph.evaluation.curve import learning_curve
from segmorph.evaluation.ensemble import Ensemble, oracle, vote
from segmorph.evaluation.scores import PARTITIONS, Accuracy, Outcome, Scores, pool
from segmorph.evaluation.scoring import evaluate
from segmorph.evaluation.statistics import Interval

__all__ = [
    "PARTITIONS",
    "Accuracy",
    "Comparison",
    "Ensemble",
    "Interval",
    "Outcome",
    "Scores",
    "SystemResult",
    "compare",
    "evaluate",
    "learning_curve",
    "oracle",
    "pool",
    "vote",
]
