"""What hints, known forms and listed names rule out, whatever the weights say."""

import re

from segmorph.core.tags import Tagset, are_hints_conflicting
from segmorph.czech.lexicon.cells import CASES
from segmorph.czech.name_lists import find_names, is_listed_name
from segmorph.czech.numbers import GENDER_TAGS
from segmorph.czech.phrases.analyses import NAME_KINDS, PERSON_KINDS, Analysis
from segmorph.czech.phrases.lattice import ADDRESSED, HEAD, START, TRANSPARENT, Edge, Lattice, State
from segmorph.czech.phrases.patterns import FEMININE, MASC_ANIMATE
from segmorph.czech.phrases.positions import Position
from segmorph.czech.word_classes import get_word_set
from segmorph.czech.word_shapes import FOREIGN_SPELLING

THING_HINTS = frozenset({"PLACE", "STREET", "BRAND", "INAN"})

_CZECH_LETTER = re.compile("[ěščřžýůáíňťď]")


def count_violations(lattice: Lattice, state: State, position: Position, edge: Edge) -> float:
    """Return the weighted number of constraints that the `edge` from `state` violates."""
    analysis, context, hints, count = edge.analysis, position.context, lattice.word.hints, 0.0
    if analysis is None:  # a place that has no other parse stays fixed
        is_place = lattice.hint == "PLACE" and _is_declinable_place(lattice, state, position)
        count = 1 if _is_declinable_name(lattice, state, position) else is_place / 2
    elif context.category == "adverb" and context.next_category.startswith("adjective"):
        count = context.next_shape in ("lower", "all-lower")
    if analysis and hints and edge.role == HEAD and (not state.head or lattice.hint == "PLACE"):
        count += _contradicts_hints(analysis, hints - GENDER_TAGS if state.head else hints)
    for cell, form in position.token.known:
        if not (analysis and analysis.agreement) or analysis.agreement.number in cell:
            case = min(cell.intersection(CASES), default="NOM")
            if form.lower() not in lattice.get_forms(position.token, edge, case):
                count += 1 if analysis else 2
    return count


def _contradicts_hints(analysis: Analysis, hints: Tagset) -> bool:
    if not analysis.agreement or not analysis.word:
        return False
    gender, kind = analysis.word.hints or analysis.agreement.gender, analysis.kind
    if are_hints_conflicting(gender, hints & GENDER_TAGS):
        return True
    if not hints.isdisjoint(("PERSON", "SURNAME")) or {"FEM", "ANIM"} <= hints:
        return kind not in PERSON_KINDS
    if "PLACE" in hints and gender == MASC_ANIMATE:
        return "ANIM" not in hints
    if kind == "first" and gender == FEMININE and "STREET" not in hints:
        return False  # a place or a brand with a woman's name declines as she does
    return kind in NAME_KINDS and not hints.isdisjoint(THING_HINTS)


def _is_declinable_place(lattice: Lattice, state: State, position: Position) -> bool:
    """Return whether a Czech place name would stay undeclined if this token did."""
    context, nominatives = position.context, position.entry.analyses.get("NOM", ())
    if state.previous == "head:thing?" and context.shape == "title" and not context.gap:
        return any(a.kind == "noun" and a.agreement == state.agreement for a in nominatives)
    if not state.previous and context.category.startswith("place/N"):
        return True
    if state.phase != START or position is not lattice.positions[-1]:
        return False
    text = " ".join(position.token.text for position in lattice.positions).lower()
    is_stored = all(
        "/" in p.entry.category or p.entry.category == "other" for p in lattice.positions
    )
    return not FOREIGN_SPELLING.search(text) and (is_stored or bool(_CZECH_LETTER.search(text)))


def _is_declinable_name(lattice: Lattice, state: State, position: Position) -> bool:
    """Return whether a token is certainly a person's name or title that inflects."""
    context, size, first = position.context, len(lattice.tokens), lattice.positions[0]
    if (
        not position.entry.analyses
        or context.category in TRANSPARENT
        or lattice.hint in THING_HINTS
    ):
        return False
    if {ADDRESSED, "PERSON"} <= lattice.word.hints and state.phase == START:
        return position is lattice.positions[-1]
    if size == 1:
        return lattice.hint in ("ANIM", "PERSON", "SURNAME")
    if state.previous == "head:first" and state.agreement == (MASC_ANIMATE, "SG"):
        return context.shape == "title" and not context.gap
    if size == 2 and position is first:
        return context.category.startswith(("address/N", "first/N"))
    if size > 2 or not context.category.startswith("first/N") or first.context.shape == "lower":
        return False
    is_mans = any(gender == MASC_ANIMATE for *_, gender in find_names(position.token.text))
    is_mans = is_mans and first.token.text.lower() not in get_word_set("organization")
    return (is_mans or is_listed_name(first.token.text, "surname")) and not context.is_brand
