"""Predicting a sheet's blanks, and choosing which of them to elicit from a speaker."""

import heapq
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from segmorph.inflector.inflector import Inflector
from segmorph.sheets.cell_transfer import CellTransfer
from segmorph.sheets.scoring import FormScorer
from segmorph.sheets.sheet import Field, Sheet

SAME_WORD_DISCOUNT = 0.6  # multiplies a blank's priority for each selected blank of its word


class Guess(NamedTuple):
    field: Field
    form: str | None  # None: the word is predicted to have no such form
    probability: float


def fill_blanks(sheet: Sheet, model: Inflector) -> list[Guess]:
    """Return the most probable form of each of `sheet.blanks`, in order."""
    scorer = FormScorer(model, CellTransfer(sheet.recorded), sheet.recorded)
    scores = scorer.score_fields(sheet.blanks)
    return [Guess(blank, *next(iter(scores[blank].items()), (None, 0))) for blank in sheet.blanks]


def select_questions(guesses: Sequence[Guess], count: int) -> list[Guess]:
    """Return the `count` least confident guesses, spread over words.

    One elicited form also informs the other cells of its word.
    """
    counts_by_word, selected = Counter[object](), list[Guess]()
    heap = [(guess.probability - 1, index, 0) for index, guess in enumerate(guesses)]
    heapq.heapify(heap)
    while heap and len(selected) < count:
        _, index, previous_count = heapq.heappop(heap)
        guess = guesses[index]
        if (word_count := counts_by_word[guess.field.word]) > previous_count:
            priority = (guess.probability - 1) * SAME_WORD_DISCOUNT**word_count
            heapq.heappush(heap, (priority, index, word_count))
        else:
            selected.append(guess)
            counts_by_word[guess.field.word] += 1
    return selected
