"""A sequence-to-sequence network as an inflection system (Sourada et al. 2024, section 4.4.1)."""

import hashlib
import random
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from math import ceil
from typing import ClassVar, Self

from segmorph.baselines.held_out import Gold, compute_form_accuracy, hold_out_lemmas
from segmorph.baselines.neural.batches import Batches
from segmorph.baselines.neural.beam import beam_search
from segmorph.baselines.neural.config import SETTINGS, TrainingConfig, choose_config
from segmorph.baselines.neural.network import Network
from segmorph.baselines.neural.training import Trainer
from segmorph.baselines.neural.vocabulary import Vocabulary, pad_sequences
from segmorph.core.devices import choose_device, export_weights, load_weights, use_seed
from segmorph.core.system import (
    Candidate,
    HeldOut,
    Query,
    Row,
    StateDict,
    System,
    Training,
    group_gold_forms,
)

_MAX_DEV_FORMS = 3000
_FINAL_SHARE = 0.25  # of the steps and of the learning rate, when held-out lemmas rejoin training
_SPARE_LETTERS = 4  # by which a form may exceed the training data's largest growth
_SYMBOLS_PER_BATCH = {"cpu": 10_000, "cuda": 200_000}  # over all hypotheses, when decoding


class NeuralSystem(System):
    settings = SETTINGS
    is_quick = fits_quickly = False
    presets: ClassVar[Mapping[str, TrainingConfig]]

    def __init__(self, config: TrainingConfig, vocabulary: Vocabulary, growth: int):
        self.config = config
        self.vocabulary = vocabulary
        self.max_growth = growth  # how much longer than its source a form may be
        self.network = self.build_network()

    @abstractmethod
    def build_network(self) -> Network: ...

    @classmethod
    def fit(cls, training: Training) -> Self:
        rows = [row for row in training.rows if row.form is not None]
        config = choose_config(cls.presets, training.settings, len(rows))
        device = choose_device(training.device)
        vocabulary = Vocabulary.from_rows(rows, config.normal_form)
        growth = max(
            len(vocabulary.encode_word(row.form or "")) - len(vocabulary.encode_word(row.lemma))
            for row in rows
        )
        with use_seed(training.seed, config.threads):
            system = cls(config, vocabulary, max(growth, 0) + _SPARE_LETTERS)
            system.network.to(device)
            system._train(rows, training)
        return system

    def _train(self, rows: Sequence[Row], training: Training) -> None:
        config, seed = self.config, training.seed
        first_rows, dev = _split_dev(rows, training)
        fingerprint = _compute_fingerprint(config, seed, rows, dev)
        trainer = Trainer(self.network, config, seed, training.checkpoint, fingerprint)

        batches = Batches(first_rows, self.vocabulary, config, seed)
        accuracy = partial(self._measure_accuracy, dev) if dev else None
        steps = range(config.steps)
        trainer.train(batches, steps, config.learning_rate, accuracy)
        if len(first_rows) < len(rows):
            self.held_out = HeldOut(trainer.state.best_accuracy, len(dev))
            batches = Batches(rows, self.vocabulary, config, seed)
            steps = range(steps.stop, ceil(steps.stop * (1 + _FINAL_SHARE)))
            trainer.train(batches, steps, config.learning_rate * _FINAL_SHARE)
        else:
            lemmas = {row.lemma for row in rows}
            if unseen := {query: dev[query] for query in dev if query.word.lemma not in lemmas}:
                self.held_out = HeldOut(self._measure_accuracy(unseen), len(unseen))
        self.budget = f"{steps.stop:,} steps of {config.batch_size * config.accumulation:,} rows"
        trainer.finish()

    def _measure_accuracy(self, gold: Gold) -> float:
        return compute_form_accuracy(self._search(list(gold), width=1, top=1), gold)

    def predict(self, queries: Sequence[Query], top: int = 1) -> list[list[Candidate]]:
        self.network.to(choose_device(self.device))
        return self._search(queries, self.config.beam, top)

    def _search(self, queries: Sequence[Query], width: int, top: int) -> list[list[Candidate]]:
        self.network.eval()
        device = self.network.device
        sources = [self.vocabulary.encode_query(query) for query in queries]
        pending = sorted(range(len(queries)), key=lambda index: len(sources[index]))
        answers: list[list[Candidate]] = [[] for _ in queries]
        while pending:
            size = _SYMBOLS_PER_BATCH[device.type] // (width * len(sources[pending[-1]])) + 1
            batch, pending = pending[-size:], pending[:-size]
            source = pad_sequences([sources[index] for index in batch], device)
            outputs, scores = beam_search(
                self.network, source, growth=self.max_growth, width=width, top=top
            )
            for index, *hypotheses in zip(
                batch, outputs.tolist(), scores.exp().tolist(), strict=True
            ):
                answers[index] = self._to_candidates(queries[index].word.lemma, *hypotheses)
        return answers

    def _to_candidates(
        self, lemma: str, outputs: list[list[int]], probabilities: list[float]
    ) -> list[Candidate]:
        forms: dict[str, float] = {}
        for output, probability in zip(outputs, probabilities, strict=True):
            if probability or not forms:
                forms.setdefault(
                    self.vocabulary.decode_form(output, lemma).strip() or lemma, probability
                )
        return [
            Candidate(form, probability, stage="network") for form, probability in forms.items()
        ]

    def to_state_dict(self) -> StateDict:
        return {
            "recipe": asdict(self.config),
            "letters": self.vocabulary.letters,
            "tags": self.vocabulary.tags,
            "growth": self.max_growth,
            **export_weights(self.network, "weights/"),
        }

    @classmethod
    def from_state_dict(cls, state_dict: StateDict) -> Self:
        config = TrainingConfig(**state_dict["recipe"])
        vocabulary = Vocabulary(state_dict["letters"], state_dict["tags"], config.normal_form)
        with use_seed(0):  # initialising the weights must not use up the caller's random numbers
            system = cls(config, vocabulary, state_dict["growth"])
        load_weights(system.network, "weights/", state_dict)
        return system


def _split_dev(rows: Sequence[Row], training: Training) -> tuple[Sequence[Row], Gold]:
    """The rows to train on first, and the forms that choose the checkpoint."""
    dev: Gold = group_gold_forms(training.dev)
    if not dev:
        rows, dev = hold_out_lemmas(rows, training.seed)
    sample = random.Random(training.seed).sample(list(dev.items()), min(len(dev), _MAX_DEV_FORMS))
    return rows, dict(sample)


def _compute_fingerprint(config: TrainingConfig, seed: int, rows: Sequence[Row], dev: Gold) -> str:
    digest = hashlib.sha256(repr((config, seed)).encode())
    for query, forms in [*((row.query, row.form) for row in rows), *dev.items()]:
        digest.update(
            repr((query.word.lemma, sorted(query.cell), sorted(query.word.hints), forms)).encode()
        )
    return digest.hexdigest()
