"""The non-neural baseline of the SIGMORPHON shared tasks: prefix and suffix rules.

An alignment splits each example into a prefix change and a remainder. Each suffix of the latter
gives a suffix rule. A new lemma takes the longest suffix rule that fits, the most frequent of that
length, and then the most frequent prefix rule that fits.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Self

from segmorph.baselines.counting import CountingSystem
from segmorph.baselines.suffix_index import SuffixIndex, build_suffix_index
from segmorph.core.alignment import (
    find_levenshtein_blocks,
    get_common_prefix_length,
    get_common_suffix_length,
)
from segmorph.core.system import Query, Row, StateDict
from segmorph.core.tags import Tagset


class Affix(CountingSystem):
    def __init__(self, state_dict: StateDict):
        self._parts = state_dict
        self._direction = state_dict["direction"]  # -1: a prefixing language is read backwards
        self._prefix_rules = state_dict["prefix_rules"]  # of each cell, the most frequent first
        self._known_hints = set(map(frozenset, state_dict["hints"]))
        self._suffix_index = SuffixIndex(state_dict, _align_suffixes)

    @classmethod
    def learn(cls, rows: Sequence[Row], seed: int) -> Self:
        # Rules belong to a whole tagset, hints included. The bare cell serves requests without.
        examples = [
            (tags, row.lemma, row.form)
            for row in rows
            if row.form is not None
            for tags in dict.fromkeys([row.cell, row.cell | row.hints])
        ]
        kept_start = sum(get_common_prefix_length(lemma, form) for _, lemma, form in examples)
        kept_end = sum(get_common_suffix_length(lemma, form) for _, lemma, form in examples)
        direction = 1 if kept_start >= kept_end else -1

        prefixes: dict[Tagset, Counter[tuple[str, str]]] = defaultdict(Counter)
        remainders = []
        for cell, lemma, form in examples:
            lemma, form = lemma[::direction], form[::direction]
            old, new = _find_prefix_change(lemma, form)
            prefixes[cell][old, new] += 1
            remainders.append((cell, lemma[len(old) :], form[len(new) :]))
        rules = [[rule for rule, _ in counts.most_common()] for counts in prefixes.values()]
        hints = sorted(map(sorted, {row.hints for row in rows}))
        return cls(
            {
                "direction": direction,
                "prefix_rules": rules,
                "hints": hints,
                **build_suffix_index(remainders),
            }
        )

    def count_votes(self, query: Query) -> list[tuple[str, int]]:
        word, tags = query
        if word.hints in self._known_hints:
            tags |= word.hints
        forms = self._suffix_index.inflect(word.lemma[:: self._direction], tags)
        forms.sort(key=lambda vote: (-vote[1], -len(vote[0])))
        return [
            (self._apply_prefix_rule(form, tags)[:: self._direction], count)
            for form, count in forms
        ]

    def _apply_prefix_rule(self, form: str, cell: Tagset) -> str:
        rules: list[tuple[str, str]] = self._prefix_rules[self._suffix_index.cell_indices[cell]]
        return next((new + form[len(old) :] for old, new in rules if form.startswith(old)), form)

    def to_state_dict(self) -> StateDict:
        return self._parts

    @classmethod
    def from_state_dict(cls, state_dict: StateDict) -> Self:
        return cls(state_dict)


def _find_corners(lemma: str, form: str) -> list[tuple[int, int]]:
    """Return the offsets in lemma and form at which the alignment starts or stops copying."""
    corners = [(0, 0)]
    for start, form_start, size in find_levenshtein_blocks(lemma, form):
        corners += [(start, form_start), (start + size, form_start + size)]
    return corners


def _find_prefix_change(lemma: str, form: str) -> tuple[str, str]:
    """The letters that are only deleted, or only inserted, before the first copied one."""
    deleted, inserted = _find_corners(lemma, form)[1]
    return ("", "") if deleted and inserted else (lemma[:deleted], form[:inserted])


def _align_suffixes(lemma: str, form: str, suffix_length: int) -> list[str]:
    """Return the form's suffixes that align with the lemma's last `suffix_length` letters."""
    cut = len(lemma) - suffix_length
    starts: set[int] = set()
    for (left, form_left), (right, form_right) in pairwise(_find_corners(lemma, form)):
        if left <= cut <= right:
            start = min(form_left + cut - left, form_right)
            starts.update(range(start, form_right + 1) if cut == right else [start])
    return [form[start:] for start in sorted(starts)]
