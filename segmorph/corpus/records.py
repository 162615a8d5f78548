"""Lines as lists of fields: delimited text and JSON lines."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from segmorph.core.errors import DataError
from segmorph.core.glosses import stringify_tags
from segmorph.core.words import trim
from segmorph.corpus.fields import NO_SUCH_FORM
from segmorph.corpus.layout import Fields, Layout
from segmorph.corpus.text import MAX_LINE_LENGTH, make_line_error

Records = Iterator[tuple[int, Fields]]  # with the number of each one's first line
LineErrors = dict[int, str]  # causes by line number, where an invalid line must not stop the rest

MAX_JSON_DEPTH = 100
JSON_KEYS = ("lemma", "form", "tags", "hints", "class")
JSON_LAYOUT = Layout(len(JSON_KEYS), lemma=0, form=1, tags=2, hints=3, word_class=4)

_JSON_START = re.compile(r'[\s\ufeff]*(\{(?!\{)|\[\s*([\[\]{"]|$))')
_SPACE_AFTER_QUOTE = re.compile(r'"[ \xa0]+(?=[,;\t]|$)')
_UNCLOSED_QUOTE = 'a quotation mark is not closed; write it as "" in a field that is in quotes'


def _parse_record(lines: Iterable[str], delimiter: str) -> Fields | None:
    """Parse the first record of `lines`. Return None if its quoting is not valid CSV."""
    with suppress(csv.Error):
        return next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    return None


def split_line(line: str, delimiter: str) -> Fields:
    """Split one line. A quotation mark is an ordinary character unless a pair encloses a field.

    >>> split_line('"a,b" , c', ","), split_line('"Big" Joe,"x"', ",")
    (['a,b', 'c'], ['"Big" Joe', 'x'])
    """
    if '"' not in line:
        return line.split(delimiter)
    return (
        _parse_record([line], delimiter)
        or _parse_record([_SPACE_AFTER_QUOTE.sub('"', line)], delimiter)
        or [(_parse_record([field], delimiter) or [field])[0] for field in line.split(delimiter)]
    )


def read_delimited(lines: Iterable[str], delimiter: str, name: str, width: int) -> Records:
    """Parse CSV. A quoted field may span lines, unless those could be rows of `width` fields."""
    numbered_lines = enumerate(lines, 1)

    def continue_record(record_lines: list[str]) -> Iterator[str]:
        yield record_lines[0] + "\n"
        length = 0
        while length <= MAX_LINE_LENGTH:
            record_lines.append(next(numbered_lines, (0, ""))[1])
            length += len(record_lines[-1]) + 1
            yield record_lines[-1] + "\n"

    for number, line in numbered_lines:
        if '"' not in line:
            yield number, line.split(delimiter) if line else []
            continue
        record_lines = [line]
        fields = _parse_record(continue_record(record_lines), delimiter)
        if len(record_lines) > 1:
            widths = (text.count(delimiter) + 1 for text in record_lines if trim(text))
            if fields is None or min(widths) >= width:
                raise make_line_error(name, number, _UNCLOSED_QUOTE)
        yield number, fields or split_line(line, delimiter)


def is_json_line(line: str) -> bool:
    """Return whether `line` starts as a JSON object or array does, valid or not."""
    return bool(_JSON_START.match(line))


def is_json_lines(sample: Sequence[str]) -> bool:
    matches = [is_json_line(line) for line in sample if trim(line)]
    return bool(matches) and (matches[0] or 2 * sum(matches) >= len(matches))


def read_json_lines(lines: Iterable[str], name: str, errors: LineErrors | None = None) -> Records:
    """Parse JSON lines. With `errors`, an invalid line is recorded there and gives a blank row."""
    for number, line in enumerate(lines, 1):
        try:
            fields = parse_json_line(line) if trim(line) else []
        except DataError as error:
            if errors is None:
                raise make_line_error(name, number, error) from None
            errors.setdefault(number, str(error))
            fields = []
        yield number, fields


def parse_json_line(line: str) -> Fields:
    """Return the values of `JSON_KEYS` as text, or raise `DataError`."""
    try:
        record = json.loads(trim(line))
        is_too_deep = line.count("[") + line.count("{") > MAX_JSON_DEPTH and _is_too_deep(record)
    except RecursionError:
        is_too_deep = True
    except ValueError:
        record, is_too_deep = None, False
    if is_too_deep:
        raise DataError(f"a JSON line may be nested {MAX_JSON_DEPTH} levels deep")
    if not isinstance(record, dict):
        raise DataError("this is not a JSON object; write one object on each line")
    if record.get("form", "") is None:
        record["form"] = NO_SUCH_FORM
    return [_format_json_value(key, record.get(key)) for key in JSON_KEYS]


def _is_too_deep(value: object) -> bool:
    level: list[Any] = [value] if isinstance(value, list | dict) else []
    for _ in range(MAX_JSON_DEPTH):
        children = (item.values() if isinstance(item, dict) else item for item in level)
        level = [item for items in children for item in items if isinstance(item, list | dict)]
    return bool(level)


def _format_json_value(key: str, value: object) -> str:
    if isinstance(value, list | dict) and key in ("tags", "hints"):
        if isinstance(value, list):
            value = [str(item) if type(item) is int else item for item in value]
        return stringify_tags(value)
    if isinstance(value, list | dict | bool):
        raise DataError(f"the value of {key!r} must be text, not {json.dumps(value):.100}")
    return format_value(value)


def format_value(value: object) -> str:
    """Convert a value of a workbook or a data frame to text. None and NaN are blanks.

    >>> format_value(7.0), format_value(1234567890123456.0), format_value(0.1 + 0.2)
    ('7', '1234567890123456', '0.3')
    """
    if type(value) is str:
        return value
    if isinstance(value, float):
        if value.is_integer():
            return str(int(value if abs(value) < 2**53 else Decimal(str(value))))
        return "" if value != value else f"{value:.15g}"
    return "" if value is None or str(value) in ("<NA>", "NaT") else str(value)
