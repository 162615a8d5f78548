"""Universal Dependencies' CoNLL-U, as rows of lemma, form and tags."""

import re
from collections.abc import Iterable

from segmorph.core.words import lower
from segmorph.corpus.records import LineErrors, Records
from segmorph.corpus.text import make_line_error

_FIELD_COUNT = 10
_FIRST_ID = re.compile(r"1|0\.\d")  # a word, a multiword token, or an empty node before them
_NON_WORD_UPOS = ("PUNCT", "SYM", "X")


def is_conllu(sample: Iterable[str]) -> bool:
    first_line = next((line for line in sample if line.strip() and not line.startswith("#")), "")
    return first_line.count("\t") == _FIELD_COUNT - 1 and bool(_FIRST_ID.match(first_line))


def read_conllu(lines: Iterable[str], name: str, errors: LineErrors | None = None) -> Records:
    """Yield lemma, form, tags and the token as written. A token unfit to train on has only that.

    With `errors`, a malformed line is recorded there and gives a blank row.
    """
    for number, line in enumerate(lines, 1):
        if errors and number in errors and not line:
            yield number, [""] * 4
        if not line.strip() or line.startswith("#"):
            continue
        if len(fields := line.split("\t")) != _FIELD_COUNT:
            cause = f"a CoNLL-U word has {_FIELD_COUNT} fields, not {len(fields)}"
            if errors is None:
                raise make_line_error(name, number, cause)
            errors[number] = cause
            yield number, [""] * 4
            continue
        token_id, token, lemma, upos, _, features = fields[:6]
        if not token_id.isdigit():  # a multiword token or an empty node
            continue
        is_irregular = any(mark in features for mark in ("Typo=Yes", "Abbr=Yes", "Foreign=Yes"))
        is_word = upos not in _NON_WORD_UPOS and lemma[:1].isalpha() and token[:1].isalpha()
        if is_irregular or not is_word:
            yield number, ["", "", "", token]
            continue
        # The capitals of a sentence's first word, or of a heading, are not part of the form.
        form = token
        if lemma.islower() or (token.isupper() and not lemma.isupper()):
            form = lower(token, dotless="İ" in token or "ı" in lemma)
            form = form if lemma[0].islower() else token[0] + form[1:]
        yield number, [lemma, form, f"{upos} {features}", token]
