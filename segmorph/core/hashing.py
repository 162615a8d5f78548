"""Polynomial string hashes in NumPy arrays, and a hash table that can be memory-mapped.

All arithmetic is modulo 2**64, so a concatenation is hashed without building the string::

    hash(stem + ending) == hash(stem) * BASE ** len(ending) + hash(ending)
"""

from collections.abc import Sequence
from itertools import accumulate, repeat
from operator import mul

import numpy as np
from numpy.typing import ArrayLike, NDArray

Hashes = NDArray[np.uint64]

BASE = 0xD6E8FEB86659FD93
VALUE_BITS = 12  # of a table entry; the other 52 identify the key
MAX_VALUE = (1 << VALUE_BITS) - 1

_MASK = (1 << 64) - 1
_MIXER = 0x9E3779B97F4A7C15  # moves the last character's bits into the slot index
_POWERS = [*accumulate(repeat(BASE, 255), lambda power, base: power * base & _MASK, initial=1)]
_BLOCK_SIZE = 1 << 15  # items processed at a time, so that temporary arrays stay in the CPU cache


def hash_word(text: str) -> int:
    """Return the hash of one string, equal to its element of `hash_words`."""
    powers = _POWERS if len(text) <= len(_POWERS) else get_hash_powers(range(len(text))).tolist()
    return sum(map(mul, map(ord, reversed(text)), powers)) & _MASK


def hash_words(texts: Sequence[str]) -> Hashes:
    """Return the hash of each string's code points.

    >>> stem, ending, form = hash_words(["bot", "ami", "botami"])[:, None]
    >>> bool(stem * get_hash_powers([3]) + ending == form)
    True
    """
    hashes = np.empty(len(texts), np.uint64)
    for start in range(0, len(texts), _BLOCK_SIZE):
        block = texts[start : start + _BLOCK_SIZE]
        lengths = np.fromiter(map(len, block), np.intp, len(block))
        hashes[start : start + len(block)] = hash_code_points(encode_text("".join(block)), lengths)
    return hashes


def encode_text(text: str) -> NDArray[np.uint32]:
    """Return the code points of `text`."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def hash_code_points(code_points: NDArray[np.uint32], lengths: NDArray[np.intp]) -> Hashes:
    """Hash consecutive strings, given their concatenated `code_points` and their `lengths`."""
    ends = lengths.cumsum()
    exponents = ends.repeat(lengths) - np.arange(1, len(code_points) + 1)
    sums = np.zeros(len(code_points) + 1, np.uint64)
    np.cumsum(get_hash_powers(exponents) * code_points, out=sums[1:])
    hashes: Hashes = sums[ends] - sums[ends - lengths]
    return hashes


def get_hash_powers(lengths: ArrayLike) -> Hashes:
    """Return ``BASE ** length`` for each of `lengths`."""
    exponents = np.asarray(lengths, np.intp)
    factors = np.full(exponents.max(initial=0) + 1, BASE, np.uint64)
    factors[0] = 1
    return factors.cumprod().take(exponents)


class HashTable:
    """An immutable map from hashes to integers from 1 to `MAX_VALUE`; an absent key gives 0.

    `entries` is one array in ascending order, with linear probing. An entry packs the high bits of
    the mixed hash with the value. An empty slot has all key bits set, so it ends every probe.
    """

    def __init__(self, entries: Hashes) -> None:
        self.entries = entries
        self._shift = 65 - (len(entries) - 1).bit_length()
        self._view = entries.data

    @staticmethod
    def build_entries(hashes: Hashes, values: NDArray[np.integer]) -> Hashes:
        """Return the array that maps each of the distinct `hashes` to its element of `values`."""
        slot_bits = max(2 * len(hashes), 2).bit_length()
        packed = (hashes * np.uint64(_MIXER)) & np.uint64(_MASK ^ MAX_VALUE)
        packed |= values.astype(np.uint64)
        packed.sort()
        ranks = np.arange(len(packed))
        slots = np.maximum.accumulate((packed >> (64 - slot_bits)).astype(np.intp) - ranks) + ranks
        size = max(1 << slot_bits, slots.max(initial=0) + 1) + 1
        entries = np.full(size, _MASK ^ MAX_VALUE, np.uint64)
        entries[slots] = packed
        return entries

    def get_value(self, hash_value: int) -> int:
        key = hash_value * _MIXER & (_MASK ^ MAX_VALUE)
        slot = key >> self._shift
        while (entry := self._view[slot]) < key:
            slot += 1
        return entry - key if entry - key <= MAX_VALUE else 0

    def get_values(self, hashes: Hashes) -> NDArray[np.uint16]:
        """Look up an array of any shape."""
        flat_hashes, values = hashes.ravel(), np.empty(hashes.size, np.uint16)
        for start in range(0, hashes.size, _BLOCK_SIZE):
            keys = flat_hashes[start : start + _BLOCK_SIZE] * np.uint64(_MIXER)
            keys &= np.uint64(_MASK ^ MAX_VALUE)
            slots = (keys >> self._shift).view(np.int64)
            entries = self.entries.take(slots)
            pending, step = np.flatnonzero(entries < keys), 1
            while len(pending):
                entries[pending] = probed = self.entries.take(slots[pending] + step)
                pending, step = pending[probed < keys[pending]], step + 1
            entries -= keys
            values[start : start + _BLOCK_SIZE] = entries * (entries <= MAX_VALUE)
        return values.reshape(hashes.shape)
