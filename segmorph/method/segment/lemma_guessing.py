"""Lemmas for an unknown form, by undoing its infixes and copies and then a training edit."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from segmorph.core.alignment import Edit, find_edit
from segmorph.core.tags import Tagset
from segmorph.method.segment.operations import PLACEHOLDER_PATTERN, OperationSet

PLACEHOLDER_ODDS = 20  # against a stem that resembles an infix or a copy by coincidence
MIN_LEMMA_LENGTH = 2


class LemmaGuesser:
    """`tables` has each training lemma's encoded forms, by cell."""

    def __init__(
        self, operations: OperationSet, tables: Mapping[str, Mapping[Tagset, str]]
    ) -> None:
        self._operations, self._lemma_count = operations, len(tables)
        self._cells_by_inverse: dict[Edit, Counter[Tagset]] = defaultdict(Counter)
        for lemma, table in tables.items():
            for cell, form in table.items():
                if PLACEHOLDER_PATTERN.search(form):
                    old_head, new_head, old_tail, new_tail = find_edit(lemma, form)
                    self._cells_by_inverse[Edit(new_head, old_head, new_tail, old_tail)][cell] += 1

    def guess_lemmas(self, form: str) -> dict[tuple[str, Tagset], float]:
        """Return the odds of each lemma and cell."""
        odds: dict[tuple[str, Tagset], float] = defaultdict(float)
        for encoded in self._operations.list_encodings(form)[1:]:
            factor = PLACEHOLDER_ODDS ** len(PLACEHOLDER_PATTERN.findall(encoded))
            for inverse, cell_counts in self._cells_by_inverse.items():
                lemma = inverse.apply(encoded) if inverse.fits(encoded) else ""
                if len(lemma) >= MIN_LEMMA_LENGTH and not PLACEHOLDER_PATTERN.search(lemma):
                    for cell, count in cell_counts.items():
                        odds[lemma, cell] += factor * count / self._lemma_count
        return odds
