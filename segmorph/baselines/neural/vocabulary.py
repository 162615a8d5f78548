"""Letters and tags as ids. A source is the lemma, a separator and the tags."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import Literal, Self

import torch
from torch import Tensor

from segmorph.core.system import Query, Row
from segmorph.core.tags import Tagset, get_tag_rank

PAD, SEPARATOR, END, UNKNOWN, FIRST_LETTER = range(5)
START = SEPARATOR  # what the decoder reads first


class Vocabulary:
    """Numbers the special symbols, then the letters, then the tags, which are never written."""

    def __init__(self, letters: str, tags: Sequence[str], normal_form: Literal["NFC", "NFD"]):
        self.letters = letters
        self.tags = list(tags)
        self.normal_form = normal_form
        self.outputs = FIRST_LETTER + len(letters)
        self.size = self.outputs + len(tags)
        self._letter_ids = {letter: id_ for id_, letter in enumerate(letters, FIRST_LETTER)}
        self._tag_ids = {tag: id_ for id_, tag in enumerate(tags, self.outputs)}

    @classmethod
    def from_rows(cls, rows: Sequence[Row], normal_form: Literal["NFC", "NFD"]) -> Self:
        letters = {letter for row in rows for letter in row.lemma + (row.form or "")}
        normal = {part for letter in letters for part in unicodedata.normalize(normal_form, letter)}
        tags = {tag for row in rows for tag in row.cell | row.hints}
        return cls("".join(sorted(normal)), sorted(tags, key=get_tag_rank), normal_form)

    def encode_word(self, text: str) -> list[int]:
        return [self._letter_ids.get(letter, UNKNOWN) for letter in self._normalize(text)]

    def encode_tags(self, tags: Tagset) -> list[int]:
        """Tags that training never saw are left out."""
        return sorted(self._tag_ids[tag] for tag in tags if tag in self._tag_ids)

    def encode_query(self, query: Query) -> list[int]:
        word = query.word
        return [
            *self.encode_word(word.lemma),
            SEPARATOR,
            *self.encode_tags(query.cell | word.hints),
        ]

    def decode_form(self, ids: Iterable[int], lemma: str) -> str:
        """Return the text of `ids`. Its unknown letters are those of the lemma, in order."""
        unknown = (letter for letter in self._normalize(lemma) if letter not in self._letter_ids)
        letters = (
            next(unknown, "") if id_ == UNKNOWN else self.letters[id_ - FIRST_LETTER]
            for id_ in ids
            if id_ >= UNKNOWN
        )
        return unicodedata.normalize("NFC", "".join(letters))

    def _normalize(self, text: str) -> str:
        return unicodedata.normalize(self.normal_form, text)


def pad_sequences(sequences: Sequence[list[int]], device: torch.device) -> Tensor:
    """(batch, longest)"""
    longest = max(map(len, sequences))
    return torch.tensor([ids + [PAD] * (longest - len(ids)) for ids in sequences], device=device)
