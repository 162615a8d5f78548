"""Guesses for forms that combine affixes as no training form does: find a word inside the form."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from segmorph.core.wordlist import WordList
from segmorph.inflector.storage.model import Model

MIN_STEM_LENGTH = 2
MAX_STEM_COUNT = 4
MAX_FORM_LENGTH = 40


class StemMatch(NamedTuple):
    lemma: str
    pos: str
    prefix: str  # the form's letters before the stem
    suffix: str


class StemFinder:
    def __init__(self, model: Model, words: WordList | None) -> None:
        metadata = model.analysis_parts["metadata"]
        self._lexicon, self._words = model.lexicon, words
        self._citation_endings: dict[str, Sequence[str]] = metadata["citation_endings"]
        self._max_prefix_length: int = metadata["max_prefix_length"]

    def find_stems(self, form: str) -> list[StemMatch]:
        """Return stored or listed words whose stem is in the lower-case `form`, longest first."""
        if len(form) > MAX_FORM_LENGTH:
            return []
        stored, listed = dict[tuple[str, str], StemMatch](), dict[tuple[str, str], StemMatch]()
        for start, end in self._iterate_spans(len(form)):
            for pos, endings in self._citation_endings.items():
                for lemma in (form[start:end] + ending for ending in endings):
                    is_stored = any(header.pos == pos for header in self._lexicon.get_tables(lemma))
                    if is_stored or (self._words and self._words.get_log_frequency(lemma)):
                        match = StemMatch(lemma, pos, form[:start], form[end:])
                        (stored if is_stored else listed).setdefault((lemma, pos), match)
        # The longer of the listed words may be inflected forms themselves.
        others = [*listed.values()]
        return [*stored.values()][:MAX_STEM_COUNT] + others[:1] + others[1:][1 - MAX_STEM_COUNT :]

    def _iterate_spans(self, form_length: int) -> Iterator[tuple[int, int]]:
        for length in range(form_length - 1, MIN_STEM_LENGTH - 1, -1):
            for start in range(min(self._max_prefix_length, form_length - length) + 1):
                yield start, start + length
