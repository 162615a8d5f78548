"""Edit probabilities conditioned on a word's suffix, with backoff to shorter suffixes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from segmorph.core.alignment import Edit

_NO_EDIT = Edit("", "", "", "")
_MIN_BACKOFF_MASS = 0.02


def list_suffixes(word: str, max_length: int) -> list[str]:
    return [word[len(word) - length :] for length in range(min(len(word), max_length) + 1)]


class EditTable:
    """Witten-Bell smoothing: a context with more distinct edits backs off more."""

    def __init__(
        self,
        edits: Iterable[tuple[str, Edit]],
        list_contexts: Callable[[str], list[str]],
        backoff_weight: float,
    ) -> None:
        # Shortest context first.
        self._list_contexts = list_contexts
        self._backoff_weight = backoff_weight
        self._counts: dict[str, Counter[Edit]] = defaultdict(Counter)
        self.backoff_contexts: dict[str, str] = {}
        for word, edit in edits:
            word_contexts = list_contexts(word)
            self.backoff_contexts.update(zip(word_contexts[1:], word_contexts, strict=False))
            for context in word_contexts:
                self._counts[context][edit] += 1

    def get_probabilities(self, word: str, without: Edit | None = None) -> dict[Edit, float]:
        """Return edit probabilities; their sum is lower for a word with rarer contexts.

        `without` is an edit to subtract once from the counts, for leave-one-out estimates.
        """
        probabilities: dict[Edit, float] = defaultdict(float)
        remaining_mass = 1.0
        for context in reversed(self._list_contexts(word)):
            shares, backoff_mass = self._estimate(context, word, without)
            for edit, share in shares.items():
                probabilities[edit] += remaining_mass * share
            if (remaining_mass := remaining_mass * backoff_mass) < _MIN_BACKOFF_MASS:
                break
        return probabilities

    def iterate_contexts(self) -> Iterator[tuple[str, dict[Edit, float]]]:
        """Yield each context's probabilities, shorter contexts first. The base is no edit."""
        by_context: dict[str, dict[Edit, float]] = {}
        for context in self._counts:
            shares, backoff_mass = self._estimate(context, context)
            shorter = by_context[self.backoff_contexts[context]] if context else {_NO_EDIT: 1.0}
            by_context[context] = {
                edit: backoff_mass * probability for edit, probability in shorter.items()
            }
            for edit, share in shares.items():
                by_context[context][edit] = by_context[context].get(edit, 0) + share
            yield context, by_context[context]

    def _estimate(
        self, ending: str, word: str, without: Edit | None = None
    ) -> tuple[dict[Edit, float], float]:
        counts = self._counts.get(ending) or Counter()
        fitting = {edit: count for edit, count in counts.items() if edit.fits(word)}
        if without in fitting:
            fitting[without] -= 1
            if not fitting[without]:
                del fitting[without]
        backoff_mass = self._backoff_weight * max(len(fitting), 1)
        total = sum(fitting.values()) + backoff_mass
        return {edit: count / total for edit, count in fitting.items()}, backoff_mass / total


class SuffixEditTable:
    """An `EditTable` over plain suffixes, cached by the longest known suffix."""

    def __init__(
        self, edits: Sequence[tuple[str, Edit]], max_length: int, backoff_weight: float
    ) -> None:
        self._table = EditTable(
            edits, partial(list_suffixes, max_length=max_length), backoff_weight
        )
        distinct = {edit for _, edit in edits}
        tails = (list_suffixes(edit.old_tail, len(edit.old_tail)) for edit in distinct)
        self._endings = set(self._table.backoff_contexts).union(*tails)
        self._heads = tuple({edit.old_head for edit in distinct} - {""})
        self._cache: dict[str, dict[Edit, float]] = {}

    def __call__(self, word: str) -> dict[Edit, float]:
        if word.startswith(self._heads):
            return self._table.get_probabilities(word)
        start = len(word)
        while start and word[start - 1 :] in self._endings:
            start -= 1
        if (probabilities := self._cache.get(word[start:])) is None:
            probabilities = self._cache[word[start:]] = self._table.get_probabilities(word)
        return probabilities
