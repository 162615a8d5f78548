"""The Czech `PhraseParser`."""

import re
from collections.abc import Mapping, Sequence

from segmorph.core.caching import cached_method
from segmorph.core.phrases import SALUTATION, AnalysisView, LexiconView, Phrase, Span, SpanPlan
from segmorph.core.rewriting import copy_letter_case
from segmorph.core.system import Word
from segmorph.core.tags import NO_TAGS, Tagset, get_part_of_speech
from segmorph.czech.feminines import derive_feminine_noun, derive_feminine_surname
from segmorph.czech.lexicon.cells import CASES, KINDS
from segmorph.czech.name_lists import find_names, is_listed_name
from segmorph.czech.numbers import GENDER_TAGS
from segmorph.czech.phrases import salutations, spans, verbs
from segmorph.czech.phrases.analyses import TokenAnalyzer
from segmorph.czech.phrases.full_names import FullNameParser
from segmorph.czech.phrases.lattice import ADDRESSED, Lattice
from segmorph.czech.phrases.patterns import FEMININE, MASC_ANIMATE
from segmorph.czech.phrases.search import (
    MIN_PARSE_PROBABILITY,
    Parse,
    find_parses,
    group_parses,
    sum_probabilities,
)
from segmorph.czech.phrases.tokens import Token, find_legal_form, tokenize
from segmorph.czech.word_shapes import NOUN_PREFIX, is_unlisted_name

MAX_CACHED_PARSES = 1 << 4  # a lattice has hundreds of objects, which slow garbage collection
MAX_CACHED_PHRASES = 1 << 13
MAX_ACRONYM_LENGTH = 4
MAX_INFLECTED_PARSES = 12
MIN_THING_PROBABILITY = 0.02

_PERSONAL_PRONOUNS = {"já": "1;SG", "ty": "2;SG", "my": "1;PL", "vy": "2;PL"}
_ADDRESS_TAGS = frozenset({"N", "VOC", "SG"})
_VOCATIVE = frozenset({"N", "VOC"})


class CzechParser:
    def __init__(self, lexicon: LexiconView, analyzer: AnalysisView) -> None:
        self._lexicon, self._analyzer = lexicon, analyzer
        self._tokens = TokenAnalyzer(lexicon, analyzer)
        self._full_names = FullNameParser(self._tokens)

    def parse_phrase(self, word: Word, tags: Tagset, token_hints: Mapping[str, Tagset]) -> Phrase:
        return self._parse_citation_form(
            _add_token_hints(word, token_hints) if token_hints else word, tags
        )

    @cached_method(MAX_CACHED_PHRASES)
    def _parse_citation_form(self, word: Word, tags: Tagset) -> Phrase:
        first, _, last = word.lemma.partition(" ")
        is_two_words = last.istitle() and last.isalpha() and not word.known
        if is_two_words and (phrase := self._full_names.parse(first, last, word.hints, tags)):
            return phrase
        is_addressed = "VOC" in tags and tags <= _ADDRESS_TAGS and word == Word(first)
        if is_addressed and first.isalpha() and is_unlisted_name(first, self._lexicon):
            surname = self._full_names.guess_mans_surname(first)
            if surname and not self._lexicon.has_lemma(first):
                return Phrase(surname[:1], spans.NOMINATIVE | MASC_ANIMATE, surname[1])
        if not (tokens := tokenize(word, self._tokens.is_stored)):
            return Phrase(
                (Span(word.lemma),), spans.get_phrase_tags(self._find_parses(word)[0], ())
            )
        pos = get_part_of_speech(tags) or verbs.guess_phrase_pos(tokens, self._lexicon)
        if pos == "N" or SALUTATION in tags or (pos == "NUM" and len(tokens) > 1):
            return self._parse_nominal(word, tokens, tags)
        if pos == "V":
            placed = verbs.build_verb_spans(word, tokens, tags, self._analyzer)
        else:
            placed = verbs.build_adjective_spans(tokens, self._lexicon)
        return Phrase(spans.fill_gaps(word.lemma, placed), frozenset({pos}))

    def _parse_nominal(self, word: Word, tokens: Sequence[Token], tags: Tagset) -> Phrase:
        text = word.lemma
        if SALUTATION not in tags and (phrase := self._parse_special_word(word)):
            return phrase
        is_addressed = SALUTATION in tags or (
            "VOC" in tags and "PL" not in tags and len(tokens) == 1 and not text.islower()
        )
        is_addressed = is_addressed and not (text.isupper() and len(text) <= MAX_ACRONYM_LENGTH)
        hints = word.hints | {ADDRESSED} if is_addressed else word.hints
        lattice, parses = self._find_parses(word._replace(hints=hints))
        if SALUTATION in tags:
            if salutations.is_unlisted_full_name(lattice):
                shows_sex = hints & GENDER_TAGS or any(t.text[-1] in "aá" for t in tokens)
                hints |= {"PERSON"} if shows_sex else {"PERSON", "MASC"}
                lattice, parses = self._find_parses(word._replace(hints=hints))
            return self._build_salutation(lattice, parses)
        phrase = self._build_phrase(lattice, parses, tags | word.hints & KINDS)
        if "VOC" in tags and find_legal_form(text):  # a company has no vocative of its own
            return Phrase((Span(text),), phrase.tags)
        return phrase

    def _parse_special_word(self, word: Word) -> Phrase | None:
        """Parse a personal pronoun, or a stored noun after a prefix: mega*stůl*."""
        text, hints, known = word
        if person := _PERSONAL_PRONOUNS.get(text.lower()):
            tags = (hints & GENDER_TAGS or MASC_ANIMATE) | {"PRO", "NOM", *person.split(";")}
            return Phrase((Span(text),), tags)
        if not (match := NOUN_PREFIX.match(text)) or self._lexicon.has_lemma(text):
            return None
        known = tuple((cell, form and form.removeprefix(match[0])) for cell, form in known)
        base = Word(text.removeprefix(match[0]), hints - KINDS, known)
        if not (genders := self._lexicon.get_hints(base, "N")):
            return None
        parts = Span(match[0]), Span(base.lemma, base, role=verbs.WORD)
        return Phrase(parts, genders[0] | {"N", "NOM", "SG"})

    @cached_method(MAX_CACHED_PARSES)
    def _find_parses(self, word: Word, is_inflected: bool = False) -> tuple[Lattice, list[Parse]]:
        lattice = Lattice(self._tokens, word, is_inflected)
        return lattice, find_parses(lattice)

    def _build_phrase(self, lattice: Lattice, parses: Sequence[Parse], tags: Tagset) -> Phrase:
        """Select a parse regardless of the case, so that a paradigm is consistent."""
        equivalent = group_parses(lattice, parses)[0]
        best = equivalent[0]
        if len(equivalent) < len(parses) and (cases := [*tags.intersection(CASES)]):
            groups = group_parses(lattice, parses, cases)
            equivalent = next(group for group in groups if best in group)
        if len(lattice.tokens) == 1 and not lattice.word.hints:
            things = [parse for parse in parses if not salutations.is_person(lattice, parse.edges)]
            if sum_probabilities(things) > MIN_THING_PROBABILITY:
                tags |= {spans.MAY_BE_THING}
        return _convert_parse(lattice, best, tags, sum_probabilities(equivalent))

    def _build_salutation(self, lattice: Lattice, parses: Sequence[Parse]) -> Phrase:
        """*Ing. Jan Novák, Ph.D.* is addressed as *pane Nováku*; a company stays as it is."""
        text = lattice.word.lemma
        people = [parse for parse in parses if salutations.is_person(lattice, parse.edges)]
        probability = sum_probabilities(people)
        if probability < (MIN_PARSE_PROBABILITY if salutations.has_name_marker(lattice) else 0.5):
            return Phrase((Span(text),), _VOCATIVE, 1 - probability)
        tags = [spans.get_phrase_tags(lattice, parse.edges) for parse in people]
        if "PL" in tags[0]:  # a family, or a couple
            return self._build_phrase(lattice, people, _VOCATIVE)
        gender = tags[0] & GENDER_TAGS
        probability = sum_probabilities(
            [parse for parse, other in zip(people, tags, strict=True) if other == tags[0]]
        )
        if not (tokens := salutations.find_surname(lattice, people[0].edges, gender)):
            return self._build_phrase(lattice, people, _VOCATIVE)
        surname = re.sub(r"[\s\u2060]+", " ", text[tokens[0].start : tokens[-1].end])
        is_title = surname.islower() and not text.islower() and len(lattice.tokens) > 1
        is_title = is_title and not find_names(surname) and self._lexicon.has_lemma(surname)
        if (surname.isupper() or surname.islower()) and not is_title:
            surname = surname.title()
        is_first_name = is_listed_name(surname, "first")
        is_alone = all(
            edge.analysis is None or edge.analysis.kind == "address" or token in tokens
            for token, edge in zip(lattice.tokens, people[0].edges, strict=False)
        )
        if gender == FEMININE and not (is_title or (is_first_name and is_alone)):
            return Phrase((Span("paní "), Span(surname)), _VOCATIVE, probability)
        hints = gender | {"PERSON" if gender == FEMININE or " " in surname else "SURNAME"}
        phrase = self._build_phrase(*self._find_parses(Word(surname, hints)), _VOCATIVE)
        title = Span("paní " if gender == FEMININE else "pane ")
        return Phrase((title, *phrase.spans), _VOCATIVE, probability * phrase.probability)

    def parse_inflected(self, text: str, hints: Tagset) -> list[Phrase]:
        lattice, parses = self._find_parses(Word(text, hints), is_inflected=True)
        phrases = []
        for group in group_parses(lattice, parses, ["NOM"]):
            by_tags: dict[Tagset, list[Parse]] = {}
            for parse in group:
                by_tags.setdefault(spans.get_phrase_tags(lattice, parse.edges), []).append(parse)
            for same in sorted(by_tags.values(), key=sum_probabilities, reverse=True):
                phrases.append(_convert_parse(lattice, same[0], NO_TAGS, sum_probabilities(same)))
            if len(phrases) >= MAX_INFLECTED_PARSES:
                break
        return phrases

    def plan_span(self, span: Span, cell: Tagset) -> SpanPlan:
        if span.word is None or span.role == spans.NO_FORM:
            return SpanPlan(None if span.word else span.text)
        if span.role in (verbs.WORD, verbs.REFLEXIVE, verbs.PREDICATE):
            return verbs.plan_word(span, span.word, cell)
        return spans.plan_nominal(span, span.word, cell, self._lexicon)

    def derive_feminine(self, text: str) -> str:
        is_womans = text.lower().endswith("á")
        if is_womans or self._lexicon.get_hints(Word(text), "N") == [FEMININE]:
            return text
        is_name = not text.islower() and " " not in text
        hints = MASC_ANIMATE | {"SURNAME"} if is_name else MASC_ANIMATE
        lattice, parses = self._find_parses(Word(text, hints))
        edges = group_parses(lattice, parses)[0][0].edges
        placed = []
        for token, edge in zip(lattice.tokens, edges, strict=False):
            if edge.analysis is None or (edge.analysis.kind == "first" and not is_name):
                continue
            word, dative = token.text.lower(), lattice.get_forms(token, edge, "DAT")[0]
            is_title = edge.analysis.kind in ("person", "address") and token is lattice.tokens[0]
            if dative.endswith("ému"):
                feminine = dative.removesuffix("ému") + "á"
            elif token.text.islower() or (is_title and not is_name) or word.endswith("í"):
                feminine = derive_feminine_noun(word, self._lexicon)
            else:
                feminine = derive_feminine_surname(word, dative)
            feminine = copy_letter_case(token.text, feminine)
            placed.append((token.start, Span(token.text, role=feminine)))
        return "".join(span.role or span.text for span in spans.fill_gaps(text, placed))


def _convert_parse(lattice: Lattice, parse: Parse, tags: Tagset, probability: float) -> Phrase:
    parts = spans.build_spans(lattice, parse.edges, tags)
    return Phrase(parts, spans.get_phrase_tags(lattice, parse.edges), probability)


def _add_token_hints(word: Word, hints: Mapping[str, Tagset]) -> Word:
    """Apply the sex that the user gave for one word, unless a first name shows another."""
    sexes = [sex for token_hints in hints.values() if (sex := token_hints & {"MASC", "FEM"})]
    if not sexes or word.hints & GENDER_TAGS:
        return word
    for text in re.findall(r"\w+", word.lemma):
        if len([kind for _, kind, _ in find_names(text) if kind == "first"]) == 1:
            return word
    return word._replace(hints=word.hints | sexes[-1])
