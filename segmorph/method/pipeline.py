"""The segment system: the sequence of steps for each kind of query.

                    classify              order           glue                 rank
a new word          the classifier   ->   kert|ek|kel ->  a boundary edit      (if uncertain, below)
  or its class      every cell's     ->   kočka|∅     ->  the table: koček     (if uncertain, below)
an unseen cell      one by one       ->   ev|ler|e    ->  the transducer   ->  evidence picks
"""

import sys
from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import Self

from segmorph.core.errors import require_libraries
from segmorph.core.examples import Segment
from segmorph.core.system import Candidate, Query, StateDict, System, Training, Word
from segmorph.core.tags import Tagset, get_part_of_speech, parse_tags
from segmorph.core.wordlist import WordList
from segmorph.method.classes.proxy_lemmas import predict_by_proxy
from segmorph.method.classes.stage import ClassAnswer, ClassStage
from segmorph.method.classes.word_list_scoring import WeightedWordList
from segmorph.method.classifier.chains import Table, predict_chained, write_chained_tables
from segmorph.method.classifier.stage import ClassifierStage, calibrate_candidates
from segmorph.method.components import Components
from segmorph.method.order import Order
from segmorph.method.rank.calibration import Calibration
from segmorph.method.segment.atoms import get_atoms
from segmorph.method.segment.codec import FormCodec
from segmorph.method.segment.lemma_guessing import LemmaGuesser
from segmorph.method.segment.spelling import Alphabet
from segmorph.method.settings import Settings

CLASS_CANDIDATES = 4  # that the ranker weighs


class SegmentSystem(System):
    settings = frozenset(Settings._fields)

    def __init__(self, state: StateDict, components_class: type[Components] = Components) -> None:
        metadata = state["about"]
        alphabet = Alphabet(metadata["vowels"])
        self.components = components = components_class(state, alphabet)
        self._class_threshold: float = metadata["threshold"]
        # With dense data the ranker is only a fallback, and its transducer is small.
        self._is_dense = self.is_quick = metadata["classes_suffice"]
        self._codec = FormCodec.from_metadata(metadata)
        self.guesses_segments = metadata.get("induced", False)
        self.linking_segments = frozenset(
            Segment(text, parse_tags(tags)) for text, tags in metadata.get("linking", ())
        )
        # Without hints and with them; then the same with training's word list, if it had one.
        self._calibrations = [Calibration(*values) for values in metadata["calibrations"]]
        self._list_weights = metadata.get("trust", [None, None])  # for the classes, and the ranker
        self._word_list: WeightedWordList | None = None
        # With sparse data an uncertain stem goes on to the ranker, which has the transducer.
        get_transducer = (lambda: components.transducer) if self._is_dense else None
        self._classes = ClassStage(state, alphabet, Order.from_json(state["order"]), get_transducer)
        self.classifiers = ClassifierStage(components, self._classes if self._is_dense else None)

    @property
    def device(self) -> str:
        return self.components.device

    @device.setter
    def device(self, device: str) -> None:
        self.components.device = device

    @classmethod
    def fit(cls, training: Training) -> "SegmentSystem":
        with require_libraries():
            from segmorph.method.fitting import fit_system

        return fit_system(training)

    def to_state_dict(self) -> StateDict:
        return self.components.state

    @classmethod
    def from_state_dict(cls, state: StateDict) -> "SegmentSystem":
        if state.get("without"):
            from segmorph.method.ablations.steps import AblatedComponents

            return cls(state, AblatedComponents)
        return cls(state)

    def using(self, words: WordList, is_own: bool) -> Self:
        system, words = copy(self), self._codec.wrap_word_list(words)
        class_weights, ranker_weights = self._list_weights if is_own else (None, None)
        system._classes = self._classes.using(WeightedWordList(words, class_weights))
        system._word_list = WeightedWordList(words, ranker_weights)
        system._calibrations = self._calibrations[-2:]
        system.classifiers = self.classifiers.using(words, is_own)
        return system

    def list_inflection_classes(self) -> list[tuple[str, str, int]]:
        state = self.components.state
        return [
            (name.split("/")[1], lemma, size)
            for name in state
            if name.startswith("classes/") and name.endswith("/examples")
            for lemma, size in state[name]
        ]

    def guess_cells(self, lemma: str, form: str, cells: Sequence[Tagset]) -> list[Tagset]:
        if self._is_dense:
            return []
        return self.components.ranking_stage.generator.tag_classifier.predict_cells(
            lemma, self._codec.encode_form(lemma, form), cells
        )

    def guess_lemmas(self, form: str) -> dict[tuple[str, Tagset], float]:
        if not self._codec.operations.by_placeholder:
            return {}
        return self._lemma_guesser.guess_lemmas(form)

    @cached_property
    def _lemma_guesser(self) -> LemmaGuesser:
        tables = self.components.ranking_stage.generator.edit_rules.tables
        return LemmaGuesser(self._codec.operations, tables)

    def guess_hints(self, word: Word, pos: str) -> dict[Tagset, float]:
        return self._classes.guess_hints(self._codec.encode_word(word), pos)

    def predict(self, queries: Sequence[Query], top: int = 1) -> list[list[Candidate]]:
        if self._codec.is_identity:
            return self._predict(queries, top)
        answers = self._predict(
            [Query(self._codec.encode_word(word), cell) for word, cell in queries], top
        )
        return [
            self._codec.decode_candidates(query.word.lemma, candidates)
            for query, candidates in zip(queries, answers, strict=True)
        ]

    def _predict(self, queries: Sequence[Query], top: int) -> list[list[Candidate]]:
        answers: list[list[Candidate]] = [[] for _ in queries]
        is_classified = [*map(self._is_classified, queries)]
        stages = (
            (self._predict_chained, [cell in self.classifiers.chains for _, cell in queries]),
            (self.classifiers.predict, is_classified),
            (self._predict_by_class, [not flag for flag in is_classified]),
            (self._rank_doubtful, [flag and not self._is_dense for flag in is_classified]),
            (self.rank, [True] * len(queries)),
        )
        for predict, is_eligible in stages:
            indices = [
                index for index, flag in enumerate(is_eligible) if flag and not answers[index]
            ]
            if indices:
                stage_answers = predict([queries[index] for index in indices], top)
                for index, candidates in zip(indices, stage_answers, strict=True):
                    answers[index] = candidates
        return answers

    def _is_classified(self, query: Query) -> bool:
        """The classifier does not read known forms, and has outcomes only for seen cells."""
        return not query.word.known and self.classifiers.has_cell(query.cell)

    def _predict_chained(self, queries: Sequence[Query], top: int) -> list[list[Candidate]]:
        stage = self.classifiers
        return predict_chained(queries, top, stage.chains, self._predict, stage.predict_alone)

    def _rank_doubtful(self, queries: Sequence[Query], top: int) -> list[list[Candidate]]:
        """All candidates are reweighed, so that the answer does not depend on `top`."""
        weighed = self.classifiers.weigh_ranked(queries, self.rank(queries, sys.maxsize))
        return [candidates[:top] for candidates in weighed]

    def rank(self, queries: Sequence[Query], top: int) -> list[list[Candidate]]:
        """Compose candidates segment by segment, glue them, and let the ranker choose."""
        class_answers = self._classes.predict(queries, CLASS_CANDIDATES)
        return self.components.ranking_stage.predict(queries, class_answers, top, self._word_list)

    def _predict_by_class(self, queries: Sequence[Query], top: int) -> list[list[Candidate]]:
        if self._class_threshold > 1:
            return [[] for _ in queries]
        answers = self._classes.predict(queries, top)
        unexplained = [
            index for index, answer in enumerate(answers) if answer and not answer.confidence
        ]
        if unexplained and self._is_dense:
            retried = predict_by_proxy(
                [queries[index] for index in unexplained], self._classes, top
            )
            for index, answer in zip(unexplained, retried, strict=True):
                answers[index] = answer
        return [*map(self._calibrate_if_confident, queries, answers)]

    def _calibrate_if_confident(self, query: Query, answer: ClassAnswer | None) -> list[Candidate]:
        if answer is None or answer.confidence < self._class_threshold:
            return []
        return calibrate_candidates(answer.candidates, self._calibrations[bool(query.word.hints)])

    def predict_tables(self, words: Sequence[Word], cells: Sequence[Tagset]) -> list[Table]:
        if not words or not cells:
            return [[] for _ in words]
        stage = self.classifiers
        if stage.chains.keys().isdisjoint(cells):
            return self._write_tables(words, cells)
        if not self._codec.is_identity or any(word.known for word in words):
            return super().predict_tables(words, cells)
        return write_chained_tables(
            words, cells, stage.chains, self._write_tables, stage.write_tables_alone
        )

    def _write_tables(self, words: Sequence[Word], cells: Sequence[Tagset]) -> list[Table]:
        encoded_words = words if self._codec.is_identity else [*map(self._codec.encode_word, words)]
        tables, uncertain_cells = self._write_confident_forms(encoded_words, cells)
        tables = self._decode_tables(words, tables)
        answers = self.predict(
            [Query(words[row], cells[column]) for row, column in uncertain_cells]
        )
        for (row, column), candidates in zip(uncertain_cells, answers, strict=True):
            tables[row][column] = candidates[0].form
        return tables

    def _decode_tables(self, words: Sequence[Word], tables: list[Table]) -> list[Table]:
        if self._codec.is_identity:
            return tables
        return [
            [form and self._codec.decode_form(word.lemma, form) for form in table]
            for word, table in zip(words, tables, strict=True)
        ]

    def _write_confident_forms(
        self, words: Sequence[Word], cells: Sequence[Tagset]
    ) -> tuple[list[Table], list[tuple[int, int]]]:
        """Return tables made in arrays, and the (row, column) of each form that is not final."""
        if all(map(self.classifiers.has_cell, cells)) and not any(word.known for word in words):
            return self.classifiers.write_tables(words, cells)
        confident = {}
        if get_part_of_speech(cells[0]) not in self.classifiers.policies:
            confident = dict(self._classes.predict_tables(words, cells, self._class_threshold))
        rows = range(len(words))
        uncertain_cells = [
            (row, column) for row in rows if row not in confident for column in range(len(cells))
        ]
        return [confident.get(row) or [None] * len(cells) for row in rows], uncertain_cells

    def approximate_tables(self, words: Sequence[Word], cells: Sequence[Tagset]) -> list[Table]:
        if words and cells and all(map(self.classifiers.has_cell, cells)):
            return self._decode_tables(words, self.classifiers.write_tables(words, cells)[0])
        if self._is_dense:
            return self.predict_tables(words, cells)
        rewrite = self.components.ranking_stage.generator.edit_rules.rewrite
        rows = (
            [rewrite(word.lemma, None, get_atoms(cell, cell)) for cell in cells] for word in words
        )
        tables = [
            [max(forms, key=forms.__getitem__, default=None) for forms in row] for row in rows
        ]
        return self._decode_tables(words, tables)
