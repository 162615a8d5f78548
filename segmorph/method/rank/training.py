"""Training of the ranker, and of the tag classifier that provides two of its features."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray

from segmorph.core.system import Row
from segmorph.core.tags import get_part_of_speech
from segmorph.core.wordlist import WordList
from segmorph.method.rank.calibration import Calibration
from segmorph.method.rank.candidates import FEATURES, Evidence
from segmorph.method.rank.ranker import (
    WORD_LIST_WEIGHTS,
    Floats,
    Ranker,
    RankingBatch,
    Weights,
    compute_word_list_features,
    reduce_by_group,
)
from segmorph.method.rank.tag_classifier import TagClassifier, extract_affix_features
from segmorph.method.rank.trees import Trees
from segmorph.method.regression import fit_multilabel
from segmorph.method.segment.spelling import Alphabet
from segmorph.method.word_list_weights import fit_weights

# Tuned on SIGMORPHON 2022 dev.
_MAX_TAG_CLASSIFIER_ROWS = 6000  # for one part of speech
_ERROR_COST = 6.0  # of a wrong form, in log-probability
_LIKELIHOOD_FLOOR = 0.02  # limits the effect of queries without a correct candidate
_TREE_COUNTS = (0, 15, 40, 100)
_FOLD_COUNT = 3
_MIN_QUERIES = 60
_UNCONSTRAINED_FEATURES = ("taken", "unchanged", "rival", "contradicted")
_SETTINGS = {
    "learning_rate": 0.06,
    "num_leaves": 6,
    "min_data_in_leaf": 20,
    "lambda_l2": 10.0,
    "max_bin": 63,
    "feature_pre_filter": False,
    # More support for a form must never count against it. The last three are `RankingBatch`'s own.
    "monotone_constraints": [int(name not in _UNCONSTRAINED_FEATURES) for name in FEATURES]
    + [1, 0, 0],
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}


def fit_tag_classifier(rows: Sequence[Row], alphabet: Alphabet) -> TagClassifier:
    by_pos: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        by_pos[get_part_of_speech(row.cell)].append(row)
    tags, models = {}, []
    for pos, pos_rows in by_pos.items():
        pos_rows = pos_rows[:: len(pos_rows) // _MAX_TAG_CLASSIFIER_ROWS + 1]
        cells = {row.cell for row in pos_rows}
        tags[pos] = sorted(frozenset.union(*cells) - frozenset.intersection(*cells))
        flags = np.array([[tag in row.cell for tag in tags[pos]] for row in pos_rows])
        samples = [extract_affix_features(row.lemma, row.form or "", alphabet) for row in pos_rows]
        models.append(fit_multilabel(samples, flags))
    return TagClassifier(tags, models, alphabet)


def fit_ranker(
    evidence: Sequence[Evidence],
    gold: Sequence[Sequence[str]],
    groups: Sequence[int],
    words: WordList | None,
    prior: Weights,
) -> tuple[Ranker, list[bool], list[float] | None]:
    """Return the ranker, its cross-validated correctness by query, and word-list weights."""
    if not evidence:
        return Ranker(weights=prior), [], None
    batch = RankingBatch.from_evidence(evidence, prior)
    is_correct = np.array(
        [
            form in forms
            for query_evidence, forms in zip(evidence, gold, strict=True)
            for form in query_evidence.candidates
        ]
    )
    scores = {0: batch.prior}
    if len(evidence) >= _MIN_QUERIES:
        scores |= {count: batch.prior.copy() for count in _TREE_COUNTS[1:]}
        for fold in range(_FOLD_COUNT):
            is_held_out = np.array(groups) % _FOLD_COUNT == fold
            if is_held_out.any() and not is_held_out.all():
                rows = np.repeat(is_held_out, batch.sizes)
                trees = _fit_trees(batch.select(~is_held_out), is_correct[~rows], _TREE_COUNTS[-1])
                corrections = trees(batch.features[rows])
                for count in _TREE_COUNTS[1:]:
                    scores[count][rows] += corrections[:count].sum(axis=0)

    def compute_likelihood(count: int) -> float:
        mass = reduce_by_group(np.add, batch.softmax(scores[count]) * is_correct, batch.sizes)
        return float((np.log(mass + _LIKELIHOOD_FLOOR) / np.repeat(batch.sizes, batch.sizes)).sum())

    count = max(scores, key=compute_likelihood)
    final, weights = scores[count], None
    if words:
        features = compute_word_list_features(evidence, words)
        weights = fit_weights(
            features, final, _ERROR_COST * ~is_correct, batch.sizes.tolist(), WORD_LIST_WEIGHTS
        )
        final = final + features @ weights
    probabilities = batch.split(batch.softmax(final))
    pairs = zip(batch.split(is_correct), probabilities, strict=True)
    hits = np.array([labels[values.argmax()] for labels, values in pairs])
    top_probabilities = np.array([values.max() for values in probabilities])
    unseen = np.array([query_evidence.cell_row_count == 0 for query_evidence in evidence])
    calibrations = [
        Calibration.fit(top_probabilities[kind].tolist(), hits[kind].tolist())
        for kind in (~unseen, unseen)
    ]
    trees = _fit_trees(batch, is_correct, count) if count else Trees([], [])
    return Ranker(trees, calibrations, prior), hits.tolist(), weights


def _fit_trees(batch: RankingBatch, is_correct: NDArray[np.bool_], tree_count: int) -> Trees:
    def objective(corrections: Floats, _: object) -> tuple[Floats, Floats]:
        """Softmax cross-entropy within each query that has a right candidate."""
        probabilities = batch.softmax(batch.prior + corrections)
        mass = reduce_by_group(np.add, probabilities * is_correct, batch.sizes)
        gradient = (probabilities - probabilities * is_correct / np.maximum(mass, 1e-30)) * (
            mass > 0
        )
        return gradient, (probabilities * (1 - probabilities) + 1e-3) * (mass > 0)

    settings: dict[str, Any] = _SETTINGS | {"objective": objective}
    return Trees.from_booster(
        lightgbm.train(settings, lightgbm.Dataset(batch.features, is_correct), tree_count)
    )
