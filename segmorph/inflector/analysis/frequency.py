"""A lemma's frequency in running text, estimated from its forms' frequencies in a word list."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from heapq import nlargest

import numpy as np
from numpy.typing import NDArray

from segmorph.core.alignment import Edit
from segmorph.core.hashing import Hashes
from segmorph.core.system import StateDict
from segmorph.core.wordlist import WordList
from segmorph.inflector.storage.records import Interner, RecordTable, pack_records

Floats = NDArray[np.floating]

# Tuned on the CAC treebank's dev set.
PROBE_COUNT = 10  # a table's most frequent forms, which are looked up
UNLISTED_LOG_FREQUENCY = 0.3
QUANTILE = 0.3  # low, since some of a word's forms are other words' too
LISTED_FORM_GAIN = 0.3  # in a guess's log score, for each of its forms that the list has


def compile_probes(tables: Sequence[Mapping[Edit, float]]) -> StateDict:
    """Return the arrays of `FrequencyEstimator`, given the weight of each table's edits."""
    edit_ids = Interner[Edit]()
    probe_ids = np.zeros((len(tables), PROBE_COUNT), np.int32)
    shares = np.zeros(probe_ids.shape, np.float32)
    for table_id, weights in enumerate(tables):
        edits, total = nlargest(PROBE_COUNT, weights, weights.__getitem__), sum(weights.values())
        probe_ids[table_id, : len(edits)] = [edit_ids[edit] for edit in edits]
        shares[table_id, : len(edits)] = [weights[edit] / total for edit in edits]
    edits = [*edit_ids] or [Edit("", "", "", "")]
    return {"probe_edits": pack_records(edits), "probe_ids": probe_ids, "probe_shares": shares}


class FrequencyEstimator:
    """Applies edits to the hashes of lemmas, so that no form is built as a string."""

    def __init__(self, parts: StateDict, words: WordList) -> None:
        self._words = words
        self._probe_ids, self._shares = parts["probe_ids"], parts["probe_shares"]
        edits = RecordTable(parts["probe_edits"], tuple).decode_all()
        old_head, new_head, old_tail, new_tail = map(words.hash_parts, zip(*edits, strict=True))
        self._is_identity = np.array([not any(edit) for edit in edits])
        # hash(form) = hash(lemma) * factor + offset + BASE ** len(lemma) * head_offset
        self._factors = _invert(old_tail[1]) * new_tail[1]
        self._offsets = new_tail[0] - old_tail[0] * self._factors
        self._head_offsets = (new_head[0] - old_head[0]) * _invert(old_head[1]) * self._factors

    def estimate_frequencies(
        self, lemmas: Sequence[str], table_ids: NDArray[np.integer]
    ) -> list[float]:
        """Return each lemma's frequency, if it inflects by the corresponding table."""
        log_frequencies, shares = self._probe_tables(lemmas, table_ids)
        exponents = _estimate_log_frequencies(log_frequencies, shares)
        # A rare word may share every form with a frequent one, except its citation form.
        is_citation = self._is_identity.take(self._probe_ids.take(table_ids, axis=0)) & (shares > 0)
        rows, bounds = is_citation.nonzero()[0], np.maximum(log_frequencies[is_citation], 1)
        exponents[rows] = np.minimum(exponents[rows], bounds - np.log10(shares[is_citation]))
        frequencies: list[float] = (10**exponents).tolist()
        return frequencies

    def score_guesses(self, lemmas: Sequence[str], table_ids: NDArray[np.integer]) -> list[float]:
        """Return the list's support for each guessed lemma and the corresponding table."""
        return _score_paradigms(*self._probe_tables(lemmas, table_ids))

    def _probe_tables(
        self, lemmas: Sequence[str], table_ids: NDArray[np.integer]
    ) -> tuple[Floats, Floats]:
        """Return the log frequency and the share of each lemma's most frequent forms."""
        probe_ids = self._probe_ids.take(table_ids, axis=0)
        log_frequencies = self._look_up(lemmas, probe_ids, capitalize=False)
        if self._words.has_names:
            is_name = np.array([not lemma.islower() for lemma in lemmas])[:, None]
            as_names = self._look_up(lemmas, probe_ids, capitalize=True) * is_name
            log_frequencies = np.maximum(log_frequencies, as_names)
        return log_frequencies, self._shares.take(table_ids, axis=0)

    def score_tables(
        self, tables: Sequence[Sequence[str | None]], cell_weights: Sequence[float]
    ) -> list[float]:
        """Return the list's support for each guessed word, given its form in each cell."""
        forms, shares = list[str](), np.zeros((len(tables), len(cell_weights)))
        for row, table in enumerate(tables):
            weights: dict[str, float] = defaultdict(float)
            for form, weight in zip(table, cell_weights, strict=True):
                if form and " " not in form:
                    weights[form] += weight
            shares[row, : len(weights)] = [*weights.values()]
            forms += [*weights] + [""] * (len(cell_weights) - len(weights))
        shares /= np.maximum(shares.sum(1, keepdims=True), 1e-30)
        return _score_paradigms(
            self._words.get_log_frequencies(forms).reshape(shares.shape), shares
        )

    def _look_up(self, lemmas: Sequence[str], ids: NDArray[np.int32], capitalize: bool) -> Floats:
        hashes, powers = self._words.hash_parts(lemmas, capitalize)
        form_hashes = hashes[:, None] * self._factors.take(ids) + self._offsets.take(ids)
        form_hashes += powers[:, None] * self._head_offsets.take(ids)
        return self._words.get_log_frequencies_by_hash(form_hashes)


def _invert(odd_numbers: Hashes) -> Hashes:
    """Return the inverses modulo 2**64, by Newton's iteration."""
    inverses = odd_numbers.copy()
    for _ in range(5):
        inverses *= 2 - odd_numbers * inverses
    return inverses


def _score_paradigms(log_frequencies: Floats, shares: Floats) -> list[float]:
    """A paradigm scores by its frequency, and by how many listed words it accounts for."""
    exponents = _estimate_log_frequencies(log_frequencies, shares)
    exponents += LISTED_FORM_GAIN * ((log_frequencies > 0) & (shares > 0)).sum(1)
    scores: list[float] = (10**exponents).tolist()
    return scores


def _estimate_log_frequencies(log_frequencies: Floats, shares: Floats) -> Floats:
    """Each form implies a lemma frequency. Average those whose shares lie around `QUANTILE`."""
    implied = log_frequencies - np.log10(np.maximum(shares, 1e-30))
    implied[log_frequencies == 0] = UNLISTED_LOG_FREQUENCY
    order = implied.argsort(1) + np.arange(0, implied.size, implied.shape[1])[:, None]
    cumulative = shares.take(order).cumsum(1)
    cumulative = np.minimum(cumulative / np.maximum(2 * QUANTILE * cumulative[:, -1:], 1e-30), 1)
    weights = cumulative.copy()
    weights[:, 1:] -= cumulative[:, :-1]
    estimates: Floats = np.einsum("ij,ij->i", implied.take(order), weights)
    return estimates
