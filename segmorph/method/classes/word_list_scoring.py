"""Rescoring of a lemma's classes and stems with a word list.

A hypothesis is a class with a choice of stem rules. The presence or absence of each of its distinct
forms changes its score: the list has *streamerovi* but not *hradovi*, which spelling can't predict.
"""

from collections.abc import Sequence
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from segmorph.core.wordlist import WordList
from segmorph.method.classes.hypotheses import (
    IDENTITY_EDIT_ID,
    ClassHypotheses,
    Hypotheses,
    HypothesisGenerator,
)
from segmorph.method.classes.realization import Realizer, Stems
from segmorph.method.glue.table import Rule, Rules

FEATURES = (
    "present",
    "present, lemma absent",
    "present, short",
    "present * log frequency below the word's",
    "present * log frequency above the word's",
    "present * share of cells",
    "absent * share of forms present",
    "absent * squared share of forms present",
    "absent * the word's log frequency",
    "absent * the word's log frequency * share of cells",
    "equals the lemma * share of cells",
    "equals the lemma, no other form present * log frequency",
)
# By `WordList.has_counts`, for a list that the model was not fitted with. From ces-nouns train.
DEFAULT_WEIGHTS = {
    True: (1.7, -0.14, -0.06, -0.37, 0.18, 0.55, -0.7, 0.08, 0.26, -0.54, -0.05, 0.18),
    False: (1.2, -0.8, 0.4, 0, 0, 0.5, -1.3, -0.2, 0, 0, 0.7, 0),
}
# Tuned on the dev set of ces-nouns.
MAX_CLASSES = 12  # rescored per word
BEAM_MARGIN = 11.0  # in log-probability, below the best class
MAX_SHORT_LENGTH = 4  # letters
MIN_FREQUENCY_MARGIN = 0.3  # in log frequency


class WeightedWordList(NamedTuple):
    words: WordList
    weights: Sequence[float] | None = None  # None for the default weights


class WordUpdate(NamedTuple):
    """The result of rescoring one word."""

    stems: dict[int, Rules]  # the stem rules, reweighted
    frequent_entries: list[int]  # variants that are clearly the most frequent of their cells


def compute_features(
    hypotheses: Hypotheses, lemmas: Sequence[str], generator: HypothesisGenerator, words: WordList
) -> NDArray[np.float64]:
    """Return (hypotheses, FEATURES); all 0 for a word with no form in `words`."""
    hypothesis_ids = np.arange(len(hypotheses.sizes)).repeat(hypotheses.sizes)  # by form
    distinct, inverse = np.unique(
        hypotheses.word_ids[hypothesis_ids] << 32 | hypotheses.edits, return_inverse=True
    )
    word_ids, edits = distinct >> 32, distinct & 0xFFFFFFFF
    pairs = zip(
        map(lemmas.__getitem__, word_ids.tolist()),
        map(generator.edits.__getitem__, edits.tolist()),
        strict=True,
    )
    forms = [
        head + lemma[len(old_head) : -len(old_tail) or None] + tail
        for lemma, (old_head, head, old_tail, tail) in pairs
    ]
    form_frequencies = np.array(words.list_log_frequencies([*lemmas, *forms]), float)
    lemma_frequencies = form_frequencies[: len(lemmas)]
    form_frequencies = form_frequencies[len(lemmas) :] * (edits != IDENTITY_EDIT_ID)
    word_frequencies = np.zeros(len(lemmas))
    np.maximum.at(word_frequencies, word_ids, form_frequencies)
    word_frequencies = np.where(lemma_frequencies, lemma_frequencies, word_frequencies)
    is_present, is_lemma = form_frequencies > 0, edits == IDENTITY_EDIT_ID
    is_absent = ~(is_present | is_lemma)
    frequency_gaps = (form_frequencies - word_frequencies[word_ids]) * is_present

    def sum_by_hypothesis(
        values: NDArray[Any], shares: NDArray[np.float32] | int = 1
    ) -> NDArray[Any]:
        return np.bincount(hypothesis_ids, values[inverse] * shares, len(hypotheses.sizes))

    present = sum_by_hypothesis(is_present)
    absent = sum_by_hypothesis(is_absent)
    lemma_share = sum_by_hypothesis(is_lemma, hypotheses.shares)
    present_share = np.zeros(len(lemmas))
    np.maximum.at(present_share, hypotheses.word_ids, present / (hypotheses.sizes + 1))
    lemma_frequencies = lemma_frequencies[hypotheses.word_ids]
    word_frequencies = word_frequencies[hypotheses.word_ids]
    present_share = present_share[hypotheses.word_ids]
    excess_frequencies = np.maximum(word_frequencies - 1, 0)
    columns = (
        present,
        present * (lemma_frequencies == 0),
        sum_by_hypothesis(
            is_present & (np.fromiter(map(len, forms), int, len(forms)) <= MAX_SHORT_LENGTH)
        ),
        sum_by_hypothesis(np.maximum(-frequency_gaps, 0)),
        sum_by_hypothesis(np.maximum(frequency_gaps, 0)),
        10 * sum_by_hypothesis(is_present, hypotheses.shares),
        absent * present_share,
        absent * present_share**2,
        absent * excess_frequencies,
        10 * excess_frequencies * sum_by_hypothesis(is_absent, hypotheses.shares),
        lemma_share * (word_frequencies > 0),
        lemma_share * excess_frequencies * (present_share == 0),
    )
    return np.stack(columns, axis=1)


def rescore_classes(
    generator: HypothesisGenerator,
    lemmas: Sequence[str],
    stems: Sequence[Stems],
    classes: Sequence[Sequence[int]],
    priors: NDArray[np.float32],
    word_list: WeightedWordList,
) -> tuple[NDArray[np.float64], list[WordUpdate]]:
    """Return the rescored log-probabilities, aligned with `priors`, and each lemma's update."""
    hypotheses = generator.generate(lemmas, stems, classes)
    weights = word_list.weights or DEFAULT_WEIGHTS[word_list.words.has_counts]
    scores = (compute_features(hypotheses, lemmas, generator, word_list.words) * weights).sum(
        axis=1
    )
    scores += hypotheses.priors + priors.repeat(hypotheses.counts_by_class)
    best = np.full(len(lemmas), -np.inf)
    np.maximum.at(best, hypotheses.word_ids, scores)
    probabilities = np.exp(np.maximum(scores - best[hypotheses.word_ids], -60))
    starts = hypotheses.counts_by_class.cumsum() - hypotheses.counts_by_class
    masses = np.add.reduceat(probabilities, starts)
    scored_plans = zip(hypotheses.plans, masses.tolist(), starts.tolist(), strict=True)
    probability_list = probabilities.tolist()
    updates = [
        _compute_update(
            generator.realizer,
            lemma,
            known,
            [*islice(scored_plans, len(class_ids))],
            probability_list,
            word_list.words,
        )
        for lemma, known, class_ids in zip(lemmas, stems, classes, strict=True)
    ]
    return best[hypotheses.word_ids[starts]] + np.log(masses), updates


def _compute_update(
    realizer: Realizer,
    lemma: str,
    stems: Stems,
    classes: Sequence[tuple[ClassHypotheses, float, int]],
    probabilities: Sequence[float],
    words: WordList,
) -> WordUpdate:
    """Each of `classes` is (plan, probability, offset of its first hypothesis)."""
    by_rank: dict[int, dict[int, float]] = {}
    for plan, mass, offset in classes:
        for slot, rank in plan.stems:
            offset += 1
            if (rank_masses := by_rank.get(slot)) is None:
                rank_masses = by_rank[slot] = {0: 0.0}
            rank_masses[rank] = rank_masses.get(rank, 0) + probabilities[offset]
            if rank == 1:
                rank_masses[0] += mass
    updated_stems = dict(stems)
    for slot, rank_masses in by_rank.items():
        total, rules = rank_masses[0], realizer.get_rules(slot, lemma, stems)
        rank_masses[0] = max(2 * total - sum(rank_masses.values()), 1e-9 * total)
        ranked = sorted(rank_masses, key=rank_masses.__getitem__, reverse=True)
        updated_stems[slot] = [
            Rule(rules[rank].old, rules[rank].new, rank_masses[rank] / total) for rank in ranked
        ]
    plan, frequent_entries = max(classes, key=itemgetter(1))[0], []
    for edits in plan.variants:
        log_frequencies = [words.get_log_frequency(edit.apply(lemma)) for edit in edits]
        *_, second, first = sorted(log_frequencies)
        if first > second + MIN_FREQUENCY_MARGIN:
            frequent_entries += plan.forms[0][edits[log_frequencies.index(first)]]
    return WordUpdate(updated_stems, frequent_entries)
