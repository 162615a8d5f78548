"""MorphyNet's segment notation, and the Wiktionary markup that its files contain."""

import re
from functools import lru_cache

from segmorph.core.alignment import get_lcs_length
from segmorph.core.examples import Segment, Segmentation
from segmorph.core.glosses import read_tags
from segmorph.core.tags import NO_TAGS, get_part_of_speech, parse_tags
from segmorph.corpus.fields import MISSING

# Text of a Wiktionary page that was extracted in place of a form.
_LABELS = frozenset(
    {"countable", "uncountable", "dated", "informal", "Australia", "Audio", "file"}
    | {"American spelling", "attestation criteria", "card games"}
)
_NOTE = re.compile(
    r"This entry needs|durably archived|Lua error|Normally defective|^častěji |\w or \w"
)
_FORM_MARKUP = re.compile(r"[,()#—]|''|\{\{|&[lg]t;|^\*|^[^\[]*\]")
_LEMMA_MARKUP = re.compile(r'[#/%]|^"')
_DIGIT = re.compile(r"\d")
_STRESS_MARK = re.compile("(?<=[аеёиоуыэюяАЕЁИОУЫЭЮЯ])\u0301")
_ZERO_SEGMENTS = frozenset({"!", "--"})


def clean_form(lemma: str, form: str) -> tuple[str, str]:
    """Remove Wiktionary's markup from a form, or give the reason to skip its row.

    A character that both `lemma` and `form` have is spelling, not markup.

    Args:
        lemma: The row's lemma.
        form: The row's form.

    Returns:
        The form without stress marks, and the reason to skip the row (``""`` to keep it).

    >>> clean_form("новый", "нове\u0301е"), clean_form("rot", "{{{1}}}em")[1]
    (('новее', ''), 'stray punctuation in the form')
    """
    if form in _LABELS and not form.startswith(lemma[:3]):
        return form, "a label in place of the form"
    if not lemma.isalpha():
        missing_marks = set(_LEMMA_MARKUP.findall(lemma)) - set(_LEMMA_MARKUP.findall(form))
        if missing_marks:
            return form, f"{min(missing_marks)} in the lemma"
    if form.isalpha():
        return form, ""
    if _NOTE.search(form) and not _NOTE.search(lemma):
        return form, "a label in place of the form"
    if any(mark not in lemma for mark in _FORM_MARKUP.findall(form)):
        return form, "stray punctuation in the form"
    if _DIGIT.search(form) and not _DIGIT.search(lemma):
        return form, "a footnote number in the form"
    return form if _STRESS_MARK.search(lemma) else _STRESS_MARK.sub("", form), ""


def read_segments(lemma: str, segments: str, tags: str) -> Segmentation | None:
    """Parse a row's segments.

    ``!``, which MorphyNet writes where it found no suffix, is an empty segment.

    Args:
        lemma: The row's lemma.
        segments: The segments, delimited by ``|``.
        tags: The tags. Segments get theirs if ``|`` delimits one group for each segment.

    Returns:
        The segments around the stem, or None if the row has no segmentation.

    >>> segmentation = read_segments("aufmachen", "mach|-st auf", "V|2;SG ADP")
    >>> [(text, sorted(tags)) for text, tags in segmentation.suffixes]
    [('st', ['2', 'SG']), (' auf', ['ADP'])]
    """
    first, _, rest = segments.partition("|")
    if first == lemma and rest:
        return _parse_affixes("", "", "", "|" + rest, tags)
    if segments in ("", MISSING):
        return None
    pieces = segments.split("|")
    stem_index = pieces.index(lemma) if lemma in pieces else _find_stem_index(lemma, pieces, tags)
    before = "".join(piece + "|" for piece in pieces[:stem_index])
    after = "".join("|" + piece for piece in pieces[stem_index + 1 :])
    left_words = right_words = ""
    if " " in pieces[stem_index] and " " not in lemma:
        words = pieces[stem_index].split(" ")
        word_index = words.index(lemma) if lemma in words else 0
        left_words, right_words = " ".join(words[:word_index]), " ".join(words[word_index + 1 :])
    return _parse_affixes(before, left_words, right_words, after, tags)


def _find_stem_index(lemma: str, pieces: list[str], tags: str) -> int:
    """Return 0 if the first piece carries the part of speech, else the piece most like `lemma`."""
    groups = tags.split("|")
    if len(groups) == len(pieces) and _names_pos(groups[0]) and not pieces[0].endswith("-"):
        return 0

    def score_piece(index: int) -> tuple[bool, int]:
        words = pieces[index].split(" ")
        return words[0] == words[0].strip("-"), max(get_lcs_length(lemma, word) for word in words)

    return max(range(len(pieces)), key=score_piece)


def _names_pos(tags: str) -> bool:
    return bool(get_part_of_speech(read_tags(tags)))


@lru_cache(maxsize=1 << 16)
def _parse_affixes(
    before: str, left_words: str, right_words: str, after: str, tags: str
) -> Segmentation:
    """The stem is not an argument, so that all rows of a class share one cached result.

    `left_words` and `right_words` are the separate words in the stem's own piece.
    """
    prefix_texts, suffix_texts = before.split("|")[:-1], after.split("|")[1:]
    groups = ["" if part.strip() == MISSING else part for part in tags.split("|")]
    stem_index = len(prefix_texts)
    if len(groups) != stem_index + 1 + len(suffix_texts):
        groups = [""] * (stem_index + 1 + len(suffix_texts))
    prefixes = [
        Segment(text.removesuffix("-"), read_tags(group))
        for text, group in zip(prefix_texts, groups, strict=False)
    ]
    if left_words:
        prefixes.append(Segment(f"{left_words} ", read_tags(groups[stem_index].rpartition(" ")[0])))
    suffixes = _parse_suffix(f"- {right_words}", groups[stem_index])[1:] if right_words else []
    for text, group in zip(suffix_texts, groups[stem_index + 1 :], strict=True):
        suffixes += _parse_suffix("" if text in _ZERO_SEGMENTS else text, group)
    return Segmentation(tuple(prefixes), tuple(suffixes))


def _parse_suffix(text: str, tags: str) -> list[Segment]:
    """Return an ending and any particle after it. A space also delimits their tags."""
    ending, _, particle = text.partition(" ")
    if not ending or not particle:
        return [Segment(text.removeprefix("-"), read_tags(tags))]
    groups = tags.replace("; ", ";").split()
    ending_tags, particle_tags = (
        (groups[0], parse_tags(groups[1])) if len(groups) == 2 else (tags, NO_TAGS)
    )
    return [
        Segment(ending.removeprefix("-"), parse_tags(ending_tags)),
        Segment(f" {particle}", particle_tags),
    ]
