"""Nearest neighbors by suffix: the training words that share the longest ending with a lemma.

They give evidence for rare classes, which a regularized classifier underfits, and for compounds: a
lemma that ends in a known word usually inflects like it.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

MAX_SUFFIX_LENGTH = 9
KIND_SHAPE = (MAX_SUFFIX_LENGTH + 1, 2, 2)  # shared length; is a whole word; differs in case
_WINDOW_RADIUS = 4  # words on each side in reverse alphabetical order
_WINDOW_OFFSETS = np.arange(-_WINDOW_RADIUS, _WINDOW_RADIUS)


class Neighbors(NamedTuple):
    """Each array is (lemmas, neighbors)."""

    classes: NDArray[np.int32]
    kinds: NDArray[np.intp]  # flat indices into KIND_SHAPE
    shares: NDArray[np.float32]  # uniform over the longest matches, else 0


class SuffixNeighborIndex(NamedTuple):
    keys: NDArray[np.str_]  # sorted
    capitals: NDArray[np.bool_]
    classes: NDArray[np.int32]

    @classmethod
    def build(cls, lemmas: Sequence[str], classes: NDArray[Any]) -> tuple[Self, Neighbors]:
        """Return the index, and each lemma's leave-one-out neighbors."""
        keys, capitals = _make_keys(lemmas)
        order = np.argsort(keys, kind="stable")
        index = cls(keys[order], capitals[order], classes[order].astype(np.int32))
        offsets = np.delete(np.arange(-_WINDOW_RADIUS, _WINDOW_RADIUS + 1), _WINDOW_RADIUS)
        return index, index._compare(keys, capitals, np.argsort(order)[:, None] + offsets)

    def find(self, lemmas: Sequence[str]) -> Neighbors:
        keys, capitals = _make_keys(lemmas)
        indices = self.keys.searchsorted(keys)[:, None] + _WINDOW_OFFSETS
        return self._compare(keys, capitals, indices)

    def find_contexts(
        self, tail_lengths: NDArray[np.intp]
    ) -> tuple[dict[str, int], NDArray[np.bool_]]:
        """Return row ids by letter, and (letters, classes): seen before the class's suffix.

        The last row is for all other letters.
        """
        letters = self.keys.view(np.uint32).reshape(len(self.keys), -1)
        before = letters[
            np.arange(len(letters)), tail_lengths[self.classes].clip(max=MAX_SUFFIX_LENGTH)
        ]
        codes, rows = np.unique(before, return_inverse=True)
        seen = np.zeros((len(codes) + 1, len(tail_lengths)), bool)
        seen[rows, self.classes] = True
        return {chr(code): row for row, code in enumerate(codes.tolist())}, seen

    def _compare(
        self, keys: NDArray[np.str_], capitals: NDArray[np.bool_], indices: NDArray[np.intp]
    ) -> Neighbors:
        clipped = np.minimum(np.maximum(indices, 0), len(self.keys) - 1)
        neighbor_keys, in_bounds = self.keys.take(clipped), clipped == indices
        same = neighbor_keys.view(np.uint32).reshape(*clipped.shape, -1) == keys.view(
            np.uint32
        ).reshape(len(keys), 1, -1)
        same[..., MAX_SUFFIX_LENGTH] = False
        sizes = np.strings.str_len(neighbor_keys)
        lengths = np.minimum(same.argmin(axis=2), sizes) * in_bounds
        longest = (lengths == np.maximum.reduce(lengths, axis=1, keepdims=True)) & in_bounds
        kinds = (
            4 * lengths
            + 2 * (lengths == sizes)
            + (self.capitals.take(clipped) != capitals[:, None])
        )
        shares = longest / np.maximum(np.add.reduce(longest, axis=1, keepdims=True), 1)
        return Neighbors(self.classes.take(clipped), kinds, shares.astype(np.float32))


def _make_keys(lemmas: Sequence[str]) -> tuple[NDArray[np.str_], NDArray[np.bool_]]:
    keys = np.array([lemma.lower()[::-1] for lemma in lemmas], f"U{MAX_SUFFIX_LENGTH + 1}")
    return keys, np.array([lemma[:1].isupper() for lemma in lemmas])
