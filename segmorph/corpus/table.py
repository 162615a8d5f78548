"""A file as rows of fields: its delimiter, title, header and orientation."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, dropwhile, islice, product
from operator import length_hint

from segmorph.core.errors import DataError
from segmorph.core.files import StrPath
from segmorph.core.progress import log
from segmorph.core.tags import DIMENSION_OF
from segmorph.core.words import clean, trim
from segmorph.corpus import records, workbooks
from segmorph.corpus.conllu import is_conllu, read_conllu
from segmorph.corpus.fields import has_common_tag, is_sex
from segmorph.corpus.headers import (
    find_column,
    is_foreign_header,
    is_header,
    is_transposed,
    read_header,
)
from segmorph.corpus.layout import (
    MAX_COLUMN_COUNT,
    Fields,
    Layout,
    get_values,
    infer_layout,
    make_layout,
)
from segmorph.corpus.options import ReadOptions
from segmorph.corpus.records import LineErrors, Records, split_line
from segmorph.corpus.text import Lines, make_line_error

SAMPLE_ROW_COUNT = 200
_MAX_TITLE_ROWS = 20
_CODE_FENCE = "```"
_COMMENT_PREFIXES = ("# ", "sep=")
_QUOTED_TEXT = re.compile(r'"[^"]*"')
_DELIMITER = re.compile("[;,]")

NumberedRow = tuple[int, Fields]


@dataclass
class Table:
    name: str
    layout: Layout
    rows: Records  # blank rows too; can be iterated once
    delimiter: str = "\t"
    titles: tuple[Fields, ...] = ()
    header: Fields | None = None
    sample: Sequence[Fields] = ()  # its first rows
    is_treebank: bool = False  # its rows end in the token as written
    is_json: bool = False
    is_delimited: bool = False
    sheet_name: str = ""  # in a workbook
    stray_lines: frozenset[int] = frozenset()  # lone values far below a workbook's table
    # Of a transposed sheet: the file's own rows. `rows` are then its columns, numbered from 1.
    source_rows: Sequence[NumberedRow] = ()
    has_pending_row: Callable[[], bool] | None = None  # in a pipe: whether reading would not block

    def fit_to_width(self, fields: Fields) -> Fields:
        """Pad or cut a row to the table's width. Spreadsheets drop and add trailing blanks."""
        width = self.layout.width
        is_short = len(fields) < width and self.header is None and bool(self.layout.cells)
        if (is_short and not is_blank(fields)) or not is_blank(fields[width:]):
            advice = f"; quote any field that holds {self.delimiter!r}"
            raise DataError(
                f"the row has {len(fields)} fields where {width} are expected"
                + (advice if self.delimiter != "\t" and not is_short else "")
            )
        return fields[:width] + [""] * (width - len(fields))

    def make_error(self, row_number: int, cause: object) -> DataError:
        if self.source_rows:
            return DataError(f"{self.name}, column {row_number}: {cause}")
        return make_line_error(self.name, row_number, cause)


def is_blank(fields: Iterable[str]) -> bool:
    return not any(map(trim, fields))


def open_table(path: StrPath, options: ReadOptions, errors: LineErrors | None = None) -> Table:
    """Recognise a file from its first lines. The rest is read as the rows are consumed.

    Args:
        path: The file, or ``"-"`` for standard input.
        options: How to read it.
        errors: If given, an invalid JSON line is recorded here and gives a blank row.

    Raises:
        DataError: The file cannot be read, or its layout is ambiguous.
    """
    if workbooks.is_workbook(path):
        sheet = workbooks.read_worksheet(path)
        table = make_table(str(path), workbooks.iterate_records(sheet, str(path)), options)
        return replace(table, sheet_name=sheet.name, stray_lines=workbooks.find_stray_rows(sheet))
    source = Lines(path, options.encoding)
    unread_sample = iter(sample := source.read_sample(SAMPLE_ROW_COUNT))
    table = read_text_table(source.name, sample, chain(unread_sample, source), options, errors)
    if source.is_pipe:
        table.has_pending_row = lambda: length_hint(unread_sample) > 0 or source.has_pending_line()
    return table


def read_text_table(
    name: str,
    sample: list[str],
    lines: Iterator[str],
    options: ReadOptions,
    errors: LineErrors | None = None,
    is_interactive: bool = False,
) -> Table:
    """Recognise `lines` from `sample`, a copy of the first of them."""
    if next(filter(trim, sample), "").startswith(_CODE_FENCE):  # pasted from Markdown
        sample = ["" if line.startswith(_CODE_FENCE) else line for line in sample]
        lines = ("" if line.startswith(_CODE_FENCE) else line for line in lines)
    if records.is_json_lines(sample):
        rows = records.read_json_lines(lines, name, errors)
        return Table(name, records.JSON_LAYOUT, rows, is_json=True)
    if is_conllu(sample):
        rows = read_conllu(lines, name)
        return Table(name, Layout(4, 0, 1, 2), rows, is_treebank=True)

    filled_lines = [line for line in sample if trim(line)]
    for line in filled_lines:
        if len(line) >= MAX_COLUMN_COUNT and _count_delimiters(line) >= MAX_COLUMN_COUNT:
            raise DataError(f"{name}: a table may have {MAX_COLUMN_COUNT} columns")
    delimiter = _find_delimiter(filled_lines, options)
    top_lines = filled_lines[:_MAX_TITLE_ROWS]
    width = max((len(split_line(line, delimiter)) for line in top_lines), default=1)
    sample_rows = list(enumerate((split_line(line, delimiter) for line in sample), 1))
    with suppress(DataError):  # the sample may end inside a field; a real error recurs below
        sample_rows = list(records.read_delimited(sample, delimiter, name, width))
    if _is_transposed(sample_rows, options):
        table = _transpose(name, records.read_delimited(lines, delimiter, name, width), options)
        return replace(table, delimiter=delimiter, is_delimited=True)
    first_fields = [fields[0] for _, fields in sample_rows if not is_blank(fields)]
    if delimiter == ";" and 2 * sum(map(_ends_in_tag, first_fields)) > len(first_fields):
        raise DataError(f"{name}: its columns seem to be delimited by spaces; use tabs")
    table, start = _recognize(name, sample_rows, options, delimiter)
    if table.header is None and delimiter == "\t" and table.layout.segments is not None:
        rows = enumerate((line.split("\t") for line in lines), 1)  # MorphyNet has no quoting
    elif table.header is None and (delimiter == "\t" or is_interactive):
        # Public data and clients' requests have stray quotation marks, so no field spans lines.
        rows = enumerate((split_line(line, delimiter) for line in lines), 1)
    else:
        rows = records.read_delimited(lines, delimiter, name, table.layout.width)
    return replace(_attach_rows(table, rows, start), is_delimited=True)


def make_table(name: str, rows: Records, options: ReadOptions) -> Table:
    """Recognise rows that are already split into fields."""
    sample = list(islice(rows, SAMPLE_ROW_COUNT))
    if _is_transposed(sample, options):
        return _transpose(name, chain(sample, rows), options)
    table, start = _recognize(name, sample, options, ",")
    return _attach_rows(table, chain(sample, rows), start)


def _drop_titles(rows: Iterable[NumberedRow]) -> list[NumberedRow]:
    """Return the non-blank rows, from the first that has a value beyond its first field."""
    body = dropwhile(lambda row: is_blank(row[1][1:]) or row[1][0].startswith("sep="), rows)
    return [row for row in body if not is_blank(row[1])]


def _is_transposed(rows: Iterable[NumberedRow], options: ReadOptions) -> bool:
    return is_transposed([fields for _, fields in _drop_titles(rows)], options)


def _transpose(name: str, rows: Records, options: ReadOptions) -> Table:
    source_rows = _drop_titles(rows)
    width = len(source_rows[0][1])
    if len(source_rows) > MAX_COLUMN_COUNT or width * len(source_rows) > workbooks.MAX_CELL_COUNT:
        raise DataError(
            f"{name}: a transposed sheet may have {MAX_COLUMN_COUNT} rows "
            f"and {workbooks.MAX_CELL_COUNT} cells"
        )
    for line, fields in source_rows:
        if not is_blank(fields[width:]):
            cause = f"the row has {len(fields)} fields where {width} are expected"
            raise make_line_error(name, line, cause)
        fields[:] = fields[:width] + [""] * (width - len(fields))
    header, *body = map(list, zip(*(fields for _, fields in source_rows), strict=True))
    header[0] = "lemma"
    sample = [fields for fields in body[:SAMPLE_ROW_COUNT] if not is_blank(fields)]
    try:
        layout = read_header(header, sample, options)
    except DataError as error:
        raise DataError(f"{name}: {error}") from None
    log.info("%s: the sheet is read as transposed: cells go down, and lemmas across", name)
    return Table(name, layout, enumerate(body, 2), ",", (), header, sample, source_rows=source_rows)


def _recognize(
    name: str, sample: list[NumberedRow], options: ReadOptions, delimiter: str
) -> tuple[Table, int]:
    """Return the table without its rows, and the first line below its title and header."""
    numbered_rows = [(number, fields) for number, fields in sample if not is_blank(fields)]
    if not (rows := [fields for _, fields in numbered_rows]):
        return Table(name, Layout(1), iter(())), 1
    try:
        if max(map(len, rows)) > MAX_COLUMN_COUNT:
            raise DataError(f"a table may have {MAX_COLUMN_COUNT} columns")
        title_count, has_header, layout = _find_layout(rows, options)
    except DataError as error:
        raise DataError(f"{name}: {error}") from None
    start = numbered_rows[title_count][0]
    header, body = rows[title_count] if has_header else None, rows[title_count + has_header :]
    if title_count:
        log.warning("%s: what is above line %d is taken as a title", name, start)
    if header and find_column(header, ["lemma", options.lemma_column or "lemma"]) is None:
        log.info("%s: line %d is taken as a header", name, start)
    if header and delimiter != "\t" and _has_unquoted_tags(layout, body):
        raise DataError(f"{name}: its tags seem to run into the next column; put them in quotes")
    titles = tuple(fields for number, fields in sample if numbered_rows[0][0] <= number < start)
    return Table(name, layout, iter(()), delimiter, titles, header, body), start + has_header


def _has_unquoted_tags(layout: Layout, rows: Sequence[Fields]) -> bool:
    """Return whether the tags column has single tags, and the unnamed next one has more."""
    if layout.tags is None or layout.tags + 1 >= layout.width:
        return False
    return (
        layout.tags + 1 not in (layout.lemma, layout.form, layout.hints, layout.pos)
        and not any(re.search("[;,. ]", value) for value in get_values(rows, layout.tags))
        and any(
            value.upper() in DIMENSION_OF and not value.isdigit()
            for value in get_values(rows, layout.tags + 1)
        )
    )


def _attach_rows(table: Table, rows: Records, start: int) -> Table:
    """Add the rows from line `start`. A header repeated by joining files becomes a blank row."""
    rows = dropwhile(lambda row: row[0] < start, rows)
    if (header := table.header) and len(header) > 1:
        rows = (
            (line, [] if header[-1] in row and _is_repeated_header(row, header) else row)
            for line, row in rows
        )
    return replace(table, rows=rows)


def _is_repeated_header(row: Fields, header: Fields) -> bool:
    return len(row) > 1 and row[1:] == header[1:] and clean(row[0]) == clean(header[0])


def _count_delimiters(line: str) -> int:
    unquoted_line = _QUOTED_TEXT.sub("", line)
    return next(filter(None, map(unquoted_line.count, "\t,;")), 0)


def _find_delimiter(lines: list[str], options: ReadOptions) -> str:
    if len(options.columns) == 1:
        return "\t"
    for line, delimiter in product(lines[:_MAX_TITLE_ROWS], "\t;,"):
        fields = split_line(line, delimiter)
        if delimiter in line and len(fields) <= MAX_COLUMN_COUNT and is_header(fields, [], options):
            return delimiter
    if any("\t" in line.strip() for line in lines):
        return "\t"
    for delimiter in ",;":
        if _is_transposed(enumerate(split_line(line, delimiter) for line in lines), options):
            return delimiter
    # Tags hold commas and semicolons, but the lemma before them seldom does.
    unquoted_lines = _QUOTED_TEXT.sub("", "\n".join(lines)).split("\n")
    counts = Counter(match[0] for line in unquoted_lines if (match := _DELIMITER.search(line)))
    delimiter = max(counts, key=counts.__getitem__, default="\t")
    # In "Novák, Jan" and "Jan Novák, MBA" the comma belongs to the name.
    later_fields = [field for line in unquoted_lines for field in line.split(delimiter)[1:]]
    if options.columns or not all(field.startswith(" ") for field in later_fields):
        return delimiter
    last_fields = [line.rpartition(delimiter)[2] for line in lines if delimiter in line]
    has_tags = sum(map(has_common_tag, later_fields)) > len(last_fields) / 2
    return delimiter if has_tags or all(map(is_sex, last_fields)) else "\t"


def _ends_in_tag(field: str) -> bool:
    before, _, last_word = trim(field).rpartition(" ")
    return bool(before) and last_word.upper() in DIMENSION_OF


def _find_layout(rows: list[Fields], options: ReadOptions) -> tuple[int, bool, Layout]:
    """Return the number of title rows, whether a header follows them, and the layout."""
    sizes = [sum(bool(trim(field)) for field in row) for row in rows[:_MAX_TITLE_ROWS]]
    for index, row in enumerate(rows[:_MAX_TITLE_ROWS]):
        is_widest = max(sizes[:index], default=0) < sizes[index] or options.lemma_column
        if not is_widest and not (sizes[index] > 1 and all(map(_is_prose, rows[:index]))):
            continue
        below = [other for other in rows[index + 1 :] if not _is_repeated_header(other, row)]
        if is_header(row, below, options):
            if options.columns:
                return index, True, make_layout(options.columns)
            if options.hint_column and find_column(row, [options.hint_column]) is None:
                raise DataError(
                    f"no column is headed {options.hint_column!r}; it has {_format_row(row)}"
                )
            return index, True, read_header(row, rows[index + 1 :], options)
    if missing := options.lemma_column or options.hint_column:
        raise DataError(f"no column is headed {missing!r}; it begins {_format_row(rows[0])}")
    title_count = next((index for index, row in enumerate(rows) if not _is_prose(row)), 0)
    body = rows[title_count:]
    layout = make_layout(options.columns) if options.columns else infer_layout(body, options)
    if layout.form is None and not layout.cells:  # in a list, a lone name is a row and no title
        is_data = [not row[0].startswith(_COMMENT_PREFIXES) for row in rows[:-1]]
        return [*is_data, True].index(True), False, layout
    return title_count, is_foreign_header(body, layout, options), layout


def _is_prose(row: Fields) -> bool:
    values = [text for field in row if (text := trim(field))]
    if values[0].startswith(_COMMENT_PREFIXES):
        return True
    return len(values) == 1 and " " in values[0] and ";" not in values[0]


def _format_row(fields: Fields) -> str:
    return ", ".join(repr(trim(field)[:40]) for field in fields[:20])
