"""The guesses for a batch of forms as arrays, which are merged, normalized and sorted at once."""

from collections.abc import Container, Sequence
from itertools import count, pairwise, repeat
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from segmorph.inflector.analysis.form_index import FormIndex
from segmorph.inflector.analysis.guesser import Integers, sort_by_weight
from segmorph.inflector.analysis.matching import Candidates, Weights
from segmorph.inflector.analysis.results import Analysis, Guess, format_analysis_tags
from segmorph.inflector.storage.records import Interner


class GuessTable(NamedTuple):
    """One row for each analysis, grouped by form. Equal analyses are summed later."""

    form_indices: Integers
    lemma_ids: Integers
    tags_ids: Integers
    weights: NDArray[np.float64]
    lemmas: Sequence[str]  # by id
    tags: Sequence[str]  # by id

    @classmethod
    def from_candidates(cls, candidates: Candidates, index: FormIndex) -> Self:
        """Divide each candidate's weight among the cells of its rule."""
        tagging_ids = index.get_rules(np.array(candidates.rule_ids, np.intp))[3]
        distinct_ids, inverse = np.unique(tagging_ids, return_inverse=True)
        taggings, tags_ids = [index.taggings[i] for i in distinct_ids.tolist()], Interner[str]()
        cells = [(tagging.hints, *cell) for tagging in taggings for cell in tagging.cells]
        cell_tags_ids = [tags_ids[format_analysis_tags(hints, cell)] for hints, cell, _ in cells]
        tagging_sizes = np.array([len(tagging.cells) for tagging in taggings], np.intp)
        sizes = tagging_sizes[inverse]
        rows = np.arange(len(sizes)).repeat(sizes)
        offsets = np.arange(len(rows)) + (tagging_sizes.cumsum()[inverse] - sizes.cumsum())[rows]
        lemma_ids = dict(zip(dict.fromkeys(candidates.lemmas), count()))
        return cls(
            np.array(candidates.form_indices, np.intp)[rows],
            np.array([*map(lemma_ids.__getitem__, candidates.lemmas)], np.intp)[rows],
            np.array(cell_tags_ids, np.intp)[offsets],
            np.array(candidates.weights)[rows] * np.array([cell[2] for cell in cells])[offsets],
            [*lemma_ids],
            [*tags_ids],
        )

    @classmethod
    def from_weights(cls, weights_by_form: Sequence[Weights]) -> Self:
        lemma_ids, tags_ids = Interner[str](), Interner[str]()
        rows = [
            (form_index, lemma_ids[lemma], tags_ids[format_analysis_tags(hints, cell)])
            for form_index, weights in enumerate(weights_by_form)
            for lemma, hints, cell in weights
        ]
        columns = np.array(rows, np.intp).reshape(-1, 3).T
        values = np.array([weight for weights in weights_by_form for weight in weights.values()])
        return cls(columns[0], columns[1], columns[2], values, [*lemma_ids], [*tags_ids])

    def build_analyses(
        self, stored_lemmas: Container[str], guess_factors: Sequence[float]
    ) -> list[list[Analysis]]:
        """Return each form's analyses, the most probable first.

        Args:
            stored_lemmas: Any other lemma gives a `Guess`.
            guess_factors: For each form, the factor of a `Guess`'s normalized weight.
        """
        keys = (self.form_indices * len(self.lemmas) + self.lemma_ids) * len(self.tags)
        _, firsts, inverse = np.unique(keys + self.tags_ids, return_index=True, return_inverse=True)
        weights = np.bincount(firsts[inverse], self.weights)  # by the first of equal rows
        weights = weights[rows := np.flatnonzero(weights)]
        form_indices, lemma_ids = self.form_indices[rows], self.lemma_ids[rows]
        is_stored = np.array([*map(stored_lemmas.__contains__, self.lemmas)], bool)[lemma_ids]
        factors = np.where(is_stored, 1, np.array(guess_factors)[form_indices])
        totals = np.bincount(form_indices, weights)[form_indices]
        probabilities = factors * weights / totals
        order = sort_by_weight(form_indices, probabilities)
        fields = zip(
            np.array(self.lemmas, object)[lemma_ids[order]].tolist(),
            np.array(self.tags, object)[self.tags_ids[rows[order]]].tolist(),
            probabilities[order].tolist(),
            repeat(False),
        )
        types = map((Guess, Analysis).__getitem__, is_stored[order].tolist())
        analyses = [*map(tuple.__new__, types, fields)]  # the classes' own __new__ is Python code
        bounds = form_indices.searchsorted(np.arange(len(guess_factors) + 1)).tolist()
        return [analyses[start:end] for start, end in pairwise(bounds)]
