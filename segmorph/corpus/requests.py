"""Streaming the rows of a file, or the lines of a client, as requests to inflect."""

import re
from collections import deque
from collections.abc import Collection, Iterator
from functools import lru_cache, partial
from itertools import chain, repeat
from operator import itemgetter

from segmorph.core.errors import DataError
from segmorph.core.tags import DIMENSION_OF
from segmorph.core.words import trim
from segmorph.corpus.fields import (
    has_common_tag,
    make_class_tag,
    normalize_hint,
    normalize_pos,
    normalize_tags,
)
from segmorph.corpus.headers import find_column
from segmorph.corpus.layout import Fields
from segmorph.corpus.options import ReadOptions
from segmorph.corpus.reading import has_neuter
from segmorph.corpus.records import (
    JSON_LAYOUT,
    LineErrors,
    is_json_line,
    parse_json_line,
)
from segmorph.corpus.request_row import NO_LEMMA, RequestRow
from segmorph.corpus.table import SAMPLE_ROW_COUNT, Table, is_blank, read_text_table
from segmorph.corpus.text import PIPE_TIMEOUT_SECONDS, Lines


class RequestParser:
    """Converts the rows of one table to requests. Any forms in the table are ignored.

    Args:
        table: The table.
        options: How to read it.
        class_tags: The model's inflection classes. With none, a class column is ignored.
    """

    def __init__(self, table: Table, options: ReadOptions, class_tags: Collection[str]) -> None:
        self._table, self._options, self._class_tags = table, options, class_tags
        self._has_neuter = has_neuter(table)
        layout = table.layout
        headings = tuple(tags for _, tags in layout.cells)
        is_wide = sum(map(has_common_tag, headings)) > max(1, len(headings) / 2)
        self._cells = headings if is_wide else ()  # a customer list's columns are not cells
        is_category = layout.pos == find_column(table.header or [], ["category"])
        extra_columns = (
            layout.hints,
            None if is_category else layout.pos,
            layout.word_class if class_tags else None,
        )
        self._has_extra_columns = any(column is not None for column in extra_columns)
        self._get_extra_fields = itemgetter(*(-1 if i is None else i for i in extra_columns))
        self._parse_extras = lru_cache(maxsize=1 << 10)(self._parse_extra_fields)

    def parse_row(self, line: int, fields: Fields) -> RequestRow:
        """Return the row's request, or raise `DataError` if the row is malformed."""
        table, layout, cells = self._table, self._table.layout, self._cells
        row = fields if len(fields) == layout.width else table.fit_to_width(fields)
        lemma = trim(row[layout.lemma])
        if layout.tags is not None:
            cells = (normalize_tags(row[layout.tags], self._options.tag_separator),)
        if not lemma and table.is_json and fields:
            return RequestRow("", cells, "", line, fields, error="the object has no 'lemma'")
        if not (lemma or table.header or table.is_treebank or is_blank(row)):
            raise DataError(NO_LEMMA)
        hints = pos = class_tag = ""
        if self._has_extra_columns:
            hints, pos, class_tag = self._parse_extras(self._get_extra_fields([*row, ""]))
        # The generated constructor would take as long as the rest of this method.
        return tuple.__new__(RequestRow, (lemma, cells, hints, line, fields, pos, class_tag, None))

    def _parse_extra_fields(self, fields: tuple[str, str, str]) -> tuple[str, str, str]:
        hint, pos, word_class = fields
        if make_class_tag(hint) in self._class_tags:
            hint, word_class = "", hint
        class_tag = trim(word_class).upper()
        pos = normalize_pos(pos).upper()
        return (
            normalize_tags(normalize_hint(hint, self._has_neuter), self._options.tag_separator),
            pos if DIMENSION_OF.get(pos) == "part of speech" else "",
            class_tag if class_tag in self._class_tags else make_class_tag(word_class),
        )


def read_requests(
    table: Table,
    options: ReadOptions,
    class_tags: Collection[str] = (),
    errors: LineErrors | None = None,
) -> Iterator[RequestRow]:
    """Yield a request for each row, blank ones too. `errors` is what `open_table` was given."""
    parse_row = RequestParser(table, options, class_tags).parse_row
    for line, fields in table.rows:
        if errors and line in errors:
            yield RequestRow("", line=line, error=errors.pop(line))
            continue
        try:
            yield parse_row(line, fields)
        except DataError as error:
            if table.has_pending_row is None:
                raise table.make_error(line, error) from None
            yield RequestRow("", line=line, error=str(error))


class RequestStream:
    """Requests from standard input: exactly one for each line but a header, whatever it holds.

    Blank, invalid and JSON lines need no layout, so each is yielded as soon as it arrives. The
    first line of any other kind starts a delimited table.
    """

    def __init__(self, options: ReadOptions, class_tags: Collection[str]) -> None:
        self._options, self._class_tags = options, class_tags
        self._errors: LineErrors = {}
        self._source = Lines("-", options.encoding, errors=self._errors)
        self._buffer: deque[str] = deque()
        self._line_number = 0
        self._is_json = False
        self.name = self._source.name
        json_table = Table(self.name, JSON_LAYOUT, iter(()), is_json=True)
        self._json_parser = RequestParser(json_table, options, class_tags)

    def has_pending_row(self) -> bool:
        return bool(self._buffer) or self._source.has_pending_line()

    def __iter__(self) -> Iterator[RequestRow]:
        lines = self._iterate_lines()
        for line in lines:
            if self._is_delimited(line):
                if not self._buffer and self._source.has_pending_line(PIPE_TIMEOUT_SECONDS):
                    self._buffer += self._source.read_sample(SAMPLE_ROW_COUNT - 1)
                self._is_json = any(
                    is_json_line(text) and '"lemma"' in text for text in self._buffer
                )
            if self._is_delimited(line):
                try:
                    rows = self._open_table(line, lines)
                except DataError as error:
                    if self._buffer:
                        raise
                    self._errors[self._line_number] = str(error).partition(": ")[2]
                else:
                    yield from rows
                    return
            yield self._parse_line(line)

    def _iterate_lines(self) -> Iterator[str]:
        for line in self._source:
            self._buffer.append(line)
            while self._buffer:
                self._line_number += 1
                yield self._buffer.popleft()

    def _is_delimited(self, line: str) -> bool:
        is_invalid = self._line_number in self._errors
        return not (self._is_json or is_invalid or is_json_line(line)) and bool(trim(line))

    def _parse_line(self, line: str) -> RequestRow:
        """Parse the current line as JSON. After one valid object, every line must be JSON."""
        number = self._line_number
        if number in self._errors:
            return RequestRow("", line=number, error=self._errors.pop(number))
        try:
            fields = parse_json_line(line) if trim(line) else []
        except DataError as error:
            return RequestRow("", line=number, error=str(error))
        self._is_json = self._is_json or bool(fields)
        return self._json_parser.parse_row(number, fields)

    def _open_table(self, first_line: str, lines: Iterator[str]) -> Iterator[RequestRow]:
        replacements: dict[int, RequestRow] = {}

        def mask_line(line: str) -> str:
            if not self._is_delimited(line) and (
                self._line_number in self._errors or (table.header is None and trim(line))
            ):
                replacements[self._line_number] = self._parse_line(line)
                return ""
            return line

        offset = self._line_number - 1
        sample = ["" if is_json_line(line) else line for line in self._buffer]
        all_lines = chain(repeat("", offset), [first_line], map(mask_line, lines))
        read_table = partial(read_text_table, self.name, options=self._options, is_interactive=True)
        try:
            table = read_table([*repeat("", offset), first_line, *sample], all_lines)
        except DataError:
            # A few malformed lines in a list of words get errors of their own.
            has_delimiter = [bool(re.search("[\t,;]", line)) for line in (first_line, *sample)]
            if has_delimiter[0] or 2 * sum(has_delimiter) >= len(has_delimiter):
                raise
            table = read_table([*repeat("", offset), first_line], all_lines)
        table.has_pending_row = self.has_pending_row
        rows = read_requests(table, self._options, self._class_tags)

        def merge_replacements() -> Iterator[RequestRow]:
            for row in rows:
                while replacements and (number := next(iter(replacements))) < row.line:
                    yield replacements.pop(number)  # a treebank gives no row for a blank line
                yield replacements.pop(row.line, row)
            yield from replacements.values()

        return merge_replacements()
