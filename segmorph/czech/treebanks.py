"""Conversion between the Czech treebanks' lemmas and features and the lexicon's."""

from segmorph.core.phrases import LexiconView
from segmorph.core.system import Word
from segmorph.core.tags import Tagset, format_tags, get_part_of_speech, parse_tags
from segmorph.core.ud import from_ud, parse_features, to_ud
from segmorph.czech.word_classes import get_word_set

_DECLINED = ("DET", "PRO", "NUM", "N", "ADJ")
# The treebanks list a possessor's number, gender and person as features of one lemma.
_BY_POSSESSOR = {
    ("můj", "Plur"): "náš",
    ("tvůj", "Plur"): "váš",
    ("jeho", "Plur"): "jejich",
    ("jehož", "Plur"): "jejichž",
}
_BY_FEMININE_POSSESSOR = {"jeho": "její", "jehož": "jejíž"}
_CONDITIONAL = {"1;SG": "bych", "2;SG": "bys", "1;PL": "bychom", "2;PL": "byste"}
_SUPPORTED_TAGS = parse_tags(
    "N ADJ ADV V PRO DET NUM ADP CONJ PART INTJ NOM GEN DAT ACC VOC LOC INS SG PL DU "
    "MASC FEM NEUT ANIM INAN CMPR SPRL NEG SHORT PREP NFIN V.PTCP V.CVB V.MSDR IND IMP COND "
    "PRS PST FUT ACT PASS PFV IPFV 1 2 3 FORM PERSON SURNAME PLACE STREET BRAND"
)
_VERBAL_TAGS = parse_tags("1 2 3 PRS PST FUT ACT PASS PFV IPFV V.PTCP V.MSDR FORM")
_AUXILIARIES = frozenset({"být", "bývat", "by", *_CONDITIONAL.values()})
_ENTITY_TYPES = {
    "Geo": "PLACE",
    "Giv": "PERSON",
    "Sur": "SURNAME",
    "Prs": "PERSON",
    "Com": "BRAND",
    "Pro": "BRAND",
}


def convert_request(lemma: str, text: str, lexicon: LexiconView) -> tuple[str, str]:
    """Return the lexicon's lemma and tags for a treebank's `lemma` and UD features."""
    upos, features = parse_features(text)
    # Any of a feature's values is valid, so the first is used.
    tags = {tag.partition("/")[0] for tag in from_ud(text)}
    if features.get("Case", "Nom").upper()[:3] not in _SUPPORTED_TAGS:
        return lemma, features["Case"]
    tags &= _SUPPORTED_TAGS
    if features.get("Number") == "Plur,Sing":  # with Fem,Neut: the form of the feminine singular
        tags = tags - {"PL"} | {"SG"}
    lemma = _BY_POSSESSOR.get((lemma, features.get("Number[psor]", "")), lemma)
    if lemma == "samý" and "SHORT" in tags:
        lemma, tags = "sám", tags - {"SHORT"}
    if features.get("Gender[psor]") == "Fem":
        lemma = _BY_FEMININE_POSSESSOR.get(lemma, lemma)
    if (
        not upos
        and features.keys() & {"Mood", "Tense", "VerbForm"}
        and "Case" not in features
        and "SHORT" not in tags
    ):
        tags.add("V")
    if (pos := get_part_of_speech(frozenset(tags))) == "V":
        return _convert_verb(lemma, tags)
    tags -= _VERBAL_TAGS
    if pos in _DECLINED and not lexicon.get_hints(Word(lemma), pos) and upos != "PROPN":
        stored_pos = [
            candidate for candidate in _DECLINED if lexicon.get_hints(Word(lemma), candidate)
        ]
        if stored_pos and (pos not in ("N", "ADJ") or stored_pos[0] not in ("N", "ADJ")):
            tags = tags - {pos} | {stored_pos[0]}
        elif not stored_pos and pos not in ("N", "ADJ"):
            tags = tags - {pos} | {"ADJ" if lemma.endswith(("ý", "í")) else "N"}
    if "N" in tags:
        tags -= {"SHORT", "PREP", "CMPR", "SPRL"}
        if "MASC" in tags and (kind := _ENTITY_TYPES.get(features.get("NameType", ""))) == "PLACE":
            tags.add(kind)
    if "SHORT" in tags and "ADJ" in tags:
        tags -= {"NOM", "ACC"}
        if not lemma.endswith(("ý", "í")) and not lexicon.get_hints(Word(lemma), "ADJ"):
            if lemma.endswith(("a", "e", "o")):  # a predicative, such as třeba
                return lemma, "PART"
            lemma += "ý"
    if "NEG" in tags and lemma.startswith("ne"):
        tags -= {"NEG"}  # some treebanks keep the negation in the lemma
    return lemma, format_tags(frozenset(tags))


def _convert_verb(lemma: str, tags: set[str]) -> tuple[str, str]:
    if "COND" in tags and lemma == "být" and tags.isdisjoint(("MASC", "FEM", "NEUT")):
        return _CONDITIONAL.get(format_tags(frozenset(tags) & {"1", "2", "SG", "PL"}), "by"), "PART"
    tags -= {"SHORT"}
    if "V.PTCP" in tags:
        tags = tags - {"V", "PST", "1", "2", "3"} | (set() if "PASS" in tags else {"PRF", "ACT"})
    elif tags & {"V.CVB", "V.MSDR"}:
        tags -= {"V", "ACT", *(("MASC", "FEM", "NEUT", "ANIM", "INAN") if "PL" in tags else ())}
    else:
        tags -= {"ACT"}
    return lemma, format_tags(frozenset(tags))


def format_features(lemma: str, tags: Tagset) -> str:
    """Return the UD part of speech and features that the treebanks give `lemma` with `tags`."""
    if "V.PTCP" in tags and "ACT" in tags:
        tags |= {"PST"}
    if "ADJ" in tags and "ADV" in tags:
        tags -= {"ADJ"}
    pos = get_part_of_speech(tags)
    tags = frozenset("LOC" if tag == "ESS" else tag for tag in tags)
    if pos in ("V", "ADJ", "ADV") and "NEG" not in tags:
        tags |= {"POS"}
    if pos in ("ADJ", "ADV") and tags.isdisjoint(("CMPR", "SPRL")):
        tags |= {"DEGREE:POS"}
    upos, _, features = to_ud(tags).partition(" ")
    if upos == "NOUN" and lemma[0].isupper():
        upos = "PROPN"
    elif upos == "CCONJ" and lemma.lower() in get_word_set("subordinator"):
        upos = "SCONJ"
    elif upos in ("VERB", "PART") and lemma.lower() in _AUXILIARIES:
        upos = "AUX"
    return f"{upos} {features}"
