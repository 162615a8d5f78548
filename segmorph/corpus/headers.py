"""Recognising a header, and the layout that it declares."""

from collections.abc import Sequence

from segmorph.core.errors import DataError
from segmorph.core.language import list_languages
from segmorph.core.tags import format_tags
from segmorph.core.words import clean, trim
from segmorph.corpus.fields import has_common_tag, is_sex, normalize_pos, normalize_tags
from segmorph.corpus.layout import (
    Fields,
    Layout,
    compute_similarity,
    get_values,
    holds_forms,
    score_tags,
)
from segmorph.corpus.options import ReadOptions


def _list_headings(role: str, english_names: str) -> list[str]:
    translations = (language.headings.get(role, ()) for language in list_languages().values())
    return [*english_names.split(", "), *(name for names in translations for name in names)]


# If a header has several headings of one role, the first listed here is used.
_HEADINGS = {
    role: _list_headings(role, names)
    for role, names in {
        "lemma": "lemma, lemmas, lexeme, headword, lexeme id, citation form",
        "form": "form, forms, word form, wordform, inflected form, prediction, orth form, "
        "phon form",
        "tags": "tags, tag, tagset, features, feats, msd, cell, parameter id",
        "segments": "segments, segmentation, morphemes, analysed orth form",
        "hints": "hints, hint, gender, sex",
        "pos": "pos, part of speech, word class, category",
        "word_class": "class, inflection class, noun class, declension, conjugation",
    }.items()
}
_WORD_HEADINGS = _list_headings(
    "word", "name, full name, word, words, customer, surname, last name, first name"
)
# Columns that a wide sheet may have beside its cells.
_REMARK_HEADINGS = _list_headings(
    "remark",
    ", #, id, gloss, meaning, translation, source, note, notes, comment, comments, remark, "
    "remarks, ipa, phonetic, pronunciation, transcription, root, stem, speaker, date",
)
_KNOWN_HEADINGS = frozenset().union(*_HEADINGS.values(), _WORD_HEADINGS, _REMARK_HEADINGS)
_MAX_SIMILARITY_COLUMNS = 20  # cells that a candidate for the lemma column is compared with


def is_header(row: Fields, below: Sequence[Fields], options: ReadOptions) -> bool:
    """Return whether `row` holds headings, and is not just the entry for the word "lemma"."""
    if options.lemma_column:
        return find_column(row, [options.lemma_column]) is not None
    tags, hints = find_column(row, _HEADINGS["tags"]), find_column(row, _HEADINGS["hints"])
    has_lemma = find_column(row, _HEADINGS["lemma"] + _WORD_HEADINGS) is not None
    if tags is not None and (has_lemma or score_tags(get_values(below, tags), options) > 1):
        return True
    headings = [_normalize_heading(field) for field in row]
    tag_columns = [index for index, field in enumerate(row) if score_tags([field], options) > 0]
    if any(
        headings[index] not in _KNOWN_HEADINGS
        and score_tags(get_values(below, index), options) >= 1
        for index in tag_columns
    ):
        return False  # tags above tags
    names = [heading for heading in headings if heading not in _REMARK_HEADINGS]
    if has_lemma:
        return len(set(names)) == len(names) or len(tag_columns) > 1
    if len(row) > 1 and hints is not None:
        values = get_values(below, hints)[:5]
        return all(is_sex(value) or score_tags([value], options) for value in values)
    is_cell = [_is_cell(field, options) for field in row]
    return bool(below) and not is_cell[0] and sum(is_cell) >= max(2, len(names) / 2)


def is_foreign_header(rows: Sequence[Fields], layout: Layout, options: ReadOptions) -> bool:
    """Return whether the first row has an ordinary word where all other rows have tags."""
    if layout.form is None or layout.tags is None or len(rows[0]) != layout.width:
        return False
    first, others = get_values(rows[:1], layout.tags), get_values(rows[1:], layout.tags)
    if not first or score_tags(first, options):
        return False
    if _normalize_heading(rows[0][layout.form]) in _HEADINGS["form"] and first[0] not in others:
        return _normalize_heading(rows[0][layout.lemma]) not in _HEADINGS["form"]
    return len(others) > 1 and all(score_tags([value], options) > 1 for value in others)


def is_transposed(rows: Sequence[Fields], options: ReadOptions) -> bool:
    """Return whether cells go down the first column, and lemmas across the first row."""
    if len(rows) < 2 or options.columns or _is_cell(rows[0][0], options):
        return False
    lemmas = {index: field for index, field in enumerate(rows[0]) if index and trim(field)}
    headings = [_normalize_heading(field) for field in lemmas.values()]
    if not lemmas or 2 * sum(heading in _KNOWN_HEADINGS for heading in headings) >= len(lemmas):
        return False
    body = [row for row in rows[1:] if _normalize_heading(row[0]) not in _KNOWN_HEADINGS]
    cell_rows = [row for row in body if _is_cell(row[0], options)]
    if 2 * len(cell_rows) <= len(body):
        return False
    pairs = [[lemmas.get(index, ""), field] for row in cell_rows for index, field in enumerate(row)]
    pairs = [pair for pair in pairs if pair[0] and trim(pair[1])]
    return bool(pairs) and holds_forms(pairs, 0, 1)


def read_header(header: Fields, below: Sequence[Fields], options: ReadOptions) -> Layout:
    """Return the layout that `header` declares, checked against the rows `below` it."""
    headings = [_normalize_heading(field) for field in header]
    option_headings = {"lemma": options.lemma_column, "hints": options.hint_column}
    columns: dict[str, int] = {}
    for role, names in _HEADINGS.items():
        index = find_column(header, [option_headings[role]] if option_headings.get(role) else names)
        if index is not None and index not in columns.values():
            columns[role] = index
    lemma = columns.pop("lemma", None)
    if "pos" in columns and not any(
        has_common_tag(normalize_pos(value)) for value in get_values(below, columns["pos"])
    ):
        del columns["pos"]  # POS is also the positive degree, and a category may be a product's
    others = [index for index in range(len(header)) if index not in (lemma, *columns.values())]
    gloss = find_column(header, ["gloss"])
    if "form" in columns and "tags" not in columns and gloss is not None and gloss in others:
        glosses = get_values(below, gloss)  # they repeat if they name cells, not meanings
        if len(glosses) >= 2 * len(set(glosses)) and len(set(get_values(below, 0))) < len(glosses):
            columns["tags"] = gloss
    is_wide = "form" not in columns and "tags" not in columns
    cells = [index for index in others if is_wide and _is_cell(header[index], options)]
    others = sorted(set(others).difference(cells))
    if lemma is None:
        form_columns = [columns["form"]] if "form" in columns else cells
        lemma = _find_lemma_column(header, below, others, form_columns)
    for index in (lemma, *columns.values()):
        if headings[index] and headings.count(headings[index]) > 1:
            raise DataError(f"two columns are headed {headings[index]!r}")
    unknown = [i for i in others if is_wide and i != lemma and headings[i] not in _REMARK_HEADINGS]
    similar = {
        index
        for index in unknown
        if holds_forms(below, lemma, index)
        and (not cells or (index > lemma and get_values(below, index)))
    }
    ambiguity = ""
    if cells and (doubtful := [index for index in similar if not header[index].isupper()]):
        ambiguity = (
            f"cannot tell whether the column {header[min(doubtful)]!r} is a cell; head it with "
            "tags in capitals if it is, and with 'notes' if it isn't"
        )
    tags_by_column = {
        index: normalize_tags(header[index], options.tag_separator)
        for index in sorted(similar.union(cells))
    }
    for codes in (language.cell_codes for language in list_languages().values()):
        if {tags.upper() for tags in tags_by_column.values()} == codes.keys():
            tags_by_column = {
                index: format_tags(codes[tags.upper()]) for index, tags in tags_by_column.items()
            }
    return Layout(
        len(header),
        lemma,
        **columns,
        cells=tuple(tags_by_column.items()),
        ignored_headings=tuple(header[index] for index in unknown if index not in similar),
        ambiguity=ambiguity,
    )


def _find_lemma_column(
    header: Fields, below: Sequence[Fields], columns: Sequence[int], form_columns: Sequence[int]
) -> int:
    """Return the column that the forms resemble, or the only one of words, or one headed so."""
    candidates = [
        index
        for index in columns
        if _normalize_heading(header[index]) not in _REMARK_HEADINGS[1:]
        and (
            not all(value.isdigit() for value in get_values(below, index))
            or not below
            or (
                _normalize_heading(header[index]) in _WORD_HEADINGS and not get_values(below, index)
            )
        )
    ]
    if len(candidates) > 1 and form_columns:
        compared = form_columns[:_MAX_SIMILARITY_COLUMNS]
        scores = {index: compute_similarity(below, index, compared) for index in candidates}
        min_score = max(0.5, *scores.values())
        candidates = [index for index in candidates if scores[index] >= min_score]
    named = [index for index in candidates if _normalize_heading(header[index]) in _WORD_HEADINGS]
    named = [index for index in named if get_values(below, index)] or named
    if len(named) > 1 and not form_columns:
        choices = " or ".join(repr(header[index]) for index in named)
        raise DataError(
            f"cannot tell whether {choices} holds the words; name one with --lemma-column"
        )
    if named:
        return named[0]
    if not candidates or not (
        form_columns or all(holds_forms(below, candidates[0], index) for index in candidates)
    ):
        raise DataError("no column is headed 'lemma'; rename one (for inflect: --lemma-column)")
    return candidates[0]


def _is_cell(field: str, options: ReadOptions) -> bool:
    text = normalize_tags(field, options.tag_separator)
    is_code = any(text.upper() in lang.cell_codes for lang in list_languages().values())
    is_prose = " " in text and text.replace(" ", "").isalpha() and not text.isupper()
    return is_code or (has_common_tag(text) and not is_prose and not text.isdigit())


def _normalize_heading(field: str) -> str:
    return " ".join(clean(field).casefold().replace("_", " ").split())


def find_column(row: Fields, names: Sequence[str]) -> int | None:
    """Return the index of the first of `names` that is a heading in `row`."""
    headings = [_normalize_heading(field) for field in row]
    normalized_names = map(_normalize_heading, names)
    return next((headings.index(name) for name in normalized_names if name in headings), None)
