"""Training the segment classifier of one part of speech."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from segmorph.core.devices import choose_device, use_seed
from segmorph.core.progress import track
from segmorph.core.tags import format_tags
from segmorph.method.classifier import lemma_encoding
from segmorph.method.classifier.inventory import (
    ABSENT,
    SegmentedRow,
    build_inventory,
    find_particles,
    iterate_parts,
)
from segmorph.method.classifier.lemma_encoding import NEIGHBOR_COUNT, Conditions, LemmaEncoder
from segmorph.method.classifier.network import MASKED_SCORE, compute_scores, select_choices
from segmorph.method.classifier.outcomes import NO_CHANGE, PREFIX
from segmorph.method.classifier.torch_backend import TorchBackend
from segmorph.method.features import find_hashes
from segmorph.method.segment.spelling import Alphabet

# Tuned on held-out training lemmas of MorphyNet, and on the SIGMORPHON dev sets.
FEATURE_WIDTH, INNER_WIDTH, OUTPUT_WIDTH = 96, 192, 64
MAX_FEATURES, MIN_FEATURE_COUNT, MIN_PART_COUNT = 16_000, 3, 3
BATCH_SIZE, SLOTS_PER_BLOCK = 192, 48
EPOCHS, MIN_STEPS, MAX_STEPS = 12, 200, 1800
LEARNING_RATE, WEIGHT_DECAY, TOTAL_FEATURE_DECAY = 0.01, 0.5, 3000
DROPOUT, FEATURE_DROPOUT, HINT_DROPOUT = 0.25, 0.35, 0.4
SECOND_VARIANT_CREDIT = 0.5
MIN_COMPANION_SHARE = 0.2
MIN_EXPECTED_PAIRS, MAX_CONFLICT_RATIO = 3, 0.1


class Batch(NamedTuple):
    word_ids: NDArray[np.intp]
    slots: NDArray[np.intp]


class ClassifierTrainer:
    """Each known word is left out of its own evidence, so training sees what a new lemma would."""

    def __init__(
        self,
        rows: Sequence[SegmentedRow],
        invented_lemmas: Collection[str],
        alphabet: Alphabet,
        device: str,
        seed: int,
    ) -> None:
        particles = find_particles(rows)
        self.inventory = inventory = build_inventory(rows, particles)
        self._rng = np.random.default_rng(seed)
        self._backend = TorchBackend(choose_device(device), DROPOUT, seed)
        self._lemmas = [word.lemma for word in inventory.words]
        is_real = np.array([lemma not in invented_lemmas for lemma in self._lemmas])
        self._state: dict[str, Any] = self._index_entries()
        self._state["particles"] = sorted(set(particles.values()))
        self._encode_words(np.flatnonzero(is_real), np.flatnonzero(~is_real), alphabet)
        self._part_ids = self._number_parts(alphabet)
        with use_seed(seed):
            self._weights = self._initialize_weights()

    def _index_entries(self) -> dict[str, Any]:
        inventory = self.inventory
        sides = np.array([side for _, side in inventory.slots])
        entry_sides = sides.repeat(np.diff(inventory.slot_starts)).tolist()
        patterns = [
            lemma_encoding.describe_condition(side, outcome or NO_CHANGE)
            for side, outcome in zip(entry_sides, inventory.outcomes, strict=True)
        ]
        conditions, ids = np.unique(np.array(patterns, np.uint32), axis=0, return_inverse=True)
        return {
            "slot_cells": [format_tags(cell) for cell, _ in inventory.slots],
            "slot_sides": sides,
            "slot_starts": inventory.slot_starts,
            "conditions": conditions,
            "entry_conditions": ids.ravel().astype(np.int32),
        }

    def _encode_words(
        self, real: NDArray[np.intp], invented: NDArray[np.intp], alphabet: Alphabet
    ) -> None:
        """Index the real words as neighbors, and encode every word with and without its hints."""
        words = self.inventory.words
        tag_counts = Counter(tag for word in words for tag in sorted(word.hints))
        hint_tags = [tag for tag, _ in tag_counts.most_common(lemma_encoding.MAX_HINT_TAGS)]
        keys = lemma_encoding.make_keys([self._lemmas[index] for index in real.tolist()])
        self._neighbor_ids = real = real[keys.argsort(kind="stable")]
        self._hint_masks = hint_masks = lemma_encoding.mask_hints(words, hint_tags)
        state = self._state
        state |= {"hint_tags": hint_tags} | self._index_neighbors(real)
        encoder = LemmaEncoder(state, alphabet)

        by_word = np.concatenate([real, invented]).argsort()
        views = []
        for masks in (hint_masks, 0 * hint_masks)[: 1 + bool(tag_counts)]:
            parts = [
                encoder.encode(
                    [self._lemmas[index] for index in ids.tolist()], masks[ids], self_indices
                )
                for ids, self_indices in ((real, np.arange(len(real))), (invented, None))
                if len(ids)
            ]
            views.append(np.concatenate([part.features for part in parts])[by_word])
        self._edges = np.concatenate([part.edges for part in parts])[by_word]
        indices, shared = zip(*(part.neighbors for part in parts), strict=True)
        self._neighbor_paradigms = state["paradigm_ids"][np.concatenate(indices)[by_word]]
        self._shared_lengths = np.concatenate(shared)[by_word]
        self._conditions = Conditions(state["conditions"])

        hashes, counts = np.unique(np.concatenate(views), return_counts=True)
        commonest = np.argsort(-counts, kind="stable")[:MAX_FEATURES]
        is_kept = counts[commonest] >= min(MIN_FEATURE_COUNT * len(views), counts.max())
        state["feature_hashes"] = kept = np.sort(hashes[commonest[is_kept]])
        self._feature_ids = np.stack([find_hashes(kept, view) + 1 for view in views])

    def _index_neighbors(self, word_ids: NDArray[np.intp]) -> dict[str, Any]:
        """Return the arrays that describe these words, which must be sorted by their keys."""
        lemmas = [self._lemmas[word_id] for word_id in word_ids.tolist()]
        keys = lemma_encoding.make_keys(lemmas)
        ids: dict[bytes, int] = {}
        tables = np.ascontiguousarray(self.inventory.tables[word_ids, :, 0])
        paradigm_ids = [ids.setdefault(table.tobytes(), len(ids)) for table in tables]
        paradigms = np.frombuffer(b"".join(ids), np.int32).reshape(len(ids), -1)
        return {
            "keys": keys,
            "heads": lemma_encoding.link_heads(keys.tolist()),
            "capitals": np.array([lemma[:1].isupper() for lemma in lemmas]),
            "hint_masks": self._hint_masks[word_ids],
            # Index -1, for a missing neighbor, selects the last paradigm, which has no entries.
            "paradigm_ids": np.array([*paradigm_ids, -1], np.int32),
            "paradigms": np.vstack([paradigms, np.full_like(paradigms[:1], ABSENT)]),
        }

    def _number_parts(self, alphabet: Alphabet) -> NDArray[np.intp]:
        """Return (entries, parts): part ids from 1, padded with 0."""
        inventory = self.inventory
        slot_ids = np.arange(len(inventory.slots)).repeat(np.diff(inventory.slot_starts)).tolist()
        parts = [
            list(iterate_parts(*inventory.slots[slot_id], outcome, alphabet))
            for slot_id, outcome in zip(slot_ids, inventory.outcomes, strict=True)
        ]
        # A part that only a word or two have would memorize those words.
        largest_counts: dict[Hashable, int] = {}
        for names, outcome, count in zip(
            parts, inventory.outcomes, inventory.counts.tolist(), strict=True
        ):
            for name in names:
                largest_counts[name] = largest_counts.get(name, 0) + (
                    count if outcome else MIN_PART_COUNT
                )
        common = (name for name, count in largest_counts.items() if count >= MIN_PART_COUNT)
        ids = {name: part_id for part_id, name in enumerate(common, 1)}
        part_ids = np.zeros((len(parts), max(map(len, parts))), np.intp)
        for row, names in zip(part_ids, parts, strict=True):
            row[: len(names)] = [ids.get(name, 0) for name in names]
        return part_ids

    def _initialize_weights(self) -> dict[str, Tensor]:
        output_width = 2 * NEIGHBOR_COUNT + OUTPUT_WIDTH
        gates = torch.linspace(0.2, 1.5, lemma_encoding.MAX_SHARED_LENGTH + 1)
        weights = {
            "features": 0.05 * torch.randn(len(self._state["feature_hashes"]) + 1, FEATURE_WIDTH),
            "parts": 0.03 * torch.randn(int(self._part_ids.max()) + 1, OUTPUT_WIDTH + 1),
            "inner": torch.randn(FEATURE_WIDTH, INNER_WIDTH) / FEATURE_WIDTH**0.5,
            "bias": torch.zeros(INNER_WIDTH),
            "outer": 0.3 * torch.randn(INNER_WIDTH, output_width) / INNER_WIDTH**0.5,
            "skip": 0.3 * torch.randn(FEATURE_WIDTH, output_width) / FEATURE_WIDTH**0.5,
            "gates": torch.cat([0.3 * gates, gates, 1.5 * gates])[:, None].repeat(1, 2),
            "count_weight": torch.tensor(0.5),
        }
        weights["features"][0] = weights["parts"][0] = 0
        device = self._backend.device
        return {name: value.to(device).requires_grad_() for name, value in weights.items()}

    def _split_blocks(self, is_included: NDArray[np.bool_]) -> list[Batch]:
        """A step trains one block of slots, on words that have a row in it."""
        slot_count = len(self.inventory.slots)
        blocks = []
        for slots in np.array_split(np.arange(slot_count), -(-slot_count // SLOTS_PER_BLOCK)):
            has_rows = (self.inventory.tables[:, slots[0] : slots[-1] + 1, 0] != ABSENT).any(axis=1)
            blocks.append(Batch(np.flatnonzero(has_rows & is_included), slots))
        return [block for block in blocks if len(block.word_ids)]

    def _iterate_batches(self, blocks: Sequence[Batch]) -> Iterator[Batch]:
        while True:
            batches = [
                Batch(word_ids, slots)
                for all_ids, slots in blocks
                for word_ids in np.array_split(
                    self._rng.permutation(all_ids), -(-len(all_ids) // BATCH_SIZE)
                )
            ]
            yield from map(batches.__getitem__, self._rng.permutation(len(batches)))

    def train(
        self, held_out: Collection[str], step_share: float, effort: float, rate_scale: float = 1.0
    ) -> None:
        """Train on all but the `held_out` lemmas, for `step_share` of the step budget."""
        blocks = self._split_blocks(np.array([lemma not in held_out for lemma in self._lemmas]))
        epoch_steps = sum(-(-len(block.word_ids) // BATCH_SIZE) for block in blocks)
        budget = np.clip(EPOCHS * epoch_steps, MIN_STEPS, max(MAX_STEPS, epoch_steps))
        step_count = max(10, round(step_share * effort * budget)) if blocks else 0
        # Feature vectors could memorize words, so their decay is a fixed total for any budget.
        decays = {
            "features": TOTAL_FEATURE_DECAY / max(budget, 2 * MIN_STEPS),
            "gates": 0,
            "count_weight": 0,
        }
        groups = [
            {"params": [value], "weight_decay": decays.get(name, WEIGHT_DECAY)}
            for name, value in self._weights.items()
        ]
        optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
        scales = np.interp(np.arange(step_count), [0, 0.05 * step_count, step_count], [0.1, 1, 0])
        self._backend.dropout = DROPOUT
        with use_seed(0, threads=1):
            steps = track(scales.tolist(), "Training the segment classifier")
            for scale, batch in zip(steps, self._iterate_batches(blocks), strict=False):
                for group in optimizer.param_groups:
                    group["lr"] = scale * rate_scale * LEARNING_RATE
                optimizer.zero_grad()
                self._compute_loss(batch).backward()  # type: ignore[no-untyped-call]
                optimizer.step()

    def _compute_entry_vectors(self, entries: NDArray[np.intp], counts: NDArray[np.intp]) -> Tensor:
        put, weights = self._backend.put, self._weights
        vectors = self._backend.sum_rows(weights["parts"], put(self._part_ids[entries]))
        log_counts = put(np.log(counts[entries].clip(min=1), dtype=np.float32))
        biases = vectors[:, -1] + weights["count_weight"] * log_counts
        return torch.column_stack([vectors[:, :-1], biases])

    def _compute_loss(self, batch: Batch) -> Tensor:
        (word_ids, slots), rng, put = batch, self._rng, self._backend.put
        views = (rng.random(len(word_ids)) < HINT_DROPOUT) * (len(self._feature_ids) - 1)
        feature_ids = self._feature_ids[views, word_ids]
        is_kept = rng.random(feature_ids.shape) > FEATURE_DROPOUT
        is_kept[:, lemma_encoding.HINT_FEATURE] = True
        choices = select_choices(self._state, slots, self._conditions.match(self._edges[word_ids]))
        block = slice(slots[0], slots[-1] + 1)
        scores = compute_scores(
            self._backend,
            self._weights,
            feature_ids * is_kept,
            self._compute_entry_vectors(choices.entries, self.inventory.counts),
            choices,
            self._state["paradigms"][:, block][self._neighbor_paradigms[word_ids]],
            self._shared_lengths[word_ids],
        )
        # Without the word itself, its entries are one word rarer. If none is left, or if the
        # entry does not match the lemma, then "none of these" is right.
        targets = self.inventory.tables[word_ids, block]  # (words, slots, variants)
        columns = choices.column_of_entry[targets]
        other_counts = self.inventory.counts[targets] - 1
        flat = columns.clip(min=0).reshape(len(word_ids), -1)
        is_listed = np.take_along_axis(choices.matches, flat, axis=1).reshape(columns.shape)
        is_listed &= (columns >= 0) & (columns != choices.starts[:-1, None])
        is_reachable = is_listed & (other_counts > 0)
        discounts = np.log(other_counts.clip(min=1) / (other_counts + 1).clip(min=1)) * is_reachable
        shifts = self._weights["count_weight"].detach() * put(discounts.astype(np.float32))
        shifts += MASKED_SCORE * put(is_listed & ~is_reachable)
        scores = scores.scatter_add(1, put(flat), shifts.flatten(1))

        credits = (is_reachable * [1, SECOND_VARIANT_CREDIT]).astype(np.float32)
        credits[..., 0] += ~is_reachable.any(axis=2)
        columns = np.where(is_reachable, columns, choices.starts[:-1, None])
        weights = scores.exp()
        correct = weights.gather(1, put(columns).flatten(1)).view(columns.shape) * put(credits)
        membership = np.eye(len(slots), dtype=np.float32).repeat(np.diff(choices.starts), axis=0)
        losses = (weights @ put(membership)).log() - correct.sum(dim=2).log()
        has_row = targets[..., 0] != ABSENT
        loss: Tensor = (losses * put(has_row)).sum() / (BATCH_SIZE * len(slots))
        return loss

    def export_state(self, held_out: Collection[str] = ()) -> dict[str, Any]:
        """Return the state of a `SegmentClassifier` that lacks the `held_out` lemmas' tables."""
        inventory, fetch = self.inventory, self._backend.fetch
        is_included = np.array([lemma not in held_out for lemma in self._lemmas])
        tables = inventory.tables[is_included]
        counts = np.bincount(tables[tables != ABSENT], minlength=len(inventory.outcomes))
        is_unseen = counts == 0
        is_unseen[inventory.slot_starts[:-1]] = False
        with torch.no_grad():
            entry_vectors = self._compute_entry_vectors(np.arange(len(counts)), counts)
            entry_vectors[:, -1] += MASKED_SCORE * self._backend.put(is_unseen)
        names = "features", "inner", "bias", "outer", "skip", "gates"
        weights = {name: self._weights[name] for name in names} | {"entries": entry_vectors}
        weights["features"] = (1 - FEATURE_DROPOUT) * weights["features"]
        outcome_ids: dict[Any, int] = {}
        entry_outcomes = [
            outcome_ids.setdefault(item, len(outcome_ids)) for item in inventory.outcomes
        ]
        return self._state | {
            **self._index_neighbors(self._neighbor_ids[is_included[self._neighbor_ids]]),
            **{
                f"weights/{name}": fetch(value).astype(np.float16)
                for name, value in weights.items()
            },
            "outcomes": [outcome and outcome.to_json() for outcome in outcome_ids],
            "entry_outcomes": np.array(entry_outcomes, np.int32),
            "companions": self._find_companions(),
            "conflicts": self._find_conflicts(),
        }

    def _find_companions(self) -> list[tuple[int, int, float]]:
        """Return (entry, variant, share of the entry's words that also have the variant)."""
        pairs = self.inventory.tables.reshape(-1, 2)
        pairs = pairs[pairs[:, 1] != ABSENT]
        both_ways, counts = np.unique(
            np.vstack([pairs, pairs[:, ::-1]]), axis=0, return_counts=True
        )
        shares = counts / (self.inventory.counts[both_ways[:, 0]] + 1)
        return [
            (entry, variant, round(share, 3))
            for (entry, variant), share in zip(both_ways.tolist(), shares.tolist(), strict=True)
            if share >= MIN_COMPANION_SHARE and self.inventory.outcomes[variant]
        ]

    def _find_conflicts(self) -> list[tuple[int, int]]:
        """Return (prefix entry, suffix entry) pairs that words avoid, such as *more -er*."""
        conflicts: list[tuple[int, int]] = []
        for slot in np.flatnonzero(self._state["slot_sides"] == PREFIX).tolist():
            pairs = self.inventory.tables[:, slot : slot + 2, 0]
            pairs = pairs[pairs[:, 0] != ABSENT]
            (prefixes, rows), (suffixes, columns) = (
                np.unique(side, return_inverse=True) for side in pairs.T
            )
            observed = np.zeros((len(prefixes), len(suffixes)))
            np.add.at(observed, (rows, columns), 1)
            expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / len(pairs)
            rows, columns = np.nonzero(
                (expected >= MIN_EXPECTED_PAIRS) & (observed < MAX_CONFLICT_RATIO * expected)
            )
            conflicts += zip(prefixes[rows].tolist(), suffixes[columns].tolist(), strict=True)
        return conflicts
