"""A paradigm laid out as a grammar does: cases or persons down, numbers and genders across."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations

from segmorph.core.tags import (
    DIMENSION_OF,
    NO_TAGS,
    Tagset,
    format_tags,
    get_part_of_speech,
    parse_tags,
    sort_cells,
    split_tag_path,
)
from segmorph.reports.figures import UNPRINTABLE, Table
from segmorph.reports.results import format_form

_MAX_COLUMNS = 4  # what fits a terminal of 80 characters
_MAX_CUSTOM_TAGS = 20  # among which columns are sought
_BLOCK_DIMENSIONS = ("case", "person", "number", "gender", "animacy")

Block = dict[Tagset, dict[Tagset, str]]  # row -> column -> form


def make_text_table(title: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    """A table of words, a line to a row, without its empty columns."""
    used_columns = [index for index in range(len(headings)) if any(row[index] for row in rows)]
    text_rows = [[row[index].replace("\n", UNPRINTABLE) for index in used_columns] for row in rows]
    used_headings = [headings[index] for index in used_columns]
    return Table(
        title.replace("\n", UNPRINTABLE),
        used_headings,
        text_rows,
        text_columns=range(len(used_columns)),
    )


def make_paradigm_grids(lemma: str, forms: Mapping[str, str | None]) -> list[Table]:
    """The forms in as few grids as hold them: blocks that have the same columns share one."""
    cells = {parse_tags(tags): format_form(form) for tags, form in forms.items()}
    if not cells:
        return []
    shared = frozenset({get_part_of_speech(next(iter(cells)))}) - {""}
    grids: dict[tuple[Tagset, ...], list[list[str]]] = defaultdict(list)
    for name, block in _split_blocks(cells):
        block_columns = _expand_general_columns(block)
        columns = next(
            (wider for wider in grids if block_columns[-1] and set(block_columns) <= set(wider)),
            block_columns,
        )
        for index, row in enumerate(sort_cells(block)):
            labels = ["" if index else format_tags(name - shared), format_tags(row)]
            grids[columns].append(labels + [block[row].get(column, "") for column in columns])
    tables: list[Table] = []
    for columns, rows in grids.items():
        headings = ["", "", *(format_tags(column) or "form" for column in columns)]
        title = "" if tables else f"{lemma}  {format_tags(shared)}".strip()
        tables.append(make_text_table(title, headings, rows))
    return tables


def _select_tags(tags: Tagset, *dimensions: str) -> Tagset:
    """The tags in these dimensions, with whatever they hold in brackets."""
    return frozenset(tag for tag in tags if DIMENSION_OF.get(split_tag_path(tag)[0]) in dimensions)


def _split_blocks(cells: Mapping[Tagset, str]) -> Iterator[tuple[Tagset, Block]]:
    """Cells that differ only in case, person, number and gender make a block."""
    groups: dict[Tagset, dict[Tagset, str]] = defaultdict(dict)
    lifted = {_lift_number(cell): form for cell, form in cells.items()}
    # Some data has both NOM(3,PL) and NOM(3);PL, and neither form may hide the other.
    custom_columns = _find_custom_columns(cells)
    for cell, form in (lifted if len(lifted) == len(cells) else cells).items():
        groups[cell - custom_columns - _select_tags(cell, *_BLOCK_DIMENSIONS)][cell] = form
    for name in sort_cells(groups):
        group = groups[name]
        column_dimensions = ["number"]
        if any(_select_tags(cell, "case", "person") for cell in group):
            column_dimensions += ["gender", "animacy"]
        too_wide = len({_select_tags(cell, *column_dimensions) for cell in group}) > _MAX_COLUMNS
        blocks: dict[Tagset, Block] = defaultdict(lambda: defaultdict(dict))
        for cell, form in group.items():
            number = _select_tags(cell, "number") if too_wide else NO_TAGS
            column = (_select_tags(cell, *column_dimensions) | cell & custom_columns) - number
            blocks[number][cell - name - number - column][column] = form
        for number in sort_cells(blocks):
            yield name | number, blocks[number]


def _find_custom_columns(cells: Collection[Tagset]) -> Tagset:
    """If no tag is UniMorph's, return a few tags of which every cell has exactly one."""
    tags = NO_TAGS.union(*cells)
    if _select_tags(tags, *_BLOCK_DIMENSIONS) or len(tags) > _MAX_CUSTOM_TAGS:
        return NO_TAGS
    for size in range(2, min(_MAX_COLUMNS, len(cells) // 2) + 1):
        for columns in map(frozenset, combinations(sorted(tags), size)):
            if all(len(cell & columns) == 1 for cell in cells):
                return columns
    return NO_TAGS


def _lift_number(cell: Tagset) -> Tagset:
    """``ABL(PL)`` is laid out as ``ABL;PL`` is, where the cell has no other number to go by."""
    inner = {tag: path for tag in cell if len(path := split_tag_path(tag)) == 2}
    if _select_tags(cell, "number") or len({head for head, _ in inner.values()}) != 1:
        return cell
    numbers = {tag: name for tag, (_, name) in inner.items() if DIMENSION_OF.get(name) == "number"}
    return cell.difference(numbers).union(numbers.values())


def _expand_general_columns(block: Block) -> tuple[Tagset, ...]:
    """Copy a form that names no gender into each gender's column, and give the columns left."""
    columns = {column for forms in block.values() for column in forms}
    for forms in block.values():
        for general in sorted(forms, key=len, reverse=True):
            narrower = [
                column
                for column in columns
                if general < column
                and _select_tags(general, "number") == _select_tags(column, "number")
                and not any(column < other for other in columns)
            ]
            if len(narrower) > 1 and (empty := set(narrower).difference(forms)):
                forms.update(dict.fromkeys(empty, forms.pop(general)))
    return tuple(sort_cells({column for forms in block.values() for column in forms}))
