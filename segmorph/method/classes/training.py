"""Training of the inflection-class model.

A lemma's vector is the sum of its feature vectors. A class's vector is the sum of the vectors of
its traits (each cell's segments, and the inherent tags), so rare classes share parameters with
similar frequent ones. The likelihood of a partial paradigm sums over all compatible classes.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from math import exp, log
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch.nn.functional import embedding_bag

from segmorph.core.devices import use_seed
from segmorph.core.examples import Segmentation
from segmorph.core.progress import track
from segmorph.core.segments import join_affixes, segments_to_json
from segmorph.core.system import Row
from segmorph.core.tags import (
    Tagset,
    are_hints_conflicting,
    format_tags,
    get_part_of_speech,
    sort_cells,
)
from segmorph.method.classes.clustering import (
    ExponentRow,
    InflectionClass,
    Table,
    build_word_tables,
    find_classes,
    get_boundary,
    group_equal_tables,
)
from segmorph.method.classes.suffix_neighbors import KIND_SHAPE, Neighbors, SuffixNeighborIndex
from segmorph.method.features import find_hashes, hash_lemma_features
from segmorph.method.glue.table import NO_SLOT, compile_table
from segmorph.method.segment.exponents import Exponent
from segmorph.method.segment.spelling import Alphabet
from segmorph.method.sparse import build_indicator_matrix

# Tuned on the dev set of ces-nouns.
MIN_TABLE_COVERAGE = 0.3  # mean rows per word, relative to the effective number of cells
EMBEDDING_SIZE = 48
EPOCHS = 18
BATCH_SIZE = 128
MIN_STEPS, MAX_STEPS = 150, 1500
LEARNING_RATE = 0.02
WEIGHT_DECAY_SCALE = 3.0
MIN_WEIGHT_DECAY = 0.5  # tuned on folds of French MorphyNet's training lemmas
FEATURE_DROPOUT = 0.5
MAX_FEATURES = 30_000
NEIGHBOR_WEIGHT_SCALE = 1.5  # training underweights neighbors, as features memorize its words
MIN_HEAD_LENGTH, COMPOUND_BONUS = 4, 5.0  # for the class of a known noun that ends the lemma
UNSHARED_COST, SIZE_BONUS = 0.3, 0.2  # in the class similarity of `_impute_hints`
MISMATCH_COST = 4.0  # in log-probability, for each cell in which a class differs from the word
GAP_COST = 4.0  # and for each of the word's cells that the class lacks


def fit_classes(rows: Iterable[ExponentRow], alphabet: Alphabet, seed: int) -> dict[str, Any]:
    """Return a `ClassStage`'s state for each part of speech whose tables are full enough."""
    by_pos: dict[str, list[ExponentRow]] = defaultdict(list)
    for pair in rows:
        by_pos[get_part_of_speech(pair[0].cell)].append(pair)
    return {
        f"classes/{pos}/{name}": value
        for pos, pos_rows in by_pos.items()
        if _has_tables([row for row, _ in pos_rows if row.form is not None])
        for name, value in _fit_part_of_speech(pos, pos_rows, alphabet, seed).items()
    }


def _has_tables(rows: Sequence[Row]) -> bool:
    sizes = Counter(row.cell for row in rows)
    words = {(row.lemma, row.hints) for row in rows}
    if len(words) < 2:
        return False
    # The perplexity of the cell distribution is robust to a long tail of rare cells.
    effective_cell_count = exp(
        -sum(size / len(rows) * log(size / len(rows)) for size in sizes.values())
    )
    return len(rows) / len(words) >= MIN_TABLE_COVERAGE * effective_cell_count


def _fit_part_of_speech(
    pos: str, rows: Sequence[ExponentRow], alphabet: Alphabet, seed: int
) -> dict[str, Any]:
    words, changes = build_word_tables(rows)
    groups = group_equal_tables(words)
    classes = find_classes(groups)
    costs = _compute_table_costs([group[0].table for group in groups], classes)  # (groups, classes)
    _impute_hints(classes)
    for hints in {group[0].hints for group in groups}:
        has_hints = [group[0].hints == hints for group in groups]
        is_conflicting = [
            are_hints_conflicting(hints, inflection_class.hints) for inflection_class in classes
        ]
        costs[np.ix_(has_hints, is_conflicting)] += MISMATCH_COST

    lemmas = [word.lemma for group in groups for word in group]
    group_ids = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    lemma_hashes = hash_lemma_features(lemmas, alphabet)
    hashes, counts = np.unique(lemma_hashes, return_counts=True)
    by_frequency = np.argsort(-counts, kind="stable")[:MAX_FEATURES]
    kept = np.sort(hashes[by_frequency[counts[by_frequency] > 1]])
    features = find_hashes(kept, lemma_hashes).astype(np.int64) + 1  # 0 is padding

    is_applicable = _find_applicable_classes(lemmas, classes)  # (lemmas, classes)
    nearest = np.where(is_applicable, costs[group_ids], np.inf).argmin(axis=1)
    neighbor_index, neighbors = SuffixNeighborIndex.build(lemmas, nearest)
    with use_seed(seed, threads=1):
        vectors = _train(features, neighbors, classes, is_applicable, costs, group_ids)
    if pos == "N":
        # Compounds are rare in dictionaries but frequent among new words, so the bonus is fixed.
        vectors["rhyme_weights"].reshape(KIND_SHAPE)[MIN_HEAD_LENGTH:, 1, 0] += COMPOUND_BONUS
    vectors["rhyme_weights"] *= NEIGHBOR_WEIGHT_SCALE
    cells = sort_cells({cell for inflection_class in classes for cell in inflection_class.table})
    entries = {
        (cell, exponent): None
        for cell in cells
        for inflection_class in classes
        for exponent in inflection_class.table.get(cell, ())
    }
    entry_ids = {entry: index for index, entry in enumerate(entries)}
    tables = [
        [
            entry_ids[cell, exponent]
            for cell in cells
            for exponent in inflection_class.table.get(cell, ())
        ]
        for inflection_class in classes
    ]
    glue, slots = compile_table(changes, alphabet)
    segments: dict[Segmentation, int] = {}

    def serialize_exponent(cell: Tagset, exponent: Exponent) -> list[Any]:
        slot = NO_SLOT if exponent.trim.new_tail else slots[get_boundary(cell, exponent)]
        return [segments.setdefault(exponent.segments, len(segments)), slot, *exponent.trim]

    columns = {cell: index for index, cell in enumerate(cells)}
    return {
        "cells": [format_tags(cell) for cell in cells],
        "entries": [
            [columns[cell], exponent and serialize_exponent(cell, exponent)]
            for cell, exponent in entries
        ],
        "segments": [*map(segments_to_json, segments)],
        "glue": glue,
        "tables": np.array([entry for table in tables for entry in table], np.int32),
        "table_sizes": np.array([*map(len, tables)], np.int32),
        "edges": [inflection_class.get_edges() for inflection_class in classes],
        "hints": [format_tags(inflection_class.hints) for inflection_class in classes],
        "examples": [
            [lemmas[int((nearest == index).argmax())], size]
            for index, size in Counter(nearest.tolist()).most_common()
        ],
        "features": kept,
        "rhyme_keys": neighbor_index.keys,
        "rhyme_capitals": neighbor_index.capitals,
        "rhyme_classes": neighbor_index.classes,
        **vectors,
    }


def _compute_table_costs(
    tables: Sequence[Table], classes: Sequence[InflectionClass]
) -> NDArray[np.float16]:
    def count_shared(get_keys: Any) -> NDArray[np.float32]:
        both, _ = build_indicator_matrix(
            map(get_keys, [*tables, *(inflection_class.table for inflection_class in classes)])
        )
        counts: NDArray[np.float32] = (both[: len(tables)] @ both[len(tables) :].T).toarray()
        return counts

    overlap = count_shared(list)
    equal = count_shared(
        lambda table: [(cell, frozenset(variants)) for cell, variants in table.items()]
    )
    gaps = np.array([len(table) for table in tables], np.float32)[:, None] - overlap
    costs = MISMATCH_COST * (overlap - equal) + GAP_COST * gaps + 2 * GAP_COST * (overlap == 0)
    # Prefer an exactly matching class to one with more cells.
    exact = (costs == 0) & (
        overlap == [len(inflection_class.table) for inflection_class in classes]
    )
    costs += MISMATCH_COST * (exact.any(axis=1, keepdims=True) & (costs == 0) & ~exact)
    return np.asarray(costs, np.float16)


def _impute_hints(classes: Sequence[InflectionClass]) -> None:
    """Give each class without inherent tags those of the most similar class."""
    hinted = [inflection_class for inflection_class in classes if inflection_class.hints]
    unhinted = [inflection_class for inflection_class in classes if not inflection_class.hints]
    if hinted and unhinted:
        both, _ = build_indicator_matrix(
            _list_final_letters(inflection_class.table) for inflection_class in (*unhinted, *hinted)
        )
        shared = (both[: len(unhinted)] @ both[len(unhinted) :].T).toarray()
        similarities = shared - UNSHARED_COST * both[len(unhinted) :].sum(axis=1)
        similarities += SIZE_BONUS * np.log([inflection_class.size for inflection_class in hinted])
        for inflection_class, nearest in zip(unhinted, similarities.argmax(axis=1), strict=True):
            inflection_class.hints = hinted[nearest].hints


def _list_final_letters(table: Table) -> list[Hashable]:
    """Return coarse traits of `table`: the last letter that each form adds."""
    return list(
        dict.fromkeys(
            (cell, exponent and (exponent.trim.new_tail + join_affixes(exponent.segments)[1])[-1:])
            for cell, variants in table.items()
            for exponent in variants
        )
    )


def _iterate_traits(class_id: int, inflection_class: InflectionClass) -> Iterable[Hashable]:
    yield class_id
    yield inflection_class.hints
    yield from sorted(inflection_class.hints)
    yield from _list_final_letters(inflection_class.table)
    yield from (
        (cell, exponent, 0)
        for cell, variants in inflection_class.table.items()
        for exponent in variants
    )


def _find_applicable_classes(
    lemmas: Sequence[str], classes: Sequence[InflectionClass]
) -> NDArray[np.bool_]:
    words = np.array(lemmas, np.dtypes.StringDType())
    edges = [inflection_class.get_edges() for inflection_class in classes]
    fits = {
        edge: np.strings.endswith(words, edge.old_tail)
        & np.strings.startswith(words, edge.old_head)
        for edge in set(edges)
    }
    return np.stack([fits[edge] for edge in edges], axis=1)


def _train(
    features: NDArray[np.int64],
    neighbors: Neighbors,
    classes: Sequence[InflectionClass],
    is_applicable: NDArray[np.bool_],
    costs: NDArray[np.float16],
    group_ids: NDArray[np.int64],
) -> dict[str, NDArray[Any]]:
    traits, _ = build_indicator_matrix(
        _iterate_traits(*numbered) for numbered in enumerate(classes)
    )
    traits = sparse.csr_array(traits / np.sqrt(traits.sum(axis=1))[:, None])
    trait_bags = torch.tensor(traits.indices).long(), torch.tensor(traits.indptr[:-1]).long()
    trait_weights = torch.tensor(traits.data).float()
    feature_vectors = torch.nn.Parameter(0.01 * torch.randn(features.max() + 1, EMBEDDING_SIZE))
    trait_vectors = torch.nn.Parameter(0.1 * torch.randn(traits.shape[1], EMBEDDING_SIZE))
    bias = torch.nn.Parameter(
        torch.tensor([float(inflection_class.size) for inflection_class in classes]).log() / 2
    )

    by_length = torch.nn.Parameter(torch.zeros(KIND_SHAPE[0]))
    if_whole, if_recased = (torch.nn.Parameter(torch.zeros(())) for _ in range(2))
    neighbor_classes, neighbor_kinds, neighbor_shares = map(torch.from_numpy, neighbors)

    def compute_neighbor_weights() -> torch.Tensor:  # (KINDS,), flat
        flag = torch.arange(2)
        lengths = (by_length.cumsum(0) + torch.linspace(0, 2, KIND_SHAPE[0]))[:, None, None]
        return (lengths * (1 + if_whole * flag[:, None]) * (1 + if_recased * flag)).flatten()

    def compute_class_vectors() -> torch.Tensor:  # (classes, width)
        indices, starts = trait_bags
        return embedding_bag(
            indices, trait_vectors, starts, mode="sum", per_sample_weights=trait_weights
        )

    step_count = int(np.clip(EPOCHS * len(features) // BATCH_SIZE, MIN_STEPS, MAX_STEPS))
    batch_size = max(BATCH_SIZE, min(512, 4 * len(features) // step_count))
    # Regularize more where suffix neighbors often disagree: rare features are then mostly noise.
    disagreements = (costs[group_ids[:, None], neighbors.classes] > 0) * neighbors.shares
    decay = float(
        np.clip(WEIGHT_DECAY_SCALE * disagreements.sum(axis=1).mean(), MIN_WEIGHT_DECAY, 1.0)
    )
    groups = [
        {"params": [feature_vectors, trait_vectors, bias], "weight_decay": decay},
        {"params": [by_length, if_whole, if_recased], "weight_decay": 0.0},
    ]
    optimiser = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, total_steps=step_count, pct_start=0.1, anneal_strategy="linear"
    )
    permutations = [
        torch.randperm(len(features)) for _ in range(step_count * batch_size // len(features) + 1)
    ]
    for batch in track(
        torch.split(torch.cat(permutations), batch_size)[:step_count], "Learning inflection classes"
    ):
        indices = batch.numpy()
        feature_ids = torch.from_numpy(features[indices])  # (batch, features)
        dropout_mask = (
            (torch.rand(feature_ids.shape) > FEATURE_DROPOUT)
            * (feature_ids > 0)
            / (1 - FEATURE_DROPOUT)
        )
        words = embedding_bag(
            feature_ids, feature_vectors, mode="sum", per_sample_weights=dropout_mask
        )
        neighbor_scores = compute_neighbor_weights()[neighbor_kinds[batch]] * neighbor_shares[batch]
        scores = (words @ compute_class_vectors().T + bias).scatter_add(
            1, neighbor_classes[batch].long(), neighbor_scores
        )
        scores = scores.masked_fill(torch.from_numpy(~is_applicable[indices]), -40.0)
        # The gradient of the likelihood summed over classes is that of this soft target.
        target = (
            scores.detach() - torch.from_numpy(costs[group_ids[indices]]).clamp(max=30)
        ).softmax(1)
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(scores, target).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        feature_vectors[0] = 0
        return {
            "feature_vectors": feature_vectors.half().numpy(),
            "class_vectors": compute_class_vectors().half().numpy(),
            "class_bias": bias.detach().numpy(),
            "rhyme_weights": compute_neighbor_weights().numpy(),
        }
