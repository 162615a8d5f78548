"""Candidate analyses of forms, with weights: from the form index, or guessed. None is verified."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import compress, count, repeat
from operator import itemgetter, mul, ne
from typing import TYPE_CHECKING, NamedTuple

from segmorph.core.alignment import get_common_prefix_length
from segmorph.core.tags import Tagset, are_hints_conflicting, parse_tags
from segmorph.core.wordlist import WordList
from segmorph.core.words import lower
from segmorph.inflector.analysis.form_index import ONSET_LENGTH, FormIndex, Tagging
from segmorph.inflector.storage.model import Model
from segmorph.inflector.storage.modelfile import decoding

if TYPE_CHECKING:
    from segmorph.inflector.analysis.frequency import FrequencyEstimator
    from segmorph.inflector.analysis.guesser import AffixGuesser, Guesses, Integers

# Tuned on the dev sets of ces-nouns and of the Czech, Slovak and Turkish treebanks.
LOWERCASE_NAME_WEIGHT = 0.02  # of a name, for a form in lower case
STORED_NAME_WEIGHT = 0.3  # for a capitalised form; the list counts its homographs as the name's
CAPITALIZED_NOUN_WEIGHT = 30.0  # the same, if the language capitalises all nouns
GUESSED_NAME_WEIGHT = 50.0  # of a guessed name, for a capitalised form
KNOWN_LEMMA_WEIGHT = 300.0  # of a guess that fills a gap in a stored table
OTHER_HINTS_WEIGHT = 0.001  # of a guess that gives a stored lemma another gender
LISTED_LEMMA_WEIGHT = 4.0
INFLECTED_ACRONYM_WEIGHT = 1e-4
MAX_ACRONYM_LENGTH = 4
MIN_ACCENT_GAIN = 0.8  # in log frequency, for an unknown form to be read as an accented word
LIST_TOKEN_COUNT = 1e9  # an estimated frequency is roughly a count in so many tokens

Match = tuple[str, Tagging, float]  # lemma, tagging, weight
Key = tuple[str, Tagset, Tagset]  # lemma, hints, cell
Weights = dict[Key, float]


class Candidates(NamedTuple):
    """Parallel sequences, grouped by form."""

    form_indices: Sequence[int]
    rule_ids: Sequence[int]
    lemmas: Sequence[str]
    weights: Sequence[float]


class SearchLimits(NamedTuple):
    """How many guesses a form gets. The shares are relative to its best guess."""

    rule_count: int
    min_rule_share: float  # by the affix table alone
    min_final_share: float  # with the word list's evidence


def expand_matches(matches: Iterable[Match]) -> Weights:
    """Divide each match's weight among its cells."""
    weights: Weights = {}
    for lemma, (_, hints, cells, _), weight in matches:
        for cell, share in cells:
            weights[lemma, hints, cell] = weights.get((lemma, hints, cell), 0) + weight * share
    return weights


class Matcher:
    def __init__(self, model: Model, words: WordList | None) -> None:
        self._model, self._words, self._dotless = model, words, model.dotless
        self._open_classes = model.language.analysis_rules.open_classes
        with decoding("the model's form index"):
            self.index = FormIndex(model.analysis_parts)
            metadata = model.analysis_parts["metadata"]
            self.is_dense: bool = metadata["is_dense"]
        # A capitalised lemma's weight, by whether the form is in lower case.
        weight = (
            CAPITALIZED_NOUN_WEIGHT if metadata.get("capitalizes_nouns") else STORED_NAME_WEIGHT
        )
        self._capitalized_weights = {True: LOWERCASE_NAME_WEIGHT, False: weight}

    @cached_property
    def estimator(self) -> "FrequencyEstimator | None":
        from segmorph.inflector.analysis.frequency import FrequencyEstimator

        return FrequencyEstimator(self._model.analysis_parts, self._words) if self._words else None

    @cached_property
    def _guesser(self) -> "AffixGuesser":
        from segmorph.inflector.analysis.guesser import AffixGuesser

        return AffixGuesser(self._model.analysis_parts)

    @cached_property
    def _onset_ratios(self) -> dict[tuple[str, str, Tagset], float]:
        stored = self._model.analysis_parts["onset_ratios"]
        return {(onset, pos, parse_tags(hints)): ratio for onset, pos, hints, ratio in stored}

    @cached_property
    def _lemma_counts(self) -> tuple[dict[str, dict[str, int]], int]:
        """A treebank's token counts by part of speech and lemma, and their total."""
        counts = self._model.metadata.get("lemma_counts") or {}
        return counts, sum(sum(by_lemma.values()) for by_lemma in counts.values())

    def _lower_all(self, forms: Sequence[str]) -> list[str]:
        return [lower(form, True) for form in forms] if self._dotless else [*map(str.lower, forms)]

    def match_known(self, forms: Sequence[str]) -> list[list[Match]]:
        """Return each form's analyses in the form index."""
        index = self.index
        if len(forms) == 1:  # one unambiguous word needs no NumPy
            lowercase = lower(forms[0], self._dotless)
            if len(rule_ids := index.find_rules(lowercase)) <= 1:
                lemmas = [index.apply_rewrite(index.rewrite_ids[i], lowercase) for i in rule_ids]
                return self.group(Candidates([0], rule_ids, lemmas, [1.0]), 1)
        return self.group(self.look_up(forms), len(forms)) if forms else []

    def group(self, candidates: Candidates, form_count: int) -> list[list[Match]]:
        matches: list[list[Match]] = [[] for _ in range(form_count)]
        for row, rule_id, lemma, weight in zip(*candidates, strict=False):
            matches[row].append((lemma, self.index.get_tagging(rule_id), weight))
        return matches

    def look_up(self, forms: Sequence[str]) -> Candidates:
        """Return the matches in the form index. Weights are comparable only within one form."""
        import numpy as np

        index, lowercase_forms = self.index, self._lower_all(forms)
        rows, rule_ids = index.find_all_rules(lowercase_forms)
        lemmas = index.apply_rewrites(index.get_rules(rule_ids)[0], lowercase_forms, rows)
        weights, is_ambiguous = np.ones(len(rows)), np.bincount(rows)[rows] > 1
        weights[is_ambiguous] = self._weigh_matches(
            forms, lowercase_forms, rows[is_ambiguous], rule_ids[is_ambiguous]
        )
        return Candidates(rows.tolist(), rule_ids.tolist(), lemmas, weights.tolist())

    def find_lemmas(self, forms: Sequence[str]) -> list[str]:
        """Return each form's lemma with the largest weight in `look_up`, or ``""`` if it has none.

        Matches are summed by rewrite, so only the best lemma is built as a string.
        """
        import numpy as np

        from segmorph.inflector.analysis.guesser import select_best

        index, lowercase_forms = self.index, self._lower_all(forms)
        rows, rule_ids = index.find_all_rules(lowercase_forms)
        rewrite_ids, best_ids = index.get_rules(rule_ids)[0], np.full(len(forms), -1)
        best_ids[rows] = rewrite_ids
        is_ambiguous = np.bincount(rows, rewrite_ids != best_ids[rows])[rows] > 0
        rows, rule_ids = rows[is_ambiguous], rule_ids[is_ambiguous]
        keys, inverse = np.unique(rows << 32 | rewrite_ids[is_ambiguous], return_inverse=True)
        totals = np.bincount(inverse, self._weigh_matches(forms, lowercase_forms, rows, rule_ids))
        keys = keys[select_best(keys >> 32, totals, 1, 1)]
        best_ids[keys >> 32] = keys & 0xFFFFFFFF
        lemmas, rows = np.full(len(forms), "", object), np.flatnonzero(best_ids >= 0)
        lemmas[rows] = np.array(index.apply_rewrites(best_ids[rows], lowercase_forms, rows), object)
        return [*lemmas.tolist()]

    def _weigh_matches(
        self,
        forms: Sequence[str],
        lowercase_forms: Sequence[str],
        rows: "Integers",
        rule_ids: "Integers",
    ) -> list[float]:
        """Return the weight of each rule for the form in the corresponding row."""
        if not len(rows):
            return []
        _, base_rewrite_ids, table_ids, _ = self.index.get_rules(rule_ids)
        lemmas = self.index.apply_rewrites(base_rewrite_ids, lowercase_forms, rows)
        frequencies = self._estimate_stored(lemmas, table_ids, rule_ids)
        shares = map(self.index.weights.__getitem__, rule_ids.tolist())
        name_weights = self._capitalized_weights
        return [
            weight if lemma.islower() else weight * name_weights[forms[row].islower()]
            for weight, lemma, row in zip(
                map(mul, frequencies, shares), lemmas, rows.tolist(), strict=True
            )
        ]

    def _estimate_stored(
        self, lemmas: list[str], table_ids: "Integers", rule_ids: "Integers"
    ) -> list[float]:
        """Return the frequency of each stored word."""
        if self.estimator:
            frequencies = self.estimator.estimate_frequencies(lemmas, table_ids)
        else:
            frequencies = [self._model.lexicon.count_slots(i) ** 0.5 for i in table_ids.tolist()]
        counts, token_count = self._lemma_counts
        for position, rule_id in enumerate(rule_ids.tolist() if counts else ()):
            frequency = frequencies[position] * token_count / LIST_TOKEN_COUNT
            if lemma_counts := counts.get(self.index.get_tagging(rule_id).pos):
                frequency = lemma_counts.get(lemmas[position], 0) + frequency / (frequency + 1)
            frequencies[position] = frequency  # in the treebank's tokens; the list breaks ties
        return frequencies

    def find_accented(self, forms: Sequence[str]) -> dict[str, dict[str, float]]:
        """For ASCII forms that are more frequent with accents, return each spelling's ratio."""
        ascii_forms = [*filter(str.isalpha, filter(str.isascii, forms))]
        if not (words := self._words) or not ascii_forms:
            return {}
        ratios: dict[str, dict[str, float]] = {}
        for form, spelling, gain in words.compare_accented(ascii_forms):
            if gain >= MIN_ACCENT_GAIN:
                cased = spelling if form.islower() else spelling.title()
                ratios.setdefault(form, {})[cased] = 10**gain
        return ratios

    def guess(self, forms: Sequence[str], limits: SearchLimits) -> Candidates:
        """Return analyses of each form by the affix table and the word list."""
        if not forms:
            return Candidates((), (), (), ())
        lowercase_forms = self._lower_all(forms)
        name_weights = [
            LOWERCASE_NAME_WEIGHT if form == lowercase else GUESSED_NAME_WEIGHT
            for form, lowercase in zip(forms, lowercase_forms, strict=True)
        ]
        guesses = self._guesser.guess_rules(lowercase_forms, name_weights, *limits[:2])
        if self.estimator:
            _, rewrite_ids, table_ids, _ = self.index.get_rules(guesses.rule_ids)
            lemmas = self.index.apply_rewrites(rewrite_ids, lowercase_forms, guesses.form_indices)
            guesses = guesses.reweigh(
                self.estimator.score_guesses(lemmas, table_ids)
                if self.is_dense
                else self.weigh_listed_lemmas(lemmas)
            )
        lemmas, factors = self._weigh_lemmas(forms, lowercase_forms, guesses)
        guesses, is_kept = guesses.prune(factors, limits.min_final_share)
        rows, rule_ids, weights = guesses.to_lists()
        return Candidates(rows, rule_ids, [*compress(lemmas, is_kept)], weights)

    def _weigh_lemmas(
        self, forms: Sequence[str], lowercase_forms: Sequence[str], guesses: "Guesses"
    ) -> tuple[list[str], list[float]]:
        """Return each guess's lemma, and the factor that the lemma adds to its weight."""
        import numpy as np

        index, rows = self.index, guesses.form_indices
        rewrite_ids, _, _, tagging_ids = index.get_rules(guesses.rule_ids)
        pairs, inverse = np.unique(rows << 32 | rewrite_ids, return_inverse=True)
        texts = index.apply_rewrites(pairs & 0xFFFFFFFF, lowercase_forms, pairs >> 32, False)
        lemmas: list[str] = np.array(texts, object)[inverse].tolist()
        taggings = [*map(index.taggings.__getitem__, tagging_ids.tolist())]
        onsets = np.array([text[:ONSET_LENGTH] for text in texts], object)[inverse].tolist()
        keys = zip(onsets, map(itemgetter(0), taggings), map(itemgetter(1), taggings), strict=True)
        factors = [*map(self._onset_ratios.get, keys, repeat(1.0))]
        if open_classes := self._open_classes:
            factors = [
                factor if lemma[1:] and lemma.endswith(open_classes[tagging.pos]) else 0
                for factor, lemma, tagging in zip(factors, lemmas, taggings, strict=True)
            ]
        has_capitals, row_list = [*map(ne, forms, lowercase_forms)], rows.tolist()
        for position in compress(count(), map(has_capitals.__getitem__, row_list)):
            form, lemma = forms[row := row_list[position]], lemmas[position]
            if lemma != lowercase_forms[row] and _is_acronym(form):
                factors[position] *= INFLECTED_ACRONYM_WEIGHT
            lemmas[position] = self.restore_case(lemma, taggings[position].pos, form)
        stored_lemmas = {*filter(self._model.lexicon.lemmas.__contains__, {*lemmas})}
        for position in compress(count(), map(stored_lemmas.__contains__, lemmas)):
            factors[position] *= self._weigh_stored_lemma(lemmas[position], taggings[position])
        return lemmas, factors

    def weigh_listed_lemmas(self, lemmas: Sequence[str]) -> list[float]:
        if not self._words:
            return [1.0] * len(lemmas)
        factors: list[float] = (
            LISTED_LEMMA_WEIGHT ** self._words.get_log_frequencies(lemmas)
        ).tolist()
        return factors

    def _weigh_stored_lemma(self, lemma: str, tagging: Tagging) -> float:
        """The form is not in the index, so it is not in any cell that the lemma's tables have."""
        lexicon, weight = self._model.lexicon, 1.0
        for pos, hints, table_id in lexicon.get_tables(lemma):
            if pos == tagging.pos and are_hints_conflicting(hints, tagging.hints):
                weight = OTHER_HINTS_WEIGHT if self.is_dense else 1
            elif pos == tagging.pos:
                if all(lexicon.get_forms(lemma, table_id, cell) for cell, _ in tagging.cells):
                    return 0
                return 1 if self.is_dense else KNOWN_LEMMA_WEIGHT
        return weight

    def restore_case(self, lemma: str, pos: str, form: str) -> str:
        """Return a stored spelling of the lower-case `lemma`; an unknown name copies the form's."""
        stored_lemmas = self._model.lexicon.lemmas
        if form.islower() or lemma in stored_lemmas:
            return lemma
        template = form.title() if form.isupper() and not _is_acronym(form) else form
        shared = get_common_prefix_length(lower(template, self._dotless), lemma)
        name = template[:shared] + lemma[shared:]
        may_be_name = self._model.language.analysis_rules.may_be_name
        return name if may_be_name(lemma, pos) or name in stored_lemmas else lemma


def _is_acronym(form: str) -> bool:
    return len(form) <= MAX_ACRONYM_LENGTH and form.isupper()
