"""The transducer's input, and the copy, delete and insert actions that produce a form."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from segmorph.core.alignment import find_matching_blocks, get_common_prefix_length
from segmorph.core.examples import Segmentation
from segmorph.core.tags import Tagset
from segmorph.method.segment.spelling import split_letters

END, COPY, DELETE = 0, 1, 2
FIRST_INSERT = 3

# A letter's role. UNSEGMENTED_STEM is for `segments=None`, as opposed to empty segments.
STEM, UNSEGMENTED_STEM, SEGMENT_START, SEGMENT, EDGE = range(5)
ROLE_COUNT = 5

Step = int | str  # COPY, DELETE, or the letter to insert


class Source(NamedTuple):
    """A lemma and the segments to glue to it. If `segments` is None, only the tags are input."""

    lemma: str
    segments: Segmentation | None
    tags: Tagset


@lru_cache(maxsize=1 << 16)
def decompose_text(text: str) -> str:
    return split_letters(text, split_accents=True)


def spell_sources(sources: Sequence[Source]) -> tuple[list[str], bytes]:
    """Return each source's letters, and the roles of all of them end to end."""
    texts, roles = [], []
    for lemma, segments, _ in sources:
        stem = decompose_text(lemma)
        before, after, roles_before, stem_role, roles_after = _spell_segments(segments)
        texts.append(before + stem + after)
        roles.append(roles_before + stem_role * len(stem) + roles_after)
    return texts, b"".join(roles)


@lru_cache(maxsize=1 << 14)
def _spell_segments(segments: Segmentation | None) -> tuple[str, str, bytes, bytes, bytes]:
    if segments is None:
        return "", "", b"", bytes([UNSEGMENTED_STEM]), b""
    before, after = _join_affixes(segments)
    roles_before, roles_after = (
        bytes(
            SEGMENT if index else SEGMENT_START
            for segment in side
            for index in range(len(decompose_text(segment.text)))
        )
        for side in segments
    )
    return before, after, roles_before, bytes([STEM]), roles_after


def derive_steps(
    source: Source, form: str, true_segments: Segmentation | None = None
) -> list[Step]:
    """Return the actions that turn `source` into `form`.

    `true_segments` are the form's segments, if those of `source` were corrupted for training.
    """
    stem, target = decompose_text(source.lemma), decompose_text(form)
    if source.segments is None:
        return list(_align(stem, target))
    before, after = _join_affixes(source.segments)
    true_before, true_after = _join_affixes(true_segments or source.segments)
    # An affix that is intact in the form is aligned separately, so the stem can't match its
    # letters.
    head: Sequence[Step] = ()
    tail: Sequence[Step] = ()
    if target.endswith(true_after):
        tail, target = _align(after, true_after), target.removesuffix(true_after)
    else:
        stem += after
    if target.startswith(true_before):
        head, target = _align(before, true_before), target.removeprefix(true_before)
    else:
        stem = before + stem
    return [*head, *_align(stem, target), *tail]


def _join_affixes(segments: Segmentation) -> list[str]:
    return ["".join(decompose_text(segment.text) for segment in side) for side in segments]


@lru_cache(maxsize=1 << 16)
def _align(source: str, target: str) -> tuple[Step, ...]:
    shared = get_common_prefix_length(source, target)
    if 2 * shared < len(source) and target.find(source[: shared + 2], 1) > 0:
        shared = 0  # a prefix that begins like the stem
    steps: list[Step] = [COPY] * shared
    source, target = source[shared:], target[shared:]
    source_offset = target_offset = 0
    for source_start, target_start, size in find_matching_blocks(source, target):
        skipped = abs(target_start - target_offset - (source_start - source_offset))
        if 0 < size < 3 and steps and skipped > size + 1:
            continue  # a coincidental match of a stem letter deep in a suffix
        steps += [DELETE] * (source_start - source_offset)
        steps += target[target_offset:target_start]
        steps += [COPY] * size
        source_offset, target_offset = source_start + size, target_start + size
    return tuple(steps)
