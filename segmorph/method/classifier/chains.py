"""Rare cells whose form is the inflection of another cell's form.

Hungarian *házamban* is the inessive of *házam*. Few lemmas have a row in that cell, but thousands
have one in each of the two links, so the classifier answers by two confident steps.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from segmorph.core.alignment import find_edit
from segmorph.core.derivation import DERIVED
from segmorph.core.examples import Segment, Segmentation
from segmorph.core.system import Candidate, Query, Row, Word, group_gold_forms, select_candidates
from segmorph.core.tags import Tagset

if TYPE_CHECKING:
    from segmorph.method.classifier.classifier import SegmentClassifier

MAX_ROW_SHARE = 0.05  # of a chained cell, relative to the commonest cell
MAX_CHECKED_ROWS = 24  # of a cell; with no more than these, one of its tags may be in neither link
MIN_ACCURACY = 0.3  # of a chain, on its cell's rows; it must also beat the classifier
PROBE_WORD_COUNT = 200  # on which the classifier's own confidence in a cell is measured

Item = TypeVar("Item")
Table = list[str | None]
WriteTables = Callable[[Sequence[Word], Sequence[Tagset]], list[Table]]
Predict = Callable[[Sequence[Query], int], list[list[Candidate]]]


class Chain(NamedTuple):
    base: Tagset  # the cell whose form is the second step's lemma
    outer: Tagset  # the second step's cell


Chains = Mapping[Tagset, Chain]


def find_chains(rows: Sequence[Row], classifier: "SegmentClassifier") -> dict[Tagset, Chain]:
    """Return a chain of two common cells for each rare cell that it predicts better."""
    rows_by_cell: dict[Tagset, list[Row]] = defaultdict(list)
    for row in rows:
        rows_by_cell[row.cell].append(row)
    max_rows = MAX_ROW_SHARE * max(map(len, rows_by_cell.values()))
    links = [cell for cell in classifier.slots if len(rows_by_cell[cell]) > max_rows]
    if not (rare_cells := [cell for cell in classifier.slots if cell not in links]):
        return {}
    probes = [row.query.word for row in _sample_evenly(rows, PROBE_WORD_COUNT)]
    confidences = classifier.classify(probes, rare_cells).confidences.mean(axis=0).tolist()
    chains = {}
    for cell, confidence in zip(rare_cells, confidences, strict=True):
        max_missing_tags = int(len(rows_by_cell[cell]) <= MAX_CHECKED_ROWS)
        options = [
            Chain(base, outer)
            for missing_tags in range(max_missing_tags + 1)
            for base, outer in product(links, links)
            if len(cell - base - outer) == missing_tags and cell - base != cell - outer
        ]
        checked = _sample_evenly([*group_gold_forms(rows_by_cell[cell]).items()], MAX_CHECKED_ROWS)
        accuracies = _measure_chains(options, dict(checked), classifier) if options else [0.0]
        if max(accuracies) >= max(MIN_ACCURACY, confidence):
            chains[cell] = options[accuracies.index(max(accuracies))]
    return chains


def _sample_evenly(items: Sequence[Item], max_count: int) -> Sequence[Item]:
    return items[:: -(-len(items) // max_count)]


def _measure_chains(
    chains: Sequence[Chain], gold: Mapping[Query, list[str]], classifier: "SegmentClassifier"
) -> list[float]:
    """Return the share of `gold` that each chain gets right."""
    bases, outers = ([*dict.fromkeys(cells)] for cells in zip(*chains, strict=True))
    tables = classifier.write_tables(classifier.classify([word for word, _ in gold], bases))
    words = [Word(form or "") for table in tables for form in table]
    forms = np.array(classifier.write_tables(classifier.classify(words, outers)), object)
    by_word = zip(forms.reshape(len(gold), len(bases), -1), gold.values(), strict=True)
    accuracies = np.mean(
        [np.isin(word_forms, expected) for word_forms, expected in by_word], axis=0
    )
    return [accuracies.item(bases.index(base), outers.index(outer)) for base, outer in chains]


def write_chained_tables(
    words: Sequence[Word],
    cells: Sequence[Tagset],
    chains: Chains,
    write_base: WriteTables,
    write_outer: WriteTables,
) -> list[Table]:
    """Return each word's forms in `cells`. `write_base` also writes the cells without a chain."""
    chained_by_base: dict[Tagset, list[Tagset]] = defaultdict(list)
    for cell in filter(chains.__contains__, cells):
        chained_by_base[chains[cell].base].append(cell)
    direct = list(
        dict.fromkeys([*(cell for cell in cells if cell not in chains), *chained_by_base])
    )
    columns = dict(zip(direct, zip(*write_base(words, direct), strict=True), strict=True))
    for base, chained in chained_by_base.items():
        lemmas = [form or word.lemma for form, word in zip(columns[base], words, strict=True)]
        tables = write_outer([*map(Word, lemmas)], [chains[cell].outer for cell in chained])
        columns.update(zip(chained, zip(*tables, strict=True), strict=True))
    return [*map(list, zip(*map(columns.__getitem__, cells), strict=True))]


def predict_chained(
    queries: Sequence[Query],
    top: int,
    chains: Chains,
    predict_base: Predict,
    predict_outer: Predict,
) -> list[list[Candidate]]:
    """Answer queries in chained cells. Each base form's alternatives are inflected too."""
    base_queries = [Query(word, chains[cell].base) for word, cell in queries]
    bases = {query: _list_known_forms(query)[:1] for query in base_queries}
    unknown = [query for query, candidates in bases.items() if not candidates]
    bases.update(zip(unknown, predict_base(unknown, top), strict=True))
    outer_queries = [
        Query(Word(base.form or word.lemma), chains[cell].outer)
        for (word, cell), base_query in zip(queries, base_queries, strict=True)
        for base in bases[base_query]
    ]
    outers, answers = iter(predict_outer(outer_queries, top)), []
    for (_, cell), base_query in zip(queries, base_queries, strict=True):
        first, *others = (
            _join_links(base, outer, cell) for base in bases[base_query] for outer in next(outers)
        )
        answers.append(select_candidates(first, others, top))
    return answers


def _list_known_forms(query: Query) -> list[Candidate]:
    """Return the word's known forms in the cell, with what each adds to the lemma as a segment."""
    (lemma, _, known), cell = query
    candidates = []
    for form in (form for known_cell, form in known if form and known_cell == cell):
        edit = find_edit(lemma, form)
        sides = ((Segment(text, cell),) * bool(text) for text in (edit.new_head, edit.new_tail))
        candidates.append(Candidate(form, 1.0, Segmentation(*sides), "known"))
    return candidates


def _join_links(base: Candidate, outer: Candidate, cell: Tagset) -> Candidate:
    inner, added = base.segments or Segmentation(), outer.segments or Segmentation()
    sides = added.prefixes + inner.prefixes, inner.suffixes + added.suffixes
    segments = Segmentation(
        *(tuple(Segment(text, tags & cell) for text, tags in side) for side in sides)
    )
    return Candidate(
        outer.form, base.probability * outer.probability, segments, base.stage + DERIVED
    )
