"""Error analysis (section 6 of Sourada et al. 2024)."""

from collections import Counter
from typing import Any

from segmorph.core.tags import Tagset, format_tags, sort_cells
from segmorph.evaluation.scores import Accuracy, Outcome, Scores


def is_proper(outcome: Outcome) -> bool:
    """Few data sets tag proper nouns, so a capital letter counts too."""
    return "PROPN" in outcome.tags or outcome.lemma[:1].isupper()


def split_proper_and_common(scores: Scores) -> dict[str, Scores]:
    """The scores on proper nouns and on all other words; empty unless there are both."""
    proper = scores.where(is_proper)
    common = scores.where(lambda outcome: not is_proper(outcome))
    return {"proper": proper, "common": common} if proper and common else {}


def compute_cell_accuracies(scores: Scores) -> dict[Tagset, Accuracy]:
    """In the order in which a grammar lists the cells."""
    outcomes: dict[Tagset, list[Outcome]] = {}
    for outcome in scores.outcomes:
        outcomes.setdefault(outcome.tags, []).append(outcome)
    return {cell: Accuracy.from_outcomes(outcomes[cell]) for cell in sort_cells(outcomes)}


def count_errors_per_table(scores: Scores) -> dict[int, int]:
    """Count the tables that have each number of errors."""
    counts = Counter(lemma.wrong for lemma in scores.forms_by_lemma if lemma.wrong)
    return dict(sorted(counts.items()))


def find_error_sets(scores: Scores, limit: int = 5) -> list[tuple[list[Tagset], int]]:
    """The commonest sets of several wrong cells in one table, each with its number of tables.

    A large set that recurs is one inflection class mistaken for another.
    """
    wrong = (
        frozenset(outcome.tags for outcome in table if not outcome.correct)
        for table in scores.tables
    )
    patterns = Counter(cells for cells in wrong if len(cells) > 1).most_common(limit)
    return [(sort_cells(cells), tables) for cells, tables in patterns]


def analyze_errors(scores: Scores) -> dict[str, Any]:
    """Return every analysis of this module as JSON values."""
    return {
        **{name: part.to_json() for name, part in split_proper_and_common(scores).items()},
        "cells": {
            format_tags(cell): accuracy.to_json()
            for cell, accuracy in compute_cell_accuracies(scores).items()
        },
        "errors_per_table": {
            str(errors): count for errors, count in count_errors_per_table(scores).items()
        },
        "cells_wrong_together": [
            {"cells": [format_tags(cell) for cell in cells], "tables": tables}
            for cells, tables in find_error_sets(scores)
        ],
    }
