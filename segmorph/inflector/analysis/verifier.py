"""The part of analysis that inflects: an analysis is returned only if it gives its form back."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from heapq import nlargest
from typing import TYPE_CHECKING, Protocol

from segmorph.core.system import Candidate, Query, Word
from segmorph.core.tags import NO_TAGS, get_part_of_speech
from segmorph.core.wordlist import WordList
from segmorph.core.words import lower
from segmorph.inflector.analysis.cell_weights import CellWeights, build_cell_weights
from segmorph.inflector.analysis.matching import (
    KNOWN_LEMMA_WEIGHT,
    Key,
    Match,
    Matcher,
    Weights,
    expand_matches,
)
from segmorph.inflector.storage.model import Model

if TYPE_CHECKING:
    from segmorph.inflector.analysis.affix_parser import AffixParser
    from segmorph.inflector.analysis.cell_analogy import CellAnalogy
    from segmorph.inflector.analysis.stems import StemFinder

# Tuned on the dev sets of ces-nouns and of the Czech, Slovak and Turkish treebanks.
SLOW_GUESS_COUNT = 10  # that are verified, if the system inflects slowly
COMPOSED_GUESS_COUNT, RANK_DECAY = 12, 0.9
LETTER_ODDS, MAX_STEM_ODDS = 14, 1000
COMPOSED_WEIGHT = 1e-4  # of a guess by `StemFinder`, relative to the best by the affix table
PARTIAL_CELL_WEIGHT = 0.5  # of a cell that may lack tags, relative to one by `CellAnalogy`
ALTERNATIVE_COUNT = 4
MIN_ALTERNATIVE_PROBABILITY = {True: 0.25, False: 0.01}  # by whether the word has hints
PROBE_CELL_COUNT = 14


class Generator(Protocol):
    """Inflects single words: it parses no phrase, and so never calls the analyzer."""

    def generate_forms(self, queries: Sequence[Query], top: int) -> list[list[Candidate]]: ...


class Verifier:
    def __init__(
        self, model: Model, words: WordList | None, matcher: Matcher, generator: Generator
    ) -> None:
        self._model, self._words, self._matcher, self._generator = model, words, matcher, generator

    @cached_property
    def _get_cell_weight(self) -> CellWeights:
        return build_cell_weights(self._model.metadata.get("cell_counts"))

    @cached_property
    def _stem_finder(self) -> "StemFinder":
        from segmorph.inflector.analysis.stems import StemFinder

        return StemFinder(self._model, self._words)

    @cached_property
    def _affix_parser(self) -> "AffixParser":
        from segmorph.inflector.analysis.affix_parser import AffixParser

        return AffixParser(self._model.analysis_parts["segment_inventory"])

    @cached_property
    def _analogies(self) -> "dict[str, CellAnalogy]":
        from segmorph.inflector.analysis.cell_analogy import CellAnalogy

        examples = self._model.lexicon.list_cell_edits()
        return {
            pos: CellAnalogy(pair for pair in examples if get_part_of_speech(pair[0]) == pos)
            for pos in self._model.schema.cells
        }

    def verify_matches(self, matches_by_form: Mapping[str, list[Match]]) -> dict[str, Weights]:
        """Return each form's stored analyses, and the derived ones that inflect back to it."""
        verified, derived = {}, list[tuple[str, Key, float]]()
        for form, matches in matches_by_form.items():
            verified[form] = expand_matches(match for match in matches if match[1].is_stored)
            weights = expand_matches(match for match in matches if not match[1].is_stored)
            derived += [(form, key, weight) for key, weight in weights.items()]
        results, dotless = self._generate([key for _, key, _ in derived]), self._model.dotless
        for (form, key, weight), candidates in zip(derived, results, strict=True):
            if lower(form, dotless) in [lower(text or "", dotless) for text, *_ in candidates]:
                verified[form][key] = verified[form].get(key, 0) + weight
        return verified

    def verify_guesses(self, forms: Sequence[str], guesses: Sequence[Weights]) -> list[Weights]:
        """Return the best of each form's `guesses` that inflect back to it, weighted anew."""
        selected = [*map(self._select_guesses, forms, guesses)]
        results = iter(self._generate([key for weights in selected for key in weights]))
        verified: list[Weights] = []
        for form, weights in zip(forms, selected, strict=True):
            lowercase = lower(form, self._model.dotless)
            verified.append({})
            for (key, weight), candidates in zip(weights.items(), results, strict=False):
                min_probability = MIN_ALTERNATIVE_PROBABILITY[bool(key[1])]
                for rank, (text, probability, *_) in enumerate(candidates):
                    is_likely = not rank or probability >= min_probability
                    if is_likely and lower(text or "", self._model.dotless) == lowercase:
                        verified[-1][key] = weight * probability**0.5
        if not self._matcher.is_dense:
            self._weigh_paradigms(verified)
        return verified

    def _generate(self, keys: Sequence[Key]) -> list[list[Candidate]]:
        queries = [Query(Word(lemma, hints), cell) for lemma, hints, cell in keys]
        return self._generator.generate_forms(queries, ALTERNATIVE_COUNT) if queries else []

    def _select_guesses(self, form: str, weights: Weights) -> Weights:
        weights = self._guess_by_operations(form, max(weights.values(), default=1)) | weights
        if self._model.system.is_quick:
            return weights
        stored_lemmas = self._model.lexicon.lemmas
        unknown = [weight for key, weight in weights.items() if key[0] not in stored_lemmas]
        composed = self._compose_guesses(form, COMPOSED_WEIGHT * max(unknown, default=1))
        best = nlargest(SLOW_GUESS_COUNT, weights, key=weights.__getitem__)
        # Each source has its own quota, or a short frequent word would displace the right one.
        others = [key for key in composed if key not in best]
        best += nlargest(COMPOSED_GUESS_COUNT, others, key=composed.__getitem__)
        return {key: weights.get(key, 0) + composed.get(key, 0) for key in best}

    def _guess_by_operations(self, form: str, scale: float) -> Weights:
        """Undo infixes and copies, which the affix table has only next to particular letters."""
        odds = self._model.system.guess_lemmas(lower(form, self._model.dotless))
        return {(lemma, NO_TAGS, cell): scale * value for (lemma, cell), value in odds.items()}

    def _compose_guesses(self, form: str, weight: float) -> Weights:
        """Guess cells whose affixes no training form combines, for the words inside `form`."""
        model, lowercase = self._model, lower(form, self._model.dotless)
        stems, guesses = self._stem_finder.find_stems(lowercase), Weights()
        factors = self._matcher.weigh_listed_lemmas([stem.lemma for stem in stems])
        for (lemma, pos, prefix, suffix), factor in zip(stems, factors, strict=True):
            if is_stored := lemma in model.lexicon.lemmas:  # a long one seldom matches by chance
                odds = LETTER_ODDS ** (len(lemma) - 1) / len(model.lexicon.lemmas)
                factor *= KNOWN_LEMMA_WEIGHT * min(max(odds, 1), MAX_STEM_ODDS)
            parsed = self._affix_parser.parse_cells(prefix, suffix, pos)
            classified = model.system.guess_cells(lemma, lowercase, model.schema.cells[pos])
            analogous = self._analogies[pos].find_cells(lemma, lowercase, is_stored)
            other_scale = PARTIAL_CELL_WEIGHT if analogous else 1
            cased_lemma = self._matcher.restore_case(lemma, pos, form)
            # The decay keeps one stem's unlikely cells from displacing another stem's likeliest.
            for cells, scale in (analogous, 1), (parsed, other_scale), (classified, other_scale):
                for rank, cell in enumerate(cells):
                    key, decay = (cased_lemma, NO_TAGS, cell), RANK_DECAY**rank
                    guesses[key] = max(guesses.get(key, 0), weight * factor * scale * decay)
        return guesses

    def _weigh_paradigms(self, guesses: Sequence[Weights]) -> None:
        """Weigh by the word list. Sparse tables show few forms, so the system supplies them."""
        if not (estimator := self._matcher.estimator):
            return
        words_by_pos: dict[str, dict[Word, float]] = defaultdict(dict)
        for lemma, hints, cell in (key for weights in guesses for key in weights):
            words_by_pos[get_part_of_speech(cell)][Word(lemma, hints)] = 1
        for pos, words in words_by_pos.items():
            if cells := self._model.schema.commonest(pos, self._get_cell_weight, PROBE_CELL_COUNT):
                tables = self._model.system.approximate_tables([*words], cells)
                frequencies = estimator.score_tables(tables, [*map(self._get_cell_weight, cells)])
                words.update(zip([*words], frequencies, strict=True))
        for weights in guesses:
            for key in weights:
                weights[key] *= words_by_pos[get_part_of_speech(key[2])][Word(*key[:2])]
