"""Invented words that the transducer labels, for cells with too few rows to train a classifier."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cache
from math import exp

from segmorph.core.alignment import Edit, find_edit, get_common_suffix_length
from segmorph.core.examples import Segmentation
from segmorph.core.segments import join_affixes
from segmorph.core.system import Row, Word
from segmorph.core.tags import Tagset
from segmorph.method.classifier.inventory import SegmentedRow
from segmorph.method.glue.actions import Source
from segmorph.method.glue.transducer import Transducer
from segmorph.method.segment.atoms import get_atoms
from segmorph.method.segment.exponents import Exponent, align_exponent

# Tuned on the SIGMORPHON dev sets.
CELLS_PER_WORD = 12
MIN_TEACHER_PROBABILITY = 0.5  # a less certain label teaches "none of these"
RARE_CELL_ROWS, MIN_RARE_CELL_PROBABILITY = 4, 0.8
_ATTEMPTS_PER_WORD = 5


def invent_words(
    words: Sequence[Word], known_lemmas: Collection[str], count: int, rng: random.Random
) -> list[Word]:
    """Join one lemma's start to another's end, at a letter that both have."""
    invented: dict[str, Word] = {}
    for _ in range(_ATTEMPTS_PER_WORD * count):
        start, end = rng.choices(words, k=2)
        cut = rng.randrange(1, max(2, len(end.lemma)))
        beginning, letter, _ = start.lemma.rpartition(end.lemma[cut : cut + 1] or "\n")
        if beginning and letter and (lemma := beginning + end.lemma[cut:]) not in known_lemmas:
            invented.setdefault(lemma, Word(lemma, end.hints))
            if len(invented) == count:
                break
    return list(invented.values())


def label_words(
    words: Sequence[Word],
    real_rows: Sequence[SegmentedRow],
    teacher: Transducer,
    rng: random.Random,
) -> list[SegmentedRow]:
    """Inflect each word in a run of similarly frequent cells, which then train in one block."""
    row_counts = Counter(row.cell for row, _ in real_rows)
    cells = [cell for cell, _ in row_counts.most_common()]
    runs = [cells[start : start + CELLS_PER_WORD] for start in range(0, len(cells), CELLS_PER_WORD)]
    queries = [(word, cell) for word in words for cell in rng.choice(runs)]
    sources = [
        Source(word.lemma, None, get_atoms(cell, cell) | word.hints) for word, cell in queries
    ]

    templates: dict[Tagset, Counter[Segmentation]] = defaultdict(Counter)
    for row, exponent in real_rows:
        if exponent:
            templates[row.cell][exponent.segments] += 1

    @cache
    def choose_segments(cell: Tagset, new_head: str, form_ending: str) -> Segmentation:
        """Return the cell's real segmentation that is spelled most like the form."""

        def measure_fit(segments: Segmentation) -> tuple[bool, int, int]:
            prefix, suffix = join_affixes(segments)
            shared = get_common_suffix_length(suffix, form_ending)
            return (
                prefix == new_head,
                2 * shared - abs(len(suffix) - len(form_ending)),
                templates[cell][segments],
            )

        return max(templates[cell], key=measure_fit)

    @cache
    def make_exponent(cell: Tagset, edit: Edit, stem_ending: str) -> Exponent:
        segments = choose_segments(cell, edit.new_head, edit.new_tail)
        return align_exponent(edit.old_head + stem_ending + edit.old_tail, edit, segments)

    labelled: list[SegmentedRow] = []
    for (word, cell), written in zip(queries, teacher.glue(sources), strict=True):
        form, score = written[0] if written else ("", -1e3)
        is_rare = row_counts[cell] < RARE_CELL_ROWS
        exponent = None
        if form.strip() and exp(score) >= (
            MIN_RARE_CELL_PROBABILITY if is_rare else MIN_TEACHER_PROBABILITY
        ):
            edit = find_edit(word.lemma, form)
            stem = word.lemma[len(edit.old_head) : len(word.lemma) - len(edit.old_tail)]
            exponent = make_exponent(cell, edit, stem[-4:])
        labelled.append((Row(word.lemma, form, cell, word.hints), exponent))
    return labelled
