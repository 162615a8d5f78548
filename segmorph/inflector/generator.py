"""Word-level generation. In order: corrections, known forms, stored forms, rules, prediction."""

from collections.abc import Sequence

from segmorph.core.derivation import Derivation, build_target_query, derive_candidate
from segmorph.core.rewriting import copy_letter_case
from segmorph.core.system import Candidate, Query, System, Word
from segmorph.core.tags import Tagset, are_hints_conflicting, get_part_of_speech
from segmorph.inflector.lookups import ModelLookups
from segmorph.inflector.overrides import CorrectionTable

STORED_STAGE = "training"


class FormGenerator:
    def __init__(self, lexicon: ModelLookups, corrections: CorrectionTable | None = None) -> None:
        self.lexicon, self.corrections = lexicon, corrections or CorrectionTable()
        self._grammar = lexicon.model.language.grammar

    @property
    def system(self) -> System:
        return self.lexicon.system

    def generate_forms(self, queries: Sequence[Query], top: int) -> list[list[Candidate]]:
        """Return from 1 to `top` candidates for each query, the answer first."""
        results: dict[Query, list[Candidate]] = {}
        derivations: dict[Query, Derivation] = {}
        to_predict: list[Query] = []
        for query in dict.fromkeys(queries):
            if candidates := self.find_user_forms(query) or self._find_stored_forms(query, top):
                results[query] = candidates[:top]
            elif derivation := self._grammar.find_derivation(query, self.lexicon):
                derivations[query] = derivation
            else:
                to_predict.append(query)
        if to_predict:
            informed = [*map(self._add_known_forms, to_predict)]
            results.update(zip(to_predict, self._predict(informed, top), strict=True))
        if derivations:
            results.update(
                zip(derivations, self._derive([*derivations.values()], top), strict=True)
            )
        return [results[query] for query in queries]

    def predict_tables(
        self, words: Sequence[Word], cells: Sequence[Tagset]
    ) -> list[list[str | None]]:
        """Return what `generate_forms` would, for words that only prediction applies to."""
        tables = self.system.predict_tables(words, cells)
        if self._grammar.citation_cell:
            gaps = [
                (index, column)
                for index, table in enumerate(tables)
                if None in table
                for column, form in enumerate(table)
                if form is None
            ]
            queries = [Query(words[index], cells[column]) for index, column in gaps]
            for (index, column), [best] in zip(gaps, self.generate_forms(queries, 1), strict=True):
                tables[index][column] = best.form
        return tables

    def get_stored_form(self, query: Query) -> str | None:
        """Return the answer to `query` if it is a stored form, else None."""
        word, cell = query
        if word.known or self.has_corrections(word.lemma):
            return None
        variants = self.lexicon.get_variants(word, cell)
        return variants[0][0] if variants else None

    def has_corrections(self, lemma: str) -> bool:
        corrections = self.corrections
        return bool(corrections.values) and corrections.find_key(lemma, self.lexicon) is not None

    def has_form(self, query: Query) -> bool:
        """Return whether the user or the training data gives the answer to `query`."""
        return bool(self.find_user_forms(query) or self.lexicon.get_variants(*query))

    def find_user_forms(self, query: Query) -> list[Candidate]:
        """Return the corrections for `query`, or else its known forms."""
        word, cell = query
        return self.find_corrections(word, cell) or [
            Candidate(form, 1.0, stage="known") for known, form in word.known if known == cell
        ]

    def find_corrections(self, word: Word, cell: Tagset) -> list[Candidate]:
        if (key := self.corrections.find_key(word.lemma, self.lexicon)) is None:
            return []
        forms = [
            form
            for hints, form in self.corrections.values[key].get(cell, ())
            if not are_hints_conflicting(hints, word.hints)
        ]
        if key != word.lemma:
            dotless = self.lexicon.dotless
            forms = [form and copy_letter_case(word.lemma, form, dotless) for form in forms]
        return [Candidate(form, 1.0, stage="correction") for form in forms]

    def _find_stored_forms(self, query: Query, top: int) -> list[Candidate]:
        candidates: dict[str | None, Candidate] = {}
        for form, segments_id in self.lexicon.get_variants(*query, all_homographs=top > 1):
            segments = (
                None if form is None else self.lexicon.model.lexicon.get_segments(segments_id)
            )
            candidates.setdefault(form, Candidate(form, 1.0, segments, STORED_STAGE))
        return [*candidates.values()]

    def _add_known_forms(self, query: Query) -> Query:
        """Add the word's stored forms, or else its corrections, as evidence for prediction."""
        word, pos = query.word, get_part_of_speech(query.cell)
        if tables := self.lexicon.find_tables(word, pos):
            return Query(self.lexicon.add_stored_forms(word, tables), query.cell)
        if (key := self.corrections.find_key(word.lemma, self.lexicon)) is None:
            return query
        known = dict(word.known)
        for cell in self.corrections.values[key]:
            if get_part_of_speech(cell) == pos and (
                corrections := self.find_corrections(word, cell)
            ):
                known[cell] = corrections[0].form
        return Query(word._replace(known=tuple(known.items())), query.cell)

    def _predict(self, queries: Sequence[Query], top: int) -> list[list[Candidate]]:
        """Where the model guesses that a form does not exist, retry with the citation form."""
        system, citation_cell = self.system, self._grammar.citation_cell
        results = system.predict(queries, top)
        retries = {
            index: Query(word._replace(known=(*word.known, (citation_cell, word.lemma))), cell)
            for index, (word, cell) in enumerate(queries)
            if results[index][0].form is None
            and citation_cell
            and all(form is not None for _, form in word.known)
        }
        retried = system.predict([*retries.values()], top) if retries else []
        for (index, query), candidates in zip(retries.items(), retried, strict=True):
            # The probability is halved because the first prediction disagreed.
            results[index] = [
                Candidate(form or query.word.lemma, probability / 2, segments, stage)
                for form, probability, segments, stage in candidates
            ]
        return results

    def _derive(self, derivations: Sequence[Derivation], top: int) -> list[list[Candidate]]:
        results = self.generate_forms([derivation.base for derivation in derivations], top)
        targets: dict[int, Query] = {}
        for index, (derivation, bases) in enumerate(zip(derivations, results, strict=True)):
            if derivation.target:
                targets[index] = build_target_query(derivation, derivation.target, bases[0])
            else:
                results[index] = [derive_candidate(derivation, base) for base in bases]
        generated = self.generate_forms([*targets.values()], top)
        for index, candidates in zip(targets, generated, strict=True):
            results[index] = candidates
        return results
