"""Beam search in a lattice, scored by the log-linear weights of ``weights.tsv``."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from math import exp
from typing import NamedTuple

from segmorph.czech.phrases.constraints import count_violations
from segmorph.czech.phrases.edge_features import describe_edge
from segmorph.czech.phrases.lattice import Edge, Lattice, State
from segmorph.czech.phrases.word_features import Features
from segmorph.czech.word_classes import read_table

BEAM_MARGIN = 14.0  # in log probability
MAX_STATES = 48
MAX_PATHS_PER_STATE = 6
MIN_PARSE_PROBABILITY = 0.0005
VIOLATION_PENALTY = 30.0  # for each constraint that an edge violates
_DISTINCTIVE_CASES = ("GEN", "ACC", "INS")  # parses with equal forms in these are one answer

Path = tuple[float, tuple[Edge, ...]]


class Parse(NamedTuple):
    probability: float
    edges: tuple[Edge, ...]  # one for each of the lattice's positions


@cache
def _read_weights() -> dict[str, float]:
    return {feature: float(weight) for feature, weight in read_table("weights")}


@lru_cache(maxsize=1 << 17)
def sum_weights(features: Features) -> float:
    weights = _read_weights()
    return sum([weights.get(name, 0.0) for name in features])


def find_parses(lattice: Lattice, prefix: Sequence[Edge] = ()) -> list[Parse]:
    """Return the parses that start with the edges of `prefix`, most probable first."""
    beam: dict[State, list[Path]] = {prefix[-1].state if prefix else State(): [(0, (*prefix,))]}
    for position in lattice.positions[len(prefix) :]:
        extended: dict[State, list[Path]] = {}
        for state, paths in beam.items():
            for edge in lattice.list_edges(state, position):
                gain = sum(map(sum_weights, describe_edge(lattice, state, position, edge)))
                gain -= VIOLATION_PENALTY * count_violations(lattice, state, position, edge)
                extended.setdefault(edge.state, []).extend(
                    [(score + gain, (*edges, edge)) for score, edges in paths]
                )
        beam = _prune(extended)
    paths = sorted((path for paths in beam.values() for path in paths), key=lambda path: -path[0])
    masses = {edges: exp(score - paths[0][0]) for score, edges in paths}
    total = sum(masses.values())
    return [Parse(m / total, edges) for edges, m in masses.items() if m >= MIN_PARSE_PROBABILITY]


def group_parses(
    lattice: Lattice, parses: Sequence[Parse], cases: Sequence[str] = _DISTINCTIVE_CASES
) -> list[list[Parse]]:
    """Group the parses that give the same words in `cases`, the most probable group first."""
    if len(parses) == 1:
        return [[*parses]]
    groups: dict[tuple[str, ...], list[Parse]] = {}
    for parse in parses:
        forms = tuple(
            lattice.get_forms(token, edge, case)[0]
            for token, edge in zip(lattice.tokens, parse.edges, strict=False)
            for case in cases
        )
        groups.setdefault(forms, []).append(parse)
    return sorted(groups.values(), key=lambda group: -sum_probabilities(group))


def sum_probabilities(parses: Iterable[Parse]) -> float:
    return min(sum(parse.probability for parse in parses), 1.0)


def _prune(beam: dict[State, list[Path]]) -> dict[State, list[Path]]:
    for paths in beam.values():
        paths.sort(key=lambda path: -path[0])
    ranked = sorted(beam, key=lambda state: -beam[state][0][0])
    threshold = beam[ranked[0]][0][0] - BEAM_MARGIN
    # The state in which nothing inflects yet always has a continuation.
    return {
        state: beam[state][:MAX_PATHS_PER_STATE]
        for rank, state in enumerate(ranked)
        if not state.case or (rank < MAX_STATES and beam[state][0][0] >= threshold)
    }
