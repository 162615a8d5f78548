"""Editing the cells of an OpenDocument spreadsheet (ODF 1.3, part 3, section 9)."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from functools import cache
from itertools import count, pairwise
from pathlib import Path

from lxml import etree

from segmorph.core.words import trim
from segmorph.sheets.writing import COLORS, CellValue, Position
from segmorph.sheets.writing.archive import Element, XmlArchive
from segmorph.sheets.writing.ranges import Range, find_covered

_OFFICE, _TABLE, _TEXT, _STYLE, _FO = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "table", "text", "style", "xsl-fo-compatible")
)
_CALC_VALUE_TYPE = (
    "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
)
_CELL_TAGS = (f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell")
_ROW_REPEATS, _COLUMN_REPEATS = f"{_TABLE}number-rows-repeated", f"{_TABLE}number-columns-repeated"
_DEFAULT_STYLE = f"{_TABLE}default-cell-style-name"
_PROPERTIES, _BACKGROUND = f"{_STYLE}table-cell-properties", f"{_FO}background-color"


class OdsEditor:
    def __init__(self, path: Path, sheet_name: str) -> None:
        self._archive = archive = XmlArchive(path)
        with archive.report_errors():
            self._content = archive.parse_member("content.xml")
            tables = self._content.iterfind(f"{_OFFICE}body/*/{_TABLE}table")
            self._table = {table.get(f"{_TABLE}name"): table for table in tables}[sheet_name]

    def _list_elements(self, tag: str) -> list[Element]:
        """Return the table's rows or columns, which groups may enclose; not those of subtables."""
        return [
            element
            for element in self._table.iter(_TABLE + tag)
            if next(element.iterancestors(f"{_TABLE}table")) is self._table
        ]

    def _isolate_cells(self, positions: Iterable[Position]) -> dict[Position, Element]:
        columns_by_row = defaultdict(list)
        for line, column in positions:
            columns_by_row[line - 1].append(column)
        cells = {}
        rows = _split_runs(self._list_elements("table-row"), _ROW_REPEATS, columns_by_row)
        for row_index, row in rows.items():
            columns = columns_by_row[row_index]
            width = sum(int(cell.get(_COLUMN_REPEATS, 1)) for cell in row.iterchildren(*_CELL_TAGS))
            row.extend(etree.Element(_CELL_TAGS[0]) for _ in range(width, max(columns) + 1))
            row_cells = _split_runs([*row.iterchildren(*_CELL_TAGS)], _COLUMN_REPEATS, columns)
            cells.update({(row_index + 1, column): cell for column, cell in row_cells.items()})
        return cells

    def _list_spanned_ranges(self) -> Iterator[Range]:
        """Yield the range of each merged cell and array formula."""
        for row_index, _, row in _enumerate_runs(self._list_elements("table-row"), _ROW_REPEATS):
            for column, _, cell in _enumerate_runs(row.iterchildren(*_CELL_TAGS), _COLUMN_REPEATS):
                for prefix in (f"{_TABLE}number", f"{_TABLE}number-matrix"):
                    height = int(cell.get(f"{prefix}-rows-spanned", 1))
                    width = int(cell.get(f"{prefix}-columns-spanned", 1))
                    if height * width > 1:
                        yield (row_index + 1, column), (row_index + height, column + width - 1)

    def select_writable(self, positions: Iterable[Position]) -> set[Position]:
        with self._archive.report_errors():
            cells = self._isolate_cells(positions)
            empty = {position for position, cell in cells.items() if _is_empty(cell)}
            return empty - find_covered(empty, self._list_spanned_ranges())

    def write_copy(self, output: Path, values: Mapping[Position, CellValue]) -> None:
        with self._archive.report_errors():
            if values:
                self._set_values(values)
            self._archive.write_copy(output)

    def _set_values(self, values: Mapping[Position, CellValue]) -> None:
        get_style = cache(self._add_shaded_style)
        columns = [*_enumerate_runs(self._list_elements("table-column"), _COLUMN_REPEATS)]
        for (line, column), cell in self._isolate_cells(values).items():
            text, color = values[line, column]
            for paragraph in cell.findall(f"{_TEXT}p"):
                cell.remove(paragraph)
            etree.SubElement(cell, f"{_TEXT}p").text = text
            cell.attrib.pop(f"{_OFFICE}string-value", None)
            cell.set(f"{_OFFICE}value-type", "string")
            if _CALC_VALUE_TYPE in cell.attrib:
                cell.set(_CALC_VALUE_TYPE, "string")
            column_styles = (span.get(_DEFAULT_STYLE) for _, end, span in columns if column < end)
            style_name = (
                cell.get(f"{_TABLE}style-name")
                or cell.getparent().get(_DEFAULT_STYLE)
                or next(column_styles, None)
            )
            cell.set(f"{_TABLE}style-name", get_style(style_name, color))
        self._archive.replace_member("content.xml", self._content)

    def _add_shaded_style(self, style_name: str | None, color: str) -> str:
        """Return the name of a copy of the style with this background, if it has none."""
        container = self._content.find(f"{_OFFICE}automatic-styles")
        if container is None:
            container = etree.Element(f"{_OFFICE}automatic-styles")
            self._content.find(f"{_OFFICE}body").addprevious(container)
        automatic_styles = _index_cell_styles(container)
        if style_name and self._find_background(style_name, automatic_styles):
            return style_name
        if style_name in automatic_styles:  # an automatic style cannot be a parent
            container.append(style := deepcopy(automatic_styles[style_name]))
        else:
            style = etree.SubElement(container, f"{_STYLE}style", {f"{_STYLE}family": "table-cell"})
            if style_name:
                style.set(f"{_STYLE}parent-style-name", style_name)
        if (properties := style.find(_PROPERTIES)) is None:
            style.insert(0, properties := etree.Element(_PROPERTIES))
        properties.set(_BACKGROUND, f"#{color}")
        new_name = next(name for n in count(1) if (name := f"guess{n}") not in automatic_styles)
        style.set(f"{_STYLE}name", new_name)
        return new_name

    def _find_background(self, name: str, automatic_styles: dict[str, Element]) -> str | None:
        """Return the style's own or inherited background color, unless it is that of a guess."""
        styles = {}
        if "styles.xml" in self._archive.members:
            for container in self._archive.parse_member("styles.xml").findall(f"{_OFFICE}styles"):
                styles = _index_cell_styles(container)
        styles |= automatic_styles
        while (style := styles.pop(name, None)) is not None:
            for properties in style.findall(f"{_PROPERTIES}[@{_BACKGROUND}]"):
                color: str = properties.get(_BACKGROUND).upper().lstrip("#")
                return None if color in ("TRANSPARENT", *COLORS.values()) else color
            name = style.get(f"{_STYLE}parent-style-name")
        return None


def _index_cell_styles(container: Element) -> dict[str, Element]:
    styles = container.iterfind(f"{_STYLE}style[@{_STYLE}family='table-cell']")
    return {style.get(f"{_STYLE}name"): style for style in styles}


def _is_empty(cell: Element) -> bool:
    """The reader has found the cell blank, which text without a value type may also seem."""
    return (
        cell.tag == _CELL_TAGS[0]
        and f"{_TABLE}formula" not in cell.attrib
        and cell.get(f"{_OFFICE}value-type", "string") in ("string", "void")
        and not trim(cell.get(f"{_OFFICE}string-value", ""))
        and not any(
            trim("".join(child.itertext())) or child.tag == f"{_TABLE}table"
            for child in cell.iterchildren(f"{_TEXT}*", f"{_TABLE}table")
        )
    )


def _enumerate_runs(
    elements: Iterable[Element], attribute: str
) -> Iterator[tuple[int, int, Element]]:
    """Yield each element with the start and end of its indices; `attribute` is its repeat count."""
    end = 0
    for element in elements:
        yield end, (end := end + int(element.get(attribute, 1))), element


def _split_runs(
    elements: list[Element], attribute: str, indices: Iterable[int]
) -> dict[int, Element]:
    """Split repeated elements so that each index has an element of its own, and return those."""
    ordered, isolated = sorted(indices), {}
    for start, end, element in _enumerate_runs(elements, attribute):
        inside = ordered[bisect_left(ordered, start) : bisect_left(ordered, end)]
        boundaries = sorted({start, end, *inside, *(index + 1 for index in inside)})
        for first, last in pairwise(boundaries) if inside else ():
            if first > start:
                element.addnext(element := deepcopy(element))
            element.attrib.pop(attribute, None)
            if last - first > 1:
                element.set(attribute, str(last - first))
            isolated[first] = element
    return {index: isolated[index] for index in ordered if index in isolated}
