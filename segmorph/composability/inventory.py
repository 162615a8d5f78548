"""The sequences of segments that express each tagset, with the stem as a wildcard (section 4)."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from segmorph.composability.patterns import Pattern, SegmentedData
from segmorph.core.segments import format_segments
from segmorph.core.tags import Tagset, sort_cells


class Allomorph(NamedTuple):
    segments: str  # as in "*|ler|e"
    forms: int
    lemma: str  # of an example
    form: str


Inventory = dict[Tagset, list[Allomorph]]


def find_allomorphs(data: SegmentedData) -> Inventory:
    """Each tagset's distinct sequences, the commonest first."""
    return {tags: _rank_allomorphs(data.by_tagset[tags]) for tags in sort_cells(data.by_tagset)}


def _rank_allomorphs(patterns: Iterable[Pattern]) -> list[Allomorph]:
    forms = Counter[str]()
    examples: dict[str, tuple[str, str]] = {}
    for pattern in patterns:
        sequence = format_segments(pattern.segments)
        forms[sequence] += len(pattern.words)
        examples.setdefault(sequence, pattern.words[0])
    return [Allomorph(text, count, *examples[text]) for text, count in forms.most_common()]


def build_histogram(inventory: Inventory) -> dict[int, int]:
    """Count the tagsets that have each number of sequences: the paper's figure 1."""
    return dict(sorted(Counter(map(len, inventory.values())).items()))
