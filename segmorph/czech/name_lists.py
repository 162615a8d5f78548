"""Which lemmas the starter lexicon lists as first names, surnames, places and brands."""

from functools import cache

from segmorph.core.tags import Tagset
from segmorph.core.words import remove_accents
from segmorph.czech.starter import read_starter_entries

_KINDS = {"first-names": "first", "surnames": "surname", "places": "place", "brands": "brand"}

ListedName = tuple[str, str, Tagset]  # lemma, kind, gender


@cache
def _read_names() -> dict[str, list[ListedName]]:
    names: dict[str, list[ListedName]] = {}
    get_gender = cache(lambda tags: tags - {"N"})  # so that names share their sets
    for list_name, kind in _KINDS.items():
        for lemma, tags, *_ in read_starter_entries([list_name]):
            names.setdefault(lemma.lower(), []).append((lemma, kind, get_gender(tags)))
    return names


def find_names(text: str) -> list[ListedName]:
    """Return the listed names that `text` spells, in any letter case."""
    return _read_names().get(text.lower(), [])


def is_listed_name(text: str, kind: str) -> bool:
    """Return whether `text` is a listed name of this kind: first, surname, place or brand."""
    return any(listed_kind == kind for _, listed_kind, _ in find_names(text))


@cache
def get_multiword_prefixes() -> frozenset[str]:
    """Return the first word, in lower case, of each listed name that has several."""
    return frozenset(name.split()[0] for name in _read_names() if " " in name)


@cache
def _index_unaccented() -> dict[str, str]:
    names = [name for name in reversed(_read_names()) if not name.isascii()]
    return dict(zip(remove_accents("\n".join(names)).split("\n"), names, strict=True))


def restore_accents(text: str) -> str | None:
    """Return the listed name, in lower case, that is `text` with accents."""
    return _index_unaccented().get(text.lower())
