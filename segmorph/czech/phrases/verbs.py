"""Phrases that are not noun phrases: verbs with their pronouns and predicates, and adjectives."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from segmorph.core.phrases import AnalysisView, LexiconView, Span, SpanPlan
from segmorph.core.rewriting import Rewrites
from segmorph.core.system import Query, Word
from segmorph.core.tags import NO_TAGS, Tagset
from segmorph.czech.lexicon.cells import CLOSED_CLASSES
from segmorph.czech.name_lists import find_names
from segmorph.czech.numbers import GENDER_TAGS
from segmorph.czech.phrases.patterns import MASC_ANIMATE
from segmorph.czech.phrases.tokens import Token, classify_symbol
from segmorph.czech.word_classes import get_word_set

WORD, REFLEXIVE, PREDICATE = "word", "reflexive", "predicate"  # roles of spans

_ADJECTIVE_ENDINGS = ("ý", "í", "ův")
_MAX_PREDICATE_ANALYSES = 8


def guess_phrase_pos(tokens: Sequence[Token], lexicon: LexiconView) -> str:
    """Return the part of speech of a phrase in its citation form. Names are nouns."""

    def is_stored(lemma: str, pos: str) -> bool:
        return bool(lexicon.get_hints(Word(lemma), pos))

    def is_adjective(word: str) -> bool:
        return word.endswith(("ý", "ův")) or (word.endswith("í") and is_stored(word, "ADJ"))

    first, last = tokens[0].text.lower(), tokens[-1].text
    is_noun = is_stored(first, "N") or is_stored(first.title(), "N")
    if _is_reflexive(tokens) and first.endswith(("t", "ci")) and (not is_noun or len(tokens) == 2):
        return "V"
    if not is_noun and (first.endswith(("ovat", "nout", "ávat")) or is_stored(first, "V")):
        return "V"
    closed_classes = [pos for pos in CLOSED_CLASSES if len(tokens) == 1 and is_stored(first, pos)]
    if closed_classes and not is_noun and not find_names(first):
        return closed_classes[0]
    if not (last.islower() and is_adjective(last)):
        return "N"
    ordinals = get_word_set("ordinal-unit") | get_word_set("ordinal-ten")
    for token, following in pairwise(tokens):
        word = token.text.lower()
        is_adverb = is_stored(word, "ADV") or word.endswith(("ně", "vě", "tě", "ky"))
        is_compound = following.gap == "-" or (last in ordinals and token.text.islower())
        if not is_compound and not (is_adverb and not lexicon.get_hints(Word(word), "N")):
            return "N"
    return "ADJ"


def build_verb_spans(
    word: Word, tokens: Sequence[Token], tags: Tagset, analyzer: AnalysisView
) -> list[tuple[int, Span]]:
    """Return the verb with its reflexive pronoun, and a copula's predicate: byla *odeslána*."""
    verb = _build_word(tokens[0], tokens[0].text.lower(), word.hints & {"PFV", "IPFV"})
    placed = [(tokens[0].start, Span(tokens[0].text, verb, role=WORD))]
    if _is_reflexive(tokens):
        if (verb.lemma, tokens[1].text.lower()) == ("stát", "se") and not verb.hints:
            verb = verb._replace(hints=frozenset({"PFV"}))  # stane se, not stojí se
        text = word.lemma[tokens[0].start : tokens[1].end]
        return [(tokens[0].start, Span(text, verb, role=REFLEXIVE))]
    for token in _drop_complement(tokens)[1:] if verb.lemma in get_word_set("copula") else ():
        analyses = analyzer.analyze_word(token.text.lower(), True)[:_MAX_PREDICATE_ANALYSES]
        for lemma, hints, cell, _ in analyses:
            if {"MASC", "SG"} <= cell and (cell & {"SHORT", "PASS"} or {"ADJ", "NOM"} <= cell):
                span_tags = cell - GENDER_TAGS - {"SG"} | (tags | word.hints) & GENDER_TAGS
                span = Span(token.text, Word(lemma, hints), span_tags, PREDICATE)
                return [*placed, (token.start, span)]
    return placed


def build_adjective_spans(tokens: Sequence[Token], lexicon: LexiconView) -> list[tuple[int, Span]]:
    """Return the words that inflect: tmavě *modrý*, česko-*německý*, *hrdý* na syna."""
    words = [token for token in _drop_complement(tokens) if not classify_symbol(token.text)]
    adjectives = [token for token in words if token.text.lower().endswith(_ADJECTIVE_ENDINGS)]
    placed = []
    for token in adjectives or words[-1:]:
        spellings = (token.text, token.text.title())
        stored = (lemma for lemma in spellings if lexicon.get_hints(Word(lemma), "ADJ"))
        word = _build_word(token, next(stored, token.text.lower()))
        placed.append((token.start, Span(token.text, word, role=WORD)))
    return placed


def plan_word(span: Span, word: Word, cell: Tagset) -> SpanPlan:
    """Return the plan for a span with the role `WORD`, `REFLEXIVE` or `PREDICATE`."""
    if span.role != PREDICATE:
        rewrites = _get_reflexive_rewrites(span.text) if span.role == REFLEXIVE else ()
        return SpanPlan(span.text, Query(word, cell), rewrites=rewrites)
    if not (number := cell & {"SG", "PL"}):
        return SpanPlan(span.text)
    gender = (span.tags | cell) & GENDER_TAGS
    if not gender or gender == {"MASC"}:
        gender = MASC_ANIMATE
    if "SG" in number and span.tags & {"SHORT", "PASS"}:
        gender -= {"ANIM", "INAN"}
    return SpanPlan(span.text, Query(word, span.tags - GENDER_TAGS | gender | number))


def _build_word(token: Token, lemma: str, hints: Tagset = NO_TAGS) -> Word:
    known = ((cell, form.lower() if lemma.islower() else form) for cell, form in token.known)
    return Word(lemma, hints, tuple(known))


def _drop_complement(tokens: Sequence[Token]) -> list[Token]:
    prepositions = get_word_set("preposition")
    rest = takewhile(lambda t: t.text.lower() not in prepositions and "(" not in t.gap, tokens[1:])
    return [tokens[0], *rest]


def _get_reflexive_rewrites(text: str) -> Rewrites:
    """The pronoun follows any auxiliary: učil jsem se, učil ses, budu se učit."""
    pronoun, gap = text[-2:].lower(), re.sub(r"^\w+|\w+$", "", text).replace("\\", "")
    return (
        (r"^(?:ne)?bud\w+ ", rf"\g<0>{pronoun}{gap}"),
        (" jsi$", f" {pronoun}s"),
        (" bys$", f" by {pronoun}s"),
        ("$", gap + pronoun),
    )


def _is_reflexive(tokens: Sequence[Token]) -> bool:
    return len(tokens) > 1 and tokens[1].text.lower() in ("se", "si")
