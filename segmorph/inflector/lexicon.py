"""The lexicon of training forms: a trie from each lemma to tables of edits that words share."""

from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import accumulate, zip_longest
from typing import Any, NamedTuple, Self

from segmorph.core.alignment import Edit, find_edit
from segmorph.core.examples import Segmentation
from segmorph.core.segments import segments_from_json, segments_to_json
from segmorph.core.system import Row, StateDict
from segmorph.core.tags import Tagset, format_tags, get_part_of_speech, parse_tags
from segmorph.inflector.storage.records import (
    Interner,
    MappedTrie,
    RecordTable,
    build_trie,
    pack_integers,
    pack_records,
    view_integers,
)

NO_FORM = -1  # the edit id of a cell whose form doesn't exist
_ENTRY_CACHE_SIZE = 1 << 11

Slot = Sequence[int]  # cell id, edit id, segments id


class TableHeader(NamedTuple):
    """One word of a lemma: homographs have a table each."""

    pos: str
    hints: Tagset
    table_id: int


class Entry(NamedTuple):
    """A word's table, applied to its lemma."""

    pos: str
    hints: Tagset
    forms: dict[Tagset, list[str | None]]  # a cell's variants, best first
    segments: dict[tuple[Tagset, str | None], int]  # by cell and form; see `Lexicon.get_segments`


class Lexicon:
    """Reads the parts that `compile_lexicon` returns, in place."""

    def __init__(self, state: StateDict) -> None:
        self.state = state
        self.lemmas = MappedTrie(state["lemma_trie"])
        self.edits = RecordTable(state["edits"], Edit._make)
        self._header_ids = view_integers(state["header_ids"])
        self._headers = RecordTable(state["headers"], _decode_headers)
        self._segments = RecordTable(state["segments"], _decode_segments)
        self._starts = view_integers(state["starts"])
        slots = view_integers(state["slots"])
        self._cell_ids, self._edit_ids, self._segment_ids = slots[::3], slots[1::3], slots[2::3]
        self._entry_cache: dict[str, list[Entry]] = {}

    @classmethod
    def from_rows(cls, rows: Sequence[Row], segmentations: Sequence[Segmentation | None]) -> Self:
        """Compile the training `rows`. `segmentations` is empty, or has one for each row."""
        cell_ids, edit_ids = Interner[Tagset](), Interner[Edit]()
        segment_ids, slot_ids = Interner[Segmentation | None](), Interner[tuple[int, int, int]]()
        edit_id_by_endings: dict[tuple[str, str], int] = {}

        def find_edit_id(lemma: str, form: str) -> int:
            # If the strings share half of the lemma, the edit depends only on what follows.
            shared = max(len(lemma) - 3, (len(lemma) + 1) // 2)
            if lemma[:shared] != form[:shared]:
                return edit_ids[find_edit(lemma, form)]
            if (endings := (lemma[shared:], form[shared:])) not in edit_id_by_endings:
                edit_id_by_endings[endings] = edit_ids[find_edit(lemma, form)]
            return edit_id_by_endings[endings]

        words: dict[tuple[str, str, Tagset], array[int]] = defaultdict(partial(array, "i"))
        for (lemma, form, cell, hints, _), segmentation in zip_longest(rows, segmentations):
            edit_id = NO_FORM if form is None else find_edit_id(lemma, form)
            slot_id = slot_ids[cell_ids[cell], edit_id, segment_ids[segmentation]]
            words[lemma, get_part_of_speech(cell), hints].append(slot_id)

        # Sorting is stable, so variants keep their order; a real form outranks a missing one.
        slots, table_ids = [*slot_ids], Interner[tuple[Tagset, tuple[int, ...]]]()
        sort_keys = [2 * cell_id + (edit_id == NO_FORM) for cell_id, edit_id, _ in slots]
        table_ids_by_lemma = defaultdict(list)
        for (lemma, _, hints), word_slot_ids in words.items():
            table = tuple(sorted(word_slot_ids, key=sort_keys.__getitem__))
            table_ids_by_lemma[lemma].append(table_ids[hints, table])
        return cls(
            compile_lexicon(
                table_ids_by_lemma,
                [(format_tags(hints), [slots[i] for i in table]) for hints, table in table_ids],
                [*map(format_tags, cell_ids)],
                edit_ids,
                [segmentation and segments_to_json(segmentation) for segmentation in segment_ids],
            )
        )

    @cached_property
    def cells(self) -> list[Tagset]:
        """The cells by id."""
        return [*map(parse_tags, self.state["cells"])]

    @cached_property
    def _id_by_cell(self) -> dict[Tagset, int]:
        return {cell: cell_id for cell_id, cell in enumerate(self.cells)}

    def get_tables(self, lemma: str) -> tuple[TableHeader, ...]:
        """Return the lemma's words in training order; none if it is unknown."""
        lemma_id = self.lemmas.get(lemma)
        return () if lemma_id is None else self._headers[self._header_ids[lemma_id]]

    def get_forms(self, lemma: str, table_id: int, cell: Tagset) -> list[tuple[str | None, int]]:
        """Return one cell's variants, best first, each with its id for `segments`.

        The list is empty if the table lacks the cell. A form that doesn't exist is None.
        """
        cell_ids, cell_id = self._cell_ids, self._id_by_cell.get(cell, -1)
        end, variants = self._starts[table_id + 1], list[tuple[str | None, int]]()
        index = bisect_left(cell_ids, cell_id, self._starts[table_id], end)
        while index < end and cell_ids[index] == cell_id:
            if (edit_id := self._edit_ids[index]) != NO_FORM:
                variants.append((self.edits[edit_id].apply(lemma), self._segment_ids[index]))
            elif not variants:
                variants.append((None, self._segment_ids[index]))
            index += 1
        return variants

    def count_slots(self, table_id: int) -> int:
        return self._starts[table_id + 1] - self._starts[table_id]

    def iterate_slots(self, table_id: int) -> Iterator[tuple[int, int, int]]:
        """Yield the table's (cell id, edit id, segments id), by cell and then by variant."""
        span = slice(self._starts[table_id], self._starts[table_id + 1])
        return zip(self._cell_ids[span], self._edit_ids[span], self._segment_ids[span], strict=True)

    def list_cell_edits(self) -> list[tuple[Tagset, Edit]]:
        """Return the distinct pairs of a cell and an edit; those in the most tables come first."""
        counts = Counter(zip(self._cell_ids, self._edit_ids, strict=True))
        return [
            (self.cells[cell_id], self.edits[edit_id])
            for (cell_id, edit_id), _ in counts.most_common()
            if edit_id != NO_FORM
        ]

    def get_segments(self, segments_id: int | None) -> Segmentation | None:
        return None if segments_id is None else self._segments[segments_id]

    def get_entries(self, lemma: str) -> list[Entry]:
        """Return the whole table of each of the lemma's words. For one cell, use `get_forms`."""
        if (entries := self._entry_cache.get(lemma)) is None:
            if len(self._entry_cache) >= _ENTRY_CACHE_SIZE:
                self._entry_cache.clear()
            entries = [self._expand_table(lemma, header) for header in self.get_tables(lemma)]
            self._entry_cache[lemma] = entries
        return entries

    def _expand_table(self, lemma: str, header: TableHeader) -> Entry:
        entry, cells = Entry(header.pos, header.hints, {}, {}), self.cells
        for cell_id, edit_id, segments_id in self.iterate_slots(header.table_id):
            variants = entry.forms.setdefault(cell := cells[cell_id], [])
            if edit_id != NO_FORM:
                variants.append(self.edits[edit_id].apply(lemma))
                entry.segments[cell, variants[-1]] = segments_id
            elif not variants:
                variants.append(None)
        return entry


def compile_lexicon(
    table_ids_by_lemma: Mapping[str, Sequence[int]],
    tables: Sequence[tuple[str, Sequence[Slot]]],
    cells: Sequence[str],
    edits: Iterable[Sequence[str]],
    segments: Iterable[Any],
) -> StateDict:
    """Return the parts of a `Lexicon`.

    Args:
        table_ids_by_lemma: The indices into `tables` of each lemma's words.
        tables: Each table's hints, and its slots in order of cell id.
        cells: The tags of each cell id.
        edits: The four strings of each edit id.
        segments: The JSON of each segments id.
    """
    trie, header_ids = build_trie(table_ids_by_lemma), Interner[tuple[int, ...]]()
    lemma_header_ids = [0] * len(trie)
    for lemma, table_ids in table_ids_by_lemma.items():
        lemma_header_ids[trie[lemma]] = header_ids[tuple(table_ids)]
    headers = [
        (get_part_of_speech(parse_tags(cells[slots[0][0]])), hints, table_id)
        for table_id, (hints, slots) in enumerate(tables)
    ]
    return {
        "lemma_trie": trie.tobytes(),
        "header_ids": pack_integers(lemma_header_ids),
        "headers": pack_records([headers[i] for i in table_ids] for table_ids in header_ids),
        "cells": cells,
        "edits": pack_records(edits),
        "segments": pack_records(segments),
        "starts": pack_integers(accumulate((len(slots) for _, slots in tables), initial=0)),
        "slots": pack_integers(field for _, slots in tables for slot in slots for field in slot),
    }


def _decode_headers(stored: list[Any]) -> tuple[TableHeader, ...]:
    return tuple(TableHeader(pos, parse_tags(hints), table_id) for pos, hints, table_id in stored)


def _decode_segments(stored: list[Any] | None) -> Segmentation | None:
    return segments_from_json(stored) if stored else None
