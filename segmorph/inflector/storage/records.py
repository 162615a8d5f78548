"""Tries, integer arrays and JSON records that are read in place from a buffer, without NumPy."""

import json
from array import array
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import Any, TypeVar

import marisa_trie

Buffer = bytes | memoryview
T = TypeVar("T")

_encode_json = json.JSONEncoder(separators=(",", ":")).encode


class MappedTrie(marisa_trie.Trie):  # type: ignore[misc]
    """A trie over `buffer`. It holds a reference to the buffer, which `Trie.map` does not."""

    def __init__(self, buffer: Buffer) -> None:
        super().__init__()
        self._buffer = buffer
        self.map(buffer)


def build_trie(keys: Iterable[str]) -> marisa_trie.Trie:
    return marisa_trie.Trie(keys, num_tries=2)  # look-ups are faster than with the default of 3


def pack_integers(values: Iterable[int]) -> bytes:
    return array("i", values).tobytes()


def view_integers(buffer: Buffer) -> Sequence[int]:
    return memoryview(buffer).cast("i")


def pack_records(records: Iterable[Any]) -> bytes:
    """Pack the record count, each record's offset, and the records as comma-separated JSON."""
    texts = [*map(_encode_json, records)]
    offsets = accumulate((len(text) + 1 for text in texts), initial=0)
    return pack_integers([len(texts), *offsets]) + ",".join(texts).encode()


class RecordTable(dict[int, T]):
    """The records of `pack_records` by index. Each is decoded on its first look-up."""

    def __init__(self, buffer: Buffer, decode: Callable[[Any], T]) -> None:
        view = memoryview(buffer)
        text_start = 4 * (view_integers(view[:4])[0] + 2)
        self._offsets, self._text = view_integers(view[4:text_start]), view[text_start:]
        self._decode = decode

    def __missing__(self, index: int) -> T:
        text = str(self._text[self._offsets[index] : self._offsets[index + 1] - 1], "ascii")
        record = self[index] = self._decode(json.loads(text))
        return record

    def cache_all(self) -> None:
        self.update(enumerate(self.decode_all()))

    def decode_all(self) -> list[T]:
        """Return every record, without caching any."""
        return [*map(self._decode, json.loads(f"[{str(self._text, 'ascii')}]"))]


class Interner(dict[T, int]):
    """Gives each new key the next id, so that iteration lists the keys by id."""

    def __missing__(self, key: T) -> int:
        new_id = self[key] = len(self)
        return new_id
