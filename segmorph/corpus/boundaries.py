"""Morpheme boundaries in forms: Leipzig's ``-``, ``=``, ``~`` and ``<>``, and Paralex's ``+``."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from segmorph.core.alignment import get_lcs_length
from segmorph.core.errors import DataError
from segmorph.core.examples import Segment, Segmentation

ALL_MARKS = "-=~+<"
_HYPHENS = "-="  # the marks that are also used in spelling
_MIN_HYPHENATED_SHARE = 0.7  # of the forms longer than their lemma, for hyphens to be ambiguous
_INFIX = re.compile(r"<([^\W\d_][^\s<>]*)>")
_ZERO_MORPHS = ("Ø", "∅")


@cache
def _compile_boundary(marks: str) -> re.Pattern[str]:
    """Match one of `marks` inside a word."""
    letter = r"[^\s=~+-]"
    delimiters = re.escape(marks.replace("<", ""))
    return re.compile(rf"(?<={letter})[{delimiters}](?={letter})" if delimiters else "(?!)")


def find_boundary_marks(pairs: Sequence[tuple[str, str]], hyphens: str | None) -> str:
    """Return the characters that mark boundaries in a file.

    Args:
        pairs: A sample of its lemmas and forms.
        hyphens: ``"boundaries"``, ``"spelling"``, or None if the user has not said.

    Raises:
        DataError: Most forms have hyphens, and nothing says what they mean.
    """
    lemma_text = "".join(lemma for lemma, _ in pairs)
    marks = "".join(mark for mark in "~+<" if mark not in lemma_text)
    if hyphens is not None:
        return marks + _HYPHENS if hyphens == "boundaries" else marks
    hyphen = _compile_boundary(_HYPHENS)
    longer_pairs = [
        (lemma, form)
        for lemma, form in pairs
        if len(form) > len(lemma) and not re.search(r"[\s\d*?/(]", form)
    ]
    hyphenated = [
        form
        for lemma, form in longer_pairs
        if hyphen.search(form) and not hyphen.search(lemma) and form.count(lemma) < 2
    ]
    marked_count = sum(
        bool(("<" in marks and _INFIX.search(form)) or _compile_boundary(marks).search(form))
        for _, form in longer_pairs
        if not hyphen.search(form)
    )
    has_infixes = "<" in marks and any(_INFIX.search(form) for _, form in longer_pairs)
    if len(hyphenated) + marked_count > _MIN_HYPHENATED_SHARE * len(longer_pairs) > 1:
        if has_infixes:  # Leipzig notation throughout, in which a hyphen is a boundary
            return marks + _HYPHENS
        if hyphenated:
            raise DataError(
                f"cannot tell whether the hyphens in forms such as {hyphenated[0]!r} are spelling "
                "or morpheme boundaries; give --hyphens spelling or --hyphens boundaries "
                "(in Python, ReadOptions(hyphens=...), or put the boundaries in a segments column)"
            )
    return marks


def split_form(lemma: str, text: str, marks: str) -> tuple[str, Segmentation | None]:
    """Return the form without its boundary `marks`, and its segments if it had any.

    An infix is a prefix or a suffix, by the edge of the stem that it is nearer to. Infixes and
    reduplicants keep their marks.

    >>> form, segments = split_form("sulat", "s<um>u~sulat", ALL_MARKS)
    >>> form, [segment.text for segment in segments.prefixes]
    ('sumusulat', ['<um>', 'su~'])
    """
    marks = "".join(mark for mark in marks if mark not in lemma)
    boundary = _compile_boundary(marks)
    pieces, delimiters = boundary.split(text), boundary.findall(text)
    infixes = [[*_INFIX.finditer(piece)] if "<" in marks else [] for piece in pieces]
    if len(pieces) == 1 and not infixes[0]:
        return text, None
    pieces = ["" if piece in _ZERO_MORPHS else piece for piece in pieces]
    hosts = [_INFIX.sub("", piece) if "<" in marks else piece for piece in pieces]
    stem_index = max(
        range(len(hosts)),
        key=lambda index: (hosts[index] == lemma, get_lcs_length(lemma, hosts[index])),
    )
    prefixes: list[str] = []
    suffixes: list[str] = []
    for index, piece in enumerate(pieces):
        side = prefixes if index < stem_index else suffixes
        for infix in infixes[index]:
            is_near_start = infix.start() <= len(piece) - infix.end()
            (prefixes if index == stem_index and is_near_start else side).append(infix[0])
        if index < stem_index:
            side.append(hosts[index] + "~" * (delimiters[index] == "~"))
        elif index > stem_index:
            side.append("~" * (delimiters[index - 1] == "~") + hosts[index])
    form = "".join(_INFIX.sub(r"\1", piece) if "<" in marks else piece for piece in pieces)
    return form, Segmentation(tuple(map(Segment, prefixes)), tuple(map(Segment, suffixes)))


def check_reduplication(lemma: str, text: str) -> None:
    """Raise `DataError` if a ``~`` in `text` may delimit two variants and not a reduplicant."""
    pieces = re.split("([-=+~])", _INFIX.sub("", text))
    for (left, mark), (_, right) in pairwise(pairwise(pieces)):
        if mark == "~" and left != right and min(len(left), len(right)) >= len(lemma):
            raise DataError(
                f"cannot tell whether {text!r} is reduplication or two variants; "
                "give --hyphens boundaries or --variant-separator '~'"
            )
