"""A vote among systems, and the best that any choice among them could do.

After section 4.6 of Sourada et al. 2024.
"""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from segmorph.core.errors import DataError
from segmorph.core.tags import Tagset
from segmorph.corpus import Data, Hints
from segmorph.evaluation.scores import Outcome, Scores, require_same_gold
from segmorph.inflector.inflector import Inflector
from segmorph.inflector.requests import Answer, KnownForms, Paradigm, Request


@lru_cache(maxsize=1 << 10)
def _draw_precedence(lemma: str, voter_count: int, seed: int) -> list[int]:
    return random.Random(f"{seed}:{lemma}").sample(range(voter_count), voter_count)


def _find_winner(lemma: str, forms: Sequence[str | None], seed: int) -> int:
    """Return the index of a voter whose form has the most votes.

    A tie goes to a random one of the tied forms. The voters' precedence is drawn once per lemma,
    so that ties don't mix inflection classes, and no answer depends on the rest of a batch.
    """
    votes = Counter(forms)
    return max(_draw_precedence(lemma, len(forms), seed), key=lambda voter: votes[forms[voter]])


class Ensemble:
    """Fitted models that vote on every form. It has the inflecting methods of `Inflector`.

    Args:
        models: The voters.
        seed: The seed that breaks ties.

    Raises:
        DataError: `models` is empty.

    >>> import segmorph
    >>> rows = [("cat", "cats", "N;PL"), ("dog", "dogs", "N;PL")]
    >>> models = [segmorph.fit(rows, system=name) for name in ("retrograde", "affix", "copy")]
    >>> Ensemble(models).inflect("rat", "N;PL")
    'rats'
    """

    def __init__(self, models: Iterable[Inflector], *, seed: int = 0) -> None:
        self.models = tuple(models)
        self.seed = seed
        if not self.models:
            raise DataError("an ensemble needs at least one model")

    def using(self, *, hints: Hints | None = None, corrections: Data | None = None) -> "Ensemble":
        views = (model.using(hints=hints, corrections=corrections) for model in self.models)
        return Ensemble(views, seed=self.seed)

    def inflect(
        self,
        lemma: str,
        tags: str | Tagset,
        *,
        known: KnownForms | None = None,
        lenient: bool = False,
    ) -> str | None:
        forms = [model.inflect(lemma, tags, known=known, lenient=lenient) for model in self.models]
        return self._elect_form(lemma, forms)

    def inflect_many(
        self, pairs: Iterable[tuple[str, str | Tagset]], *, lenient: bool = False
    ) -> list[str | None]:
        queries = list(pairs)
        ballots = [model.inflect_many(queries, lenient=lenient) for model in self.models]
        return [
            self._elect_form(lemma, forms)
            for (lemma, _), *forms in zip(queries, *ballots, strict=True)
        ]

    def paradigm(self, lemma: str, tags: str = "", *, known: KnownForms | None = None) -> Paradigm:
        tables = [model.paradigm(lemma, tags, known=known) for model in self.models]
        return self._merge_tables(lemma, tables)

    def paradigms(self, lemmas: Iterable[str], tags: str = "") -> list[Paradigm]:
        queries = list(lemmas)
        ballots = [model.paradigms(queries, tags) for model in self.models]
        return [
            self._merge_tables(lemma, tables)
            for lemma, *tables in zip(queries, *ballots, strict=True)
        ]

    def answer(self, requests: Sequence[Request], *, lenient: bool = False) -> list[Answer]:
        """Return the winning answer to each of `requests`, with its vote share as probability.

        A model that cannot answer abstains. `lenient` is passed to each model.
        """
        ballots = [model.answer(requests, lenient=lenient) for model in self.models]
        elected = []
        for request, *answers in zip(requests, *ballots, strict=True):
            valid_answers = [answer for answer in answers if answer.error is None]
            if not valid_answers:
                elected.append(answers[0])
                continue
            forms = [answer.form for answer in valid_answers]
            winner = valid_answers[_find_winner(request.lemma, forms, self.seed)]
            share = forms.count(winner.form) / len(forms)
            attested = any(answer.attested for answer in valid_answers)
            elected.append(winner._replace(probability=share, attested=attested, alternatives=()))
        return elected

    def _elect_form(self, lemma: str, forms: Sequence[str | None]) -> str | None:
        return forms[_find_winner(lemma, forms, self.seed)]

    def _merge_tables(self, lemma: str, tables: Sequence[Paradigm]) -> Paradigm:
        cells = dict.fromkeys(cell for table in tables for cell in table)
        return {
            cell: self._elect_form(lemma, [table[cell] for table in tables if cell in table])
            for cell in cells
        }


def vote(scores: Sequence[Scores], *, seed: int = 0) -> Scores:
    """Return the scores of a majority vote among the systems of `scores`; `seed` breaks ties.

    Raises:
        DataError: `scores` is empty, or its items come from different gold data.
    """

    def elect(outcomes: Sequence[Outcome]) -> Outcome:
        return outcomes[
            _find_winner(outcomes[0].lemma, [outcome.predicted for outcome in outcomes], seed)
        ]

    return _combine_scores(scores, elect)


def oracle(scores: Sequence[Scores]) -> Scores:
    """Return the upper bound of any ensemble: a cell is correct if any of `scores` has it so.

    Raises:
        DataError: `scores` is empty, or its items come from different gold data.
    """
    return _combine_scores(
        scores, lambda outcomes: max(outcomes, key=lambda outcome: outcome.correct)
    )


def _combine_scores(
    scores: Sequence[Scores], choose: Callable[[Sequence[Outcome]], Outcome]
) -> Scores:
    if not scores:
        raise DataError("there are no scores to combine")
    require_same_gold(*scores)
    return Scores(
        tuple(
            tuple(map(choose, zip(*tables, strict=True)))
            for tables in zip(*(system.tables for system in scores), strict=True)
        )
    )
