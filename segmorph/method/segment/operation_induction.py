"""Induction of a language's infixes and patterns of partial reduplication.

An ordinary affix can resemble either by coincidence, but only next to particular letters. So an
operation counts in a cell only if it occurs there with several different bases.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from segmorph.core.segments import is_nonconcatenative
from segmorph.core.system import Row
from segmorph.core.tags import Tagset
from segmorph.core.words import remove_accents
from segmorph.method.segment.operations import (
    COPY_SHAPES,
    INFIX_ANCHORS,
    PLACEHOLDERS,
    Operation,
    OperationSet,
    get_skeleton,
)
from segmorph.method.segment.spelling import find_vowels

MAX_SAMPLE_SIZE = 4000  # rows
MIN_CONTEXTS = 3  # distinct first letters of a cell's stems that show the operation
MAX_CONTEXT_SHARE = 0.6  # of the cell's evidence, with one first letter
MIN_CELL_SHARE = 0.15  # of the cell's rows
MIN_ROW_SHARE = 0.03  # of all rows, in cells that meet the three conditions above
MIN_CELL_ROWS = 5  # to conclude that a cell has no reduplication
STEM_EDGE_LENGTH = 4  # letters of the lemma that locate the stem in a form
MAX_INFIX_LENGTH, MAX_FIXED_LENGTH = 4, 2

Item = TypeVar("Item")


class InducedOperations(NamedTuple):
    operations: OperationSet
    excluded: dict[Tagset, str]  # by cell: placeholders of copies that are coincidental in it


def sample_rows(rows: Sequence[Item]) -> Sequence[Item]:
    """Return at most MAX_SAMPLE_SIZE rows. A fixed stride could skip a paradigm's cell."""
    return random.Random(0).sample(rows, MAX_SAMPLE_SIZE) if len(rows) > MAX_SAMPLE_SIZE else rows


def induce_operations(rows: Sequence[Row]) -> InducedOperations:
    """Return the operations that `rows` mark with ``<>`` or ``~``, or show to be productive."""
    sample = [row for row in sample_rows(rows) if row.form]
    vowels = _find_vowels(sample)
    cell_sizes = Counter(row.cell for row in sample)
    selected: list[Operation] = []
    operations, encoded = OperationSet(selected, vowels), sample
    while len(selected) < len(PLACEHOLDERS):
        scores = _score_operations(encoded, cell_sizes, operations)
        if not (candidates := [operation for operation in scores if operation not in selected]):
            break
        selected.append(max(candidates, key=lambda key: (scores[key], -_get_tie_rank(key))))
        operations = OperationSet(selected, vowels)
        encoded = [
            row._replace(form=operations.encode(row.lemma, row.form or "")) for row in sample
        ]
    return InducedOperations(operations, _find_coincidental_copies(encoded, cell_sizes, operations))


def _find_vowels(rows: Sequence[Row]) -> str:
    """Forms decide only the letters that no lemma has, since recurring affixes skew the counts."""
    lemmas = [*map(remove_accents, dict.fromkeys(row.lemma.lower() for row in rows))]
    forms = [remove_accents(row.form or "") for row in rows]
    affix_vowels = set(find_vowels([*lemmas, *forms])).difference(*lemmas)
    return "".join(sorted(affix_vowels.union(find_vowels(lemmas))))


def _get_tie_rank(operation: Operation) -> int:
    return [*(COPY_SHAPES if operation.is_copy else INFIX_ANCHORS)].index(operation.shape)


def _score_operations(
    rows: Sequence[Row], cell_sizes: Counter[Tagset], known: OperationSet
) -> Counter[Operation]:
    """Count the rows that each productive or marked operation explains beyond `known`."""
    contexts: dict[tuple[Operation, Tagset], Counter[str]] = defaultdict(Counter)
    marked = Counter[Operation]()
    for lemma, form, cell, _, segments in rows:
        texts = {text for side in segments or () for text, _ in side if is_nonconcatenative(text)}
        for operation, inserted in _iterate_evidence(lemma, form or "", known.vowels):
            contexts[operation, cell][lemma[:: operation.direction][0]] += 1
            marked[operation] += operation.format_segment(inserted) in texts
        marked.update(_iterate_marked_infixes(lemma, form or "", texts, known))
    scores = Counter[Operation]()
    for (operation, cell), counts in contexts.items():
        total = counts.total()
        is_diverse = (
            len(counts) >= MIN_CONTEXTS and max(counts.values()) <= MAX_CONTEXT_SHARE * total
        )
        if is_diverse and total >= MIN_CELL_SHARE * cell_sizes[cell]:
            scores[operation] += total
    min_score = MIN_ROW_SHARE * len(rows)
    return marked | Counter({key: score for key, score in scores.items() if score >= min_score})


def _iterate_evidence(lemma: str, form: str, vowels: str) -> Iterator[tuple[Operation, str]]:
    """Yield each operation on the stem that `form` may contain, with the text that it inserts."""
    for direction in (1, -1):
        base, text = lemma[::direction], form[::direction]
        if (start := text.find(base[:STEM_EDGE_LENGTH])) < 0:
            yield from _iterate_infixes(base, text, direction, vowels)
        elif start > 1 and base[0] in text[:start]:
            yield from _iterate_copies(base, text[:start], direction, vowels)
            if get_skeleton(base[0], vowels) == "C":  # an infix may interrupt the reduplicant
                reduplicated = Operation(True, "CCV", "", direction).apply(base, vowels)
                yield from _iterate_infixes(reduplicated, text, direction, vowels)


def _iterate_infixes(
    base: str, text: str, direction: int, vowels: str
) -> Iterator[tuple[Operation, str]]:
    for anchor in INFIX_ANCHORS:
        offset, _ = Operation(False, anchor, "", direction).locate(base, vowels)
        rest = base[offset : offset + STEM_EDGE_LENGTH]
        if offset and len(rest) > 1 and (end := text.rfind(rest)) > offset:
            for start in range(max(offset, end - MAX_INFIX_LENGTH), end):
                infix = text[start:end]
                if text.endswith(base[:offset], 0, start) and infix.isalpha():
                    yield Operation(False, anchor, infix, direction), infix


def _iterate_copies(
    base: str, affix: str, direction: int, vowels: str
) -> Iterator[tuple[Operation, str]]:
    for shape in COPY_SHAPES:
        _, copied = Operation(True, shape, "", direction).locate(base, vowels)
        start = affix.rfind(copied)
        inserted, fixed = affix[start:], affix[start + len(copied) :]
        # A lone vowel or consonant is harmony or gemination, and not a reduplicant.
        is_syllable = "C" in get_skeleton(copied, vowels) and "V" in get_skeleton(inserted, vowels)
        if start >= 0 and is_syllable and len(fixed) <= MAX_FIXED_LENGTH and inserted.isalpha():
            yield Operation(True, shape, fixed, direction), inserted


def _iterate_marked_infixes(
    lemma: str, form: str, marked_texts: set[str], known: OperationSet
) -> Iterator[Operation]:
    """Yield the operations that remove a marked infix, which may be in another affix."""
    for text in sorted(marked_texts):
        for direction in (1, -1) if text.startswith("<") else ():
            for anchor in INFIX_ANCHORS:
                operation = Operation(False, anchor, text[1:-1][::direction], direction)
                extended = OperationSet([*known.by_placeholder.values(), operation], known.vowels)
                decoded = known.decode(form)
                if extended.encode(lemma, decoded) != known.encode(lemma, decoded):
                    yield operation


def _find_coincidental_copies(
    rows: Sequence[Row], cell_sizes: Counter[Tagset], operations: OperationSet
) -> dict[Tagset, str]:
    """In *mamahal*, *ma* is a prefix if the cell's other words have no copy."""
    excluded: dict[Tagset, str] = defaultdict(str)
    for placeholder, operation in operations.by_placeholder.items():
        contexts: dict[Tagset, set[str]] = defaultdict(set)
        for lemma, form, cell, _, _ in rows:
            if placeholder in (form or ""):
                contexts[cell].add(lemma[:: operation.direction][0])
        for cell, size in cell_sizes.items():
            if operation.is_copy and size >= MIN_CELL_ROWS and len(contexts[cell]) < MIN_CONTEXTS:
                excluded[cell] += placeholder
    return dict(excluded)
