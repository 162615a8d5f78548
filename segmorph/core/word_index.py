"""The arrays behind a word list: log frequencies by hash, and words by unaccented spelling."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import filterfalse
from typing import Any

import numpy as np
from numpy.typing import NDArray

from segmorph.core.hashing import MAX_VALUE, Hashes, HashTable, hash_word, hash_words
from segmorph.core.words import MAX_WORD_LENGTH, remove_accents

# Returns the index array of that name from storage, or else from the given builder.
ArrayLoader = Callable[[str, Callable[[], NDArray[Any]]], NDArray[Any]]

_SCALE = 100  # log frequencies are stored in hundredths
_HAS_COUNTS, _HAS_NAMES = 1, 2  # flags in the last element of the array "frequencies"
_OFFSET_MASK = (1 << 32) - 1
_BLOCK_SIZE = 1 << 15  # words


class WordIndex:
    """Each array is loaded or built on first use. All words are case-folded already."""

    def __init__(
        self, read: Callable[[], dict[str, float]], load_array: ArrayLoader | None
    ) -> None:
        self._read = read
        self._load_array: ArrayLoader = load_array or (lambda _, build: build())
        self.frequencies = self._load_array("frequencies", self._build_frequencies)
        self._table = HashTable(self.frequencies[:-1])
        flags = int(self.frequencies[-1])
        self.has_counts, self.has_names = bool(flags & _HAS_COUNTS), bool(flags & _HAS_NAMES)

    def get_log_frequency(self, word: str) -> float:
        return self._table.get_value(hash_word(word)) / _SCALE

    def get_log_frequencies(self, words: Sequence[str]) -> NDArray[np.float64]:
        return self._table.get_values(hash_words(words)) / np.float64(_SCALE)

    def get_log_frequencies_by_hash(self, hashes: Hashes) -> NDArray[np.float32]:
        log_frequencies = self._table.get_values(hashes).astype(np.float32)
        log_frequencies /= _SCALE
        return log_frequencies

    def find_accented(self, unaccented: Sequence[str]) -> Iterator[tuple[int, str]]:
        """Yield (index, non-ASCII word) if the word without accents has that item's 32-bit hash."""
        keys, text = self._accent_index
        prefixes = hash_words(unaccented) << np.uint64(32)
        starts, ends = keys.searchsorted([prefixes, prefixes | np.uint64(_OFFSET_MASK)])
        for row in np.flatnonzero(starts < ends).tolist():
            for key in keys[starts[row] : ends[row]].tolist():
                line = text[key & _OFFSET_MASK :][: 4 * MAX_WORD_LENGTH].tobytes()
                yield row, line.partition(b"\n")[0].decode(errors="replace")

    @cached_property
    def _accent_index(self) -> tuple[Hashes, NDArray[np.uint8]]:
        array = self._load_array("accents", self._build_accents)
        text_start = 1 + int(array[0])
        return array[1:text_start], array[text_start:].view(np.uint8)

    def _build_frequencies(self) -> NDArray[Any]:
        log_frequencies = self._read()
        words = [*log_frequencies]
        values = np.fromiter(log_frequencies.values(), float, len(words)) * _SCALE
        entries = HashTable.build_entries(hash_words(words), values.round().clip(1, MAX_VALUE))
        text = "".join(words)
        flags = _HAS_COUNTS * (values > _SCALE).any() + _HAS_NAMES * (text != text.lower())
        return np.append(entries, np.uint64(flags))

    def _build_accents(self) -> NDArray[Any]:
        """Pack the word count, the sorted keys ``hash << 32 | text offset``, and the UTF-8 text."""
        words = [word for word in filterfalse(str.isascii, self._read()) if "\n" not in word]
        hashes = np.empty(len(words), np.uint64)
        for start in range(0, len(words), _BLOCK_SIZE):
            block = remove_accents("\n".join(words[start : start + _BLOCK_SIZE]))
            hashes[start : start + _BLOCK_SIZE] = hash_words(block.split("\n"))
        encoded = "\n".join(["", *words]).encode(errors="replace")
        offsets = np.flatnonzero(np.frombuffer(encoded, np.uint8) == ord("\n")) + 1
        keys = np.sort(hashes << 32 | offsets.astype(np.uint64))
        text = np.frombuffer(encoded + b"\n" * (8 - len(encoded) % 8), np.uint64)
        return np.concatenate([np.array([len(keys)], np.uint64), keys, text])
