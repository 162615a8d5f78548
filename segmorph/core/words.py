"""Validation, normalization and letter case of lemmas and forms."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from itertools import repeat
from typing import Any

from segmorph.core.errors import DataError

MAX_WORD_LENGTH = 200
_MAX_DECOMPOSED_LENGTH = 4 * MAX_WORD_LENGTH

# White space, and the invisible marks that pasting and joining files leave behind.
_TRIMMED_CHARACTERS = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\u200b\ufeff"
_SURROGATE = re.compile("[\ud800-\udfff]")
_ACCENT = re.compile("[\u0300-\u036f]")


def trim(text: str) -> str:
    return text.strip(_TRIMMED_CHARACTERS)


def clean(text: str) -> str:
    """Trim `text`, and normalize it to NFC unless it is too long to be a word."""
    text = text.strip(_TRIMMED_CHARACTERS)
    return unicodedata.normalize("NFC", text) if len(text) <= _MAX_DECOMPOSED_LENGTH else text


def has_surrogate(text: str) -> bool:
    """Return whether `text` has a lone surrogate, which is what an undecodable byte becomes."""
    return not text.isascii() and bool(_SURROGATE.search(text))


def read_word(text: object, role: str, *, may_be_blank: bool = False) -> str:
    """Validate a word, and return it trimmed and in NFC.

    Args:
        text: The word as given.
        role: What the word is, for error messages: "lemma", "form".
        may_be_blank: Accept an empty word.

    Raises:
        DataError: `text` is not a string, is too long, is blank or is not valid Unicode.
    """
    if not isinstance(text, str):
        if not hasattr(text, "casefold"):  # as Django's lazy strings have
            raise DataError(f"a {role} must be text, not {text!r:.200}")
        text = str(text)
    word = text.strip(_TRIMMED_CHARACTERS)
    if len(word) <= _MAX_DECOMPOSED_LENGTH:  # normalization is quadratic in combining marks
        word = unicodedata.normalize("NFC", word)
    if len(word) > MAX_WORD_LENGTH:
        raise DataError(
            f"a {role} may have {MAX_WORD_LENGTH} characters, and this one has {len(word)}"
        )
    if not word.isalpha() and has_surrogate(word):
        raise DataError(f"the {role} {word!a} is not valid text; check its encoding")
    if not word and not may_be_blank:
        raise DataError(f"the {role} is blank")
    return word


def read_words(texts: Sequence[Any], role: str) -> list[str]:
    """Return `read_word` of each of `texts`, which may be blank. A clean batch is checked whole."""
    with suppress(TypeError, UnicodeEncodeError):  # an item is not a string, or has a surrogate
        words = [*map(str.strip, texts, repeat(_TRIMMED_CHARACTERS))]
        is_short = max(map(len, words), default=0) <= MAX_WORD_LENGTH
        if is_short and unicodedata.is_normalized("NFC", joined := "\n".join(words)):
            joined.encode()
            return words
    return [read_word(text, role, may_be_blank=True) for text in texts]


def remove_accents(text: str) -> str:
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", text)))


def lower(text: str, dotless: bool = False) -> str:
    """Where there is a `dotless` ı, its capital is I, and that of i is İ."""
    return (text.replace("I", "ı").replace("İ", "i") if dotless else text).lower()


def upper(text: str, dotless: bool = False) -> str:
    """Return `text` in upper case and in NFC, which `str.upper` does not preserve."""
    return unicodedata.normalize("NFC", (text.replace("i", "İ") if dotless else text).upper())
