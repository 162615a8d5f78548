"""The ranker: a fixed linear model, corrected by LightGBM trees for each language."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from segmorph.core.wordlist import WordList
from segmorph.method.rank.calibration import Calibration
from segmorph.method.rank.candidates import FEATURES, SOURCES, Evidence
from segmorph.method.rank.trees import Trees

Floats = NDArray[np.float64]
Weights = Mapping[str, Sequence[float]]

# Language-independent feature weights: (seen cell, unseen cell). Tuned on SIGMORPHON 2022 dev.
DEFAULT_WEIGHTS = {
    "segments": (0.2, 0.15),
    "joined": (0.0, 0.1),
    "analogy": (0.25, 0.5),
    "neighbour": (-0.1, -0.3),
    "class": (0.4, 0.0),
    "rule": (0.0, 0.0),
    "kin": (0.5, 0.45),
    "same": (0.05, 0.0),
    "syncretic": (0.2, 0.15),
    "alone": (0.6, 0.5),
    "backward": (0.6, 0.5),
    "letters": (0.1, 0.1),
    "worst letter": (0.3, 0.15),
    "has tags": (0.25, 0.5),
    "no other tags": (0.1, 0.55),
    "shared stem": (0.35, 0.2),
    "taken": (0.15, 0.0),
    "unchanged": (0.8, 1.3),
    "citation": (0.0, 12.0),
    "rival": (-0.7, -1.9),
    "contradicted": (-4.0, -1.5),
}
# Default word-list weights: presence, log frequency, and presence of the lemma or of another cell's
# form.
WORD_LIST_WEIGHTS = (2.0, 0.2, -2.0, 1.5, 0.0, -1.5)
HALF_WEIGHT_ROWS = 40  # with this many rows, the transducers' weights are halved
_SOURCE_FLOOR = 0.02
_COMPRESSION = 4.0  # in log-probability


def get_prior_weights(row_count: int) -> Weights:
    shrinkage = HALF_WEIGHT_ROWS / (HALF_WEIGHT_ROWS + row_count)
    weights = dict(DEFAULT_WEIGHTS)
    for name, target in ("alone", 0), ("backward", 0), ("joined", 0.6), ("rule", 0.4):
        seen, unseen = (
            round(weight + shrinkage * (target - weight), 3) for weight in DEFAULT_WEIGHTS[name]
        )
        weights[name] = seen, unseen
    return weights


class RankingBatch(NamedTuple):
    """The concatenated candidates of several queries."""

    features: Floats  # (candidates, features)
    prior: Floats  # (candidates,)
    sizes: NDArray[np.intp]  # (queries,)

    @classmethod
    def from_evidence(cls, evidence: Sequence[Evidence], weights: Weights) -> Self:
        sizes = np.array([len(query.candidates) for query in evidence])
        values = np.concatenate([query.values for query in evidence]).astype(np.float64)
        sources = values[:, : len(SOURCES)]
        sources[:] = np.log1p(sources / _SOURCE_FLOOR)
        scores = slice(FEATURES.index("alone"), FEATURES.index("shared stem"))
        gaps = values[:, scores] - reduce_by_group(np.maximum, values[:, scores], sizes)
        # Compress large score gaps: they are unreliable far from the training data.
        values[:, scores] = _COMPRESSION * -np.log1p(-gaps / _COMPRESSION)
        counts = np.repeat(
            [[query.cell_row_count, query.known_form_count] for query in evidence], sizes, axis=0
        )
        # Use only the features that the ranker was fitted with.
        names = [name for name in FEATURES if name in weights]
        values = values[:, [*map(FEATURES.index, names)]]
        seen, unseen = (values @ np.array([weights[name] for name in names])).T
        prior = np.where(counts[:, 0] > 0, seen, unseen)
        prior_gaps = prior - reduce_by_group(np.maximum, prior, sizes)
        return cls(np.column_stack([values, prior_gaps, counts]), prior, sizes)

    def softmax(self, scores: Floats) -> Floats:
        weights = np.exp(scores - reduce_by_group(np.maximum, scores, self.sizes))
        return weights / reduce_by_group(np.add, weights, self.sizes)

    def select(self, chosen: NDArray[np.bool_]) -> "RankingBatch":
        rows = np.repeat(chosen, self.sizes)
        return RankingBatch(self.features[rows], self.prior[rows], self.sizes[chosen])

    def split(self, values: NDArray[Any]) -> list[NDArray[Any]]:
        return np.split(values, np.cumsum(self.sizes)[:-1])


def reduce_by_group(reduce: np.ufunc, values: Floats, sizes: NDArray[np.intp]) -> Floats:
    """Reduce `values` within consecutive groups of `sizes`, and broadcast back."""
    return np.repeat(reduce.reduceat(values, np.cumsum(sizes) - sizes), sizes, axis=0)


def compute_word_list_features(evidence: Sequence[Evidence], words: WordList) -> Floats:
    """Return (candidates, WORD_LIST_WEIGHTS): three for seen cells, three for unseen."""
    log_frequencies = np.array(
        [words.get_log_frequency(form) for query in evidence for form in query.candidates], float
    )
    values = np.concatenate([query.values for query in evidence])
    is_other_form = values[
        :, [FEATURES.index(name) for name in ("taken", "unchanged", "rival")]
    ].max(axis=1)
    features = np.column_stack(
        [
            log_frequencies > 0,
            np.maximum(log_frequencies - 1, 0) * (1 - is_other_form),
            (log_frequencies > 0) * is_other_form,
        ]
    )
    is_seen = np.concatenate(
        [[query.cell_row_count > 0] * len(query.candidates) for query in evidence]
    )
    return np.hstack([features * is_seen[:, None], features * ~is_seen[:, None]])


class Ranker:
    def __init__(
        self,
        trees: Sequence[Any] = ([], []),
        calibrations: Sequence[Sequence[float]] = ((), ()),
        weights: Weights = DEFAULT_WEIGHTS,
    ) -> None:
        self.weights = weights  # saved, because the trees correct exactly these
        self.trees = Trees(*trees)
        self.calibrations = [Calibration(*values) for values in calibrations]  # seen cells, unseen

    def to_json(self) -> list[Any]:
        return [self.trees, self.calibrations, self.weights]

    def predict_probabilities(
        self, evidence: Sequence[Evidence], word_list_scores: Floats | float = 0
    ) -> list[list[float]]:
        """Return the calibrated probability of each query's candidates."""
        batch = RankingBatch.from_evidence(evidence, self.weights)
        scores = batch.prior + self.trees(batch.features).sum(axis=0) + word_list_scores
        return [
            self.calibrations[query.cell_row_count == 0](
                probabilities.tolist(), int(probabilities.argmax())
            )
            for query, probabilities in zip(
                evidence, batch.split(batch.softmax(scores)), strict=True
            )
        ]
