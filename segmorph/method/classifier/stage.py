"""The classifier's answers for new words in seen cells, and which ones it leaves to the ranker."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from itertools import chain
from math import exp, sqrt
from operator import mul
from typing import Any, NamedTuple, Self

import numpy as np

from segmorph.core.system import WORD_LIST_SUFFIX, Candidate, Query, Word
from segmorph.core.tags import Tagset, get_part_of_speech, parse_tags
from segmorph.core.wordlist import WordList
from segmorph.method.classes.stage import ClassStage
from segmorph.method.classifier.chains import Chain
from segmorph.method.components import Components
from segmorph.method.rank.calibration import Calibration

OUTCOMES_PER_SIDE = 4
# Tuned on held-out training lemmas of MorphyNet, and on the SIGMORPHON dev sets.
MAX_CONFIDENCE_FOR_LIST = 0.99  # a word list reweighs the candidates of less certain answers
LIST_WEIGHTS = (2.0, 0.2, -2.0)  # of `compute_list_features`, until a fit learns its own
RANKED_SMOOTHING, UNLISTED_SHARE = 0.05, 0.3  # for a ranked form that the classifier lacks
_WORDS_PER_BATCH = 4096


class Policy(NamedTuple):
    """The confidence threshold, calibration and word-list weights of one classifier."""

    min_confidence: float = 0.0  # below it, the candidates are rescored, or else ranked
    calibration: Calibration = Calibration()
    rescored_calibration: Calibration = Calibration()
    list_weights: Sequence[float] = LIST_WEIGHTS
    is_greedy: bool = False  # whether rescoring decodes once, and leaves nothing to the ranker


class Proposal(NamedTuple):
    candidates: list[Candidate]  # with uncalibrated probabilities
    unlisted: float  # the probability that no outcome is right


class ClassifierStage:
    """The classifiers of all parts of speech."""

    def __init__(self, components: Components, classes: ClassStage | None) -> None:
        """`classes` is given for dense data, where it takes part in rescoring."""
        self._components, self._classes = components, classes
        stored = components.state.get("policies", {})
        self.policies = {
            pos: Policy(min_confidence, Calibration(*first), Calibration(*rescored), *rest)
            for pos, (min_confidence, first, rescored, *rest) in stored.items()
        }
        self.chains = {
            parse_tags(cell): Chain(parse_tags(base), parse_tags(outer))
            for cell, base, outer in components.state.get("chains", ())
        }
        self._words: WordList | None = None

    def using(self, words: WordList, is_training_list: bool) -> Self:
        """Return the same classifiers, with a word list."""
        stage = copy(self)
        stage._words = words
        if not is_training_list:
            stage.policies = {
                pos: policy._replace(list_weights=LIST_WEIGHTS)
                for pos, policy in self.policies.items()
            }
        return stage

    def has_cell(self, cell: Tagset) -> bool:
        pos = get_part_of_speech(cell)
        return pos in self.policies and cell in self._components.get_classifier(pos).slots

    def propose(self, queries: Sequence[Query], top: int) -> list[Proposal]:
        """Return up to `top` candidates for each query, whose cell must be known."""
        proposals: dict[int, Proposal] = {}
        for pos, indices_by_word in _batch_by_word(queries):
            classifier = self._components.get_classifier(pos)
            all_indices = chain.from_iterable(indices_by_word.values())
            cells = list(dict.fromkeys(queries[index].cell for index in all_indices))
            columns = {cell: column for column, cell in enumerate(cells)}
            decisions = classifier.classify([*indices_by_word], cells, OUTCOMES_PER_SIDE)
            confidences, policy = decisions.confidences, self.policies[pos]
            # Doubtful answers keep their alternatives, for the word list and for rescoring.
            threshold = max(policy.min_confidence, MAX_CONFIDENCE_FOR_LIST if self._words else 0)
            for row, indices in enumerate(indices_by_word.values()):
                for index in indices:
                    column = columns[cell := queries[index].cell]
                    count = (
                        max(top, OUTCOMES_PER_SIDE)
                        if confidences.item(row, column) < threshold
                        else top
                    )
                    candidates = classifier.list_candidates(decisions, row, column, cell, count)
                    proposals[index] = Proposal(candidates, decisions.unlisted.item(row, column))
        return [proposals[index] for index in range(len(queries))]

    def predict(self, queries: Sequence[Query], top: int) -> list[list[Candidate]]:
        """Return each query's candidates, or an empty list if it is left to the ranker."""
        answers: list[list[Candidate]] = [[] for _ in queries]
        doubtful: dict[int, list[Candidate]] = {}
        greedy: dict[int, Proposal] = {}
        for index, (candidates, unlisted) in enumerate(self.propose(queries, top)):
            word, cell = queries[index]
            policy, confidence = self.policies[get_part_of_speech(cell)], candidates[0].probability
            if self._words and confidence < MAX_CONFIDENCE_FOR_LIST:
                candidates = _weigh_by_list(
                    word.lemma, candidates, self._words, policy.list_weights
                )
            if policy.is_greedy and confidence < policy.min_confidence:
                greedy[index] = Proposal(candidates, unlisted)
            elif not confidence or (confidence < unlisted and self._classes):
                continue
            elif confidence < policy.min_confidence:
                doubtful[index] = candidates
            else:
                answers[index] = calibrate_candidates(candidates[:top], policy.calibration)
        for index, candidates in self._rescore(queries, doubtful, greedy):
            policy = self.policies[get_part_of_speech(queries[index].cell)]
            answers[index] = calibrate_candidates(candidates[:top], policy.rescored_calibration)
        return answers

    def _rescore(
        self,
        queries: Sequence[Query],
        doubtful: Mapping[int, list[Candidate]],
        greedy: Mapping[int, Proposal],
    ) -> Iterator[tuple[int, list[Candidate]]]:
        """Yield each index into `queries` with its new candidates. Loads transducers only here."""
        if doubtful and self._classes:
            from segmorph.method.classifier.rescoring import rescore_candidates

            selected, transducer = (
                [queries[index] for index in doubtful],
                self._components.transducer,
            )
            rescored = rescore_candidates(selected, [*doubtful.values()], transducer, self._classes)
            yield from zip(doubtful, rescored, strict=True)
        if greedy:
            from segmorph.method.classifier.rescoring import merge_greedy_forms

            selected = [queries[index] for index in greedy]
            merged = merge_greedy_forms(selected, [*greedy.values()], self._components.transducer)
            yield from zip(greedy, merged, strict=True)

    def weigh_ranked(
        self, queries: Sequence[Query], ranked: Sequence[list[Candidate]]
    ) -> Iterator[list[Candidate]]:
        """Yield the ranker's candidates for each query, reweighed by the classifier's opinion."""
        proposals = self.propose(queries, OUTCOMES_PER_SIDE)
        for candidates, (proposed, unlisted) in zip(ranked, proposals, strict=True):
            by_form = {form: probability for form, probability, *_ in proposed}
            floor = RANKED_SMOOTHING + UNLISTED_SHARE * unlisted
            factors = [sqrt(by_form.get(candidate.form, 0) + floor) for candidate in candidates]
            yield _redistribute(candidates, factors)

    def predict_alone(self, queries: Sequence[Query], top: int) -> list[list[Candidate]]:
        """Return the classifier's own candidates, however doubtful."""
        return [
            calibrate_candidates(
                candidates[:top], self.policies[get_part_of_speech(cell)].calibration
            )
            for (_, cell), (candidates, _) in zip(queries, self.propose(queries, top), strict=True)
        ]

    def write_tables_alone(
        self, words: Sequence[Word], cells: Sequence[Tagset]
    ) -> list[list[str | None]]:
        """Return the first forms of `predict_alone`, for every word in every cell."""
        classifier = self._components.get_classifier(get_part_of_speech(cells[0]))
        decisions = classifier.classify(words, cells)
        tables = classifier.write_tables(decisions)
        conflicts = np.argwhere(classifier.find_possible_conflicts(decisions)).tolist()
        queries = [Query(words[row], cells[column]) for row, column in conflicts]
        for (row, column), [best] in zip(conflicts, self.predict_alone(queries, 1), strict=True):
            tables[row][column] = best.form
        return tables

    def write_tables(
        self, words: Sequence[Word], cells: Sequence[Tagset]
    ) -> tuple[list[list[str | None]], list[tuple[int, int]]]:
        """Return the words' forms in known cells, and the (row, column) of each doubtful form."""
        pos = get_part_of_speech(cells[0])
        classifier, policy = self._components.get_classifier(pos), self.policies[pos]
        decisions = classifier.classify(words, cells)
        threshold = max(policy.min_confidence, MAX_CONFIDENCE_FOR_LIST if self._words else 0)
        is_uncertain = decisions.confidences < decisions.unlisted.clip(min=threshold)
        is_uncertain |= classifier.find_possible_conflicts(decisions)
        rows, columns = is_uncertain.nonzero()
        return classifier.write_tables(decisions), [
            *zip(rows.tolist(), columns.tolist(), strict=True)
        ]


def calibrate_candidates(
    candidates: Sequence[Candidate], calibration: Calibration
) -> list[Candidate]:
    probabilities = calibration([candidate.probability for candidate in candidates])
    return [
        Candidate(form, probability, segments, stage)
        for (form, _, segments, stage), probability in zip(candidates, probabilities, strict=True)
    ]


def compute_list_features(lemma: str, form: str, words: WordList) -> tuple[float, float, float]:
    """Return whether the form is listed, how frequently, and whether that is as the lemma."""
    log_frequency = words.get_log_frequency(form)
    is_listed, is_lemma = log_frequency > 0, form == lemma
    return is_listed, max(log_frequency - 1, 0) * (not is_lemma), is_listed and is_lemma


def _weigh_by_list(
    lemma: str, candidates: list[Candidate], words: WordList, weights: Sequence[float]
) -> list[Candidate]:
    """Redistribute the probability of the first `OUTCOMES_PER_SIDE` candidates."""
    rivals, others = candidates[:OUTCOMES_PER_SIDE], candidates[OUTCOMES_PER_SIDE:]
    features = (compute_list_features(lemma, candidate.form or "", words) for candidate in rivals)
    weighed = _redistribute(rivals, [exp(sum(map(mul, weights, values))) for values in features])
    if weighed[0].form != candidates[0].form:
        weighed[0] = weighed[0]._replace(stage=weighed[0].stage + WORD_LIST_SUFFIX)
    return weighed + others


def _redistribute(candidates: Sequence[Candidate], factors: Sequence[float]) -> list[Candidate]:
    """Multiply the probabilities by `factors`, restore their sum, and sort."""
    probabilities = [candidate.probability for candidate in candidates]
    masses = [*map(mul, probabilities, factors)]
    scale = sum(probabilities) / (sum(masses) or 1)
    weighed = (
        candidate._replace(probability=min(scale * mass, 1.0))
        for candidate, mass in zip(candidates, masses, strict=True)
    )
    return sorted(weighed, key=lambda candidate: -candidate.probability)


def _batch_by_word(queries: Sequence[Query]) -> Iterator[tuple[str, Mapping[Word, list[int]]]]:
    """Yield a part of speech and some of its words, each with the indices of its queries."""
    by_pos: dict[str, dict[Word, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, (word, cell) in enumerate(queries):
        by_pos[get_part_of_speech(cell)][word].append(index)
    for pos, indices_by_word in by_pos.items():
        items: list[Any] = [*indices_by_word.items()]
        for start in range(0, len(items), _WORDS_PER_BATCH):
            yield pos, dict(items[start : start + _WORDS_PER_BATCH])
