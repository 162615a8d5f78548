"""Finding the surname by which a person is addressed."""

import re
from collections.abc import Sequence

from segmorph.core.tags import Tagset
from segmorph.czech.name_lists import is_listed_name
from segmorph.czech.phrases.analyses import NAME_KINDS, PERSON_KINDS
from segmorph.czech.phrases.constraints import THING_HINTS
from segmorph.czech.phrases.lattice import HEAD, Edge, Lattice
from segmorph.czech.phrases.patterns import NEUTER
from segmorph.czech.phrases.tokens import Token, classify_symbol, find_legal_form
from segmorph.czech.word_classes import get_word_set

_MAX_NAME_WORDS = 3
_ADDRESS_OR_CODE = re.compile(r"@|://|\w\.[a-z]{2}|\d(?!\d*\.)")
_PATRONYMIC = re.compile(r"([oe]v|ij?v|[ľl]j)([iy](č|ch)|na)$|ivna$|ična$")


def is_person(lattice: Lattice, edges: Sequence[Edge]) -> bool:
    """Return whether a parse names a person, a couple or a family."""
    text, hints = lattice.word.lemma, lattice.word.hints
    if hints & (THING_HINTS | NEUTER) or find_legal_form(text) or _ADDRESS_OR_CODE.search(text):
        return False
    kinds = [edge.analysis.kind for edge in edges if edge.analysis]
    words = {token.text.lower() for token in lattice.tokens}
    if "first" not in kinds and not words.isdisjoint(get_word_set("organization")):
        return False
    heads = (edge.analysis for edge in edges if edge.role == HEAD)
    head = next(filter(None, heads), None)
    return head is not None and head.kind in PERSON_KINDS


def has_name_marker(lattice: Lattice) -> bool:
    """Return whether a degree, a Vietnamese name or a first name shows that a person is meant."""
    categories = {position.entry.category.partition("/")[0] for position in lattice.positions}
    is_product = any(position.context.is_brand for position in lattice.positions)
    return not is_product and not categories.isdisjoint(("degree", "vietnamese", "first"))


def is_unlisted_full_name(lattice: Lattice) -> bool:
    """Return whether a phrase is a few capitalized words that the lexicon lacks: Kwame Mensah."""
    return 1 < len(lattice.tokens) == len(lattice.positions) <= _MAX_NAME_WORDS and all(
        token.text.istitle() and entry.category.startswith(("unknown", "other", "surname"))
        for token, entry, *_ in lattice.positions
    )


def find_surname(lattice: Lattice, edges: Sequence[Edge], gender: Tagset) -> list[Token]:
    """Return the tokens of the surname, or of the only name or title that the phrase has."""
    names: list[list[Token]] = []  # each is a word with its hyphenated parts
    given, titles = set[int](), list[Token]()
    for token, edge in zip(lattice.tokens, edges, strict=False):
        word, kind = token.text.lower(), edge.analysis.kind if edge.analysis else ""
        if word.rstrip(".") in get_word_set("maiden-name") and names:
            break
        is_particle = word in get_word_set("particle") and token is not lattice.tokens[-1]
        is_uncased = lattice.word.lemma.islower() or kind in NAME_KINDS
        if kind == "address" and (token is not lattice.tokens[-1] or not names):
            continue
        if classify_symbol(token.text) or is_particle or word in get_word_set("generation"):
            continue
        if token.text.islower() and not is_uncased:
            titles += [token] * (kind == "person")
        elif token.gap == "-" and names:
            names[-1].append(token)
        elif (
            edge.role != "modifier" or is_listed_name(token.text, "surname") or word.endswith("ová")
        ):
            if kind == "first" or (not kind and is_listed_name(token.text, "first")):
                given.add(len(names))
            names.append([token])
    if len(names) < 2:
        return names[0] if names else titles[-1:]
    first, last = names[0][0], names[-1][0]
    vietnamese = [name for name in names if name[0].text.lower() in get_word_set("vietnamese")]
    if vietnamese or names[1][0].text.lower() in get_word_set("vietnamese-woman"):
        return (vietnamese or names)[0]
    commas = [index for index, name in enumerate(names) if index and "," in name[0].gap]
    if commas:  # Novák, Jan
        return [token for name in names[: commas[0]] for token in name]
    if first.text.isupper() and not last.text.isupper():
        return names[0]
    surnames = [
        name
        for index, name in enumerate(names)
        if index not in given
        and not (len(names) > 2 and index - 1 in given and _PATRONYMIC.search(name[0].text.lower()))
    ]
    if not given:
        surnames = names[:1] if first.text.lower().endswith("ová") else names[1:]
    is_double = "FEM" in gender or all(
        is_listed_name(name[0].text, "surname") or name[0].text.lower().endswith("ý")
        for name in surnames
    )
    selected = (surnames if is_double else surnames[-1:]) or names[-1:]
    return [token for name in selected for token in name]
