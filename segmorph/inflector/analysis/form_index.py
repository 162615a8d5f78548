"""The form index: a trie from each stored or derived form to the rules that analyse it."""

from collections.abc import Sequence
from itertools import repeat
from typing import TYPE_CHECKING, Any, NamedTuple

from segmorph.core.system import StateDict
from segmorph.core.tags import Tagset, get_part_of_speech, parse_tags
from segmorph.inflector.storage.records import MappedTrie, RecordTable, view_integers

if TYPE_CHECKING:
    from segmorph.inflector.analysis.guesser import Integers

ONSET_LENGTH = 2  # a lemma's first letters, which are evidence of its inherent tags
RULE_FIELDS = 4  # lemma rewrite id, base lemma rewrite id, table id, tagging id

# Gives the lemma ``head + form[start:end] + tail``, with a capital if the flag is set.
Rewrite = tuple[str, int, int | None, str, bool]


class Tagging(NamedTuple):
    """The cells of one word that have the same form."""

    pos: str
    hints: Tagset
    cells: tuple[tuple[Tagset, float], ...]  # each with its share; they sum to 1
    is_stored: bool  # as opposed to derived


class FormIndex:
    """A *rule* analyses one form of every word that has one table of the lexicon.

    It has a rewrite to the lemma; a rewrite to the base lemma, whose table it is, which differs
    for some derived forms; a `Tagging`; and a weight, the form's share of the base lemma's tokens.
    """

    def __init__(self, parts: StateDict) -> None:
        self._trie = MappedTrie(parts["form_trie"])
        # By the trie's key id: a rule id, or the complement of an offset into `_rule_lists`.
        self._values = view_integers(parts["form_values"])
        self._rule_lists = view_integers(parts["rule_lists"])  # each is a length, then rule ids
        rules = self._rules = view_integers(parts["rules"])
        self.rewrite_ids, self.tagging_ids = rules[::RULE_FIELDS], rules[3::RULE_FIELDS]
        self.weights = memoryview(parts["rule_weights"]).cast("f")
        self.rewrites: RecordTable[Rewrite] = RecordTable(parts["rewrites"], tuple)
        self.taggings = RecordTable(parts["taggings"], _decode_tagging)

    def find_rules(self, lowercase_form: str) -> Sequence[int]:
        # Lower-casing gives a final sigma by context, so the keys have none.
        if (key_id := self._trie.get(lowercase_form.replace("ς", "σ"))) is None:
            return ()
        if (value := self._values[key_id]) >= 0:
            return (value,)
        return self._rule_lists[~value + 1 : ~value + 1 + self._rule_lists[~value]]

    def find_all_rules(self, lowercase_forms: Sequence[str]) -> "tuple[Integers, Integers]":
        """Return the form index and the rule id of every match, in the order of the forms."""
        import numpy as np

        keys = map(str.replace, lowercase_forms, repeat("ς"), repeat("σ"))
        key_ids = np.fromiter(map(self._trie.get, keys, repeat(-1)), np.intp, len(lowercase_forms))
        rows = np.flatnonzero(key_ids >= 0)
        values, rule_lists = np.asarray(self._values)[key_ids[rows]], np.asarray(self._rule_lists)
        counts = np.ones(len(rows), np.intp)
        counts[values < 0] = rule_lists[~values[values < 0]]
        rule_ids = values.repeat(counts)
        ranks = np.arange(len(rule_ids)) - (counts.cumsum() - counts).repeat(counts)
        rule_ids[rule_ids < 0] = rule_lists[(~rule_ids + 1 + ranks)[rule_ids < 0]]
        return rows.repeat(counts), rule_ids

    def apply_rewrites(
        self,
        rewrite_ids: "Integers",
        lowercase_forms: Sequence[str],
        rows: "Integers",
        may_capitalize: bool = True,
    ) -> list[str]:
        """Return the lemma that each rewrite gives for the form in the corresponding row."""
        rewrites = map(self.rewrites.__getitem__, rewrite_ids.tolist())
        forms = map(lowercase_forms.__getitem__, rows.tolist())
        return [
            (lemma := f"{head}{form[start:end]}{tail}")[:1].upper() + lemma[1:]
            if is_capitalized and may_capitalize
            else f"{head}{form[start:end]}{tail}"
            for (head, start, end, tail, is_capitalized), form in zip(rewrites, forms, strict=True)
        ]

    def get_rules(self, rule_ids: "Integers") -> "Integers":
        """Return one row for each field of these rules."""
        import numpy as np

        return np.asarray(self._rules).reshape(-1, RULE_FIELDS).take(rule_ids, axis=0).T

    def apply_rewrite(self, rewrite_id: int, lowercase_form: str) -> str:
        head, start, end, tail, is_capitalized = self.rewrites[rewrite_id]
        lemma = head + lowercase_form[start:end] + tail
        return lemma[:1].upper() + lemma[1:] if is_capitalized else lemma

    def get_tagging(self, rule_id: int) -> Tagging:
        return self.taggings[self.tagging_ids[rule_id]]


def _decode_tagging(stored: list[Any]) -> Tagging:
    hints, weighted_tags, is_stored = stored
    cells = tuple((parse_tags(tags), share) for tags, share in weighted_tags)
    return Tagging(get_part_of_speech(cells[0][0]), parse_tags(hints), cells, is_stored)
