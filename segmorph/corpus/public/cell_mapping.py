"""Mapping one source's tagsets onto another's cells, by the forms that both sources have."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from segmorph.core.examples import Example
from segmorph.core.tags import Tagset, get_dimension, sort_cells

MAX_COMPARED_FORMS = 500  # by which one tagset is mapped
MIN_AGREEMENT = 0.6  # that some cell must reach, or the tagset is too vague
MIN_CONSISTENT_AGREEMENT = 0.3  # of a cell whose tags fit; a dictionary omits some variants
MIN_CONTRADICTING_FORMS = 10  # to map a tagset onto a cell whose tags contradict it
MIN_COVERAGE = 0.2  # of the compared forms that a cell must hold, so that a rare cell is not chosen
NEAR_TIE_RATIO = 0.9
MIN_UNINFLECTED_SHARE = 0.9  # of a tagset's forms that equal their lemma, to need a cell like that
_REQUIRED_TAGS = frozenset({"CMPR", "SPRL", "NEG"})  # never dropped by a mapping

Table = Mapping[Tagset, Sequence[Example]]  # each cell's variants


@dataclass
class CellEvidence:
    """For one tagset, the cells in which the other source has its forms."""

    form_count: int = 0  # of lemmas that the other source has
    matches: Counter[Tagset] = field(default_factory=Counter)
    comparisons: Counter[Tagset] = field(default_factory=Counter)  # tables that fill the cell
    equals_lemma: Counter[bool] = field(default_factory=Counter)  # over all lemmas

    def add_row(self, row: Example, table: Table) -> None:
        """Compare a row with `table`, which is the other source's for its lemma."""
        self.equals_lemma[row.form == row.lemma] += 1
        if table and self.form_count < MAX_COMPARED_FORMS:
            self.form_count += 1
            self.comparisons.update(table.keys())
            self.matches.update(
                cell for cell, rows in table.items() if any(r.form == row.form for r in rows)
            )

    def refutes(self, cell: Tagset) -> bool:
        """Return whether the words that fill `cell` mostly have other forms in it."""
        return self.matches[cell] < MIN_AGREEMENT * self.comparisons[cell]

    def choose_cell(self, tags: Tagset, rows_by_cell: Table) -> Tagset | None:
        """Return the cell with the most similar tags, of those that agree on enough forms.

        A cell that contradicts `tags` is the last resort: English *walk* is stored as an
        infinitive, and is also the indicative plural.
        """
        agreements = {
            cell: self.matches[cell] / self.comparisons[cell]
            for cell in sort_cells(self.matches)
            if self.matches[cell] >= MIN_COVERAGE * self.form_count
        }
        if self.equals_lemma[True] > MIN_UNINFLECTED_SHARE * self.equals_lemma.total():
            # Swedish names are stored as definite forms, but an unknown name takes no article.
            agreements = {
                cell: agreement
                for cell, agreement in agreements.items()
                if cell == tags or _is_mostly_uninflected(rows_by_cell[cell])
            }
        if tags in rows_by_cell and self.comparisons[tags] > MIN_COVERAGE * self.form_count:
            # If the named cell disagrees, the forms are of a cell that the other source lacks,
            # as German weak adjectives are.
            return tags if agreements.get(tags, 0) >= MIN_CONSISTENT_AGREEMENT else None
        if not self.form_count:
            return tags if tags in rows_by_cell else None
        max_agreement = max(agreements.values(), default=0)
        scores = {}
        for cell, agreement in agreements.items():
            if is_consistent := not _has_contradiction(tags, cell):
                is_supported = agreement >= MIN_CONSISTENT_AGREEMENT
            else:
                has_enough_forms = self.matches[cell] >= MIN_CONTRADICTING_FORMS
                is_supported = agreement >= MIN_AGREEMENT and has_enough_forms
            if is_supported and max_agreement >= MIN_AGREEMENT and tags & _REQUIRED_TAGS <= cell:
                is_near_best = agreement >= NEAR_TIE_RATIO * max_agreement
                scores[cell] = is_consistent, compute_similarity(tags, cell), is_near_best
        return max(scores, key=scores.__getitem__, default=None)


def compute_similarity(first: Tagset, second: Tagset) -> float:
    """Return the Jaccard index of two tagsets, with a tag such as ``MASC+FEM`` split."""
    first, second = _split_values(first), _split_values(second)
    return len(first & second) / len(first | second)


def _is_mostly_uninflected(rows: Sequence[Example]) -> bool:
    sample = rows[:: 1 + len(rows) // MAX_COMPARED_FORMS]
    return 2 * sum(row.form == row.lemma for row in sample) > len(sample)


@cache
def _split_values(tags: Tagset) -> Tagset:
    return frozenset(value for tag in tags for value in re.split("[+/]", tag))


def _has_contradiction(first: Tagset, second: Tagset) -> bool:
    """Return whether both tagsets have a dimension, and share no value in it."""
    first, second = _split_values(first), _split_values(second)
    dimensions = {*map(_get_dimension, first)} & {*map(_get_dimension, second)}
    return bool(dimensions - {*map(_get_dimension, first & second), None})


def _get_dimension(tag: str) -> str | None:
    """A form with a mood is finite, so mood and verb form count as one dimension."""
    return "mood" if (dimension := get_dimension(tag)) == "verb form" else dimension
