"""Lemmas as arrays: hashed features, the boundary edits that match, and the nearest known words."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from hashlib import shake_128
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from segmorph.core.system import Word
from segmorph.method.classifier.outcomes import PREFIX, WILDCARD, Outcome
from segmorph.method.features import encode_code_points, find_hashes
from segmorph.method.segment.spelling import Alphabet

MAX_EDIT_LENGTH = 16  # letters at either edge of a lemma; also the length of a neighbor's key
MAX_SHARED_LENGTH = 12
NEIGHBORS_PER_SIDE = 3  # in reverse alphabetical order
NEIGHBOR_COUNT = 2 * NEIGHBORS_PER_SIDE + 1  # the last is the lemma's head
MAX_HINT_TAGS = 62
MIN_HEAD_LENGTH = 3
# Of a lemma without its particle, unless that base is a known word.
MIN_NEW_PARTICLE_LENGTH = 4
MIN_BASE_LENGTH = 5
_OFFSETS = np.arange(-NEIGHBORS_PER_SIDE, NEIGHBORS_PER_SIDE)

# The columns of a lemma's row of facts. A feature or a condition hashes some of them together.
_END = range(MAX_EDIT_LENGTH)  # lowercase letters, from the last one back
_START = range(_END.stop, _END.stop + 5)
_VOWELS = range(_START.stop, _START.stop + 6)  # from the last one back
_NEIGHBORS = range(_VOWELS.stop, _VOWELS.stop + NEIGHBOR_COUNT)
(_LENGTH, _SYLLABLES, _CAPITALS, _SPACE, _HEAD_OFFSET, _PARTICLE, _KNOWN_BASE, _HINTS) = range(
    _NEIGHBORS.stop, _NEIGHBORS.stop + 8
)
_FACT_COUNT = _HINTS + 1
_TEMPLATES: list[Sequence[int]] = [
    *([column] for column in (*_END[:8], _START[0], *_VOWELS, *_NEIGHBORS)),
    *(_END[:length] for length in range(2, 8)),
    *(_END[start : start + 2] for start in range(1, 5)),
    *(_END[start : start + 3] for start in range(2, 4)),
    *(_START[:length] for length in range(2, 5)),
    *(_VOWELS[:2], _VOWELS[:3], [_VOWELS[0], _END[0]], [_SYLLABLES, _END[0]]),
    *([_LENGTH], [_CAPITALS, _SPACE], [_HEAD_OFFSET], [_PARTICLE], [_KNOWN_BASE]),
    *([_PARTICLE, _KNOWN_BASE], [_KNOWN_BASE, *_START[:2]], [_HINTS]),
]
HINT_FEATURE = len(_TEMPLATES) - 1


def _draw_multipliers(seed: bytes, count: int) -> NDArray[np.uint64]:
    """Model files store the hashes, so these constants must never change."""
    return np.asarray(np.frombuffer(shake_128(seed).digest(8 * count), "<u8") | 1, np.uint64)


_FACT_MULTIPLIERS = _draw_multipliers(b"facts", _FACT_COUNT)
_TEMPLATE_SALTS = _draw_multipliers(b"templates", len(_TEMPLATES))
_EDGE_MULTIPLIERS = _draw_multipliers(b"edges", 2 * MAX_EDIT_LENGTH + 1)


class Neighbors(NamedTuple):
    """Known words that end like each lemma. Each array is (lemmas, NEIGHBOR_COUNT)."""

    indices: NDArray[np.intp]  # -1 where there is none
    shared_lengths: NDArray[np.intp]


class EncodedLemmas(NamedTuple):
    features: NDArray[np.uint64]  # (lemmas, templates): hashes
    edges: NDArray[np.uint32]  # (lemmas, edge columns): what `hash_condition` is matched against
    neighbors: Neighbors
    particles: list[str]  # empty if the part of speech has no separable particles


def make_keys(lemmas: Sequence[str]) -> NDArray[np.str_]:
    """Return the lowercase lemmas reversed, so that sorting puts like endings side by side."""
    return np.array([lemma.lower()[::-1] for lemma in lemmas], f"U{MAX_EDIT_LENGTH}")


def mask_hints(words: Sequence[Word], tags: Sequence[str]) -> NDArray[np.int64]:
    """Return each word's hints as a bit mask over `tags`."""
    masks = {
        hints: sum(1 << bit for bit, tag in enumerate(tags) if tag in hints)
        for hints in {word.hints for word in words}
    }
    return np.array([masks[word.hints] for word in words], np.int64)


def link_heads(keys: Sequence[str]) -> NDArray[np.int32]:
    """For each sorted key, the index of the longest earlier key that it starts with, or -1."""
    heads: list[int] = []
    for index, key in enumerate(keys):
        head = index - 1
        while head >= 0 and not key.startswith(keys[head]):
            head = heads[head]
        heads.append(head)
    return np.array(heads, np.int32)


def describe_condition(side: int, outcome: Outcome) -> list[int]:
    """Return the edge columns that a lemma must have for the outcome; 0 matches anything."""
    columns = [0] * len(_EDGE_MULTIPLIERS)
    start, letters = (MAX_EDIT_LENGTH, outcome.old) if side == PREFIX else (0, outcome.old[::-1])
    for index, letter in enumerate(letters, start):
        columns[index] = 0 if letter == WILDCARD else ord(letter)
    columns[-1] = int(bool(outcome.particle))
    return columns


class Conditions:
    """The distinct requirements that outcomes make of a lemma's edges."""

    def __init__(self, patterns: NDArray[np.uint32]) -> None:
        self.count = len(patterns)
        shapes = np.unique(patterns > 0, axis=0)
        self._used = np.flatnonzero(shapes.any(axis=0))
        self._multipliers = (shapes * _EDGE_MULTIPLIERS).T[self._used]
        hashes = patterns.astype(np.uint64) @ _EDGE_MULTIPLIERS
        self._order = hashes.argsort()
        self._hashes = hashes[self._order]

    def match(self, edges: NDArray[np.uint32]) -> NDArray[np.bool_]:
        """Return (lemmas, conditions): whether each lemma meets each condition."""
        positions = find_hashes(self._hashes, edges[:, self._used] @ self._multipliers)
        matches = np.zeros((len(edges), self.count + 1), bool)
        columns = np.where(positions >= 0, self._order[positions], self.count)
        np.put_along_axis(matches, columns, True, axis=1)
        return matches[:, :-1]


class LemmaEncoder:
    """Encodes the lemmas of one part of speech, given its known words sorted by `make_keys`."""

    def __init__(self, state: Mapping[str, Any], alphabet: Alphabet) -> None:
        self._alphabet = alphabet
        self._keys: NDArray[np.str_] = state["keys"]
        self._codes = self._keys.view(np.uint32).reshape(len(self._keys), -1)
        self._heads, self._capitals = state["heads"], state["capitals"]
        self._hint_masks = state["hint_masks"]
        self._particles = {particle: id_ for id_, particle in enumerate(state["particles"], 1)}

    def encode(
        self,
        lemmas: Sequence[str],
        hint_masks: NDArray[np.int64],
        own_indices: NDArray[np.intp] | None = None,
    ) -> EncodedLemmas:
        """Encode lemmas. `own_indices` are known words' own, so that none is its own neighbor."""
        text = "\0".join(lemmas)
        lowercase = lemmas if text.islower() else [lemma.lower() for lemma in lemmas]
        keys = np.array([word[::-1] for word in lowercase], f"U{MAX_EDIT_LENGTH}")
        vowels = [self._alphabet.extract_vowels(word)[::-1] for word in lowercase]
        lengths = np.fromiter(map(len, lemmas), np.intp, len(lemmas))
        facts = np.zeros((_FACT_COUNT, len(lemmas)), np.uint64)
        endings = keys.view(np.uint32).reshape(len(lemmas), -1)
        facts[: _END.stop] = endings.T
        facts[_START.start : _START.stop] = encode_code_points(lowercase, len(_START)).T
        facts[_VOWELS.start : _VOWELS.stop] = encode_code_points(vowels, len(_VOWELS)).T
        facts[_LENGTH] = np.minimum(lengths, 15)
        facts[_SYLLABLES] = (facts[_VOWELS.start : _VOWELS.stop] > 0).sum(axis=0)
        facts[_HINTS] = hint_masks
        if lowercase is not lemmas:
            facts[_CAPITALS] = [lemma[:1].isupper() + lemma[-1:].isupper() for lemma in lemmas]
            endings = encode_code_points([lemma[::-1] for lemma in lemmas], MAX_EDIT_LENGTH)
        if " " in text or "-" in text:
            facts[_SPACE] = [2 if " " in lemma else "-" in lemma for lemma in lemmas]

        neighbors = self._find_neighbors(keys, lengths, own_indices)
        indices, shared = neighbors
        other_case = self._capitals[indices] != (facts[_CAPITALS] > 0)[:, None]
        their_hints = self._hint_masks[indices]
        other_hints = (hint_masks[:, None] & ~their_hints != 0) & (their_hints != 0)
        facts[_NEIGHBORS.start : _NEIGHBORS.stop] = (4 * shared + 2 * other_case + other_hints).T
        facts[_HEAD_OFFSET] = np.minimum(lengths - shared[:, -1], 7) * (indices[:, -1] >= 0)
        particles = [*map(self._find_particle, lemmas)] if self._particles else []
        if particles:
            facts[_PARTICLE] = [self._particles.get(particle, 0) for particle in particles]
            pairs = zip(lemmas, particles, strict=True)
            facts[_KNOWN_BASE] = [
                bool(particle) + self._is_known(lemma[len(particle) :]) * bool(particle)
                for lemma, particle in pairs
            ]

        facts_hashed = facts * _FACT_MULTIPLIERS[:, None]
        features = np.stack([facts_hashed[list(columns)].sum(axis=0) for columns in _TEMPLATES])
        has_particle = (facts[_KNOWN_BASE] > 0)[:, None]
        edges = np.hstack([endings, encode_code_points(lemmas, MAX_EDIT_LENGTH), has_particle])
        return EncodedLemmas(features.T + _TEMPLATE_SALTS, edges, neighbors, particles)

    def _find_neighbors(
        self,
        keys: NDArray[np.str_],
        lengths: NDArray[np.intp],
        self_indices: NDArray[np.intp] | None,
    ) -> Neighbors:
        if self_indices is None:
            indices = self._keys.searchsorted(keys)[:, None] + _OFFSETS
        else:
            indices = self_indices[:, None] + _OFFSETS + (_OFFSETS >= 0)
        indices[(indices < 0) | (indices >= len(self._keys))] = -1
        codes = keys.view(np.uint32).reshape(len(keys), 1, -1)
        is_equal = (self._codes[indices] == codes) & (codes > 0)
        is_equal[..., -1] = False
        shared = is_equal.argmin(axis=2) * (indices >= 0)

        # The head is the longest known word that the lemma ends in. Its key is a prefix of the
        # lemma's, and so also of the key just before the lemma's.
        heads = indices[:, NEIGHBORS_PER_SIDE - 1].copy()
        limits = np.minimum(shared[:, NEIGHBORS_PER_SIDE - 1], lengths - 1)
        while (too_long := (heads >= 0) & (self._key_lengths[heads] > limits)).any():
            heads[too_long] = self._heads[heads[too_long]]
        heads[self._key_lengths[heads] < MIN_HEAD_LENGTH] = -1
        shared = np.column_stack([shared, self._key_lengths[heads] * (heads >= 0)])
        return Neighbors(np.column_stack([indices, heads]), np.minimum(shared, MAX_SHARED_LENGTH))

    @cached_property
    def _key_lengths(self) -> NDArray[np.intp]:
        return np.asarray(np.strings.str_len(self._keys), np.intp)

    @cached_property
    def _known_keys(self) -> frozenset[str]:
        return frozenset(self._keys.tolist())

    def _is_known(self, word: str) -> bool:
        return word[::-1] in self._known_keys

    def _find_particle(self, lemma: str) -> str:
        """Return the beginning that would move if the lemma were separable, or ""."""
        ends = range(len(lemma) - MIN_HEAD_LENGTH, 1, -1)
        listed = [end for end in ends if lemma[:end] in self._particles]
        unlisted = range(MIN_NEW_PARTICLE_LENGTH, len(lemma) - MIN_BASE_LENGTH + 1)
        candidates = (
            *(end for end in listed if self._is_known(lemma[end:])),
            *(end for end in unlisted if self._is_known(lemma[end:])),
            *(end for end in listed if len(lemma) - end >= MIN_BASE_LENGTH),
        )
        return lemma[: candidates[0]] if candidates else ""
