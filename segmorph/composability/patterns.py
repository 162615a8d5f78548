"""A data set grouped into patterns: its distinct pairs of a tagset and segments."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from segmorph.core.alignment import nfc
from segmorph.core.errors import DataError
from segmorph.core.examples import Example, Segment, Segmentation
from segmorph.core.segments import is_nonconcatenative, merge_linking
from segmorph.core.system import Row
from segmorph.core.tags import NO_TAGS, Tagset, get_part_of_speech
from segmorph.corpus import Corpus
from segmorph.corpus.inherent_tags import find_inherent_tags
from segmorph.method.segment.atoms import convert_to_tags, get_atoms
from segmorph.method.segment.codec import FormCodec, split_placeholders
from segmorph.method.segment.linking import find_linking_segments
from segmorph.method.segment.operation_induction import induce_operations, sample_rows
from segmorph.method.segment.segmentation import detect_alphabet, segment_rows

BARE_STEM = Segmentation()
_MAX_INHERENT_SAMPLE = 3000


class Affix(NamedTuple):
    """A segment as the paper counts it: by its letters, whatever tags it carries."""

    text: str
    is_prefix: bool

    def __str__(self) -> str:
        """Return ``ge-`` or ``-t``, or with no hyphen an infix, a copy or a separate word."""
        if self.text != self.text.strip() or is_nonconcatenative(self.text):
            return self.text.strip()
        return f"{self.text}-" if self.is_prefix else f"-{self.text}"


def list_affixes(segments: Segmentation) -> list[tuple[Affix, Tagset]]:
    sides = zip(segments, (True, False), strict=True)
    return [(Affix(text, is_prefix), tags) for side, is_prefix in sides for text, tags in side]


@dataclass(frozen=True, eq=False)
class Pattern:
    """The rows that have the same tags and the same segments around their stems."""

    tags: Tagset
    segments: Segmentation  # each has letters and tags
    rows: list[Example]  # duplicates too
    has_inferred_tags: bool = False  # the data gives some segment no tags
    # By (lemma, form), where it has infixes or copies: the form as ``<um>CV~sulat``.
    spellings: Mapping[tuple[str, str], str] = field(default_factory=dict)

    @cached_property
    def words(self) -> list[tuple[str, str]]:
        """The distinct (lemma, form) pairs."""
        return list(dict.fromkeys(map(attrgetter("lemma", "form"), self.rows)))

    @property
    def linear_words(self) -> list[tuple[str, str]]:
        """`words`, with each infix and copy written as the affix that `segments` has."""
        if not self.spellings:
            return self.words
        return [(word[0], self.spellings.get(word, word[1])) for word in self.words]


@dataclass(frozen=True)
class SegmentedData:
    patterns: list[Pattern]
    row_pattern_indices: list[int]  # in the order of the file
    unsegmented: list[Example]  # forms that the data does not segment, such as "ate", and "?" rows
    inherent: Mapping[str, Tagset]  # by part of speech
    induced: bool

    @property
    def forms(self) -> int:
        """The number of distinct rows that have segments or are bare stems."""
        return sum(len(pattern.words) for pattern in self.patterns)

    @cached_property
    def by_tagset(self) -> dict[Tagset, list[Pattern]]:
        """Each tagset's patterns, the commonest first."""
        patterns_by_tagset: dict[Tagset, list[Pattern]] = {}
        for pattern in sorted(self.patterns, key=lambda pattern: -len(pattern.words)):
            patterns_by_tagset.setdefault(pattern.tags, []).append(pattern)
        return patterns_by_tagset


def segment_corpus(corpus: Corpus) -> SegmentedData:
    """Use the sources that have segments. If none has, induce them."""
    segmented_rows = _select_segmented_sources(corpus)
    examples = segmented_rows or corpus.examples
    if all(example.form is None for example in examples):
        raise DataError("there are no forms to study")
    inherent = _find_inherent_tags(examples)
    encoded, labels = _encode_operations(examples)
    segmentations = (
        map(_get_given_segments, encoded) if segmented_rows else _induce_segments(encoded, inherent)
    )
    spellings = {}
    if labels:
        segmentations = (
            segments and _label_placeholders(segments, labels) for segments in segmentations
        )
        spellings = {
            (example.lemma, example.form or ""): (row.form or "").translate(labels)
            for example, row in zip(examples, encoded, strict=True)
        }
    indices: dict[tuple[Tagset, Segmentation], int] = {}
    rows: list[list[Example]] = []
    row_pattern_indices, unsegmented = [], []
    for example, segments in zip(examples, segmentations, strict=True):
        if segments is None:
            unsegmented.append(example)
            continue
        index = indices.setdefault((example.tags, segments), len(rows))
        if index == len(rows):
            rows.append([])
        rows[index].append(example)
        row_pattern_indices.append(index)
    patterns = [
        Pattern(*key, pattern_rows, spellings=spellings)
        for key, pattern_rows in zip(indices, rows, strict=True)
    ]
    return SegmentedData(
        _infer_segment_tags(patterns),
        row_pattern_indices,
        unsegmented,
        inherent,
        induced=not segmented_rows,
    )


def _encode_operations(examples: Sequence[Example]) -> tuple[Sequence[Example], dict[int, str]]:
    """Return `examples` with placeholders for infixes and copies, and the placeholders' labels."""

    def make_rows(selected: Sequence[Example]) -> list[Row]:
        return [Row(row.lemma, row.form, row.tags, segments=row.segments) for row in selected]

    codec = FormCodec(False, *induce_operations(make_rows(sample_rows(examples))))
    if codec.is_identity:
        return examples, {}
    pairs = zip(examples, codec.encode_rows(make_rows(examples)), strict=True)
    encoded = [example._replace(form=row.form, segments=row.segments) for example, row in pairs]
    return encoded, codec.operations.labels


def _label_placeholders(segments: Segmentation, labels: dict[int, str]) -> Segmentation:
    return split_placeholders(segments, lambda text: text.translate(labels))


def _select_segmented_sources(corpus: Corpus) -> list[Example]:
    rows, start = [], 0
    for source in corpus.sources:
        source_rows = corpus.examples[start : start + source.rows]
        start += source.rows
        if any(example.segments for example in source_rows):
            rows += source_rows
    return rows


def _find_inherent_tags(examples: Sequence[Example]) -> dict[str, Tagset]:
    lemmas = list(dict.fromkeys([example.lemma for example in examples]))
    sample = set(lemmas[:: len(lemmas) // _MAX_INHERENT_SAMPLE + 1])
    return find_inherent_tags(example for example in examples if example.lemma in sample)


def _get_given_segments(example: Example) -> Segmentation | None:
    """MorphyNet's ``-`` is a bare stem if the form is the lemma, else no segmentation."""
    return example.segments or (BARE_STEM if example.form == example.lemma else None)


def _induce_segments(
    examples: Sequence[Example], inherent: Mapping[str, Tagset]
) -> Iterable[Segmentation | None]:
    cells = {}
    for tags in {example.tags for example in examples}:
        cell = tags - inherent.get(get_part_of_speech(tags), NO_TAGS)
        cells[tags] = get_atoms(cell, cell)
    rows = [Row(example.lemma, example.form, cells[example.tags]) for example in examples]
    distinct = [row for row in dict.fromkeys(rows) if row.form is not None]
    segments_by_row = dict(zip(distinct, _segment_rows(distinct), strict=True))
    pairs = zip(map(segments_by_row.get, rows), examples, strict=True)
    labelled = [segments and convert_to_tags(segments, row.tags) for segments, row in pairs]
    linking = set(find_linking_segments(labelled, detect_alphabet(distinct).vowels))
    merged = {segments: merge_linking(segments, linking) for segments in set(labelled) if segments}
    return (segments and merged[segments] for segments in labelled)


def _infer_segment_tags(patterns: Sequence[Pattern]) -> list[Pattern]:
    """Drop empty segments, and tag by co-occurrence those that the data leaves without tags."""
    segments = [
        Segmentation(
            *(tuple(segment for segment in side if segment.text) for side in pattern.segments)
        )
        for pattern in patterns
    ]
    untagged = [
        index
        for index, segmentation in enumerate(segments)
        if not all(tags for _, tags in list_affixes(segmentation))
    ]
    if untagged:
        rows = [
            Row(*pattern.rows[0][:3], segments=segmentation)
            for pattern, segmentation in zip(patterns, segments, strict=True)
        ]
        inferred_segments = _segment_rows(rows)
        for index in untagged:
            segments[index] = inferred_segments[index]
    inferred = set(untagged)
    return [
        replace(pattern, segments=segments[index], has_inferred_tags=index in inferred)
        for index, pattern in enumerate(patterns)
    ]


def _segment_rows(rows: Sequence[Row]) -> list[Segmentation]:
    segmentations = segment_rows(rows, detect_alphabet(rows)).segmentations
    normalized = {
        segments: Segmentation(
            *(tuple(Segment(nfc(text), tags) for text, tags in side) for side in segments)
        )
        for segments in set(segmentations)
    }
    return [normalized[segments] for segments in segmentations]
