"""Fitting without some steps, so that the ranker learns to do without them."""

from collections.abc import Sequence

from segmorph.core.system import Row
from segmorph.method import thresholds
from segmorph.method.ablations.steps import AblatedGenerator, NoTransducer
from segmorph.method.fitting import SystemFit
from segmorph.method.glue.transducer import Transducers
from segmorph.method.pipeline import SegmentSystem
from segmorph.method.rank.generation import CandidateGenerator
from segmorph.method.rank.ranker import Ranker
from segmorph.method.rank.stage import RankingStage


class AblatedFit(SystemFit):
    def run(self) -> SegmentSystem:
        system = super().run()
        state = {**system.to_state_dict(), "without": self.settings.without}
        if "cascade" in self.settings.without:
            state["about"] |= {"threshold": thresholds.NEVER}
        ablated = SegmentSystem.from_state_dict(state)
        ablated.held_out, ablated.segmentations = system.held_out, system.segmentations
        return ablated

    def is_data_dense(self, answers: thresholds.Answers, gold: thresholds.Gold) -> bool:
        return "cascade" not in self.settings.without and super().is_data_dense(answers, gold)

    def fit_ranking_stage(
        self, rows: Sequence[Row], steps: int, learning_rate_scale: float
    ) -> RankingStage:
        if "transducer" in self.settings.without:
            return RankingStage(self.fit_generator(rows), Transducers(NoTransducer()), Ranker())
        return super().fit_ranking_stage(rows, steps, learning_rate_scale)

    def fit_generator(self, rows: Sequence[Row]) -> CandidateGenerator:
        return AblatedGenerator(super().fit_generator(rows), self.settings.without)
