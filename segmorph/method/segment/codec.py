"""Conversion between forms as they are spelt and the concatenative spelling that the method learns.

Reduplicants and infixes become placeholder affixes before a fit, and are decoded in every answer.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from segmorph.core.alignment import nfc
from segmorph.core.caching import cached_method
from segmorph.core.examples import Segment, Segmentation
from segmorph.core.segments import is_nonconcatenative
from segmorph.core.system import Candidate, Row, Word
from segmorph.core.tags import NO_TAGS, Tagset, format_tags, parse_tags
from segmorph.core.wordlist import WordList
from segmorph.method.segment import reduplication
from segmorph.method.segment.operations import PLACEHOLDER_PATTERN, Operation, OperationSet

if TYPE_CHECKING:
    from segmorph.core.word_index import WordIndex


class FormCodec:
    """Encodes and decodes forms. It is the identity for a language that only concatenates.

    Args:
        copies_stems: Whether the language has full reduplication.
        operations: Its infixes and patterns of partial reduplication.
        excluded: By cell, the placeholders that encoding does not use.
    """

    def __init__(
        self, copies_stems: bool, operations: OperationSet, excluded: Mapping[Tagset, str]
    ) -> None:
        self._copies_stems, self.operations, self._excluded = copies_stems, operations, excluded
        self.is_identity = not (copies_stems or operations.by_placeholder)

    @classmethod
    def fit(cls, rows: Sequence[Row]) -> Self:
        from segmorph.method.segment.operation_induction import induce_operations

        if copies_stems := reduplication.is_common(rows):
            rows = [*map(reduplication.encode_row, rows)]
        return cls(copies_stems, *induce_operations(rows))

    def to_metadata(self) -> dict[str, Any]:
        metadata: dict[str, Any] = {"repeats": self._copies_stems}
        if operations := [*self.operations.by_placeholder.values()]:
            excluded = {format_tags(cell): text for cell, text in self._excluded.items()}
            metadata["operations"] = [operations, self.operations.vowels, excluded]
        return metadata

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, Any]) -> Self:
        operations, vowels, excluded = metadata.get("operations", ([], "", {}))
        return cls(
            metadata["repeats"],
            OperationSet([*map(Operation._make, operations)], vowels),
            {parse_tags(cell): placeholders for cell, placeholders in excluded.items()},
        )

    def encode_form(self, lemma: str, form: str, cell: Tagset = NO_TAGS) -> str:
        return form if self.is_identity else self._encode(lemma, form, self._excluded.get(cell, ""))

    @cached_method(1 << 14)
    def _encode(self, lemma: str, form: str, excluded: str) -> str:
        form = reduplication.encode_form(lemma, form) if self._copies_stems else form
        return self.operations.encode(lemma, form, excluded)

    def decode_form(self, lemma: str, form: str) -> str:
        if self.is_identity:
            return form
        form = nfc(self.operations.decode(form))
        return reduplication.decode_form(lemma, form) if self._copies_stems else form

    def encode_word(self, word: Word) -> Word:
        if self.is_identity:
            return word
        known = (
            (cell, form and self.encode_form(word.lemma, form, cell)) for cell, form in word.known
        )
        return word._replace(known=tuple(known))

    def encode_rows(self, rows: Sequence[Row]) -> Sequence[Row]:
        """Encode the forms of `rows`, and their segments that have Leipzig's marks."""
        marked = {
            segments
            for segments in {row.segments for row in rows}
            if segments and any(is_nonconcatenative(text) for side in segments for text, _ in side)
        }
        if self.is_identity and not marked:
            return rows
        return [self._encode_row(row, row.segments in marked) for row in rows]

    def _encode_row(self, row: Row, is_marked: bool) -> Row:
        if not row.form:
            return row
        form = self.encode_form(row.lemma, row.form, NO_TAGS if is_marked else row.cell)
        if row.segments is None or reduplication.MARKER in form:
            return row._replace(form=form, segments=None)
        placeholders = PLACEHOLDER_PATTERN.findall(form)
        texts = [text for side in row.segments for text, _ in side if is_nonconcatenative(text)]
        if len(placeholders) != len(texts):  # the data's analysis prevails, as plain affixes
            form, placeholders = row.form, [text.strip("<>~") for text in texts]
        replacements = iter(placeholders)
        sides = [
            tuple(
                Segment(next(replacements) if is_nonconcatenative(text) else text, tags)
                for text, tags in side
            )
            for side in row.segments
        ]
        return row._replace(form=form, segments=Segmentation(*sides))

    def decode_segments(self, lemma: str, form: str, segments: Segmentation) -> Segmentation:
        """Return the `segments` of the encoded `form`; a placeholder gives ``<um>`` or ``su~``."""

        def decode_text(text: str) -> str:
            if text in self.operations.by_placeholder:
                return self.operations.format_segment(text, form)
            return reduplication.decode_form(lemma, form, text)

        return split_placeholders(segments, decode_text)

    def decode_candidates(self, lemma: str, candidates: Sequence[Candidate]) -> list[Candidate]:
        """Decode `candidates`. Encodings of one form are merged into the first."""
        distinct: dict[str | None, Candidate] = {}
        for encoded, probability, segments, stage in candidates:
            form = encoded and self.decode_form(lemma, encoded)
            segments = segments and self.decode_segments(lemma, encoded or "", segments)
            distinct.setdefault(form, Candidate(form, probability, segments, stage))
        return [*distinct.values()]

    def wrap_word_list(self, words: WordList) -> WordList:
        """Return a view of `words` that is queried with encoded forms."""
        return (
            _DecodingWordList(words, self.operations) if self.operations.by_placeholder else words
        )


def split_at_placeholders(text: str) -> list[str]:
    return [*filter(None, PLACEHOLDER_PATTERN.split(text))] or [text]


def split_placeholders(segments: Segmentation, convert: Callable[[str], str]) -> Segmentation:
    """Make each placeholder a segment of its own, and `convert` the text of every segment."""
    return Segmentation(
        *(
            tuple(
                Segment(convert(piece), tags)
                for text, tags in side
                for piece in split_at_placeholders(text)
            )
            for side in segments
        )
    )


class _DecodingWordList(WordList):
    def __init__(self, words: WordList, operations: OperationSet) -> None:
        super().__init__(words.read, words.fold)
        self._words, self._decode = words, operations.decode

    @cached_property
    def index(self) -> "WordIndex":
        return self._words.index

    def get_log_frequency(self, form: str) -> float:
        return self._words.get_log_frequency(self._decode(form))

    def _fold_all(self, texts: Sequence[str]) -> list[str]:
        return super()._fold_all([*map(self._decode, texts)])
