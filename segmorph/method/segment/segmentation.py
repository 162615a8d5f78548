"""Segmentation of rows: gold segments where the data has them, induced ones elsewhere."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from segmorph.core.examples import Segment, Segmentation
from segmorph.core.progress import track
from segmorph.core.system import Row
from segmorph.core.tags import Tagset, get_part_of_speech
from segmorph.method.segment.codec import split_at_placeholders
from segmorph.method.segment.induction import Affix, split_affixes
from segmorph.method.segment.spelling import Alphabet, find_vowels, split_letters
from segmorph.method.segment.stems import find_affixes, find_citation_endings, strip_ending

_VOWEL_SAMPLE_SIZE = 20_000


class Segmented(NamedTuple):
    segmentations: list[Segmentation]  # by row; tagged, and normalized by `split_letters`
    endings: dict[str, list[str]]  # the citation endings of each part of speech


def detect_alphabet(rows: Sequence[Row]) -> Alphabet:
    sample = rows[:: len(rows) // _VOWEL_SAMPLE_SIZE + 1]
    return Alphabet(find_vowels(split_letters(word) for row in sample for word in row[:2] if word))


def segment_rows(rows: Sequence[Row], alphabet: Alphabet) -> Segmented:
    """Segment the rows. One whose form doesn't exist gets no segments."""
    by_pos: dict[str, list[int]] = defaultdict(list)
    for index, row in enumerate(rows):
        if row.form is not None:
            by_pos[get_part_of_speech(row.cell)].append(index)
    segmentations = [Segmentation()] * len(rows)
    endings = {}
    for pos, indices in track(by_pos.items(), "Segmenting", len(by_pos)):
        pos_rows = [rows[index] for index in indices]
        pairs = [(split_letters(row.lemma), split_letters(row.form or "")) for row in pos_rows]
        endings[pos] = find_citation_endings(pairs, alphabet.vowels)
        sides = _extract_affixes(pos_rows, pairs, set(endings[pos]))
        before = split_affixes(Counter(sides[0]), alphabet, -1)
        after = split_affixes(Counter(sides[1]), alphabet, 1)
        for index, prefix, suffix in zip(indices, *sides, strict=True):
            segmentations[index] = Segmentation(before[prefix], after[suffix])
    return Segmented(segmentations, endings)


def _extract_affixes(
    rows: Sequence[Row], pairs: Sequence[tuple[str, str]], endings: set[str]
) -> tuple[list[Affix], list[Affix]]:
    unsegmented = [
        (strip_ending(lemma, endings), form, row.cell)
        for row, (lemma, form) in zip(rows, pairs, strict=True)
        if row.segments is None
    ]
    induced = iter(find_affixes(unsegmented))
    sides: tuple[list[Affix], list[Affix]] = [], []
    for row in rows:
        if row.segments is None:
            for side, text in zip(sides, next(induced), strict=True):
                pieces = tuple(map(Segment, split_at_placeholders(text))) if text else ()
                side.append(Affix(row.cell, pieces, is_segmented=len(pieces) > 1))
        else:
            for side, segments in zip(sides, row.segments, strict=True):
                side.append(
                    Affix(row.cell, _normalize_segments(segments, row.cell), is_segmented=True)
                )
    return sides


def _normalize_segments(segments: Sequence[Segment], cell: Tagset) -> tuple[Segment, ...]:
    return tuple(Segment(split_letters(text), tags & cell) for text, tags in segments if text)
