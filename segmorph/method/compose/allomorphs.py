"""The allomorph classifiers: one per segment tagset, applied in the global order.

Outward from the stem, each classifier whose tagset is a subset of the cell predicts an allomorph or
none, given the preceding segments. An unseen cell is a new combination of the same classifiers.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from segmorph.core.caching import cached_method
from segmorph.core.examples import Segment, Segmentation
from segmorph.core.system import Row, StateDict
from segmorph.core.tags import Tagset, format_tags, get_part_of_speech, parse_tags
from segmorph.method import linear
from segmorph.method.features import extract_suffix_features
from segmorph.method.order import Order
from segmorph.method.segment.spelling import Alphabet, split_letters
from segmorph.method.segment.stems import strip_ending

BEFORE, AFTER = -1, 1
_BEAM_MARGIN = 6.0  # in log-probability

Steps = tuple[Segment, ...]  # outward from the stem
Scores = NDArray[np.float32]


class Slot(NamedTuple):
    pos: str
    side: int
    tags: Tagset


def list_slots(rows: Sequence[Row], order: Order) -> list[Slot]:
    """Return the segment tagsets of `rows`, from left to right."""
    slots = dict.fromkeys(
        Slot(get_part_of_speech(row.cell), side, tags)
        for row in rows
        for side, segments in zip((BEFORE, AFTER), row.segments or ((), ()), strict=True)
        for _, tags in segments
    )
    return sorted(
        slots, key=lambda slot: (slot.side, order.get_rank(slot.tags, slot.side == BEFORE))
    )


class AllomorphModel:
    def __init__(
        self, slots: Sequence[Slot], endings: Mapping[str, Sequence[str]], alphabet: Alphabet
    ) -> None:
        self.slots = slots
        self.endings = endings
        self.alphabet = alphabet
        self.allomorphs: list[list[str]] = []  # by slot; "" is no segment
        self.classifiers: list[linear.LinearModel] = []

    def to_state_dict(self) -> dict[str, Any]:
        slots = [[pos, side, format_tags(tags)] for pos, side, tags in self.slots]
        metadata = {"slots": slots, "allomorphs": self.allomorphs, "endings": self.endings}
        return {"chain/about": metadata, **linear.pack_models(self.classifiers, "chain")}

    @classmethod
    def from_state_dict(cls, state: StateDict, alphabet: Alphabet) -> Self:
        metadata = state["chain/about"]
        slots = [Slot(pos, side, parse_tags(tags)) for pos, side, tags in metadata["slots"]]
        model = cls(slots, metadata["endings"], alphabet)
        model.allomorphs = metadata["allomorphs"]
        model.classifiers = linear.unpack_models(state, "chain")
        return model

    @cached_method(1 << 12)
    def get_stem(self, lemma: str, pos: str) -> str:
        return strip_ending(split_letters(lemma), self.endings.get(pos, ()))

    def predict(
        self, lemma: str, cell: Tagset, hints: Tagset, width: int
    ) -> list[tuple[Segmentation, float]]:
        """Return the `width` best segmentations, with their log-probabilities."""
        prefix_beam, suffix_beam = (
            self._search(lemma, cell, hints, side, width) for side in (BEFORE, AFTER)
        )
        joined = [
            (Segmentation(prefixes[::-1], suffixes), prefix_score + suffix_score)
            for prefix_score, prefixes in prefix_beam
            for suffix_score, suffixes in suffix_beam
        ]
        return sorted(joined, key=lambda scored: -scored[1])[:width]

    @cached_method(1 << 14)
    def predict_best(self, lemma: str, cell: Tagset, hints: Tagset) -> Segmentation:
        return self.predict(lemma, cell, hints, 1)[0][0]

    def _score_allomorphs(
        self, slot_id: int, lemma: str, steps: Steps, cell: Tagset, hints: Tagset
    ) -> Scores:
        return self._get_context_scores(slot_id, lemma, steps) + self._get_cell_scores(
            slot_id, cell, hints
        )

    def _append_segment(self, steps: Steps, slot_id: int, label: int) -> Steps:
        text = self.allomorphs[slot_id][label]
        return (*steps, Segment(text, self.slots[slot_id].tags)) if text else steps

    def _search(
        self, lemma: str, cell: Tagset, hints: Tagset, side: int, width: int
    ) -> list[tuple[float, Steps]]:
        beam: list[tuple[float, Steps]] = [(0.0, ())]
        for slot_id in self.get_slot_ids(cell, side):
            expanded = []
            for score, steps in beam:
                scores = self._score_allomorphs(slot_id, lemma, steps, cell, hints)
                scores -= np.logaddexp.reduce(scores)
                for label in (-scores).argsort()[:width].tolist():
                    if (label_score := scores.item(label)) > -_BEAM_MARGIN:
                        expanded.append(
                            (score + label_score, self._append_segment(steps, slot_id, label))
                        )
            expanded.sort(key=lambda scored: -scored[0])
            beam = [
                hypothesis
                for hypothesis in expanded[:width]
                if hypothesis[0] > expanded[0][0] - _BEAM_MARGIN
            ]
        return beam

    @cached_method(1 << 13)
    def get_slot_ids(self, cell: Tagset, side: int) -> list[int]:
        pos = get_part_of_speech(cell)
        return [
            slot_id
            for slot_id, slot in enumerate(self.slots)
            if slot.pos == pos and slot.side == side and slot.tags <= cell
        ][::side]

    @cached_method(1 << 14)
    def extract_context_features(self, lemma: str, pos: str, side: int, steps: Steps) -> list[str]:
        word, stem = split_letters(lemma.lower()), self.get_stem(lemma.lower(), pos)
        ending = word[len(stem) :]
        # Prefixes are suffixes of the word read backwards.
        built = stem[::side] + "".join(text[::side] for text, _ in steps)
        features = extract_suffix_features(built, self.alphabet)
        features += [f"has {format_tags(tags)}" for _, tags in steps]
        if steps:
            return [*features, f"after {format_tags(steps[-1].tags)}", f"follows {steps[-1].text}"]
        capital = ["capital"] if lemma[:1].isupper() else []
        return [*features, *capital, f"loses {ending}", f"is {word[-2:]}", f"is {word[-4:]}"]

    @cached_method(1 << 15)
    def _get_context_scores(self, slot_id: int, lemma: str, steps: Steps) -> Scores:
        pos, side, _ = self.slots[slot_id]
        return self.classifiers[slot_id].compute_logits(
            self.extract_context_features(lemma, pos, side, steps)
        )

    @cached_method(1 << 15)
    def _get_cell_scores(self, slot_id: int, cell: Tagset, hints: Tagset) -> Scores:
        return self.classifiers[slot_id].compute_logits(
            extract_cell_features(cell, hints), intercept=False
        )


@lru_cache(maxsize=1 << 13)
def extract_cell_features(cell: Tagset, hints: Tagset) -> list[str]:
    return [f"tag {tag}" for tag in sorted(cell | hints)] + [f"cell {format_tags(cell)}"]
