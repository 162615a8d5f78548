"""The fallback stage: compose candidates segment by segment, glue them, and rank them."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from segmorph.core.progress import track
from segmorph.core.system import WORD_LIST_SUFFIX, Candidate, Query, StateDict
from segmorph.core.wordlist import WordList
from segmorph.method.classes.stage import ClassAnswer
from segmorph.method.classes.word_list_scoring import WeightedWordList
from segmorph.method.glue.transducer import Transducers
from segmorph.method.rank.candidates import CandidateSet, Evidence
from segmorph.method.rank.generation import CandidateGenerator
from segmorph.method.rank.ranker import WORD_LIST_WEIGHTS, Ranker, compute_word_list_features
from segmorph.method.segment.atoms import convert_to_tags, get_atoms
from segmorph.method.segment.spelling import Alphabet

_BATCH_SIZE = 2000


class RankingStage(NamedTuple):
    generator: CandidateGenerator
    transducers: Transducers
    ranker: Ranker

    def to_state_dict(self) -> dict[str, Any]:
        ranker = {"ranker": self.ranker.to_json()}
        return ranker | self.generator.to_state_dict() | self.transducers.to_state_dict()

    @classmethod
    def from_state_dict(
        cls, state: StateDict, alphabet: Alphabet, transducers: Transducers
    ) -> Self:
        generator = CandidateGenerator.from_state_dict(state, alphabet)
        return cls(generator, transducers, Ranker(*state["ranker"]))

    def collect_evidence(
        self,
        queries: Sequence[Query],
        class_answers: Sequence[ClassAnswer | None],
        words: WordList | None = None,
    ) -> list[Evidence]:
        candidate_sets = [CandidateSet(words) for _ in queries]
        for candidates, answer in zip(candidate_sets, class_answers, strict=True):
            for form, probability, segments, _ in answer.candidates if answer else ():
                candidates.add(form or "", "class", probability, segments)
        atomic_queries = _convert_queries_to_atoms(queries)
        chunks = [
            slice(start, start + _BATCH_SIZE)
            for start in range(0, len(atomic_queries), _BATCH_SIZE)
        ]
        return [
            evidence
            for chunk in (track(chunks, "Composing forms") if len(chunks) > 1 else chunks)
            for evidence in self.generator.collect_evidence(
                atomic_queries[chunk], self.transducers, candidate_sets[chunk]
            )
        ]

    def predict(
        self,
        queries: Sequence[Query],
        class_answers: Sequence[ClassAnswer | None],
        top: int,
        word_list: WeightedWordList | None = None,
    ) -> list[list[Candidate]]:
        evidence = self.collect_evidence(queries, class_answers, word_list and word_list.words)
        without_word_list = with_word_list = self.ranker.predict_probabilities(evidence)
        if word_list:
            word_list_scores = compute_word_list_features(evidence, word_list.words) @ (
                word_list.weights or WORD_LIST_WEIGHTS
            )
            with_word_list = self.ranker.predict_probabilities(evidence, word_list_scores)
        ranked = []
        for query, query_evidence, base_probabilities, probabilities in zip(
            queries, evidence, without_word_list, with_word_list, strict=True
        ):
            scored = sorted(
                zip(probabilities, query_evidence.candidates, strict=True),
                key=lambda pair: -pair[0],
            )
            candidates: list[Candidate] = []
            for probability, form in scored[:top]:
                segments = query_evidence.candidates[form].segments
                stage = query_evidence.candidates[form].stage
                if segments and stage != "class":
                    segments = convert_to_tags(segments, query.cell)
                if not candidates and base_probabilities.index(
                    max(base_probabilities)
                ) != probabilities.index(probability):
                    stage += WORD_LIST_SUFFIX
                candidates.append(Candidate(form, probability, segments, stage))
            ranked.append(candidates)
        return ranked


def _convert_queries_to_atoms(queries: Sequence[Query]) -> list[Query]:
    return [Query(word, get_atoms(cell, cell)) for word, cell in queries]
