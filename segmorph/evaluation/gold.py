"""Matching answers to gold data."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from segmorph.core.errors import DataError
from segmorph.core.progress import log
from segmorph.core.tags import Tagset, format_tags
from segmorph.corpus import Cell, Corpus, Data, as_corpus, read_cells
from segmorph.corpus.fields import MISSING
from segmorph.evaluation.scores import PARTITION_OF, Outcome, Scores
from segmorph.inflector.requests import Answer, Request

Key = tuple[str, Tagset]  # a lemma and one of its cells

_UNKNOWN = ("", MISSING)


class Gold:
    """The cells of gold data, read once to score any number of systems.

    Rows that share a lemma and a tagset are variants of one cell, which counts once.
    """

    def __init__(self, gold: Data, train: Data | None = None) -> None:
        self._cells = _merge_cells(gold)  # those that aren't scored too
        self.forms = {
            key: forms
            for key, cell in self._cells.items()
            if (forms := tuple(form for form in cell.forms if form and form not in _UNKNOWN))
        }
        if not self.forms:
            raise DataError("the gold data has no forms to score against")
        unscored = (cell for key, cell in self._cells.items() if key not in self.forms)
        if blank := [cell for cell in unscored if None not in cell.forms]:
            log.warning(_describe_cells("Gold cells that have no form and aren't scored", blank))
        self._partitions: dict[Key, str] = {}
        self._trained_on: set[Key] = set()
        if train is not None:
            self._set_partitions({(row.lemma, row.tags) for row in as_corpus(train).examples})

    def _set_partitions(self, seen: set[Key]) -> None:
        lemmas = {lemma for lemma, _ in seen}
        tagsets = {tags for _, tags in seen}
        self._trained_on = seen & self.forms.keys()
        self._partitions = {
            (lemma, tags): PARTITION_OF[lemma in lemmas, tags in tagsets]
            for lemma, tags in self.forms
        }

    def requests(self) -> list[Request]:
        return [Request(key[0], self._cells[key].features or key[1]) for key in self.forms]

    def score_answers(self, answers: Sequence[Answer]) -> Scores:
        """Score a model's answers to `requests`."""
        answered = dict(zip(self.forms, answers, strict=True))
        if failed := [key for key, answer in answered.items() if answer.error]:
            message = _describe_cells("Cells with no answer", [self._cells[key] for key in failed])
            log.warning(f"{message}: {answered[failed[0]].error}")
        return self._score(
            {key: answer.form for key, answer in answered.items()},
            attested={key for key, answer in answered.items() if answer.attested},
        )

    def score_predictions(self, predictions: Data) -> Scores:
        """Match rows by lemma and tags, in any order. The first form of a cell is its answer."""
        cells = _merge_cells(self._add_gold_hints(_load_cells(predictions)))
        mismatches = []
        if missing := [self._cells[key] for key in self.forms if key not in cells]:
            mismatches.append(_describe_cells("Gold cells with no prediction", missing))
        unexpected = (cell for key, cell in cells.items() if key not in self._cells)
        if extra := [cell for cell in unexpected if any(cell.forms)]:
            mismatches.append(_describe_cells("Predictions for cells that the gold lacks", extra))
        if mismatches:
            raise DataError(f"the predictions don't line up with the gold. {'. '.join(mismatches)}")
        if ambiguous := [cells[key] for key in self.forms if len(cells[key].forms) > 1]:
            log.warning(
                _describe_cells(
                    "Cells with several predictions, of which the first counts", ambiguous
                )
            )
        return self._score({key: cell.forms[0] for key, cell in cells.items()})

    def _add_gold_hints(self, predictions: Iterable[Cell]) -> Iterator[Cell]:
        """Give predictions the gender or class that the gold has in a column of its own.

        Homonyms are matched in order.
        """
        full_tags: dict[Key, list[Tagset]] = {}
        for cell in self._cells.values():
            if cell.cell_tags is not None:
                full_tags.setdefault((cell.lemma, cell.cell_tags), []).append(cell.tags)
        for cell in predictions:
            key = cell.lemma, cell.cell_tags or cell.tags
            if (cell.lemma, cell.tags) not in self._cells and (matches := full_tags.get(key)):
                cell = cell._replace(tags=matches.pop(0) if matches[1:] else matches[0])
            yield cell

    def _score(self, answers: Mapping[Key, str | None], attested: Collection[Key] = ()) -> Scores:
        tables: dict[str, list[Outcome]] = {}
        for key, forms in self.forms.items():
            trained_on = key in self._trained_on or key in attested
            outcome = Outcome(*key, forms, answers[key], self._partitions.get(key), trained_on)
            tables.setdefault(outcome.lemma, []).append(outcome)
        return Scores(tuple(map(tuple, tables.values())))


def _merge_cells(data: Data) -> dict[Key, Cell]:
    """Each cell once, with the distinct forms of all of its rows."""
    merged: dict[Key, Cell] = {}
    for cell in _load_cells(data):
        first = merged.setdefault((cell.lemma, cell.tags), cell)
        forms = tuple(dict.fromkeys(first.forms + cell.forms))
        if forms != first.forms:
            merged[cell.lemma, cell.tags] = first._replace(forms=forms)
    return merged


def _load_cells(data: Data) -> Iterable[Cell]:
    """Files are read cell by cell, since an empty or overlong prediction is only a wrong answer."""
    if not isinstance(data, Corpus):
        items: list[Any] = [data] if isinstance(data, str | os.PathLike) else list(data)
        if all(isinstance(item, Cell) for item in items):
            return items
        if all(isinstance(item, str | os.PathLike) for item in items):
            return [cell for path in items for cell in read_cells(path)]
        data = as_corpus(items)
    return [Cell(row.lemma, (row.form,), row.tags, row.line) for row in data.examples]


def _describe_cells(kind: str, cells: Sequence[Cell]) -> str:
    first = cells[0]
    line = f", on line {first.line}" if first.line else ""
    return f"{kind}: {len(cells):,} (the first is {first.lemma!r} {format_tags(first.tags)}{line})"
