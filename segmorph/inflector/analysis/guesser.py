"""The affix table: which rules of the form index suit an unknown form, by its outer letters.

It is an interpolated (Witten-Bell) model of P(rule | the form's last k letters). If the language
inflects mostly by prefixes, the strings are mirrored, and it conditions on the first k letters.
A rule's affix at the opposite edge must match too, and adds its likelihood ratio.
"""

from bisect import bisect_left
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from segmorph.core.hashing import Hashes, encode_text, get_hash_powers
from segmorph.core.system import StateDict
from segmorph.inflector.storage.records import Interner

Integers = NDArray[np.integer]

# Tuned on the dev sets of ces-nouns and of the Czech, Slovak and Turkish treebanks.
BACKOFF_WEIGHT = 1.0  # Witten-Bell pseudo-count per distinct rule
STEM_CONTEXT = 4  # letters beyond a rule's affix that can make a context
MAX_CONTEXT = 16  # letters; also the longest affix of a guess
MAX_RULES_PER_CONTEXT = 24  # for each opposite affix and letter case
MIN_RULE_SHARE = 1e-3  # of the best rule's weight in a context
FORMS_PER_MIN_COUNT = 200_000  # a context needs one more form for each so many in the lexicon
MAX_SAMPLED_FORMS = 1_500_000
LETTER_PROBABILITY = 1 / 14


class AffixRule(NamedTuple):
    """A rule of the form index, with the stems of its words."""

    rule_id: int
    key: Hashable  # equal for the rules of different tables that give the same analysis
    head: str
    tail: str
    stems: list[str]
    weight: float
    is_name: bool


class Guesses(NamedTuple):
    """Parallel arrays, grouped by form, the most probable first."""

    form_indices: Integers
    rule_ids: Integers
    weights: NDArray[np.float64]

    def to_lists(self) -> tuple[list[int], list[int], list[float]]:
        return self.form_indices.tolist(), self.rule_ids.tolist(), self.weights.tolist()

    def reweigh(self, factors: Sequence[float]) -> "Guesses":
        weights = self.weights * factors
        order = sort_by_weight(self.form_indices, weights)
        return Guesses(self.form_indices[order], self.rule_ids[order], weights[order])

    def prune(self, factors: Sequence[float], min_share: float) -> tuple["Guesses", list[bool]]:
        """Return the guesses that remain, weighted by `factors`, and a flag for each guess.

        A guess is dropped if its factor is 0, or if its weight before the factor is below
        `min_share` of the weight of its form's first remaining guess.
        """
        rows, weights = self.form_indices, self.weights * factors
        is_kept = weights > 0
        kept = np.flatnonzero(is_kept)
        first = kept[rows[kept].searchsorted(rows[kept])]
        is_kept[kept] = (self.weights[kept] >= min_share * weights[first]) | (kept == first)
        return Guesses(rows[is_kept], self.rule_ids[is_kept], weights[is_kept]), is_kept.tolist()


_NO_GUESSES = Guesses(np.zeros(0, int), np.zeros(0, int), np.zeros(0))


class AffixGuesser:
    def __init__(self, parts: StateDict) -> None:
        self._is_mirrored: bool = parts["is_mirrored"]
        self._context_hashes, self._starts = parts["context_hashes"], parts["context_starts"]
        self._backoffs, self._weights = parts["context_backoffs"], parts["entry_weights"]
        self._entry_rules, self._rule_ids = parts["entry_rules"], parts["affix_rule_ids"]
        self._key_ids, self._is_name = parts["affix_key_ids"], parts["affix_is_name"]
        self._head_hashes, self._lengths = parts["affix_head_hashes"], parts["affix_lengths"]

    def guess_rules(
        self, forms: Sequence[str], name_weights: Sequence[float], count: int, min_share: float
    ) -> Guesses:
        """Return the most probable rules for each form.

        Args:
            forms: In lower case.
            name_weights: For each form, the weight of a name's rule relative to a common word's.
            count: The maximum number of rules for a form.
            min_share: The minimum weight of a rule, relative to the form's best.
        """
        if not forms or not len(self._context_hashes):
            return _NO_GUESSES
        lengths = np.fromiter(map(len, forms), np.intp, len(forms))
        edges = [forms, [form[::-1] for form in forms]][:: -1 if self._is_mirrored else 1]
        head_hashes, tail_hashes = (_hash_prefixes(edge, lengths.max()) for edge in edges)
        rows, entries, weights = self._read_contexts(tail_hashes, lengths, min_share)

        rules = self._entry_rules.take(entries)
        head_lengths, affix_lengths = self._lengths.take(rules, axis=0).T
        columns = np.minimum(head_lengths, head_hashes.shape[1] - 1)
        fits = head_hashes[rows, columns] == self._head_hashes.take(rules)
        fits &= affix_lengths < lengths.take(rows)
        rows, rules, weights = rows[fits], rules[fits], weights[fits]
        if not len(rows):
            return _NO_GUESSES

        # Sum over contexts. The longest context names the table, and it is the last of its group.
        keys = rows << 32 | self._key_ids.take(rules)
        order = keys.argsort(kind="stable")
        starts, ends = _find_runs(keys.take(order))
        weights, last = np.add.reduceat(weights.take(order), starts), order.take(ends - 1)
        rows, rules = rows.take(last), rules.take(last)
        weights *= np.where(self._is_name.take(rules), np.array(name_weights).take(rows), 1)
        best = select_best(rows, weights, count, min_share)
        return Guesses(rows[best], self._rule_ids.take(rules[best]), weights[best])

    def _read_contexts(
        self, hashes: Hashes, lengths: Integers, min_scale: float
    ) -> tuple[Integers, Integers, NDArray[np.float64]]:
        """Return the form index, entry index and interpolated weight of each matching entry."""
        contexts = self._context_hashes.searchsorted(hashes).clip(0, len(self._context_hashes) - 1)
        is_match = self._context_hashes.take(contexts) == hashes
        is_match &= np.arange(hashes.shape[1]) <= lengths[:, None]
        backoffs = np.where(is_match, self._backoffs.take(contexts), 1)
        scales = np.ones(hashes.shape)
        scales[:, :-1] = backoffs[:, :0:-1].cumprod(1)[:, ::-1]
        is_match &= scales >= min_scale
        contexts = contexts[is_match]
        starts = self._starts.take(contexts)
        sizes = self._starts.take(contexts + 1) - starts
        entries = np.arange(sizes.sum()) + (starts - sizes.cumsum() + sizes).repeat(sizes)
        weights = self._weights.take(entries) * scales[is_match].repeat(sizes)
        return is_match.nonzero()[0].repeat(sizes), entries, weights


def compile_affix_table(rules: Sequence[AffixRule]) -> StateDict:
    """Return the arrays of `AffixGuesser`."""
    rules = [rule for rule in rules if max(len(rule.head), len(rule.tail)) < MAX_CONTEXT]
    is_mirrored = sum((len(rule.head) - len(rule.tail)) * len(rule.stems) for rule in rules) > 0
    step = -1 if is_mirrored else 1
    heads, tails = ([(rule.head, rule.tail)[::step][i][::step] for rule in rules] for i in (0, 1))

    form_count = sum(len(rule.stems) for rule in rules)
    stride = form_count // MAX_SAMPLED_FORMS + 1
    texts, sizes, lengths = [], [], list[int]()
    for rule in rules:  # rare rules keep all their words
        stems = rule.stems[:: stride if len(rule.stems) > 20 * stride else 1]
        forms = [(rule.head + stem + rule.tail)[::step] for stem in stems if stem]
        texts.append("".join(forms))
        sizes.append(len(forms))
        lengths += map(len, forms)

    key_ids, group_ids = Interner[Hashable](), Interner[Hashable]()
    ratios = _compute_head_ratios(heads, texts, sizes, lengths)
    table = _ContextCounter(
        np.array([key_ids[rule.key] for rule in rules], np.int32),
        np.array([group_ids[head, r.is_name] for head, r in zip(heads, rules, strict=True)], int),
        np.array([*map(len, tails)], int),
        np.array([len(rule.stems) for rule in rules]) / np.maximum(sizes, 1),
        np.array([rule.weight * ratios[head] for head, rule in zip(heads, rules, strict=True)]),
    )
    parts = table.count_contexts(
        encode_text("".join(texts)),
        np.array(lengths, np.intp),
        np.arange(len(rules), dtype=np.int32).repeat(sizes),
        min_count=form_count // FORMS_PER_MIN_COUNT + 1,
    )
    used, entry_rules = np.unique(parts["entry_rules"], return_inverse=True)
    used_heads = [heads[index] for index in used]
    affix_lengths = [(len(heads[i]), len(heads[i]) + len(tails[i])) for i in used]
    return parts | {
        "is_mirrored": is_mirrored,
        "entry_rules": entry_rules.astype(np.min_scalar_type(len(used))),
        "affix_rule_ids": np.array([rules[index].rule_id for index in used], np.int32),
        "affix_key_ids": table.key_ids[used],
        "affix_is_name": np.array([rules[index].is_name for index in used], bool),
        "affix_head_hashes": _hash_prefixes(used_heads, MAX_CONTEXT)[:, -1].copy(),
        "affix_lengths": np.array(affix_lengths, np.uint8).reshape(-1, 2),
    }


def _compute_head_ratios(
    heads: Sequence[str], texts: Sequence[str], sizes: Sequence[int], lengths: Sequence[int]
) -> dict[str, float]:
    """For each head, return 1 / P(a form starts with it | the form's rule has no head)."""
    samples, first = [], 0
    for head, text, size in zip(heads, texts, sizes, strict=True):
        offset = 0
        for length in () if head else lengths[first : first + min(size, 50)]:
            samples.append(text[offset : offset + length])
            offset += length
        first += size
    samples.sort()
    ratios = {}
    for head in set(heads):
        count = bisect_left(samples, head + "\U0010ffff") - bisect_left(samples, head)
        ratios[head] = (len(samples) + 1) / (count + LETTER_PROBABILITY ** min(len(head), 2))
    return ratios


class _ContextCounter(NamedTuple):
    """Arrays by affix rule."""

    key_ids: Integers
    group_ids: Integers  # rules of different groups don't compete for a context's entries
    tail_lengths: Integers
    multiplicities: NDArray[np.floating]  # the number of words that a sampled form stands for
    weights: NDArray[np.floating]

    def count_contexts(
        self, code_points: Integers, lengths: Integers, rules: Integers, min_count: int
    ) -> dict[str, Any]:
        """Count the suffixes, by length, of concatenated forms that each have one of `rules`."""
        hashes, ends = np.zeros(len(lengths), np.uint64), lengths.cumsum()
        levels, powers = [], get_hash_powers(range(MAX_CONTEXT + 1))
        for length in range(MAX_CONTEXT + 1):
            if length:
                hashes += powers[length - 1] * code_points[ends - length]
            stem_lengths = length - self.tail_lengths[rules]
            contexts, context_ids = np.unique(hashes, return_inverse=True)
            counts = np.bincount(context_ids, self.multiplicities[rules])
            is_useful = np.bincount(context_ids, stem_lengths <= STEM_CONTEXT) > 0
            is_useful &= counts >= min_count
            is_counted = (stem_lengths >= 0) & (is_useful[context_ids] | (stem_lengths == 0))
            if is_counted.any():
                levels.append(
                    self._count_level(contexts, context_ids[is_counted], rules[is_counted])
                )
            is_kept = (is_useful[context_ids] | (stem_lengths < 0)) & (lengths > length)
            hashes, ends = hashes[is_kept], ends[is_kept]
            lengths, rules = lengths[is_kept], rules[is_kept]

        empty = [np.zeros(0, dtype) for dtype in (np.uint64, float, np.uint64, int, float)]
        contexts, backoffs, owners, rules, weights = map(
            np.concatenate, zip(empty, *levels, strict=True)
        )
        context_order, order = contexts.argsort(), owners.argsort(kind="stable")
        starts = owners[order].searchsorted(contexts[context_order])
        return {
            "context_hashes": contexts[context_order],
            "context_backoffs": backoffs[context_order].astype(np.float16),
            "context_starts": np.append(starts, len(order)).astype(np.int32),
            "entry_rules": rules[order],
            "entry_weights": weights[order].astype(np.float32),
        }

    def _count_level(
        self, contexts: Hashes, context_ids: Integers, rules: Integers
    ) -> tuple[NDArray[Any], ...]:
        """Return the contexts and their backoffs, and each entry's context, rule and weight."""
        pairs, counts = np.unique(context_ids << 32 | rules, return_counts=True)
        context_ids, rules = pairs >> 32, pairs & 0xFFFFFFFF
        word_counts = counts * self.multiplicities[rules]
        # Merge the rules that share a key; the one with the most words represents them.
        keys = context_ids << 32 | self.key_ids[rules]
        order = np.lexsort((word_counts, keys))
        starts, ends = _find_runs(keys[order])
        weights = np.add.reduceat((word_counts * self.weights[rules])[order], starts)
        totals = np.bincount(context_ids, word_counts)
        context_ids, rules = context_ids[order[ends - 1]], rules[order[ends - 1]]
        masses = BACKOFF_WEIGHT * np.bincount(context_ids)
        weights /= (totals + masses)[context_ids]
        groups = context_ids << 32 | self.group_ids[rules]
        order = groups.argsort(kind="stable")
        best = order[
            select_best(groups[order], weights[order], MAX_RULES_PER_CONTEXT, MIN_RULE_SHARE)
        ]
        used = np.flatnonzero(totals)
        backoffs = masses[used] / (totals + masses)[used]
        return contexts[used], backoffs, contexts[context_ids[best]], rules[best], weights[best]


def _hash_prefixes(texts: Sequence[str], max_length: int) -> Hashes:
    """Return a row for each text: column k has the hash of its first k letters, reversed."""
    width = max(1, min(max_length, MAX_CONTEXT))
    code_points = np.array(texts, f"U{width}").view(np.uint32).reshape(len(texts), width)
    hashes = np.zeros((len(texts), width + 1), np.uint64)
    np.cumsum(code_points * get_hash_powers(range(width)), axis=1, out=hashes[:, 1:])
    return hashes


def _find_runs(sorted_keys: Integers) -> tuple[Integers, Integers]:
    """Return the start and end of each run of equal keys."""
    is_boundary = np.ones(len(sorted_keys) + 1, bool)
    is_boundary[1:-1] = sorted_keys[1:] != sorted_keys[:-1]
    boundaries = is_boundary.nonzero()[0]
    return boundaries[:-1], boundaries[1:]


def sort_by_weight(groups: Integers, weights: NDArray[Any]) -> Integers:
    """Return the stable order by sorted `groups`, and then by descending non-negative `weights`."""
    ranks = np.zeros(len(groups), np.int64)
    np.cumsum(groups[1:] != groups[:-1], out=ranks[1:])
    # Non-negative floats sort as their bits do, and one integer key sorts faster than two keys.
    keys: Integers = (ranks << 32) - weights.astype(np.float32).view(np.int32)
    return keys.argsort(kind="stable")


def select_best(groups: Integers, weights: NDArray[Any], count: int, min_share: float) -> Integers:
    """In sorted `groups`, index each one's top `count` weights, down to `min_share` of its best."""
    starts, ends = _find_runs(groups)
    if not len(groups):
        return starts
    minimums = (min_share * np.maximum.reduceat(weights, starts)).repeat(ends - starts)
    order = np.flatnonzero(weights >= minimums)
    order = order.take(sort_by_weight(groups.take(order), weights.take(order)))
    starts, ends = _find_runs(groups.take(order))
    best: Integers = order[np.arange(len(order)) - starts.repeat(ends - starts) < count]
    return best
