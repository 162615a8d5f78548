"""Parsing one field: a word, tags, a hint, or a form with a linguist's marks."""

import re
from collections.abc import Collection, Iterator

from segmorph.core.errors import DataError, TagError
from segmorph.core.glosses import read_tags
from segmorph.core.language import list_languages
from segmorph.core.tags import get_dimension
from segmorph.core.words import clean, read_word, trim

NO_SUCH_FORM = "?"
MISSING = "-"
DOUBT_MARKS = "*?"
CLASS_PREFIX = "CLASS_"

_NONEXISTENT_FORMS = (NO_SUCH_FORM, "#DEF#")
_MISSING_FORM = re.compile(r"[-–—−_.…]+|\?\?+|[Ø∅]|(?i:#?n/a)|#[A-Z/0]+[#!?]|")
_NOTE = re.compile(r"(?<!\s)\s+[(\[][^()\[\]]*[)\]]$")

# A lone M is masculine and animate, since lists of people are where it is written.
_SEXES = {
    **dict.fromkeys(("m", "male", "man", "mr"), "MASC;ANIM"),
    **dict.fromkeys(("f", "w", "female", "woman", "mrs", "ms", "miss"), "FEM"),
    **dict.fromkeys(("-", "?", "x", "u", "na", "n/a", "null", "unknown", "other"), ""),
    **{
        word: tags
        for language in list_languages().values()
        for word, tags in language.tags_by_sex.items()
    },
}
_GENDERS = {"masculine": "MASC", "feminine": "FEM", "neuter": "NEUT", "n": "NEUT", "nt": "NEUT"}
_PARTS_OF_SPEECH = {"noun": "N", "verb": "V", "adjective": "ADJ", "a": "ADJ", "adverb": "ADV"}


def read_field(field: str, role: str) -> str:
    """Validate a lemma or form of training data, which may be blank."""
    word = read_word(field, role, may_be_blank=True)
    if "\n" in word or "\t" in word:
        raise DataError(f"the {role} {word!r} holds a line break or a tab")
    return word


def normalize_tags(field: str, separator: str) -> str:
    """Return tag text for `read_tags`, with the user's `separator` replaced."""
    return trim(field.replace(separator, ";") if separator else field)


def normalize_hint(field: str, has_neuter: bool = False) -> str:
    """Return the tags that a hint stands for. With `has_neuter`, M is a gender and not a sex.

    >>> normalize_hint("Muž")
    'MASC;ANIM'
    >>> normalize_hint("F")
    'FEM'
    >>> normalize_hint("NEUT.")
    'NEUT'
    >>> normalize_hint("m", has_neuter=True)
    'MASC'
    """
    text = clean(field).removesuffix(".")
    if has_neuter and text.casefold() == "m":
        return "MASC"
    return _GENDERS.get(text.casefold()) or _SEXES.get(text.casefold(), text)


def normalize_pos(field: str) -> str:
    text = clean(field).removesuffix(".")
    return _PARTS_OF_SPEECH.get(text.casefold(), text)


def make_class_tag(field: str) -> str:
    """Return the tag for a value of a class column, or ``""`` for a blank.

    >>> make_class_tag("2a"), make_class_tag("5/6"), make_class_tag(" - ")
    ('CLASS_2A', 'CLASS_5_6', '')
    """
    name = re.sub(r"\W+", "_", clean(field)).strip("_").upper()
    return name and CLASS_PREFIX + name


def is_sex(field: str) -> bool:
    return clean(field).removesuffix(".").casefold() in _SEXES


def has_common_tag(text: str) -> bool:
    """Return whether `text` parses as tags, at least one of which is UniMorph's."""
    try:
        return any(map(get_dimension, read_tags(text)))
    except TagError:
        return False


def is_missing(form: str) -> bool:
    return (not form.isalpha() and bool(_MISSING_FORM.fullmatch(form))) or form == "Ø"


def split_variants(field: str, separator: str, lemma: str) -> list[str]:
    """Split at `separator`, keeping in each variant as many of them as `lemma` has (km/h)."""
    if not separator or is_missing(trim(field)):
        return [field]
    pieces, size = field.split(separator), lemma.count(separator) + 1
    variants = (separator.join(pieces[i : i + size]) for i in range(0, len(pieces), size))
    return [variant for variant in variants if trim(variant)] or [""]


def read_marked_forms(
    text: str, lemma: str, marks: Collection[str] | None
) -> Iterator[tuple[str | None, str]]:
    """Yield each form in `text`, with the reason to skip it or ``""``.

    `marks` are those of `DOUBT_MARKS` that are not letters in this file; None disables all marks.

    >>> list(read_marked_forms("dala ~ dalaa (rare)", "dal", "*?"))
    [('dala', ''), ('dalaa', '')]
    >>> list(read_marked_forms("*a", "b", "*"))
    [('*a', 'form marked as ungrammatical')]
    """
    if text in _NONEXISTENT_FORMS:
        yield None, ""
    elif text != lemma and is_missing(text):
        yield text, "missing form"
    elif marks is None or text.isalpha():
        yield text, ""
    else:
        has_doubt_note = "(?)" in text
        for variant in text.split(" ~ "):
            form = variant if _NOTE.search(lemma) else _NOTE.sub("", variant)
            if "*" in marks and form.startswith("*"):
                yield form, "form marked as ungrammatical"
            elif "?" in marks and (form.strip("?") != form or has_doubt_note):
                yield form, "form marked as doubtful"
            else:
                yield form, ""
