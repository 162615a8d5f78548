"""Classifying the segments of many lemmas in many cells at once, and writing their forms."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple
from unicodedata import category

import numpy as np
from numpy.typing import NDArray

from segmorph.core.alignment import nfc
from segmorph.core.examples import Segment, Segmentation
from segmorph.core.system import Candidate, Word
from segmorph.core.tags import Tagset, parse_tags
from segmorph.method.classifier.lemma_encoding import (
    Conditions,
    EncodedLemmas,
    LemmaEncoder,
    mask_hints,
)
from segmorph.method.classifier.network import (
    Backend,
    NumpyBackend,
    compute_scores,
    select_choices,
)
from segmorph.method.classifier.outcomes import (
    NO_CHANGE,
    PARTICLE_FIRST,
    PARTICLE_LAST,
    PREFIX,
    SUFFIX,
    WILDCARD,
    Outcome,
)
from segmorph.method.features import find_hashes
from segmorph.method.segment.atoms import convert_to_tags
from segmorph.method.segment.spelling import Alphabet

STAGE = "classifier"
MIN_PROBABILITY = 0.001  # of an alternative
MIN_INDEPENDENT_CONFIDENCE = 0.9  # below it, the two sides' outcomes may conflict
WeightedPair = tuple[float, int, int]  # probability, prefix entry, suffix entry
_NO_ENTRY = -1  # the prefix side of a cell whose forms never change there


class Decisions(NamedTuple):
    """The best entries for every word in every cell. The arrays are read by (word, cell)."""

    lemmas: Sequence[str]
    particles: list[str]
    entries: NDArray[np.int32]  # (words, cells, sides, top)
    probabilities: NDArray[np.float32]  # (words, cells, sides, top)
    unlisted: NDArray[np.float32]  # (words, cells): the probability that no outcome is right

    @property
    def confidences(self) -> NDArray[np.float32]:
        """(words, cells): the probability of the first form."""
        return self.probabilities[..., PREFIX, 0] * self.probabilities[..., SUFFIX, 0]


class SegmentClassifier:
    """The classifier of one part of speech. On a CPU it needs only NumPy."""

    def __init__(self, state: Mapping[str, Any], alphabet: Alphabet, device: str) -> None:
        self._state = state
        self._backend = _create_backend(device)
        self._encoder = LemmaEncoder(state, alphabet)
        self._conditions = Conditions(state["conditions"])
        self._weights = {
            name.removeprefix("weights/"): self._backend.put(value.astype(np.float32))
            for name, value in state.items()
            if name.startswith("weights/")
        }
        self.slots: dict[Tagset, dict[int, int]] = defaultdict(dict)  # by cell, then by side
        for slot, (cell, side) in enumerate(
            zip(state["slot_cells"], state["slot_sides"].tolist(), strict=True)
        ):
            self.slots[parse_tags(cell)][side] = slot
        self.slots = dict(self.slots)

        outcomes = [Outcome.from_json(item) if item else NO_CHANGE for item in state["outcomes"]]
        self._outcomes = [*outcomes, NO_CHANGE]
        self._outcome_ids = np.append(state["entry_outcomes"], len(outcomes))
        endings = [outcome.new + outcome.affix for outcome in self._outcomes]
        self._endings = np.array(endings, object)
        self._cut_lengths = np.array([len(outcome.old) for outcome in self._outcomes])
        self._has_wildcards = np.array([WILDCARD in outcome.old for outcome in self._outcomes])
        self._changes_word = np.array([outcome != NO_CHANGE for outcome in self._outcomes])
        # Combining marks and Hangul letters may compose with the letter before them.
        self._may_compose = any(
            category(letter) in ("Mn", "Mc", "Lo") for letter in {*"".join(endings)}
        )

    def classify(self, words: Sequence[Word], cells: Sequence[Tagset], top: int = 1) -> Decisions:
        """Choose the `top` outcomes on each side, for every word in each of the known `cells`."""
        lemmas = [word.lemma for word in words]
        hint_masks = mask_hints(words, self._state["hint_tags"])
        slots = np.unique([slot for cell in cells for slot in self.slots[cell].values()])
        # The extra last column stands for every side that has no slot.
        entries = np.full((len(words), len(slots) + 1, top), _NO_ENTRY, np.int32)
        probabilities = np.zeros(entries.shape, np.float32)
        probabilities[:, -1, 0] = 1
        unlisted = np.zeros(entries.shape[:2], np.float32)
        particles = [""] * len(words)

        # Lemmas that end alike match the same few outcomes, so their batch is narrow.
        reversed_lemmas = [lemma[::-1] for lemma in lemmas]
        order = sorted(range(len(words)), key=reversed_lemmas.__getitem__)
        for start in range(0, len(order), self._backend.batch_size):
            rows = order[start : start + self._backend.batch_size]
            encoded = self._encoder.encode([lemmas[row] for row in rows], hint_masks[rows])
            for row, particle in zip(rows, encoded.particles, strict=False):
                particles[row] = particle
            entries[rows, :-1], probabilities[rows, :-1], unlisted[rows, :-1] = (
                self._choose_entries(encoded, slots, top)
            )

        positions = {slot: position for position, slot in enumerate(slots.tolist())}
        columns = [
            [positions.get(self.slots[cell].get(side, -1), -1) for side in (PREFIX, SUFFIX)]
            for cell in cells
        ]
        either_unlisted = 1 - (1 - unlisted[:, columns]).prod(axis=2)
        return Decisions(
            lemmas, particles, entries[:, columns], probabilities[:, columns], either_unlisted
        )

    def _choose_entries(
        self, encoded: EncodedLemmas, slots: NDArray[np.intp], top: int
    ) -> tuple[NDArray[Any], ...]:
        """Return the best entries and their probabilities, and that of "none of these"."""
        state, backend, library = self._state, self._backend, self._backend.library
        choices = select_choices(state, slots, self._conditions.match(encoded.edges))
        paradigms = state["paradigm_ids"][encoded.neighbors.indices]
        scores = compute_scores(
            backend,
            self._weights,
            find_hashes(state["feature_hashes"], encoded.features) + 1,
            self._weights["entries"][backend.put(choices.entries)],
            choices,
            state["paradigms"].take(paradigms[..., None] * state["paradigms"].shape[1] + slots),
            encoded.neighbors.shared_lengths,
        )
        weights, firsts = library.exp(scores), backend.put(choices.starts[:-1])
        membership = np.eye(len(slots), dtype=np.float32).repeat(np.diff(choices.starts), axis=0)
        totals = weights @ backend.put(membership)
        unlisted = weights[:, firsts] / totals
        # Where no outcome matches, the slot's first column wins, with probability 0.
        weights *= backend.put(choices.matches)
        weights[:, firsts] = 0
        rows = backend.put(np.arange(len(weights))[:, None])
        columns, probabilities = [], []
        for _ in range(top):
            best = [
                weights[:, start:end].argmax(1) for start, end in pairwise(choices.starts.tolist())
            ]
            columns.append(library.stack(best, 1) + firsts)
            probabilities.append(weights[rows, columns[-1]] / totals)
            weights[rows, columns[-1]] = 0
        return (
            choices.entries[backend.fetch(library.stack(columns, 2))],
            backend.fetch(library.stack(probabilities, 2)),
            backend.fetch(unlisted),
        )

    def find_possible_conflicts(self, decisions: Decisions) -> NDArray[np.bool_]:
        """Return (words, cells): where `list_candidates` may not start with the first choices."""
        has_prefix_slot = decisions.entries[..., PREFIX, 0] != _NO_ENTRY
        return np.asarray(has_prefix_slot & (decisions.confidences < MIN_INDEPENDENT_CONFIDENCE))

    def write_tables(self, decisions: Decisions) -> list[list[str | None]]:
        """Return each word's first form in each cell."""
        lemmas, cell_count = decisions.lemmas, decisions.entries.shape[1]
        prefix_ids, suffix_ids = self._outcome_ids[decisions.entries[..., 0]].reshape(-1, 2).T
        lengths = np.fromiter(map(len, lemmas), np.intp, len(lemmas)).repeat(cell_count)
        pieces = zip(
            np.array(lemmas, object).repeat(cell_count).tolist(),
            (lengths - self._cut_lengths[suffix_ids]).tolist(),
            self._endings[suffix_ids].tolist(),
            strict=True,
        )
        forms: list[Any] = [lemma[:stem_length] + ending for lemma, stem_length, ending in pieces]
        is_special = self._has_wildcards[suffix_ids] | self._changes_word[prefix_ids]
        indices = np.flatnonzero(is_special)
        special = zip(
            indices.tolist(),
            prefix_ids[indices].tolist(),
            suffix_ids[indices].tolist(),
            strict=True,
        )
        for index, prefix_id, suffix_id in special:
            word = self._outcomes[suffix_id].rewrite_ending(lemmas[row := index // cell_count])
            forms[index] = self._outcomes[prefix_id].rewrite_beginning(
                word, decisions.particles[row]
            )
        if self._may_compose:
            forms = [*map(nfc, forms)]
        return [forms[start : start + cell_count] for start in range(0, len(forms), cell_count)]

    def list_candidates(
        self, decisions: Decisions, row: int, column: int, cell: Tagset, top: int
    ) -> list[Candidate]:
        """Return up to `top` distinct forms of one word in one cell, most probable first."""
        lemma, particle = decisions.lemmas[row], decisions.particles[row]
        entries = decisions.entries[row, column].tolist()
        probabilities = decisions.probabilities[row, column].tolist()
        confidence = probabilities[PREFIX][0] * probabilities[SUFFIX][0]
        may_conflict = confidence < MIN_INDEPENDENT_CONFIDENCE and entries[PREFIX][0] != _NO_ENTRY
        pairs = [(confidence, entries[PREFIX][0], entries[SUFFIX][0])]
        if top > 1 or may_conflict:
            prefixes, suffixes = map(_drop_improbable, entries, probabilities)
            pairs = [
                (prefixes[prefix] * suffixes[suffix], prefix, suffix)
                for prefix in prefixes
                for suffix in suffixes
            ]
            pairs = self._drop_conflicts(pairs) if may_conflict else pairs
            pairs.sort(key=lambda pair: -pair[0])
            pairs[1:] = sorted(pairs[1:] + self._list_variants(lemma, *pairs[0]), reverse=True)
        candidates: dict[str, Candidate] = {}
        for probability, *pair in pairs:
            if candidates and (probability < MIN_PROBABILITY or len(candidates) == top):
                break
            prefix, suffix = map(self._get_outcome, pair)
            form = nfc(prefix.rewrite_beginning(suffix.rewrite_ending(lemma), particle))
            if form not in candidates:
                segments = convert_to_tags(_join_segments(prefix, suffix, particle), cell)
                candidates[form] = Candidate(form, probability, segments, STAGE)
        return list(candidates.values())

    def _get_outcome(self, entry: int) -> Outcome:
        outcome: Outcome = self._outcomes[self._outcome_ids.item(entry)]
        return outcome

    def _drop_conflicts(self, pairs: list[WeightedPair]) -> list[WeightedPair]:
        """The sides are chosen independently, so pairs that words avoid yield their probability."""
        allowed = [pair for pair in pairs if pair[1:] not in self._conflicts] or pairs
        scale = sum(pair[0] for pair in pairs) / (sum(pair[0] for pair in allowed) or 1)
        return [(scale * probability, prefix, suffix) for probability, prefix, suffix in allowed]

    def _list_variants(
        self, lemma: str, probability: float, prefix: int, suffix: int
    ) -> list[WeightedPair]:
        """Return the suffix entries that words usually have beside this one, in the same cell."""
        return [
            (share * probability, prefix, variant)
            for variant, share in self._companions.get(suffix, ())
            if self._get_outcome(variant).matches_ending(lemma)
        ]

    @cached_property
    def _conflicts(self) -> set[tuple[int, ...]]:
        return {tuple(pair) for pair in self._state["conflicts"]}

    @cached_property
    def _companions(self) -> dict[int, list[tuple[int, float]]]:
        companions = defaultdict(list)
        for entry, variant, share in self._state["companions"]:
            companions[entry].append((variant, share))
        return companions


def _drop_improbable(entries: list[int], probabilities: list[float]) -> dict[int, float]:
    pairs = zip(entries[1:], probabilities[1:], strict=True)
    return {entries[0]: probabilities[0]} | {
        entry: probability for entry, probability in pairs if probability >= MIN_PROBABILITY
    }


def _join_segments(prefix: Outcome, suffix: Outcome, particle: str) -> Segmentation:
    before = (Segment(particle),) if prefix.particle == PARTICLE_FIRST else ()
    after = (Segment(f" {particle}"),) if prefix.particle == PARTICLE_LAST else ()
    return Segmentation(before + prefix.segments, suffix.segments + after)


def _create_backend(device: str) -> Backend:
    if device != "cpu":
        from segmorph.core.devices import choose_device
        from segmorph.method.classifier.torch_backend import TorchBackend

        if (chosen := choose_device(device)).type != "cpu":
            return TorchBackend(chosen)
    return NumpyBackend()
