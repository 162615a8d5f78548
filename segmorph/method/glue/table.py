"""The compiled glue: stem-final changes at a boundary, conditioned on a short context.

Boundaries at which words nearly always have the same stem share a *stem slot*. The Czech suffixes
-u, -em and -ovi share one, where *ek* becomes *k*. So all classes share the evidence for a mobile
vowel, and a paradigm has a consistent stem.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from segmorph.core.alignment import Edit
from segmorph.core.caching import cached_method
from segmorph.core.tags import Tagset
from segmorph.method.edit_table import EditTable, list_suffixes
from segmorph.method.segment.spelling import Alphabet

NO_SLOT = -1  # where no stem ever changes

# Tuned on the dev set of ces-nouns, and on folds of French MorphyNet's training lemmas.
MAX_CONTEXT_LENGTH = 7
MAX_SHAPE_CONTEXT_LENGTH = 3  # up to this, "vowel + k" is a context between "k" and "ak"
BACKOFF_WEIGHT = 1.0  # Witten-Bell pseudo-count per distinct edit
MAX_CONFLICT_SHARE = 0.03  # of the changed stems at two boundaries, if they are to share a slot
MIN_PROBABILITY_CHANGE = 0.04  # for a longer context to be kept
MIN_PROBABILITY = 0.002


class Rule(NamedTuple):
    old: str  # the stem's last letters
    new: str
    probability: float


UNCHANGED = (Rule("", "", 1.0),)
ContextTrie = dict[str, Any]  # children by the preceding letter, and the node's rules id under ""
Rules = Sequence[Rule]  # most probable first
Boundary = tuple[str, str, Tagset]  # the citation ending that is lost; the next segment; its tags


class GlueTable:
    def __init__(self, stored: Mapping[str, Any], alphabet: Alphabet) -> None:
        self._vowels = frozenset(alphabet.vowels)
        self._slots: list[tuple[int, dict[str, int]]] = stored["slots"]
        self._stored_rules = stored["rules"]
        self._tries: dict[int, tuple[slice, ContextTrie]] = {}

    def get_rules(self, slot: int, lemma: str) -> Rules:
        """Return the stem's candidate changes, by the longest matching context."""
        if slot == NO_SLOT:
            return UNCHANGED
        reversed_stem, node = self._tries.get(slot) or self._build_trie(slot)
        for letter in lemma[reversed_stem]:
            if (child := node.get(letter)) is None:
                node = node.get("\1" if letter in self._vowels else "\0", node)
                break
            node = child
        return self._decode_rules(node[""])

    @cached_method()
    def _decode_rules(self, rules_id: int) -> Rules:
        return tuple(map(Rule._make, self._stored_rules[rules_id]))

    def _build_trie(self, slot: int) -> tuple[slice, ContextTrie]:
        """Return the slice that reads a lemma's stem backwards, and the slot's contexts."""
        ending_length, contexts = self._slots[slot]
        nodes = {context: {"": rules_id} for context, rules_id in contexts.items()}
        for context, node in nodes.items():
            if context and (parent := nodes.get(context[1:])):
                parent[context[0]] = node  # type: ignore[assignment]
        self._tries[slot] = slice(-ending_length - 1, None, -1), nodes[""]
        return self._tries[slot]


def compile_table(
    changes: Mapping[Boundary, Mapping[str, Edit]], alphabet: Alphabet
) -> tuple[dict[str, Any], dict[Boundary, int]]:
    """Return a `GlueTable`'s state and each boundary's slot, from stem changes by lemma."""
    slots: list[tuple[int, dict[str, int]]] = []
    slot_ids = dict.fromkeys(changes, NO_SLOT)
    rules: dict[Rules, int] = {}
    for boundaries, stems in _cluster_boundaries(changes, alphabet):
        if any(map(any, stems.values())):
            ending = boundaries[0][0]
            stem_changes = ((lemma.removesuffix(ending), change) for lemma, change in stems.items())
            contexts = _prune_contexts(
                EditTable(stem_changes, partial(_list_contexts, alphabet), BACKOFF_WEIGHT)
            )
            slot_ids |= dict.fromkeys(boundaries, len(slots))
            rule_ids = {
                key: rules.setdefault(context_rules, len(rules))
                for key, context_rules in contexts.items()
            }
            slots.append((len(ending), rule_ids))
    return {"slots": slots, "rules": list(rules)}, slot_ids


def _generalize_first_letter(ending: str, alphabet: Alphabet) -> str:
    """Replace the first letter of `ending` by a wildcard for any vowel or any consonant."""
    return chr(ending[0] in alphabet.vowels) + ending[1:]


def _list_contexts(alphabet: Alphabet, stem: str) -> list[str]:
    contexts = []
    for ending in list_suffixes(stem, MAX_CONTEXT_LENGTH):
        if 1 < len(ending) <= MAX_SHAPE_CONTEXT_LENGTH:
            contexts.append(_generalize_first_letter(ending, alphabet))
        contexts.append(ending)
    return contexts


def _cluster_boundaries(
    changes: Mapping[Boundary, Mapping[str, Edit]], alphabet: Alphabet
) -> list[tuple[list[Boundary], dict[str, Edit]]]:
    """Assign each boundary, most frequent first, to a slot whose stem changes agree.

    Among compatible slots, prefer one whose suffixes also begin with a vowel, or with a consonant.
    """
    slots: dict[str, list[tuple[list[Boundary], dict[str, Edit]]]] = defaultdict(list)
    for boundary in sorted(changes, key=lambda boundary: -len(changes[boundary])):
        by_lemma, best, best_score = changes[boundary], None, (False, 0)
        for slot in slots[boundary[0]]:
            pairs = Counter(zip(by_lemma.values(), map(slot[1].get, by_lemma), strict=True))
            shared = {(change, other): count for (change, other), count in pairs.items() if other}
            conflicts = sum(count for (change, other), count in shared.items() if change != other)
            changed = sum(count for (change, other), count in shared.items() if any(change + other))
            agreeing = sum(shared.values()) - conflicts
            onsets = {alphabet.get_shape(member[1][:1]) for member in (boundary, slot[0][0])}
            score = len(onsets) == 1, agreeing
            if conflicts <= MAX_CONFLICT_SHARE * changed and agreeing and score > best_score:
                best, best_score = slot, score
        if best is None:
            slots[boundary[0]].append(best := ([], {}))
        best[0].append(boundary)
        best[1].update({**by_lemma, **best[1]})
    return [slot for ending_slots in slots.values() for slot in ending_slots]


def _prune_contexts(table: EditTable) -> dict[str, Rules]:
    """Keep the contexts that differ from their backoff context, and their ancestors."""
    kept: dict[str, Rules] = {}
    effective_rules: dict[str, Rules] = {}
    for context, probabilities in table.iterate_contexts():
        rules: Rules = tuple(
            Rule(edit.old_tail, edit.new_tail, round(probability, 3))
            for edit, probability in sorted(probabilities.items(), key=lambda pair: -pair[1])
            if probability >= MIN_PROBABILITY
        )
        backoff_rules = effective_rules[table.backoff_contexts[context]] if context else ()
        old = {rule[:2]: rule.probability for rule in backoff_rules}
        max_change = max(abs(rule.probability - old.get(rule[:2], 0)) for rule in rules)
        if max_change < MIN_PROBABILITY_CHANGE and backoff_rules[0][:2] == rules[0][:2]:
            rules = backoff_rules
        else:
            kept[context], ancestor = rules, context
            while ancestor and (ancestor := table.backoff_contexts[ancestor]) not in kept:
                kept[ancestor] = effective_rules[ancestor]
        effective_rules[context] = rules
    return kept
