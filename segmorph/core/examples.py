"""Rows of inflection data, and the segments of a form."""

from typing import NamedTuple

from segmorph.core.tags import NO_TAGS, Tagset


class Segment(NamedTuple):
    """A piece of a form.

    Attributes:
        text: Its letters before gluing.
        tags: The tags that it carries; empty if the data doesn't show them.
    """

    text: str
    tags: Tagset = NO_TAGS


class Segmentation(NamedTuple):
    """The segments on either side of the stem, from left to right.

    The stem is always the lemma itself; gluing removes its citation ending. A segment that is a
    word of its own keeps the space that separates it from the stem's side (``" zu"``, ``"budu "``).
    """

    prefixes: tuple[Segment, ...] = ()
    suffixes: tuple[Segment, ...] = ()


class Example(NamedTuple):
    """One form of one lemma, in NFC. Rows that share lemma and tags are variants, best first."""

    lemma: str
    form: str | None  # None: the form doesn't exist
    tags: Tagset
    segments: Segmentation | None = None
    line: int = 0  # in the file that it came from


def get_lemma_bucket(lemma: str, buckets: int = 10, salt: str = "") -> int:
    """A stable bucket for lemma-disjoint splits. The benchmarks test on unsalted bucket 0."""
    import hashlib  # only fitting and scoring need it

    return int(hashlib.sha1((salt + lemma.lower()).encode()).hexdigest(), 16) % buckets
