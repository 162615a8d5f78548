"""Reads the affixes around a stem as a sequence of training segments, to compose an unseen cell."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from heapq import nlargest
from operator import itemgetter
from typing import Any

from segmorph.core.examples import Segmentation
from segmorph.core.tags import (
    NO_TAGS,
    Tagset,
    format_tags,
    get_dimension,
    get_part_of_speech,
    parse_tags,
)

BEAM_SIZE = 6
CELL_COUNT = 3
MAX_INVENTORY_SIZE = 300  # segments for each part of speech and position
_PREFIX, _SUFFIX, _STEM = range(3)

_Parses = list[tuple[Tagset, float]]  # tags, with their probability


def compile_inventory(forms: Iterable[tuple[Tagset, Segmentation]]) -> list[Any]:
    """List (part of speech, position, text, tags, probability), given cells and their segments."""
    counts: dict[tuple[str, int], Counter[tuple[str, Tagset]]] = defaultdict(Counter)
    for cell, segmentation in forms:
        pos, stem_tags = get_part_of_speech(cell), cell
        for position, segments in (
            (_PREFIX, segmentation.prefixes),
            (_SUFFIX, segmentation.suffixes),
        ):
            for segment in filter(itemgetter(0), segments):
                counts[pos, position][segment.text, segment.tags] += 1
                stem_tags -= segment.tags
        counts[pos, _STEM]["", stem_tags] += 1
    return [
        (*key, text, format_tags(tags), round(count / counter.total(), 6))
        for key, counter in counts.items()
        for (text, tags), count in counter.most_common(MAX_INVENTORY_SIZE)
    ]


class AffixParser:
    def __init__(self, inventory: Iterable[Any]) -> None:
        segments: dict[tuple[str, int, str], _Parses] = defaultdict(list)
        for pos, position, text, tags, probability in inventory:
            segments[pos, position, text].append((parse_tags(tags), probability))
        self._segments: Mapping[tuple[str, int, str], _Parses] = dict(segments)

    def parse_cells(self, prefix: str, suffix: str, pos: str) -> list[Tagset]:
        """Return the most probable cells whose segments spell `prefix` and `suffix`."""
        parses = _combine(self._parse(prefix, pos, _PREFIX), self._parse(suffix, pos, _SUFFIX))
        parses = _combine(parses, self._segments.get((pos, _STEM, ""), [])[: 2 * BEAM_SIZE])
        return [cell for cell, _ in parses[:CELL_COUNT]]

    def _parse(self, text: str, pos: str, position: int) -> _Parses:
        beams: list[_Parses] = [[(NO_TAGS, 1.0)]]  # by the number of letters read
        for end in range(1, len(text) + 1):
            parses = [
                parse
                for start, beam in enumerate(beams)
                if beam and (segments := self._segments.get((pos, position, text[start:end])))
                for parse in _combine(beam, segments)
            ]
            beams.append(nlargest(BEAM_SIZE, parses, key=itemgetter(1)))
        return beams[-1]


def _combine(left: _Parses, right: _Parses) -> _Parses:
    """Return the most probable unions that give no dimension two values."""
    unions: dict[Tagset, float] = defaultdict(float)
    for left_tags, left_probability in left:
        dimensions = {*map(get_dimension, left_tags)} - {None}
        for right_tags, right_probability in right:
            if dimensions.isdisjoint(map(get_dimension, right_tags - left_tags)):
                unions[left_tags | right_tags] += left_probability * right_probability
    return nlargest(BEAM_SIZE, unions.items(), key=itemgetter(1))
