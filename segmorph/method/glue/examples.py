"""Transducer training examples: each row with its segments, corrupted ones, and none."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from segmorph.core.examples import Segment, Segmentation
from segmorph.core.system import Row
from segmorph.core.tags import Tagset
from segmorph.method.glue.actions import Source, derive_steps
from segmorph.method.glue.encoding import TrainingExample
from segmorph.method.segment.spelling import Alphabet

# Tuned on SIGMORPHON 2022 dev.
UNSEGMENTED_RATE = 0.6  # lets the network also inflect from tags alone
WRONG_ALLOMORPH_RATE = 0.3  # teaches it to correct allomorphs, as for vowel harmony
VERSIONS_PER_ROW = 4
MIN_CELL_WEIGHT = 6


def make_unsegmented_examples(rows: Sequence[Row], share: float = 1.0) -> list[TrainingExample]:
    """Return an example without segments for each row."""
    return [
        TrainingExample(source, derive_steps(source, row.form or ""), share * weight, row.hints)
        for row, weight in _weight_rows(rows)
        for source in [Source(row.lemma, None, row.cell | row.hints)]
    ]


def make_mixed_examples(
    rows: Sequence[Row], alphabet: Alphabet, seed: int
) -> list[TrainingExample]:
    def get_allomorph_key(segment: Segment) -> tuple[Tagset, str]:
        """Allomorphs mostly differ in their vowels, and in how they begin."""
        return segment.tags, alphabet.mask_vowels(segment.text[1:]).lstrip("\0")

    allomorphs: dict[tuple[Tagset, str], list[Segment]] = defaultdict(list)
    for segment in dict.fromkeys(
        segment for row in rows for side in row.segments or () for segment in side
    ):
        allomorphs[get_allomorph_key(segment)].append(segment)
    rng = random.Random(seed)

    def corrupt_segment(segment: Segment) -> Segment:
        is_corrupted = rng.random() < WRONG_ALLOMORPH_RATE
        return rng.choice(allomorphs[get_allomorph_key(segment)]) if is_corrupted else segment

    examples = make_unsegmented_examples(rows, UNSEGMENTED_RATE)
    for row, weight in _weight_rows(rows):
        versions = Counter(
            Segmentation(*(tuple(map(corrupt_segment, side)) for side in row.segments or ()))
            for _ in range(VERSIONS_PER_ROW)
        )
        for segments, count in versions.items():
            source = Source(row.lemma, segments, row.cell | row.hints)
            steps = derive_steps(source, row.form or "", row.segments)
            share = (1 - UNSEGMENTED_RATE) * count / VERSIONS_PER_ROW
            examples.append(TrainingExample(source, steps, share * weight, row.hints))
    return examples


def _weight_rows(rows: Sequence[Row]) -> Iterator[tuple[Row, int]]:
    """Oversample cells with so few rows that they would not be learnt."""
    sizes = Counter(row.cell for row in rows)
    min_weight = min(MIN_CELL_WEIGHT, len(rows) / len(sizes) / 4)
    return ((row, max(1, round(min_weight / sizes[row.cell]))) for row in rows)
