"""Several systems on one split."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from operator import attrgetter
from typing import Any, NamedTuple

from segmorph.core.errors import DataError
from segmorph.core.progress import log
from segmorph.corpus import Data, Hints, as_corpus, as_hints
from segmorph.evaluation.analysis import analyze_errors
from segmorph.evaluation.ensemble import oracle, vote
from segmorph.evaluation.gold import Gold
from segmorph.evaluation.scores import PValues, Scores
from segmorph.evaluation.scoring import format_overlap_warning
from segmorph.inflector.fitting import fit
from segmorph.inflector.inflector import Inflector
from segmorph.inflector.requests import Request
from segmorph.inflector.systems import system_class

# lstm and transformer take many minutes each, so they are fitted only when named.
DEFAULT_SYSTEMS = ("segment", "retrograde", "affix", "copy")
MIN_VOTERS = 3  # two can only tie
MAX_MEMBERS = 7  # every subset of these is tried
_BY_NAME = attrgetter("name")  # so that ties don't depend on who scored best on the gold


class SystemResult(NamedTuple):
    """One system's results. An external system has only `name` and `scores`.

    Attributes:
        name: The system's name.
        scores: Its scores on the gold data.
        budget: The amount of training, as text.
        fit_seconds: The wall-clock time of its fit.
        forms_per_second: Its throughput on one batch of all gold cells.
        dev_scores: Its scores on the dev data.
    """

    name: str
    scores: Scores
    budget: str = ""
    fit_seconds: float | None = None
    forms_per_second: float | None = None
    dev_scores: Scores | None = None

    @property
    def inflects(self) -> bool:
        """False for a system that only copies the lemma."""
        return any(outcome.predicted != outcome.lemma for outcome in self.scores.outcomes)


@dataclass(frozen=True)
class Comparison:
    """The result of `compare`.

    Attributes:
        entries: The systems, by descending form accuracy.
        seed: The seed that breaks the ensemble's ties.
    """

    entries: tuple[SystemResult, ...]
    seed: int = 0

    @property
    def best(self) -> SystemResult:
        """The system with the highest form accuracy."""
        return self.entries[0]

    @cached_property
    def voters(self) -> list[SystemResult]:
        """The systems that may vote: as in the paper, all but those that only copy the lemma."""
        return [entry for entry in self.entries if entry.inflects]

    @property
    def is_chosen_on_dev(self) -> bool:
        return all(voter.dev_scores for voter in self.voters)

    @cached_property
    def members(self) -> list[SystemResult]:
        """The voters whose vote does best on dev, which may be one alone. Without dev, all."""
        if not self.is_chosen_on_dev:
            return self.voters

        def score_group(group: Sequence[SystemResult]) -> float:
            ballots = [voter.dev_scores for voter in group if voter.dev_scores]
            return vote(ballots, seed=self.seed).form_accuracy

        top_voters = sorted(self.voters, key=lambda voter: (-score_group([voter]), voter.name))[
            :MAX_MEMBERS
        ]
        sizes = [1, *range(MIN_VOTERS, len(top_voters) + 1)]
        groups = (
            group
            for size in sizes
            for group in combinations(sorted(top_voters, key=_BY_NAME), size)
        )
        return [*max(groups, key=score_group, default=())]

    @cached_property
    def ensemble(self) -> Scores | None:
        """The scores of the majority vote, or None with fewer than three voters."""
        if len(self.voters) < MIN_VOTERS:
            return None
        return vote([voter.scores for voter in sorted(self.members, key=_BY_NAME)], seed=self.seed)

    @cached_property
    def oracle(self) -> Scores | None:
        """The upper bound of any ensemble, or None for one system."""
        return oracle([entry.scores for entry in self.entries]) if len(self.entries) > 1 else None

    @property
    def warning(self) -> str:
        all_scores = (entry.scores for entry in self.entries)
        return format_overlap_warning(max(all_scores, key=lambda scores: scores.trained_on))

    def test_against_best(self, scores: Scores) -> PValues | None:
        """Return the p-values of `scores` against the best system's, or None for its own."""
        return None if scores is self.best.scores else scores.p_values(self.best.scores)

    def to_json(self) -> dict[str, Any]:
        """Return what `segmorph compare --format json` prints."""

        def to_json_with_p_values(scores: Scores) -> dict[str, Any]:
            p_values = self.test_against_best(scores)
            return {**scores.to_json(), "p_values": p_values and p_values._asdict()}

        systems = [
            {
                "name": entry.name,
                "budget": entry.budget or None,
                "fit_seconds": entry.fit_seconds,
                "forms_per_second": entry.forms_per_second,
                **to_json_with_p_values(entry.scores),
                "analysis": analyze_errors(entry.scores),
            }
            for entry in self.entries
        ]
        voters = [voter.name for voter in self.members]
        return {
            "best": self.best.name,
            "systems": systems,
            "ensemble": self.ensemble
            and {"voters": voters, **to_json_with_p_values(self.ensemble)},
            "oracle": self.oracle and self.oracle.to_json(),
        }


def compare(
    gold: Data,
    *,
    train: Data | None = None,
    systems: Sequence[str] | None = None,
    models: Mapping[str, Inflector] | None = None,
    predictions: Mapping[str, Data] | None = None,
    dev: Data | None = None,
    hints: Hints | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    device: str = "auto",
) -> Comparison:
    """Fit `systems` on `train`, and score them beside fitted `models` and external `predictions`.

    Args:
        gold: The forms to score against: paths or (lemma, form, tags) rows.
        train: The training data of `systems`. It also gives the scores their partitions.
        systems: The names of the systems to fit; `DEFAULT_SYSTEMS` if `train` is given.
        models: Fitted models by name.
        predictions: External systems' outputs by name.
        dev: Data that selects the networks' checkpoints and the ensemble's members.
        hints: The lemmas' inherent tags.
        settings: Settings for `systems`; each system gets those that it has.
        seed: The seed of the fits and of the ensemble's ties.
        device: ``"auto"``, ``"cpu"`` or ``"cuda"``.

    Returns:
        The results, ranked by form accuracy.

    Raises:
        DataError: An input is invalid, a name is repeated, or there is nothing to compare.

    >>> train = [("cat", "cats", "N;PL"), ("dog", "dogs", "N;PL")]
    >>> compare([("rat", "rats", "N;PL")], train=train, systems=["copy", "affix"]).best.name
    'affix'
    """
    if systems is None:
        systems = () if train is None else DEFAULT_SYSTEMS
    models, predictions = models or {}, predictions or {}
    _check_names(systems, [*systems, *models, *predictions], can_fit=train is not None)
    settings = settings or {}
    for setting in settings:
        if not any(setting in system_class(name).settings for name in systems):
            raise DataError(f"none of the systems to fit has the setting {setting!r}")

    # Validate every input before the first fit.
    train = None if train is None else as_corpus(train)
    dev = None if dev is None else as_corpus(dev)
    hints = as_hints(hints)
    gold_cells = Gold(gold, train)
    entries = [_score_predictions(name, gold_cells, rows) for name, rows in predictions.items()]
    if dev is not None and any((row.lemma, row.tags) in gold_cells.forms for row in dev.examples):
        log.warning("The dev data shares cells with the gold, which favours systems that use dev.")

    dev_cells = None if dev is None else Gold(dev, None)

    def score(name: str, model: Inflector) -> SystemResult:
        hinted = model.using(hints=hints)
        result = _score_model(name, gold_cells, hinted)
        if dev_cells is None:
            return result
        answers = hinted.answer(dev_cells.requests(), lenient=True)
        return result._replace(dev_scores=dev_cells.score_answers(answers))

    entries += [score(name, model) for name, model in models.items()]
    for index, name in enumerate(systems, start=1):
        log.info(f"Fitting {name} ({index} of {len(systems)})")
        start = time.perf_counter()
        system_settings = {
            key: settings[key] for key in settings if key in system_class(name).settings
        }
        model = fit(
            train or (),
            system=name,
            dev=dev,
            hints=hints,
            seed=seed,
            device=device,
            settings=system_settings,
        )
        seconds = time.perf_counter() - start
        entries.append(score(name, model)._replace(fit_seconds=seconds))

    entries.sort(key=lambda entry: -entry.scores.form_accuracy)
    comparison = Comparison(tuple(entries), seed)
    if comparison.warning:
        log.warning(comparison.warning)
    return comparison


def _check_names(systems: Sequence[str], names: Sequence[str], *, can_fit: bool) -> None:
    if not names:
        raise DataError("there is nothing to compare: give training data, models or predictions")
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise DataError(f"{repeated[0]!r} is named twice among the systems to compare")
    if systems and not can_fit:
        raise DataError(f"fitting {', '.join(systems)} needs training data")
    for name in systems:
        system_class(name)


def _score_predictions(name: str, gold: Gold, predictions: Data) -> SystemResult:
    try:
        return SystemResult(name, gold.score_predictions(predictions))
    except DataError as error:
        raise DataError(f"{name}: {error}") from error


def _score_model(name: str, gold: Gold, model: Inflector) -> SystemResult:
    requests = gold.requests()
    # Loading isn't part of the speed, and some of a model is loaded only for a cell that it lacks.
    lemma, tags = next(iter(gold.forms))
    model.answer([Request(lemma, tags), Request(lemma, tags | {"UNSEEN"})], lenient=True)
    start = time.perf_counter()
    answers = model.answer(requests, lenient=True)
    speed = len(requests) / (time.perf_counter() - start)
    return SystemResult(
        name, gold.score_answers(answers), model.summary.budget, forms_per_second=speed
    )
