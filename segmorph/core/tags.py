"""Tagsets: reading, writing and parts of speech.

A tagset is a frozen set of upper-case tags. A nested tag is held as one path per node, so
``ABL(PL;PSS(1))`` is ``{ABL, ABL(PL), ABL(PSS), ABL(PSS(1))}`` and subsets keep their meaning.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from segmorph.core.errors import TagError
from segmorph.core.words import has_surrogate

Tagset = frozenset[str]

NO_TAGS: Tagset = frozenset()
MAX_TAGS = 64
MAX_TAG_TEXT_LENGTH = 1000

_SYNONYMS = {"INST": "INS"}
_TOKEN = re.compile(r"[()]|[^\s;,|()]+")

# UniMorph's dimensions, in the order in which tags are written and cells are listed. Tags outside
# this table are valid too: they sort last.
DIMENSIONS = {
    "part of speech": "N PROPN ADJ V PRO NUM DET ART ADV AUX ADP NOUN VERB ADJECTIVE",
    "verb form": "NFIN FIN V.PTCP V.CVB V.MSDR",
    "mood": "IND SBJV COND IMP OPT",
    "tense": "PRS PST FUT",
    "aspect": "IPFV PFV PRF PROG HAB",
    "voice": "ACT MID PASS",
    "degree": "CMPR SPRL",
    "gender": "MASC FEM NEUT",
    "animacy": "ANIM INAN",
    "case": "NOM GEN DAT ACC VOC ESS LOC INS ABL ALL COM ERG",
    "person": "1 2 3",
    "number": "SG DU PL",
    "polarity": "POS NEG",
}
DIMENSION_OF = {tag: name for name, tags in DIMENSIONS.items() for tag in tags.split()}
_RANK = {tag: rank for rank, tag in enumerate(DIMENSION_OF)}
_PARTS_OF_SPEECH = DIMENSIONS["part of speech"].split()


def check_tag_text(text: str) -> None:
    """Raise `TagError` if `text` is too long or is not valid Unicode."""
    if len(text) > MAX_TAG_TEXT_LENGTH:
        raise TagError(
            f"tags may have {MAX_TAG_TEXT_LENGTH} characters, and these have {len(text)}"
        )
    if has_surrogate(text):
        raise TagError(f"the tags {text!a} are not valid text; check their encoding")


@lru_cache(maxsize=1 << 16)
def parse_tags(text: str) -> Tagset:
    """Read a tagset. Order and letter case don't matter.

    >>> parse_tags("pl inst;n") == parse_tags("N;INS;PL")
    True
    """
    check_tag_text(text)
    tags: set[str] = set()
    parents: list[str] = []
    previous = ""
    for token in _TOKEN.findall(unicodedata.normalize("NFC", text.upper())):
        if token == "(" and previous not in ("", "(", ")") and len(parents) < MAX_TAGS:
            parents.append(previous)
        elif token == ")" and parents:
            parents.pop()
        elif token in "()":
            raise TagError(f"there is an unexpected bracket in the tags {text!r}")
        else:
            token = _SYNONYMS.get(token, token)
            tags.add("(".join([*parents, token]) + ")" * len(parents))
        previous = token
    if parents:
        raise TagError(f"a bracket is not closed in the tags {text!r}")
    if len(tags) > MAX_TAGS:
        raise TagError(f"a row may have {MAX_TAGS} tags, and this one has {len(tags)}")
    return frozenset(tags)


@lru_cache(maxsize=1 << 16)
def format_tags(tags: Tagset) -> str:
    """Write a tagset in one fixed order; `parse_tags` reads it back.

    >>> format_tags(parse_tags("abl(pss(sg,1);pl);adj"))
    'ADJ;ABL(PL,PSS(1,SG))'
    """
    return _format_paths([split_tag_path(tag) for tag in tags], ";")


def _format_paths(paths: list[list[str]], separator: str) -> str:
    parts = []
    for head in sorted({path[0] for path in paths}, key=get_tag_rank):
        nested_paths = [path[1:] for path in paths if path[0] == head and len(path) > 1]
        parts.append(f"{head}({_format_paths(nested_paths, ',')})" if nested_paths else head)
    return separator.join(parts)


def split_tag_path(tag: str) -> list[str]:
    """The names from the outermost bracket to the innermost."""
    return tag.rstrip(")").split("(")


@lru_cache(maxsize=1 << 12)
def get_dimension(tag: str) -> str | None:
    """UniMorph's dimension for a tag, or for a compound one such as ``MASC+FEM``."""
    return DIMENSION_OF.get(re.split("[+/]", tag)[0])


def get_tag_rank(tag: str) -> tuple[int, str]:
    return _RANK.get(tag, len(_RANK)), tag


@lru_cache(maxsize=1 << 16)
def get_part_of_speech(tags: Tagset) -> str:
    """The part of speech that the tags name, or ``""``. Participles and the like are verbs.

    >>> get_part_of_speech(parse_tags("V.PTCP;PST"))
    'V'
    """
    heads = {tag.partition(".")[0] for tag in tags}
    return next((pos for pos in _PARTS_OF_SPEECH if pos in heads), "")


@lru_cache(maxsize=1 << 12)
def _get_listing_rank(tag: str) -> tuple[bool, tuple[int, str]]:
    return DIMENSION_OF.get(tag) in ("case", "person", "polarity", None), get_tag_rank(tag)


def sort_cells(cells: Iterable[Tagset]) -> list[Tagset]:
    """Cells as a grammar lists them: all of the singular's cases, then the plural's."""

    def get_sort_key(cell: Tagset) -> list[tuple[int, str]]:
        return [rank for _, rank in sorted(map(_get_listing_rank, cell))]

    return sorted(cells, key=get_sort_key)


def are_hints_conflicting(first: Tagset, second: Tagset) -> bool:
    """Whether two sets of inherent tags can't both be true of one lemma.

    >>> are_hints_conflicting(parse_tags("MASC;ANIM"), parse_tags("MASC;INAN"))
    True
    >>> are_hints_conflicting(parse_tags("FEM;ANIM"), parse_tags("FEM"))
    False
    """
    # Tags outside UniMorph's dimensions, such as a linguist's noun classes, count as one more.
    dimensions = {get_dimension(tag) for tag in first - second}
    return any(get_dimension(tag) in dimensions for tag in second - first)
