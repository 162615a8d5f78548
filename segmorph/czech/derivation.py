"""Czech derivation rules: negation, degree, polite address, possessives and verb prefixes.

drahý ADJ;SPRL;INS;PL  ->  nej | drahý|š (the comparative's stored cell) | ími
"""

import re
from collections.abc import Iterator
from functools import cache

from segmorph.core.derivation import Derivation
from segmorph.core.examples import Segment
from segmorph.core.phrases import LexiconView
from segmorph.core.rewriting import Rewrites
from segmorph.core.system import Query, Word
from segmorph.core.tags import NO_TAGS, Tagset, get_part_of_speech, parse_tags
from segmorph.czech.lexicon.cells import CASES, GENDERS

COMPARATIVE = parse_tags("ADJ;CMPR;MASC;ANIM;NOM;SG")
DERIVED_TAGS = frozenset({"SPRL", "NEG", "FORM", "PSS", "DU", "CMPR", "V.MSDR"})
VERB_PREFIX = re.compile(
    "do|nade?|na|obe?|ode?|o|pode?|po|pro|přede?|pře|při|roze?|se?|u|ve?|vy|vze?|za|ze?|spolu|znovu"
)
BASE_VERB_PROBABILITY = 0.97  # that a verb which looks prefixed is so
_MIN_BASE_LENGTH, _MAX_SHORTENED_BASE_LENGTH = 3, 5
_MASC_ANIMATE = parse_tags("MASC;ANIM")
_ANY_FORM: Rewrites = (("^", ""),)
_SOFT = {
    "SG": "í ího ímu í í ím ím",
    "FEM;SG": "í í í í í í í",
    "PL": "í ích ím í í ích ími",
}
_BEFORE_IN: Rewrites = tuple(
    zip(["ch", *"khgrcďťň"], "ščžžřčdtn", strict=True)
)  # the stem's last consonant, and its alternant before the suffix -in
_SECONDARY_IMPERFECTIVE = re.compile("([áíýé]vat|ovat|[aáí]..?[eě]t|[íý]..?at)$")


def find_derivation(query: Query, lexicon: LexiconView) -> Derivation | None:
    """Return the rule for the outermost derived tag of the query, or for a new verb's prefix."""
    word, cell = query
    if not cell.isdisjoint(DERIVED_TAGS) and (derivation := _find_by_tag(word, cell, lexicon)):
        return derivation
    if "VOC" in cell and "N" in cell and is_lowercase_name(word, lexicon):
        return Derivation(
            Query(Word(word.lemma.capitalize(), word.hints), cell), letter_case="lower"
        )
    is_new_verb = get_part_of_speech(cell) == "V" and not lexicon.has_lemma(word.lemma)
    return _find_by_base_verb(word, cell, lexicon) if is_new_verb and not word.known else None


def is_lowercase_name(word: Word, lexicon: LexiconView) -> bool:
    """Return whether `word` is a stored man's name typed in lower case: petr."""
    lemma = word.lemma
    if lemma[-1] == "a" or not lexicon.has_lemma(name := lemma.capitalize()):
        return False  # any noun in -a has its vocative in -o
    is_new = not (word.known or lexicon.has_lemma(lemma))
    return is_new and _MASC_ANIMATE in lexicon.get_hints(Word(name, word.hints), "N")[:1]


def _find_by_tag(word: Word, cell: Tagset, lexicon: LexiconView) -> Derivation | None:
    if "SPRL" in cell:
        base = Query(word, cell - {"SPRL"} | {"CMPR"})
        return Derivation(base, (("^", "nej"),), Segment("nej", parse_tags("SPRL")))
    if "NEG" in cell:
        return _negate(Query(word, cell - {"NEG"}))
    if "FORM" in cell:
        return _derive_polite(word, cell - {"FORM", "1", "3"} | {"2"})
    if "PSS" in cell:
        return _derive_possessive(word, cell - {"PSS"}, lexicon)
    if "DU" in cell:
        base = Query(word, cell - {"DU", "SG"} | {"PL"})
        rewrites = (("([ýí]m)i$", r"\1a"),) if "INS" in cell else ()
        return Derivation(base, rewrites, None, Segment(r"\1a", parse_tags("INS;DU")), True)
    if {"CMPR", "ADJ", "ADV"} <= cell:
        adverb = Query(Word(word.lemma), parse_tags("ADV;CMPR"))
        return Derivation(Query(word, parse_tags("ADJ;ADV")), _ANY_FORM, target=adverb)
    if {"CMPR", "ADJ"} <= cell and cell != COMPARATIVE:
        ending = get_soft_endings().get(cell - {"CMPR"}, "í")
        suffix = Segment(ending, cell - {"ADJ", "CMPR"})
        return Derivation(Query(word, COMPARATIVE), ((".$", ending),), None, suffix, True)
    if "V.MSDR" in cell and not cell.isdisjoint(CASES):
        noun_cell = cell & {*CASES} | {"N", "PL" if "PL" in cell else "SG"}
        noun = Query(Word(word.lemma, parse_tags("NEUT")), noun_cell)
        return Derivation(Query(word, parse_tags("V.MSDR")), _ANY_FORM, target=noun)
    return None


@cache
def get_soft_endings() -> dict[Tagset, str]:
    """Return the endings of *jarní*, which every comparative has."""
    endings = {
        parse_tags(f"ADJ;{gender};{case};{number}"): ending
        for gender in GENDERS
        for number in ("SG", "PL")
        for case, ending in zip(
            CASES, _SOFT.get(f"{gender};{number}", _SOFT[number]).split(), strict=True
        )
    }
    return endings | {parse_tags("ADJ;MASC;ANIM;ACC;SG"): "ího"}


def _negate(base: Query) -> Derivation:
    is_copula = modernize_infinitive(base.word.lemma.lower()) == "být"
    irregular = ((r"^je(st)?\b", "není"),) if is_copula else ()
    return Derivation(base, (*irregular, ("^", "ne")), Segment("ne", parse_tags("NEG")))


def _derive_polite(word: Word, cell: Tagset) -> Derivation:
    """One person is addressed with a plural auxiliary and a singular participle: *byla jste*."""
    if "V" not in cell or "SG" not in cell or cell.isdisjoint(("PST", "COND")):
        return Derivation(Query(word, cell - {"SG"} | {"PL"} if "V" in cell else cell - {"2"}))
    base, is_past = Query(word, cell - {"2"} | {"3"}), "PST" in cell
    auxiliary = Segment(" jste" if is_past else " byste", parse_tags("2;FORM"))
    rewrite = (r"^(\S+)" if is_past else r"^(\S+)( by\b)?", rf"\1{auxiliary.text}")
    return Derivation(base, (rewrite,), None, auxiliary, replaces_suffix=not is_past)


def _derive_possessive(word: Word, cell: Tagset, lexicon: LexiconView) -> Derivation:
    """Petr gives Petrův, by way of the dative, and Olga Olžin. A name uses its last word."""
    lemma = word.lemma.split()[-1]
    if lemma.isupper() and lemma.title() != lemma:
        base = Query(word._replace(lemma=lemma.title()), cell | {"PSS"})
        return Derivation(base, letter_case="upper")
    is_known = lexicon.has_lemma(lemma) or word.hints
    if lemma.endswith(("ův", "ý", "á", "í")) or (lemma.endswith("in") and not is_known):
        return Derivation(Query(Word(lemma), cell))
    stem = lemma.rstrip("aeě")
    old, new = next(((old, new) for old, new in _BEFORE_IN if stem.endswith(old)), ("", ""))
    feminine = Query(Word(f"{stem.removesuffix(old)}{new}in"), cell)
    stored = lexicon.get_hints(Word(lemma), "N")
    if stored and "FEM" in stored[0] and "SURNAME" not in word.hints:
        return Derivation(feminine)
    owner = Word(lemma, _MASC_ANIMATE if lemma[0].isupper() else NO_TAGS)
    dative_suffix = "ovi$" if lemma[-1] in "ae" else "(ovi|[ui])$"
    dative = Query(owner, parse_tags("N;DAT;SG"))
    return Derivation(dative, ((dative_suffix, "ův"),), target=feminine)


def modernize_infinitive(lemma: str) -> str:
    """Return the current spelling of a literary infinitive, and any other lemma unchanged.

    >>> [*map(modernize_infinitive, ["dělati", "péci", "dělat"])]
    ['dělat', 'péct', 'dělat']
    """
    if lemma.endswith("ti"):
        return lemma[:-1]
    return lemma[:-1] + "t" if lemma.endswith("ci") else lemma


def has_base_verb(lemma: str, lexicon: LexiconView) -> bool:
    """Return whether a new verb conjugates like another lemma."""
    return modernize_infinitive(lemma) != lemma or _find_base_verb(lemma, lexicon) is not None


def _find_by_base_verb(word: Word, cell: Tagset, lexicon: LexiconView) -> Derivation | None:
    lemma, hints, _ = word
    if (modern := modernize_infinitive(lemma)) != lemma:
        # The infinitive keeps its spelling, also where it follows an auxiliary: budu dělati.
        rewrite = (rf"(?<!\S){re.escape(modern)}$", lemma.replace("\\", r"\\"))
        return Derivation(Query(Word(modern, hints), cell), (rewrite,))
    if (match := _find_base_verb(lemma, lexicon)) is None:
        return None
    prefix, base, aspect = match
    if prefix == "ne":
        return _negate(Query(Word(base, hints), cell))
    typed_base = lemma.removeprefix(prefix)
    is_perfective = "PFV" in hints or (
        not hints and ("PFV" in aspect or not _SECONDARY_IMPERFECTIVE.search(typed_base))
    )
    if "FUT" in cell and is_perfective:
        cell = cell - {"FUT"} | {"PRS"}
    has_other_stem = base != typed_base and cell & {"PST", "COND", "ACT"}
    if cell & {"FUT", "NFIN"} or has_other_stem or not lexicon.get_forms(Word(base), cell):
        return None
    query = Query(Word(base), cell)
    return Derivation(query, (("^", prefix),), probability=BASE_VERB_PROBABILITY, stage="base verb")


def _find_base_verb(lemma: str, lexicon: LexiconView) -> tuple[str, str, Tagset] | None:
    """Return the prefix, the stored verb that follows it, and that verb's aspect."""
    if not lemma.isalpha():
        return None
    negated = [("ne", lemma[2:])] if lemma.startswith("ne") else []
    for prefix, base in (*negated, *prefixed_bases(lemma)):
        # A prefix shortens the vowel in the infinitive of brát and the like.
        is_short = len(base) <= _MAX_SHORTENED_BASE_LENGTH and prefix != "ne"
        for spelling in (base, re.sub("at$", "át", base)) if is_short else (base,):
            if aspects := lexicon.get_hints(Word(spelling), "V"):
                return prefix, spelling, aspects[0]
    return None


def prefixed_bases(lemma: str) -> Iterator[tuple[str, str]]:
    """Yield each split of `lemma` into a verb prefix and a base."""
    for end in range(1, len(lemma) - _MIN_BASE_LENGTH + 1):
        if VERB_PREFIX.fullmatch(lemma[:end]):
            yield lemma[:end], lemma[end:]
