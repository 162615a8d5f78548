"""The parses that agreement allows, as a lattice.

A parse gives each token a role. A group is any modifiers, a head, and the adjectives or names after
it, all in one gender, number and case. Coordination starts another group. Other tokens are fixed.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from segmorph.core.system import Word
from segmorph.czech.lexicon.cells import CASES, KINDS
from segmorph.czech.numbers import DIRECT_CASES
from segmorph.czech.phrases.analyses import PERSON_KINDS, Analysis, TokenAnalyzer
from segmorph.czech.phrases.patterns import Agreement
from segmorph.czech.phrases.positions import Context, Position, list_positions
from segmorph.czech.phrases.tokens import Token, tokenize

FIXED, MODIFIER, HEAD, POSTMODIFIER, APPOSITION = "fixed", "modifier", "head", "post", "apposition"
START, BEFORE_HEAD, AFTER_HEAD, TAIL = "start", "before", "after", "tail"
ADDRESSED = "ADDRESSED"  # an internal hint, for a vocative or a salutation

# A fixed token of these categories does not separate a head from its adjectives or names.
TRANSPARENT = frozenset(
    {"number", "ordinal", "initial", "abbreviation", "code", "degree", "unit", "adverb"}
    | {"conjunction", "particle", "acronym"}
)
_HINT_LABELS = (*sorted(KINDS), "ANIM", "INAN", "NEUT", "FEM", "MASC", ADDRESSED)
_FAMILY_ENDINGS = ("ovi", "ých", "ým", "ými", "ovy")


class State(NamedTuple):
    phase: str = START
    case: str = ""
    agreement: Agreement | None = None
    quantity: str = ""
    previous: str = ""  # the previous token's role and kind
    head: str = ""  # the kind of the last head or apposition


class Edge(NamedTuple):
    state: State  # after the token
    role: str
    analysis: Analysis | None = None
    starts_group: bool = False


class Lattice:
    def __init__(self, analyzer: TokenAnalyzer, word: Word, is_inflected: bool) -> None:
        self.analyzer, self.word, self.is_inflected = analyzer, word, is_inflected
        self.hint = next((tag for tag in _HINT_LABELS if tag in word.hints), "")
        self.tokens = tokenize(word, analyzer.is_stored)
        self.positions = [*list_positions(analyzer, word.lemma, self.tokens, is_inflected)]

    def list_edges(self, state: State, position: Position) -> Iterator[Edge]:
        """Yield each role that the token at `position` can have after `state`."""
        phase, category = state.phase, position.context.category
        if phase != BEFORE_HEAD or position is not self.positions[-1]:
            next_phase = TAIL if phase == AFTER_HEAD and category not in TRANSPARENT else phase
            yield Edge(State(next_phase, *state[1:4], f"{FIXED}:{category}", state.head), FIXED)
        if phase == START or (
            phase != BEFORE_HEAD and self._may_coordinate(state, position.context)
        ):
            for case in [state.case] if state.case else CASES if self.is_inflected else ["NOM"]:
                yield from self._list_group_edges(state, position, case, starts_group=True)
        if phase != START:
            yield from self._list_group_edges(state, position, state.case, starts_group=False)

    def get_forms(self, token: Token, edge: Edge, case: str) -> Sequence[str]:
        """Return the lowercase variants of a token when its phrase is in `case`."""
        if edge.analysis is None:
            return [token.text.lower()]
        quantity = "" if edge.analysis.quantity else edge.state.quantity
        return self.analyzer.get_forms(edge.analysis, get_governed_case(case, quantity))

    def _may_coordinate(self, state: State, context: Context) -> bool:
        return bool(
            context.gap in (",", "-", "–")
            or state.previous == f"{FIXED}:conjunction"
            or state.head in ("appositive", "numeral-noun")
            or (context.category.startswith("num") and state.phase == AFTER_HEAD)
            or (state.head == "first" and context.ending.endswith(_FAMILY_ENDINGS))
            or self.word.known
        )

    def _list_group_edges(
        self, state: State, position: Position, case: str, starts_group: bool
    ) -> Iterator[Edge]:
        agreement, quantity = (None, "") if starts_group else (state.agreement, state.quantity)
        is_open, analyses = starts_group or state.phase == BEFORE_HEAD, position.entry.analyses
        options = [(a, a.quantity) for a in analyses.get(case, ()) if a.quantity and is_open]
        for governor in dict.fromkeys((quantity, quantity or position.next_quantity)):
            number = "SG" if governor == "fraction" else "PL" if governor else ""
            options += [
                (analysis, governor)
                for analysis in analyses.get(get_governed_case(case, governor), ())
                if analysis.agreement
                and not analysis.quantity
                and (not number or analysis.agreement.number == number)
                and (governor == quantity or (is_open and analysis.pos != "N"))
            ]
        for analysis, next_quantity in options:
            next_agreement, kind = analysis.agreement or agreement, analysis.kind
            if analysis.quantity and quantity == "many":  # the units of dvacet dva do not agree
                next_agreement, next_quantity = agreement, quantity
            elif agreement not in (None, next_agreement):
                continue
            if is_open:
                roles = [MODIFIER] * (analysis.pos != "N" and position is not self.positions[-1])
                roles += [HEAD] * (analysis.word is not None)
            elif analysis.pos == "N":
                is_place = self.hint == "PLACE" and (state.previous, kind) == (
                    "head:thing?",
                    "noun",
                )
                roles = [APPOSITION] * (is_place or {state.head, kind} <= PERSON_KINDS)
            else:
                roles = [POSTMODIFIER] * (state.phase == AFTER_HEAD and analysis.pos == "ADJ")
            for role in roles:
                phase = BEFORE_HEAD if role == MODIFIER else AFTER_HEAD
                head = kind if role in (HEAD, APPOSITION) else state.head
                target = State(phase, case, next_agreement, next_quantity, f"{role}:{kind}", head)
                yield Edge(target, role, analysis, starts_group)


def get_governed_case(case: str, quantity: str) -> str:
    """Return the case of a counted word when its phrase is in `case`: pět *korun*."""
    return "GEN" if quantity in ("many", "fraction") and case in DIRECT_CASES else case
