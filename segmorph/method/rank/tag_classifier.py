"""The tag classifier: predicts a form's tags, to check a candidate against the queried cell."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from segmorph.core.alignment import find_edit
from segmorph.core.system import StateDict
from segmorph.core.tags import NO_TAGS, Tagset, get_part_of_speech
from segmorph.method import linear
from segmorph.method.segment.atoms import get_atoms
from segmorph.method.segment.spelling import Alphabet, split_letters

MAX_PREDICTED_CELLS = 4  # seen cells that analysis tries


class TagClassifier:
    """A binary classifier per tag and part of speech, over a form's affix n-grams."""

    def __init__(
        self,
        tags: Mapping[str, list[str]],
        models: Sequence[linear.LinearModel],
        alphabet: Alphabet,
    ) -> None:
        self.tags = tags
        self.models = dict(zip(tags, models, strict=True))
        self.alphabet = alphabet

    def to_state_dict(self) -> dict[str, Any]:
        return {"reverse/tags": self.tags, **linear.pack_models([*self.models.values()], "reverse")}

    @classmethod
    def from_state_dict(cls, state: StateDict, alphabet: Alphabet) -> Self:
        return cls(state["reverse/tags"], linear.unpack_models(state, "reverse"), alphabet)

    def score_forms(self, lemma: str, cell: Tagset, forms: Sequence[str]) -> list[list[float]]:
        """Return each form's log-probabilities of having the cell's tags, and no others."""
        pos = get_part_of_speech(cell)
        if not self.tags.get(pos):
            return [[0.0, 0.0] for _ in forms]
        has_tag = np.array([tag in cell for tag in self.tags[pos]])
        model = self.models[pos]
        logits = np.stack(
            [
                model.compute_logits(extract_affix_features(lemma, form, self.alphabet))
                for form in forms
            ]
        )
        scores = -np.logaddexp(0, np.where(has_tag, -logits, logits))  # (forms, tags)
        summed: list[list[float]] = (scores @ np.stack([has_tag, ~has_tag], axis=1)).tolist()
        return summed

    def predict_cells(self, lemma: str, form: str, cells: Sequence[Tagset]) -> list[Tagset]:
        """Return the best-scoring of `cells`, then the predicted tagset if its tags are known."""
        pos = get_part_of_speech(cells[0])
        if not (tags := self.tags.get(pos)):
            return []
        logits = self.models[pos].compute_logits(extract_affix_features(lemma, form, self.alphabet))
        tag_logits = dict(zip(tags, logits.tolist(), strict=True))
        ranked = sorted(
            cells, key=lambda cell: -sum(tag_logits.get(tag, 0) for tag in get_atoms(cell, cell))
        )
        predicted_tags = ranked[0].difference(tags) | {tag for tag in tags if tag_logits[tag] > 0}
        return list(
            dict.fromkeys(
                [
                    *ranked[:MAX_PREDICTED_CELLS],
                    *([predicted_tags] if predicted_tags <= NO_TAGS.union(*cells) else []),
                ]
            )
        )


def extract_affix_features(lemma: str, form: str, alphabet: Alphabet) -> list[str]:
    lemma, form = split_letters(lemma), split_letters(form)
    _, head, _, tail = find_edit(lemma, form)
    added = f"^{head}_{tail}$"
    texts = dict.fromkeys([added, alphabet.mask_vowels(added)])
    grams = [text[i : i + n] for text in texts for n in (2, 3, 4) for i in range(len(text) - n + 1)]
    return list(dict.fromkeys([*added, *grams, form[-1:] + "$", form[-2:] + "$", form[-3:] + "$"]))
