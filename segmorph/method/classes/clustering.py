"""Clustering of words into inflection classes, from paradigms with any cells missing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from segmorph.core.alignment import Edit
from segmorph.core.system import Row
from segmorph.core.tags import Tagset, sort_cells
from segmorph.method.glue.table import Boundary
from segmorph.method.segment.exponents import Exponent, factor_stem_changes

MAX_CLASSES = 2500
MAX_FRAGMENT_SIZE = 8  # words

# Each cell's variants, best first; (None,) if the form doesn't exist.
Table = dict[Tagset, tuple[Exponent | None, ...]]
# A row, with its segments and the edit that makes its stem.
ExponentRow = tuple[Row, Exponent | None]


class WordTable(NamedTuple):
    lemma: str
    hints: Tagset
    table: Table


@dataclass
class InflectionClass:
    hints: Tagset
    table: Table
    size: int = 0

    def get_edges(self) -> Edit:
        """Return an identity edit that applies where all of the class's exponents apply."""
        edits = [
            exponent.trim for variants in self.table.values() for exponent in variants if exponent
        ]
        head = max((edit.old_head for edit in edits), key=len, default="")
        tail = max((edit.old_tail for edit in edits), key=len, default="")
        return Edit(head, head, tail, tail)


def get_boundary(cell: Tagset, exponent: Exponent) -> Boundary:
    suffixes = exponent.segments.suffixes
    return exponent.trim.old_tail, *(suffixes[0] if suffixes else ("", cell))


def build_word_tables(
    rows: Iterable[ExponentRow],
) -> tuple[list[WordTable], dict[Boundary, dict[str, Edit]]]:
    """Return the tables of one part of speech, and the stem changes by boundary and lemma."""
    words: dict[tuple[str, Tagset], list[tuple[Tagset, Exponent]]] = defaultdict(list)
    missing_cells: dict[tuple[str, Tagset], list[Tagset]] = defaultdict(list)
    lemma_form_counts = Counter[Tagset]()
    for (lemma, form, cell, hints, _), exponent in rows:
        if exponent is None:
            missing_cells[lemma, hints].append(cell)
        else:
            words[lemma, hints].append((cell, exponent))
        if form == lemma:
            lemma_form_counts[cell] += 1
    citation_cell = max(
        sort_cells(lemma_form_counts), key=lemma_form_counts.__getitem__, default=None
    )
    word_tables, factor_forms = [], cache(_factor_forms)
    changes: dict[Boundary, dict[str, Edit]] = defaultdict(dict)
    for (lemma, hints), forms in words.items():
        table, word_changes = factor_forms(tuple(forms))
        # A name without a plural could have one. A word without the usual citation cell, such as
        # a plural-only noun, is of another class.
        if citation_cell in (missing := missing_cells.get((lemma, hints), ())):
            table = dict.fromkeys(missing, (None,)) | table
        word_tables.append(WordTable(lemma, hints, table))
        for boundary, change in word_changes.items():
            changes[boundary].setdefault(lemma, change)
    return word_tables, changes


def _factor_forms(forms: Sequence[tuple[Tagset, Exponent]]) -> tuple[Table, dict[Boundary, Edit]]:
    table: Table = {}
    changes: dict[Boundary, Edit] = {}
    pairs = factor_stem_changes([exponent for _, exponent in forms])
    for (cell, _), (exponent, change) in zip(forms, pairs, strict=True):
        table[cell] = tuple(dict.fromkeys([*table.get(cell, ()), exponent]))
        if not exponent.trim.new_tail:
            changes.setdefault(get_boundary(cell, exponent), change)
    return table, changes


def group_equal_tables(words: Sequence[WordTable]) -> list[list[WordTable]]:
    """Group words with equal hints and tables, ignoring the order of variants."""
    groups: dict[object, list[WordTable]] = defaultdict(list)
    for word in words:
        entries = frozenset(
            (cell, exponent) for cell, variants in word.table.items() for exponent in variants
        )
        groups[word.hints, entries].append(word)
    return list(groups.values())


def find_classes(groups: Sequence[Sequence[WordTable]]) -> list[InflectionClass]:
    """Cluster greedily, largest table first: a group joins the first compatible class."""
    classes: list[InflectionClass] = []
    initial_sizes: list[int] = []  # the size of each class's first group
    # Bit sets of classes: those that have a cell, and those that have these variants in it.
    with_cell: dict[Tagset, int] = defaultdict(int)
    with_variants: dict[tuple[Tagset, frozenset[Exponent | None]], int] = defaultdict(int)
    for group in sorted(groups, key=lambda g: (-len(g[0].table), not g[0].hints, -len(g))):
        lemma, hints, _ = group[0]
        table = _order_variants(group)
        overlapping = conflicting = 0
        for cell, variants in table.items():
            overlapping |= with_cell[cell]
            conflicting |= with_cell[cell] & ~with_variants[cell, frozenset(variants)]
        compatible = overlapping & ~conflicting
        while compatible:
            class_id = (compatible & -compatible).bit_length() - 1
            candidate = classes[class_id]
            # A frequent set of cells is not a partial table of a rare class: French nouns without a
            # feminine don't belong with prince, princesse.
            is_fragment = len(group) <= max(MAX_FRAGMENT_SIZE, 2 * initial_sizes[class_id]) and (
                initial_sizes[class_id] <= MAX_FRAGMENT_SIZE
                or table.keys() <= candidate.table.keys()
            )
            if is_fragment and hints <= candidate.hints and candidate.get_edges().fits(lemma):
                break
            compatible &= compatible - 1
        else:
            class_id = len(classes)
            classes.append(InflectionClass(hints, {}))
            initial_sizes.append(len(group))
        classes[class_id].size += len(group)
        for cell, variants in table.items():
            classes[class_id].table.setdefault(cell, variants)
            with_cell[cell] |= 1 << class_id
            with_variants[cell, frozenset(variants)] |= 1 << class_id
    return sorted(classes, key=lambda inflection_class: -inflection_class.size)[:MAX_CLASSES]


def _order_variants(group: Sequence[WordTable]) -> Table:
    return {
        cell: Counter(word.table[cell] for word in group).most_common(1)[0][0]
        if len(variants) > 1
        else variants
        for cell, variants in group[0].table.items()
    }
