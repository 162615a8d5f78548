"""Editing the cells of an Office Open XML workbook (ECMA-376, part 1, section 18)."""

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from functools import cache, reduce
from pathlib import Path
from urllib.parse import unquote

from lxml import etree

from segmorph.core.words import trim
from segmorph.sheets.writing import COLORS, CellValue, Position
from segmorph.sheets.writing.archive import Element, XmlArchive
from segmorph.sheets.writing.ranges import Range, find_covered

_TRUE = ("1", "true")


class XlsxEditor:
    def __init__(self, path: Path, sheet_name: str) -> None:
        self._archive = archive = XmlArchive(path)
        with archive.report_errors():
            self._workbook_part = self._read_relationships("")["officeDocument"]
            self._workbook = archive.parse_member(self._workbook_part)
            self._parts = self._read_relationships(self._workbook_part)
            sheets = {sheet.get("name"): sheet for sheet in self._workbook.iter("{*}sheet")}
            [relationship_id] = sheets[sheet_name].xpath("@*[local-name() = 'id']")
            self._sheet_part = self._parts[relationship_id]
            self._sheet = archive.parse_member(self._sheet_part)
            [self._data] = self._sheet.findall("{*}sheetData")
            self._rows = _index_children(self._data, "row", int, 1)

    def _read_relationships(self, part: str) -> dict[str, str]:
        """Map each relationship's id, and the last segment of its type, to its target part."""
        directory, name = posixpath.split(part)
        root = self._archive.parse_member(posixpath.join(directory, "_rels", f"{name}.rels"))
        return {
            key: posixpath.normpath(posixpath.join("/", directory, unquote(link.get("Target"))))[1:]
            for link in root.iterchildren("{*}Relationship")
            for key in (link.get("Id"), link.get("Type", "").rpartition("/")[2])
        }

    def select_writable(self, positions: Iterable[Position]) -> set[Position]:
        @cache
        def get_cells(line: int) -> dict[int, Element]:
            return _index_cells(self._rows[line]) if line in self._rows else {}

        with self._archive.report_errors():
            ranges = [
                _parse_range(element.get("ref"))
                for element in self._sheet.iter("{*}mergeCell", "{*}f")
                if element.get("ref") and element.get("t") != "shared"
            ]
            empty = {
                (line, column)
                for line, column in positions
                if (cell := get_cells(line).get(column)) is None or _is_empty(cell)
            }
        return empty - find_covered(empty, ranges)

    def write_copy(self, output: Path, values: Mapping[Position, CellValue]) -> None:
        with self._archive.report_errors():
            if values:
                self._set_values(values)
                self._request_recalculation()
            self._archive.write_copy(output)

    def _set_values(self, values: Mapping[Position, CellValue]) -> None:
        styles = None
        if styles_part := self._parts.get("styles"):
            styles = self._archive.parse_member(styles_part)
            self._archive.replace_member(styles_part, styles)
        get_style = cache(lambda style_id, color: _add_shaded_style(styles, style_id, color))
        get_cells = cache(_index_cells)
        columns = self._sheet.findall("{*}cols/{*}col")
        for (line, column), (text, color) in values.items():
            if line not in self._rows:
                _insert_child(self._data, self._rows, line, "row", str(line))
            row = self._rows[line]
            if (cell := (cells := get_cells(row)).get(column)) is None:
                cell = _insert_child(row, cells, column, "c", f"{_format_column(column)}{line}")
                cell.set("s", _get_default_style(row, columns, column))
                row.attrib.pop("spans", None)  # an optional index of the row's cells
            for child in [*cell.iterchildren("{*}v", "{*}is")]:
                cell.remove(child)
            cell.set("t", "inlineStr")
            cell.set("s", get_style(cell.get("s", "0"), color))
            cell.insert(0, inline_string := _add_child(cell, "is"))
            # Excel decodes _xHHHH_ as a character.
            _add_child(inline_string, "t").text = re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", text)
        self._archive.replace_member(self._sheet_part, self._sheet)

    def _request_recalculation(self) -> None:
        """Cached values of formulas are kept, and those that read a filled cell are now stale."""
        has_formulas = "calcChain" in self._parts or self._data.find(".//{*}f") is not None
        for properties in self._workbook.iterchildren("{*}calcPr"):
            if has_formulas and properties.get("fullCalcOnLoad") not in _TRUE:
                properties.set("fullCalcOnLoad", "1")
                self._archive.replace_member(self._workbook_part, self._workbook)


def _is_empty(cell: Element) -> bool:
    """The reader has found the cell blank, which an error value or a formula may also seem."""
    if cell.get("t") == "e" or cell.find("{*}f") is not None:
        return False
    return cell.get("t") == "s" or not trim("".join(cell.itertext()))


def _parse_reference(reference: str) -> Position:
    """Return the position of a reference such as ``AB12``."""
    if not (match := re.fullmatch(r"\$?([A-Z]{1,3})\$?(\d+)", reference.upper())):
        raise ValueError(f"invalid cell reference {reference!r}")
    return int(match[2]), reduce(
        lambda total, letter: total * 26 + ord(letter) - 64, match[1], 0
    ) - 1


def _parse_range(reference: str) -> Range:
    first, _, last = reference.partition(":")
    return _parse_reference(first), _parse_reference(last or first)


def _format_column(column: int) -> str:
    """Return the letters of a column index.

    >>> _format_column(0), _format_column(26), _format_column(16383)
    ('A', 'AA', 'XFD')
    """
    return "" if column < 0 else _format_column(column // 26 - 1) + chr(65 + column % 26)


def _index_cells(row: Element) -> dict[int, Element]:
    return _index_children(row, "c", lambda reference: _parse_reference(reference)[1], 0)


def _index_children(
    parent: Element, tag: str, parse_index: Callable[[str], int], first_index: int
) -> dict[int, Element]:
    """A row or cell without an ``r`` attribute follows the previous one."""
    children, index = {}, first_index - 1
    for child in parent.iterchildren(f"{{*}}{tag}"):
        index = parse_index(child.get("r")) if child.get("r") else index + 1
        children[index] = child
    return children


def _add_child(parent: Element, tag: str, **attributes: str) -> Element:
    return etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, tag), attributes)


def _insert_child(
    parent: Element, siblings: dict[int, Element], index: int, tag: str, reference: str
) -> Element:
    """Add a row or cell at `index`, both to `parent` and to `siblings`."""
    siblings[index] = child = _add_child(parent, tag, r=reference)
    previous_index = next(filter(siblings.__contains__, reversed(range(index))), None)
    if previous_index is None:
        parent.insert(0, child)
    else:
        siblings[previous_index].addnext(child)
    return child


def _get_default_style(row: Element, columns: Iterable[Element], column: int) -> str:
    """An absent cell is displayed in its row's style, or else in its column's."""
    if row.get("customFormat") in _TRUE:
        return str(row.get("s", "0"))
    matches = (
        span for span in columns if int(span.get("min")) <= column + 1 <= int(span.get("max"))
    )
    return next((span.get("style", "0") for span in matches), "0")


def _add_shaded_style(styles: Element | None, style_id: str, color: str) -> str:
    """Return the id of a copy of the style with this background, unless the user has set one."""
    if styles is None or styles.find("{*}fills") is None or styles.find("{*}cellXfs") is None:
        return style_id
    fills, formats = styles.find("{*}fills"), styles.find("{*}cellXfs")
    cell_format = deepcopy(formats.findall("{*}xf")[int(style_id)])
    old_fill = fills.findall("{*}fill")[int(cell_format.get("fillId", "0"))]
    is_filled = old_fill.xpath("*[local-name() = 'gradientFill' or @patternType != 'none']")
    old_colors = {rgb[-6:].upper() for rgb in old_fill.xpath(".//@rgb")}
    if is_filled and old_colors.isdisjoint(COLORS.values()):
        return style_id
    pattern = _add_child(_add_child(fills, "fill"), "patternFill", patternType="solid")
    _add_child(pattern, "fgColor", rgb=f"FF{color}")
    formats.append(cell_format)
    fill_count, format_count = len(fills.findall("{*}fill")), len(formats.findall("{*}xf"))
    cell_format.attrib.update({"fillId": str(fill_count - 1), "applyFill": "1"})
    fills.set("count", str(fill_count))
    formats.set("count", str(format_count))
    return str(format_count - 1)
