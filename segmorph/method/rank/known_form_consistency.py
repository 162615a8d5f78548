"""Consistency of a candidate with the word's known forms, where two candidates diverge.

*alkoller* supports *alkollere* over *alkollara*, and *burnu* supports *burna* over *buruna*.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

from segmorph.core.alignment import get_common_prefix_length
from segmorph.method.segment.spelling import Alphabet

# Tuned on SIGMORPHON 2022 dev.
MIN_REWRITE_PROBABILITY = 0.3  # for a known form to count as a candidate's source
WHOLE_FORM_PENALTY = 3  # if the other candidate begins with a whole known form
CONTEXT_LENGTH = 3  # letters that condition a stem change

SourceForms = Mapping[str, Sequence[str]]  # by candidate: the known forms rewritten into it


def score_contradiction(
    lemma: str, form: str, source_forms: SourceForms, alphabet: Alphabet
) -> int:
    """Return a positive penalty if more known forms support another candidate than `form`."""

    def supports(known: str, candidate: str, offset: int) -> bool:
        if get_common_prefix_length(known, candidate) <= offset:
            return False
        # A stem may change only before a vowel, so the consonant-vowel shapes must match.
        shapes = {
            alphabet.get_shape(text[offset : offset + CONTEXT_LENGTH])
            for text in (known, candidate)
        }
        return offset >= len(lemma) or len(shapes) == 1

    def count_support(candidate: str, known_forms: Iterable[str], offset: int) -> int:
        return sum(supports(known, candidate, offset) for known in set(known_forms))

    penalties = (
        WHOLE_FORM_PENALTY
        if any(
            len(known) > max(offset, len(lemma)) and other.startswith(known)
            for known in other_sources
        )
        else 1
        for other, other_sources in source_forms.items()
        if (offset := get_common_prefix_length(form, other)) < min(len(form), len(other))
        and count_support(other, other_sources, offset)
        > count_support(form, chain([lemma], *source_forms.values()), offset)
    )
    return max(penalties, default=0)
