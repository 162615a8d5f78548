"""The inflection-class model: predicts a lemma's class and each cell's entry. NumPy only."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segmorph.core.caching import cached_method
from segmorph.core.system import StateDict, Word
from segmorph.core.tags import Tagset
from segmorph.core.wordlist import WordList
from segmorph.method.classes import word_list_scoring
from segmorph.method.classes.group import WRONG_FORM_COST, ClassGroup, Floats
from segmorph.method.classes.hypotheses import HypothesisGenerator
from segmorph.method.classes.inventory import ClassInventory
from segmorph.method.classes.realization import NO_STEMS, ArrangedEntry, Stems
from segmorph.method.classes.word_list_scoring import WeightedWordList
from segmorph.method.features import find_hashes, hash_lemma_features
from segmorph.method.glue.table import Rules
from segmorph.method.order import Order
from segmorph.method.segment.atoms import get_atoms
from segmorph.method.segment.spelling import Alphabet

# Tuned on the dev set of ces-nouns.
CLASS_PRIOR_WEIGHT = 0.05  # of a class's log-probability, relative to its expected errors
SELECTED_CLASS_BONUS = 0.6  # another class's form must be this much more probable
FIRST_VARIANT_BONUS = 0.1
FREQUENT_VARIANT_BONUS = 0.3  # for the variant that is more frequent in the word list
MIN_MISSING_PROBABILITY = 0.85  # to predict that a form does not exist
_BATCH_SIZE = 256  # words; keeps the arrays in the CPU cache


class ClassDecision(NamedTuple):
    """The predictions for several words of one `ClassGroup`."""

    group: ClassGroup
    word_indices: list[int]  # indices into the request's words
    posterior: Floats  # (words, classes)
    probability: Floats  # (words, entries): that the entry is a correct form of its cell
    chosen: NDArray[np.intp]  # (words, cells): entries
    confidence: Floats  # (words,): the expected share of correct forms
    stems: dict[int, dict[int, Rules]]  # by row: overrides of the glue table's rules
    scores: Floats  # (words, classes): the unnormalized log posterior
    without_word_list: dict[int, tuple[list[int], Stems]]  # by row: the previous entries and stems
    tables: dict[int, tuple[list[str | None], float]]  # by row: cached realizer output


class AttestedRows(NamedTuple):
    """The rows of one `ClassDecision` whose lemma or forms are in the word list."""

    decision: int
    rows: Sequence[int]
    lemmas: Sequence[str]
    stems: Sequence[Stems]
    chosen: Sequence[list[int]]  # entries
    classes: Sequence[list[int]]  # the top class ids of each row
    members: NDArray[np.intp]  # the same, concatenated, as indices within the group
    priors: Floats  # the scores of `members`


class ClassModel:
    """Predicts the inflection classes of one part of speech."""

    def __init__(self, state: StateDict, alphabet: Alphabet, order: Order) -> None:
        self.alphabet = alphabet
        self.inventory = ClassInventory(state, alphabet, order)
        self.realizer = self.inventory.realizer
        self._feature_vectors = state["feature_vectors"].astype(np.float32)
        self._feature_hashes = state["features"]
        self._neighbor_weights = state["rhyme_weights"]
        self._by_edges: dict[tuple[str, str], list[int]] = defaultdict(list)
        for class_id, (head, _, tail, _) in enumerate(state["edges"]):
            self._by_edges[head, tail].append(class_id)
        self._heads = tuple(sorted({head for head, _ in self._by_edges if head}, key=len)[::-1])
        self._tails = {tail for _, tail in self._by_edges}
        self._endings = {tail[start:] for tail in self._tails for start in range(len(tail))}
        self.hypothesis_generator = HypothesisGenerator(self.inventory)

    @cached_method()
    def get_slot_example(self, slot: int) -> tuple[Tagset, ArrangedEntry]:
        """Return the cell (in atoms) and the first entry in `slot` of the largest class."""
        inventory, get_slot = self.inventory, self.realizer.get_slot
        entry = next(entry for entry in inventory.tables.tolist() if get_slot(entry) == slot)
        cell = inventory.cells[inventory.cell_ids[entry]]
        arranged = self.realizer.get_arranged(entry)
        assert arranged is not None
        return get_atoms(cell, cell), arranged

    def predict(
        self, words: Sequence[Word], word_list: WeightedWordList | None = None
    ) -> Iterator[ClassDecision]:
        """Yield predictions for the words that at least one class applies to."""
        groups: dict[tuple[str, str], list[int]] = defaultdict(list)
        for index, word in enumerate(words):
            groups[self._match_edges(word.lemma)].append(index)
        chunk: list[tuple[ClassGroup, list[int]]] = []
        size = 0
        for edges, indices in groups.items():
            if not (group := self._get_group(*edges)):
                continue
            for start in range(0, len(indices), _BATCH_SIZE):
                chunk.append((group, indices[start : start + _BATCH_SIZE]))
                if (size := size + len(chunk[-1][1])) >= _BATCH_SIZE:
                    yield from self._predict_batch(chunk, words, word_list)
                    chunk, size = [], 0
        if chunk:
            yield from self._predict_batch(chunk, words, word_list)

    def _match_edges(self, lemma: str) -> tuple[str, str]:
        """Return the longest rewritten prefix and suffix that leave a non-empty stem."""
        tail = ""
        for start in range(len(lemma) - 1, 0, -1):
            if (ending := lemma[start:]) not in self._endings:
                break
            if ending in self._tails:
                tail = ending
        if not lemma.startswith(self._heads):
            return "", tail
        return next(filter(lemma.removesuffix(tail)[:-1].startswith, self._heads), ""), tail

    @cached_method(1024)
    def _get_group(self, head: str, tail: str) -> ClassGroup | None:
        fits = np.zeros(len(self.inventory.hints), bool)
        for end, start in product(range(len(head) + 1), range(len(tail) + 1)):
            fits[self._by_edges.get((head[:end], tail[start:]), [])] = True
        return ClassGroup(self.inventory, fits, tail) if fits.any() else None

    def _predict_batch(
        self,
        chunk: Sequence[tuple[ClassGroup, list[int]]],
        words: Sequence[Word],
        word_list: WeightedWordList | None,
    ) -> list[ClassDecision]:
        """Featurize all words at once, since most groups are small, then score by group."""
        lemmas = [words[index].lemma for _, indices in chunk for index in indices]
        hashes = hash_lemma_features(lemmas, self.alphabet)
        feature_ids = find_hashes(self._feature_hashes, hashes) + 1  # row 0 is all zeros
        vectors = np.add.reduce(self._feature_vectors.take(feature_ids.T, axis=0))
        neighbor_classes, kinds, shares = self.inventory.neighbors.find(lemmas)
        bonuses = self._neighbor_weights.take(kinds) * shares
        end, decisions = 0, []
        for group, indices in chunk:
            span = slice(end, end := end + len(indices))
            width = len(group.class_ids) + 1
            # Inapplicable classes share the last column.
            positions = group.class_columns.take(neighbor_classes[span])
            positions += np.arange(0, len(indices) * width, width)[:, None]
            scores = np.zeros((len(indices), width), np.float32)
            np.add.at(scores.ravel(), positions.ravel(), bonuses[span].ravel())
            scores = scores[:, :-1] + vectors[span] @ group.vectors + group.get_biases(lemmas[span])
            group_words = [words[index] for index in indices]
            stems, unexplained = _apply_constraints(group, group_words, scores)
            decisions.append(_select_entries(group, indices, scores, stems, unexplained))
        return self._apply_word_list(decisions, words, word_list) if word_list else decisions

    def find_attested_rows(
        self, decisions: Sequence[ClassDecision], words: Sequence[Word], word_list: WordList
    ) -> list[AttestedRows]:
        """Return the rows with a lemma or form in `word_list`, and their top classes."""
        attested = []
        for decision_index, decision in enumerate(decisions):
            group, all_rows, forms, ends = decision.group, [], list[str](), [0]
            chosen = group.entries.take(decision.chosen).tolist()
            for row, word_index in enumerate(decision.word_indices):
                lemma, stems = words[word_index].lemma, decision.stems.get(row, NO_STEMS)
                all_rows.append((row, lemma, stems, chosen[row]))
                decision.tables[row] = table = self.realizer.realize_forms(
                    lemma, (*chosen[row],), stems
                )
                forms += filter(None, {lemma, *table[0]})
                ends.append(len(forms))
            log_frequencies = word_list.list_log_frequencies(forms)
            spans = zip(all_rows, pairwise(ends), strict=True)
            rows = [row_data for row_data, (start, end) in spans if any(log_frequencies[start:end])]
            if rows:
                scores = decision.scores[[row for row, *_ in rows]]
                class_count = min(word_list_scoring.MAX_CLASSES, scores.shape[1])
                best = np.argpartition(-scores, class_count - 1, axis=1)[:, :class_count]
                best.sort(axis=1)
                priors = np.take_along_axis(scores, best, axis=1)
                in_beam = priors > -word_list_scoring.BEAM_MARGIN
                class_ids = iter(group.class_ids[best[in_beam]].tolist())
                classes = [[*islice(class_ids, size)] for size in in_beam.sum(axis=1).tolist()]
                row_indices, lemmas, known, entries = zip(*rows, strict=True)
                attested.append(
                    AttestedRows(
                        decision_index,
                        row_indices,
                        lemmas,
                        known,
                        entries,
                        classes,
                        best[in_beam],
                        priors[in_beam],
                    )
                )
        return attested

    def _apply_word_list(
        self, decisions: list[ClassDecision], words: Sequence[Word], word_list: WeightedWordList
    ) -> list[ClassDecision]:
        if not (attested := self.find_attested_rows(decisions, words, word_list.words)):
            return decisions
        class_scores, updates = word_list_scoring.rescore_classes(
            self.hypothesis_generator,
            [lemma for subset in attested for lemma in subset.lemmas],
            [stems for subset in attested for stems in subset.stems],
            [class_ids for subset in attested for class_ids in subset.classes],
            np.concatenate([subset.priors for subset in attested]),
            word_list,
        )
        end, remaining = 0, iter(updates)
        for subset in attested:
            initial = decisions[subset.decision]
            row_scores = class_scores[end : (end := end + len(subset.priors))]
            group = initial.group
            scores = initial.scores
            stems = dict(initial.stems)
            frequent_variants = []
            rows, sizes = np.array(subset.rows), np.array([*map(len, subset.classes)])
            # Classes outside the beam stay at least BEAM_MARGIN below the best.
            best = np.maximum.reduceat(row_scores, sizes.cumsum() - sizes)
            scores[rows] += best[:, None] - word_list_scoring.BEAM_MARGIN
            scores[rows.repeat(sizes), subset.members] = row_scores
            for row, (stems[row], entries) in zip(subset.rows, remaining, strict=False):
                frequent_variants += [(row, group.entry_columns[entry]) for entry in entries]
            unexplained = np.flatnonzero(initial.confidence == 0).tolist()
            previous = dict(
                zip(subset.rows, zip(subset.chosen, subset.stems, strict=True), strict=True)
            )
            tables = {row: table for row, table in initial.tables.items() if row not in previous}
            decision = _select_entries(
                group, initial.word_indices, scores, stems, unexplained, frequent_variants
            )
            decisions[subset.decision] = decision._replace(
                without_word_list=previous, tables=tables
            )
        return decisions


def _apply_constraints(
    group: ClassGroup, words: Sequence[Word], scores: Floats
) -> tuple[dict[int, dict[int, Rules]], list[int]]:
    """Subtract the costs of hints and known forms from `scores`, in place.

    Returns:
        The stem rules that known forms imply, by row, and the rows that no class explains.
    """
    unexplained, stems = [], {}
    for row, word in enumerate(words):
        if word.hints:
            scores[row] -= group.get_hint_costs(word.hints)
        if word.known:
            costs, stems[row] = group.compute_known_form_costs(word)
            scores[row] -= costs
            if costs.min() >= WRONG_FORM_COST * max(1, len(word.known) / 4):
                unexplained.append(row)
    return stems, unexplained


def _select_entries(
    group: ClassGroup,
    word_indices: list[int],
    scores: Floats,
    stems: dict[int, dict[int, Rules]],
    unexplained: Sequence[int],
    frequent_variants: Sequence[tuple[int, int]] = (),
) -> ClassDecision:
    scores -= np.maximum.reduce(scores, axis=1, keepdims=True)
    posterior = np.exp(np.maximum(scores, -60))
    posterior /= np.add.reduce(posterior, axis=1, keepdims=True)

    # Minimum Bayes risk: select the class with the fewest expected errors, not the most probable.
    mass = posterior @ group.has_entry  # (words, entries)
    missing_mass = mass.take(group.missing, axis=1)
    mass[:, group.missing] = 0
    regret = group.max_by_cell(mass) @ group.error_costs
    regret -= mass @ group.is_first_variant.T
    selected_classes = (CLASS_PRIOR_WEIGHT * scores - regret).argmax(axis=1)

    cell_mass = posterior @ group.has_cell  # (words, cells)
    form_mass = np.maximum(posterior @ group.has_form, 1e-30)
    probability: Floats = np.divide(mass, form_mass.take(group.cell_ids, axis=1), out=mass)
    absent = missing_mass / cell_mass.take(group.cell_ids[group.missing], axis=1)
    probability[:, group.missing] = absent
    # Prefer the selected class's variants; in a cell that it lacks, the most probable entry wins.
    entry_scores = probability + SELECTED_CLASS_BONUS * group.has_entry.take(
        selected_classes, axis=0
    )
    entry_scores += FIRST_VARIANT_BONUS * group.is_first_variant.take(selected_classes, axis=0)
    for row, column in frequent_variants:
        entry_scores[row, column] += FREQUENT_VARIANT_BONUS
    entry_scores[:, group.missing] = np.where(absent > MIN_MISSING_PROBABILITY, 9, -1)
    chosen = group.argmax_by_cell(entry_scores)
    expected = np.add.reduce(
        probability[np.arange(len(word_indices))[:, None], chosen] * cell_mass, axis=1
    )
    confidence = expected / np.add.reduce(cell_mass, axis=1)
    for row in unexplained:
        confidence[row] = 0
    return ClassDecision(
        group, word_indices, posterior, probability, chosen, confidence, stems, scores, {}, {}
    )
