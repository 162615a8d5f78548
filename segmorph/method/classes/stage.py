"""The pipeline stage that predicts forms by inflection class."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from math import exp
from typing import TYPE_CHECKING, NamedTuple, Self

from segmorph.core.system import WORD_LIST_SUFFIX, Candidate, Query, StateDict, Word
from segmorph.core.tags import Tagset, get_part_of_speech
from segmorph.method.classes.model import ClassDecision, ClassModel
from segmorph.method.classes.realization import NO_STEMS, Realizer, reweight_rules
from segmorph.method.classes.word_list_scoring import WeightedWordList
from segmorph.method.order import Order
from segmorph.method.segment.spelling import Alphabet

if TYPE_CHECKING:
    from segmorph.method.glue.transducer import Transducer

# Tuned on the dev set of ces-nouns.
MIN_STEM_PROBABILITY = 0.55  # below this, the transducer rescores the stem rules
TRANSDUCER_WEIGHT = 0.5  # of its log-probability, relative to the glue table's
MIN_PROBABILITY = 0.005  # of an alternative form


class ClassAnswer(NamedTuple):
    candidates: list[Candidate]  # the selected class's form is first
    confidence: float  # the paradigm's confidence times the stem rule's probability


class ClassStage:
    def __init__(
        self,
        state: StateDict,
        alphabet: Alphabet,
        order: Order,
        get_transducer: "Callable[[], Transducer] | None" = None,
    ) -> None:
        self.state, self.alphabet, self.order = state, alphabet, order
        self._get_transducer = get_transducer
        self._models: dict[str, ClassModel | None] = {}
        self.word_list: WeightedWordList | None = None

    def using(self, word_list: WeightedWordList | None) -> Self:
        """Return a copy that shares the loaded models and rescores with `word_list`."""
        stage = copy(self)
        stage.word_list = word_list
        return stage

    def get_model(self, pos: str) -> ClassModel | None:
        if pos not in self._models:
            prefix = f"classes/{pos}/"
            names = [name for name in self.state if name.startswith(prefix)]
            state = {name.removeprefix(prefix): self.state[name] for name in names}
            self._models[pos] = ClassModel(state, self.alphabet, self.order) if state else None
        return self._models[pos]

    def predict(self, queries: Sequence[Query], top: int) -> list[ClassAnswer | None]:
        """Return each query's answer, or None if no applicable class has its cell."""
        by_pos: dict[str, dict[Word, list[int]]] = defaultdict(lambda: defaultdict(list))
        for index, (word, cell) in enumerate(queries):
            by_pos[get_part_of_speech(cell)][word].append(index)
        answers: list[ClassAnswer | None] = [None] * len(queries)
        for pos, by_word in by_pos.items():
            if not (model := self.get_model(pos)):
                continue
            words = list(by_word)
            requests = [
                (index, decision, row, _rank_entries(decision, row, queries[index].cell, top))
                for decision in model.predict(words, self.word_list)
                for row, word_index in enumerate(decision.word_indices)
                for index in by_word[words[word_index]]
                if queries[index].cell in decision.group.cell_columns
            ]
            self._rescore_stems(model, words, requests)
            for index, decision, row, entries in requests:
                lemma = queries[index].word.lemma
                answers[index] = answer = _build_answer(
                    model.realizer, lemma, decision, row, entries, top
                )
                if row in decision.without_word_list:
                    (previous_entries, stems) = decision.without_word_list[row]
                    best = answer.candidates[0]
                    entry = previous_entries[decision.group.cell_columns[queries[index].cell]]
                    if model.realizer.list_options(lemma, entry, stems)[0][0] != best.form:
                        answer.candidates[0] = best._replace(stage=best.stage + WORD_LIST_SUFFIX)
        return answers

    def _rescore_stems(
        self,
        model: ClassModel,
        words: Sequence[Word],
        requests: Sequence[tuple[int, ClassDecision, int, dict[int, float]]],
    ) -> None:
        """Rescore uncertain stem rules with the transducer, once per word and slot."""
        if self._get_transducer is None:
            return
        realizer, uncertain = model.realizer, {}
        for _, decision, row, entries in requests:
            word, stems = words[decision.word_indices[row]], decision.stems.get(row, NO_STEMS)
            for slot in map(realizer.get_slot, entries):
                rules = realizer.get_rules(slot, word.lemma, stems)
                if rules[0].probability < MIN_STEM_PROBABILITY:
                    uncertain[word, slot] = rules, decision.stems.setdefault(row, {})
        if not uncertain:
            return
        from segmorph.method.glue.actions import Source

        pairs = []
        for (word, slot), (rules, _) in uncertain.items():
            cell, arranged = model.get_slot_example(slot)
            source = Source(word.lemma, arranged.segments, cell | word.hints)
            pairs += [(source, arranged.apply_rule(rule).apply(word.lemma)) for rule in rules]
        scores = iter(self._get_transducer().score(pairs))
        for (_, slot), (rules, stems) in uncertain.items():
            rule_scores = [TRANSDUCER_WEIGHT * next(scores) for _ in rules]
            stems[slot] = reweight_rules(
                rules, [exp(score - max(rule_scores)) for score in rule_scores]
            )

    def predict_tables(
        self, words: Sequence[Word], cells: Sequence[Tagset], min_confidence: float
    ) -> Iterator[tuple[int, list[str | None]]]:
        """Yield (word index, forms) for words predicted with at least `min_confidence`."""
        if not (model := self.get_model(get_part_of_speech(cells[0]))):
            return
        min_stem_probability = MIN_STEM_PROBABILITY if self._get_transducer else 0
        uncertain_rows = []
        for decision in model.predict(words, self.word_list):
            group = decision.group
            if all(cell in group.cell_columns for cell in cells):
                columns = [group.cell_columns[cell] for cell in cells]
                chosen = decision.chosen[:, columns]
                rows = zip(decision.word_indices, group.entries.take(chosen).tolist(), strict=True)
                confidences = decision.confidence.tolist()
                for row, (word_index, entries) in enumerate(rows):
                    forms, stem_probability = decision.tables.get(row, ([], -1))
                    if stem_probability >= max(
                        min_stem_probability, min_confidence / (confidences[row] or 1)
                    ):
                        forms = [forms[column] for column in columns]
                    else:  # the least certain stem may be in a cell that was not asked for
                        stems = decision.stems.get(row, NO_STEMS)
                        forms, stem_probability = model.realizer.realize_forms(
                            words[word_index].lemma, (*entries,), stems
                        )
                    if stem_probability < min_stem_probability:
                        uncertain_rows.append((word_index, decision, row, entries))
                    elif confidences[row] * stem_probability >= min_confidence:
                        yield word_index, forms
        self._rescore_stems(
            model,
            words,
            [(*uncertain[:3], dict.fromkeys(uncertain[3], 1.0)) for uncertain in uncertain_rows],
        )
        for word_index, decision, row, entries in uncertain_rows:
            stems = decision.stems[row]
            forms, stem_probability = model.realizer.realize_forms(
                words[word_index].lemma, (*entries,), stems
            )
            if decision.confidence[row] * stem_probability >= min_confidence:
                yield word_index, forms

    def guess_hints(self, word: Word, pos: str) -> dict[Tagset, float]:
        probabilities: dict[Tagset, float] = defaultdict(float)
        model = self.get_model(pos)
        for decision in model.predict([word], self.word_list) if model else ():
            posterior = decision.posterior[0].tolist()
            for hints, probability in zip(decision.group.hints, posterior, strict=True):
                probabilities[hints] += probability
        return probabilities


def _rank_entries(decision: ClassDecision, row: int, cell: Tagset, top: int) -> dict[int, float]:
    """Return the probabilities of the cell's `top` entries, the chosen one first."""
    group, probabilities = decision.group, decision.probability[row]
    columns = [decision.chosen.item(row, group.cell_columns[cell])]
    if top > 1:
        others = [
            column
            for column in group.get_entry_columns(cell)
            if column != columns[0] and probabilities[column] > MIN_PROBABILITY
        ]
        columns += sorted(others, key=lambda column: -probabilities[column])[: top - 1]
    return {group.entries.item(column): probabilities.item(column) for column in columns}


def _build_answer(
    realizer: Realizer,
    lemma: str,
    decision: ClassDecision,
    row: int,
    entries: dict[int, float],
    top: int,
) -> ClassAnswer:
    stems, by_form = decision.stems.get(row, NO_STEMS), dict[str | None, Candidate]()
    confidence = decision.confidence.item(row)
    for entry, probability in entries.items():
        arranged = realizer.get_arranged(entry)
        for form, rule in realizer.list_options(lemma, entry, stems)[:top]:
            if not by_form:
                confidence *= rule.probability
            elif probability * rule.probability <= MIN_PROBABILITY:
                break
            segments = arranged and arranged.labelled
            by_form.setdefault(
                form, Candidate(form, probability * rule.probability, segments, "class")
            )
    first, *others = by_form.values()
    others.sort(key=lambda candidate: -candidate.probability)
    return ClassAnswer([first, *others[: top - 1]], confidence)
