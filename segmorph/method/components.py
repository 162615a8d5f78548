"""The parts of a segment system that few requests need, each loaded on first use."""

from functools import cached_property
from typing import TYPE_CHECKING

from segmorph.core.system import StateDict
from segmorph.method.segment.spelling import Alphabet

if TYPE_CHECKING:
    from segmorph.method.classifier.classifier import SegmentClassifier
    from segmorph.method.glue.transducer import Transducer, Transducers
    from segmorph.method.rank.stage import RankingStage


class Components:
    """Shared by every copy of a system that `using` makes."""

    def __init__(self, state: StateDict, alphabet: Alphabet, device: str = "cpu") -> None:
        self.state, self.alphabet, self.device = state, alphabet, device
        self._classifiers: dict[str, SegmentClassifier] = {}

    def get_classifier(self, pos: str) -> "SegmentClassifier":
        if pos not in self._classifiers:
            from segmorph.method.classifier.classifier import SegmentClassifier

            prefix = f"classifier/{pos}/"
            names = [name for name in self.state if name.startswith(prefix)]
            state = {name.removeprefix(prefix): self.state[name] for name in names}
            self._classifiers[pos] = SegmentClassifier(state, self.alphabet, self.device)
        return self._classifiers[pos]

    @cached_property
    def transducer(self) -> "Transducer":
        from segmorph.method.glue.transducer import Transducer

        return Transducer.from_state_dict(self.state, self.device)

    @cached_property
    def transducers(self) -> "Transducers":
        from segmorph.method.glue.transducer import BACKWARD, Transducer, Transducers

        if f"{BACKWARD}/about" not in self.state:
            return Transducers(self.transducer)
        return Transducers(
            self.transducer, Transducer.from_state_dict(self.state, self.device, BACKWARD)
        )

    @cached_property
    def ranking_stage(self) -> "RankingStage":
        from segmorph.method.rank.stage import RankingStage

        return RankingStage.from_state_dict(self.state, self.alphabet, self.transducers)
