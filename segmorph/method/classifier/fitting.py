"""Fitting each part of speech's classifier: first without the held-out lemmas, then with them."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from math import log
from typing import Any

import numpy as np

from segmorph.core.system import Candidate, Query, StateDict, Training, Word
from segmorph.core.tags import format_tags, get_part_of_speech
from segmorph.method.classes.stage import ClassStage
from segmorph.method.classifier.chains import find_chains
from segmorph.method.classifier.invention import CELLS_PER_WORD, invent_words, label_words
from segmorph.method.classifier.inventory import SegmentedRow
from segmorph.method.classifier.stage import (
    LIST_WEIGHTS,
    MAX_CONFIDENCE_FOR_LIST,
    OUTCOMES_PER_SIDE,
    ClassifierStage,
    Policy,
    compute_list_features,
)
from segmorph.method.classifier.training import ClassifierTrainer
from segmorph.method.components import Components
from segmorph.method.glue.transducer import Transducer
from segmorph.method.rank.calibration import Calibration
from segmorph.method.segment.spelling import Alphabet
from segmorph.method.word_list_weights import fit_weights

# Tuned on held-out training lemmas of MorphyNet, and on the SIGMORPHON dev sets.
MIN_LEMMAS, MIN_LEMMAS_WITHOUT_TEACHER = 20, 100  # of one part of speech
INVENTED_ROWS_PER_ROW, MAX_INVENTED_ROWS = 12, 90_000
MIN_CONFIDENCE = 0.8  # of an answer that needs no rescoring
MIN_SPARSE_CONFIDENCE = 0.95  # of an answer on sparse data that needs no ranking
# With many lemmas and little doubt, one greedy decoding settles the doubt as well as the ranker.
MIN_GREEDY_LEMMAS, MAX_GREEDY_DOUBT_SHARE, MIN_GREEDY_CONFIDENCE = 1000, 0.2, 0.6
MIN_RESCORING_GAIN = 0.002  # of held-out forms; rescoring makes paradigms several times slower
TRIAL_STEP_SHARE, FINAL_STEP_SHARE, FINAL_RATE_SCALE = 0.85, 0.25, 0.4
WRONG_FORM_COST = 6.0  # in log-probability

Gold = Mapping[Query, Sequence[str]]


class ClassifierFit:
    """With a `teacher`, the classifiers also learn from invented words, and defer if uncertain."""

    def __init__(
        self,
        rows: Iterable[SegmentedRow],
        held_out: Collection[str],
        alphabet: Alphabet,
        training: Training,
        effort: float,
        teacher: Transducer | None = None,
    ) -> None:
        self._held_out, self._alphabet, self._training = held_out, alphabet, training
        self._effort = effort
        rows_by_pos: dict[str, list[SegmentedRow]] = defaultdict(list)
        for row, exponent in rows:
            if exponent:
                rows_by_pos[get_part_of_speech(row.cell)].append((row, exponent))
        self._row_count = sum(map(len, rows_by_pos.values()))
        self._trainers: dict[str, ClassifierTrainer] = {}
        for pos, pos_rows in rows_by_pos.items():
            lemmas = {row.lemma for row, _ in pos_rows}
            if len(lemmas.difference(held_out)) >= (
                MIN_LEMMAS if teacher else MIN_LEMMAS_WITHOUT_TEACHER
            ):
                invented = self._invent_rows(pos_rows, lemmas, teacher) if teacher else []
                invented_lemmas = {row.lemma for row, _ in invented}
                trainer = ClassifierTrainer(
                    pos_rows + invented, invented_lemmas, alphabet, training.device, training.seed
                )
                trainer.train(held_out, TRIAL_STEP_SHARE, effort)
                self._trainers[pos] = trainer
        self._rows_by_pos, self._is_dense = rows_by_pos, teacher is None
        self._policies = dict.fromkeys(self._trainers, Policy())

    def _invent_rows(
        self, rows: Sequence[SegmentedRow], lemmas: Collection[str], teacher: Transducer
    ) -> list[SegmentedRow]:
        rng = random.Random(self._training.seed)
        words = {
            Word(row.lemma, row.hints): None for row, _ in rows if row.lemma not in self._held_out
        }
        rows_per_row = min(INVENTED_ROWS_PER_ROW, MAX_INVENTED_ROWS / self._row_count)
        count = max(1, round(self._effort * rows_per_row * len(rows) / CELLS_PER_WORD))
        return label_words(invent_words([*words], lemmas, count, rng), rows, teacher, rng)

    def calibrate(
        self, gold: Gold, transducer_parts: StateDict, classes: ClassStage | None
    ) -> dict[Query, bool]:
        """Fit the policies on held-out queries, and return which of their answers are right.

        With `classes`, the data is dense, and neither they nor the transducer saw those queries.
        """
        state = {**transducer_parts, **self._export_parts(self._held_out)}
        stage = ClassifierStage(Components(state, self._alphabet, self._training.device), classes)
        queries_by_pos = defaultdict(list)
        for query in gold:
            if stage.has_cell(query.cell):
                queries_by_pos[get_part_of_speech(query.cell)].append(query)
        if words := self._training.words:
            stage = stage.using(words, True)

        def predict(pos: str, policy: Policy) -> dict[Query, Candidate]:
            stage.policies[pos] = policy
            pairs = zip(queries_by_pos[pos], stage.predict(queries_by_pos[pos], 1), strict=True)
            return {query: candidates[0] for query, candidates in pairs if candidates}

        def count_hits(answers: Mapping[Query, Candidate]) -> int:
            return sum(answer.form in gold[query] for query, answer in answers.items())

        hits: dict[Query, bool] = {}
        for pos in self._trainers:
            policy = Policy(list_weights=self._fit_list_weights(stage, queries_by_pos[pos], gold))
            answers = predict(pos, policy)
            rescoring = policy._replace(min_confidence=MIN_CONFIDENCE)
            if not classes:
                policy = self._choose_sparse_policy(pos, policy, queries_by_pos[pos], answers)
            elif count_hits(rescored := predict(pos, rescoring)) - count_hits(
                answers
            ) > MIN_RESCORING_GAIN * len(answers):
                policy, answers = rescoring, rescored
            calibrations = []
            for is_rescored in (False, True):
                group = {
                    query: answer
                    for query, answer in answers.items()
                    if ("rescoring" in answer.stage) == is_rescored
                }
                hits |= (
                    group_hits := {
                        query: answer.form in gold[query] for query, answer in group.items()
                    }
                )
                calibrations.append(
                    Calibration.fit(
                        [answer.probability for answer in group.values()], [*group_hits.values()]
                    )
                )
            if not classes:  # the teachers saw these lemmas, so their rescoring looks too good
                calibrations[1] = Calibration()
            self._policies[pos] = policy._replace(
                calibration=calibrations[0], rescored_calibration=calibrations[1]
            )
        return hits

    def _choose_sparse_policy(
        self, pos: str, policy: Policy, queries: Sequence[Query], answers: Mapping[Query, Candidate]
    ) -> Policy:
        """The transducers trained on the held-out lemmas, so hits cannot select the policy."""
        confident_count = sum(answer.probability >= MIN_CONFIDENCE for answer in answers.values())
        has_little_doubt = confident_count > (1 - MAX_GREEDY_DOUBT_SHARE) * len(queries)
        lemma_count = len({row.lemma for row, _ in self._rows_by_pos[pos]})
        if has_little_doubt and lemma_count >= MIN_GREEDY_LEMMAS:
            return policy._replace(min_confidence=MIN_GREEDY_CONFIDENCE, is_greedy=True)
        return policy._replace(min_confidence=MIN_SPARSE_CONFIDENCE)

    def _fit_list_weights(
        self, stage: ClassifierStage, queries: Sequence[Query], gold: Gold
    ) -> Sequence[float]:
        if not (words := self._training.words):
            return LIST_WEIGHTS
        features, priors, costs, sizes = [], [], [], []
        for query, (candidates, _) in zip(
            queries, stage.propose(queries, OUTCOMES_PER_SIDE), strict=True
        ):
            if len(candidates) > 1 and candidates[0].probability < MAX_CONFIDENCE_FOR_LIST:
                sizes.append(len(candidates))
                for form, probability, *_ in candidates:
                    features.append(compute_list_features(query.word.lemma, form or "", words))
                    priors.append(log(max(probability, 1e-9)))
                    costs.append(WRONG_FORM_COST * (form not in gold[query]))
        return fit_weights(
            np.array(features, float), np.array(priors), np.array(costs), sizes, LIST_WEIGHTS
        )

    def discard(self, pos: str) -> None:
        """Leave a part of speech to the inflection classes."""
        del self._trainers[pos], self._policies[pos]

    def list_parts_of_speech(self) -> list[str]:
        return list(self._trainers)

    def finish(self) -> dict[str, Any]:
        """Train on all lemmas, and return the classifiers' parts of the model file."""
        for trainer in self._trainers.values():
            trainer.train((), FINAL_STEP_SHARE, self._effort, FINAL_RATE_SCALE)
        state = self._export_parts(())
        components = Components(state, self._alphabet, self._training.device)
        state["chains"] = [
            [*map(format_tags, (cell, *chain))]
            for pos, rows in self._rows_by_pos.items()
            if self._is_dense and pos in self._trainers
            for cell, chain in find_chains(
                [row for row, _ in rows], components.get_classifier(pos)
            ).items()
        ]
        return state

    def _export_parts(self, held_out: Collection[str]) -> dict[str, Any]:
        return {"policies": dict(self._policies)} | {
            f"classifier/{pos}/{name}": value
            for pos, trainer in self._trainers.items()
            for name, value in trainer.export_state(held_out).items()
        }
