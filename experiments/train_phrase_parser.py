"""Train the weights of the Czech phrase parser, and write ``data/ces/phrases/weights.tsv``.

The model is a conditional random field over the parser's lattice. A parse counts as correct if it
gives the expected words in each labelled case, so roles need no labels. Parts of the lexicon are
hidden in turn, which teaches the model to guess unknown words. It takes about three CPU minutes.
"""

import argparse
import re
from array import array
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from phrase_examples import NO_WORD_LIST, Example, PhraseGenerator, is_hidden, read_labelled
from scipy.optimize import minimize
from scipy.sparse import csr_array

import segmorph
from segmorph.core.files import get_bundled_path
from segmorph.core.phrases import WordAnalysis
from segmorph.core.system import Word
from segmorph.core.words import remove_accents
from segmorph.czech.phrases.analyses import NAME_KINDS, PERSON_KINDS, TokenAnalyzer
from segmorph.czech.phrases.constraints import count_violations
from segmorph.czech.phrases.edge_features import describe_edge
from segmorph.czech.phrases.lattice import HEAD, Edge, Lattice, State
from segmorph.czech.phrases.tokens import Token
from segmorph.czech.phrases.word_features import Features

L2_PENALTY = 0.6
MAX_ITERATIONS = 80
MIN_WEIGHT = 0.1  # smaller weights are not written
# Added after training, where generated examples differ from real input. Chosen on the dev splits.
PRIORS = {
    # The examples sample homographs almost evenly, so they underrate the lexicon's own ranking.
    "rarer-lemma": -1.5,
    "later-homograph": -6.0,
    "guess:thing?:person/N:True": -2.0,
    "guess:man?:first/NG:False": -1.5,
    "guess:man?:noun/N:False": -1.5,
    **{f"stored-lemma:{level}": -level / 4 for level in range(9)},
    "case:True:NOM:first:False": 2.0,  # a lone first name is a nominative if it can be
    "name-suffix:feminine-e:ice": -1.5,  # most unknown names in -ice are plurals
    "plural:fixed:tail:lower": -1.0,  # a usual plural is seldom a genitive singular
    "plural:head:start:all-lower": -0.7,  # an indeclinable noun counts as a plural: fitness náramek
    "i:start:particle:all-lower": -3.0,  # den is a noun, unless it is inside a name
}


class PartialLexicon:
    """A `LexiconView` and `AnalysisView` without the lemmas that a view hides."""

    def __init__(self, model: segmorph.Inflector, view: int) -> None:
        self._lexicon, self._analyzer = model._pipeline.lexicon, model._pipeline.analyzer
        self._view, self.get_forms = view, self._lexicon.get_forms
        self.words = None if view == NO_WORD_LIST else self._lexicon.words

    def has_lemma(self, lemma: str) -> bool:
        return self._lexicon.has_lemma(lemma) and not is_hidden(lemma, self._view)

    def get_hints(self, word: Word, pos: str) -> Any:
        return self._lexicon.get_hints(word, pos) if self.has_lemma(word.lemma) else []

    def analyze_word(self, form: str, guess: Any = False) -> list[WordAnalysis]:
        analyses = [
            analysis
            for analysis in self._analyzer.analyze_word(form)
            if not is_hidden(analysis[0], self._view) or analysis[2].isdisjoint(("N", "ADJ"))
        ]
        total = sum(analysis[3] for analysis in analyses) or 1
        return [(*analysis[:3], analysis[3] / total) for analysis in analyses]


def align_words(text: str, expected: str, tokens: Sequence[Token]) -> list[str] | None:
    """Return the part of `expected` that corresponds to each token of `text`."""
    parts = [re.findall(r"\w+|\W", phrase) for phrase in (text, expected)]
    if len(parts[0]) != len(parts[1]):
        return None
    offsets = dict(zip(*(accumulate(map(len, part), initial=0) for part in parts), strict=True))
    return [expected[offsets[token.start] : offsets[token.end]].lower() for token in tokens]


class LatticeSet:
    """The lattices of all examples, as flat arrays of edges."""

    def __init__(self) -> None:
        self.groups: dict[Features, int] = {}
        self.group_ids, self.group_offsets = array("i"), array("i", [0])
        self.edges = array("i")  # source, target, depth and correctness of each
        self.node_examples, self.starts, self.ends = array("i"), array("i"), array("i")
        self.example_weights: list[float] = []

    def add(self, example: Example, analyzer: TokenAnalyzer) -> bool:
        """Add an example's lattice; return False, and add nothing, if no parse is correct."""
        lattice = Lattice(analyzer, Word(example.text, example.hints), bool(example.source_case))
        expected = {
            case: align_words(example.text, text, lattice.tokens)
            for case, text in example.expected.items()
        }
        if not lattice.positions or None in expected.values():
            return False
        first_node = len(self.node_examples)
        nodes, correct_nodes, node_count = {State(): first_node}, {first_node}, first_node + 1
        rows = []
        for depth, position in enumerate(lattice.positions):
            next_nodes: dict[State, int] = {}
            words = [(case, forms[depth]) for case, forms in expected.items() if forms]
            is_last = position is lattice.positions[-1]
            for state, source in nodes.items():
                for edge in lattice.list_edges(state, position):
                    if count_violations(lattice, state, position, edge):
                        continue
                    target = next_nodes.setdefault(edge.state, node_count + len(next_nodes))
                    is_correct = (
                        source in correct_nodes
                        and fits_labels(example, state, edge, is_last)
                        and all(
                            has_form(lattice.get_forms(position.token, edge, case), word)
                            for case, word in words
                        )
                    )
                    if is_correct:
                        correct_nodes.add(target)
                    features = describe_edge(lattice, state, position, edge)
                    rows.append(((source, target, depth, is_correct), features))
            nodes, node_count = next_nodes, node_count + len(next_nodes)
        if correct_nodes.isdisjoint(nodes.values()):
            return False
        for numbers, features in rows:
            self.edges.extend(numbers)
            self.group_ids.extend([self.groups.setdefault(g, len(self.groups)) for g in features])
            self.group_offsets.append(len(self.group_ids))
        self.node_examples.extend([len(self.starts)] * (node_count - first_node))
        self.starts.append(first_node)
        self.ends.extend(nodes.values())
        self.example_weights.append(example.weight)
        return True


def has_form(variants: Sequence[str], expected: str) -> bool:
    return expected in variants or (
        expected.isascii() and any(remove_accents(form) == expected for form in variants)
    )


def fits_labels(example: Example, state: State, edge: Edge, is_last: bool) -> bool:
    """Return whether an edge agrees with the example's case, and with whether it is a person."""
    if edge.state.case not in ("", example.source_case or "NOM"):
        return False
    if edge.role == HEAD and not state.head and edge.analysis and example.is_person is not None:
        kind = edge.analysis.kind
        return kind in PERSON_KINDS if example.is_person else kind not in NAME_KINDS
    return not (is_last and example.is_person and not edge.state.head)


def fit_weights(lattices: LatticeSet) -> dict[str, float]:
    """Maximize the probability of the correct parses, with L-BFGS and forward-backward."""
    names: dict[str, int] = {}
    ids = [names.setdefault(name, len(names)) for group in lattices.groups for name in group]
    offsets = [0, *accumulate(map(len, lattices.groups))]
    by_group = csr_array((np.ones(len(ids)), ids, offsets))
    by_edge = csr_array(
        (np.ones(len(lattices.group_ids)), lattices.group_ids, lattices.group_offsets)
    )
    edges = np.array(lattices.edges).reshape(-1, 4)
    node_examples = np.array(lattices.node_examples)
    example_weights = np.array(lattices.example_weights)
    starts, ends = np.array(lattices.starts), np.array(lattices.ends)

    def split_by_depth(mask: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        for depth in range(edges[:, 2].max() + 1):
            rows = np.flatnonzero(mask & (edges[:, 2] == depth))
            yield rows, edges[rows, 0], edges[rows, 1]

    subsets = [(1, [*split_by_depth(edges[:, 2] >= 0)]), (-1, [*split_by_depth(edges[:, 3] == 1)])]
    # Scaling each weight by its feature's frequency makes the problem better conditioned.
    counts = by_group.T @ (by_edge.T @ edges[:, 3].astype(float))
    scale = 1 / np.sqrt(1 + counts / 20)

    def compute_loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        weights = scaled * scale
        potentials = np.exp(np.clip(by_edge @ (by_group @ weights), -40, 40))
        loss, marginals = L2_PENALTY * weights @ weights / 2, np.zeros(len(edges))
        for sign, layers in subsets:
            forward, backward = np.zeros(len(node_examples)), np.zeros(len(node_examples))
            forward[starts] = 1
            for rows, sources, targets in layers:
                np.add.at(forward, targets, forward[sources] * potentials[rows])
            totals = np.bincount(node_examples[ends], forward[ends])
            backward[ends] = (sign * example_weights / totals)[node_examples[ends]]
            for rows, sources, targets in reversed(layers):
                flow = potentials[rows] * backward[targets]
                np.add.at(backward, sources, flow)
                marginals[rows] += forward[sources] * flow
            loss += sign * example_weights @ np.log(totals)
        return loss, (by_group.T @ (by_edge.T @ marginals) + L2_PENALTY * weights) * scale

    options = {"maxiter": MAX_ITERATIONS}
    result = minimize(
        compute_loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", options=options
    )
    print(
        f"{len(starts)} examples, {len(edges)} edges, {len(names)} features, loss {result.fun:.0f}"
    )
    return dict(zip(names, (result.x * scale).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--unparsed", action="store_true", help="list examples without a parse")
    options = parser.parse_args()
    model, lattices = segmorph.load("ces"), LatticeSet()
    generator = PhraseGenerator(model._pipeline.lexicon, model._pipeline.analyzer, options.seed)
    views: list[Any] = [PartialLexicon(model, view) for view in range(4)]
    analyzers = [TokenAnalyzer(view, view) for view in views]
    for example in (*read_labelled(), *generator.generate_examples()):
        if not lattices.add(example, analyzers[example.view]) and options.unparsed:
            print("no parse:", example.weight, example.text, [*example.expected.values()])
    weights = fit_weights(lattices)
    weights |= {name: weights.get(name, 0) + prior for name, prior in PRIORS.items()}
    lines = ["# feature, weight. Written by experiments/train_phrase_parser.py."]
    lines += [
        f"{name}\t{weight:.2f}"
        for name, weight in sorted(weights.items())
        if abs(weight) >= MIN_WEIGHT
    ]
    get_bundled_path("ces/phrases/weights.tsv").write_text(
        "\n".join(lines) + "\n", encoding="utf-8"
    )


if __name__ == "__main__":
    main()
