"""Conversion of a parse to spans, and of a span to the query that inflects it."""

import re
from collections.abc import Iterable, Sequence

from segmorph.core.phrases import LexiconView, Span, SpanPlan
from segmorph.core.rewriting import copy_letter_case
from segmorph.core.system import Query, Word
from segmorph.core.tags import Tagset, get_part_of_speech
from segmorph.czech.lexicon.cells import CASES
from segmorph.czech.numbers import DIRECT_CASES, GENDER_TAGS
from segmorph.czech.phrases.analyses import Analysis, get_plural_gender
from segmorph.czech.phrases.lattice import APPOSITION, HEAD, Edge, Lattice, get_governed_case
from segmorph.czech.phrases.patterns import FEMININE, MASC_ANIMATE, MASC_INANIMATE, get_pattern
from segmorph.czech.phrases.tokens import Token
from segmorph.czech.phrases.word_features import RESPELLED
from segmorph.czech.word_classes import get_word_set

NUMBERS = frozenset({"SG", "PL"})
NO_FORM = "none"  # the role of a phrase that lacks the requested number
# Among a request's tags: a guessed man takes the endings that also fit a town (v Lipci).
MAY_BE_THING = "may-be-thing"

# Flags among a span's tags.
_KEEPS_NUMBER = "keeps-number"
_COUNTED = "counted"  # a genitive after pět or půl, unless the phrase's case is oblique
_LEADING = "leading"  # a man's title or name with another after it: *panu* Novákovi
_FINAL_NAME = "final-name"
_NOT_FIRST = "not-first"  # negation goes on the first word
_DUAL = "dual"
_UNACCENTED = "unaccented"  # typed without its accents
_PLURAL_GENDER = "plural:"  # followed by the gender in which its head's plural agrees
NOMINATIVE = frozenset({"N", "NOM", "SG"})

Group = list[tuple[Token, Edge, Analysis]]


def _split_groups(lattice: Lattice, edges: Sequence[Edge]) -> list[Group]:
    """Return the tokens that inflect, grouped by the head that they agree with."""
    groups: list[Group] = []
    for token, edge in zip(lattice.tokens, edges, strict=False):
        if edge.analysis:
            if edge.starts_group:
                groups.append([])
            groups[-1].append((token, edge, edge.analysis))
    return groups


def get_phrase_tags(lattice: Lattice, edges: Sequence[Edge]) -> Tagset:
    """Return the gender, number and case that a predicate would agree with."""
    if not (groups := _split_groups(lattice, edges)):
        gender = lattice.word.hints & GENDER_TAGS
        return NOMINATIVE | (MASC_ANIMATE if gender == {"MASC"} else gender or MASC_INANIMATE)
    states = [group[-1][1].state for group in groups]
    first, tags = states[0], frozenset({"N", states[0].case})
    conjunctions = [p.token for p in lattice.positions if p.entry.category == "conjunction"]
    if any(groups[0][-1][0].start < token.start < groups[-1][0][0].start for token in conjunctions):
        genders = [state.agreement.gender for state in states if state.agreement]
        masculine = (gender for gender in (MASC_ANIMATE, MASC_INANIMATE) if gender in genders)
        return tags | next(masculine, FEMININE) | {"PL"}
    if first.quantity in ("many", "fraction") or not first.agreement:
        return tags | {"NEUT", "SG"}
    return tags | first.agreement.gender | {first.agreement.number}


def build_spans(lattice: Lattice, edges: Sequence[Edge], tags: Tagset) -> tuple[Span, ...]:
    """Return the spans of a parse for a request with `tags`."""
    groups, lexicon = _split_groups(lattice, edges), lattice.analyzer.lexicon
    placed: list[tuple[int, Span]] = []
    for group in groups:
        token, _, head = next(member for member in group if member[1].role == HEAD)
        state, head_word = group[-1][1].state, head.word or Word("")
        is_plural = bool(state.agreement and state.agreement.number == "PL")
        lacks_singular = is_plural and lexicon.get_forms(head_word, NOMINATIVE) == [None]
        if lacks_singular and "SG" in tags and len(groups) == 1 and not state.quantity:
            return (Span(lattice.word.lemma, lattice.word, role=NO_FORM),)
        is_name = head.pattern or (token.start and not token.text.islower()) or "PLACE" in tags
        keeps_number = (
            state.quantity
            or (is_plural and (lacks_singular or is_name))
            or (len(groups) > 1 and tags.isdisjoint(NUMBERS))
        )
        shared = {_KEEPS_NUMBER} if keeps_number else set()
        if head_word.lemma in get_word_set("dual"):
            shared.add(_DUAL)
        plural_gender = get_plural_gender(head_word.lemma, head_word.hints)
        nouns = [member[0] for member in group if member[1].role in (HEAD, APPOSITION)]
        for token, edge, analysis in group:
            if analysis.word is None:
                continue
            flags = {*shared, _NOT_FIRST} if placed else {*shared}
            if get_governed_case("NOM", edge.state.quantity) == "GEN" and not analysis.quantity:
                flags.add(_COUNTED)
            if analysis.pos == "N" and analysis.word.hints == MASC_ANIMATE:
                if token is not nouns[-1] or (MAY_BE_THING in tags and analysis.pattern):
                    flags.add(_LEADING)
                elif not token.text.islower() and (token.start or "SURNAME" in lattice.word.hints):
                    flags.add(_FINAL_NAME)
            elif analysis.pos != "N" and not analysis.quantity and plural_gender != head_word.hints:
                flags |= head_word.hints | {_PLURAL_GENDER + max(plural_gender)}
            placed.append((token.start, _build_span(token, analysis, analysis.word, flags)))
    spans = fill_gaps(lattice.word.lemma, placed)
    text, word, span_tags, role = spans[0]
    if len(spans) == 1 and span_tags == NOMINATIVE and not role and word and word.lemma == text:
        return (Span(text, word),)  # needs no plan, so its paradigm is predicted in one batch
    return spans


def _build_span(token: Token, analysis: Analysis, word: Word, flags: set[str]) -> Span:
    tags = flags | {analysis.pos, analysis.case}
    if RESPELLED in (analysis.features[0] if analysis.features else ()):
        tags.add(_UNACCENTED)
    if analysis.quantity:
        return Span(token.text, word, frozenset(tags | analysis.cell))
    if analysis.agreement:
        tags.add(analysis.agreement.number)
        if analysis.pos != "N" and tags.isdisjoint(GENDER_TAGS):
            tags |= analysis.agreement.gender
    if token.known and analysis.pos == "N":
        fold = (
            str.lower if word.lemma.islower() else str.capitalize if token.text.isupper() else str
        )
        known = tuple((cell, fold(form)) for cell, form in token.known)
        return Span(token.text, word._replace(known=known), frozenset(tags))
    return Span(token.text, word, frozenset(tags), analysis.pattern)


def build_name_span(text: str, word: Word, is_last: bool, pattern: str = "") -> Span:
    """Return the span of one word of a full name in the nominative."""
    return Span(text, word, NOMINATIVE | {_FINAL_NAME if is_last else _LEADING}, pattern)


def fill_gaps(text: str, placed: Iterable[tuple[int, Span]]) -> tuple[Span, ...]:
    """Return the spans at their offsets, with constant spans for the rest of `text`."""
    spans, end = [], 0
    for start, span in placed:
        spans += [Span(text[end:start]), span]
        end = start + len(span.text)
    return tuple(span for span in (*spans, Span(text[end:])) if span.text)


def plan_nominal(span: Span, word: Word, cell: Tagset, lexicon: LexiconView) -> SpanPlan:
    """Return the plan for a word of a noun phrase that is in `cell`."""
    tags, pos = span.tags, get_part_of_speech(span.tags)
    case = min(cell.intersection(CASES), default="NOM")
    if pos == "NUM" and tags.isdisjoint(NUMBERS):
        return SpanPlan(span.text, Query(word, tags & {pos, *GENDER_TAGS} | {case}))
    case = "GEN" if _COUNTED in tags and case in DIRECT_CASES else case
    typed_number = min(tags & NUMBERS)
    number = "PL" if "DU" in cell else min(cell & NUMBERS, default=typed_number)
    number = typed_number if _KEEPS_NUMBER in tags else number
    derived = cell & ({"CMPR", "SPRL", "NEG", "DU"} if pos == "ADJ" else {"NEG"})
    target = derived - ({"NEG"} if _NOT_FIRST in tags else set()) | {pos, case, number}
    if pos != "N":
        shifted = {tag.removeprefix(_PLURAL_GENDER) for tag in tags if _PLURAL_GENDER in tag}
        target |= shifted if shifted and number == "PL" else tags & GENDER_TAGS
        if pos == "ADJ" and not lexicon.has_cell(target - derived):
            # A model of nouns alone still declines those that end like adjectives.
            noun = Word(span.text.lower(), tags & GENDER_TAGS)
            return SpanPlan(span.text, Query(noun, frozenset({"N", case, number})))
        if "DU" in target or (_DUAL in tags and (case, number) == ("INS", "PL")):
            target = target - {"PL"} | {"DU"}
    preferred = "(?<!ovi)$" if _LEADING in tags else "ovi$" if _FINAL_NAME in tags else ""
    if number == typed_number and (case in tags or (case == "VOC" and {"NOM", "PL"} <= tags)):
        preferred = f"^{re.escape(span.text.lower())}$"  # of má and moje, or páni and pánové
    if span.role:
        forms = get_pattern(span.role).decline(word.lemma.lower())
        if number == typed_number:
            variants = forms[CASES.index(case)]
            form = next((form for form in variants if re.search(preferred, form)), variants[0])
            known = target - derived, form
        else:  # the genitive shows the model the stem
            known = frozenset({pos, "GEN", typed_number}), forms[1][0]
        word = word._replace(known=((known[0], word.lemma[0] + known[1][1:]),))
    text = span.text
    if text.isascii() and not word.lemma.isascii() and _UNACCENTED not in tags:
        text = copy_letter_case(text, word.lemma)  # *sil* lacks no accent, so *síly* keeps its own
    return SpanPlan(text, Query(word, target), preferred)
