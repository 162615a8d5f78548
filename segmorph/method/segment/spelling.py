"""Script-independent letter normalization, and vowel detection."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import groupby, pairwise

import numpy as np

from segmorph.core.alignment import nfd

_HANGUL = re.compile("[가-힣]+")
_MAX_LETTERS = 200


def split_letters(text: str, split_accents: bool = False) -> str:
    """Normalize NFC text so that an affix is a substring; NFC is the inverse.

    Hangul syllables become their letters. A consonant's own marks (shadda, dagesh) move before
    its vowel marks, which have the lower combining classes and often begin a suffix.
    """
    if text.isascii():
        return text
    text = nfd(text) if split_accents else _HANGUL.sub(lambda match: nfd(match[0]), text)
    if text.isalpha():
        return text
    runs = groupby(text, key=lambda letter: unicodedata.combining(letter) > 0)
    return "".join(
        letter for _, run in runs for letter in sorted(run, key=unicodedata.combining, reverse=True)
    )


def find_vowels(words: Iterable[str]) -> str:
    """Return the vowels, by spectral bipartition of the letter adjacency graph."""
    pairs = Counter(pair for word in words for pair in pairwise(word.lower()))
    totals = Counter[str]()
    for pair, count in pairs.items():
        if pair[0] != pair[1] and all(unicodedata.category(letter)[0] in "LM" for letter in pair):
            totals.update(dict.fromkeys(pair, count))
    letters = [letter for letter, _ in totals.most_common(_MAX_LETTERS)]
    if not letters:
        return ""
    counts = np.array([[pairs[a, b] + pairs[b, a] for b in letters] for a in letters], float)
    np.fill_diagonal(counts, 0)
    scale = np.sqrt(counts.sum(axis=1) + 1)
    side = np.linalg.eigh(counts / np.outer(scale, scale)).eigenvectors[:, 0] > 0
    # Vowels are the side with fewer letters, not counting rare ones.
    if scale[side].sum() > scale[~side].sum():
        side = ~side
    return "".join(sorted(letter for letter, vowel in zip(letters, side, strict=True) if vowel))


class Alphabet:
    """A language's vowels, and the views of a word that depend on them."""

    def __init__(self, vowels: str) -> None:
        self.vowels = vowels
        self._blank_vowels = str.maketrans(dict.fromkeys(vowels, "\0"))
        self._shapes = defaultdict(lambda: "C", str.maketrans(dict.fromkeys(vowels, "V")))
        self._only_vowels = defaultdict[int, int | None](
            lambda: None, {ord(vowel): ord(vowel) for vowel in vowels}
        )
        # By code point: 0 for no letter, 1 for a consonant, 2 for a vowel. The last stands for all.
        self.kinds = np.ones(max(map(ord, vowels), default=0) + 2, np.uint8)
        self.kinds[[*map(ord, vowels)]], self.kinds[0] = 2, 0

    def mask_vowels(self, text: str) -> str:
        """Replace every vowel by NUL, so that harmonic variants are equal."""
        return text.translate(self._blank_vowels)

    def extract_vowels(self, text: str) -> str:
        return text.translate(self._only_vowels)

    def get_shape(self, text: str) -> str:
        return text.translate(self._shapes)
