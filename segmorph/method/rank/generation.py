"""Generation of each query's candidate forms and their ranking features."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import exp, log
from typing import Any, NamedTuple, Self

import numpy as np

from segmorph.core.alignment import get_common_prefix_length, nfc
from segmorph.core.examples import Segmentation
from segmorph.core.segments import join_affixes
from segmorph.core.system import Query, StateDict, Word
from segmorph.core.tags import Tagset, format_tags, get_part_of_speech, parse_tags
from segmorph.method.compose import analogy
from segmorph.method.compose.allomorphs import AllomorphModel
from segmorph.method.compose.syncretism import SyncretismModel
from segmorph.method.glue.actions import Source
from segmorph.method.glue.transducer import Transducers
from segmorph.method.rank import known_form_consistency
from segmorph.method.rank.candidates import SOURCES, CandidateSet, Evidence
from segmorph.method.rank.edit_rules import EditRuleModel, Tables
from segmorph.method.rank.tag_classifier import TagClassifier
from segmorph.method.segment.atoms import get_atoms
from segmorph.method.segment.spelling import Alphabet

# Tuned on SIGMORPHON 2022 dev.
MIN_CELL_ROWS = 4  # a cell with fewer rows is also composed as if it were unseen
BEAM_WIDTH = 3  # of the classifiers, the transducers and the edit rules
MAX_ANALOGY_PLANS = 4
NEIGHBOR_COUNT = 2  # nearest cells whose segments or known form are candidates
DISTANCE_DECAY = 0.4  # of such a candidate's probability, per tag of distance
MAX_REWRITTEN_FORMS = 6  # known forms that are rewritten into the cell
MAX_KNOWN_FORMS = 150  # per word
MIN_PLAN_PROBABILITY = 0.02
MIN_PROBABILITY = {"rule": 0.03, "kin": 0.03, "syncretic": 0.05}
SMOOTHING_MASS = {"analogy": 0.02, "kin": 0.3, "syncretic": 0.1}  # added to the normalizer
MIN_TRANSDUCER_SCORE = -40.0  # in log-probability

NearestForms = list[tuple[float, Tagset, str]]  # a word's known forms, by their cells' distance


class Plan(NamedTuple):
    segments: Segmentation
    source: str
    probability: float


class CandidateGenerator:
    """Proposes and scores forms, given the transducers. Query cells are in atoms."""

    def __init__(
        self, allomorphs: AllomorphModel, tag_classifier: TagClassifier, tables: Tables
    ) -> None:
        self.allomorphs = allomorphs
        self.tag_classifier = tag_classifier
        self.edit_rules = EditRuleModel(tables)
        self.cells = analogy.CellIndex(Counter(cell for table in tables.values() for cell in table))
        self.syncretism = SyncretismModel(self.cells, self.edit_rules)

    def to_state_dict(self) -> dict[str, Any]:
        tables = {
            lemma: {format_tags(cell): form for cell, form in table.items()}
            for lemma, table in self.edit_rules.tables.items()
        }
        return {
            "precedents": tables,
            **self.allomorphs.to_state_dict(),
            **self.tag_classifier.to_state_dict(),
        }

    @classmethod
    def from_state_dict(cls, state: StateDict, alphabet: Alphabet) -> Self:
        tables = {
            lemma: {parse_tags(cell): form for cell, form in table.items()}
            for lemma, table in state["precedents"].items()
        }
        allomorphs = AllomorphModel.from_state_dict(state, alphabet)
        return cls(allomorphs, TagClassifier.from_state_dict(state, alphabet), tables)

    def collect_evidence(
        self,
        queries: Sequence[Query],
        transducers: Transducers,
        candidate_sets: Sequence[CandidateSet],
    ) -> list[Evidence]:
        """Extend `candidate_sets`, which may hold class candidates, and compute features."""
        unsegmented = [Source(word.lemma, None, cell | word.hints) for word, cell in queries]
        inputs, owners = [], []
        nearest_forms = _find_nearest_known_forms(queries)
        for query, nearest, glue_input, candidates in zip(
            queries, nearest_forms, unsegmented, candidate_sets, strict=True
        ):
            self._add_rewritten_forms(query, nearest, candidates)
            for segments, support in self._merge_equal_plans(query, candidates).items():
                inputs.append(glue_input._replace(segments=segments))
                owners.append((candidates, support))
        for glue_input, (candidates, support), outputs in zip(
            inputs, owners, transducers.forward.glue(inputs), strict=True
        ):
            for form, score in outputs:
                for source, probability in support.items():
                    candidates.add(form, source, probability * exp(score / 2), glue_input.segments)
        beams = [
            transducer.glue(unsegmented, BEAM_WIDTH) for transducer in transducers if transducer
        ]
        for beam in beams:
            for candidates, outputs in zip(candidate_sets, beam, strict=True):
                for form, score in outputs:
                    candidates.add(form, "transducer", exp(score))
        for query, candidates in zip(queries, candidate_sets, strict=True):
            candidates.prune()
            if not candidates or query.cell not in self.cells.sizes:
                candidates.add(query.word.lemma, "unchanged", 0)
        _score_without_segments(unsegmented, candidate_sets, transducers, beams)
        return [
            self._compute_evidence(*arguments)
            for arguments in zip(queries, nearest_forms, candidate_sets, strict=True)
        ]

    def list_plans(self, query: Query) -> list[Plan]:
        """Return the segmentations to glue."""
        (lemma, hints, _), cell = query
        plans = [
            Plan(segments, "segments", exp(score))
            for rank, (segments, score) in enumerate(
                self.allomorphs.predict(lemma, cell, hints, BEAM_WIDTH)
            )
            if rank == 0 or score > log(MIN_PLAN_PROBABILITY)
        ]
        if self.cells.sizes.get(cell, 0) < MIN_CELL_ROWS:
            plans += [
                Plan(segments, "analogy", share)
                for segments, share in self._compose_by_analogy(query)
            ]
            plans += [
                Plan(
                    self.allomorphs.predict_best(lemma, other, hints),
                    "neighbour",
                    DISTANCE_DECAY**distance,
                )
                for other, distance in self.cells.find_nearest(cell)[:NEIGHBOR_COUNT]
            ]
        return plans

    def get_concatenation_probability(self, support: Mapping[str, float]) -> float:
        """Return the probability of a plan's plain concatenation, without gluing."""
        return max(support.get("segments", 0), support.get("analogy", 0))

    def _merge_equal_plans(
        self, query: Query, candidates: CandidateSet
    ) -> dict[Segmentation, dict[str, float]]:
        """Merge plans with equal affix strings, summing their probabilities by source."""
        plans: dict[Segmentation, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        by_spelling: dict[tuple[str, ...], Segmentation] = {}
        for segments, source, probability in self.list_plans(query):
            plans[by_spelling.setdefault(join_affixes(segments), segments)][source] += probability
        stem = self.allomorphs.get_stem(query.word.lemma, get_part_of_speech(query.cell))
        for segments, support in plans.items():
            if probability := self.get_concatenation_probability(support):
                candidates.add(
                    nfc(stem.join(join_affixes(segments))), "joined", probability, segments
                )
        return plans

    def _compose_by_analogy(self, query: Query) -> list[tuple[Segmentation, float]]:
        (lemma, hints, _), cell = query
        proportions = self.cells.find_proportions(cell)
        votes: dict[tuple[str, ...], float] = defaultdict(float)
        by_spelling: dict[tuple[str, ...], Segmentation] = {}
        for *cells, weight in proportions:
            base, source, other = (
                self.allomorphs.predict_best(lemma, analogy_cell, hints) for analogy_cell in cells
            )
            for segments in (
                merged := analogy.merge_changes(base, source, other, self.allomorphs.alphabet)
            ):
                by_spelling.setdefault(join_affixes(segments), segments)
                votes[join_affixes(segments)] += weight / len(merged)
        total = sum(proportion.weight for proportion in proportions) + SMOOTHING_MASS["analogy"]
        best = sorted(votes, key=lambda affixes: -votes[affixes])[:MAX_ANALOGY_PLANS]
        return [(by_spelling[affixes], votes[affixes] / total) for affixes in best]

    def _add_rewritten_forms(
        self, query: Query, nearest: NearestForms, candidates: CandidateSet
    ) -> None:
        (lemma, _, _), cell = query
        by_rule = self.edit_rules.rewrite(lemma, None, cell)
        by_known_form: dict[str, float] = defaultdict(float)
        for _, other, form in nearest[:MAX_REWRITTEN_FORMS]:
            for base, target, weight in self.cells.find_routes(other, cell):
                for rewritten, probability in self.edit_rules.rewrite(form, base, target).items():
                    by_known_form[rewritten] += weight * probability
                    if probability >= known_form_consistency.MIN_REWRITE_PROBABILITY:
                        candidates.source_forms.setdefault(rewritten, []).append(form)
        known_form_total = sum(by_known_form.values()) + SMOOTHING_MASS["kin"]
        for source, probabilities, total in (
            ("rule", by_rule, 1),
            ("kin", by_known_form, known_form_total),
        ):
            for form in sorted(probabilities, key=lambda form: -probabilities[form])[:BEAM_WIDTH]:
                if probabilities[form] / total > MIN_PROBABILITY[source]:
                    candidates.add(form, source, probabilities[form] / total)
        if self.cells.sizes.get(cell, 0) < MIN_CELL_ROWS:
            for distance, _, form in nearest[:NEIGHBOR_COUNT]:
                if distance < 2:
                    candidates.add(form, "same", DISTANCE_DECAY**distance)
            self._add_syncretic_forms(query, nearest, candidates)

    def _add_syncretic_forms(
        self, query: Query, nearest: NearestForms, candidates: CandidateSet
    ) -> None:
        (lemma, _, _), cell = query
        known_forms = {other: {form: 1.0} for _, other, form in nearest}
        shared: dict[str, float] = defaultdict(float)
        for other, similarity in self.syncretism.predict_neighbors(cell):
            forms = known_forms.get(other) or self.edit_rules.rewrite(lemma, None, other)
            total = sum(forms.values()) + SMOOTHING_MASS["syncretic"]
            for form, probability in forms.items():
                shared[form] = max(shared[form], similarity * probability / total)
                candidates.contrasting_forms[form] = max(
                    candidates.contrasting_forms.get(form, 0),
                    (1 - similarity) ** 2 * probability / total,
                )
        for form in sorted(shared, key=lambda form: -shared[form])[:BEAM_WIDTH]:
            if shared[form] > MIN_PROBABILITY["syncretic"]:
                candidates.add(form, "syncretic", shared[form])

    def _compute_evidence(
        self, query: Query, nearest: NearestForms, candidates: CandidateSet
    ) -> Evidence:
        (lemma, _, _), cell = query
        known_forms = [form for _, _, form in nearest]
        tag_scores = self.tag_classifier.score_forms(lemma, cell, list(candidates))
        is_citation = self.edit_rules.may_be_citation(cell)
        source_forms, alphabet, evidence = candidates.source_forms, self.allomorphs.alphabet, []
        for (form, support), form_tag_scores in zip(candidates.items(), tag_scores, strict=True):
            letter_scores = self.edit_rules.score_letters(form)
            shared = max(
                (get_common_prefix_length(form, other) for other in known_forms), default=0
            )
            beyond_lemma = max(
                0, min(shared, len(lemma) + 1) - get_common_prefix_length(form, lemma)
            )
            evidence.append(
                [
                    *(support.sources.get(source, 0) for source in SOURCES),
                    *(
                        *support.transducer_scores,
                        sum(letter_scores),
                        min(letter_scores),
                        *form_tag_scores,
                    ),
                    *(
                        beyond_lemma,
                        form in known_forms,
                        form == lemma,
                        form == lemma and is_citation,
                    ),
                    candidates.contrasting_forms.get(form, 0),
                    known_form_consistency.score_contradiction(lemma, form, source_forms, alphabet)
                    if source_forms
                    else 0,
                ]
            )
        return Evidence(
            candidates,
            np.array(evidence, np.float32),
            self.cells.sizes.get(cell, 0),
            len(known_forms),
        )


def _find_nearest_known_forms(queries: Sequence[Query]) -> list[NearestForms]:
    @lru_cache(maxsize=64)
    def index_known_forms(word: Word) -> tuple[analogy.CellIndex, dict[Tagset, list[str]]]:
        forms = defaultdict(list)
        for cell, form in word.known:
            if form:
                forms[get_atoms(cell, cell)].append(form)
        return analogy.CellIndex(dict.fromkeys(forms, 1)), forms

    return [
        [
            (distance, other, form)
            for other, distance in [(cell, 0.0), *cells.find_nearest(cell, MAX_KNOWN_FORMS)]
            for form in forms.get(other, ())
        ]
        for word, cell in queries
        for cells, forms in [index_known_forms(word if word.known else Word(""))]
    ]


def _score_without_segments(
    inputs: Sequence[Source],
    candidate_sets: Sequence[CandidateSet],
    transducers: Transducers,
    beams: Sequence[Sequence[list[tuple[str, float]]]],
) -> None:
    """Score with each transducer the candidates that are not in its beam."""
    for direction, (transducer, beam) in enumerate(
        zip(filter(None, transducers), beams, strict=True)
    ):
        pairs, unscored = [], []
        for source, candidates, outputs in zip(inputs, candidate_sets, beam, strict=True):
            for form, support in candidates.items():
                if probability := sum(exp(score) for output, score in outputs if output == form):
                    support.transducer_scores[direction] = log(probability)
                else:
                    pairs.append((source, form))
                    unscored.append(support)
        for support, score in zip(unscored, transducer.score(pairs), strict=True):
            support.transducer_scores[direction] = max(score, MIN_TRANSDUCER_SCORE)
