"""Fitting of the segment system: a validation fit, to calibrate and rank; then the final fit."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from segmorph.core.devices import choose_device
from segmorph.core.system import (
    MIN_HELD_OUT_LEMMAS,
    HeldOut,
    Row,
    Training,
    group_gold_forms,
    is_held_out,
)
from segmorph.core.tags import Tagset, format_tags, get_part_of_speech
from segmorph.method import thresholds
from segmorph.method.classes.stage import ClassStage
from segmorph.method.classes.training import fit_classes
from segmorph.method.classes.word_list_scoring import WeightedWordList
from segmorph.method.classifier.fitting import ClassifierFit
from segmorph.method.compose.allomorph_training import fit_allomorphs
from segmorph.method.folds import Fold, make_fold
from segmorph.method.glue.config import TrainingConfig
from segmorph.method.glue.encoding import Vocabulary
from segmorph.method.glue.examples import make_mixed_examples, make_unsegmented_examples
from segmorph.method.glue.training import Trainer, train
from segmorph.method.glue.transducer import Transducer, Transducers
from segmorph.method.label_noise import find_copied_forms
from segmorph.method.pipeline import CLASS_CANDIDATES, SegmentSystem
from segmorph.method.rank.generation import CandidateGenerator
from segmorph.method.rank.ranker import Ranker, get_prior_weights
from segmorph.method.rank.stage import RankingStage
from segmorph.method.rank.training import fit_ranker, fit_tag_classifier
from segmorph.method.segment.codec import FormCodec
from segmorph.method.segment.exponents import Exponent
from segmorph.method.segment.linking import find_linking_segments
from segmorph.method.segment.segmentation import detect_alphabet
from segmorph.method.settings import Settings
from segmorph.method.training_set import MAX_ROWS, TrainingSet
from segmorph.method.word_list_weights import fit_class_weights


class TrainingBudget(NamedTuple):
    rows: int  # for the ranking stage
    actions: int  # that each transducer trains on
    backward: bool  # whether to train a right-to-left transducer too


class FittedStages(NamedTuple):
    state: dict[str, Any]
    class_threshold: float
    held_out_hits: list[bool]
    step_count: int  # of the transducers


# Tuned on SIGMORPHON 2022 dev, within a limit on time.
FULL_BUDGET = TrainingBudget(MAX_ROWS, 3_600_000, True)
LIGHT_BUDGET = TrainingBudget(8_000, 250_000, False)  # for dense data, which the ranker seldom sees
LIGHT_BUDGET_ROWS = 70_000  # with more training rows, the budget grows with their square root
RESCORING_GROWTH = 2  # where the transducer also rescores the classifier's answers
DENSE_ROWS = 100_000  # with more than these, the classifier needs no teacher
VALIDATION_STEP_SHARE = 0.6  # of the transducer's steps, without the held-out rows
FINAL_LEARNING_RATE_SCALE = 0.6  # for the remaining steps
MAX_HELD_OUT_LEMMAS = 3000
MAX_EXTRA_FOLDS = 2  # if too few lemmas are held out to evaluate the classes
MAX_DEV_QUERIES = 1000
MAX_HELD_OUT_QUERIES = 30_000


def fit_system(training: Training) -> SegmentSystem:
    settings = Settings.from_mapping(training.settings)
    with threadpool_limits(1):  # the matrices are small, and the result then fits any machine
        if set(settings.without) - {"classifier"}:
            from segmorph.method.ablations.fitting import AblatedFit

            return AblatedFit(training, settings).run()
        return SystemFit(training, settings).run()


class SystemFit:
    def __init__(self, training: Training, settings: Settings) -> None:
        self.codec = codec = FormCodec.fit(training.rows)
        self.training = replace(
            training, words=training.words and codec.wrap_word_list(training.words)
        )
        self.settings, self.seed = settings, training.seed
        self.rows, self.dev = codec.encode_rows(training.rows), codec.encode_rows(training.dev)
        self.alphabet = detect_alphabet(self.rows)
        self.data = TrainingSet.from_rows(self.rows, self.alphabet, self.seed)
        # With more than MAX_ROWS rows, one noisy form has no effect.
        self.noisy_forms = find_copied_forms(self.rows if len(self.rows) <= MAX_ROWS else ())
        self.data = self.data.filter_rows(self._is_clean)
        self.word_list: WeightedWordList | None = None
        self.ranker_list_weights: list[float] | None = None
        self.prior_weights = get_prior_weights(len(self.rows))
        lemmas = dict.fromkeys(row.lemma for row in self.rows)
        bucket_count = max(10, len(lemmas) // MAX_HELD_OUT_LEMMAS)
        self.held_out_lemmas = {
            lemma for lemma in lemmas if is_held_out(lemma, self.seed, bucket_count)
        }
        self.held_out_rows = [row for row in self.rows if row.lemma in self.held_out_lemmas]

    def run(self) -> SegmentSystem:
        validation_classes = self.fit_class_stage(lambda row: row.lemma not in self.held_out_lemmas)
        gold = self._sample_gold()
        is_dense = self.is_data_dense(
            *self._add_folds(validation_classes.predict([*gold], 1), gold)
        )
        calibrations = [
            thresholds.calibrate(validation_classes, gold, hinted) for hinted in (False, True)
        ]
        if words := self.training.words:
            self.word_list = WeightedWordList(
                words, fit_class_weights(validation_classes, gold, words)
            )
            validation_classes = validation_classes.using(self.word_list)
            calibrations += [
                thresholds.calibrate(validation_classes, gold, hinted) for hinted in (False, True)
            ]
        fit_stages = self._fit_dense if is_dense else self._fit_sparse
        state, threshold, hits, step_count = fit_stages(validation_classes, gold)
        metadata = {
            "vowels": self.alphabet.vowels,
            "threshold": threshold,
            **self.codec.to_metadata(),
            "classes_suffice": is_dense,
            "calibrations": calibrations,
            "induced": 2 * sum(row.segments is None for row in self.rows) > len(self.rows),
            "trust": [self.word_list and self.word_list.weights, self.ranker_list_weights],
        }
        segmentations = self.data.list_segmentations(self.rows)
        if metadata["induced"]:
            linking = find_linking_segments(segmentations, self.alphabet.vowels)
            metadata["linking"] = [(text, format_tags(tags)) for text, tags in linking]
        system = SegmentSystem({"about": metadata, "order": self.data.order.to_json(), **state})
        if hits and len(self.held_out_lemmas) >= MIN_HELD_OUT_LEMMAS:
            system.held_out = HeldOut(100 * sum(hits) / len(hits), len(hits))
        system.budget = f"{step_count:,} transducer steps"
        system.segmentations = segmentations
        if not self.codec.is_identity:
            system.segmentations = [
                segments and self.codec.decode_segments(row.lemma, row.form or "", segments)
                for row, segments in zip(self.rows, system.segmentations, strict=True)
            ]
        return system

    def _sample_gold(self) -> thresholds.Gold:
        gold = group_gold_forms(self.held_out_rows)
        if len(gold) <= MAX_HELD_OUT_QUERIES:
            return gold
        kept = set(random.Random(self.seed).sample(range(len(gold)), MAX_HELD_OUT_QUERIES))
        return dict(item for index, item in enumerate(gold.items()) if index in kept)

    def _fit_dense(self, validation_classes: ClassStage, gold: thresholds.Gold) -> FittedStages:
        """Each part of speech gets the classifier, unless its classes are as accurate."""
        has_classifier = not self.settings.without
        growth = max(1, len(self.rows) / LIGHT_BUDGET_ROWS) ** 0.5
        if has_classifier and len(self.rows) > DENSE_ROWS:
            growth *= RESCORING_GROWTH
        if has_classifier:  # so that the held-out lemmas show what rescoring gains
            self.data = self.data.filter_rows(lambda row: row.lemma not in self.held_out_lemmas)
        self.data = self.data.truncate(round(LIGHT_BUDGET.rows * growth**0.5))
        step_count = self._start_training(
            LIGHT_BUDGET._replace(actions=round(LIGHT_BUDGET.actions * growth))
        )
        stage = self.fit_ranking_stage(self.data.segmented, step_count, 1.0)
        state = stage._replace(ranker=Ranker(weights=self.prior_weights)).to_state_dict()

        class_hits = map(
            thresholds.is_correct, validation_classes.predict([*gold], 1), gold.values()
        )
        hits, classified = dict(zip(gold, class_hits, strict=True)), []
        if has_classifier:
            classifiers = self._start_classifiers(None)
            classifier_hits = classifiers.calibrate(gold, state, validation_classes.using(None))
            # With few rows, a lead within one standard error is not worth the classes' other uses.
            margin = 0 if len(self.rows) > DENSE_ROWS else 1
            for pos in classifiers.list_parts_of_speech():
                pos_hits = {
                    query: hit
                    for query, hit in classifier_hits.items()
                    if get_part_of_speech(query.cell) == pos
                }
                if validation_classes.get_model(pos) and not thresholds.is_more_accurate(
                    pos_hits, hits, margin
                ):
                    classifiers.discard(pos)
                else:
                    hits |= pos_hits
            state |= classifiers.finish()
            classified = classifiers.list_parts_of_speech()
        # Where the classifier predicts, the validation fit's classes serve known forms and
        # rescoring.
        refitted = self.fit_class_stage(lambda row: get_part_of_speech(row.cell) not in classified)
        state |= {**validation_classes.state, **refitted.state}
        return FittedStages(state, thresholds.MIN_CONFIDENCE, [*hits.values()], step_count)

    def _fit_sparse(self, validation_classes: ClassStage, gold: thresholds.Gold) -> FittedStages:
        """The transducers and the ranker train in full, and then teach the classifier."""
        step_count = self._start_training(FULL_BUDGET)
        ranker, threshold, hits = Ranker(weights=self.prior_weights), thresholds.NEVER, list[bool]()
        steps_left, learning_rate_scale = step_count, 1.0
        fold = make_fold(self.data.sample, self.held_out_rows, self.seed)
        if fold.train_indices and fold.gold:
            trial_steps = round(VALIDATION_STEP_SHARE * step_count)
            stage = self.fit_ranking_stage(
                [self.data.segmented[index] for index in fold.train_indices],
                trial_steps,
                learning_rate_scale,
            )
            ranker, threshold, hits = self._fit_ranker(stage, fold)
            steps_left, learning_rate_scale = step_count - trial_steps, FINAL_LEARNING_RATE_SCALE
        classes = self.fit_class_stage(lambda _: True)
        stage = self.fit_ranking_stage(
            self.data.segmented, steps_left, learning_rate_scale
        )._replace(ranker=ranker)
        if self.dev:
            threshold = self._choose_dev_threshold(classes, stage)
        state = {**classes.state, **stage.to_state_dict()}
        if not self.settings.without:
            classifiers = self._start_classifiers(stage.transducers.forward)
            classifiers.calibrate(gold, state, None)
            state |= classifiers.finish()
        return FittedStages(state, threshold, hits, step_count)

    def _start_classifiers(self, teacher: Transducer | None) -> ClassifierFit:
        rows = self._select_rows(lambda _: True)
        return ClassifierFit(
            rows, self.held_out_lemmas, self.alphabet, self.training, self.settings.effort, teacher
        )

    def _select_rows(
        self, is_included: Callable[[Row], bool]
    ) -> Iterator[tuple[Row, Exponent | None]]:
        pairs = zip(self.rows, self.data.exponents, strict=True)
        return (pair for pair in pairs if is_included(pair[0]) and self._is_clean(pair[0]))

    def fit_class_stage(self, is_included: Callable[[Row], bool]) -> ClassStage:
        state = fit_classes(self._select_rows(is_included), self.alphabet, self.seed)
        return ClassStage(state, self.alphabet, self.data.order).using(self.word_list)

    def _add_folds(
        self, answers: thresholds.Answers, gold: thresholds.Gold
    ) -> tuple[thresholds.Answers, thresholds.Gold]:
        """Cross-validate on more folds if few lemmas are held out and tables are complete."""
        others = [
            *dict.fromkeys(row.lemma for row in self.rows if row.lemma not in self.held_out_lemmas)
        ]
        size = len(self.held_out_lemmas)
        shortfall = thresholds.MIN_HELD_OUT_LEMMAS - len(self.held_out_lemmas)
        if not 0 < shortfall <= MAX_EXTRA_FOLDS * size or not thresholds.are_tables_complete(
            self.rows
        ):
            return answers, gold
        random.Random(self.seed).shuffle(others)
        for start in range(0, shortfall, size):
            held_out = set(others[start : start + size])
            fold_gold = group_gold_forms([row for row in self.rows if row.lemma in held_out])
            validation_classes = self.fit_class_stage(lambda row: row.lemma not in held_out)  # noqa: B023
            answers = [*answers, *validation_classes.predict(list(fold_gold), 1)]
            gold = {**gold, **fold_gold}
        return answers, gold

    def _is_clean(self, row: Row) -> bool:
        return not self.noisy_forms or (row.query.word, row.cell) not in self.noisy_forms

    def is_data_dense(self, answers: thresholds.Answers, gold: thresholds.Gold) -> bool:
        return len(self.rows) > DENSE_ROWS or thresholds.are_classes_sufficient(answers, gold)

    def _start_training(self, budget: TrainingBudget) -> int:
        """Create the trainers, and return their step count."""
        rows, device = self.data.segmented, self.training.device
        unsegmented, on_gpu = make_unsegmented_examples(rows), choose_device(device).type != "cpu"
        config = TrainingConfig.from_examples(
            unsegmented, budget.actions, self.settings.effort, on_gpu
        )
        vocabularies = [
            Vocabulary.from_examples(make_mixed_examples(rows, self.alphabet, self.seed))
        ]
        if budget.backward:
            vocabularies.append(Vocabulary.from_examples(unsegmented)._replace(backward=True))
        self.trainers = [
            Trainer(vocabulary, config, device, self.seed) for vocabulary in vocabularies
        ]
        return config.steps

    def fit_ranking_stage(
        self, rows: Sequence[Row], steps: int, learning_rate_scale: float
    ) -> RankingStage:
        example_sets = (
            make_mixed_examples(rows, self.alphabet, self.seed),
            make_unsegmented_examples(rows),
        )
        runs = [
            trainer.run(examples, steps, learning_rate_scale)
            for trainer, examples in zip(self.trainers, example_sets, strict=False)
        ]
        train(runs, steps, self.training.device)
        transducers = Transducers(*(trainer.export_transducer() for trainer in self.trainers))
        return RankingStage(self.fit_generator(rows), transducers, Ranker())

    def fit_generator(self, rows: Sequence[Row]) -> CandidateGenerator:
        tables: dict[str, dict[Tagset, str]] = defaultdict(dict)
        for row in rows:
            tables[row.lemma].setdefault(row.cell, row.form or "")
        allomorphs = fit_allomorphs(rows, self.data.endings, self.alphabet, self.data.order)
        return CandidateGenerator(allomorphs, fit_tag_classifier(rows, self.alphabet), tables)

    def _fit_ranker(self, stage: RankingStage, fold: Fold) -> tuple[Ranker, float, list[bool]]:
        """Return the ranker, the class threshold, and their hits on the held-out lemmas."""
        cells = {self.data.sample[index].cell for index in fold.train_indices}
        held_out_forms = {(word.lemma, cell) for word, cell in fold.gold}
        classes = self.fit_class_stage(
            lambda row: (
                row.cell in cells
                and row.lemma not in self.held_out_lemmas
                and (row.lemma, row.cell) not in held_out_forms
            )
        )
        queries = list(fold.gold)
        answers = classes.predict(queries, CLASS_CANDIDATES)
        evidence = stage.collect_evidence(queries, answers, self.training.words)
        ranker, ranker_hits, self.ranker_list_weights = fit_ranker(
            evidence, list(fold.gold.values()), fold.groups, self.training.words, self.prior_weights
        )
        threshold = thresholds.choose_threshold(answers, fold.gold, ranker_hits)
        hits = [
            thresholds.is_correct(answer, fold.gold[query])
            if answer and answer.confidence >= threshold
            else hit
            for query, answer, hit in zip(queries, answers, ranker_hits, strict=True)
            if query.word.lemma in self.held_out_lemmas and query.cell in cells
        ]
        return ranker, threshold, hits

    def _choose_dev_threshold(self, classes: ClassStage, stage: RankingStage) -> float:
        gold = group_gold_forms(self.dev)
        queries = random.Random(self.seed).sample(list(gold), min(MAX_DEV_QUERIES, len(gold)))
        pairs = zip(queries, classes.predict(queries, CLASS_CANDIDATES), strict=True)
        answers = {query: answer for query, answer in pairs if answer}
        gold = {query: gold[query] for query in answers}
        predicted = stage.predict(list(gold), list(answers.values()), 1) if gold else []
        ranker_hits = [
            candidates[0].form in forms
            for candidates, forms in zip(predicted, gold.values(), strict=True)
        ]
        return thresholds.choose_threshold(list(answers.values()), gold, ranker_hits)
