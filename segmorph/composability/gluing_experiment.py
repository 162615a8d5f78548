"""The paper's gluing experiment (table 3): a transducer that sees the segments and no tags."""

import random
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from segmorph.composability.patterns import BARE_STEM, SegmentedData
from segmorph.core.errors import DataError
from segmorph.core.examples import get_lemma_bucket
from segmorph.core.segments import Rewrite, find_changes, format_segments, list_rewrites
from segmorph.core.system import is_held_out
from segmorph.core.tags import NO_TAGS
from segmorph.evaluation import Accuracy
from segmorph.method.glue.actions import Source, derive_steps
from segmorph.method.glue.config import TrainingConfig
from segmorph.method.glue.encoding import TrainingExample, Vocabulary

# Tuned on French MorphyNet: irregular verbs need the steps, and a stronger bias harms the nouns.
MAX_STEPS, MIN_STEPS, EPOCHS, BATCH_SIZE = 5000, 100, 12, 48
LEARNING_RATE_SCALE = 0.4
RARITY_BIAS = 0.3
MAX_TRAINING_ROWS = 80_000
MAX_SCORED_ROWS = 10_000


class TransducerResult(NamedTuple):
    rows: Accuracy  # held out, of lemmas that training has in other forms
    lemmas: Accuracy  # the rows of held-out lemmas
    steps: int


class _Item(NamedTuple):
    source: Source
    form: str
    rewrite: Rewrite


def evaluate_transducer(
    data: SegmentedData, seed: int, device: str, max_steps: int
) -> TransducerResult:
    """Hold out a tenth of the lemmas, and a tenth of the other distinct rows.

    Rows that are equal without their tags go to the same split, or training would have the answer.
    """
    from segmorph.method.glue.training import Trainer
    from segmorph.method.glue.training import train as run_training

    train, new_rows, new_lemmas = _split_items(data, seed)
    if not train or not (new_rows or new_lemmas):
        raise DataError("there are too few forms with segments to train on some and test on others")
    rng = random.Random(seed)
    examples = [
        TrainingExample(source, derive_steps(source, form))
        for source, form, _ in _sample_training_items(train, rng)
    ]
    steps = min(max_steps, max(MIN_STEPS, EPOCHS * len(examples) // BATCH_SIZE))
    trainer = Trainer(
        Vocabulary.from_examples(examples), TrainingConfig(steps, BATCH_SIZE), device, seed
    )
    run_training([trainer.run(examples, steps, LEARNING_RATE_SCALE)], steps, device)
    transducer = trainer.export_transducer()

    def score_items(items: Sequence[_Item]) -> Accuracy:
        items = rng.sample(items, min(MAX_SCORED_ROWS, len(items)))
        glued = zip(transducer.glue([item.source for item in items]), items, strict=True)
        return Accuracy(
            sum(item.form in dict(candidates) for candidates, item in glued), len(items)
        )

    return TransducerResult(score_items(new_rows), score_items(new_lemmas), steps)


def _split_items(data: SegmentedData, seed: int) -> tuple[list[_Item], list[_Item], list[_Item]]:
    train, new_rows, new_lemmas = list[_Item](), list[_Item](), list[_Item]()
    for pattern in data.patterns:
        if pattern.segments == BARE_STEM:
            continue
        salt = f"{seed}:{format_segments(pattern.segments)}:"
        rewrites = list_rewrites(pattern.segments, pattern.linear_words)
        for (lemma, form), rewrite in zip(pattern.linear_words, rewrites, strict=True):
            if is_held_out(lemma, seed):
                split = new_lemmas
            else:
                split = train if get_lemma_bucket(lemma, salt=salt) else new_rows
            split.append(_Item(Source(lemma, pattern.segments, NO_TAGS), form, rewrite))
    return train, new_rows, new_lemmas


def _sample_training_items(items: Sequence[_Item], rng: random.Random) -> list[_Item]:
    """Favour rare changes, since the frequent ones are learnt in a few steps."""
    changes = {rewrite: find_changes(*rewrite) for rewrite in {item.rewrite for item in items}}
    change_counts = Counter(changes[item.rewrite] for item in items)
    ranked = sorted(
        items,
        key=lambda item: rng.expovariate(change_counts[changes[item.rewrite]] ** -RARITY_BIAS),
    )
    return ranked[:MAX_TRAINING_ROWS]
