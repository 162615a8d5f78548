"""Vocatives of men's surnames that the starter lexicon lacks, from the bundled model.

`vocatives.tsv` is model-labelled, and was written before any answer was seen; `/` separates forms
that are equally right. Its odd lines served to find kinds of error, and its even lines
give the figure.
"""

import argparse
from pathlib import Path

from common import copy_output_to_page, print_table

import segmorph
from segmorph.evaluation.statistics import compute_bootstrap_interval

SURNAMES = Path(__file__).with_suffix(".tsv")
TAGS = "N;MASC;ANIM;VOC;SG"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="ces", help="a language code or a model's path")
    parser.add_argument("--errors", action="store_true", help="list the errors on the odd lines")
    parser.add_argument("--page", type=Path, help="write the tables into this Markdown page")
    options = parser.parse_args()
    model = segmorph.load(options.model)
    lines = [line.split("\t") for line in SURNAMES.read_text(encoding="utf-8").splitlines()]
    table = []
    for half, rows in {"odd": lines[::2], "even": lines[1::2]}.items():
        unseen = {name: right.split("/") for name, right in rows if not model.knows(name)}
        forms = dict(zip(unseen, model.inflect_many((name, TAGS) for name in unseen), strict=True))
        wrong = [name for name, right in unseen.items() if forms[name] not in right]
        if options.errors and half == "odd":
            for name in wrong:
                print(f"{name}: {forms[name]}, not {'/'.join(unseen[name])}")
        interval = compute_bootstrap_interval((name not in wrong, 1) for name in unseen)
        table.append(
            [half, len(unseen), len(wrong), 100 - 100 * len(wrong) / len(unseen), *interval]
        )
    with copy_output_to_page(options.page, "vocatives"):
        print_table(["Lines", "Surnames", "Wrong", "Accuracy", "95% from", "to"], table)


if __name__ == "__main__":
    main()
