"""Linking segments: induced segments that are reported as part of the suffix after them.

Induction gives the vowel of Hungarian *olvasom* a segment of its own, ``o|m``, since that lets
cells share the rest. Prediction keeps that boundary; explanations and reports omit it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from segmorph.core.examples import Segment, Segmentation
from segmorph.core.tags import Tagset

# Tuned on MorphyNet's French, Hungarian and Mongolian cuts.
MIN_INNER_COUNT = 5
MAX_FINAL_RATIO = 0.02  # of a segment's word-final uses to its other uses
MAX_FOLLOWER_SHARE = 0.5  # of the tagsets that follow a segment's tagset in any spelling


def find_linking_segments(
    segmentations: Iterable[Segmentation | None], vowels: str
) -> list[Segment]:
    """Return the suffixes whose last vowel occurs only before another suffix."""
    final_counts, inner_counts = Counter[Segment](), Counter[Segment]()
    followers: dict[Segment | Tagset, set[Tagset]] = defaultdict(set)
    for segments, count in Counter(segmentations).items():
        if segments and segments.suffixes:
            final_counts[segments.suffixes[-1]] += count
            inner_counts.update(dict.fromkeys(segments.suffixes[:-1], count))
            for inner, outer in pairwise(segments.suffixes):
                followers[inner].add(outer.tags)
                followers[inner.tags].add(outer.tags)
    ending_in_vowel = [segment for segment in inner_counts if segment.text[-1:] in [*vowels]]
    never_final = {
        segment
        for segment in ending_in_vowel
        if inner_counts[segment] >= MIN_INNER_COUNT
        and final_counts[segment] < MAX_FINAL_RATIO * inner_counts[segment]
    }
    # The next suffix selects a linking vowel. A bound morpheme, as a negation, precedes any.
    selected = {
        segment
        for segment in never_final
        if len(followers[segment]) <= MAX_FOLLOWER_SHARE * len(followers[segment.tags])
    }
    # A lone vowel's harmonic variants go with it.
    linking_tagsets = {tags for text, tags in never_final if len(text) == 1}
    return [
        segment
        for segment in ending_in_vowel
        if segment in selected or (len(segment.text) == 1 and segment.tags in linking_tagsets)
    ]
