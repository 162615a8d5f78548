"""Predicting one column of a sheet from another, with each word's own pair left out."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, lru_cache, partial
from typing import NamedTuple, Protocol, cast

from segmorph.core.alignment import Edit, find_edit, find_longest_match
from segmorph.core.system import Word
from segmorph.method.edit_table import EditTable, list_suffixes
from segmorph.method.segment.spelling import Alphabet

# Tuned on sheets sampled from UniMorph, with other words than the reported ones.
MAX_SUFFIX_LENGTH, MAX_PREFIX_LENGTH = 4, 3
BACKOFF_WEIGHT = 0.7
MIN_PROBABILITY = 0.001
_STEM_MARK = "\x1f"

Pairs = Mapping[Word, tuple[str, str]]  # each word's source form and target form


class Predictor(Protocol):
    def predict(self, word: Word, source: str) -> Mapping[str, float]:
        """Return the probabilities of target forms. They sum to less than 1."""


class Contexts:
    """The functions that list a form's contexts, from the most general one."""

    def __init__(self, alphabet: Alphabet) -> None:
        def list_harmony_contexts(form: str) -> list[str]:
            vowel = alphabet.extract_vowels(form.lower())[-1:]
            return [
                "",
                *(f"{vowel} {suffix}" for suffix in list_suffixes(form, MAX_SUFFIX_LENGTH - 1)),
            ]

        def list_prefix_contexts(form: str) -> list[str]:
            prefix, _, stem = form.partition(_STEM_MARK)
            starts = ["", f" {alphabet.get_shape(stem[:1])}", stem[:1], stem[:2]]
            return ["", *dict.fromkeys(prefix + _STEM_MARK + start for start in starts)]

        list_suffix_contexts = partial(list_suffixes, max_length=MAX_SUFFIX_LENGTH)
        self.of_tail = [cache(list_suffix_contexts), cache(list_harmony_contexts)]
        self.of_head = [cache(list_prefix_contexts)]


class _InnerChange(NamedTuple):
    """A tail edit that changes one letter and keeps whichever letters follow it.

    So *putol*, *putulin* and *ipon*, *ipunin* have the same one. It has the methods of an `Edit`.
    """

    old_letter: str
    new_letter: str
    kept_length: int
    suffix: str

    def fits(self, word: str) -> bool:
        return word[-self.kept_length - 1 : -self.kept_length] == self.old_letter

    def apply(self, word: str) -> str:
        start = len(word) - self.kept_length
        return word[: start - 1] + self.new_letter + word[start:] + self.suffix


class _PrefixEdit(NamedTuple):
    """Edits the text before _STEM_MARK, so that it holds for prefixes of any length."""

    edit: Edit

    def fits(self, word: str) -> bool:
        return self.edit.fits(word.partition(_STEM_MARK)[0])

    def apply(self, word: str) -> str:
        prefix, mark, stem = word.partition(_STEM_MARK)
        return self.edit.apply(prefix) + mark + stem


def _generalize_edit(edit: Edit) -> Edit:
    old_head, new_head, old, new = edit
    if old_head or new_head or len(old) < 2 or not new.startswith(old[1:], 1):
        return edit
    return cast(Edit, _InnerChange(old[0], new[0], len(old) - 1, new[len(old) :]))


class _EditModel:
    """The mean of one edit table for each kind of context."""

    def __init__(
        self,
        pairs: Pairs,
        edits: Mapping[Word, Edit],
        context_functions: Sequence[Callable[[str], list[str]]],
    ) -> None:
        examples = [(pairs[word][0], edit) for word, edit in edits.items()]
        self._edits = edits
        self._tables = [
            EditTable(examples, function, BACKOFF_WEIGHT) for function in context_functions
        ]

    def predict_edits(self, word: Word, source: str) -> Mapping[Edit, float]:
        mean: dict[Edit, float] = defaultdict(float)
        for table in self._tables:
            for edit, probability in table.get_probabilities(
                source, without=self._edits.get(word)
            ).items():
                mean[edit] += probability / len(self._tables)
        return mean


class JointPredictor:
    """Chooses a whole edit by the form's end."""

    def __init__(self, pairs: Pairs, contexts: Contexts) -> None:
        edits = {word: _generalize_edit(find_edit(*pair)) for word, pair in pairs.items()}
        self._model = _EditModel(pairs, edits, contexts.of_tail)

    def predict(self, word: Word, source: str) -> Mapping[str, float]:
        forms: dict[str, float] = defaultdict(float)
        for edit, probability in self._model.predict_edits(word, source).items():
            forms[edit.apply(source)] += probability
        return forms


class FactoredPredictor:
    """Chooses the edit of a form's prefix by that prefix, and independently that of its end."""

    def __init__(self, pairs: Pairs, contexts: Contexts) -> None:
        marked_pairs, heads, tails = {}, {}, {}
        for word, pair in pairs.items():
            source, target = marked_pairs[word] = (
                _mark_stem(word.lemma, pair[0]),
                _mark_stem(word.lemma, pair[1]),
            )
            heads[word], tails[word] = _factor_edit(source, target)
        self._heads = _EditModel(marked_pairs, heads, contexts.of_head)
        self._tails = _EditModel(marked_pairs, tails, contexts.of_tail)

    def predict(self, word: Word, source: str) -> Mapping[str, float]:
        forms: dict[str, float] = defaultdict(float)
        source = _mark_stem(word.lemma, source)
        heads = self._heads.predict_edits(word, source).items()
        for tail, tail_probability in self._tails.predict_edits(word, source).items():
            suffixed = tail.apply(source)
            for head, head_probability in heads:
                probability = head_probability * tail_probability
                if probability > MIN_PROBABILITY and head.fits(suffixed):
                    forms[head.apply(suffixed).replace(_STEM_MARK, "")] += probability
        return forms


@lru_cache(maxsize=1 << 14)
def _mark_stem(lemma: str, form: str) -> str:
    """Insert _STEM_MARK before the stem. A changed first letter belongs to the stem."""
    old_head, new_head, _, _ = find_edit(lemma, form)
    start = max(0, len(new_head) - len(old_head))
    return form[:start] + _STEM_MARK + form[start:]


def _factor_edit(source: str, target: str) -> tuple[Edit, Edit]:
    """Return the edits of the start and of the end, for forms with marked stems."""
    old_prefix, _, old_stem = source.partition(_STEM_MARK)
    new_prefix, _, new_stem = target.partition(_STEM_MARK)
    old_head, new_head, old_tail, new_tail = find_edit(old_stem, new_stem)
    tail = _generalize_edit(Edit("", "", old_tail, new_tail))
    start, new_start, length = find_longest_match(old_prefix, new_prefix)
    if old_head or new_head or not length:
        heads = old_prefix + _STEM_MARK + old_head, new_prefix + _STEM_MARK + new_head
        return Edit(*heads, "", ""), tail
    ends = old_prefix[start + length :], new_prefix[new_start + length :]
    return cast(Edit, _PrefixEdit(Edit(old_prefix[:start], new_prefix[:new_start], *ends))), tail


def compute_head_change_share(pairs: Collection[tuple[str, str]]) -> float:
    """Return the share of (source, target) `pairs` that differ in their first letters."""
    count = sum(not target.startswith(source[:MAX_PREFIX_LENGTH]) for source, target in pairs)
    return count / max(1, len(pairs))
