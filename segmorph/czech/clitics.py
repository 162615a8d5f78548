"""Placement of clitics in the second position of a clause: Eva *se* dnes přihlásila."""

import re
from collections.abc import Sequence
from itertools import takewhile

from segmorph.czech.word_classes import get_word_set

MAX_CLAUSE_FIELDS = 12  # the look-back limit, which keeps long templates linear

_MARKUP = re.compile(r"<[^<>]*>")
_TOKEN = re.compile(r"\w+|\n|[.,;:!?–—(„\"]|\s-\s")


def move_clitics(
    pieces: list[tuple[str, str]], verb_index: int, is_subject: Sequence[bool]
) -> None:
    """Move the clitics of a verb field after the first constituent of its clause, in place.

    Args:
        pieces: Each literal of the template, with the text of the field after it.
        verb_index: The index of the verb's piece.
        is_subject: For each of the pieces just before the verb, whether it is part of the subject.
    """
    verb, *rest = pieces[verb_index][1].split(" ")
    clitics = [*takewhile(get_word_set("clitic").__contains__, rest)]
    if not clitics or not verb.islower():
        return
    # (piece index, offset in its literal, word, whether it belongs to the subject)
    clause: list[tuple[int, int, str, bool]] = []
    for index, belongs in enumerate([*is_subject, False], start=verb_index - len(is_subject)):
        literal, text = pieces[index]
        masked = _MARKUP.sub(lambda tag: "\0" * len(tag[0]), literal)
        for token in _TOKEN.finditer(masked):
            if token[0][0].isalnum():
                clause.append((index, token.start(), token[0].lower(), False))
            else:
                clause = []
        if text and index < verb_index:
            clause.append((index, len(literal), text.lower(), belongs))
    if not clause or clause[-1][2] in get_word_set("clause-boundary"):
        return
    if clause[0][2] in get_word_set("clause-boundary"):
        del clause[0]
    subject = [position for position, word in enumerate(clause) if word[3]]
    if clause[0][2] in get_word_set("first-constituent"):
        position = 1
    elif subject and subject[0] and clause[0][2] in get_word_set("preposition"):
        position = subject[0]
    else:
        position = subject[-1] + 1 if subject else len(clause)
    clause.append((verb_index, len(pieces[verb_index][0]), verb, False))
    index, offset, _, _ = clause[position]
    pieces[verb_index] = pieces[verb_index][0], " ".join([verb, *rest[len(clitics) :]])
    literal, text = pieces[index]
    # Insert before any opening tags of the next word.
    masked = _MARKUP.sub(lambda tag: "\0" * len(tag[0]), literal)
    offset = len(masked[:offset].rstrip("\0"))
    pieces[index] = f"{literal[:offset]}{' '.join(clitics)} {literal[offset:]}", text
