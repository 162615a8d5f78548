"""Compiling a lexicon into the form index, the affix table and the frequency probes."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import chain, groupby, pairwise
from operator import itemgetter
from typing import Any

import numpy as np

from segmorph.core.alignment import Edit
from segmorph.core.analysis_rules import STEM, AnalysisRules, FormPattern
from segmorph.core.system import StateDict
from segmorph.core.tags import Tagset, format_tags, get_part_of_speech
from segmorph.core.words import lower
from segmorph.inflector.analysis.affix_parser import compile_inventory
from segmorph.inflector.analysis.cell_weights import CellWeights, build_cell_weights
from segmorph.inflector.analysis.form_index import ONSET_LENGTH, Rewrite
from segmorph.inflector.analysis.frequency import compile_probes
from segmorph.inflector.analysis.guesser import AffixRule, compile_affix_table
from segmorph.inflector.lexicon import NO_FORM, Lexicon, TableHeader
from segmorph.inflector.storage.records import Interner, build_trie, pack_integers, pack_records

# Tuned on the dev sets of ces-nouns and of the Czech, Slovak and Turkish treebanks.
LATER_VARIANT_WEIGHT = 0.3
LATER_HOMOGRAPH_WEIGHT = 0.5
MAX_DERIVED_WEIGHT = 3.0  # relative to the form that it is built on
UNSEEN_CELL_WEIGHT = 0.5  # of all the cells that a table lacks
PLURAL_NAME_WEIGHT = 0.1
MIN_CAPITALIZED_SHARE = 0.8
ONSET_SMOOTHING = 20.0  # pseudo-count
MIN_ONSET_RATIO, MAX_ONSET_RATIO = 1.3, 5.0
CITATION_ENDING_COUNT = 8
MIN_DENSE_COVERAGE = 0.5  # share of the words that have the cell of an average row

_Affixes = tuple[str, str]  # before and after the stem


def compile_analysis(
    lexicon: Lexicon, language: AnalysisRules, cell_counts: Mapping[str, int] | None, dotless: bool
) -> StateDict:
    """Return the model file's `analysis` section.

    Args:
        lexicon: The training forms.
        language: Adds the derived forms, and says which words the guesser may learn from.
        cell_counts: A treebank's token counts by tags, if there are any.
        dotless: Whether the language has ı, so that I is not the capital of i.
    """
    tables = sorted(_group_lemmas(lexicon, dotless).items(), key=lambda item: item[0].table_id)
    compiler = _RuleCompiler(lexicon, language, build_cell_weights(cell_counts), dotless)
    capitalizes_nouns = _has_capitalized_nouns(tables)
    for header, groups in tables:
        compiler.add_table(header, groups, 1 if capitalizes_nouns else PLURAL_NAME_WEIGHT)
    slots = {
        slot[::2]: None for header, _ in tables for slot in lexicon.iterate_slots(header.table_id)
    }
    return {
        **compiler.compile_index(),
        **compile_affix_table(compiler.affix_rules),
        **compile_probes(compiler.probes),
        "segment_inventory": compile_inventory(
            (lexicon.cells[cell_id], segmentation)
            for cell_id, segments_id in slots
            if (segmentation := lexicon.get_segments(segments_id))
        ),
        "onset_ratios": _compute_onset_ratios(tables),
        "metadata": compiler.get_metadata() | {"capitalizes_nouns": capitalizes_nouns},
    }


def _group_lemmas(
    lexicon: Lexicon, dotless: bool
) -> dict[TableHeader, dict[tuple[bool | str, int], list[str]]]:
    """Group each table's lower-cased lemmas by letter case and by rank among homographs.

    The letter case is whether the lemma is capitalised, or the lemma itself if it is like *iPhone*.
    """
    groups: dict[TableHeader, dict[Any, list[str]]] = defaultdict(lambda: defaultdict(list))
    for lemma in sorted(lexicon.lemmas):
        lowercase, headers = lower(lemma, dotless), lexicon.get_tables(lemma)
        is_regular = lemma in (lowercase, lowercase[:1].upper() + lowercase[1:])
        letter_case = lemma != lowercase if is_regular else lemma
        for index, header in enumerate(headers):
            rank = sum(earlier.pos == header.pos for earlier in headers[:index])
            groups[header][letter_case, rank].append(lowercase)
    return groups


def _has_capitalized_nouns(tables: Sequence[tuple[TableHeader, Mapping[Any, list[str]]]]) -> bool:
    """Return whether a capital marks a noun, as in German, rather than a name."""
    counts = Counter[bool]()
    for header, groups in tables:
        for (letter_case, _), lemmas in groups.items() if header.pos in ("N", "NOUN") else ():
            counts[bool(letter_case)] += len(lemmas)
    return counts[True] > MIN_CAPITALIZED_SHARE * counts.total()


def _compute_onset_ratios(
    tables: Sequence[tuple[TableHeader, Mapping[Any, list[str]]]],
) -> list[tuple[str, str, str, float]]:
    """List P(hints | onset, pos) / P(hints | pos) where it is far from 1: prefixes mark aspect."""
    counts: dict[tuple[str, str], Counter[Tagset]] = defaultdict(Counter)
    for (pos, hints, _), groups in tables:
        for lemma in chain.from_iterable(groups.values()):
            for onset in {lemma[:length] for length in range(ONSET_LENGTH + 1)}:
                counts[onset, pos][hints] += 1
    probabilities, ratios = dict[tuple[str, str, Tagset], float](), []
    for onset, pos in sorted(counts):  # each onset backs off to the one that is a letter shorter
        for hints, count in counts["", pos].items():
            prior = count / counts["", pos].total()
            smoothed = ONSET_SMOOTHING * probabilities.get((onset[:-1], pos, hints), prior)
            probability = probabilities[onset, pos, hints] = (
                counts[onset, pos][hints] + smoothed
            ) / (counts[onset, pos].total() + ONSET_SMOOTHING)
            ratio = max(probability / prior, 1 / MAX_ONSET_RATIO)
            if len(onset) == ONSET_LENGTH and not 1 / MIN_ONSET_RATIO < ratio < MIN_ONSET_RATIO:
                ratios.append(
                    (onset, pos, format_tags(hints), round(min(ratio, MAX_ONSET_RATIO), 2))
                )
    return ratios


class _RuleCompiler:
    def __init__(
        self, lexicon: Lexicon, language: AnalysisRules, cell_weights: CellWeights, dotless: bool
    ) -> None:
        self._lexicon, self._language, self._get_cell_weight = lexicon, language, cell_weights
        self._edits = [
            Edit(*(lower(text, dotless) for text in edit)) for edit in lexicon.edits.decode_all()
        ]
        self._rewrite_ids, self._tagging_ids = Interner[Rewrite](), Interner[tuple[Any, ...]]()
        self._rules, self._weights = array("i"), array("f")
        self._rule_forms: list[tuple[list[str], _Affixes]] = []  # by rule id: stems, and affixes
        self._citation_endings: dict[str, Counter[str]] = defaultdict(Counter)
        self._cell_counts: Counter[int] = Counter()  # words by cell id
        self._word_counts: Counter[str] = Counter()  # by part of speech
        self._list_forms = cache(partial(_list_forms, language, cell_weights))
        self.affix_rules: list[AffixRule] = []
        self.probes: list[dict[Edit, float]] = []  # by table id

    def add_table(
        self,
        header: TableHeader,
        groups: Mapping[tuple[bool | str, int], list[str]],
        plural_name_weight: float,
    ) -> None:
        word_count = sum(map(len, groups.values()))
        self._word_counts[header.pos] += word_count
        cells_by_rule: dict[tuple[Any, ...], dict[Tagset, float]] = defaultdict(dict)
        probes: dict[Edit, float] = defaultdict(float)
        for cell_id, slots in groupby(self._lexicon.iterate_slots(header.table_id), itemgetter(0)):
            self._cell_counts[cell_id] += word_count
            cell = self._lexicon.cells[cell_id]
            edits = [self._edits[edit_id] for _, edit_id, _ in slots if edit_id != NO_FORM]
            for rank, edit in enumerate(edits):
                self._citation_endings[header.pos][edit.old_tail] += 1
                if not rank and " " not in edit.new_head + edit.new_tail:
                    probes[edit] += self._get_cell_weight(cell)
                for key, form_cell, weight in self._list_forms(header.hints, cell, edit):
                    weight *= LATER_VARIANT_WEIGHT if rank else 1
                    cells_by_rule[key].setdefault(form_cell, weight)
        self.probes.append(probes)
        for (letter_case, rank), lemmas in groups.items():
            scale = LATER_HOMOGRAPH_WEIGHT**rank / (sum(probes.values()) + UNSEEN_CELL_WEIGHT)
            has_singular = letter_case and any(
                "SG" in c for cells in cells_by_rule.values() for c in cells
            )
            scales = scale, scale * (plural_name_weight if has_singular else 1)
            self._add_rules(header.table_id, cells_by_rule, letter_case, lemmas, *scales)

    def _add_rules(
        self,
        table_id: int,
        cells_by_rule: Mapping[tuple[Any, ...], Mapping[Tagset, float]],
        letter_case: bool | str,
        lemmas: list[str],
        scale: float,
        plural_scale: float,
    ) -> None:
        stems_by_affixes: dict[_Affixes, list[str]] = {}
        open_classes = self._language.open_classes
        for (base, lemma, form, hints, pos, is_stored), cells in cells_by_rule.items():
            if letter_case and lemma != base:
                continue
            cells = {c: w * (plural_scale if "PL" in c else scale) for c, w in cells.items()}
            if (stems := stems_by_affixes.get(base)) is None:
                start, end = len(base[0]), -len(base[1]) or None
                stems = stems_by_affixes[base] = [text[start:end] for text in lemmas]
            total = sum(cells.values())
            shares = tuple((cell, round(weight / total, 6)) for cell, weight in cells.items())
            rewrite_id = self._intern_rewrite(lemma, form, letter_case)
            tagging_id = self._tagging_ids[hints, shares, is_stored]
            base_rewrite_id = self._intern_rewrite(base, form, letter_case)
            if isinstance(letter_case, bool) and (open_classes is None or pos in open_classes):
                key = rewrite_id, form, hints, frozenset(cells)
                self.affix_rules.append(
                    AffixRule(len(self._weights), key, form[0], form[1], stems, total, letter_case)
                )
            self._rules.extend((rewrite_id, base_rewrite_id, table_id, tagging_id))
            self._weights.append(total)
            self._rule_forms.append((stems, form))

    def _intern_rewrite(self, lemma: _Affixes, form: _Affixes, letter_case: bool | str) -> int:
        if isinstance(letter_case, str):
            return self._rewrite_ids[letter_case, 0, 0, "", False]
        start, end = len(form[0]), -len(form[1]) or None
        return self._rewrite_ids[lemma[0], start, end, lemma[1], letter_case]

    def _iterate_forms(self) -> Iterator[str]:
        return chain.from_iterable(
            [f"{head}{stem}{tail}".replace("ς", "σ") for stem in stems]
            for stems, (head, tail) in self._rule_forms
        )

    def compile_index(self) -> StateDict:
        trie = build_trie(self._iterate_forms())
        key_ids = np.fromiter(map(trie.key_id, self._iterate_forms()), np.int32)
        form_counts = [len(stems) for stems, _ in self._rule_forms]
        rule_ids = np.arange(len(form_counts), dtype=np.int32).repeat(form_counts)
        values = np.empty(len(trie), np.int32)
        values[key_ids] = rule_ids

        rule_counts = np.bincount(key_ids, minlength=len(trie))
        is_ambiguous = rule_counts[key_ids] > 1
        grouped = rule_ids[is_ambiguous][key_ids[is_ambiguous].argsort(kind="stable")].tolist()
        rule_lists, offsets, ambiguous_values = array("i"), dict[tuple[int, ...], int](), []
        for start, end in pairwise([0, *rule_counts[rule_counts > 1].cumsum().tolist()]):
            if (rule_list := tuple(grouped[start:end])) not in offsets:
                offsets[rule_list] = len(rule_lists)
                rule_lists.extend((len(rule_list), *rule_list))
            ambiguous_values.append(~offsets[rule_list])
        values[rule_counts > 1] = ambiguous_values
        return {
            "form_trie": trie.tobytes(),
            "form_values": values.tobytes(),
            "rule_lists": pack_integers(rule_lists),
            "rules": self._rules.tobytes(),
            "rule_weights": self._weights.tobytes(),
            "rewrites": pack_records(self._rewrite_ids),
            "taggings": pack_records(
                (format_tags(hints), [(format_tags(cell), share) for cell, share in shares], flag)
                for hints, shares, flag in self._tagging_ids
            ),
        }

    def _find_max_prefix_length(self) -> int:
        """A new combination of prefixes may be longer than any in training, if those are common."""
        lengths = sorted(len(head) for _, (head, _) in self._rule_forms)
        return 2 * lengths[len(lengths) * 95 // 100]

    def get_metadata(self) -> dict[str, Any]:
        covered = total = 0.0
        for cell_id, word_count in self._cell_counts.items():
            cell = self._lexicon.cells[cell_id]
            covered += word_count * word_count
            total += word_count * self._word_counts[get_part_of_speech(cell)]
        return {
            "is_dense": covered >= MIN_DENSE_COVERAGE * total,
            "max_prefix_length": self._find_max_prefix_length(),
            "citation_endings": {
                pos: [*dict.fromkeys(["", *dict(counts.most_common(CITATION_ENDING_COUNT))])]
                for pos, counts in self._citation_endings.items()
            },
        }


def _list_forms(
    language: AnalysisRules, get_cell_weight: CellWeights, hints: Tagset, cell: Tagset, edit: Edit
) -> list[tuple[tuple[Any, ...], Tagset, float]]:
    """Return the rule key, cell and weight of a stored form and of each form derived from it."""
    base, form = (edit.old_head, edit.old_tail), (edit.new_head, edit.new_tail)
    weight = get_cell_weight(cell)
    forms = [((base, base, form, hints, get_part_of_speech(cell), True), cell, weight)]
    for derived in language.derive_forms(
        FormPattern(STEM.join(base), hints, cell, STEM.join(form))
    ):
        lemma, affixes = derived.lemma.partition(STEM)[::2], derived.form.partition(STEM)[::2]
        key = base, lemma, affixes, derived.hints, get_part_of_speech(derived.cell), False
        derived_weight = min(MAX_DERIVED_WEIGHT * weight, get_cell_weight(derived.cell))
        forms.append((key, derived.cell, derived_weight))
    return forms
