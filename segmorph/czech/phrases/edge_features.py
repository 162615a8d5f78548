"""The features of an edge of the lattice, in groups that many edges share."""

from functools import lru_cache

from segmorph.czech.phrases.lattice import FIXED, HEAD, Edge, Lattice, State
from segmorph.czech.phrases.positions import Context, Position
from segmorph.czech.phrases.word_features import Features

_cache_features = lru_cache(maxsize=1 << 16)


def describe_edge(
    lattice: Lattice, state: State, position: Position, edge: Edge
) -> tuple[Features, ...]:
    """Return the groups of features of the `edge` that leaves `state`."""
    context, role, analysis, target = position.context, edge.role, edge.analysis, edge.state
    kind, hint, is_inflected = analysis.kind if analysis else "", lattice.hint, lattice.is_inflected
    if edge.starts_group and state.head:  # conjuncts tend to have the same number
        numbers = {pair.number for pair in (state.agreement, target.agreement) if pair}
        role += "=" if len(numbers) == 1 else "+"
    groups = (
        _describe_token(hint, is_inflected, state.phase, role, kind, context),
        _describe_transition(
            state._replace(case=""), role, kind, *context[:3], context.starts_genitive
        ),
        *(analysis.features if analysis else ()),
    )
    if role != HEAD or state.head:
        return groups
    is_phrase, is_capitalized = len(lattice.positions) > 1, lattice.word.lemma[0].isupper()
    return *groups, _describe_head(hint, is_inflected, target, is_phrase, is_capitalized)


@_cache_features
def _describe_token(
    hint: str, is_inflected: bool, phase: str, role: str, kind: str, context: Context
) -> Features:
    category, shape, _, ending, spelling, is_brand, is_plural, next_category = context[:8]
    next_shape = context.next_shape
    action = f"{role}:{kind or phase}"
    features = [
        f"a:{action}:{shape}",
        f"b:{action}:{category}",
        f"c:{action}:{shape}:{next_shape}:{next_category == 'end'}",
        f"d:{action}:{next_category}",
        f"e:{role}:{phase}:{context.starts_genitive}:{category}",
        f"f:{role}:{phase}:{category}:{next_category}",
        f"g:{action}:{shape}:{spelling}",
        f"h:{role}:{phase}:{ending[-1]}:{shape}",
        *[f"modifies:{action}", f"modifies:{role}:{ending}"] * context.modifies_next,
        *[f"plural:{role}:{phase}:{shape}"] * is_plural,
        *[f"brand:{role}:{phase}:{shape}:{next_shape}"] * is_brand,
    ]
    if role == FIXED:
        features += [f"i:{phase}:{category}:{shape}", f"j:{phase}:{ending[-2:]}"]
        features += [f"k:{phase}:{ending}", f"l:{phase}:{is_inflected}:{category}"]
        features += [f"m:{phase}:{shape}:{next_shape}:{category}"]
    if hint:
        features += [f"n:{hint}:{action}", f"o:{hint}:{role}:{phase}:{category}"]
        features += [f"p:{hint}:{role}:{phase}:{ending[-1]}", f"q:{hint}:{role}:{next_category}"]
    return tuple(features)


@_cache_features
def _describe_transition(
    state: State, role: str, kind: str, category: str, shape: str, gap: str, starts_genitive: bool
) -> Features:
    phase, previous = state.phase + state.quantity, state.previous
    previous_role, label = previous.partition(":")[0], f"{role}:{kind or category}"
    head = f"{state.head}:{max(state.agreement.gender) if state.agreement else ''}"
    return (
        f"r:{phase}:{previous_role}:{role}:{gap}",
        f"s:{previous}:{role}:{shape}:{gap}",
        f"t:{previous}:{label}",
        f"u:{phase}:{previous_role}:{label}:{shape}",
        f"v:{head}:{phase}:{role}:{shape}",
        f"w:{head}:{phase}:{label}",
        f"x:{previous}:{role}:{starts_genitive}",
        f"y:{gap}:{label}",
    )


@_cache_features
def _describe_head(
    hint: str, is_inflected: bool, target: State, is_phrase: bool, is_capitalized: bool
) -> Features:
    tags, number = target.agreement or ((), "")
    case, kind, gender = f"case:{is_inflected}:{target.case}", target.head, ";".join(sorted(tags))
    return (
        f"{case}:{number}",
        f"{case}:{kind}:{is_phrase}",
        f"{case}:{number}:{gender}",
        f"{case}:{number}:{is_phrase}:{is_capitalized}",
        f"head:{kind}:{gender}:{number}",
        f"head:{hint}:{kind}:{gender}:{number}:{is_phrase}",
    )
