"""Training rows as the classifier's outcomes, and each word's table of them."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segmorph.core.alignment import Edit, find_edit, get_common_prefix_length
from segmorph.core.examples import Segment, Segmentation
from segmorph.core.system import Row, Word
from segmorph.core.tags import Tagset
from segmorph.method.classifier.lemma_encoding import MAX_EDIT_LENGTH
from segmorph.method.classifier.outcomes import (
    NO_CHANGE,
    PARTICLE_FIRST,
    PARTICLE_FIXED,
    PARTICLE_LAST,
    PREFIX,
    SUFFIX,
    WILDCARD,
    Outcome,
    generalize_edit,
)
from segmorph.method.segment.atoms import get_atoms
from segmorph.method.segment.exponents import Exponent, align_exponent
from segmorph.method.segment.spelling import Alphabet

MIN_PARTICLE_LEMMAS = 5
MIN_UNCHANGED_SHARE = 0.998  # of a cell's rows, if its prefix side needs no slot
MAX_VARIANTS = 2  # of a cell, that the classifier learns
MAX_UNIQUE_EDIT_LENGTH = 8  # a longer edit that only one word has is "none of these"
ABSENT = -1  # in a table: the word has no row for the slot

SegmentedRow = tuple[Row, Exponent | None]  # None teaches "none of these"
OutcomePair = tuple[Outcome | None, Outcome | None]  # by side; None if no outcome can express it


class Inventory(NamedTuple):
    """The entries of one part of speech. An entry is one outcome in one slot."""

    words: list[Word]
    slots: list[tuple[Tagset, int]]  # (cell, side), from the commonest cell
    slot_starts: NDArray[np.intp]  # (slots + 1,)
    outcomes: list[Outcome | None]  # by entry; each slot starts with None, "none of these"
    counts: NDArray[np.intp]  # by entry: how many words have it
    tables: NDArray[np.int32]  # (words, slots, MAX_VARIANTS): entries, or ABSENT


def find_particles(rows: Iterable[SegmentedRow]) -> dict[str, str]:
    """Map each lemma whose beginning follows some form as a separate word to that beginning."""
    particles = {}
    for (lemma, form, *_), _ in rows:
        if form and " " in form and " " not in lemma:
            particle = form.rpartition(" ")[2]
            if lemma.startswith(particle) and 1 < len(particle) < len(lemma) - 2:
                particles[lemma] = particle
    return particles if len(particles) >= MIN_PARTICLE_LEMMAS else {}


def build_inventory(rows: Sequence[SegmentedRow], particles: Mapping[str, str]) -> Inventory:
    """Number the words and outcomes of rows that exist. Variants must come best first."""
    word_ids: dict[tuple[str, Tagset], int] = {}
    pair_ids: dict[tuple[Tagset, OutcomePair], int] = {}
    shared_ids: dict[int, int] = {}  # rows of one kind share an Exponent object
    row_words, row_pairs = [], []
    for (lemma, form, cell, hints, _), exponent in rows:
        row_words.append(word_ids.setdefault((lemma, hints), len(word_ids)))
        is_shared = exponent and not exponent.trim.old_head and lemma not in particles
        if not is_shared or (pair_id := shared_ids.get(id(exponent))) is None:
            pair = _convert_row(lemma, form or "", cell, exponent, particles.get(lemma, ""))
            pair_id = pair_ids.setdefault((cell, pair), len(pair_ids))
            if is_shared:
                shared_ids[id(exponent)] = pair_id
        row_pairs.append(pair_id)

    pair_counts = np.bincount(row_pairs).tolist()
    cell_counts = Counter[Tagset]()
    # Outcomes that spell the same edit are one entry, with the commonest of their segmentations.
    spellings: dict[tuple[Tagset, int], dict[Hashable, Counter[Outcome]]]
    spellings = defaultdict(lambda: defaultdict(Counter))
    for (cell, pair), count in zip(pair_ids, pair_counts, strict=True):
        cell_counts[cell] += count
        for side, outcome in enumerate(pair):
            spellings[cell, side][_spell_outcome(side, outcome)][outcome or NO_CHANGE] += count

    slots, starts = list[tuple[Tagset, int]](), [0]
    outcomes: list[Outcome | None] = []
    entry_ids: dict[Hashable, int] = {}
    for slot in (
        (cell, side) for cell, _ in cell_counts.most_common() for side in (PREFIX, SUFFIX)
    ):
        if slot[1] == PREFIX:
            unchanged = spellings[slot].get(_spell_outcome(PREFIX, NO_CHANGE), Counter()).total()
            if unchanged >= MIN_UNCHANGED_SHARE * cell_counts[slot[0]]:
                continue
        outcomes.append(None)
        for spelling, counts in spellings[slot].items():
            [(outcome, _)] = counts.most_common(1)
            is_unique = counts.total() == 1 and len(outcome.old) > MAX_UNIQUE_EDIT_LENGTH
            entry_ids[slot, spelling] = starts[-1]
            if spelling is not None and not is_unique:
                entry_ids[slot, spelling] = len(outcomes)
                outcomes.append(outcome)
        slots.append(slot)
        starts.append(len(outcomes))

    pair_entries = np.array(
        [
            [
                entry_ids.get(((cell, side), _spell_outcome(side, pair[side])), ABSENT)
                for side in (0, 1)
            ]
            for cell, pair in pair_ids
        ]
    )
    entries = pair_entries[row_pairs].ravel()
    owners = np.repeat(row_words, 2)[entries != ABSENT]
    tables = _fill_tables(owners, entries[entries != ABSENT], np.array(starts), len(word_ids))
    entry_counts = np.bincount(tables[tables != ABSENT], minlength=len(outcomes))
    words = [Word(*key) for key in word_ids]
    return Inventory(words, slots, np.array(starts), outcomes, entry_counts, tables)


def _fill_tables(
    owners: NDArray[np.intp], entries: NDArray[np.intp], starts: NDArray[np.intp], word_count: int
) -> NDArray[np.int32]:
    slot_count = len(starts) - 1
    positions = owners * slot_count + starts.searchsorted(entries, "right") - 1
    tables = np.full((word_count * slot_count, MAX_VARIANTS), ABSENT, np.int32)
    for rank in range(MAX_VARIANTS):
        filled, firsts = np.unique(positions, return_index=True)
        tables[filled, rank] = entries[firsts]
        is_left = tables[positions, rank] != entries
        positions, entries = positions[is_left], entries[is_left]
    return tables.reshape(word_count, slot_count, MAX_VARIANTS)


def _spell_outcome(side: int, outcome: Outcome | None) -> Hashable:
    if outcome is None:
        return None
    text = outcome.affix + outcome.new if side == PREFIX else outcome.new + outcome.affix
    return outcome.old, text, outcome.particle


def _convert_row(
    lemma: str, form: str, cell: Tagset, exponent: Exponent | None, particle: str
) -> OutcomePair:
    if exponent is None:
        return NO_CHANGE, None
    movement = PARTICLE_FIXED
    if particle or exponent.trim.old_head:
        if particle and form.endswith(f" {particle}"):
            movement, form = PARTICLE_LAST, form.removesuffix(f" {particle}")
        elif particle and form.startswith(particle):
            movement, form = PARTICLE_FIRST, form.removeprefix(particle)
        base = lemma.removeprefix(particle) if movement else lemma
        edit = find_edit(base, form)
        if edit.old_head and (
            shared := get_common_prefix_length(base, form)
        ):  # a change inside the stem
            edit = Edit("", "", base[shared:], form[shared:])
        segments = _remove_particle(exponent.segments, particle) if movement else exponent.segments
        if movement and edit.new_head and not segments.prefixes:  # it was cut as part of the stem
            segments = segments._replace(prefixes=(Segment(edit.new_head, get_atoms(cell, cell)),))
        exponent = align_exponent(base, edit, segments)
        if movement == PARTICLE_FIRST and not edit.old_head + edit.new_head:
            movement = PARTICLE_FIXED
    (prefixes, suffixes), trim = exponent
    is_expressible = len(trim.old_head) <= (0 if movement else MAX_EDIT_LENGTH)
    ending = Outcome(suffixes, *generalize_edit(trim.old_tail, trim.new_tail))
    return (
        Outcome(prefixes, trim.old_head, trim.new_head, movement) if is_expressible else None,
        ending if len(trim.old_tail) <= MAX_EDIT_LENGTH else None,
    )


def _remove_particle(segments: Segmentation, particle: str) -> Segmentation:
    prefixes = (Segment(text.removeprefix(particle), tags) for text, tags in segments.prefixes)
    suffixes = (
        Segment(text.removesuffix(f" {particle}"), tags) for text, tags in segments.suffixes
    )
    return Segmentation(
        *(tuple(item for item in side if item.text) for side in (prefixes, suffixes))
    )


def iterate_parts(
    cell: Tagset, side: int, outcome: Outcome | None, alphabet: Alphabet
) -> Iterator[Hashable]:
    """Yield what an entry shares with others. Its vector is the sum of these parts' vectors."""
    if outcome is None:
        yield from (("none", side), ("none", side, cell))
        return
    affix, edit = outcome.affix, (side, *outcome[1:])
    change = side, outcome.old.replace(WILDCARD, ""), outcome.new.replace(WILDCARD, "")
    vowels = alphabet.extract_vowels(outcome.new + affix)
    yield from (("edit", edit), ("change", change), ("span", side, len(outcome.old)))
    yield from (("affix", side, affix), ("affix", side, affix, cell), ("edit", edit, cell))
    yield from (("spelling", edit, affix), ("spelling", edit, affix, cell))
    yield from (("onset", edit, affix[:1]), ("onset", side, affix[:2]))
    yield from (("vowel", side, vowels[:1]), ("last vowel", side, vowels[-1:]))
    yield "skeleton", side, alphabet.mask_vowels(affix), cell
    yield from (("segment", side, segment) for segment in outcome.segments[:5])
