"""Fitting of the word-list feature weights on held-out lemmas."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from segmorph.core.alignment import nfc
from segmorph.core.system import Word
from segmorph.core.tags import Tagset, get_part_of_speech
from segmorph.core.wordlist import WordList
from segmorph.method.classes import word_list_scoring
from segmorph.method.classes.stage import ClassStage
from segmorph.method.rank.ranker import reduce_by_group
from segmorph.method.thresholds import Gold

Floats = NDArray[np.float64]

# Tuned on the dev set of ces-nouns.
L2_PENALTY = 8.0  # on the distance from the initial weights
ERROR_COST = 2.0  # in log-probability, of each wrong form in a hypothesis


def fit_weights(
    features: Floats,
    priors: Floats,
    costs: Floats,
    sizes: Sequence[int],
    initial_weights: Sequence[float],
) -> list[float]:
    """Return the weights that maximize the likelihood of each group's lowest-cost rows."""
    groups = np.array(sizes)

    def softmax(scores: Floats) -> tuple[Floats, Floats]:
        best = reduce_by_group(np.maximum, scores, groups)
        total = reduce_by_group(np.add, np.exp(scores - best), groups)
        return np.exp(scores - best) / total, (best + np.log(total)) / groups.repeat(groups)

    def compute_loss(weights: Floats) -> tuple[float, Floats]:
        scores, deviations = priors + features @ weights, weights - initial_weights
        (probabilities, log_totals) = softmax(scores)
        (targets, log_targets) = softmax(scores - costs)
        value = (log_totals - log_targets).sum() + L2_PENALTY / 2 * deviations @ deviations
        return value, (probabilities - targets) @ features + L2_PENALTY * deviations

    fitted = (
        minimize(compute_loss, initial_weights, jac=True, method="L-BFGS-B").x
        if len(groups)
        else initial_weights
    )
    return [round(float(weight), 3) for weight in fitted]


def fit_class_weights(validation_fit: ClassStage, gold: Gold, words: WordList) -> list[float]:
    tables: dict[tuple[Word, str], dict[Tagset, Sequence[str]]] = defaultdict(dict)
    for (word, cell), forms in gold.items():
        tables[Word(word.lemma), get_part_of_speech(cell)][cell] = forms
    features, priors, costs, sizes = [np.zeros((0, len(word_list_scoring.FEATURES)))], [], [], []
    for (word, pos), table in tables.items():
        # With another initial, a held-out lemma simulates a new word: any of its forms in the word
        # list belongs to a different word.
        for initial in (word.lemma[0], word.lemma[-2:][0]):
            model, lemma = validation_fit.get_model(pos), initial + word.lemma[1:]
            if not model or (lemma != word.lemma and words.get_log_frequency(lemma)):
                continue
            expected = {
                (cell, initial + form[1:]) for cell, forms in table.items() for form in forms
            }
            batch = [Word(lemma)]
            for attested in model.find_attested_rows([*model.predict(batch)], batch, words):
                hypotheses = model.hypothesis_generator.generate(
                    attested.lemmas, attested.stems, attested.classes
                )
                features.append(
                    word_list_scoring.compute_features(
                        hypotheses, attested.lemmas, model.hypothesis_generator, words
                    )
                )
                sizes.append(len(hypotheses.sizes))
                priors += (
                    hypotheses.priors + attested.priors.repeat(hypotheses.counts_by_class)
                ).tolist()
                for entries_by_edit in (
                    entries_by_edit for plan in hypotheses.plans for entries_by_edit in plan.forms
                ):
                    pairs = (
                        (
                            model.inventory.cells[model.inventory.cell_ids[entry]],
                            nfc(edit.apply(lemma)),
                        )
                        for edit, entries in entries_by_edit.items()
                        for entry in entries
                    )
                    costs.append(
                        -ERROR_COST * len({cell for cell, _ in expected.intersection(pairs)})
                    )
    initial_weights = word_list_scoring.DEFAULT_WEIGHTS[words.has_counts]
    return fit_weights(
        np.concatenate(features), np.array(priors), np.array(costs), sizes, initial_weights
    )
