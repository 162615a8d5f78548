"""Models of the training forms: suffix-conditioned edit rules, and a character n-gram model."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from math import log

from segmorph.core.alignment import find_edit, nfc
from segmorph.core.caching import cached_method
from segmorph.core.tags import Tagset, get_part_of_speech
from segmorph.method.edit_table import SuffixEditTable
from segmorph.method.segment.spelling import split_letters

# Tuned on SIGMORPHON 2022 dev.
MAX_CONTEXT_LENGTH = 5
_MIN_CITATION_SHARE = 0.9  # of a cell's forms that are the lemma, if it is the citation cell
_NGRAM_ORDER = 4
_BACKOFF_WEIGHT = 2.0
_CITATION_CELLS = (frozenset({"NFIN"}), frozenset({"NOM", "SG"}))
_UNMARKED = frozenset({"MASC", "INDF", "POS", "ACT", "REFL"})

Tables = Mapping[str, Mapping[Tagset, str]]


class EditRuleModel:
    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.columns: dict[Tagset, dict[str, str]] = defaultdict(dict)
        for lemma, table in tables.items():
            for cell, form in table.items():
                self.columns[cell][lemma] = split_letters(form)

    @cached_method(1 << 14)
    def _get_edit_table(self, source: Tagset | None, target: Tagset) -> SuffixEditTable:
        sources = None if source is None else self.columns.get(source, {})
        edits = (
            (start, find_edit(start, form))
            for lemma, form in self.columns.get(target, {}).items()
            if (start := split_letters(lemma) if sources is None else sources.get(lemma))
        )
        return SuffixEditTable([*edits], MAX_CONTEXT_LENGTH, _BACKOFF_WEIGHT)

    @cached_method(1 << 14)
    def rewrite(self, word: str, source: Tagset | None, target: Tagset) -> dict[str, float]:
        """Return the probable `target` forms of `word` in cell `source` (None: the lemma)."""
        probabilities = self._get_edit_table(source, target)(word := split_letters(word))
        return {nfc(edit.apply(word)): probability for edit, probability in probabilities.items()}

    def may_be_citation(self, cell: Tagset) -> bool:
        """Whether the lemma is likely to be this cell's form, although training doesn't show it."""
        pos = get_part_of_speech(cell)
        typical = any(core <= cell <= core | _UNMARKED | {pos} for core in _CITATION_CELLS)
        # Many languages list verbs by a finite form, but nouns go by the nominative.
        return typical and (pos != "V" or pos not in self._pos_with_citation_cell)

    @cached_property
    def _pos_with_citation_cell(self) -> set[str]:
        return {
            get_part_of_speech(cell)
            for cell, column in self.columns.items()
            if "V.PTCP" not in cell  # a participle may be listed as a word of its own
            and sum(form == split_letters(lemma) for lemma, form in column.items())
            > _MIN_CITATION_SHARE * len(column) + 1
        }

    @cached_property
    def _ngram_counts(self) -> tuple[Counter[str], Counter[str], Counter[str]]:
        words = {_pad_word(form) for column in self.columns.values() for form in column.values()}
        grams = Counter(
            word[end - length : end]
            for word in words
            for end in range(_NGRAM_ORDER, len(word) + 1)
            for length in range(1, _NGRAM_ORDER + 1)
        )
        totals, type_counts = Counter[str](), Counter[str]()
        for gram, count in grams.items():
            totals[gram[:-1]] += count
            type_counts[gram[:-1]] += 1
        return grams, totals, type_counts

    def score_letters(self, form: str) -> Sequence[float]:
        """Return each letter's log-probability under a Witten-Bell n-gram model."""
        word = _pad_word(split_letters(form))
        return [
            self._get_ngram_score(word[end - _NGRAM_ORDER : end])
            for end in range(_NGRAM_ORDER, len(word) + 1)
        ]

    @cached_method(1 << 17)
    def _get_ngram_score(self, gram: str) -> float:
        grams, totals, type_counts = self._ngram_counts
        probability = 1e-3
        for start in range(_NGRAM_ORDER - 1, -1, -1):
            if seen := type_counts.get(context := gram[start:-1]):
                probability = (grams.get(gram[start:], 0) + seen * probability) / (
                    totals[context] + seen
                )
        return log(probability)


def _pad_word(word: str) -> str:
    return "\t" * (_NGRAM_ORDER - 1) + word.lower() + "\n"
