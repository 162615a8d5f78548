"""Making a corpus of files, rows, records or a data frame."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from segmorph.core.errors import DataError
from segmorph.core.examples import Example
from segmorph.core.files import StrPath
from segmorph.core.tags import format_tags
from segmorph.corpus.corpus import Corpus
from segmorph.corpus.fields import NO_SUCH_FORM, has_common_tag
from segmorph.corpus.layout import Fields, Layout, UnknownLayoutError, infer_layout
from segmorph.corpus.options import DEFAULT_OPTIONS, ReadOptions
from segmorph.corpus.reading import FormReader
from segmorph.corpus.records import format_value
from segmorph.corpus.table import SAMPLE_ROW_COUNT, Table, make_table, open_table

Data = Corpus | StrPath | Iterable[StrPath] | Iterable[Example] | Iterable[Any]


def read_corpus(
    *paths: StrPath, options: ReadOptions = DEFAULT_OPTIONS, published: bool = False
) -> Corpus:
    """Read training data from files of any supported kind.

    Args:
        paths: The files.
        options: How to read them.
        published: Count and skip malformed rows, in data that is not the user's to fix.

    Returns:
        The examples of all files, in order.

    Raises:
        DataError: A file cannot be read, is ambiguous, or has a malformed row.
    """
    tables = ((open_table(path, options), Path(path).name) for path in paths)
    return Corpus.concatenate([_read_table(*table, options, published) for table in tables])


def _read_table(table: Table, name: str, options: ReadOptions, published: bool = False) -> Corpus:
    reader = FormReader(table, options, published)
    corpus = Corpus.from_examples(reader.read_examples(), dict(reader.skipped), name)
    return replace(corpus, hints=reader.hints, glosses=reader.glosses)


def as_corpus(data: Data) -> Corpus:
    """Make a corpus of a path, paths, ``(lemma, form, tags)`` rows, records, or a data frame.

    >>> as_corpus([("ox", "oxen", "N;PL")]).examples[0].form
    'oxen'
    """
    if isinstance(data, Corpus):
        return data
    if to_records := getattr(data, "to_dicts", None) or getattr(data, "to_dict", None):
        data = to_records() if hasattr(data, "to_dicts") else to_records("records")
    items: list[Any] = [data] if isinstance(data, str | os.PathLike) else list(data)
    if items and all(isinstance(item, str | os.PathLike) for item in items):
        return read_corpus(*items)
    if all(isinstance(item, Example) for item in items):
        return Corpus.from_examples(items, {}, "rows")
    if all(isinstance(item, Mapping) for item in items):
        keys = list(dict.fromkeys(key for item in items for key in item))
        if all(isinstance(key, str) for key in keys):
            rows = [keys, *([_format_field(item.get(key, "")) for key in keys] for item in items)]
            table = make_table("the rows", enumerate(rows, start=1), DEFAULT_OPTIONS)
            return _read_table(table, "rows", DEFAULT_OPTIONS)
        items = [list(item.values()) for item in items]
    rows = [_format_row(item, number) for number, item in enumerate(items, start=1)]
    layout = Layout(3, lemma=0, form=1, tags=2)
    try:  # as in a file, the tags may come before the form
        inferred = infer_layout(rows[:SAMPLE_ROW_COUNT], DEFAULT_OPTIONS)
        layout = inferred if inferred.form is not None else layout
    except DataError as error:
        if not isinstance(error, UnknownLayoutError) or all(has_common_tag(row[0]) for row in rows):
            raise DataError("the rows must be (lemma, form, tags), and seem not to be") from None
    return _read_table(Table("the rows", layout, enumerate(rows, start=1)), "rows", DEFAULT_OPTIONS)


def _format_field(value: object) -> str:
    if isinstance(value, set | frozenset | list | tuple):
        return format_tags(frozenset(map(str, value)))
    return format_value(value)


def _format_row(row: Any, number: int) -> Fields:
    values = row[:3] if isinstance(row, Example) else row
    match list(values) if isinstance(values, Iterable) and not isinstance(values, str) else None:
        case [
            str(lemma),
            str() | None | float() as form,
            str() | frozenset() | set() | list() as tags,
        ]:
            return [
                lemma,
                NO_SUCH_FORM if form is None else _format_field(form),
                _format_field(tags),
            ]
    raise DataError(f"row {number} must be the texts (lemma, form, tags), and is {row!r:.200}")
