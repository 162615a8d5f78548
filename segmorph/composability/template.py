"""The order as a template of slots on either side of the stem, for each part of speech."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import networkx as nx

from segmorph.composability.patterns import Affix, Pattern, list_affixes
from segmorph.core.tags import DIMENSION_OF, Tagset, get_part_of_speech, sort_cells
from segmorph.method.order import STEM, Positions


class Filler(NamedTuple):
    tags: Tagset
    affixes: list[Affix]  # the commonest first
    forms: int


# The fillers of each slot, from left to right. Slots count outwards: -1 is just before the stem.
Template = dict[int, list[Filler]]


def find_templates(conforming: Mapping[Pattern, Positions]) -> dict[str, Template]:
    """Return a template for each part of speech, from the patterns that conform to the order."""
    by_pos: dict[str, dict[Pattern, Positions]] = defaultdict(dict)
    for pattern, places in conforming.items():
        if len(places) > 1:
            by_pos[get_part_of_speech(pattern.tags)][pattern] = places
    return {pos: _build_template(sequences) for pos, sequences in sorted(by_pos.items())}


def _build_template(sequences: dict[Pattern, Positions]) -> Template:
    affix_counts: dict[tuple[bool, Tagset], Counter[Affix]] = defaultdict(Counter)
    for pattern in sequences:
        for affix, tags in list_affixes(pattern.segments):
            affix_counts[affix.is_prefix, tags][affix] += len(pattern.words)
    template: Template = defaultdict(list)
    for direction in (-1, 1):
        outwards = (places[places.index(STEM) :: direction] for places in sequences.values())
        slots = _assign_slots([place.tags for place in places] for places in outwards)
        for tags in sort_cells(slots):
            counts = affix_counts[direction < 0, tags]
            affixes = [affix for affix, _ in counts.most_common()]
            template[direction * slots[tags]].append(Filler(tags, affixes, counts.total()))
    return dict(sorted(template.items()))


def _assign_slots(chains: Iterable[Sequence[Tagset]]) -> dict[Tagset, int]:
    """Each tagset's distance from the stem, with which every chain begins."""
    graph = nx.DiGraph(edge for chain in chains for edge in pairwise(chain))
    layers = list(nx.topological_generations(graph))
    slots = {tags: slot for slot, layer in enumerate(layers) for tags in layer if slot}
    # A case that was never seen after the plural still belongs with the other cases.
    outermost = {_get_dimensions(tags): slot for tags, slot in slots.items()}
    for tags in reversed(list(slots)):
        dimension_slot = outermost[_get_dimensions(tags)]
        is_free = all(slots[later] > dimension_slot for later in graph[tags])
        if is_free and None not in _get_dimensions(tags):
            slots[tags] = dimension_slot
    return slots


def _get_dimensions(tags: Tagset) -> frozenset[str | None]:
    return frozenset(map(DIMENSION_OF.get, tags))
