"""What the classifier chooses on one side of a stem: segments, and the edit at their boundary."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

from segmorph.core.examples import Segment
from segmorph.core.tags import format_tags, parse_tags

WILDCARD = "\ufdd1"  # a noncharacter; in an edit, any letter of the lemma that is copied
PREFIX, SUFFIX = 0, 1  # the sides of the stem
# What happens to a separable particle: nothing, prefixes go after it, or it moves to the end.
PARTICLE_FIXED, PARTICLE_FIRST, PARTICLE_LAST = range(3)


class Outcome(NamedTuple):
    """German *Baum* to *Bäume* is the suffix -e, with `old` "a??" and `new` "ä??"."""

    segments: tuple[Segment, ...] = ()  # in the global order, tagged with atoms
    old: str = ""  # the edge of the lemma that the boundary edit replaces
    new: str = ""
    particle: int = PARTICLE_FIXED  # on the prefix side only

    @property
    def affix(self) -> str:
        return "".join(segment.text for segment in self.segments)

    def to_json(self) -> list[Any]:
        return [[[text, format_tags(tags)] for text, tags in self.segments], *self[1:]]

    @classmethod
    def from_json(cls, stored: list[Any]) -> Self:
        return cls(tuple(Segment(text, parse_tags(tags)) for text, tags in stored[0]), *stored[1:])

    def matches_ending(self, lemma: str) -> bool:
        """Whether the lemma has the ending that a suffix-side outcome replaces."""
        letters = zip(self.old[::-1], lemma[::-1].ljust(len(self.old), "\0"), strict=False)
        return all(expected in (letter, WILDCARD) for expected, letter in letters)

    def rewrite_ending(self, word: str) -> str:
        """Apply a suffix-side outcome to a word that ends in `old`.

        >>> Outcome((Segment("e"),), "a" + 2 * WILDCARD, "ä" + 2 * WILDCARD).rewrite_ending("Traum")
        'Träume'
        """
        stem_length = len(word) - len(self.old)
        ending = self.new
        for pattern_letter, letter in zip(self.old, word[stem_length:], strict=False):
            if pattern_letter == WILDCARD:
                ending = ending.replace(WILDCARD, letter, 1)
        return word[:stem_length] + ending + self.affix

    def rewrite_beginning(self, word: str, particle: str) -> str:
        """Apply a prefix-side outcome to a word that starts with `old`, or with the particle.

        >>> Outcome((Segment("ge"),), particle=PARTICLE_FIRST).rewrite_beginning("abholt", "ab")
        'abgeholt'
        """
        if self.particle == PARTICLE_FIXED:
            return self.affix + self.new + word[len(self.old) :]
        base = self.affix + self.new + word[len(particle) :]
        return particle + base if self.particle == PARTICLE_FIRST else f"{base} {particle}"


NO_CHANGE = Outcome()


def generalize_edit(old: str, new: str) -> tuple[str, str]:
    """Replace the letters that a stem change copies with wildcards, so that other stems match it.

    The letter after an insertion stays literal, because it anchors the insertion.

    >>> [text.replace(WILDCARD, "?") for text in generalize_edit("entar", "ient")]
    ['e??ar', 'ie??']
    """
    if not old or not new:
        return old, new
    old_letters, new_letters = list(old), list(new)
    for old_index, new_index in _iterate_copied_letters(old, new):
        old_letters[old_index] = new_letters[new_index] = WILDCARD
    return "".join(old_letters), "".join(new_letters)


def _iterate_copied_letters(old: str, new: str) -> Iterator[tuple[int, int]]:
    from segmorph.core.alignment import find_levenshtein_blocks

    previous_end = 0
    for old_start, new_start, size in find_levenshtein_blocks(old, new):
        for offset in range(old_start == previous_end, size):
            yield old_start + offset, new_start + offset
        previous_end = old_start + size
