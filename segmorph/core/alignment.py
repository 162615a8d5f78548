"""String alignment: edits of a word's prefix and suffix, and matching blocks."""

import unicodedata
from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple


class Edit(NamedTuple):
    """A replacement of a word's prefix and suffix, applicable to other words that have them."""

    old_head: str
    new_head: str
    old_tail: str
    new_tail: str

    def fits(self, word: str) -> bool:
        return (
            word.endswith(self.old_tail)
            and word.startswith(self.old_head)
            and len(word) >= len(self.old_head) + len(self.old_tail)
        )

    def apply(self, word: str) -> str:
        kept = word[len(self.old_head) : len(word) - len(self.old_tail)]
        return self.new_head + kept + self.new_tail


def get_common_prefix_length(first: str, second: str) -> int:
    if second.startswith(first):
        return len(first)
    length = 0
    for first_letter, second_letter in zip(first, second, strict=False):
        if first_letter != second_letter:
            break
        length += 1
    return length


def get_common_suffix_length(first: str, second: str) -> int:
    return get_common_prefix_length(first[::-1], second[::-1])


def find_edit(lemma: str, form: str) -> Edit:
    """Return the edit that keeps the longest substring of `lemma`.

    >>> find_edit("kočka", "koček")
    Edit(old_head='', new_head='', old_tail='ka', new_tail='ek')
    >>> find_edit("sagen", "gesagt").apply("fragen")
    'gefragt'
    """
    start = form_start = 0
    size = get_common_prefix_length(lemma, form)
    if 2 * size < len(lemma):
        match = find_longest_match(lemma, form)
        # A shared beginning is better evidence of the stem than a slightly longer match elsewhere.
        if match[2] > (size + 2 if size else 1):
            start, form_start, size = match
    return Edit(lemma[:start], form[:form_start], lemma[start + size :], form[form_start + size :])


def find_longest_match(
    source: Sequence[Hashable], target: Sequence[Hashable]
) -> tuple[int, int, int]:
    """Return (source start, target start, length) of the longest common substring."""
    return SequenceMatcher(None, source, target, autojunk=False).find_longest_match()


def find_levenshtein_blocks(source: str, target: str) -> list[tuple[int, int, int]]:
    """Like `find_matching_blocks`, but for the minimum edit distance alignment."""
    from rapidfuzz.distance import Levenshtein

    runs = Levenshtein.editops(source, target).as_matching_blocks()
    return [(run.a, run.b, run.size) for run in runs]


def get_lcs_length(first: str, second: str) -> int:
    """Return the length of the longest common subsequence, after NFD."""
    from rapidfuzz.distance import LCSseq

    return LCSseq.similarity(nfd(first), nfd(second))


@lru_cache(maxsize=1 << 17)
def find_matching_blocks(source: str, target: str) -> tuple[tuple[int, int, int], ...]:
    """Return (source start, target start, length) of matching blocks, favouring long ones.

    The last run is empty, and sits at the end of both strings.
    """
    return tuple(SequenceMatcher(None, source, target, autojunk=False).get_matching_blocks())


def find_replacements(source: str, target: str) -> tuple[tuple[str, str], ...]:
    """Return the (old, new) replacements from `source` to `target`, left to right.

    >>> find_replacements("žena|ou", "ženou")
    (('a|', ''),)
    """
    replacements = []
    source_offset = target_offset = 0
    for source_start, target_start, size in find_matching_blocks(source, target):
        if (source_start, target_start) != (source_offset, target_offset):
            replacements.append(
                (source[source_offset:source_start], target[target_offset:target_start])
            )
        source_offset, target_offset = source_start + size, target_start + size
    return tuple(replacements)


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def nfd(text: str) -> str:
    return unicodedata.normalize("NFD", text)
