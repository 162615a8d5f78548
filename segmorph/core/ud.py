"""Conversion between Universal Dependencies (UD) features and UniMorph tags."""

import re
from functools import lru_cache

from segmorph.core.errors import TagError
from segmorph.core.tags import Tagset, get_part_of_speech

_UPOS = {
    **{"NOUN": "N", "PROPN": "N", "VERB": "V", "AUX": "V", "PRON": "PRO"},
    **{"CCONJ": "CONJ", "SCONJ": "CONJ"},
}
_SAME_UPOS = ("ADJ", "ADV", "DET", "NUM", "ADP", "PART", "INTJ")
# "Value:TAG" pairs. A value with no colon has itself, in uppercase, as its tag.
_FEATURES = {
    "Case": "Nom Gen Dat Acc Voc Loc Ins Abl All Com Erg Abs Ess Par:PRT Tra:TRANS Ter:TERM "
    "Equ:EQTV Abe:PRIV Cau:PRP Ine:IN+ESS Ela:IN+ABL Ill:IN+ALL Ade:AT+ESS Sup:ON+ESS "
    "Del:ON+ABL Sbl:ON+ALL Sub:ON+ALL",  # Sub was the sublative before it was renamed Sbl
    "Number": "Sing:SG Plur:PL Dual:DU Ptan:PL Coll:SG",
    "Gender": "Masc Fem Neut",
    "Animacy": "Anim Inan Hum:ANIM",
    "Person": "1 2 3",
    "Mood": "Ind Imp Opt Pot Cnd:COND Sub:SBJV",
    "Tense": "Pres:PRS Past:PST Fut Imp:PST;IPFV",
    "Aspect": "Imp:IPFV Perf:PFV Prog Hab",
    "Voice": "Act Pass Mid Cau:CAUS",
    "VerbForm": "Fin: Inf:NFIN Part:V.PTCP Conv:V.CVB Vnoun:V.MSDR Ger:V.CVB;PRS",
    "Degree": "Pos: Cmp:CMPR Sup:SPRL",
    "Polarity": "Pos Neg",
    "Definite": "Def Ind:INDF",
    "Polite": "Form Infm",
    "Variant": "Short Long:",
    "PrepCase": "Pre:PREP Npr:",
}
_TAGS = {
    (name, value): tag if ":" in pair else value.upper()
    for name, pairs in _FEATURES.items()
    for pair in pairs.split()
    for value, _, tag in [pair.partition(":")]
}
# What a scheme calls a value if it lacks the tag that `from_ud` gives, most likely first.
_FALLBACKS = {
    "LOC": "ESS",  # Slavic
    "ESS": "FRML",  # Finnish and Hungarian
    "ABL": "AT+ABL",
    "ALL": "AT+ALL",
    "PRO": "PRON",
    "V.CVB": "V.PTCP",  # VerbForm=Ger, where the gerund is the present participle
    "VERBFORM:SUP": "V.CVB",  # Swedish
    "TENSE:PQP": "PST;PRF",
    "GENDER:COM": "MASC+FEM FEM+MASC",
    "PARTFORM:PRES": "PRS",
    "PARTFORM:PAST": "PST",
    "PSS3S": "PSS3",
    "PSS3P": "PSS3",
    "SHORT": "LGSPEC1",  # Russian
}
# Tags that mean one UD value in every scheme, with the tag that `from_ud` gives for that value.
_SYNONYMS = {
    **{"SUBJ": "SBJV", "NDEF": "INDF", "V.CONV": "V.CVB", "PURP": "MOOD:PRP", "OBLIG": "MOOD:NEC"},
    **{"BEN": "CASE:BEN", "COMPV": "CASE:CMP", "SUB+ABL": "CASE:SBE", "PSS3": "PERSON[PSOR]:3"},
    **{"PROSP": "ASPECT:PROSP", "ITER": "ASPECT:ITER", "FH": "EVIDENT:FH", "NFH": "EVIDENT:NFH"},
    **{f"BANTU{number}": f"NOUNCLASS:BANTU{number}" for number in range(1, 24)},
}
_FEATURE_OF = {tag: feature for feature, tag in reversed(_TAGS.items())} | {
    "AT+ABL": ("Case", "Abl"),
    "AT+ALL": ("Case", "All"),
    "FRML": ("Case", "Ess"),
}
# The last word of a feature name in camel case, which a tag's uppercase has lost.
_NAME_SUFFIX = re.compile(r"(?<=\w{3})(class|form|type|case|ref)\b")
# Features of the lemma or of its spelling, which never select a form.
_LEXICAL = re.compile(
    "Abbr|ExtPos|Foreign|Hyph|NumForm|Poss|Reflex|Style|Typo|Echo|(Name|Num|Pron|Adp|Conj|Part|Verb)Type",
    re.IGNORECASE,
)
_POSSESSOR = re.compile("PSS([123])([SPD])")
_NUMBERS = {"S": "Sing", "P": "Plur", "D": "Dual"}


def is_ud(text: str) -> bool:
    """Return whether `text` is UD features, or a part of speech followed by ``_`` (no features)."""
    return "=" in text or text.endswith(" _")


def parse_features(text: str) -> tuple[str, dict[str, str]]:
    """Return the words of `text` that have no value (the part of speech, hints), and its features.

    >>> parse_features("noun case=dat|Number=Sing")
    ('NOUN', {'Case': 'Dat', 'Number': 'Sing'})
    """
    words, features = [], {}
    names = {name.lower(): name for name in _FEATURES}
    for word in re.findall(r"[^\s|;]+", text):
        name, has_value, value = word.partition("=")
        if has_value and not (name and value):
            raise TagError(f"{word!r} is not a feature of the form Name=Value, such as Case=Dat")
        if has_value:
            features[names.get(name.lower(), name[0].upper() + name[1:])] = value.title()
        elif word != "_":
            words.append(word.upper())
    return " ".join(words), features


@lru_cache(maxsize=1 << 14)
def from_ud(text: str) -> Tagset:
    """Convert UD features to tags.

    A feature with several values becomes one tag with slashes. One with no tag keeps its name.

    >>> sorted(from_ud("NOUN Case=Dat|Gender=Fem,Neut|Number[psor]=Sing|Person[psor]=1|Foo=Bar"))
    ['DAT', 'FEM/NEUT', 'FOO:BAR', 'N', 'PSS1S']
    """
    words, features = parse_features(text)
    tags = {_UPOS.get(word, word) for word in words.split()}
    if "Person[psor]" in features and "Number[psor]" in features:
        tags.add(f"PSS{features.pop('Person[psor]')}{features.pop('Number[psor]')[0]}")
    for name, values in features.items():
        if not _LEXICAL.fullmatch(name):
            value_tags = (
                _TAGS.get((name, value), f"{name}:{value}".upper()) for value in values.split(",")
            )
            tags.update(filter(None, "/".join(value_tags).split(";")))
    if tags & {"N", "ADJ"}:  # a verbal noun or a participle that is its own lemma
        tags -= {"V.MSDR", "V.PTCP"}
    return frozenset(tags)


def to_ud(tags: Tagset) -> str:
    """Return the UD part of speech, a space, and the features. Tags with no feature are omitted.

    >>> to_ud(from_ud("VERB Evident=Nfh|Number=Sing|Person=3|Tense=Past|VerbForm=Fin"))
    'VERB Evident=Nfh|Number=Sing|Person=3|Tense=Past|VerbForm=Fin'
    """
    features: dict[str, set[str]] = {}
    for tag in tags:
        for name, value in (pair for part in expand_tag(tag) for pair in _get_pairs(part)):
            features.setdefault(name, set()).add(value)
    if features.get("VerbForm") == {"Inf"} and len(features.get("Mood", ())) > 1:
        del features["Mood"]  # the English base form, NFIN;IMP+SBJV
    if "Mood" in features or ("V" in tags and "Tense" in features):
        features.setdefault("VerbForm", {"Fin"})
    upos_of = {tag: upos for upos, tag in reversed(_UPOS.items())} | {u: u for u in _SAME_UPOS}
    candidates = (get_part_of_speech(tags), *sorted(tags))
    upos = next((upos_of[tag] for tag in candidates if tag in upos_of), "X")
    pairs = (
        f"{name}={','.join(sorted(features[name]))}" for name in sorted(features, key=str.lower)
    )
    return f"{upos} {'|'.join(pairs) or '_'}"


@lru_cache(maxsize=1 << 12)
def expand_tag(tag: str) -> Tagset:
    """Return every tag that `tag` matches: itself, its synonym, and the values of a disjunction.

    >>> sorted(expand_tag("MASC+FEM")), sorted(expand_tag("IN+ESS"))
    (['FEM', 'MASC', 'MASC+FEM'], ['IN+ESS'])
    """
    values = tag.split("/")
    names = {pair[0] if (pair := _FEATURE_OF.get(part)) else None for part in tag.split("+")}
    if len(names) == 1 and None not in names:
        values = tag.split("+")
    return frozenset({tag, *values, *(_SYNONYMS.get(value, value) for value in values)})


@lru_cache(maxsize=1 << 12)
def get_feature_name(tag: str) -> str | None:
    """Return the name of the UD feature that `tag` is a value of, or None if there is none."""
    names = (name for part in expand_tag(tag) for name, _ in _get_pairs(part))
    return max(names, default=None)


def find_fallback(tag: str, available: Tagset) -> Tagset:
    """Return the tags that mean `tag` in a scheme of `available` tags; else just `tag`.

    >>> sorted(find_fallback("ESS", frozenset({"FRML", "NOM"})))
    ['FRML']
    """
    options = [] if tag in available else _FALLBACKS.get(tag, "").split()
    tagsets = (frozenset(option.split(";")) for option in options)
    return next((tags for tags in tagsets if tags <= available), frozenset({tag}))


def _get_pairs(tag: str) -> list[tuple[str, str]]:
    """Return the (name, value) pairs of a tag that is not a disjunction."""
    if possessor := _POSSESSOR.fullmatch(tag):
        return [("Person[psor]", possessor[1]), ("Number[psor]", _NUMBERS[possessor[2]])]
    if ":" in tag and "/" not in tag:
        name, _, value = tag.partition(":")
        name = _NAME_SUFFIX.sub(lambda match: match[0].capitalize(), name.capitalize())
        return [(name, value.capitalize())]
    return [_FEATURE_OF[tag]] if tag in _FEATURE_OF else []
