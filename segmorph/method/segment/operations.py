"""Infixation and partial reduplication, each written as a one-character placeholder affix.

With U for the infix *um* and R for a copy of the first syllable, *sumusulat* is ``URsulat`` and
*nagbabasa* is ``nagRbasa``. A placeholder before the stem operates on the text that follows it, and
one after the stem on the text that precedes it. So decoding needs no lemma.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple
from unicodedata import category

from segmorph.core.alignment import get_lcs_length, nfd

# Noncharacters, which Unicode reserves for internal use. The two before them are the reduplication
# marker and the classifier's wildcard.
PLACEHOLDERS = "".join(map(chr, range(0xFDD2, 0xFDF0)))
PLACEHOLDER_PATTERN = re.compile(f"([{PLACEHOLDERS}])")

# Patterns over a base's consonants and vowels, read from its edge; ties go to the earlier one.
# An infix follows the match: before the first vowel, after the first consonant or the first vowel.
INFIX_ANCHORS = {"onset": re.compile("C*(?=V)"), "C": re.compile("C?"), "CV": re.compile("C*V")}
# A reduplicant is the concatenation of the groups.
COPY_SHAPES = {
    "CCV": re.compile("(C*V)"),
    "CV": re.compile("(C?)C*(V)"),
    "CVC": re.compile("(C*VC)"),
    "CVCV": re.compile("(C*VC*V)"),
    "C": re.compile("(C)"),
}
MAX_SEGMENT_LENGTH = 8  # of an infix or a reduplicant, and of the base that determines it


@lru_cache(maxsize=1 << 12)
def _classify_letter(letter: str, vowels: str) -> str:
    if category(letter)[0] not in "LM":
        return "C" if letter in "'’" else " "
    return "V" if nfd(letter)[0].lower() in vowels else "C"


@lru_cache(maxsize=1 << 14)
def get_skeleton(text: str, vowels: str) -> str:
    """Return C for each consonant of `text`, V for each vowel, and a space for anything else."""
    return "".join(_classify_letter(letter, vowels) for letter in text)


class Operation(NamedTuple):
    """An infix or a copy. Its methods take strings that start at its edge of the word."""

    is_copy: bool
    shape: str  # a key of COPY_SHAPES or INFIX_ANCHORS
    text: str  # the infix, or the fixed letters between the copy and its base; read from the edge
    direction: int  # 1 at the start of a word; -1 at its end, where strings are reversed

    def locate(self, base: str, vowels: str) -> tuple[int, str]:
        """Return the offset in `base` at which the operation inserts, and the inserted text."""
        skeleton = get_skeleton(base[:MAX_SEGMENT_LENGTH], vowels)
        match = (COPY_SHAPES if self.is_copy else INFIX_ANCHORS)[self.shape].match(skeleton)
        if not self.is_copy:
            return match.end() if match else 0, self.text
        spans = match.regs[1:] if match else ()
        return 0, "".join(base[start:end] for start, end in spans) + self.text

    def apply(self, base: str, vowels: str) -> str:
        offset, inserted = self.locate(base, vowels)
        return base[:offset] + inserted + base[offset:]

    def iterate_bases(self, text: str) -> Iterator[str]:
        """Yield a superset of the bases to which the operation applies to give `text`."""
        for size in range(MAX_SEGMENT_LENGTH + 1):
            if self.is_copy and size and text[:1] in text[size:]:
                yield text[size:]
            elif not self.is_copy and text.startswith(self.text, size):
                yield text[:size] + text[size + len(self.text) :]

    def format_segment(self, text: str | None = None) -> str:
        """Return the inserted `text` in Leipzig notation; by default, the operation's shape."""
        if text is None:
            text = self.shape.replace("CC", "C") * self.is_copy + self.text
        if self.is_copy:
            return f"{text}~"[:: self.direction]
        return f"<{text[:: self.direction]}>"


class OperationSet:
    """A language's operations, and the reversible rewriting of forms that they define.

    >>> operations = OperationSet(
    ...     [Operation(False, "onset", "um", 1), Operation(True, "CV", "", 1)], "aiu"
    ... )
    >>> encoded = operations.encode("sulat", "sumusulat")
    >>> encoded == PLACEHOLDERS[:2] + "sulat", operations.decode(encoded.replace("sulat", "basa"))
    (True, 'bumabasa')
    """

    def __init__(self, operations: Sequence[Operation], vowels: str) -> None:
        self.by_placeholder = dict(zip(PLACEHOLDERS, operations, strict=False))
        self.vowels = vowels
        # For `str.translate`: replaces each placeholder by its shape, such as ``CV~``.
        self.labels = {
            ord(placeholder): operation.format_segment()
            for placeholder, operation in self.by_placeholder.items()
        }
        # Infixes are removed first, since one may interrupt a reduplicant.
        self._encoding_order = sorted(self.by_placeholder.items(), key=lambda item: item[1].is_copy)

    def decode(self, encoded: str) -> str:
        """Apply the operation of each placeholder in `encoded`, from the stem outward."""
        if not self.by_placeholder or not PLACEHOLDER_PATTERN.search(encoded):
            return encoded
        return self._decode_edge(self._decode_edge(encoded[::-1], -1)[::-1], 1)

    def _decode_edge(self, text: str, direction: int) -> str:
        for index in reversed(range(len(text))):
            operation = self.by_placeholder.get(text[index])
            if operation and operation.direction == direction:
                text = text[:index] + operation.apply(text[index + 1 :], self.vowels)
        return text

    def encode(self, lemma: str, form: str, excluded: Collection[str] = "") -> str:
        """Return a string that decodes to `form`, with no placeholder that is in `excluded`."""
        encoded = form
        for placeholder, operation in self._encoding_order:
            if placeholder not in excluded:
                candidates = self._iterate_encodings(lemma, encoded, placeholder, operation)
                encoded = next((text for text in candidates if self.decode(text) == form), encoded)
        return encoded

    def _iterate_encodings(
        self, lemma: str, text: str, placeholder: str, operation: Operation
    ) -> Iterator[str]:
        """Yield the rewritings that lose no letter of the stem, the innermost first."""
        direction = operation.direction
        lemma, text = lemma[::direction], text[::direction]
        stem_length, stem_start = get_lcs_length(lemma, text), 0
        while stem_length and get_lcs_length(lemma, text[stem_start + 1 :]) == stem_length:
            stem_start += 1
        skeleton = get_skeleton(text, self.vowels)
        for start in range(stem_start, -1, -1):
            # An infix after a consonant belongs to a base that starts with that consonant.
            if operation.is_copy or not start or skeleton[start - 1 : start + 1] != "CV":
                for base in operation.iterate_bases(text[start:]):
                    if get_lcs_length(lemma, base) == stem_length:
                        yield (text[:start] + placeholder + base)[::direction]

    def list_encodings(self, form: str) -> list[str]:
        """Return every string that decodes to `form`, whatever the lemma."""
        encodings = [form]
        for placeholder, operation in self._encoding_order:
            step = operation.direction
            candidates = [
                (text[:start] + placeholder + base)[::step]
                for text in (encoded[::step] for encoded in encodings)
                for start in range(min(len(text), MAX_SEGMENT_LENGTH))
                for base in operation.iterate_bases(text[start:])
            ]
            encodings += [text for text in dict.fromkeys(candidates) if self.decode(text) == form]
        return encodings

    def format_segment(self, placeholder: str, encoded: str) -> str:
        """Return what `placeholder` inserts in the form `encoded`, in Leipzig notation."""
        operation = self.by_placeholder[placeholder]
        direction = operation.direction
        base = encoded[::direction].rpartition(placeholder)[2]
        base = self.decode(base[::direction])[::direction]
        return operation.format_segment(operation.locate(base, self.vowels)[1])
