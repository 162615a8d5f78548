"""Encoding of letters, tags and actions as the transducer's integer ids."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from segmorph.core.alignment import nfc
from segmorph.core.hashing import encode_text
from segmorph.core.tags import NO_TAGS, Tagset
from segmorph.method.glue import actions
from segmorph.method.glue.actions import Source, Step, spell_sources
from segmorph.method.glue.network import Batch

UNKNOWN, _EDGE, FIRST_LETTER = 0, 1, 2


class TrainingExample(NamedTuple):
    source: Source
    steps: Sequence[Step]
    weight: float = 1.0  # expected occurrences per epoch
    hints: Tagset = NO_TAGS  # those of the source's tags that a user may leave out


class Vocabulary(NamedTuple):
    letters: list[str]
    inserts: list[str]
    tags: list[str]
    max_inserts: int
    backward: bool = False  # words are read and written from their last letter

    @classmethod
    def from_examples(cls, examples: Sequence[TrainingExample]) -> Self:
        letters = Counter[str]()
        texts, _ = spell_sources([example.source for example in examples])
        for text, example in zip(texts, examples, strict=True):
            for letter in text.lower():
                letters[letter] += example.weight  # type: ignore[assignment]
        inserted = [
            [step for step in example.steps if isinstance(step, str)] for example in examples
        ]
        return cls(
            sorted(letter for letter, count in letters.items() if count > 1.1),
            sorted({letter for letters_inserted in inserted for letter in letters_inserted}),
            sorted({tag for example in examples for tag in example.source.tags}) or [""],
            max(map(len, inserted)) + 8,
        )


class Encoding:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._letters = {letter: n for n, letter in enumerate(vocabulary.letters, FIRST_LETTER)}
        self._direction = -1 if vocabulary.backward else 1
        self._tags = {tag: n for n, tag in enumerate(vocabulary.tags)}
        self._actions: dict[Step, int] = {
            actions.COPY: actions.COPY,
            actions.DELETE: actions.DELETE,
            **{text: n for n, text in enumerate(vocabulary.inserts, start=actions.FIRST_INSERT)},
        }
        self.sizes = len(self._letters) + 2, len(self._tags), len(self._actions) + 1
        self._inserted = encode_text("\0" * actions.FIRST_INSERT + "".join(vocabulary.inserts))

    def can_write(self, steps: Sequence[Step]) -> bool:
        return self._actions.keys() >= set(steps)

    def encode_batch(self, sources: Sequence[Source]) -> Batch:
        return self.encode_sources(sources)[0]

    def encode_sources(self, sources: Sequence[Source]) -> tuple[Batch, NDArray[np.uint32]]:
        """Return the network's input, and the padded code points that `decode_paths` copies."""
        texts, role_bytes = spell_sources(sources)
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        flat_codes = encode_text("".join(texts))
        distinct = np.flatnonzero(np.bincount(flat_codes))
        characters = [*map(chr, distinct.tolist())]
        letter_ids, case_offsets = np.zeros((2, distinct.max(initial=0) + 1), np.int64)
        letter_ids[distinct] = [self._letters.get(letter.lower(), UNKNOWN) for letter in characters]
        case_offsets[distinct] = [actions.ROLE_COUNT * letter.isupper() for letter in characters]
        flat_roles = np.frombuffer(role_bytes, np.uint8) + case_offsets[flat_codes]

        is_letter = np.arange(lengths.max() + 1) < lengths[:, None]
        letters, roles = np.zeros(is_letter.shape, np.int64), np.full(is_letter.shape, actions.EDGE)
        codes, direction = np.zeros(is_letter.shape, np.uint32), self._direction
        for padded, flat in (
            (letters, letter_ids[flat_codes]),
            (roles, flat_roles),
            (codes, flat_codes),
        ):
            # Reversing both the rows and the flat values reverses each row's letters.
            padded[::direction][is_letter[::direction]] = flat[::direction]
        letters[np.arange(len(lengths)), lengths] = _EDGE
        return Batch(
            letters, roles, lengths, self.encode_tags([source.tags for source in sources])
        ), codes

    def decode_paths(self, codes: NDArray[np.uint32], paths: NDArray[np.int64]) -> list[str]:
        """Return the forms that `paths`, (sources, beams, steps) of actions, write, end to end."""
        is_running = (paths == actions.END).cumsum(axis=2) == 0
        moves = (paths == actions.COPY) | (paths == actions.DELETE)
        positions = (moves.cumsum(axis=2) - moves).clip(max=codes.shape[1] - 1)
        copied = np.take_along_axis(codes[:, None], positions, axis=2)
        written = np.where(moves, copied, self._inserted[paths])[..., :: self._direction]
        is_written = (is_running & (paths != actions.DELETE))[..., :: self._direction]
        text = written[is_written].astype("<u4").tobytes().decode("utf-32-le")
        ends = is_written.sum(axis=2).cumsum().tolist()
        forms = [text[start:end] for start, end in pairwise([0, *ends])]
        return forms if text.isascii() else [*map(nfc, forms)]

    def encode_tags(self, tagsets: Sequence[Tagset]) -> NDArray[np.float32]:
        rows = {tags: row for row, tags in enumerate(dict.fromkeys(tagsets))}
        flags = np.zeros((len(rows), len(self._tags)), np.float32)
        for tags, row in rows.items():
            flags[row, [self._tags[tag] for tag in tags if tag in self._tags]] = 1
        return flags[[*map(rows.__getitem__, tagsets)]]

    def encode_steps(self, steps: Sequence[Sequence[Step]]) -> NDArray[np.int64]:
        coded = [[*map(self._actions.get, row[:: self._direction]), actions.END] for row in steps]
        return _pad_rows(coded, -1)


def _pad_rows(rows: Sequence[list[Any]], filler: int) -> NDArray[np.int64]:
    width = max(map(len, rows))
    return np.array([row + [filler] * (width - len(row)) for row in rows], np.int64)
