"""Replacements for the steps that the setting ``without`` names."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from math import exp
from typing import Any

from segmorph.core.examples import Segment, Segmentation
from segmorph.core.system import Query
from segmorph.core.tags import get_tag_rank
from segmorph.method.components import Components
from segmorph.method.glue.actions import Source
from segmorph.method.glue.transducer import Transducer
from segmorph.method.rank.candidates import Evidence
from segmorph.method.rank.generation import CandidateGenerator, Plan
from segmorph.method.rank.ranker import Ranker
from segmorph.method.rank.stage import RankingStage


class NoTransducer(Transducer):
    def __init__(self) -> None:
        pass

    def to_state_dict(self) -> dict[str, Any]:
        return {}

    def glue(self, sources: Sequence[Source], width: int = 1) -> list[list[tuple[str, float]]]:
        return [[] for _ in sources]

    def score(self, pairs: Sequence[tuple[Source, str]]) -> list[float]:
        return [0.0] * len(pairs)


class AblatedGenerator(CandidateGenerator):
    def __init__(self, generator: CandidateGenerator, without: Collection[str]) -> None:
        super().__init__(
            generator.allomorphs, generator.tag_classifier, generator.edit_rules.tables
        )
        self._without = without

    def list_plans(self, query: Query) -> list[Plan]:
        plans = super().list_plans(query)
        if "composition" in self._without:
            kept = ("neighbour", "segments") if query.cell in self.cells.sizes else ("neighbour",)
            plans = [plan for plan in plans if plan.source in kept]
        if "order" in self._without:
            plans = [plan._replace(segments=_sort_by_tag_rank(plan.segments)) for plan in plans]
        return plans

    def get_concatenation_probability(self, support: Mapping[str, float]) -> float:
        is_alone = "transducer" in self._without
        return sum(support.values()) if is_alone else super().get_concatenation_probability(support)


def _sort_by_tag_rank(segments: Segmentation) -> Segmentation:
    def get_sort_key(segment: Segment) -> list[tuple[int, str]]:
        return sorted(map(get_tag_rank, segment.tags))

    return Segmentation(*(tuple(sorted(side, key=get_sort_key)) for side in segments))


class TransducerScoreRanker(Ranker):
    """Ranks the same candidates by the transducers' score alone."""

    def predict_probabilities(
        self, evidence: Sequence[Evidence], word_list_scores: object = 0
    ) -> list[list[float]]:
        return [
            [exp(sum(support.transducer_scores)) for support in query_evidence.candidates.values()]
            for query_evidence in evidence
        ]


class ClassifierScoreRanker(Ranker):
    """Ranks by the allomorph classifiers' score, as format 1 models do."""

    def predict_probabilities(
        self, evidence: Sequence[Evidence], word_list_scores: object = 0
    ) -> list[list[float]]:
        return [
            [support.sources["segments"] for support in query_evidence.candidates.values()]
            for query_evidence in evidence
        ]


class AblatedComponents(Components):
    @cached_property
    def transducer(self) -> Transducer:
        return NoTransducer() if "transducer" in self.state["without"] else super().transducer

    @cached_property
    def ranking_stage(self) -> RankingStage:
        without, (generator, transducers, ranker) = self.state["without"], super().ranking_stage
        if "ranker" in without:
            ranker = (
                ClassifierScoreRanker()
                if "transducer's score" in without
                else TransducerScoreRanker()
            )
        return RankingStage(AblatedGenerator(generator, without), transducers, ranker)
