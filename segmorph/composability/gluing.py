"""How forms differ from the concatenation of their segments (section 6)."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from segmorph.composability.measure import compute_percent
from segmorph.composability.patterns import BARE_STEM, Pattern, SegmentedData
from segmorph.core.examples import Segmentation
from segmorph.core.segments import Rewrite, find_changes, format_segments, list_rewrites


class Change(NamedTuple):
    before: str  # "|" is a boundary between segments
    after: str
    forms: int
    segments: str  # of an example
    form: str


@dataclass(frozen=True)
class Gluing:
    forms: int  # distinct rows that have a segment besides the stem
    concatenation: float | None  # the percentage of them that need no change
    ceiling: float | None  # without tags, since equal segments may give different forms
    changes: list[Change]  # the commonest first


def measure_gluing(data: SegmentedData) -> Gluing:
    patterns_by_segments: dict[str, list[Pattern]] = defaultdict(list)
    for pattern in data.patterns:
        if pattern.segments != BARE_STEM:
            patterns_by_segments[format_segments(pattern.segments)].append(pattern)
    rewrites: dict[Rewrite, int] = defaultdict(int)
    examples: dict[Rewrite, tuple[Segmentation, str, str]] = {}
    form_count = ceiling_count = 0
    for patterns in patterns_by_segments.values():
        segments = patterns[0].segments
        words = Counter([word for pattern in patterns for word in pattern.linear_words])
        form_count += words.total()
        # A lemma's most frequent form comes last, and overwrites its others.
        ceiling_count += sum({lemma: n for (lemma, _), n in reversed(words.most_common())}.values())
        for word, rewrite in zip(words, list_rewrites(segments, list(words)), strict=True):
            if rewrite not in rewrites:
                examples[rewrite] = segments, *word
            rewrites[rewrite] += words[word]

    counts = Counter[Rewrite]()
    change_examples: dict[Rewrite, tuple[str, str]] = {}
    unchanged_count = 0
    for rewrite, count in rewrites.items():
        changes = find_changes(*rewrite)
        unchanged_count += 0 if changes else count
        for change in changes:
            counts[change] += count
            if change not in change_examples:
                segments, lemma, form = examples[rewrite]
                change_examples[change] = format_segments(segments, lemma), form
    ranked_changes = [
        Change(*change, count, *change_examples[change]) for change, count in counts.most_common()
    ]
    return Gluing(
        form_count,
        compute_percent(unchanged_count, form_count),
        compute_percent(ceiling_count, form_count),
        ranked_changes,
    )
