"""Shcherbakov and Vylomova's figures on MorphyNet, and induced segments scored against its own.

python experiments/ordering_paper.py reproduction [--languages CODE...] [--steps N] [--page FILE]
python experiments/ordering_paper.py induction [--languages CODE...]
"""

import argparse
from collections import Counter
from functools import partial
from pathlib import Path

from common import Result, copy_output_to_page, load_or_measure, print_table

from segmorph.composability import study
from segmorph.composability.measure import measure_composability
from segmorph.composability.morphynet import PUBLISHED
from segmorph.composability.order import find_order
from segmorph.composability.patterns import Affix, SegmentedData, list_affixes, segment_corpus
from segmorph.core.tags import Tagset
from segmorph.corpus import Corpus, as_corpus
from segmorph.corpus.public.catalogue import find_sources
from segmorph.corpus.public.languages import read_source
from segmorph.reports.composability.as_json import study_to_json
from segmorph.reports.composability.published import build_published_table, compute_sequence_shares

INDUCTION_LANGUAGES = ["fra", "mon"]


def read_morphynet(language: str) -> Corpus:
    return read_source(find_sources("morphynet", language)[0])


def measure_reproduction(language: str, steps: int) -> Result:
    result = study(read_morphynet(language), glue=True, glue_steps=steps, device="cpu")
    return study_to_json(language, result)


def index_affixes(data: SegmentedData) -> dict[tuple[str, str, Tagset], list[Affix]]:
    return {
        (*word, pattern.tags): [affix for affix, _ in list_affixes(pattern.segments)]
        for pattern in data.patterns
        for word in pattern.words
    }


def measure_agreement(gold: SegmentedData, induced: SegmentedData) -> Result:
    """Score the induced affixes on the distinct rows to which MorphyNet gives an affix."""
    predicted_by_row = index_affixes(induced)
    pairs = [(true, predicted_by_row[row]) for row, true in index_affixes(gold).items() if true]
    shared_count = sum((Counter(true) & Counter(predicted)).total() for true, predicted in pairs)
    true_count, predicted_count = (sum(map(len, side)) for side in zip(*pairs, strict=True))

    def join_sides(affixes: list[Affix]) -> list[str]:
        return ["".join(a.text for a in affixes if a.is_prefix is side) for side in (True, False)]

    same_edges = sum(join_sides(true) == join_sides(predicted) for true, predicted in pairs)
    return {
        "rows": len(pairs),
        "exact": 100 * sum(true == predicted for true, predicted in pairs) / len(pairs),
        "precision": 100 * shared_count / predicted_count,
        "recall": 100 * shared_count / true_count,
        "f1": 200 * shared_count / (true_count + predicted_count),
        "edges": 100 * same_edges / len(pairs),
    }


def measure_induction(language: str) -> Result:
    corpus = read_morphynet(language)
    induced = segment_corpus(as_corpus([row._replace(segments=None) for row in corpus.examples]))
    return {
        **measure_agreement(segment_corpus(corpus), induced),
        "composability": measure_composability(induced).percent,
        "outliers": len(find_order(induced)[0].outliers),
    }


def print_reproduction(languages: list[str], steps: int) -> None:
    reports = [
        load_or_measure(
            f"ordering/{language}-{steps}", partial(measure_reproduction, language, steps)
        )
        for language in languages
    ]
    table = build_published_table(reports)
    print_table(table.headings, table.rows)
    histogram = sum((Counter(report["segments_per_tagset"]) for report in reports), Counter[str]())
    few, many = compute_sequence_shares(histogram)
    print(
        f"Of all {histogram.total():,} tagsets, {few:.0f}% have under 4 sequences, "
        f"and {many:.0f}% have 15 or more.\n"
    )


def print_induction(languages: list[str]) -> None:
    results = {
        language: load_or_measure(
            f"ordering/{language}-induced", partial(measure_induction, language)
        )
        for language in languages
    }
    rows = ([language, *result.values()] for language, result in results.items())
    print_table(["", *results[languages[0]]], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["reproduction", "induction"])
    parser.add_argument("--languages", nargs="+", choices=PUBLISHED)
    parser.add_argument("--steps", type=int, default=2500, help="of the gluing transducer")
    parser.add_argument("--page", type=Path, help="whose table to rewrite: docs/results.md")
    options = parser.parse_args()
    if options.part == "induction":
        print_induction(options.languages or INDUCTION_LANGUAGES)
        return
    with copy_output_to_page(options.page, "reproduction"):
        print_reproduction(options.languages or list(PUBLISHED), options.steps)


if __name__ == "__main__":
    main()
