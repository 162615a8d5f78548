"""A word list: whether a form occurs in text, and how often. NumPy is imported on first use."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from math import log10
from operator import itemgetter, sub
from typing import TYPE_CHECKING, Self

from segmorph.core.alignment import nfc
from segmorph.core.words import remove_accents

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from segmorph.core.hashing import Hashes
    from segmorph.core.word_index import ArrayLoader, WordIndex

LogFrequencies = dict[str, float]  # log frequency by case-folded word

_CACHE_SIZE = 1 << 14
_MIN_BATCH_SIZE = 20  # fewer forms are looked up faster one by one


class WordList:
    """Scores forms by log frequency: 0 if absent, 1 for the rarest, plus 1 per tenfold count."""

    def __init__(
        self,
        read: Callable[[], LogFrequencies],
        fold: Callable[[str], str] = str.casefold,
        load_array: "ArrayLoader | None" = None,
    ) -> None:
        """Nothing is read until the first look-up.

        Args:
            read: Returns the whole list. It is not called if `load_array` has the index.
            fold: The case folding that the list's words have undergone.
            load_array: Storage for the index; without it the index is built in memory.
        """
        self.read, self.fold, self._load_array = read, fold, load_array
        self._cache: LogFrequencies = {}

    @classmethod
    def from_counts(cls, counts: Mapping[str, float]) -> Self:
        """Build a list from the counts of case-folded words.

        >>> words = WordList.from_counts({"cat": 200, "ox": 2})
        >>> words.get_log_frequency("Cat"), words.get_log_frequency("dog")
        (3.0, 0.0)
        """
        return cls(partial(dict, convert_counts(dict(counts))))

    @cached_property
    def log_frequencies(self) -> LogFrequencies:
        """The whole list as a dict. Look-ups don't need it."""
        return self.read()

    @cached_property
    def index(self) -> "WordIndex":
        from segmorph.core.word_index import WordIndex

        return WordIndex(
            self.read if self._load_array else lambda: self.log_frequencies, self._load_array
        )

    @property
    def has_counts(self) -> bool:
        return self.index.has_counts

    @property
    def has_names(self) -> bool:
        """Whether names keep their capital, as in Hunspell: *Uzla* says nothing of *uzel*."""
        return self.index.has_names

    def get_log_frequency(self, form: str) -> float:
        if (value := self._cache.get(form)) is None:
            index, folded = self.index, self.fold(form)
            value = index.get_log_frequency(folded)
            if index.has_names and not value and not form.islower():
                value = index.get_log_frequency(folded.capitalize())
            if len(self._cache) >= _CACHE_SIZE:
                self._cache.clear()
            self._cache[form] = value
        return value

    def get_log_frequencies(self, forms: Sequence[str]) -> "NDArray[np.float64]":
        """Return the log frequency of each of `forms`, which need not be in NFC."""
        folded = self._fold_all(forms)
        values = self.index.get_log_frequencies(folded)
        if self.has_names:
            names = [row for row, form in enumerate(forms) if not (form.islower() or values[row])]
            values[names] = self.index.get_log_frequencies(
                [folded[row].capitalize() for row in names]
            )
        return values

    def list_log_frequencies(self, forms: Sequence[str]) -> list[float]:
        if len(forms) < _MIN_BATCH_SIZE:
            return [self.get_log_frequency(nfc(form)) for form in forms]
        values: list[float] = self.get_log_frequencies(forms).tolist()
        return values

    def hash_parts(
        self, texts: Sequence[str], capitalize: bool = False
    ) -> tuple["Hashes", "Hashes"]:
        """Hash stems or endings after case folding, for `get_log_frequencies_by_hash`.

        Args:
            texts: The stems or the endings.
            capitalize: Hash each text as the start of a name; see `has_names`.

        Returns:
            Each text's hash and power. A form's hash is ``stem_hash * ending_power + ending_hash``.
        """
        from segmorph.core.hashing import get_hash_powers, hash_words

        folded = self._fold_all(texts)
        folded = [*map(str.capitalize, folded)] if capitalize else folded
        return hash_words(folded), get_hash_powers([*map(len, folded)])

    def get_log_frequencies_by_hash(self, hashes: "Hashes") -> "NDArray[np.float32]":
        """Return the log frequencies for an array, of any shape, of case-folded forms' hashes."""
        return self.index.get_log_frequencies_by_hash(hashes)

    def list_accented(self, unaccented: str) -> list[str]:
        """Return the accented words that reduce to `unaccented`, most frequent first."""
        return [word for _, word, _ in self.compare_accented([unaccented])]

    def compare_accented(self, forms: Sequence[str]) -> list[tuple[str, str, float]]:
        """List (form, word of its `list_accented`, the word's log frequency minus the form's)."""
        folded = self._fold_all(forms)
        pairs = [
            (forms[row], word)
            for row, word in sorted({*self.index.find_accented(folded)})
            if remove_accents(word) == folded[row]
        ]
        values = self.list_log_frequencies([text for pair in pairs for text in pair])
        gains = map(sub, values[1::2], values[::2])
        triples = [(*pair, gain) for pair, gain in zip(pairs, gains, strict=True)]
        return sorted(triples, key=itemgetter(2), reverse=True)

    def _fold_all(self, texts: Sequence[str]) -> list[str]:
        folded = self.fold(nfc("\n".join(texts))).split("\n")
        return folded if len(folded) == len(texts) else [self.fold(nfc(text)) for text in texts]

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        # A worker on another machine has wordfreq's lists, but not the user's file.
        if self.fold is str.casefold:
            return type(self), (partial(dict, self.log_frequencies),)
        return type(self), (self.read, self.fold, self._load_array)


def convert_counts(counts: dict[str, float]) -> LogFrequencies:
    """Convert `counts` to log frequencies in place, since a copy would double the memory."""
    min_count = min(filter(None, counts.values()), default=1)
    # Words with equal counts share one float object.
    by_count = {n: round(1 + log10(n / min_count), 2) for n in set(counts.values()) if n}
    for word in [word for word, count in counts.items() if not count]:
        del counts[word]
    for word, count in counts.items():
        counts[word] = by_count[count]
    return counts
