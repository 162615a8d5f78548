"""Tokenization of a phrase, and the classes of tokens that have no ending to inflect."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from segmorph.core.system import Word
from segmorph.core.tags import Tagset
from segmorph.czech.name_lists import get_multiword_prefixes
from segmorph.czech.word_classes import get_word_set
from segmorph.czech.word_shapes import LAST_LATIN_LETTER

MAX_NAME_WORDS = 4  # of a stored name that is one token: Rio de Janeiro

_WORD = re.compile(
    r"&|\d{1,3}(?:\s\d{3})+\b|\d+(?:[,/:]\d+)+|\w+(?:(?:[-‑'’@]|\.(?=[a-z]))\w+)*(?:\.|\s?%)?"
)
_HYPHENATED_PART = re.compile(r"[^-‑]+")
_SYMBOLS = {
    name: re.compile(pattern)
    for name, pattern in {
        "number": r"\d[\d\s]*",
        "ordinal": r"(\d+|[IVX]+)\.",
        "initial": r"[^\W\d]\.?",
        "abbreviation": r".*\.",
        "code": r".*([\d²³%]|['’]s|[.@/].*)|[IVX]+|.*[a-z].*[A-Z]|\d+\w{1,3}",
    }.items()
}
_LEGAL_FORM = re.compile(
    r"[\s,]+(?:spol\.(?: ?s ?r\. ?o\.?)?|s\.? ?r\.? ?o\.?|[akz]\. ?s\.?|[ov]\. ?[op]\. ?s\.?"
    r"|s\. ?[op]\.?|p\. ?o\.|z\. ?ú\.?|(?-i:SE|AG|GmbH|Ltd\.?|LLC|Inc\.?)|a spol\.|& Co\."
    r"|(?<=, )družstvo)(?!\w)",
    re.IGNORECASE,
)


class Token(NamedTuple):
    text: str
    start: int
    gap: str  # the text between the previous token and this one
    known: tuple[tuple[Tagset, str], ...] = ()  # its part of each known form of the phrase

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def find_legal_form(text: str) -> int | None:
    """Return the offset of a company's legal form, such as s.r.o., or None."""
    match = _LEGAL_FORM.search(text)
    return match.start() if match else None


def find_complement(text: str, tokens: Sequence[Token]) -> int:
    """Return the index of the first token after which nothing inflects: Ústí *nad* Labem."""
    legal_form = find_legal_form(text) or len(text)
    for index, token in enumerate(tokens):
        lowercase = token.text.lower()
        is_preposition = lowercase in get_word_set("preposition") and index + 1 < len(tokens)
        if is_preposition and not token.text.islower():
            if len(lowercase) == 1 and index:  # an initial, as in Petr K Novák
                is_preposition = lowercase in "uv" or text.isupper()
            elif token.text.isupper():  # an acronym, as in PRO licence
                is_preposition = text.isupper() or len(lowercase) == 1
            elif not index:  # a Vietnamese surname, as in Do Thi Lan
                middle_name = tokens[1].text.lower()
                is_preposition = middle_name not in {*get_word_set("vietnamese-woman"), "van"}
        opens_clause = "," in token.gap and lowercase in get_word_set("clause-opener")
        if (
            is_preposition
            or opens_clause
            or token.start > legal_form
            or ("(" in token.gap and index)
        ):
            return index
    return len(tokens)


@lru_cache(maxsize=1 << 16)
def classify_symbol(text: str) -> str:
    """Return the class of a token that never inflects, or "" for a word.

    >>> [classify_symbol(text) for text in ("12", "Ing.", "J.", "MP3", "pes")]
    ['number', 'degree', 'initial', 'code', '']
    """
    if text.lower().replace(".", "") in get_word_set("degree"):
        return "degree"
    if text[-1] > LAST_LATIN_LETTER and not "\u1e00" <= text[-1] <= "\u1eff":  # Vietnamese letters
        return "code"
    return next((name for name, pattern in _SYMBOLS.items() if pattern.fullmatch(text)), "")


def tokenize(word: Word, is_stored: Callable[[str], bool]) -> list[Token]:
    """Split a phrase at spaces and hyphens, except within a text for which `is_stored` is true.

    >>> [token.text for token in tokenize(Word("Ing.Jan Novák-Suk, e-mail"), "e-mail".__eq__)]
    ['Ing.', 'Jan', 'Novák', 'Suk', 'e-mail']
    """
    text, tokens = word.lemma, list[Token]()
    for start, end in _find_tokens(text, None if word.known else is_stored):
        gap = text[tokens[-1].end if tokens else 0 : start].replace("\u2060", "")
        tokens.append(Token(text[start:end], start, gap))
    for cell, form in word.known:
        parts = [form[start:end] for start, end in _find_tokens(form, None)] if form else []
        if len(parts) == len(tokens):
            tokens = [
                token._replace(known=(*token.known, (cell, part)))
                for token, part in zip(tokens, parts, strict=True)
            ]
    return tokens


def _find_tokens(text: str, is_stored: Callable[[str], bool] | None) -> Iterator[tuple[int, int]]:
    matches, consumed = list(_WORD.finditer(text)), 0
    for index, match in enumerate(matches):
        start, end = match.span()
        if start < consumed:
            continue
        if is_stored and len(matches) > 1 and match[0].lower() in get_multiword_prefixes():
            ends = (last.end() for last in reversed(matches[index + 1 : index + MAX_NAME_WORDS]))
            consumed = next((last for last in ends if is_stored(text[start:last])), 0)
        parts = [*_HYPHENATED_PART.finditer(text, start, end)]
        if consumed > start:
            yield start, consumed
        elif len(parts) > 1 and not (
            (len(parts[-1][0]) <= 2 and parts[-1][0].islower())  # start-up
            or (is_stored and is_stored(match[0]))
        ):
            yield from (part.span() for part in parts)
        else:
            yield start, end
