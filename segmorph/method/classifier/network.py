"""The classifier's network, written once for NumPy and torch.

A lemma's features become one vector. An outcome's score is that vector's product with the
outcome's own, plus a bonus from each neighboring known word that has the outcome in that cell.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from segmorph.method.classifier.lemma_encoding import MAX_SHARED_LENGTH, NEIGHBOR_COUNT

Array = Any  # of the backend's library
MASKED_SCORE = -60.0  # of an outcome that does not match; exp() of it is still a normal float


class Backend(Protocol):
    """The operations that NumPy and torch spell differently."""

    library: Any
    batch_size: int  # lemmas

    def put(self, values: NDArray[Any]) -> Array: ...
    def fetch(self, values: Array) -> NDArray[Any]: ...
    def sum_rows(self, table: Array, indices: Array) -> Array: ...
    def add_to_columns(self, matrix: Array, columns: Array, values: Array) -> Array: ...
    def drop_out(self, values: Array) -> Array: ...


class NumpyBackend:
    library: Any = np
    batch_size = 256  # the scores then stay in a core's cache

    def put(self, values: NDArray[Any]) -> Array:
        return values

    def fetch(self, values: Array) -> NDArray[Any]:
        return np.asarray(values)

    def sum_rows(self, table: Array, indices: Array) -> Array:
        return np.add.reduce(table.take(indices.T, axis=0))

    def add_to_columns(self, matrix: Array, columns: Array, values: Array) -> Array:
        offsets = np.arange(0, matrix.size, matrix.shape[1])[:, None]
        np.add.at(matrix.reshape(-1), (columns + offsets).ravel(), values.ravel())
        return matrix

    def drop_out(self, values: Array) -> Array:
        return values


class Choices(NamedTuple):
    """The outcomes that a batch of lemmas chooses among, as columns sorted by slot.

    A slot is one side of the stem in one cell. Its first column is "none of these".
    """

    entries: NDArray[np.intp]  # (columns,): indices into the inventory
    starts: NDArray[np.intp]  # (slots + 1,): each slot's first column
    sides: NDArray[np.intp]  # (slots,)
    matches: NDArray[np.bool_]  # (lemmas, columns)
    column_of_entry: NDArray[np.intp]  # an entry that no lemma matches has column -1


def select_choices(
    state: Mapping[str, Any], slots: NDArray[np.intp], condition_matches: NDArray[np.bool_]
) -> Choices:
    """Keep the entries of the ascending `slots` whose condition at least one lemma meets."""
    bounds = state["slot_starts"]
    sizes = bounds[slots + 1] - bounds[slots]
    entries = np.arange(sizes.sum()) + (bounds[slots] - sizes.cumsum() + sizes).repeat(sizes)
    conditions = state["entry_conditions"][entries]
    is_used = np.take(condition_matches.any(axis=0), conditions)
    entries = entries[is_used]
    column_of_entry = np.full(bounds[-1] + 1, -1)
    column_of_entry[entries] = np.arange(len(entries))
    starts = np.append(column_of_entry[bounds[slots]], len(entries))
    matches = condition_matches.take(conditions[is_used], axis=1)
    return Choices(entries, starts, state["slot_sides"][slots], matches, column_of_entry)


def compute_scores(
    backend: Backend,
    weights: Mapping[str, Array],
    feature_ids: NDArray[np.intp],
    entry_vectors: Array,
    choices: Choices,
    neighbor_entries: NDArray[np.integer[Any]],
    shared_lengths: NDArray[np.intp],
) -> Array:
    """Return unnormalized log-probabilities, (lemmas, columns).

    `entry_vectors` is (columns, width + 1), with the bias last. `neighbor_entries` is
    (lemmas, neighbors, slots), with -1 where a neighbor lacks the slot.
    """
    hidden = backend.sum_rows(weights["features"], backend.put(feature_ids))
    deeper = (backend.drop_out(hidden.clip(min=0)) @ weights["inner"] + weights["bias"]).clip(min=0)
    outputs = backend.drop_out(deeper) @ weights["outer"] + hidden @ weights["skip"]
    gate_count = 2 * NEIGHBOR_COUNT
    scores = outputs[:, gate_count:] @ entry_vectors[:, :-1].T
    scores += entry_vectors[:, -1]

    gates = outputs[:, :gate_count].reshape(-1, NEIGHBOR_COUNT, 2)
    gates = (gates + weights["gates"][backend.put(_classify_neighbors(shared_lengths))]).clip(min=0)
    columns = choices.column_of_entry[neighbor_entries]
    bonuses = gates[:, :, backend.put(choices.sides)] * backend.put(columns >= 0)
    flat_columns = backend.put(columns.clip(min=0).reshape(len(columns), -1))
    scores = backend.add_to_columns(scores, flat_columns, bonuses.reshape(len(columns), -1))
    limited = scores.clip(MASKED_SCORE / 2, -MASKED_SCORE)
    return backend.library.where(backend.put(choices.matches), limited, MASKED_SCORE)


def _classify_neighbors(shared_lengths: NDArray[np.intp]) -> NDArray[np.intp]:
    """Index each neighbor's base gate by its role (rhyme, longest rhyme, head) and length."""
    roles = (shared_lengths == shared_lengths.max(axis=1, keepdims=True)).astype(np.intp)
    roles[:, -1] = 2
    return np.asarray(roles * (MAX_SHARED_LENGTH + 1) + shared_lengths, np.intp)
