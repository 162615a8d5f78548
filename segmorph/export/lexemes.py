"""Collecting the forms to export: stored ones, and predicted ones above a probability."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from segmorph.composability.gaps import find_gaps
from segmorph.core.progress import log, track
from segmorph.core.system import Word
from segmorph.core.tags import Tagset, format_tags, get_part_of_speech, parse_tags, sort_cells
from segmorph.inflector.inflector import Inflector
from segmorph.inflector.lookups import ModelLookups
from segmorph.inflector.requests import Request
from segmorph.inflector.storage.model import Model

_BATCH_SIZE = 500  # lemmas
_MAX_VARIANTS = 4  # predicted, per cell
_MAX_LOGGED_CELLS = 10
_SEPARATOR = re.compile(r"[^\S \xa0]")  # would end a field or a line in every format


class Lexeme(NamedTuple):
    """A lemma with the forms of all its homographs."""

    lemma: str
    forms: list[tuple[str, str]]  # (tags, form); the tags include the inherent ones


class _ParadigmLookups(ModelLookups):
    """Lets the grammar derive cells, such as negated ones, for words that are not stored too."""

    def get_cells(self, word: Word, pos: str) -> Collection[Tagset]:
        schema = self.model.schema
        stored_cells = super().get_cells(word, pos)
        return stored_cells or [c for c in schema.cells.get(pos, ()) if c not in schema.marginal]


def list_composed_cells(model: Model) -> list[Tagset]:
    """Return the cells that no training row has, and that the other cells imply."""
    if model.language.starter_licence:  # its own lexicon and grammar define the paradigms
        return []
    schema = model.schema
    gaps = [
        gap
        for pos, cells in schema.cells.items()
        for gap in find_gaps([cell for cell in cells if cell not in schema.marginal])
        # An imperative usually lacks some persons, so its gaps are not accidental.
        if get_part_of_speech(gap) == pos and "IMP" not in gap and gap not in cells
    ]
    return sort_cells(gaps)


def collect_lexemes(
    model: Model,
    extra_words: Mapping[str, Sequence[str]],
    min_probability: float,
    composed_cells: Sequence[Tagset],
) -> Iterator[Lexeme]:
    """Yield the stored lemmas and those of `extra_words`, sorted.

    Args:
        model: The model.
        extra_words: For each further lemma, the part of speech and hints of each of its words.
        min_probability: The lowest probability of a predicted form that is exported.
        composed_cells: Unseen cells to add to the paradigms of their part of speech.
    """
    inflector, lookups = Inflector(model), _ParadigmLookups(model, None)
    if composed_cells:
        names = " ".join(map(format_tags, composed_cells[:_MAX_LOGGED_CELLS]))
        log.info("Cells composed from others: %d (%s)", len(composed_cells), names)

    def list_cells(lemma: str, tags: str) -> Iterator[tuple[Word, Tagset]]:
        requests = inflector.paradigm_requests(Request(lemma, tags), lenient=True)
        word = Word(lemma, parse_tags(requests[0].hints))
        cells = [inflector.cell_of(request.tags) for request in requests]
        pos = get_part_of_speech(cells[0])
        cells += [cell for cell in composed_cells if get_part_of_speech(cell) == pos]
        cells += model.language.grammar.list_derived_cells(word, pos, lookups)
        return ((word, cell) for cell in cells)

    lemmas = sorted({*inflector.list_lemmas(), *extra_words})
    for start in track(range(0, len(lemmas), _BATCH_SIZE), "Exporting"):
        forms: dict[tuple[Word, Tagset], Sequence[str | None]] = {}
        for lemma in lemmas[start : start + _BATCH_SIZE]:
            entries = model.lexicon.get_entries(lemma)
            stored_words = [f"{entry.pos};{format_tags(entry.hints)}" for entry in entries]
            for tags in (*stored_words, *filter(None, extra_words.get(lemma, ()))) or [""]:
                forms |= dict.fromkeys(list_cells(lemma, tags), ())
            for entry in entries:
                word = Word(lemma, entry.hints)
                forms |= {(word, cell): variants for cell, variants in entry.forms.items()}
        missing = [key for key, variants in forms.items() if not variants]
        requests = (Request(word.lemma, format_tags(cell | word.hints)) for word, cell in missing)
        answers = inflector.answer(requests, top=_MAX_VARIANTS, lenient=True)
        for key, answer in zip(missing, answers, strict=True):
            forms[key] = [
                candidate.form
                for rank, candidate in enumerate(answer.alternatives)
                # A lower threshold admits less certain answers, and not their alternatives.
                if candidate.probability >= max(min_probability, 0.5 if rank else 0)
            ]
        lexemes: dict[str, Lexeme] = {}
        for (word, cell), variants in forms.items():
            lexeme = lexemes.setdefault(word.lemma, Lexeme(word.lemma, []))
            tags = format_tags(cell | word.hints)
            lexeme.forms.extend(
                (tags, form)
                for form in dict.fromkeys(variants)
                if form and not _SEPARATOR.search(word.lemma + form)
            )
        yield from (lexeme for lexeme in lexemes.values() if lexeme.forms)
