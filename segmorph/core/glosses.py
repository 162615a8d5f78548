"""Tag notations that carry more than a set of names: Leipzig glosses, clitics and UD features."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from segmorph.core.errors import TagError
from segmorph.core.tags import DIMENSION_OF, Tagset, check_tag_text, format_tags, parse_tags
from segmorph.core.ud import from_ud, is_ud

_GLOSS_DOT = re.compile(r"(?<!\bV)\.|\.(?!PTCP|CVB|MSDR)")
_PERSON_AND_NUMBER = re.compile(r"\b([1-4])(SG|DU|PL)(M|F|N|)\b")
_MORPHEME_BOUNDARY = re.compile(r"[-‐‑–=~\\]|<|>")
_ARGUMENT_JOINER = re.compile(r"(?<=[1-4](?:SG|DU|PL))[:_]|[:_](?=[1-4](?:SG|DU|PL))")
_TAG = re.compile(r"[^\s;,|()]+")
_PARTICLE = re.compile(r"(?<=[^\s;]) ADP\b")
_SECOND_ARGUMENT = re.compile(
    r"(\b[123];(?:[^;|]+;)*?(?:SG|DU|PL)\b.*?[;|>])(?:(ACC|DAT|GEN|ERG|NOM);)?"
    r"((?:PRO;)?[123]\b(?:;(?:SG|DU|PL|MASC|FEM|NEUT|FORM|INFM)\b)*)"
)
_REPEATED_TAG = re.compile(r"(?<![^;|])([^;|()]+)((?:;[^;|()]+)*?);\1(?![^;|])")

_PERSONS = frozenset("1234")
_NUMBERS = frozenset({"SG", "DU", "PL"})
_AGREEMENT_TAG = re.compile(r"[MFN]|MASC|FEM|NEUT|INCL|EXCL|FORM|INFM|ANIM|INAN")
_NOUN_CLASS = re.compile(r"N?CL?\d+[AB]?")
_SUBJECT_ROLES = frozenset({"SBJ", "SUBJ", "SM"})
_OBJECT_ROLES = frozenset({"OBJ", "OM", "DO", "IO", "IOBJ"})
_ROLES = _SUBJECT_ROLES | _OBJECT_ROLES | {"POSS", "PSS", "PSR"}
# With one argument, as in the pronoun gloss 1SG.ACC, these describe the word and name no role.
_CASE_ROLES = frozenset(
    {"NOM", "ACC", "DAT", "GEN", "ERG", "ABS", "BEN", "OBL", "A", "S", "P", "O"}
    | {"AG", "AGT", "PAT", "REC", "SUB", "OBJ1", "OBJ2"}
)
# 1SG, agent>patient, or a role label after or before a dot.
_GLOSSED_ARGUMENT = re.compile(
    r"{0}|\b[1-4](;SG|;DU|;PL|)>[1-4]\b|\.({1})\b|\b({1})\.".format(
        _PERSON_AND_NUMBER.pattern, "|".join(sorted(_ROLES))
    )
)


@dataclass
class _Constituent:
    """One tag of a gloss, or the person, number and gender of one argument."""

    tags: list[str]
    morpheme_index: int
    is_alone: bool  # its first tag is a whole morpheme, as in 1;SG and not in OBJ.1
    role: str = ""
    is_attached: bool = False  # a role label that an argument has taken


@lru_cache(maxsize=1 << 16)
def read_tags(text: str) -> Tagset:
    """Parse tags, Leipzig glosses or UD features, and nest what a flat set would lose.

    >>> [format_tags(read_tags(text)) for text in ("1sg.pst", "V;IMP;2;SG|ACC;1;PL", "V;PRF;PRF")]
    ['PST;1;SG', 'V;IMP;ACC(1,PL);2;SG', 'V;PRF(PRF)']
    >>> [format_tags(read_tags(text)) for text in ("2SG.OBJ-PST-1SG.SBJ", "PL.POSS.1SG")]
    ['PST;1;SG;OBJ(2,SG);SBJ', 'PL;POSS(1,SG)']

    Raises:
        TagError: `text` is malformed or exceeds a limit.
    """
    check_tag_text(text)
    gloss = _ARGUMENT_JOINER.sub(".", text.upper())
    has_argument = bool(_GLOSSED_ARGUMENT.search(gloss))
    if is_ud(text) and not has_argument:
        return parse_tags(";".join(sorted(from_ud(text))))  # a bare word may hold delimiters
    text = gloss
    if text.startswith("V") and (";" in text or "|" in text):
        text = _PARTICLE.sub("", text)  # a separable particle belongs to the lemma, not the cell
    text = "|".join(part for part in text.split("|") if part.strip() != "-")
    is_gloss = has_argument or bool(_GLOSS_DOT.search(text))
    text = _MORPHEME_BOUNDARY.sub(";", text) if is_gloss else _TAG.sub(_split_known_tags, text)
    text = _PERSON_AND_NUMBER.sub(lambda match: ".".join(filter(None, match.groups())), text)
    if "(" in text or ")" in text:
        return parse_tags(_GLOSS_DOT.sub(";", text))
    constituents = _split_constituents(text)
    if is_gloss or _has_labelled_arguments(constituents):
        text = _nest_arguments(constituents)
    else:
        text = _SECOND_ARGUMENT.sub(_nest_second_argument, text)
    return parse_tags(_REPEATED_TAG.sub(_nest_repeated_tag, text))


def read_positional_tags(text: str) -> Tagset:
    """Parse a gloss as the cells of model formats 1 and 2 were parsed: by position, not by role.

    >>> format_tags(read_positional_tags("PL.POSS.1SG"))
    '1;SG;PL;POSS'
    """
    check_tag_text(text)
    if is_ud(text):
        return from_ud(text)
    text = re.sub(r"\b([1-4])(SG|DU|PL)\b", r"\1;\2", _GLOSS_DOT.sub(";", text.upper()))
    if "(" not in text:
        text = _SECOND_ARGUMENT.sub(_nest_second_argument, text)
        text = _REPEATED_TAG.sub(_nest_repeated_tag, text)
    return parse_tags(text)


def _split_known_tags(match: re.Match[str]) -> str:
    """Split PL-DAT, but not a custom tag such as NON-PAST."""
    pieces = _MORPHEME_BOUNDARY.split(match[0])
    is_known = all(piece in DIMENSION_OF or piece in _ROLES for piece in pieces)
    return ";".join(pieces) if is_known else match[0]


def _split_constituents(text: str) -> list[_Constituent]:
    """Split `text` into tags, joining each person with the number and gender that follow it."""
    constituents: list[_Constituent] = []
    for morpheme_index, morpheme in enumerate(re.split(r"[\s;,|]+", text)):
        tags = [tag for tag in _GLOSS_DOT.split(morpheme) if tag]
        if len(tags) > 1 and tags[0] in _NUMBERS and tags[1:] in (["1"], ["2"], ["3"]):
            tags.reverse()
        for tag in tags:
            previous = constituents[-1] if constituents else None
            if previous and _continues_argument(previous, tag, morpheme_index, len(tags) == 1):
                previous.tags.append(tag)
            else:
                constituents.append(_Constituent([tag], morpheme_index, len(tags) == 1))
    return constituents


def _continues_argument(previous: _Constituent, tag: str, morpheme_index: int, alone: bool) -> bool:
    if previous.tags[0] not in _PERSONS or not (alone or previous.morpheme_index == morpheme_index):
        return False
    if tag in _NUMBERS:
        return _NUMBERS.isdisjoint(previous.tags) and alone == previous.is_alone
    return bool(_AGREEMENT_TAG.fullmatch(tag)) and not (alone and tag == "N")


def _has_labelled_arguments(constituents: list[_Constituent]) -> bool:
    """Return whether there is a role label, and more than one person or number to assign."""
    tags = [tag for constituent in constituents for tag in constituent.tags]
    counts = [sum(tag in values for tag in tags) for values in (_PERSONS, _NUMBERS)]
    return not _ROLES.isdisjoint(tags) and max(counts) > 1


def _nest_arguments(constituents: list[_Constituent]) -> str:
    """Write each argument in brackets under its role. The subject stays at the top level."""
    persons = [index for index, item in enumerate(constituents) if item.tags[0] in _PERSONS]
    others = [
        index
        for index, item in enumerate(constituents)
        if item.tags[0] in _NUMBERS or _NOUN_CLASS.fullmatch(item.tags[0])
    ]
    roles = _ROLES | _CASE_ROLES if len(persons) > 1 else _ROLES
    _attach_roles(constituents, persons, roles, same_morpheme=True)
    _attach_roles(constituents, others, _SUBJECT_ROLES | _OBJECT_ROLES, same_morpheme=True)
    _attach_roles(constituents, persons, roles, same_morpheme=False)
    _attach_roles(constituents, others, _SUBJECT_ROLES | _OBJECT_ROLES, same_morpheme=False)

    has_subject = any(item.role in _SUBJECT_ROLES for item in constituents)
    has_free_number = any(not constituents[index].role for index in others)
    parts = []
    for index, item in enumerate(constituents):
        role = item.role
        if index in persons and not role:  # without a label, the first argument is the subject
            role, has_subject = "OBJ" if has_subject else "", True
            if not role and has_free_number and _NUMBERS.intersection(item.tags):
                role = "AGR"  # or PL-1SG and SG-1PL would be one set
        if role in _SUBJECT_ROLES and not has_free_number:
            parts += [*item.tags, role]
        elif role:
            parts.append(f"{role}({','.join(item.tags)})")
        elif not item.is_attached:
            parts += item.tags
    return ";".join(parts)


def _attach_roles(
    constituents: list[_Constituent],
    argument_indices: list[int],
    roles: Collection[str],
    same_morpheme: bool,
) -> None:
    """Give each argument without a role the adjacent label, all on the side that fits best."""

    def find_pairs(offset: int) -> list[tuple[_Constituent, _Constituent]]:
        adjacent = (
            (constituents[index], constituents[index + offset])
            for index in argument_indices
            if 0 <= index + offset < len(constituents)
        )
        return [
            (argument, label)
            for argument, label in adjacent
            if label.tags[0] in roles
            and not (argument.role or label.is_attached)
            and not (same_morpheme and argument.morpheme_index != label.morpheme_index)
        ]

    def score_side(offset: int) -> tuple[int, int, int]:
        labels = [label.tags[0] for _, label in find_pairs(offset)]
        # Between two arguments, a subject label describes the first and any other the second.
        side = offset if _SUBJECT_ROLES.intersection(labels) else -offset
        return len(labels), len(_ROLES.intersection(labels)), side

    for offset in sorted((-1, 1), key=score_side, reverse=True):
        for argument, label in find_pairs(offset):
            argument.role, label.is_attached = label.tags[0], True


def _nest_second_argument(match: re.Match[str]) -> str:
    preceding_text, case, argument = match.groups()
    return f"{preceding_text[:-1]};{case or 'OBJ'}({argument})"


def _nest_repeated_tag(match: re.Match[str]) -> str:
    tag, between = match.groups()
    is_redundant = DIMENSION_OF.get(tag) not in ("tense", "aspect", "voice", None)
    return match[0] if is_redundant else f"{tag}({tag}){between}"


def stringify_tags(tags: object) -> str:
    """Convert a set, a list, a mapping of UD features, or spaCy's `token.morph` to tag text.

    >>> stringify_tags(["N", "PL"])
    'N;PL'
    >>> stringify_tags({"Case": "Dat", "Gender": ["Fem", "Neut"]})
    'Case=Dat|Gender=Fem,Neut'

    Raises:
        TagError: `tags` has none of these types.
    """
    if isinstance(tags, str) or hasattr(tags, "casefold"):
        return str(tags)
    if isinstance(tags, Mapping):
        return "|".join(
            f"{name}={value}"
            if isinstance(value, str | int)
            else f"{name}={','.join(sorted(_list_strings(value)))}"
            for name, value in tags.items()
        )
    names = _list_strings(tags)
    is_tagset = isinstance(tags, set | frozenset) and not any("=" in name for name in names)
    return format_tags(frozenset(names)) if is_tagset else ";".join(names)


def _list_strings(tags: object) -> list[str]:
    names = list(tags) if isinstance(tags, Iterable) else [None]
    if not all(isinstance(name, str) for name in names):
        raise TagError(f"tags must be text, or a set or list of texts, not {tags!r:.200}")
    return [str(name) for name in names]
