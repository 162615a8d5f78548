"""Lemma features: suffixes, consonant-vowel shape and vowels.

The allomorph classifiers use named features of one partial form. The class model encodes many
lemmas at once: each is a fixed row of attributes, and a feature hashes a few of them. Capitals and
prefixes are included because classes also depend on meaning.
"""

from collections.abc import Sequence
from hashlib import shake_128

import numpy as np
from numpy.typing import NDArray

from segmorph.method.segment.spelling import Alphabet

MAX_SUFFIX_LENGTH = 4
_END = list(range(7))  # letters, from the last one back
_START = list(range(7, 11))
_VOWELS = list(range(11, 15))  # from the last one back
_FIRST_VOWEL, _SYLLABLES, _LENGTH, _CAPITAL = range(15, 19)
_SHAPE = list(range(19, 23))  # which of the last letters are vowels
_CONSTANT = 23
_TEMPLATES = [
    *(_END[:length] for length in range(1, 8)),
    *(_SHAPE[:1], _SHAPE[:3], [*_SHAPE[1:3], _END[0]], [*_SHAPE[2:], *_END[:2]]),
    *(_VOWELS[:1], _VOWELS[:2], [_VOWELS[0], _END[0]], [_FIRST_VOWEL], [_SYLLABLES, _END[0]]),
    *([_CAPITAL, *_END[:length]] for length in range(4)),
    [_CAPITAL, _LENGTH],
    *(_START[:length] for length in range(2, 5)),
]
_MAX_COUNTS = np.array([4, 12], np.uint64)  # the syllable count and the length are clipped to these


def _make_multipliers() -> NDArray[np.uint64]:
    """Return (attributes, templates). Model files store the hashes, so these must not change."""
    used = np.array(
        [
            [attribute in (*template, _CONSTANT) for template in _TEMPLATES]
            for attribute in range(_CONSTANT + 1)
        ]
    )
    multipliers = np.frombuffer(shake_128(b"segmorph").digest(8 * used.size), "<u8")
    return np.asarray(multipliers.reshape(used.shape) * used, np.uint64)


_MULTIPLIERS = _make_multipliers()


def extract_suffix_features(word: str, alphabet: Alphabet) -> list[str]:
    """Return the suffix, shape and vowel (harmony) features of a lowercase word."""
    bounded = "^" + word
    shape = alphabet.get_shape(word[-4:])
    vowels = alphabet.extract_vowels(word)
    last = word[-1:]
    return [
        *[bounded[-length:] + "$" for length in range(1, min(MAX_SUFFIX_LENGTH, len(bounded)) + 1)],
        "shape " + shape[-1:],
        "shape " + shape[-3:],
        f"shape {shape[-3:-1]} {last}",
        f"shape {shape[:-2]} {word[-2:]}",
        "vowels " + vowels[-1:],
        "vowels " + vowels[-2:],
        f"vowel and last {vowels[-1:]} {last}",
        "first vowel " + vowels[:1],
        f"syllables {min(len(vowels), 4)} {last}",
    ]


def hash_lemma_features(lemmas: Sequence[str], alphabet: Alphabet) -> NDArray[np.uint64]:
    """Return (lemmas, features) of 64-bit hashes; collisions are negligible."""
    words = [lemma.lower() for lemma in lemmas]
    vowels = [*map(alphabet.extract_vowels, words)]
    attributes = np.ones((len(words), _CONSTANT + 1), np.uint64)
    attributes[:, : _START[0]] = encode_code_points([word[::-1] for word in words], len(_END))
    attributes[:, _START[0] : _VOWELS[0]] = encode_code_points(words, len(_START))
    attributes[:, _VOWELS[0] : _FIRST_VOWEL] = encode_code_points(
        [word_vowels[::-1] for word_vowels in vowels], len(_VOWELS)
    )
    attributes[:, _FIRST_VOWEL:_SYLLABLES] = encode_code_points(vowels, 1)
    attributes[:, _SYLLABLES] = [*map(len, vowels)]
    attributes[:, _LENGTH] = [*map(len, words)]
    counts = attributes[:, _SYLLABLES:_CAPITAL]
    np.minimum(counts, _MAX_COUNTS, out=counts)
    attributes[:, _CAPITAL] = [lemma[:1].isupper() for lemma in lemmas]
    attributes[:, _SHAPE[0] : _CONSTANT] = alphabet.kinds.take(
        attributes[:, : len(_SHAPE)], mode="clip"
    )
    return attributes @ _MULTIPLIERS


def encode_code_points(texts: Sequence[str], length: int) -> NDArray[np.uint32]:
    """Return (texts, length): each text's first code points, padded with zeros."""
    return np.array(texts, f"U{length}").view(np.uint32).reshape(len(texts), length)


def find_hashes(table: NDArray[np.uint64], hashes: NDArray[np.uint64]) -> NDArray[np.intp]:
    """Return each hash's index in the sorted table, or -1."""
    if not len(table):
        return np.full(hashes.shape, -1)
    # Column by column, sorted lemmas repeat their hashes, which `searchsorted` exploits.
    positions = table.searchsorted(hashes.T).T
    return np.where(table.take(positions, mode="clip") == hashes, positions, -1)
