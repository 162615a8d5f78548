"""Predicting one cell of a word from its other cells, with edits counted on the other words.

The word's own row is left out of every count, so a recorded form is scored as if it were a blank.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from operator import itemgetter

from segmorph.core.alignment import nfc
from segmorph.core.system import Row, Word
from segmorph.core.tags import NO_TAGS, Tagset, format_tags
from segmorph.method.compose.analogy import CellIndex
from segmorph.method.label_noise import find_copied_forms
from segmorph.method.segment.codec import FormCodec
from segmorph.method.segment.spelling import Alphabet, find_vowels, split_letters
from segmorph.sheets.affix_agreement import AffixAgreement
from segmorph.sheets.edit_predictors import (
    Contexts,
    FactoredPredictor,
    JointPredictor,
    Predictor,
    compute_head_change_share,
)
from segmorph.sheets.sheet import Field

# Tuned on sheets sampled from UniMorph, with other words than the reported ones.
MAX_SOURCE_CELLS = 20  # the nearest cells, each of which votes
MIN_ERROR_RATE, ERROR_EXPONENT = 0.03, 2.0  # a source cell's weight is error_rate ** -exponent
MAX_VALIDATION_WORDS = 60  # on which that error rate is measured
MIN_HEAD_CHANGE_SHARE = 0.2  # of a pair of cells, to try editing both ends independently
MIN_PREFIXED_SHARE = 0.6  # of the forms of a sheet that is prefixing

_LEMMA_CELL = NO_TAGS  # the lemma is treated as one more source cell


class CellTransfer:
    """A weighted vote of cell-to-cell edit tables."""

    def __init__(self, recorded: Sequence[Field]) -> None:
        self._columns: dict[Tagset, dict[Word, str]] = defaultdict(dict)
        noisy_labels = find_noisy_labels(recorded)
        self._codec = FormCodec.fit(
            [Row(word.lemma, form, cell) for word, cell, form, *_ in recorded]
        )
        for word, cell, form, *_ in recorded:
            if (word, cell) not in noisy_labels:
                encoded = self._codec.encode_form(word.lemma, form, cell)
                self._columns[cell].setdefault(word, split_letters(encoded))
        self._cells = CellIndex({cell: len(column) for cell, column in self._columns.items()})
        lemmas = {
            word: split_letters(word.lemma) for column in self._columns.values() for word in column
        }
        forms = (form for column in self._columns.values() for form in column.values())
        self._contexts = Contexts(Alphabet(find_vowels(forms)))
        pairs = [(field.word.lemma, field.form) for field in recorded]
        self.is_prefixing = compute_head_change_share(pairs) >= MIN_PREFIXED_SHARE
        self._agreement = AffixAgreement(self._columns)
        self._columns[_LEMMA_CELL] = lemmas
        self._get_predictor = lru_cache(maxsize=4 * MAX_SOURCE_CELLS)(self._fit_predictor)

    def predict_forms(self, word: Word, cell: Tagset) -> dict[str, float]:
        """Return form probabilities, which sum to less than 1 where the evidence is weak.

        Calls that are grouped by `cell` are fastest, since the edit tables are cached.
        """
        votes: dict[str, float] = defaultdict(float)
        total_weight = 0.0
        for source_cell in (_LEMMA_CELL, *self._list_source_cells(cell)):
            is_lemma = source_cell is _LEMMA_CELL
            if (
                source := split_letters(word.lemma)
                if is_lemma
                else self._columns[source_cell].get(word)
            ):
                predictor, weight = self._get_predictor(source_cell, cell)
                total_weight += weight
                for form, probability in predictor.predict(word, source).items():
                    votes[self._decode_form(word, form)] += weight * probability
        return {form: vote / total_weight for form, vote in votes.items()}

    def score_agreement(self, word: Word, cell: Tagset, form: str) -> float:
        """Return a factor for how well `form`'s affixes suit the word's recorded forms."""
        encoded = split_letters(self._codec.encode_form(word.lemma, form, cell))
        return self._agreement.score_form(word, cell, encoded, self._list_source_cells(cell))

    def list_known_forms(self, word: Word, cell: Tagset) -> tuple[tuple[str, str], ...]:
        """Return the word's recorded forms in the cells nearest to `cell`, for `Request.known`."""
        return tuple(
            (format_tags(source_cell), self._decode_form(word, form))
            for source_cell in self._list_source_cells(cell)
            if (form := self._columns[source_cell].get(word))
        )

    def _decode_form(self, word: Word, form: str) -> str:
        return self._codec.decode_form(word.lemma, nfc(form))

    def _list_source_cells(self, cell: Tagset) -> list[Tagset]:
        return [source_cell for source_cell, _ in self._cells.find_nearest(cell, MAX_SOURCE_CELLS)]

    def _fit_predictor(self, source_cell: Tagset, target_cell: Tagset) -> tuple[Predictor, float]:
        """Return the predictor with the fewest leave-one-out errors, and the weight of its vote."""
        sources = self._columns[source_cell]
        pairs = {
            word: (sources[word], form)
            for word, form in self._columns.get(target_cell, {}).items()
            if word in sources
        }
        sample = [*pairs.items()][:: len(pairs) // MAX_VALIDATION_WORDS + 1]

        def count_errors(predictor: Predictor) -> float:
            return sum(
                1 - predictor.predict(word, source).get(form, 0) for word, (source, form) in sample
            )

        predictors: list[Predictor] = [JointPredictor(pairs, self._contexts)]
        if compute_head_change_share(pairs.values()) > MIN_HEAD_CHANGE_SHARE:
            predictors.append(FactoredPredictor(pairs, self._contexts))
        errors, predictor = min(
            zip(map(count_errors, predictors), predictors, strict=True), key=itemgetter(0)
        )
        return predictor, ((errors + 1) / (len(sample) + 1) + MIN_ERROR_RATE) ** -ERROR_EXPONENT


def find_noisy_labels(fields: Sequence[Field]) -> set[tuple[Word, Tagset]]:
    """Return the cells in which one word repeats a form, while all other words differ."""
    return find_copied_forms(
        Row(word.lemma, form, cell, word.hints) for word, cell, form, *_ in fields
    )
