"""Full reduplication, as in Indonesian buku-buku.

A monotonic transducer reads the stem once. So the second copy is encoded as one marker character
for training, and decoded in the answer.
"""

from collections.abc import Sequence

from segmorph.core.alignment import nfc
from segmorph.core.system import Row

MARKER = "\ufdd0"  # Unicode keeps this code point for a program's own use
_MIN_STEM_LENGTH = 3
_MIN_LEMMAS, _MIN_ROW_SHARE = 3, 0.002  # rarer repetition is coincidental


def encode_form(lemma: str, form: str) -> str:
    """Replace the second copy of the stem in `form`, if any, by MARKER.

    >>> encode_form("buku", "buku-bukunya") == f"buku-{MARKER}nya"
    True
    """
    if form.count(lemma[:_MIN_STEM_LENGTH]) < 2 or MARKER in lemma + form:
        return form
    stem = _find_stem(lemma, form)
    first = form.find(stem) + len(stem)
    if len(stem) < max(_MIN_STEM_LENGTH, len(lemma) / 2) or lemma.count(stem) > 1:
        return form
    return form[:first] + form[first:].replace(stem, MARKER, 1)


def decode_form(lemma: str, form: str, part: str | None = None) -> str:
    """Invert `encode_form`, in `form` or in its substring `part`."""
    text = form if part is None else part
    if MARKER not in text or MARKER in lemma:
        return text
    return nfc(text.replace(MARKER, _find_stem(lemma, form.partition(MARKER)[0]) or lemma))


def _find_stem(lemma: str, text: str) -> str:
    return next(lemma[:end] for end in range(len(lemma), -1, -1) if lemma[:end] in text)


def is_common(rows: Sequence[Row]) -> bool:
    lemmas = [lemma for lemma, form, *_ in rows if form and encode_form(lemma, form) != form]
    return len(set(lemmas)) >= _MIN_LEMMAS and len(lemmas) >= _MIN_ROW_SHARE * len(rows)


def encode_row(row: Row) -> Row:
    form = row.form and encode_form(row.lemma, row.form)
    return row if form == row.form else row._replace(form=form, segments=None)
