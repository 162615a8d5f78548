"""Rewriting a generated form: by regular expressions, and into the letter case of the input."""

import re
from itertools import takewhile

from segmorph.core.alignment import nfc
from segmorph.core.words import lower, remove_accents, upper

Rewrites = tuple[tuple[str, str], ...]  # (pattern, replacement); the first that matches applies


def apply_rewrites(form: str, rewrites: Rewrites) -> tuple[str, re.Match[str] | None]:
    """Return the rewritten form and the match, or `form` and None if no pattern matches.

    >>> apply_rewrites("učil jsi", ((" jsi$", " ses"), ("$", " se")))[0]
    'učil ses'
    """
    for pattern, replacement in rewrites:
        if match := re.search(pattern, form):
            return form[: match.start()] + match.expand(replacement) + form[match.end() :], match
    return form, None


def copy_letter_case(source: str, form: str, dotless: bool = False, lemma: str = "") -> str:
    """Return `form` in the letter case of `source`.

    If `source` is ASCII, the accents that `lemma` has in the common prefix are left out too.

    >>> [copy_letter_case(*pair) for pair in (("PRAHA", "Praze"), ("iPad", "ipadu"))]
    ['PRAZE', 'iPadu']
    """
    if form.startswith(source) and not source.isupper() and source:
        return form
    is_unaccented = source.isascii()

    def is_same_letter(pair: tuple[str, str]) -> bool:
        old, new = (lower(letter, dotless) for letter in pair)
        return old == new or (is_unaccented and old == remove_accents(new) and new in lemma.lower())

    prefix = "".join(old for old, _ in takewhile(is_same_letter, zip(source, form, strict=False)))
    suffix = form[len(prefix) :]
    if source.isupper():
        return prefix + upper(suffix, dotless)
    if prefix or not source[:1].isupper():
        return prefix + suffix
    return nfc(upper(suffix[:1], dotless) + suffix[1:])
