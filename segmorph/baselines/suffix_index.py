"""Finding, in each cell, the lemmas that share the longest suffix with a query."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from segmorph.core.system import StateDict
from segmorph.core.tags import Tagset

Pair = Sequence[str]  # a lemma and its form
# Maps a lemma, its form and a suffix length to the replacements of that suffix.
Rewrite = Callable[[str, str, int], list[str]]


def build_suffix_index(pairs: Iterable[tuple[Tagset, str, str]]) -> dict[str, Any]:
    """The parts of `SuffixIndex`: each cell's lemmas and forms, in retrograde order."""
    cells: dict[Tagset, list[Pair]] = defaultdict(list)
    for cell, lemma, form in pairs:
        cells[cell].append((lemma, form))
    state_dict = {
        f"pairs/{index}": sorted(cell_pairs, key=lambda pair: (pair[0][::-1], pair[1]))
        for index, cell_pairs in enumerate(cells.values())
    }
    return {"cells": [sorted(cell) for cell in cells], **state_dict}


class SuffixIndex:
    """A retrograde dictionary. Cells are loaded, and suffixes' votes counted, on first use."""

    def __init__(self, state_dict: StateDict, rewrite: Rewrite):
        self._parts = state_dict
        self._rewrite = rewrite
        self.cell_indices = {
            frozenset(cell): index for index, cell in enumerate(state_dict["cells"])
        }
        self._pairs: dict[Tagset, list[Pair]] = {}
        self._votes: dict[tuple[Tagset, str], Counter[str]] = {}

    def inflect(self, lemma: str, cell: Tagset) -> list[tuple[str, int]]:
        """The forms that the lemmas of the longest common ending suggest, and their votes."""
        if cell not in self.cell_indices:
            return []
        if cell not in self._pairs:
            self._pairs[cell] = self._parts[f"pairs/{self.cell_indices[cell]}"]
        for stem_length in range(len(lemma) + 1):
            if votes := self._count_votes(cell, lemma[stem_length:]):
                return [
                    (lemma[:stem_length] + ending, count) for ending, count in votes.most_common()
                ]
        return []

    def _count_votes(self, cell: Tagset, ending: str) -> Counter[str] | None:
        if (cell, ending) not in self._votes:
            pairs, size = self._pairs[cell], len(ending)

            def get_reversed_suffix(pair: Pair) -> str:
                return pair[0][: -size - 1 : -1]

            start = bisect_left(pairs, ending[::-1], key=get_reversed_suffix)
            if start == len(pairs) or not pairs[start][0].endswith(ending):
                return None  # not cached, or memory would grow with every new word
            matches = pairs[
                start : bisect_right(pairs, ending[::-1], start, key=get_reversed_suffix)
            ]
            endings = (new for lemma, form in matches for new in self._rewrite(lemma, form, size))
            self._votes[cell, ending] = Counter(endings)
        return self._votes[cell, ending]
