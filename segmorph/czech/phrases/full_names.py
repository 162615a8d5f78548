"""The fast path for a listed first name and a surname.

Such a first name is always the head, so the parse of the surname depends only on the gender. A list
of people therefore costs one parse for each distinct surname, and most of those need no search.
"""

from math import exp

from segmorph.core.caching import cached_method
from segmorph.core.phrases import SALUTATION, Phrase, Span
from segmorph.core.system import Word
from segmorph.core.tags import NO_TAGS, Tagset, are_hints_conflicting
from segmorph.czech.lexicon.cells import CASES
from segmorph.czech.name_lists import find_names, is_listed_name
from segmorph.czech.numbers import GENDER_TAGS
from segmorph.czech.phrases.analyses import TokenAnalyzer
from segmorph.czech.phrases.lattice import HEAD, Lattice, State
from segmorph.czech.phrases.patterns import FEMININE, MASC_ANIMATE, list_masculine_patterns
from segmorph.czech.phrases.search import find_parses, group_parses, sum_probabilities, sum_weights
from segmorph.czech.phrases.spans import NOMINATIVE, build_name_span, build_spans
from segmorph.czech.phrases.word_features import describe_guess

MAX_CACHED_SURNAMES = 1 << 18

_PERSON_HINTS = frozenset({"MASC", "FEM", "ANIM", "PERSON"})
_SUPPORTED_TAGS = _PERSON_HINTS | {"N", "SG", "PL", SALUTATION, *CASES}
_SPACE = Span(" ")
# A first name of each gender, with and without accents, that stands for all others in a search.
_FIRST_NAMES = {MASC_ANIMATE: ("Tomáš", "Martin"), FEMININE: ("Kateřina", "Lucie")}

Surname = tuple[Span, float]  # with the probability of its parse


class FullNameParser:
    def __init__(self, analyzer: TokenAnalyzer) -> None:
        self._analyzer, self._lexicon = analyzer, analyzer.lexicon

    def parse(self, first: str, last: str, hints: Tagset, tags: Tagset) -> Phrase | None:
        """Return the parse of two capitalized words, or None unless they are such a name."""
        if not (hints <= _PERSON_HINTS and tags <= _SUPPORTED_TAGS):
            return None
        genders, is_ambiguous = self._list_genders(first, hints & GENDER_TAGS)
        word_class = (*genders, is_ambiguous, first.isascii()) if len(genders) == 1 else None
        if is_ambiguous:  # it may be a place, or of either sex, so the surname must show the sex
            is_mans = self._is_mans_surname(last, may_be_woman=len(genders) > 1)
            shown = FEMININE if last.endswith("ová") else MASC_ANIMATE if is_mans else None
            genders = [gender for gender in genders if gender == shown]
        if not genders or find_names(f"{first} {last}"):
            return None
        word, phrase_tags = Word(first, genders[0]), NOMINATIVE | genders[0]
        span, probability = self._parse_surname(last, word.hints, (first + last).isascii())
        if SALUTATION not in tags:
            parts = build_name_span(first, word, is_last=False), _SPACE, span
            return Phrase(parts, phrase_tags, probability, word_class)
        if word.hints == FEMININE:
            return Phrase((Span("paní "), Span(last)), phrase_tags, 1.0, word_class)
        return Phrase((Span("pane "), span), phrase_tags, probability, word_class)

    def guess_mans_surname(self, text: str) -> Surname | None:
        """Select the most probable pattern for an unlisted surname, if any fits."""
        lemma, scores = text.lower(), [0.0]
        if not (patterns := list_masculine_patterns(lemma)):
            return None
        if len(patterns) > 1:  # their contexts are equal, so only the word's own features matter
            lexicon, category = self._lexicon, self._analyzer.categorize_word(text)
            scores = [
                sum_weights((f"cell:{p.name}:NOM:0",))
                + sum_weights(
                    describe_guess(lexicon, text, lemma, p, p.decline(lemma), "man?", category)
                )
                for p in patterns
            ]
        pattern = patterns[scores.index(best := max(scores))]
        span = build_name_span(text, Word(text, MASC_ANIMATE), True, pattern.name)
        return span, 1 / sum(exp(score - best) for score in scores)

    @cached_method(MAX_CACHED_SURNAMES)
    def _list_genders(self, first: str, hints: Tagset) -> tuple[list[Tagset], bool]:
        """Return the genders of a first name, and whether it has any other meaning."""
        listed = [(kind, gender) for name, kind, gender in find_names(first) if name == first]
        genders = [
            gender
            for kind, gender in listed
            if kind == "first"
            and not are_hints_conflicting(gender, hints)
            and self._lexicon.get_hints(Word(first, gender), "N")
        ]
        return genders, len(genders) > 1 or any(kind in ("place", "brand") for kind, _ in listed)

    def _is_mans_surname(self, last: str, may_be_woman: bool) -> bool:
        if listed := find_names(last):
            return any(name[1:] == ("surname", MASC_ANIMATE) for name in listed)
        if self._lexicon.has_lemma(last.lower()) or last[-1] in "áéíůúyi":
            return False
        return not (may_be_woman and last.isascii())  # a foreign surname shows no sex

    @cached_method(MAX_CACHED_SURNAMES)
    def _parse_surname(self, last: str, gender: Tagset, is_ascii: bool) -> Surname:
        word, analyzer = Word(last, gender), self._analyzer
        is_listed = is_listed_name(last, "surname") or is_listed_name(last, "first")
        if is_listed and self._lexicon.get_hints(word, "N"):
            return build_name_span(last, word, is_last=True), 1.0
        if last.endswith("á") and gender == FEMININE:
            return build_name_span(last, word, True, "woman-adjective"), 1.0
        needs_search = (
            gender == FEMININE
            or self._lexicon.get_hints(Word(last.lower(), gender), "N")  # Orel, Orla
            or (is_ascii and analyzer.find_accented(last, needs_gain=True))
        )
        if not needs_search and (surname := self.guess_mans_surname(last)):
            return surname
        first = Word(_FIRST_NAMES[gender][is_ascii], gender)
        lattice = Lattice(analyzer, Word(f"{first.lemma} {last}"), is_inflected=False)
        edges = lattice.list_edges(State(), lattice.positions[0])
        heads = [e for e in edges if e.role == HEAD and e.analysis and e.analysis.word == first]
        parses = group_parses(lattice, find_parses(lattice, heads[:1]))[0]
        is_fixed = len(lattice.positions) < 2 or parses[0].edges[-1].analysis is None
        span = Span(last) if is_fixed else build_spans(lattice, parses[0].edges, NO_TAGS)[-1]
        return span, sum_probabilities(parses)
