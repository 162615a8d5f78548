"""Induced segments, scored against MorphyNet's cuts.

python experiments/induced_segments.py [--languages CODE...] [--page docs/results.md]

Induction sees each sample without its cuts. MorphyNet's segments are canonical (`vel` where the
form has `kel`), so a row is right if its affixes have the same lengths.
"""

import argparse
import tempfile
import zlib
from collections import Counter
from functools import partial
from itertools import accumulate
from pathlib import Path

from common import Result, copy_output_to_page, load_or_measure, print_table, read

from segmorph.composability.morphynet import PUBLISHED
from segmorph.composability.order import find_order
from segmorph.composability.patterns import SegmentedData, segment_corpus
from segmorph.core.examples import Example
from segmorph.core.tags import Tagset, parse_tags
from segmorph.corpus import Corpus, locate_file, read_corpus
from segmorph.corpus.public.catalogue import find_sources
from segmorph.corpus.text import Lines

SAMPLE_ROWS = 8000  # approximate, since paradigms are sampled whole
TUNING_LANGUAGES = ("fra", "hun", "mon")  # whose cuts chose the settings of induction

Lengths = tuple[tuple[int, ...], ...]  # of the prefixes and of the suffixes, outward from the stem
RowKey = tuple[str, str, Tagset]


def sample_morphynet(language: str) -> Corpus:
    """Return the paradigms of a hash-based sample of lemmas. Only their lines are parsed."""
    [source] = find_sources("morphynet", language)
    paths = [locate_file(file.path) for file in source.files if file.trains]
    lines = [line for path in paths for line in Lines(path, "utf-8")]
    modulus = len(lines) // SAMPLE_ROWS + 1
    sample = [line for line in lines if zlib.crc32(line.split("\t", 1)[0].encode()) % modulus == 0]
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "sample.tsv"
        path.write_text("\n".join(sample) + "\n", encoding="utf-8")
        return read_corpus(path, published=True)


def induce_segments(rows: list[Example]) -> SegmentedData:
    return segment_corpus(Corpus([row._replace(segments=None) for row in rows], ()))


def index_lengths(data: SegmentedData) -> dict[RowKey, Lengths]:
    return {
        (*word, pattern.tags): tuple(
            tuple(len(text) for text, _ in side[::direction])
            for side, direction in zip(pattern.segments, (-1, 1), strict=True)
        )
        for pattern in data.patterns
        for word in pattern.words
    }


def list_boundaries(lengths: Lengths) -> set[tuple[int, int]]:
    """Return each boundary as its side and its distance from that edge of the word."""
    return {(side, end) for side, sizes in enumerate(lengths) for end in accumulate(sizes[::-1])}


def score_lengths(gold: dict[RowKey, Lengths], induced: SegmentedData) -> Result:
    """Score the rows to which `gold` gives an affix."""
    predicted, counts = index_lengths(induced), Counter[str]()
    for key, expected in gold.items():
        if any(expected):
            true, found = list_boundaries(expected), list_boundaries(predicted[key])
            counts.update(rows=1, exact=true == found, shared=len(true & found))
            counts.update(true=len(true), found=len(found))
    return {
        "Rows": counts["rows"],
        "Rows right, %": 100 * counts["exact"] / counts["rows"],
        "Boundary precision": 100 * counts["shared"] / counts["found"],
        "Boundary recall": 100 * counts["shared"] / counts["true"],
        "Against the order, %": 100 * len(find_order(induced)[0].outliers) / induced.forms,
    }


def measure_morphynet(language: str) -> Result:
    corpus = sample_morphynet(language)
    return score_lengths(index_lengths(segment_corpus(corpus)), induce_segments(corpus.examples))


def measure_sigmorphon() -> Result:
    """Score the SIGMORPHON Hungarian rows that have cuts; these split a verb's tense and person."""
    lines = locate_file("hun-segments/dev.tsv").read_text(encoding="utf-8").splitlines()
    gold: dict[RowKey, Lengths] = {
        (lemma, form, parse_tags(tags)): ((), tuple(map(len, cut.split("|")[1:])))
        for lemma, form, tags, cut in (line.split("\t") for line in lines)
    }
    rows = read("sigmorphon2022/hun_large.train", "sigmorphon2022/hun.dev")
    return score_lengths(gold, induce_segments(rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--languages", nargs="+", choices=PUBLISHED, default=[*PUBLISHED])
    parser.add_argument("--page", type=Path, help="the page that has the block `induced segments`")
    arguments = parser.parse_args()
    result = load_or_measure("induced/sigmorphon", measure_sigmorphon)
    rows = [["hun, SIGMORPHON's rows", "tuning", *result.values()]]
    for code in sorted(arguments.languages, key=lambda code: (code not in TUNING_LANGUAGES, code)):
        result = load_or_measure(f"induced/{code}", partial(measure_morphynet, code))
        rows.append([code, "tuning" if code in TUNING_LANGUAGES else "test", *result.values()])
    with copy_output_to_page(arguments.page, "induced segments"):
        print_table(["Language", "Use", *result], rows)


if __name__ == "__main__":
    main()
