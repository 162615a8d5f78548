"""Factoring of forms into exponents, which a class selects, and stem changes, which are glue.

In *matka*, *matce*, the exponent is the suffix -e with the loss of -a. The glue changes k to c.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from segmorph.core.alignment import Edit, get_common_suffix_length
from segmorph.core.examples import Segment, Segmentation
from segmorph.core.segments import join_affixes


class Exponent(NamedTuple):
    """How a class marks one cell."""

    segments: Segmentation
    trim: Edit  # applied to the lemma first; usually drops the citation ending


def align_exponent(lemma: str, edit: Edit, segments: Segmentation) -> Exponent:
    """Return `segments` with the form's spelling, and the edit from lemma to stem.

    >>> segments = Segmentation((), (Segment("ě"),))
    >>> exponent = align_exponent("matka", Edit("", "", "ka", "ce"), segments)
    >>> exponent.segments.suffixes[0].text, exponent.trim[2:]
    ('e', ('ka', 'c'))
    """
    kept = lemma[len(edit.old_head) : len(lemma) - len(edit.old_tail)]
    rest, suffixes = kept[1:] + edit.new_tail, list[Segment]()
    for text, tags in reversed(segments.suffixes):
        # A suffix may begin with the lemma's letters only where it really has them.
        size = max(get_common_suffix_length(text, rest), min(len(text), len(rest) - len(kept[1:])))
        if size:
            suffixes.insert(0, Segment(rest[-size:], tags))
            rest = rest[:-size]
    prefixes = segments.prefixes
    if not edit.new_head.startswith(join_affixes(segments)[0]):
        prefixes = (Segment(edit.new_head, prefixes[0].tags),) if edit.new_head else ()
    aligned = Segmentation(prefixes, tuple(suffixes))
    head = edit.new_head.removeprefix(join_affixes(aligned)[0])
    tail = kept[1:][len(rest) :] + edit.old_tail, rest[len(kept[1:]) :]
    return Exponent(aligned, Edit(edit.old_head, head, *tail))


def factor_stem_changes(forms: Sequence[Exponent]) -> list[tuple[Exponent, Edit]]:
    """Split each of one word's forms into an exponent and a stem change."""
    # Forms equal to the lemma, and changed stems, are no evidence for the citation ending.
    dropped_endings = Counter(
        trim.old_tail
        for segments, trim in forms
        if not trim.new_tail and (trim.old_tail or segments.suffixes)
    )
    ending = max(dropped_endings, key=lambda tail: (dropped_endings[tail], -len(tail)), default="")
    factored = []
    for segments, trim in forms:
        change = Edit("", "", "", "")
        if trim.old_tail.endswith(ending):
            change = Edit("", "", trim.old_tail.removesuffix(ending), trim.new_tail)
            trim = trim._replace(old_tail=ending, new_tail="")
        factored.append((Exponent(segments, trim), change))
    return factored
