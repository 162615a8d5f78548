"""The inflection classes that apply to a lemma's prefix and suffix, as arrays."""

from collections.abc import Sequence
from functools import cached_property
from math import exp, log

import numpy as np
from numpy.typing import NDArray

from segmorph.core.caching import cached_method
from segmorph.core.system import Word
from segmorph.core.tags import Tagset, are_hints_conflicting
from segmorph.method.classes.inventory import ClassInventory
from segmorph.method.classes.realization import reweight_rules
from segmorph.method.glue.table import Rules

Floats = NDArray[np.float32]

# Costs, in log-probability, of a class that contradicts a word's hints or known forms.
_HINT_CONFLICT_COST = 15.0
WRONG_FORM_COST = 15.0  # also for a stem rule that contradicts a known form
_MISSING_CELL_COST = 6.0
_UNSEEN_CONTEXT_COST = 1.5  # the class was never seen with this letter before its suffix
_TIE_SCALE = 1e6  # scores tie if they are equal after scaling and truncation
GAP_REGRET = 0.1  # of a cell that a class lacks, relative to a wrong form


class ClassGroup:
    """The classes that apply to a lemma. Their entries are renumbered as array columns."""

    def __init__(
        self, inventory: ClassInventory, is_applicable: NDArray[np.bool_], tail: str
    ) -> None:
        self.class_ids, self.class_columns = _compact_indices(is_applicable)
        self.vectors = inventory.vectors.take(self.class_ids, axis=0).T  # (width, classes)
        self._inventory, self._tail = inventory, tail
        sizes = inventory.table_sizes.take(self.class_ids)
        rows = np.arange(len(sizes)).repeat(sizes)
        shifts = inventory.table_ends.take(self.class_ids) - sizes.cumsum()
        offsets = shifts.take(rows) + np.arange(len(rows))
        entries, used = inventory.tables.take(offsets), np.zeros(len(inventory.cell_ids), bool)
        used[entries] = True
        self.entries, compact_ids = _compact_indices(used)
        columns, cells = compact_ids.take(entries), inventory.cell_ids.take(self.entries)
        present, compact_ids = _compact_indices(np.bincount(cells) > 0)
        self.starts, self.cell_ids = cells.searchsorted(present), compact_ids.take(cells)
        self.cell_columns = {
            inventory.cells[cell]: index for index, cell in enumerate(present.tolist())
        }
        self.ends = [*self.starts[1:].tolist(), len(self.entries)]
        missing = inventory.missing[self.entries]
        self.missing = np.flatnonzero(missing)  # the entries for nonexistent forms

        def make_matrix(
            matrix_columns: NDArray[np.intp], width: int, values: NDArray[np.bool_] | bool
        ) -> Floats:
            matrix = np.zeros((len(self.class_ids), width), np.float32)
            matrix[rows, matrix_columns] = values
            return matrix

        self.has_entry = make_matrix(columns, len(missing), True)  # (classes, entries)
        self.is_first_variant = make_matrix(columns, len(missing), inventory.is_first[offsets])
        self.has_cell = make_matrix(self.cell_ids[columns], len(present), True)  # (classes, cells)
        self.has_form = make_matrix(self.cell_ids[columns], len(present), ~missing[columns])
        self.error_costs = (GAP_REGRET + (1 - GAP_REGRET) * self.has_form).T  # (cells, classes)
        # (cells, most entries in a cell): each cell's columns, padded with its last one.
        last_columns = np.array(self.ends)[:, None] - 1
        padded = self.starts[:, None] + np.arange((self.ends - self.starts).max())
        self._padded_columns = np.minimum(padded, last_columns)

    @cached_property
    def hints(self) -> list[Tagset]:
        return [self._inventory.hints[member] for member in self.class_ids.tolist()]

    def get_biases(self, lemmas: Sequence[str]) -> Floats:  # (lemmas, classes)
        index = -len(self._tail) - 1
        return np.array([self._get_bias(lemma[index]) for lemma in lemmas])

    @cached_method(64)
    def _get_bias(self, letter: str) -> Floats:
        """Return the class biases, penalizing classes never seen after `letter`.

        French aigu takes -ës, but a word with another last letter should not.
        """
        inventory, ending = self._inventory, (letter + self._tail).lower()
        rows = np.array([inventory.context_rows.get(character, -1) for character in ending[::-1]])
        context_rows = rows.take(inventory.tail_lengths.take(self.class_ids))
        is_new = ~inventory.contexts[context_rows, self.class_ids]
        bias: Floats = (
            inventory.biases.take(self.class_ids) - np.float32(_UNSEEN_CONTEXT_COST) * is_new
        )
        return bias

    def max_by_cell(self, values: Floats) -> Floats:
        best: Floats = np.maximum.reduceat(values, self.starts, axis=1)
        return best

    def argmax_by_cell(self, values: Floats) -> NDArray[np.intp]:
        """Return (words, cells): the column with the highest value, or the first of a tie."""
        by_cell = (values * _TIE_SCALE).astype(np.int32).take(self._padded_columns, axis=1)
        chosen: NDArray[np.intp] = self.starts + by_cell.argmax(axis=2)
        return chosen

    @cached_property
    def entry_columns(self) -> dict[int, int]:
        return {entry: column for column, entry in enumerate(self.entries.tolist())}

    def get_entry_columns(self, cell: Tagset) -> range:
        column = self.cell_columns.get(cell)
        return range(0) if column is None else range(self.starts[column], self.ends[column])

    @cached_method(64)
    def get_hint_costs(self, hints: Tagset) -> Floats:
        clashes = [
            _HINT_CONFLICT_COST * are_hints_conflicting(hints, class_hints)
            for class_hints in self.hints
        ]
        return np.array(clashes, np.float32)

    def compute_known_form_costs(self, word: Word) -> tuple[Floats, dict[int, Rules]]:
        """Return each class's cost given `word.known`, and the stem rules that those imply."""
        costs, stems = np.zeros(len(self.class_ids), np.float32), dict[int, Rules]()
        realizer = self._inventory.realizer
        for cell, form in word.known:
            if cell not in self.cell_columns:
                continue
            cell_costs, entries = self._get_cell_entries(cell)
            for column, entry, suffix in entries:
                if not (form or "").endswith(suffix):
                    continue
                forms, rules = zip(*realizer.list_options(word.lemma, entry), strict=True)
                if form in forms:
                    cost = -log(rules[forms.index(form)].probability)
                    has_entry = self.has_entry[:, column]
                    cell_costs = np.where(has_entry, np.minimum(cell_costs, cost), cell_costs)
                    if (slot := realizer.get_slot(entry)) not in stems:
                        weights = [exp(-WRONG_FORM_COST * (option != form)) for option in forms]
                        stems[slot] = reweight_rules(rules, weights)
            costs += cell_costs
        return costs, stems

    @cached_method()
    def _get_cell_entries(
        self, cell: Tagset
    ) -> tuple[NDArray[np.float64], list[tuple[int, int, str]]]:
        """Return the classes' costs if no entry matches, and (column, entry, suffix) by entry."""
        has_cell = self.has_cell[:, self.cell_columns[cell]]
        entries = [
            (column, entry, self._inventory.realizer.get_fixed_suffix(entry))
            for column in self.get_entry_columns(cell)
            for entry in [self.entries.item(column)]
        ]
        return np.where(has_cell, WRONG_FORM_COST, _MISSING_CELL_COST), entries


def _compact_indices(flags: NDArray[np.bool_]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the indices of set flags, and each flag's rank among them (their count if unset)."""
    [indices] = flags.nonzero()
    ranks = np.full(len(flags), len(indices))
    ranks[indices] = np.arange(len(indices))
    return indices, ranks
