"""Training batches: examples of similar length, some of them with invented stems."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from math import ceil
from typing import NamedTuple

from segmorph.baselines.neural.config import TrainingConfig
from segmorph.baselines.neural.vocabulary import END, SEPARATOR, START, UNKNOWN, Vocabulary
from segmorph.core.alignment import find_longest_match
from segmorph.core.system import Row

_KEPT_LETTERS = 5  # the end of a stem chooses the affixes, so it is never respelt
_RESPELLING_RATE = 0.3  # of its other letters
_HINT_RATE = 0.5  # of examples show their hints, since a request may come with or without them
_POOL_BATCHES = 16  # batches sorted together; more would leave each batch with one kind of word


class Batch(NamedTuple):
    sources: list[list[int]]
    targets: list[list[int]]  # from START to END


class _Pair(NamedTuple):
    lemma: list[int]
    form: list[int]
    cell: list[int]
    hints: list[int]
    stem: list[tuple[int, int]]  # the offsets, in lemma and form, of letters that may be respelt


class Batches:
    """An infinite sequence of batches, each determined by the seed and its index."""

    def __init__(
        self, rows: Sequence[Row], vocabulary: Vocabulary, config: TrainingConfig, seed: int
    ):
        self._config = config
        self._seed = seed
        self._letters = range(UNKNOWN, vocabulary.outputs)  # so unknown letters get copied too
        self._pairs: list[_Pair] = []
        sizes = Counter(row.cell for row in rows)
        for row in rows:
            lemma, form = vocabulary.encode_word(row.lemma), vocabulary.encode_word(row.form or "")
            stem = _find_stem_offsets(lemma, form) if config.invented_stems else []
            tags = vocabulary.encode_tags(row.cell), vocabulary.encode_tags(row.hints)
            repeats = ceil(config.rows_per_cell / sizes[row.cell])
            self._pairs += [_Pair(lemma, form, *tags, stem)] * repeats

    def iterate_from(self, batch_index: int) -> Iterator[Batch]:
        first, skipped = divmod(batch_index, ceil(len(self._pairs) / self._config.batch_size))
        for epoch in count(first):
            for index, pairs in enumerate(self._shuffle_epoch(epoch)[skipped:], skipped):
                rng = random.Random(f"{self._seed}:{epoch}:{index}")
                sources, targets = zip(
                    *(self._make_example(pair, rng) for pair in pairs), strict=True
                )
                yield Batch(list(sources), list(targets))
            skipped = 0

    def _shuffle_epoch(self, epoch: int) -> list[list[_Pair]]:
        rng = random.Random(f"{self._seed}:{epoch}")
        pairs = rng.sample(self._pairs, len(self._pairs))
        size = self._config.batch_size
        batches = []
        for start in range(0, len(pairs), size * _POOL_BATCHES):
            pool = sorted(pairs[start : start + size * _POOL_BATCHES], key=_get_length)
            batches += [pool[offset : offset + size] for offset in range(0, len(pool), size)]
        rng.shuffle(batches)
        return batches

    def _make_example(self, pair: _Pair, rng: random.Random) -> tuple[list[int], list[int]]:
        lemma, form = pair.lemma.copy(), pair.form.copy()
        if rng.random() < self._config.invented_stems:
            for lemma_offset, form_offset in pair.stem:
                if rng.random() < _RESPELLING_RATE:
                    lemma[lemma_offset] = form[form_offset] = rng.choice(self._letters)
        tags = sorted(pair.cell + pair.hints) if rng.random() < _HINT_RATE else pair.cell
        return [*lemma, SEPARATOR, *tags], [START, *form, END]


def _get_length(pair: _Pair) -> int:
    return len(pair.lemma) + len(pair.cell) + len(pair.form)


def _find_stem_offsets(lemma: list[int], form: list[int]) -> list[tuple[int, int]]:
    start, form_start, size = find_longest_match(lemma, form)
    return [(start + offset, form_start + offset) for offset in range(size - _KEPT_LETTERS)]
