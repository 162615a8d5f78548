"""The parser of a language without a phrase grammar. It handles only letter case."""

import re
from collections.abc import Mapping
from typing import NoReturn

from segmorph.core.errors import DataError
from segmorph.core.phrases import SALUTATION, AnalysisView, LexiconView, Phrase, Span, SpanPlan
from segmorph.core.system import Query, Word
from segmorph.core.tags import NO_TAGS, Tagset, get_part_of_speech
from segmorph.core.words import lower, remove_accents

_MAX_ABBREVIATION_LENGTH = 4
_VOWEL = re.compile("[aeiouyıаеиоуыэюяіәөүұαεηιουω]")


class CaseParser:
    def __init__(self, lexicon: LexiconView, analyzer: AnalysisView) -> None:
        self._lexicon = lexicon

    def parse_phrase(self, word: Word, tags: Tagset, token_hints: Mapping[str, Tagset]) -> Phrase:
        """Return one span: an uppercase word inflects as its title-case or lowercase spelling."""
        if SALUTATION in tags:
            _raise_unsupported("a salutation")
        text, hints, known = word
        spellings = [
            Word(
                self._fold_case(text, start),
                hints,
                tuple((cell, form and self._fold_case(form, start)) for cell, form in known),
            )
            for start in (1, 0)
        ]
        pos = get_part_of_speech(tags)
        stored = [spelling for spelling in spellings if self._lexicon.get_hints(spelling, pos)]
        is_abbreviation = len(text) <= _MAX_ABBREVIATION_LENGTH and not _VOWEL.search(
            remove_accents(spellings[-1].lemma)
        )
        if is_abbreviation and not stored:
            return Phrase((Span(text, word, role="abbreviation"),), NO_TAGS)
        return Phrase((Span(text, stored[0] if stored else spellings[-1]),), NO_TAGS)

    def _fold_case(self, text: str, start: int) -> str:
        return text[:start] + lower(text[start:], self._lexicon.dotless)

    def plan_span(self, span: Span, cell: Tagset) -> SpanPlan:
        """An abbreviation's suffix stays in lower case."""
        return SpanPlan("", span.word and Query(span.word, cell))

    def parse_inflected(self, text: str, hints: Tagset) -> list[Phrase]:
        _raise_unsupported("parsing an inflected phrase")

    def derive_feminine(self, text: str) -> str:
        _raise_unsupported("deriving a feminine noun")


def _raise_unsupported(feature: str) -> NoReturn:
    raise DataError(f"{feature} needs a phrase grammar, and this model's language has none")
