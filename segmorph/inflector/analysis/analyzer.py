"""A form's analyses: look it up, guess if it is unknown, and verify the guesses by inflecting."""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain, compress, count, filterfalse
from operator import itemgetter, not_

from segmorph.core.tags import Tagset
from segmorph.core.wordlist import WordList
from segmorph.core.words import lower, read_words
from segmorph.inflector.analysis.matching import (
    LOWERCASE_NAME_WEIGHT,
    Candidates,
    Key,
    Match,
    Matcher,
    SearchLimits,
    Weights,
    expand_matches,
)
from segmorph.inflector.analysis.results import Analysis, format_analysis_tags
from segmorph.inflector.analysis.verifier import Generator, Verifier
from segmorph.inflector.storage.model import Model

# Tuned on the dev sets of ces-nouns and of the Czech, Slovak and Turkish treebanks.
LEMMA_SEARCH = SearchLimits(4, 3e-2, 0.3)  # for the best lemma alone
DENSE_SEARCH = SearchLimits(16, 1e-4, 0)
DENSE_SEARCH_WITH_LIST = SearchLimits(16, 1e-4, 1e-3)
UNVERIFIED_SEARCH = SearchLimits(16, 5e-4, 1e-3)
SPARSE_SEARCH = SearchLimits(30, 1e-5, 0)  # if the lexicon's tables are mostly empty
UNACCENTED_RATE = 0.01  # of an accented word's tokens
MAX_ACCENTED_WEIGHT = 0.1  # relative to the analyses of a known form as it is spelt
GUESS_PROBABILITY = {True: 0.8, False: 0.5}  # of all guesses, by whether the list has the form
_CACHE_SIZE = 1 << 14

WordAnalysis = tuple[str, Tagset, Tagset, float]  # lemma, hints, cell, probability


class Analyzer:
    def __init__(self, model: Model, words: WordList | None, generator: Generator) -> None:
        self._model, self._words, self._matcher = model, words, Matcher(model, words)
        self._verifier = Verifier(model, words, self._matcher, generator)
        dense_search = DENSE_SEARCH_WITH_LIST if words else DENSE_SEARCH
        self._search = dense_search if self._matcher.is_dense else SPARSE_SEARCH
        self._word_cache: dict[tuple[str, bool | Tagset], list[WordAnalysis]] = {}
        self._lemma_cache: dict[str, str] = {}

    def warm_up(self) -> None:
        """Load all that is otherwise loaded by the first call that needs it."""
        self._matcher.index.rewrites.cache_all()
        self.analyze(["a", "warmupa"])
        self.lemmatize_words(["a", "warmupa"])

    def lemmatize_words(self, tokens: Iterable[str]) -> list[str]:
        """Return each token's most probable lemma; a token with no analysis is its own lemma.

        Raises:
            DataError: A token is not text, or is too long.
        """
        tokens = [*tokens]
        if len(cache := self._lemma_cache) >= 4 * _CACHE_SIZE:
            cache = self._lemma_cache = {}
        try:
            new_tokens = [*filterfalse(cache.__contains__, dict.fromkeys(tokens))]
        except TypeError:  # an unhashable token, which `read_words` reports
            new_tokens = tokens
        lemmas = self._lemmatize(read_words(new_tokens, "form"))
        cache.update(zip(new_tokens, lemmas, strict=True))
        return [*map(cache.__getitem__, tokens)]

    def _can_skip_verification(self) -> bool:
        """With full tables the affix table alone ranks well, and no cell needs composing."""
        return self._matcher.is_dense and self._model.system.is_quick

    def _lemmatize(self, forms: list[str]) -> list[str]:
        if not self._can_skip_verification():
            analyses = self._analyze(forms, guess_all=False, verify=True)
            return [_choose_lemma(analyses[form], form) for form in forms]
        matcher = self._matcher
        lemmas = matcher.find_lemmas(forms)
        missing_rows = compress(count(), map(not_, lemmas))
        unknown = {row: forms[row] for row in missing_rows}
        rows = [*unknown]
        for index, spelling, matches in self._restore_accents([*unknown.values()]):
            unknown[rows[index]] = spelling
            if matches:
                lemmas[rows[index]] = _choose_lemma(matches, "")
                del unknown[rows[index]]
        words = {row: text for row, text in unknown.items() if _has_letter(text)}
        guesses = matcher.guess([*words.values()], LEMMA_SEARCH)
        for row in unknown:
            lemmas[row] = forms[row]
        for row, lemma in zip(words, _choose_lemmas(guesses, len(words)), strict=True):
            lemmas[row] = lemma or forms[row]
        return lemmas

    def analyze_word(self, form: str, guess: bool | Tagset = False) -> list[WordAnalysis]:
        """Return a form's analyses, the most probable first, for a parser: none is verified.

        Args:
            form: One word, in NFC.
            guess: Whether to guess if the form is unknown. If it is a cell, only the guesses for
                that cell whose lemma is in the word list are returned.
        """
        if not guess and not self._matcher.index.find_rules(lower(form, self._model.dotless)):
            return []
        if (analyses := self._word_cache.get((form, guess))) is None:
            [analyses] = self.analyze_words([form], guess)
        return analyses

    def analyze_words(
        self, forms: Sequence[str], guess: bool | Tagset = False
    ) -> list[list[WordAnalysis]]:
        """Return `analyze_word` of each form. A batch is faster, and fills that method's cache."""
        if len(cache := self._word_cache) >= _CACHE_SIZE:
            cache = self._word_cache = {}
        new_forms = [form for form in dict.fromkeys(forms) if (form, guess) not in cache]
        if guess:
            spellings, matched = self._look_up(new_forms)
            rows = [r for r, text in enumerate(spellings) if not matched[r] and _has_letter(text)]
            guesses = self._matcher.guess([spellings[row] for row in rows], self._search)
            for row, matches in zip(rows, self._matcher.group(guesses, len(rows)), strict=True):
                matched[row] = matches
        else:
            matched = self._matcher.match_known(new_forms)
        for form, matches in zip(new_forms, matched, strict=True):
            weights = expand_matches(matches)
            if not isinstance(guess, bool) and not self.analyze_word(form):
                weights = {
                    key: weight
                    for key, weight in weights.items()
                    if not self._words or (key[2] == guess and self._is_listed(key[0]))
                }
            cache[form, guess] = [(*key, weight) for key, weight in _rank(weights)]
        return [cache[form, guess] for form in forms]

    def analyze(self, forms: Sequence[str], verify: bool = True) -> dict[str, list[Analysis]]:
        """Return the analyses of each form, the most probable first.

        Args:
            forms: Words in NFC.
            verify: If False, and `_can_skip_verification`, no guess is inflected.
        """
        # With no list, nothing shows that the lexicon has the common words.
        return self._analyze(forms, not self._words, verify)

    def _analyze(
        self, forms: Sequence[str], guess_all: bool, verify: bool
    ) -> dict[str, list[Analysis]]:
        forms = [*dict.fromkeys(forms)]
        spellings, matched = self._look_up(forms)
        to_guess = {
            form: spelling
            for form, spelling, matches in zip(forms, spellings, matched, strict=True)
            if (guess_all or not matches or _is_lowercase_name(form, matches)) and _has_letter(form)
        }
        analyses = dict(zip(to_guess, self._guess(to_guess, verify), strict=True))
        analyses |= {form: [] for form in forms if form not in analyses}
        # Each form's known matches by spelling: its own, or those that it has with accents.
        ratios = self._matcher.find_accented(forms)
        accented_forms = [spelling for by_spelling in ratios.values() for spelling in by_spelling]
        matches = dict(zip(accented_forms, self._matcher.match_known(accented_forms), strict=True))
        for form, spelling, form_matches in zip(forms, spellings, matched, strict=True):
            if form_matches and spelling == form:
                matches[form] = form_matches
        weights = self._verifier.verify_matches(matches)
        for form in (weights.keys() | ratios.keys()) & analyses.keys():
            known = _normalize(exact := weights.get(form, {}), 1)
            for spelling, ratio in ratios.get(form, {}).items():
                total = min(MAX_ACCENTED_WEIGHT, UNACCENTED_RATE * ratio) if exact else ratio
                known = _normalize(weights[spelling], total) | known
            if known:
                stored = expand_matches(m for m in matches.get(form, ()) if m[1].is_stored)
                analyses[form] = self._merge_analyses(form, known, stored, analyses[form])
        return analyses

    def _guess(self, spellings_by_form: dict[str, str], verify: bool) -> list[list[Analysis]]:
        if not (spellings := [*spellings_by_form.values()]):
            return []
        from segmorph.inflector.analysis.guess_table import GuessTable

        matcher = self._matcher
        if not verify and self._can_skip_verification():
            candidates = matcher.guess(spellings, UNVERIFIED_SEARCH)
            table = GuessTable.from_candidates(candidates, matcher.index)
        else:
            guesses = matcher.group(matcher.guess(spellings, self._search), len(spellings))
            verified = self._verifier.verify_guesses(spellings, [*map(expand_matches, guesses)])
            table = GuessTable.from_weights(verified)
        # The probability that is left over is that of a typo, or of a word that doesn't inflect so.
        forms, words = [*spellings_by_form], self._words
        log_frequencies = words.list_log_frequencies(forms) if words else [0.0] * len(forms)
        factors = [GUESS_PROBABILITY[value > 0] for value in log_frequencies]
        return table.build_analyses(self._model.lexicon.lemmas, factors)

    def _merge_analyses(
        self, form: str, known: Weights, attested: Container[Key], guesses: Sequence[Analysis]
    ) -> list[Analysis]:
        """Return the analyses of a known form, in which the `guesses` get a small share."""
        weights = {
            (key[0], format_analysis_tags(*key[1:])): (weight, key in attested)
            for key, weight in _normalize(known, 1).items()
        }
        share = factor = 1.0
        if guesses:
            is_common = _is_lowercase_name(form, known) and self._is_listed(form)
            share = 1 if is_common else LOWERCASE_NAME_WEIGHT
            duplicate_share = sum(guess.probability for guess in guesses if guess[:2] in weights)
            factor = 1 / (1 + share * (1 - duplicate_share))
        analyses = [
            Analysis(*key, factor * weight, flag) for key, (weight, flag) in weights.items()
        ]
        analyses += [
            type(guess)(guess.lemma, guess.tags, factor * share * guess.probability)
            for guess in guesses
            if guess[:2] not in weights
        ]
        return sorted(analyses, key=itemgetter(2), reverse=True)

    def _look_up(self, forms: Sequence[str]) -> tuple[list[str], list[list[Match]]]:
        """Return each form's spelling, and its matches in the index.

        The spelling of an unknown form has accents if the word list prefers it so.
        """
        spellings, matched = [*forms], self._matcher.match_known(forms)
        rows = [row for row, matches in enumerate(matched) if not matches]
        for index, spelling, matches in self._restore_accents([forms[row] for row in rows]):
            spellings[rows[index]], matched[rows[index]] = spelling, matches
        return spellings, matched

    def _restore_accents(self, forms: Sequence[str]) -> Iterator[tuple[int, str, list[Match]]]:
        """For forms that are more frequent with accents, yield (index, best spelling, matches)."""
        ratios = self._matcher.find_accented(forms)
        spellings = [spelling for by_spelling in ratios.values() for spelling in by_spelling]
        matched = dict(zip(spellings, self._matcher.match_known(spellings), strict=True))
        for index, form in enumerate(forms if ratios else ()):
            if by_spelling := ratios.get(form):
                scaled = (_scale(matched[text], ratio) for text, ratio in by_spelling.items())
                yield index, next(iter(by_spelling)), [*chain.from_iterable(scaled)]

    def _is_listed(self, form: str) -> bool:
        return bool(self._words and self._words.get_log_frequency(form))


def _has_letter(form: str) -> bool:
    return form.isalpha() or any(map(str.isalpha, form))


def _is_lowercase_name(form: str, matches: Iterable[Match] | Iterable[Key]) -> bool:
    return not form[0].isupper() and not any(lemma.islower() for lemma, _, _ in matches)


def _scale(matches: list[Match], total: float) -> list[Match]:
    factor = total / (sum(weight for _, _, weight in matches) or 1)
    return [(lemma, tagging, weight * factor) for lemma, tagging, weight in matches]


def _normalize(weights: Weights, total: float) -> Weights:
    factor = total / (sum(weights.values()) or 1)
    return {key: weight * factor for key, weight in weights.items()}


def _rank(weights: Weights) -> list[tuple[Key, float]]:
    return sorted(_normalize(weights, 1).items(), key=itemgetter(1), reverse=True)


def _choose_lemma(candidates: Sequence[Match] | Sequence[Analysis], default: str) -> str:
    """Return the lemma with the largest sum of weights."""
    if len(candidates) == 1:
        return candidates[0][0]
    totals: dict[str, float] = {}
    for candidate in candidates:
        totals[candidate[0]] = totals.get(candidate[0], 0) + candidate[2]
    return max(totals, key=totals.__getitem__) if totals else default


def _choose_lemmas(candidates: Candidates, form_count: int) -> list[str]:
    """Return each form's lemma with the largest sum of weights, or ``""`` if it has none."""
    lemmas, totals = [""] * form_count, dict[str, float]()
    previous_row, max_total = -1, 0.0
    for row, _, lemma, weight in zip(*candidates, strict=True):
        if row != previous_row:
            totals = {lemma: weight}
            previous_row, max_total, lemmas[row] = row, weight, lemma
        else:
            total = totals[lemma] = totals.get(lemma, 0) + weight
            if total > max_total:
                max_total, lemmas[row] = total, lemma
    return lemmas
