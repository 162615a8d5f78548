"""Step 2: one order for all of a language's segments (Shcherbakov and Vylomova, section 3)."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import combinations, groupby, pairwise
from typing import Any, NamedTuple, Self, TypeVar

from segmorph.core.examples import Segment, Segmentation
from segmorph.core.tags import NO_TAGS, Tagset, format_tags, parse_tags

Node = TypeVar("Node", bound=Hashable)


class Position(NamedTuple):
    """An element of the order: a segment tagset, half of a circumfix, or the stem."""

    tags: Tagset
    opens: bool = False  # the half of a circumfix that stands before the stem

    def __str__(self) -> str:
        return format_tags(self.tags) or "the stem"


STEM = Position(NO_TAGS)
Positions = tuple[Position, ...]


class Order:
    """Turkish has: the stem, PL, PSS1S, DAT."""

    def __init__(self, positions: Sequence[Position]) -> None:
        self.positions = list(positions)
        self._ranks = {position: rank for rank, position in enumerate(positions)}

    @classmethod
    def fit(cls, counts: Mapping[Segmentation, int]) -> Self:
        circumfixes = [
            Position(tags, opens=True)
            for prefixes, suffixes in counts
            for _, tags in prefixes
            if any(tags == suffix.tags for suffix in suffixes)
        ]
        sequences, unsorted = Counter[Positions](), cls(circumfixes)
        for segments, count in counts.items():
            sequences[unsorted.list_positions(segments)] += count
        return cls(_find_consistent_order(sequences))

    def to_json(self) -> list[Any]:
        return [[format_tags(tags), opens] for tags, opens in self.positions]

    @classmethod
    def from_json(cls, stored: Iterable[Any]) -> Self:
        return cls([Position(parse_tags(tags), opens) for tags, opens in stored])

    def list_positions(self, segments: Segmentation) -> Positions:
        """Return the positions of `segments`; adjacent equal tagsets share one."""
        before = [self._get_position(tags, is_prefix=True) for _, tags in segments.prefixes]
        after = [Position(tags) for _, tags in segments.suffixes]
        return tuple(position for position, _ in groupby([*before, STEM, *after]))

    def get_rank(self, tags: Tagset, is_prefix: bool) -> int:
        return self._ranks.get(self._get_position(tags, is_prefix), len(self._ranks))

    def find_inversion(self, positions: Positions) -> tuple[Position, Position] | None:
        """Return the first adjacent pair of `positions` that contradicts the order."""
        pairs = pairwise(positions)
        return next(((a, b) for a, b in pairs if self._ranks[a] > self._ranks[b]), None)

    def arrange(self, segments: Segmentation) -> Segmentation:
        """Put the segments on either side of the stem in order."""
        return Segmentation(
            tuple(sorted(segments.prefixes, key=lambda segment: self.get_rank(segment.tags, True))),
            tuple(
                sorted(segments.suffixes, key=lambda segment: self.get_rank(segment.tags, False))
            ),
        )

    def fuse(self, segments: Segmentation) -> Segmentation:
        """Merge each segment that contradicts the order with its neighbour on the stem's side."""
        sides = []
        for side, step in zip(segments, (-1, 1), strict=True):
            outward: list[Segment] = []
            for text, tags in side[::step]:
                last = self.get_rank(outward[-1].tags, step < 0) if outward else None
                if last is not None and step * (self.get_rank(tags, step < 0) - last) <= 0:
                    inner, tags = outward.pop()
                    text = "".join([inner, text][::step])
                outward.append(Segment(text, tags))
            sides.append(tuple(outward[::step]))
        return Segmentation(*sides)

    def _get_position(self, tags: Tagset, is_prefix: bool) -> Position:
        return Position(tags, is_prefix and Position(tags, opens=True) in self._ranks)


def _find_consistent_order(weights: Counter[Positions]) -> list[Position]:
    """Return an order under which every outlier contradicts the conforming forms.

    When cycles are broken edge by edge, the other edges of an invalid form can outweigh a rare
    valid form. So outliers that are consistent with the conforming forms are added back.
    """
    import networkx as nx

    first = Order(sort_topologically(weights))
    kept = {sequence: n for sequence, n in weights.items() if not first.find_inversion(sequence)}
    if len(kept) == len(weights):
        return first.positions
    graph = nx.DiGraph(edge for sequence in kept for edge in pairwise(sequence))
    graph.add_nodes_from(first.positions)
    for sequence, weight in weights.most_common():
        pairs = combinations(sequence, 2)
        if sequence not in kept and not any(nx.has_path(graph, b, a) for a, b in pairs):
            nx.add_path(graph, sequence)
            kept[sequence] = weight
    singletons: dict[Positions, float] = {
        (position,): 1 for position in first.positions
    }  # seen only in outliers
    return sort_topologically(singletons | kept)


def sort_topologically(sequences: Mapping[tuple[Node, ...], float]) -> list[Node]:
    """Sort the precedence graph of weighted sequences, breaking cycles at their lightest edges.

    Nodes that no form orders go by how near the end of a form they tend to be. That is what puts a
    case that was never seen with the plural after the plural.

    >>> sort_topologically({("PL", "GEN"): 5, ("GEN", "PL"): 1, ("DAT",): 2})
    ['PL', 'DAT', 'GEN']
    """
    import networkx as nx

    position_sums: dict[Node, float] = defaultdict(float)
    weight: dict[Node, float] = defaultdict(float)
    edges = Counter[tuple[Node, Node]]()
    for sequence, count in sequences.items():
        for position, node in enumerate(sequence):
            position_sums[node] += count * (2 * position - len(sequence) + 1)
            weight[node] += count
        for first, second in combinations(sequence, 2):
            edges[first, second] += count  # type: ignore[assignment]
    graph = nx.DiGraph()
    graph.add_nodes_from(weight)
    # Heaviest first: an edge is left out only if heavier ones already lead the other way.
    for (first, second), _ in edges.most_common():
        if not nx.has_path(graph, second, first):
            graph.add_edge(first, second)
    return list(nx.lexicographical_topological_sort(graph, lambda n: position_sums[n] / weight[n]))
