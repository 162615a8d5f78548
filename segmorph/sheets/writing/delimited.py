"""Editing the fields of a CSV or TSV file, with every other byte preserved."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from segmorph.core.errors import DataError
from segmorph.core.words import trim
from segmorph.corpus.table import Table
from segmorph.corpus.text import get_encoding
from segmorph.sheets.writing import GUESS_MARKER, CellValue, Position

_COMPRESSED_SIGNATURES = (b"\x1f\x8b", b"\xfd7zXZ", b"PK\3\4")


class DelimitedEditor:
    def __init__(self, path: Path, table: Table, encoding: str) -> None:
        content = path.read_bytes() if table.is_delimited and path.is_file() else None
        if content is None or content.startswith(_COMPRESSED_SIGNATURES):
            raise DataError(f"cannot write the format of {path}; save it as plain CSV or TSV")
        self._encoding = get_encoding(content, encoding)
        text = content.decode(self._encoding)
        self._text = text.removeprefix("\ufeff")
        self._bom = text[: len(text) - len(self._text)]
        self._line_starts = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", self._text))]
        self._delimiter = delimiter = table.delimiter
        # The csv module reports no offsets, and rewriting a row with it would change its quoting.
        self._field = re.compile(rf' *"(?:[^"]|"")*+"[^{delimiter}\r\n]*|[^{delimiter}\r\n]*')

    def select_writable(self, positions: Iterable[Position]) -> set[Position]:
        get_fields = cache(lambda line: self._split_row(self._line_starts[line - 1]))
        return {
            (line, column)
            for line, column in positions
            if not trim(trim("".join(get_fields(line)[column : column + 1])).strip('"'))
        }

    def write_copy(self, output: Path, values: Mapping[Position, CellValue]) -> None:
        rows: dict[int, dict[int, str]] = defaultdict(dict)
        for (line, column), value in values.items():
            rows[line][column] = self._format_field(value.text)
        text, pieces, copied_end = self._text, [], 0
        for line, new_fields in sorted(rows.items()):
            start = self._line_starts[line - 1]
            fields = self._split_row(start)
            pieces.append(text[copied_end:start])
            copied_end = start + len(self._delimiter.join(fields))
            fields += [""] * (max(new_fields) + 1 - len(fields))
            pieces.append(self._delimiter.join(new_fields.get(*pair) for pair in enumerate(fields)))
        try:
            output.write_bytes(
                "".join([self._bom, *pieces, text[copied_end:]]).encode(self._encoding)
            )
        except UnicodeEncodeError as error:
            letter = error.object[error.start]
            raise DataError(
                f"{self._encoding} has no {letter!r}; save the sheet as UTF-8"
            ) from None

    def _split_row(self, offset: int) -> list[str]:
        """Return the source text of each field of the row that starts at `offset`."""
        fields = []
        while match := self._field.match(self._text, offset):
            fields.append(match[0])
            if not self._text.startswith(self._delimiter, match.end()):
                break
            offset = match.end() + 1
        return fields

    def _format_field(self, text: str) -> str:
        if text[0] in "=+-@":  # a spreadsheet would run it as a formula
            text = GUESS_MARKER + text.removesuffix(GUESS_MARKER)
        needs_quotes = any(character in text for character in f'{self._delimiter}"\r\n')
        return '"' + text.replace('"', '""') + '"' if needs_quotes else text
