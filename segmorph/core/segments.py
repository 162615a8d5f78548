"""Segmentations as text and JSON, and the rewrites that gluing makes in them."""

from collections.abc import Collection, Sequence
from typing import Any

from segmorph.core.alignment import find_replacements, get_common_prefix_length, nfc
from segmorph.core.examples import Segment, Segmentation
from segmorph.core.tags import format_tags, parse_tags

Rewrite = tuple[str, str]  # before and after; "|" is a boundary between segments


def is_nonconcatenative(text: str) -> bool:
    """Whether a segment's `text` is in Leipzig's notation for an infix or a reduplicant."""
    return len(text) > 1 and ("~" in (text[0], text[-1]) or text[0] + text[-1] == "<>")


def join_affixes(segments: Segmentation) -> tuple[str, ...]:
    """Return the concatenated prefixes and the concatenated suffixes."""
    return tuple("".join(segment.text for segment in side) for side in segments)


def segments_to_json(segments: Segmentation) -> list[Any]:
    return [[[text, format_tags(tags)] for text, tags in side] for side in segments]


def segments_from_json(stored: Sequence[Any]) -> Segmentation:
    sides = (tuple(Segment(text, parse_tags(tags)) for text, tags in side) for side in stored)
    return Segmentation(*sides)


def format_segments(segments: Segmentation, stem: str = "*") -> str:
    """Return the segments as MorphyNet writes them.

    >>> format_segments(Segmentation((Segment("ge"),), (Segment("t"),)))
    'ge|*|t'
    """
    before, after = ([segment.text for segment in side] for side in segments)
    return "|".join([*before, stem, *after])


def list_rewrites(segments: Segmentation, words: Sequence[tuple[str, str]]) -> list[Rewrite]:
    """Return the source and target of gluing for each (lemma, form).

    Unchanged affixes are omitted, so that the rows of a paradigm share one rewrite and an affix is
    not mistaken for the lemma's ending.
    """
    before, after = join_affixes(segments)
    left, right = "|" * bool(before), "|" * bool(after)
    start, end = len(before), -len(after) or None
    return [
        (f"{left}{lemma}{right}", form[start:end])
        if form.startswith(before) and form.endswith(after, start)
        else (format_segments(segments, lemma), form)
        for lemma, form in words
    ]


def remove_operations(segments: Segmentation, form: str) -> tuple[Segmentation, str]:
    """Return both without their infixes, and with reduplicants as plain affixes.

    >>> prefixes = Segment("<um>"), Segment("su~")
    >>> segments, form = remove_operations(Segmentation(prefixes), "sumusulat")
    >>> format_segments(segments), form
    ('su|*', 'susulat')
    """
    sides: tuple[list[Segment], list[Segment]] = [], []
    for kept, side, direction in zip(sides, segments, (1, -1), strict=True):
        for text, tags in side:
            if not is_nonconcatenative(text):
                kept.append(Segment(text, tags))
            elif text.startswith("<"):
                form = form[::direction].replace(text[1:-1][::direction], "", 1)[::direction]
            else:
                kept.append(Segment(text.strip("~"), tags))
    return Segmentation(*map(tuple, sides)), form


def merge_linking(segments: Segmentation, linking: Collection[Segment]) -> Segmentation:
    """Merge each suffix that is in `linking` with the next one, unless that is another word."""
    merged: list[Segment] = []
    for previous, (text, tags) in zip((None, *segments.suffixes), segments.suffixes, strict=False):
        if previous in linking and text[:1].isalpha():
            inner = merged.pop()
            text, tags = inner.text + text, inner.tags | tags
        merged.append(Segment(text, tags))
    return segments._replace(suffixes=tuple(merged))


def find_changes(source: str, target: str) -> tuple[Rewrite, ...]:
    """Return the distinct changes, except those that only delete a boundary.

    >>> find_changes("mener|", "mèn")
    (('e', 'è'), ('er|', ''))
    """
    if nfc(source.replace("|", "")) == target:
        return ()
    prefix_length = get_common_prefix_length(source, target)
    edits = find_replacements(source[prefix_length:], target[prefix_length:])
    return tuple(dict.fromkeys((old, new) for old, new in edits if old.replace("|", "") != new))
