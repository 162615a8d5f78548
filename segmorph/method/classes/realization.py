"""Realization of a class's entries as forms: order the segments, then apply a glue rule.

An entry is one exponent in one cell, or marks that the cell has no form.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple
from unicodedata import category

from segmorph.core.alignment import Edit, nfc
from segmorph.core.caching import cached_method
from segmorph.core.examples import Segmentation
from segmorph.core.segments import join_affixes, segments_from_json
from segmorph.core.system import StateDict
from segmorph.core.tags import Tagset
from segmorph.method.glue.table import NO_SLOT, UNCHANGED, GlueTable, Rule, Rules
from segmorph.method.order import Order
from segmorph.method.segment.atoms import convert_to_tags

Stems = Mapping[int, Rules]  # by slot: one word's overrides of the glue table
NO_STEMS: Stems = {}


class ArrangedEntry(NamedTuple):
    """An entry with its segments in order."""

    segments: Segmentation  # in atoms
    labelled: Segmentation  # with the cell's own tags
    edit: Edit  # from lemma to form, if the stem doesn't change
    slot: int

    def apply_rule(self, rule: Rule) -> Edit:
        old_head, new_head, ending, suffixes = self.edit
        return Edit(old_head, new_head, rule.old + ending, rule.new + suffixes)


class _AffixPlan(NamedTuple):
    """Several entries, as affixes of the substring of the lemma that none of them changes."""

    head: int
    tail: int
    affixes: list[tuple[str, str] | None]
    suffixes: list[str]  # empty unless every entry is a plain suffix
    may_compose: bool


class Realizer:
    def __init__(
        self, state: StateDict, cells: Sequence[Tagset], order: Order, table: GlueTable
    ) -> None:
        self._entries, self._segments = state["entries"], state["segments"]
        self._cells, self._order = cells, order
        self._table = table

    @cached_method()
    def get_arranged(self, entry: int) -> ArrangedEntry | None:
        cell, exponent = self._entries[entry]
        if exponent is None:
            return None
        segments_id, slot, old_head, new_head, old_tail, new_tail = exponent
        segments = self._order.arrange(segments_from_json(self._segments[segments_id]))
        before, after = join_affixes(segments)
        edit = Edit(old_head, before + new_head, old_tail, new_tail + after)
        return ArrangedEntry(segments, convert_to_tags(segments, self._cells[cell]), edit, slot)

    def get_slot(self, entry: int) -> int:
        return exponent[1] if (exponent := self._entries[entry][1]) else NO_SLOT

    def get_fixed_suffix(self, entry: int) -> str:
        """Return a suffix, possibly empty, of every form of `entry`."""
        suffix = arranged.edit.new_tail if (arranged := self.get_arranged(entry)) else ""
        return "" if _may_compose(suffix) else suffix

    def get_rules(self, slot: int, lemma: str, stems: Stems = NO_STEMS) -> Rules:
        return stems.get(slot) or self._table.get_rules(slot, lemma)

    def list_options(
        self, lemma: str, entry: int, stems: Stems = NO_STEMS
    ) -> list[tuple[str | None, Rule]]:
        """Return the entry's form under each stem rule, most probable first."""
        if (arranged := self.get_arranged(entry)) is None:
            return [(None, UNCHANGED[0])]
        rules = self.get_rules(arranged.slot, lemma, stems)
        return [(nfc(arranged.apply_rule(rule).apply(lemma)), rule) for rule in rules]

    def realize_forms(
        self, lemma: str, entries: tuple[int, ...], stems: Stems
    ) -> tuple[list[str | None], float]:
        """Return each entry's best form, and the minimum probability of the stem rules used."""
        get_rules = self._table.get_rules
        rules = [
            (stems.get(slot) or get_rules(slot, lemma))[0] for slot in self.list_slots(entries)
        ]
        plan = self._get_plan(entries, *[rule[:2] for rule in rules])
        core = lemma[plan.head : len(lemma) - plan.tail]
        if plan.suffixes:  # the hot path
            forms: list[str | None] = [*map(core.__add__, plan.suffixes)]
        else:
            forms = [pair and core.join(pair) for pair in plan.affixes]
        if plan.may_compose or (not plan.suffixes and _may_compose(core)):
            forms = [form and nfc(form) for form in forms]
        return forms, min([rule.probability for rule in rules], default=1.0)

    @cached_method(1 << 13)
    def list_slots(self, entries: tuple[int, ...]) -> list[int]:
        return sorted({*map(self.get_slot, entries)} - {NO_SLOT})

    @cached_method(1 << 13)
    def _get_plan(self, entries: tuple[int, ...], *changes: tuple[str, str]) -> _AffixPlan:
        rules = {
            slot: Rule(*change, 1)
            for slot, change in zip(self.list_slots(entries), changes, strict=True)
        }
        edits = [
            arranged and arranged.apply_rule(rules.get(arranged.slot, UNCHANGED[0]))
            for arranged in map(self.get_arranged, entries)
        ]
        head = max((edit.old_head for edit in edits if edit), key=len, default="")
        tail = max((edit.old_tail for edit in edits if edit), key=len, default="")
        affixes = [
            edit
            and (
                edit.new_head + head.removeprefix(edit.old_head),
                tail.removesuffix(edit.old_tail) + edit.new_tail,
            )
            for edit in edits
        ]
        suffixes = [pair[1] for pair in affixes if pair and not pair[0]]
        may_compose = any(_may_compose(text) for pair in affixes for text in pair or () if text)
        is_plain = len(suffixes) == len(affixes)
        return _AffixPlan(len(head), len(tail), affixes, suffixes if is_plain else [], may_compose)


def reweight_rules(rules: Rules, weights: Sequence[float]) -> Rules:
    """Multiply the rules' probabilities by `weights`, normalize, and sort."""
    probabilities = [rule.probability * weight for rule, weight in zip(rules, weights, strict=True)]
    total = sum(probabilities)
    normalized = (
        Rule(old, new, p / total) for (old, new, _), p in zip(rules, probabilities, strict=True)
    )
    return sorted(normalized, key=lambda rule: -rule.probability)


def _may_compose(text: str) -> bool:
    """Whether NFC might fuse the text with what precedes it, or change it once it is joined."""
    return nfc(text) != text or (text != "" and category(text[0]) in ("Mn", "Mc", "Lo"))
