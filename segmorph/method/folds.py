"""A validation split that holds out lemmas, whole cells and single forms."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from segmorph.core.system import Query, Row, Word, group_gold_forms
from segmorph.core.tags import Tagset

HELD_OUT_CELL_SHARE = 0.14  # of rows
HELD_OUT_ROW_SHARE = 0.03
QUERIES_PER_CELL = 25
MAX_QUERIES = 600  # of each kind


class Fold(NamedTuple):
    train_indices: list[int]
    gold: dict[Query, list[str]]  # each word's training forms are its known forms
    groups: list[int]  # a group id per query, for cross-validating the ranker


def make_fold(rows: Sequence[Row], lemma_rows: Sequence[Row], seed: int) -> Fold:
    """Hold out the lemmas of `lemma_rows`, some whole cells, and a few other forms.

    `rows` may oversample irregular forms, so held-out lemmas are queried from `lemma_rows`.
    """
    held_out_lemmas = {row.lemma for row in lemma_rows}
    rng = random.Random(seed)
    held_out_cells = _choose_held_out_cells(rows, rng)
    forms = list(dict.fromkeys((row.lemma, row.cell) for row in rows))
    held_out_forms = set(rng.sample(forms, min(MAX_QUERIES, int(HELD_OUT_ROW_SHARE * len(forms)))))
    train_indices: list[int] = []
    by_cell: dict[Tagset, list[Row]] = defaultdict(list)
    by_form = []
    for index, row in enumerate(rows):
        if row.cell in held_out_cells:
            by_cell[row.cell].append(row)
        elif row.lemma in held_out_lemmas:
            continue
        elif (row.lemma, row.cell) in held_out_forms:
            by_form.append(row)
        else:
            train_indices.append(index)

    def sample_gold(held_out: Sequence[Row], count: int) -> list[tuple[Query, list[str]]]:
        items = list(group_gold_forms(held_out).items())
        return rng.sample(items, min(count, len(items)))

    per_cell = max(QUERIES_PER_CELL, MAX_QUERIES // 2 // max(1, len(by_cell)))
    in_cells = [item for cell_rows in by_cell.values() for item in sample_gold(cell_rows, per_cell)]
    items = rng.sample(in_cells, min(MAX_QUERIES, len(in_cells)))
    by_lemma = [row for row in lemma_rows if row.cell not in held_out_cells]
    items += sample_gold(by_lemma, MAX_QUERIES) + sample_gold(by_form, MAX_QUERIES)
    known: dict[Word, dict[Tagset, str | None]] = defaultdict(dict)
    for lemma, form, cell, hints, _ in map(rows.__getitem__, train_indices):
        known[Word(lemma, hints)].setdefault(cell, form)
    tables = {word: tuple(forms.items()) for word, forms in known.items()}
    gold = {
        Query(word._replace(known=tables.get(word, ())), cell): forms
        for (word, cell), forms in items
    }
    group_ids: dict[object, int] = {}
    keys = (cell if cell in held_out_cells else word.lemma for word, cell in gold)
    return Fold(train_indices, gold, [group_ids.setdefault(key, len(group_ids)) for key in keys])


def _choose_held_out_cells(rows: Sequence[Row], rng: random.Random) -> set[Tagset]:
    """Return cells whose every tag remains in another cell, so they can be composed."""
    sizes = Counter(row.cell for row in rows)
    cells_with = Counter(tag for cell in sizes for tag in cell)
    row_budget = HELD_OUT_CELL_SHARE * len(rows)
    held_out: set[Tagset] = set()
    # Prefer small cells: more of them fit in the budget, and the ranker needs variety.
    for cell in sorted(sizes, key=lambda cell: sizes[cell] ** 0.5 * rng.random()):
        if sizes[cell] <= row_budget and all(cells_with[tag] > 1 for tag in cell):
            held_out.add(cell)
            row_budget -= sizes[cell]
            cells_with.subtract(cell)
            if len(held_out) >= len(sizes) / 5:
                break
    return held_out
