"""Second opinions on the classifier's doubtful answers, from the transducer and the classes."""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import exp, sqrt

import numpy as np

from segmorph.core.system import WORD_LIST_SUFFIX, Candidate, Query
from segmorph.method.classes.stage import ClassStage
from segmorph.method.glue.actions import Source
from segmorph.method.glue.transducer import Transducer
from segmorph.method.segment.atoms import get_atoms

# Tuned on held-out training lemmas of MorphyNet, and on the SIGMORPHON dev sets.
MAX_RIVALS, MIN_RIVAL_PROBABILITY = 4, 0.02
TRANSDUCER_WEIGHT, MIN_TRANSDUCER_SCORE = 0.7, -10.0  # for its log-probability
CLASS_WEIGHT, CLASS_SMOOTHING = 0.5, 0.03
RIVAL_SHARE = 0.6  # of the probability that one model leaves over, which the other's forms get
OUTCOME_SMOOTHING = 0.03


def merge_greedy_forms(
    queries: Sequence[Query],
    proposals: Sequence[tuple[list[Candidate], float]],
    transducer: Transducer,
) -> Iterator[list[Candidate]]:
    """Yield each query's candidates, weighed against the transducer's one best form.

    A proposal is the classifier's candidates, and its probability that no outcome is right. An
    empty list means that neither model has a form.
    """
    outputs = transducer.glue([*map(_make_source, queries)])
    for (candidates, unlisted), written in zip(proposals, outputs, strict=True):
        if not written or not written[0][0].strip():
            yield []
            continue
        [(form, score)] = written
        remainder, unlisted = 1 - exp(score), RIVAL_SHARE * unlisted + OUTCOME_SMOOTHING
        best = Candidate(form, 0.0, None, "transducer")
        weighted = []
        for candidate in candidates:
            if candidate.form == form:
                best = _mark_rescored(candidate, candidate.probability)
            elif candidate.probability >= MIN_RIVAL_PROBABILITY:
                weight = sqrt(candidate.probability * RIVAL_SHARE * remainder)
                weighted.append(_mark_rescored(candidate, weight))
        weighted.append(best._replace(probability=sqrt(exp(score) * (best.probability + unlisted))))
        weighted.sort(key=lambda candidate: -candidate.probability)
        total = sum(candidate.probability for candidate in weighted) + sqrt(unlisted * remainder)
        yield [
            candidate._replace(probability=candidate.probability / total) for candidate in weighted
        ]


def _make_source(query: Query) -> Source:
    word, cell = query
    return Source(word.lemma, None, get_atoms(cell, cell) | word.hints)


def rescore_candidates(
    queries: Sequence[Query],
    proposals: Sequence[list[Candidate]],
    transducer: Transducer,
    classes: ClassStage,
) -> Iterator[list[Candidate]]:
    """Yield each query's candidates, reordered by the transducer and the classes of dense data."""
    rivals = [
        [
            first,
            *(
                other
                for other in others[: MAX_RIVALS - 1]
                if other.probability >= MIN_RIVAL_PROBABILITY
            ),
        ]
        for first, *others in proposals
    ]
    pairs = [
        (_make_source(query), candidate.form or "")
        for query, candidates in zip(queries, rivals, strict=True)
        for candidate in candidates
    ]
    scores = np.clip(transducer.score(pairs), MIN_TRANSDUCER_SCORE, None)
    masses = np.exp(TRANSDUCER_WEIGHT * scores)
    masses *= [candidate.probability for candidates in rivals for candidate in candidates]
    masses *= (np.array(_ask_classes(queries, rivals, classes)) + CLASS_SMOOTHING) ** CLASS_WEIGHT
    evidence = zip(masses.tolist(), np.exp(scores).tolist(), strict=True)
    for candidates in rivals:
        query_masses, supports = zip(*islice(evidence, len(candidates)), strict=True)
        order = sorted(range(len(candidates)), key=query_masses.__getitem__, reverse=True)
        # What neither the classifier nor the transducer gives to these forms goes to others.
        coverage = (sum(supports) + sum(candidate.probability for candidate in candidates)) / 2
        scale = min(1, coverage) / (sum(query_masses) or 1)
        yield [_mark_rescored(candidates[index], scale * query_masses[index]) for index in order]


def _ask_classes(
    queries: Sequence[Query], rivals: Sequence[list[Candidate]], classes: ClassStage
) -> list[float]:
    """Return the classes' probability for each rival, end to end."""
    probabilities: list[float] = []
    for candidates, answer in zip(rivals, classes.predict(queries, MAX_RIVALS + 2), strict=True):
        by_form = {
            form: probability for form, probability, *_ in (answer.candidates if answer else ())
        }
        probabilities += (by_form.get(candidate.form, 0) for candidate in candidates)
    return probabilities


def _mark_rescored(candidate: Candidate, probability: float) -> Candidate:
    stage = (
        candidate.stage.removesuffix(WORD_LIST_SUFFIX)
        + " + rescoring"
        + WORD_LIST_SUFFIX * (WORD_LIST_SUFFIX in candidate.stage)
    )
    return candidate._replace(probability=probability, stage=stage)
