"""Writing a copy of a sheet in which only the filled blanks differ."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, Protocol

from segmorph.core.errors import DataError, require_libraries
from segmorph.corpus.workbooks import is_workbook
from segmorph.sheets.sheet import Field, Sheet

GUESS_MARKER = "?"  # the reader skips a form with this marker, so no guess is trained on
COLORS = {0.9: "D9EAD3", 0.6: "FFF2CC", 0.0: "F4CCCC"}  # by minimum probability

Position = tuple[int, int]  # the line, from 1, and the column index, from 0


class CellValue(NamedTuple):
    text: str
    color: str  # RRGGBB, for a workbook's cell that has no background color


class SheetEditor(Protocol):
    def select_writable(self, positions: Iterable[Position]) -> set[Position]:
        """Return the positions whose cells are empty, and no part of a formula or merged cell."""

    def write_copy(self, output: Path, values: Mapping[Position, CellValue]) -> None:
        """Write the source file to `output`, with `values` at their writable positions."""


def get_position(field: Field) -> Position:
    return field.line, field.column


def format_guess(form: str, probability: float) -> CellValue:
    color = next(color for minimum, color in COLORS.items() if probability >= minimum)
    return CellValue(form + GUESS_MARKER, color)


def open_editor(source: Path, output: Path, sheet: Sheet, encoding: str) -> SheetEditor:
    """Return the editor for the format of `source`.

    Raises:
        DataError: `output` could not preserve `source`, or its guesses could not be marked.
    """
    extension = source.suffix.lower()
    if extension == ".xls":
        raise DataError(f"cannot write the format of {source}; save it as .xlsx")
    if extension != output.suffix.lower() and any(map(is_workbook, (source, output))):
        raise DataError(f"fill does not convert formats; give --output the extension {extension}")
    editor: SheetEditor
    if not is_workbook(source):
        from segmorph.sheets.writing.delimited import DelimitedEditor

        editor = DelimitedEditor(source, sheet.table, encoding)
    else:
        with require_libraries():
            from segmorph.sheets.writing.ods import OdsEditor
            from segmorph.sheets.writing.xlsx import XlsxEditor

        editor = (OdsEditor if extension == ".ods" else XlsxEditor)(source, sheet.table.sheet_name)
    if GUESS_MARKER not in sheet.marks:  # the guesses would be read back as recorded forms
        cause = (
            "it is a letter there; write that letter as ʔ"
            if sheet.table.header
            else "that needs a header, such as lemma, form, tags"
        )
        raise DataError(f"guesses in {source} cannot be marked with {GUESS_MARKER}: {cause}")
    return editor
