"""Results cached by token: a list of people has few distinct first names and surnames."""

from collections.abc import Hashable
from typing import Generic, TypeVar

First = TypeVar("First")
Rest = TypeVar("Rest")

_MAX_ENTRIES = 1 << 17

# The first word with the request's tags, hints and leniency; and the text after the first space.
TokenKey = tuple[tuple[str, str, str, bool], str]


class TokenCache(Generic[First, Rest]):
    """Holds the two parts of a result for phrases that have a `Phrase.first_word_class`."""

    def __init__(self) -> None:
        self._first_words: dict[Hashable, tuple[First, dict[str, Rest]]] = {}
        self._rests_by_class: dict[Hashable, dict[str, Rest]] = {}
        self._entry_count = 0

    def find(self, key: TokenKey) -> tuple[First, Rest] | None:
        """Return the results for the first word and for the rest, if both are cached."""
        if (entry := self._first_words.get(key[0])) and (rest := entry[1].get(key[1])):
            return entry[0], rest
        return None

    def store(self, key: TokenKey, word_class: Hashable, first: First, rest: Rest) -> None:
        if self._entry_count >= _MAX_ENTRIES:
            self._first_words, self._rests_by_class, self._entry_count = {}, {}, 0
        rests = self._rests_by_class.setdefault((word_class, *key[0][1:]), {})
        self._entry_count += (key[1] not in rests) + (key[0] not in self._first_words)
        rests[key[1]] = rest
        self._first_words[key[0]] = first, rests
