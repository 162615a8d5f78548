"""The rows of a workbook, at a cost that depends on its filled cells and not on their positions."""

import re
import warnings
import zipfile
import zlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from segmorph.core.errors import DataError, require_libraries
from segmorph.core.files import StrPath, is_streamable
from segmorph.core.glosses import read_tags
from segmorph.core.progress import log
from segmorph.core.tags import get_dimension
from segmorph.core.words import trim
from segmorph.corpus.layout import MAX_COLUMN_COUNT, Fields
from segmorph.corpus.records import Records, format_value

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
MAX_WORKBOOK_BYTES = 1 << 29  # uncompressed
MAX_CELL_COUNT = 20_000_000  # filled rows times columns
MAX_ROW_GAP, MAX_COLUMN_GAP = 1000, 100  # empty rows or columns, beyond which a value is stray

_MIN_SPARSE_AREA = 1_000_000  # calamine allocates 32 bytes for each cell of a sheet's bounding box
_SCAN_BLOCK_SIZE = 1 << 20
_FILLED_CELL = re.compile(rb"r=[\"']([A-Za-z]{1,9})(\d{1,10})[\"'][^<>]{0,200}+(?<!/)>(?!</)")
_UNREFERENCED_CELL = re.compile(rb"c(?<=[<:]c)(?! r=|[^<>]{0,200}\sr=)[\s>]")
_ROW_NUMBER = re.compile(rb"row[^<>]{0,200}?\sr=[\"'](\d{1,10})")
_MERGED_RANGE = re.compile(rb"mergeCell\s+ref=[\"']([A-Z]{1,3})(\d{1,7}):[A-Z]+(\d{1,7})")
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_ODS_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_ODS_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"

Row = dict[int, str]  # filled cells by column index
Merge = tuple[int, int, int]  # column index, first row number, last row number


class Worksheet(NamedTuple):
    name: str
    rows: dict[int, Row]  # filled rows by number, from 1
    merges: list[Merge]


def is_workbook(path: StrPath) -> bool:
    return Path(path).suffix.lower() in WORKBOOK_SUFFIXES


def read_worksheet(path: StrPath) -> Worksheet:
    """Read the only visible sheet that is filled, or else the only one that has tags.

    Raises:
        DataError: The file is damaged or exceeds a limit, or several sheets could be meant.
    """
    from python_calamine import CalamineError

    try:
        sheets = [sheet for sheet in _read_visible_sheets(path) if sheet.rows]
    except DataError as error:
        raise DataError(f"{path}: {error}") from None
    except (
        *(CalamineError, zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError),
        *(SyntaxError, LookupError, ValueError, TypeError, OverflowError),  # from malformed XML
    ) as error:
        raise DataError(f"cannot read the workbook {path}: {error}") from None
    candidates = [sheet for sheet in sheets if len(sheets) == 1 or _has_tags(sheet)]
    if sheets and len(candidates) != 1:
        names = ", ".join(sheet.name for sheet in sheets)
        raise DataError(f"{path} has the sheets {names}; hide all but the one to read")
    if len(sheets) > 1:
        log.info("%s: only the sheet %s has tags, so only it is read", path, candidates[0].name)
    return candidates[0] if sheets else Worksheet("", {}, [])


def iterate_records(sheet: Worksheet, name: str) -> Records:
    """Yield the rows at one width. A merged cell's value is repeated in each row that it covers."""
    columns = sorted({column for row in sheet.rows.values() for column in row})
    gaps = (left for left, right in pairwise(columns) if right - left > MAX_COLUMN_GAP)
    width = next(gaps, max(columns, default=0)) + 1
    if columns and columns[-1] >= width:
        log.warning("%s: ignoring stray values to the right of column %d", name, width)
    if width * len(sheet.rows) > MAX_CELL_COUNT:
        raise DataError(f"{name}: a sheet may have {MAX_CELL_COUNT} cells")
    numbers = [*sheet.rows]
    for column, first, last in sheet.merges:
        if value := sheet.rows.get(first, {}).get(column):
            for number in numbers[bisect_right(numbers, first) : bisect_right(numbers, last)]:
                if column in sheet.rows[number]:  # ranges overlap, or the cell kept a value
                    break
                sheet.rows[number][column] = value
    for previous, number in pairwise([0, *numbers]):
        if previous and number - previous <= MAX_ROW_GAP:
            yield from ((blank, [""] * width) for blank in range(previous + 1, number))
        row = sheet.rows[number]
        fields: Fields = [row.get(column, "") for column in range(width)]
        yield number, fields


def find_stray_rows(sheet: Worksheet) -> frozenset[int]:
    """Return the numbers of rows that hold one value, far below the previous filled row."""
    return frozenset(
        number
        for previous, number in pairwise(sheet.rows)
        if number - previous > MAX_ROW_GAP and len(sheet.rows[number]) == 1
    )


def _has_tags(sheet: Worksheet) -> bool:
    def is_tagset(text: str) -> bool:
        try:
            dimensions = [get_dimension(tag) for tag in read_tags(text)]
        except DataError:
            return False
        return all(dimensions) if len(dimensions) < 3 else any(dimensions) and " " not in text

    values = {value for row in sheet.rows.values() for value in row.values()}
    return any(value[1:] and value.strip(";,|() ") and is_tagset(value) for value in values)


def _read_visible_sheets(path: StrPath) -> list[Worksheet]:
    if not zipfile.is_zipfile(path):
        return _read_with_calamine(path)
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        if sum(member.file_size for member in members) > MAX_WORKBOOK_BYTES:
            raise DataError(f"a workbook may have {MAX_WORKBOOK_BYTES >> 20} MiB, uncompressed")
        if not all(map(is_streamable, members)):
            raise DataError("the workbook uses an unsupported compression method")
        if "content.xml" in archive.namelist():
            return list(_read_ods(archive))
        scans = {name: _scan_sheet(archive, member) for name, member in _list_sheets(archive)}
    if not any(is_sparse for is_sparse, _ in scans.values()):
        return _read_with_calamine(path)
    with require_libraries():
        from openpyxl import load_workbook
    with Path(path).open("rb") as file, warnings.catch_warnings(action="ignore"):
        book = load_workbook(file, read_only=True, data_only=True)
        sheets = [sheet for sheet in book.worksheets if sheet.title in scans]
        for sheet in sheets:
            sheet.reset_dimensions()  # or each row is padded to the width of the bounding box
        return [
            Worksheet(sheet.title, _collect_rows(sheet.values), scans[sheet.title][1])
            for sheet in sheets
        ]


def _read_with_calamine(path: StrPath) -> list[Worksheet]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    sheets = []
    with CalamineWorkbook.from_path(path) as book:
        for metadata in book.sheets_metadata:
            if metadata.visible == SheetVisibleEnum.Visible:
                sheet = book.get_sheet_by_name(metadata.name, load_merged_cells=True)
                rows = _collect_rows(sheet.to_python(skip_empty_area=False))
                ranges = sheet.merged_cell_ranges or () if rows else ()
                merges = [(start[1], start[0] + 1, end[0] + 1) for start, end in ranges]
                sheets.append(Worksheet(metadata.name, rows, merges))
    return sheets


def _collect_rows(rows: Iterable[Sequence[object]]) -> dict[int, Row]:
    filled_rows, cell_count = {}, 0
    for number, values in enumerate(rows, 1):
        if not values:
            continue
        if (cell_count := cell_count + len(values)) > MAX_CELL_COUNT:
            raise DataError(f"a sheet may have {MAX_CELL_COUNT} cells")
        if row := {
            column: text
            for column, value in enumerate(values)
            if value not in (None, "") and trim(text := format_value(value))
        }:
            filled_rows[number] = row
    return filled_rows


def _list_sheets(archive: zipfile.ZipFile) -> Iterator[tuple[str, str]]:
    """Yield the name and archive member of each visible sheet of an XLSX file."""
    from xml.etree.ElementTree import fromstring

    relationships = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {item.attrib["Id"]: item.attrib["Target"] for item in relationships}
    for sheet in fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet"):
        for name, value in sheet.items():
            if name.endswith("}id") and value and sheet.get("state", "visible") == "visible":
                yield sheet.attrib["name"], str(PurePosixPath("/xl", targets[value]))[1:]


def _scan_sheet(archive: zipfile.ZipFile, member: str) -> tuple[bool, list[Merge]]:
    """Return whether a sheet's bounding box is mostly empty, and the sheet's merged ranges."""
    height = width = cell_count = unreferenced_count = 0
    merges, remainder = [], b""
    with archive.open(member) as file:
        while block := file.read(_SCAN_BLOCK_SIZE):
            text, bracket, tail = (remainder[-1000:] + block).rpartition(b"<")
            remainder = bracket + tail
            cells = _FILLED_CELL.findall(text)
            cell_count += len(cells)
            width = max([width, *(_get_column_index(name) + 1 for name in dict(cells))])
            height = max([height, *map(int, {number for _, number in cells})])
            if unreferenced_count := unreferenced_count + len(_UNREFERENCED_CELL.findall(text)):
                # Such a cell follows the previous one, in a row that may be far down.
                height = max([height, *map(int, _ROW_NUMBER.findall(text))])
                width = max(width, min(unreferenced_count, MAX_COLUMN_COUNT))
            for name, first, last in _MERGED_RANGE.findall(text):
                merges.append((_get_column_index(name), int(first), int(last)))
    if width > MAX_COLUMN_COUNT or height > 1 << 20:
        raise DataError("a cell lies beyond XFD1048576, the last one that a sheet can have")
    return height * width > max(_MIN_SPARSE_AREA, 10 * cell_count), merges


def _get_column_index(name: bytes) -> int:
    letters = enumerate(reversed(name.upper()[:4]))
    return sum((letter - ord("A") + 1) * 26**power for power, letter in letters) - 1


def _read_ods(archive: zipfile.ZipFile) -> Iterator[Worksheet]:
    """Stream the sheets of an ODS file. Calamine expands its repeats and has no merged ranges."""
    from xml.etree.ElementTree import iterparse

    hidden_styles = set()
    rows: dict[int, Row] = {}
    merges: list[Merge] = []
    row_number, cell_count = 1, 0
    for _, element in iterparse(archive.open("content.xml")):
        if element.tag == f"{_ODS_TABLE}table-row":
            repeat_count = _get_ods_count(element, "number-rows-repeated")
            if row := _read_ods_row(element, row_number, merges):
                if (cell_count := cell_count + repeat_count * len(row)) > MAX_CELL_COUNT:
                    raise DataError(f"a sheet may have {MAX_CELL_COUNT} cells")
                if row_number + repeat_count > 1 + (1 << 20):
                    raise DataError(f"a sheet may have {1 << 20} rows")
                rows.update(dict.fromkeys(range(row_number, row_number + repeat_count), row))
            row_number += repeat_count
            element.clear()
        elif element.tag == f"{_ODS_TABLE}table":
            if element.get(f"{_ODS_TABLE}style-name") not in hidden_styles:
                yield Worksheet(element.get(f"{_ODS_TABLE}name", ""), rows, merges)
            rows, merges, row_number = {}, [], 1
        elif element.tag == f"{_ODS_STYLE}style" and any(
            properties.get(f"{_ODS_TABLE}display") == "false" for properties in element
        ):
            hidden_styles.add(element.get(f"{_ODS_STYLE}name"))


def _read_ods_row(element: "Element", row_number: int, merges: list[Merge]) -> Row:
    row: Row = {}
    column = 0
    for cell in element:
        repeat_count = _get_ods_count(cell, "number-columns-repeated")
        if trim(text := _read_ods_cell(cell)):
            if column + repeat_count > MAX_COLUMN_COUNT:
                raise DataError(f"a table may have {MAX_COLUMN_COUNT} columns")
            row.update(dict.fromkeys(range(column, column + repeat_count), text))
            if (span := _get_ods_count(cell, "number-rows-spanned")) > 1:
                merges.append((column, row_number, row_number + span - 1))
        column += repeat_count
    return row


def _read_ods_cell(cell: "Element") -> str:
    if cell.get(f"{_ODS_OFFICE}value-type") in ("float", "percentage", "currency"):
        return format_value(float(cell.get(f"{_ODS_OFFICE}value", "nan")))
    if date := cell.get(f"{_ODS_OFFICE}date-value"):
        return date.replace("T", " ")
    paragraphs = cell.findall(f"{_ODS_TEXT}p")  # not those of a comment, which lie deeper
    for node in (node for paragraph in paragraphs for node in paragraph.iter()):
        if node.tag == f"{_ODS_TEXT}s":
            node.text = " " * min(int(node.get(f"{_ODS_TEXT}c", 1)), 100)
        elif node.tag in (f"{_ODS_TEXT}tab", f"{_ODS_TEXT}line-break"):
            node.text = "\t" if node.tag.endswith("tab") else "\n"
    text = "\n".join("".join(paragraph.itertext()) for paragraph in paragraphs)
    return cell.get(f"{_ODS_OFFICE}string-value", text)


def _get_ods_count(element: "Element", attribute: str) -> int:
    return max(1, int(element.get(_ODS_TABLE + attribute, 1)))
