"""Conversion between tags and atoms, the parts of complex tags that segments express."""

from functools import lru_cache
from itertools import groupby, starmap

from segmorph.core.alignment import nfc
from segmorph.core.examples import Segment, Segmentation
from segmorph.core.tags import NO_TAGS, Tagset, get_part_of_speech


@lru_cache(maxsize=1 << 14)
def _split_tags(cell: Tagset) -> dict[str, Tagset]:
    # A noun's number and possessor sit inside its case, yet are the same in every case. A verb's
    # brackets tell its arguments apart, and so do a noun's if it has several.
    heads = {tag.partition("(")[0] for tag in cell if "(" in tag}
    unwrap = get_part_of_speech(cell) != "V" and len(heads) == 1
    atoms = {}
    for tag in cell:
        inner = tag.partition("(")[2][:-1] if unwrap and "(" in tag else tag
        atoms[tag] = frozenset(
            [inner] if "(" in inner else filter(None, inner.split("+"))
        ) or frozenset([tag])
    return atoms


@lru_cache(maxsize=1 << 14)
def get_atoms(tags: Tagset, cell: Tagset) -> Tagset:
    """Return the atoms of the `tags` that `cell` has.

    >>> sorted(get_atoms(cell := frozenset({"N", "IN+ABL", "PL"}), cell))
    ['ABL', 'IN', 'N', 'PL']
    """
    atoms = _split_tags(cell)
    return NO_TAGS.union(*(atoms[tag] for tag in tags & cell))


def convert_to_atoms(segments: Segmentation, cell: Tagset) -> Segmentation:
    return Segmentation(
        *(tuple(Segment(text, get_atoms(tags, cell)) for text, tags in side) for side in segments)
    )


@lru_cache(maxsize=1 << 14)
def convert_to_tags(segments: Segmentation, cell: Tagset) -> Segmentation:
    """Label segments with the cell's tags. Atoms from another cell are kept as they are."""
    atoms = _split_tags(cell)

    def relabel(text: str, segment_atoms: Tagset) -> Segment:
        tags = frozenset(tag for tag in cell if atoms[tag] & segment_atoms)
        return Segment(text, tags | (segment_atoms - get_atoms(cell, cell)))

    def merge_runs(side: tuple[Segment, ...]) -> tuple[Segment, ...]:
        """The parts of one tag, as in b|an for IN+ESS, are one segment."""
        runs = groupby(starmap(relabel, side), key=lambda segment: segment.tags)
        return tuple(Segment(nfc("".join(text for text, _ in run)), tags) for tags, run in runs)

    return Segmentation(*map(merge_runs, segments))
