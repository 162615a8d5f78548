"""Unseen cells by analogy: if *nina-* is to *nili-* as *tuna-* is to *tuli-*, so are their tags.

An edit is reduced to the letters that it adds and removes, so the segmentation need not be right.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2s

import numpy as np
from numpy.typing import NDArray

from segmorph.core.alignment import Edit
from segmorph.core.tags import Tagset, get_dimension

MAX_EXAMPLES = 300  # pairs of a cell and an edit
MAX_TWO_STEP_EXAMPLES = 60  # with more, one step reaches most cells, and two are slow
STEP_COUNT = 24  # the most frequent differences, which a second step may take
CELL_COUNT = 3


class CellAnalogy:
    def __init__(self, examples: Iterable[tuple[Tagset, Edit]]) -> None:
        """`examples` are of one part of speech, the most frequent first."""
        distinct = dict.fromkeys(
            (cell, _hash_change(old_head + old_tail, new_head + new_tail))
            for cell, (old_head, new_head, old_tail, new_tail) in examples
        )
        selected = [*distinct][:MAX_EXAMPLES]
        self._cells = [cell for cell, _ in selected]
        self._hashes = np.array([value for _, value in selected], np.int64)
        differences = (self._hashes - self._hashes[:, None]).ravel()  # by (base, other)
        self._pair_ids = differences.argsort(kind="stable")
        self._differences = differences[self._pair_ids]
        values, counts = np.unique(differences[differences != 0], return_counts=True)
        step_count = STEP_COUNT if len(selected) <= MAX_TWO_STEP_EXAMPLES else 0
        self._frequent_differences = values[(-counts).argsort(kind="stable")[:step_count]]

    def find_cells(self, lemma: str, form: str, two_steps: bool) -> list[Tagset]:
        """Return the cells that the most proportions give to the lower-case `form` of `lemma`.

        With `two_steps`, few examples may also derive it through another unseen cell.
        """
        target = _hash_change(lemma, form)
        votes = Counter(self._derive_cells(self._cells, target - self._hashes))
        for step in self._frequent_differences if two_steps else ():
            cells = [*dict.fromkeys(self._derive_cells(self._cells, target - step - self._hashes))]
            votes.update(self._derive_cells(cells, np.full(len(cells), step)))
        return [cell for cell, _ in votes.most_common(CELL_COUNT)]

    def _derive_cells(
        self, sources: Sequence[Tagset], differences: NDArray[np.int64]
    ) -> Iterator[Tagset]:
        """Change each source as does each pair of examples with the corresponding difference."""
        starts, ends = self._differences.searchsorted([differences, differences + 1])
        for row in np.flatnonzero((starts < ends) & (differences != 0)).tolist():
            for pair_id in self._pair_ids[starts[row] : ends[row]].tolist():
                base, other = map(self._cells.__getitem__, divmod(pair_id, len(self._cells)))
                source, dropped, added = sources[row], base - other, other - base
                if dropped <= source and added.isdisjoint(source):
                    dimensions = {*map(get_dimension, kept := source - dropped)} - {None}
                    if dimensions.isdisjoint(map(get_dimension, added)):
                        yield kept | added


def _hash_change(old: str, new: str) -> int:
    """Return a hash of the letter counts of `new` minus those of `old`. Such hashes add up."""
    return sum(map(_hash_letter, new)) - sum(map(_hash_letter, old))


def _hash_letter(letter: str) -> int:
    return int.from_bytes(blake2s(letter.encode(), digest_size=5).digest())
