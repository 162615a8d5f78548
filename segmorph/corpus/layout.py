"""What each column of a table holds. A guess is accepted only if no other layout fits as well."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from segmorph.core.alignment import get_lcs_length
from segmorph.core.errors import DataError
from segmorph.core.language import list_languages
from segmorph.core.tags import format_tags
from segmorph.core.words import MAX_WORD_LENGTH, clean, trim
from segmorph.corpus.fields import NO_SUCH_FORM, has_common_tag, is_missing, is_sex, normalize_tags
from segmorph.corpus.options import IGNORED, ReadOptions

Fields = list[str]

MAX_COLUMN_COUNT = 16_384
COLUMNS_ADVICE = (
    "add a header that names lemma, form and tags (in a wide sheet, lemma and each cell's tags), "
    "or list the columns in order, as in --columns lemma,form,tags "
    "(for inflect: --input-columns or --lemma-column)"
)
_MIN_SIMILARITY_ROWS = 10  # before columns are identified by similarity alone


class UnknownLayoutError(DataError):
    """Nothing in the rows identifies the columns."""


@dataclass(frozen=True)
class Layout:
    """The index of each column that the file has."""

    width: int
    lemma: int = 0
    form: int | None = None
    tags: int | None = None
    segments: int | None = None
    hints: int | None = None
    pos: int | None = None
    word_class: int | None = None  # an inflection class or noun class
    cells: tuple[tuple[int, str], ...] = ()  # a wide sheet's columns of forms, and their tags
    ignored_headings: tuple[str, ...] = ()  # of its columns that seem to hold something else
    ambiguity: str = ""  # why its forms cannot be read, though its lemmas can


def make_layout(columns: Sequence[str]) -> Layout:
    indices = {role: index for index, role in enumerate(columns) if role != IGNORED}
    return Layout(len(columns), **indices, cells=(), ignored_headings=(), ambiguity="")


def infer_layout(rows: Sequence[Fields], options: ReadOptions) -> Layout:
    """Identify the columns of a table that has no header."""
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda size: (widths[size], size > 1, -abs(size - 3)))
    width = max(widths) if width == 1 else width  # a list may omit its blank hints
    columns = [get_values(rows, index) for index in range(width)]
    lemma, *others = [index for index, values in enumerate(columns) if values] or [0]
    if not others:
        return Layout(width, lemma)
    if len(others) == 1 and all(map(is_sex, columns[others[0]])):
        return Layout(width, lemma, hints=others[0])
    (second_score, _), (best_score, tags) = sorted(
        (score_tags(columns[index], options), index) for index in (lemma, *others)
    )[-2:]
    rest = [index for index in range(lemma, width) if index != tags]
    if best_score >= 0.5 and best_score - second_score >= 0.5:
        if len(rest) == 1:
            return Layout(width, rest[0], tags=tags)
        has_segments = len(rest) > 2 and any(
            "|" in value or value == "-" for value in columns[rest[2]]
        )
        if tags > lemma and not any(columns[index] for index in rest[2 + has_segments :]):
            _check_not_swapped(rows, lemma, rest[1])
            return Layout(width, lemma, rest[1], tags, rest[2] if has_segments else None)
    else:
        for codes in (language.cell_codes for language in list_languages().values()):
            if others[-1] - lemma <= len(codes) < width - lemma:
                _check_lemmas_first(rows, lemma, list(codes))
                cells = enumerate(map(format_tags, codes.values()), start=lemma + 1)
                return Layout(width, lemma, cells=tuple(cells))
        # Tags that look like ordinary words still repeat, and do not resemble the lemmas.
        for form, tags in ((1, 2), (2, 1)) if width == 3 else ():
            repeats = len(columns[tags]) >= max(_MIN_SIMILARITY_ROWS, 2 * len(set(columns[tags])))
            if repeats and holds_forms(rows, 0, form) and not holds_forms(rows, 0, tags):
                _check_not_swapped(rows, 0, form)
                return Layout(3, 0, form, tags)
    raise UnknownLayoutError(f"cannot tell what its {width} columns hold; {COLUMNS_ADVICE}")


def _check_lemmas_first(rows: Sequence[Fields], start: int, codes: Sequence[str]) -> None:
    """A lemma is repeated as the first cell of the singular, or of the plural."""
    half, votes_for_last = len(codes) // 2, 0
    for row in rows:
        words = [clean(field).split("/") for field in row[start : start + 1 + len(codes)]]
        if len(words) > len(codes) and any(variants != words[1] for variants in words[2:]):
            last, first = (
                "" if variants == [NO_SUCH_FORM] else variants[0]
                for variants in (words[-1], words[0])
            )
            votes_for_last += bool(last) and any(last in words[i] for i in (-2, half - 1, 0, half))
            votes_for_last -= first in words[1] + words[1 + half]
    if votes_for_last > 0:
        raise DataError(
            f"its lemmas seem to come last, and such a table is read as lemma;{';'.join(codes)}; "
            "add a header that names each column so"
        )


def _check_not_swapped(rows: Sequence[Fields], lemma: int, form: int) -> None:
    """A lemma has several forms, while a form seldom has several lemmas."""
    filled = [row for row in rows if len(row) > form and _is_word(trim(row[form]))]
    lemma_count, form_count = (
        len({word.casefold() for word in get_values(filled, index)}) for index in (lemma, form)
    )
    is_similar = holds_forms(filled, lemma, form) and holds_forms(filled, form, lemma)
    if len(filled) >= _MIN_SIMILARITY_ROWS and 2 * lemma_count >= 3 * form_count and is_similar:
        raise DataError(f"its forms seem to come before its lemmas; {COLUMNS_ADVICE}")


def get_values(rows: Sequence[Fields], column: int) -> list[str]:
    """Return the column's non-blank values, trimmed."""
    return [value for row in rows if column < len(row) and (value := trim(row[column]))]


def score_tags(fields: Sequence[str], options: ReadOptions) -> float:
    """From 0 to 3: a point each for UniMorph's tags, for semicolons and for Latin capitals."""
    texts = [normalize_tags(field, options.tag_separator) for field in fields] or [""]
    points = (
        has_common_tag(text) + (";" in text) + (text.isascii() and text.isupper()) for text in texts
    )
    return sum(points) / len(texts)


def holds_forms(rows: Sequence[Fields], lemma: int, column: int) -> bool:
    """Forms, unlike glosses and remarks, tend to have half of their lemma's letters, in order."""
    return compute_similarity(rows, lemma, [column]) >= 0.5


def compute_similarity(rows: Sequence[Fields], lemma: int, columns: Sequence[int]) -> float:
    """Return the share of the columns' words that resemble their lemma; 1 if there are none."""
    matches = [
        2 * get_lcs_length(word := clean(row[lemma][:MAX_WORD_LENGTH]).casefold(), form)
        >= max(len(word), 3 if word[1:] else 1)
        for row in rows
        for column in columns
        if len(row) > max(lemma, column)
        and _is_word(form := clean(row[column][:MAX_WORD_LENGTH]).casefold())
    ]
    return sum(matches) / len(matches) if matches else 1


def _is_word(field: str) -> bool:
    return field != NO_SUCH_FORM and not is_missing(field)
