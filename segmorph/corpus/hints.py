"""Inherent tags by lemma, from a file or a mapping."""

from collections.abc import Mapping

from segmorph.core.errors import DataError
from segmorph.core.files import StrPath
from segmorph.core.glosses import read_tags, stringify_tags
from segmorph.core.tags import Tagset, format_tags
from segmorph.core.words import read_word
from segmorph.corpus.fields import make_class_tag, normalize_hint, normalize_tags, read_field
from segmorph.corpus.layout import Fields, Layout
from segmorph.corpus.options import DEFAULT_OPTIONS, ReadOptions

Hints = StrPath | Mapping[str, str | Tagset]


def as_hints(hints: Hints | None, options: ReadOptions = DEFAULT_OPTIONS) -> dict[str, Tagset]:
    """Read a file of ``lemma<TAB>tags``, or validate a mapping of the same.

    >>> as_hints({"okno": "neut"})
    {'okno': frozenset({'NEUT'})}

    Raises:
        DataError: A lemma or its tags are invalid, or a lemma has two different hints.
    """
    if hints is None:
        return {}
    if isinstance(hints, Mapping):
        return {
            read_word(lemma, "lemma"): read_tags(
                normalize_hint(tags) if isinstance(tags, str) else stringify_tags(tags)
            )
            for lemma, tags in hints.items()
        }
    from segmorph.corpus.table import is_blank, open_table

    table = open_table(hints, options)
    tags_by_lemma: dict[str, Tagset] = {}
    for line, fields in table.rows:
        if is_blank(fields):
            continue
        try:
            row = table.fit_to_width(fields)
            tags = read_tags(normalize_tags(_get_hint(row, table.layout), options.tag_separator))
            if not (lemma := read_field(row[table.layout.lemma], "lemma")):
                raise DataError("the row has no lemma")
            if tags and tags_by_lemma.setdefault(lemma, tags) != tags:
                previous_hint = format_tags(tags_by_lemma[lemma])
                raise DataError(f"{lemma!r} already has the hint {previous_hint}")
        except DataError as error:
            raise table.make_error(line, error) from None
    return tags_by_lemma


def _get_hint(row: Fields, layout: Layout) -> str:
    if layout.hints is not None:
        return normalize_hint(row[layout.hints])
    if layout.word_class is not None:
        return make_class_tag(row[layout.word_class])
    if layout.tags is None or layout.form is not None:
        raise DataError("a file of hints has two columns: lemma and tags")
    return row[layout.tags] if row[layout.tags].upper() == "N" else normalize_hint(row[layout.tags])
