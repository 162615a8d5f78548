"""Ranking recorded forms by how strongly the rest of the data disagrees with them.

A model reproduces its training forms, typos included. So cell transfer first selects the suspects,
and a model that was fitted without them gives a second opinion.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property
from heapq import nlargest
from itertools import zip_longest
from typing import Any, NamedTuple

from rapidfuzz.distance import OSA

from segmorph.core.alignment import find_edit, get_common_prefix_length
from segmorph.core.progress import track
from segmorph.core.system import Word
from segmorph.core.tags import DIMENSION_OF, Tagset, get_part_of_speech
from segmorph.corpus import Corpus
from segmorph.inflector.inflector import Inflector
from segmorph.method.segment.spelling import Alphabet, find_vowels
from segmorph.sheets.cell_transfer import CellTransfer
from segmorph.sheets.model_cache import load_or_fit
from segmorph.sheets.scoring import Distribution, FormScorer
from segmorph.sheets.sheet import Field, Sheet

# Tuned on sheets sampled from UniMorph, with other words than the reported ones.
MIN_DENSITY, MAX_SHARED_FORMS = 0.3, 10_000  # of a sheet for which one fit serves both commands
MIN_HELD_OUT_DOUBT, MAX_HELD_OUT_SHARE = 0.3, 0.15  # of the forms that this fit leaves out
# With most of each word's forms known, a transducer takes most of the time and corrects no errors.
DENSE_SETTINGS = {"without": "transducer"}
MIN_CELL_FORMS = 4  # a blank in a cell with fewer is composed, which needs the transducer
FOLD_COUNT, FOLD_EFFORT = 3, 0.35  # for other data
SUSPECT_FACTOR = 5  # times the square root of the number of forms
PROBABILITY_DISCOUNT = 0.003  # to the power of a form's probability, multiplies its doubt
DISTANCE_DISCOUNT = 0.6  # multiplies the doubt for each typo after the first
SUPPORT_DISCOUNT = 0.3  # multiplies the doubt if other forms show the same pattern
MAX_RARE_TAG_COUNT, MIN_COMMON_TAG_COUNT = 2, 8


class Suspect(NamedTuple):
    field: Field
    doubt: float  # from 0 to 1
    expected_form: str
    expected_tags: Tagset | None = None  # set if the tags seem wrong


class SheetChecker:
    """Finds the suspects among the forms of `sheets`, and fits models without them.

    Args:
        sheets: The sheets, which are checked together.
        words: The path of a word list for the fits.
        settings: The settings of the fits.
    """

    def __init__(
        self, sheets: Sequence[Sheet], words: str | None, settings: Mapping[str, Any]
    ) -> None:
        self._corpus = Corpus.concatenate([sheet.corpus for sheet in sheets])
        self._words, self._settings = words, settings
        self._recorded = recorded = [field for sheet in sheets for field in sheet.recorded]
        self._transfer, self._detector = CellTransfer(recorded), _TypoDetector(recorded)
        self._shares_fit = len(recorded) <= MAX_SHARED_FORMS and _is_dense(recorded)
        cell_sizes = Counter(field.cell for field in recorded)
        blanks = (blank for sheet in sheets for blank in sheet.blanks)
        if self._shares_fit and all(cell_sizes[blank.cell] >= MIN_CELL_FORMS for blank in blanks):
            self._settings = settings or DENSE_SETTINGS

    def fit_shared_model(self) -> Inflector:
        """Return the model for `fill`. In a dense sheet the suspects are few, and are left out."""
        return self._fit_without(self._suspects if self._shares_fit else [], self._settings)

    def check_forms(self, model: Inflector | None = None) -> list[Suspect]:
        """Return every recorded form, the most doubtful first. A given `model` scores them all."""
        results: dict[Field, Suspect] = {}
        folds: Iterable[tuple[Sequence[Field], Inflector]]
        if model:
            folds = [(self._recorded, model)]
        else:
            scores, suspects = self._transfer_scores, self._suspects
            cutoff = scores[suspects[-1]].doubt if suspects else 1
            results = {
                field: scores[field]._replace(doubt=scores[field].doubt * cutoff)
                for field in scores
            }
            folds = [(suspects, self.fit_shared_model())] if self._shares_fit else self._fit_folds()
        for fields, fold_model in folds:
            scorer = FormScorer(fold_model, self._transfer, self._recorded)
            for field, distribution in scorer.score_fields(fields).items():
                results[field] = self._detector.score_field(field, distribution)
        tag_corrections = _find_mistyped_tags(self._recorded)
        for field in self._recorded:
            if not tag_corrections.keys().isdisjoint(field.cell):
                expected_tags = frozenset(tag_corrections.get(tag, tag) for tag in field.tags)
                results[field] = Suspect(field, 1.0, field.form, expected_tags)
        return sorted(
            results.values(),
            key=lambda result: (-result.doubt, result.field.file, result.field.line),
        )

    @cached_property
    def _transfer_scores(self) -> dict[Field, Suspect]:
        scores = {}
        for field in track(
            sorted(self._recorded, key=lambda field: sorted(field.cell)), "Checking"
        ):
            probabilities = self._transfer.predict_forms(field.word, field.cell)
            scores[field] = self._detector.score_field(field, dict(probabilities.items()))
        return scores

    @cached_property
    def _suspects(self) -> list[Field]:
        """The most doubtful forms by cell transfer, in descending order."""
        scores, form_count = self._transfer_scores, len(self._recorded)
        max_share, min_doubt = (
            (MAX_HELD_OUT_SHARE, MIN_HELD_OUT_DOUBT) if self._shares_fit else (0.5, 0)
        )
        count = int(min(form_count**0.5 * SUSPECT_FACTOR, form_count * max_share))
        suspects = nlargest(count, scores, key=lambda field: scores[field].doubt)
        return [field for field in suspects if scores[field].doubt >= min_doubt]

    def _fit_folds(self) -> Iterable[tuple[Sequence[Field], Inflector]]:
        """A word's suspects go to different folds, so its irregular forms support each other."""
        by_lemma = sorted(self._suspects, key=lambda field: (field.file, field.word.lemma))
        for fold in filter(None, (by_lemma[start::FOLD_COUNT] for start in range(FOLD_COUNT))):
            yield fold, self._fit_without(fold, {"effort": FOLD_EFFORT, **self._settings})

    def _fit_without(self, fields: Sequence[Field], settings: Mapping[str, Any]) -> Inflector:
        held_out = {(field.word.lemma, field.tags) for field in fields}
        rows = [row for row in self._corpus.examples if (row.lemma, row.tags) not in held_out]
        rows = rows if any(row.form for row in rows) else self._corpus.examples
        return load_or_fit(replace(self._corpus, examples=rows), self._words, settings)


def _is_dense(recorded: Sequence[Field]) -> bool:
    """Whether the words have a fair share of the cells of their parts of speech."""
    cell_counts = Counter(map(get_part_of_speech, {field.cell for field in recorded}))
    words = {(field.word, get_part_of_speech(field.cell)) for field in recorded}
    return len(recorded) >= MIN_DENSITY * sum(cell_counts[pos] for _, pos in words)


class _TypoDetector:
    def __init__(self, recorded: Sequence[Field]) -> None:
        self._rows = {(field.word, field.cell, field.form) for field in recorded}
        self._form_counts = Counter((field.word, field.form) for field in recorded)
        self._forms_by_word = defaultdict[Word, set[str]](set)
        for field in recorded:
            self._forms_by_word[field.word].add(field.form)
        self._alphabet = Alphabet(find_vowels(field.form for field in recorded))
        self._pattern_counts = Counter(self._get_pattern(field, field.form) for field in recorded)

    def _get_pattern(self, field: Field, form: str) -> tuple[object, ...]:
        """Return the cell, the type of the lemma's last letter, and the edit without its vowels."""
        lemma, alphabet = field.word.lemma, self._alphabet
        edit = map(alphabet.mask_vowels, find_edit(lemma, form))
        return field.cell, alphabet.get_shape(lemma[-1:]), *edit

    def _is_supported(self, field: Field, expected_form: str) -> bool:
        """Whether another form of the word has this stem, or only this form's pattern recurs."""
        form, prefix_length = field.form, get_common_prefix_length(field.form, expected_form)
        if prefix_length < len(field.word.lemma) and any(
            get_common_prefix_length(form, other_form) > prefix_length
            for other_form in self._forms_by_word[field.word] - {form}
        ):
            return True
        return (
            self._pattern_counts[self._get_pattern(field, form)] > 1
            and not self._pattern_counts[self._get_pattern(field, expected_form)]
        )

    def score_field(self, field: Field, distribution: Distribution) -> Suspect:
        word, cell, form, *_ = field
        best_form = max(distribution, key=distribution.__getitem__, default=form)
        probability, expected_form = distribution.get(form, 0), best_form or "?"
        # An irregular form is far from the expected one. A typo is near, or is another cell's form.
        typo_count = 1 if self._form_counts[word, form] > 1 else _count_typos(form, expected_form)
        doubt = distribution.get(best_form, 0) - probability
        doubt *= PROBABILITY_DISCOUNT ** min(probability, 0.5)
        doubt *= DISTANCE_DISCOUNT ** max(typo_count - 1, 0)
        if self._is_supported(field, expected_form):
            doubt *= SUPPORT_DISCOUNT
        if (word, cell, expected_form) in self._rows:
            doubt /= 2  # a variant beside the expected form is deliberate
        return Suspect(field, doubt, expected_form)


def _count_typos(form: str, expected_form: str) -> int:
    """Return the edit distance; a consistent substitution of one letter counts once."""
    substitutions = {pair for pair in zip_longest(form, expected_form) if pair[0] != pair[1]}
    return min(len(substitutions), OSA.distance(form, expected_form))


def _find_mistyped_tags(recorded: Sequence[Field]) -> dict[str, str]:
    """Map each rare, nonstandard tag to the common tag with a similar spelling, if any."""
    tag_counts = Counter(tag for field in recorded for tag in field.cell)
    common_tags = [tag for tag, count in tag_counts.items() if count >= MIN_COMMON_TAG_COUNT]
    return {
        tag: matches[0]
        for tag, count in tag_counts.items()
        if count <= MAX_RARE_TAG_COUNT and tag not in DIMENSION_OF
        if (matches := get_close_matches(tag, common_tags, 1, 0.5))
    }
