"""Paradigm hypotheses for a lemma: each is a class with a choice of stem rules.

A class's hypotheses are cached for all words with the same candidate stem changes.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import count
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segmorph.core.alignment import Edit, get_common_prefix_length, get_common_suffix_length
from segmorph.core.caching import cached_method
from segmorph.method.classes.inventory import ClassInventory
from segmorph.method.classes.realization import Stems
from segmorph.method.glue.table import NO_SLOT, Rule, Rules

MIN_RULE_PROBABILITY = 0.005  # tuned on the dev set of ces-nouns
IDENTITY_EDIT_ID = 0
_FORM = np.dtype([("edit", np.int32), ("share", np.float32)])

Changes = tuple[tuple[str, str], ...]  # candidate (old, new) stem endings, best first


class ClassHypotheses(NamedTuple):
    """One class's hypotheses. The first uses the best rules; each other differs in one slot."""

    stems: list[tuple[int, int]]  # (slot, rule rank) of each hypothesis after the first
    forms: list[dict[Edit, list[int]]]  # each hypothesis's distinct forms, with their entries
    sizes: list[int]  # the length of each of `forms`
    packed: bytes  # `_FORM` records: edit id, and share of the hypothesis's entries
    variants: list[list[Edit]]  # the first hypothesis's forms, grouped by equal cells


class Hypotheses(NamedTuple):
    """The concatenated hypotheses of several words."""

    plans: list[ClassHypotheses]  # (classes,)
    priors: NDArray[np.float64]  # (hypotheses,): of the stems, within the class
    counts_by_class: NDArray[np.intp]  # (classes,): how many hypotheses each has
    word_ids: NDArray[np.intp]  # (hypotheses,)
    sizes: NDArray[np.intp]  # (hypotheses,): how many forms each has
    edits: NDArray[np.int32]  # (forms,)
    shares: NDArray[np.float32]  # (forms,)


class HypothesisGenerator:
    def __init__(self, inventory: ClassInventory) -> None:
        self.realizer, self._inventory = inventory.realizer, inventory
        self.edits = {IDENTITY_EDIT_ID: Edit("", "", "", "")}
        self._edit_ids, self._counter = {self.edits[IDENTITY_EDIT_ID]: IDENTITY_EDIT_ID}, count(1)

    def generate(
        self, lemmas: Sequence[str], stems: Sequence[Stems], classes: Sequence[Sequence[int]]
    ) -> Hypotheses:
        """Return the hypotheses of each lemma's `classes`."""
        plans, log_odds, sizes, counts = [], list[float](), list[int](), []
        for lemma, known, class_ids in zip(lemmas, stems, classes, strict=True):
            changes, ratios, start = dict[int, Changes](), {}, len(log_odds)
            slots = [*map(self._list_slots, class_ids)]
            for slot in set().union(*slots):
                rules = self.realizer.get_rules(slot, lemma, known)
                changes[slot], ratios[slot] = _prune_rules(tuple(rules))
            for class_id, class_slots in zip(class_ids, slots, strict=True):
                plan = self._get_class_hypotheses(class_id, *map(changes.__getitem__, class_slots))
                plans.append(plan)
                sizes += plan.sizes
                log_odds.append(0)
                for slot, rank in plan.stems:
                    log_odds.append(ratios[slot][rank])
            counts.append(len(log_odds) - start)
        counts_by_class = np.array([len(plan.sizes) for plan in plans])
        priors = np.array(log_odds, float)
        totals = np.add.reduceat(np.exp(priors), counts_by_class.cumsum() - counts_by_class)
        forms = np.frombuffer(b"".join([plan.packed for plan in plans]), _FORM)
        return Hypotheses(
            plans,
            priors - np.log(totals).repeat(counts_by_class),
            counts_by_class,
            np.arange(len(lemmas)).repeat(counts),
            np.array(sizes),
            forms["edit"],
            forms["share"],
        )

    @cached_method()
    def _list_slots(self, class_id: int) -> list[int]:
        return self.realizer.list_slots((*self._inventory.list_entries(class_id),))

    @cached_method(1 << 14)
    def _get_class_hypotheses(self, class_id: int, *options: Changes) -> ClassHypotheses:
        changes = dict(zip(self._list_slots(class_id), options, strict=True))
        changes[NO_SLOT] = (("", ""),)
        stems = [
            (slot, rank)
            for slot, slot_changes in changes.items()
            for rank in range(1, len(slot_changes))
        ]
        entries = [
            (entry, self.realizer.get_slot(entry))
            for entry in self._inventory.list_entries(class_id)
        ]
        tables, rows = [], list[tuple[int, float]]()
        for varied_slot, rank in [(NO_SLOT, 0), *stems]:
            table = defaultdict(list)
            for entry, slot in entries:
                if edit := self._get_edit(entry, changes[slot][rank * (slot == varied_slot)]):
                    table[edit].append(entry)
            total = sum(map(len, table.values()))
            rows += [
                (self._edit_ids[edit], len(edit_entries) / total)
                for edit, edit_entries in table.items()
            ]
            tables.append(dict(table))
        # Only forms of the same cells are comparable: hradu is more frequent than hradě because it
        # is also the genitive.
        edits_by_cells = defaultdict(list)
        for edit, edit_entries in tables[0].items():
            edits_by_cells[frozenset(map(self._inventory.cell_ids.item, edit_entries))].append(edit)
        variants = [edits for edits in edits_by_cells.values() if len(edits) > 1]
        return ClassHypotheses(
            stems, tables, [*map(len, tables)], np.array(rows, _FORM).tobytes(), variants
        )

    @cached_method(1 << 16)
    def _get_edit(self, entry: int, change: tuple[str, str]) -> Edit | None:
        """Return the minimal edit, so equal forms have equal edits; None unless one word."""
        if not (arranged := self.realizer.get_arranged(entry)):
            return None
        old_head, new_head, old_tail, new_tail = arranged.apply_rule(Rule(*change, 1))
        end = -get_common_suffix_length(old_head, new_head) or None
        start = get_common_prefix_length(old_tail, new_tail)
        edit = Edit(old_head[:end], new_head[:end], old_tail[start:], new_tail[start:])
        self.edits[self._edit_ids.setdefault(edit, next(self._counter))] = edit
        return None if " " in new_head + new_tail else edit


@lru_cache(maxsize=1 << 13)
def _prune_rules(rules: Rules) -> tuple[Changes, list[float]]:
    """Return the changes above MIN_RULE_PROBABILITY, and their log-odds against the first."""
    kept = [rules[0], *(rule for rule in rules[1:] if rule.probability >= MIN_RULE_PROBABILITY)]
    return tuple(rule[:2] for rule in kept), [
        log(rule.probability / kept[0].probability) for rule in kept
    ]
