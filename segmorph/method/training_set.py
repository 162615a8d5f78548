"""The training rows with their segments, and the global segment order."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from itertools import compress
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from segmorph.core.alignment import find_edit
from segmorph.core.examples import Segmentation
from segmorph.core.system import Row
from segmorph.method.order import Order
from segmorph.method.segment.atoms import convert_to_atoms, convert_to_tags, get_atoms
from segmorph.method.segment.exponents import Exponent, align_exponent
from segmorph.method.segment.segmentation import segment_rows
from segmorph.method.segment.spelling import Alphabet

MAX_ROWS = 30_000  # sampled for segment induction, plus one per unsampled kind
RARITY_EXPONENT = 0.4  # a row's sampling weight is its kind's size to this negative power


class TrainingSet(NamedTuple):
    """Rows of one *kind* have the same cell and edit, and the same letter before the edit."""

    exponents: list[Exponent | None]  # of every row: its segments in atoms, and its stem's edit
    sample: list[Row]  # by falling priority, which favours rare kinds
    segmented: list[Row]  # the sample in atoms, with segments
    endings: dict[str, list[str]]
    order: Order

    @classmethod
    def from_rows(cls, rows: Sequence[Row], alphabet: Alphabet, seed: int) -> Self:
        existing = [row for row in rows if row.form is not None]
        kinds = _assign_kinds(existing)
        priorities = np.random.default_rng(seed).exponential(size=len(existing))
        chosen = np.argsort(priorities * np.bincount(kinds)[kinds] ** RARITY_EXPONENT)[:MAX_ROWS]
        first_indices = np.unique(kinds, return_index=True)[1]
        indices = np.union1d(chosen, first_indices).tolist()
        atomic = {index: _convert_row_to_atoms(existing[index]) for index in indices}
        segmentations, endings = segment_rows([*atomic.values()], alphabet)
        segments = dict(zip(indices, segmentations, strict=True))
        counts = Counter[Segmentation]()
        for first, size in zip(first_indices.tolist(), np.bincount(kinds).tolist(), strict=True):
            counts[segments[first]] += size
        order = Order.fit(counts)
        fuse = cache(order.fuse)

        def make_exponent(row: Row, first: int) -> Exponent:
            edit = find_edit(row.lemma, row.form or "")
            return align_exponent(row.lemma, edit, fuse(segments[first]))

        shared = [make_exponent(existing[first], first) for first in first_indices.tolist()]
        row_exponents = (
            shared[kind]
            if row.lemma[1:].endswith(shared[kind].trim.old_tail)
            else make_exponent(row, first_indices[kind])
            for row, kind in zip(existing, kinds.tolist(), strict=True)
        )
        exponents = [None if row.form is None else next(row_exponents) for row in rows]
        sample = [existing[index] for index in chosen.tolist()]
        segmented = [atomic[index]._replace(segments=segments[index]) for index in chosen.tolist()]
        return cls(exponents, sample, segmented, endings, order)

    def truncate(self, size: int) -> Self:
        return self._replace(sample=self.sample[:size], segmented=self.segmented[:size])

    def filter_rows(self, is_kept: Callable[[Row], bool]) -> Self:
        kept = [*map(is_kept, self.sample)]
        sample, segmented = ([*compress(rows, kept)] for rows in (self.sample, self.segmented))
        return self._replace(sample=sample, segmented=segmented)

    def list_segmentations(self, rows: Sequence[Row]) -> list[Segmentation | None]:
        """Return the segments of every row, labelled with its cell's tags."""
        pairs = zip(rows, self.exponents, strict=True)
        return [
            exponent and convert_to_tags(exponent.segments, row.cell) for row, exponent in pairs
        ]


def _assign_kinds(rows: Sequence[Row]) -> NDArray[np.intp]:
    kind_ids: dict[object, int] = {}
    kinds = []
    for lemma, form, cell, _, segments in rows:
        edit = find_edit(lemma, form or "")
        key = cell, edit, lemma.removesuffix(edit.old_tail)[-1:], segments
        kinds.append(kind_ids.setdefault(key, len(kind_ids)))
    return np.array(kinds)


def _convert_row_to_atoms(row: Row) -> Row:
    segments = row.segments and convert_to_atoms(row.segments, row.cell)
    return row._replace(cell=get_atoms(row.cell, row.cell), segments=segments)
