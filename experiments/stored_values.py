"""The bundled Czech model on values as applications store them.

python experiments/stored_values.py [--split test] [--page docs/results.md]

The inputs and answers in `stored-values/` are model-labelled, and were written before any was run;
`/` separates forms that are equally right. Errors are listed for dev only. The counted units are
CLDR's, and need `pip install babel`.
"""

import argparse
import csv
import json
from collections import Counter
from pathlib import Path

from common import copy_output_to_page, print_table

import segmorph

DATA_DIRECTORY = Path(__file__).parent / "stored-values"


def score_values(ces: segmorph.Inflector, split: str) -> None:
    with (DATA_DIRECTORY / f"{split}.tsv").open(encoding="utf-8") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    answers = ces.answer(segmorph.Request(row["input"], row["tags"]) for row in rows)
    total, wrong, confident_errors = Counter[str](), Counter[str](), Counter[str]()
    for row, answer in zip(rows, answers, strict=True):
        is_wrong = answer.form not in row["expected"].split("/")
        for kind in (row["kind"], "all"):
            total[kind] += 1
            wrong[kind] += is_wrong
            confident_errors[kind] += is_wrong and answer.probability > 0.9
        if is_wrong and split == "dev":
            print(f"{row['input']} {row['tags']}: {answer.form}, not {row['expected']}")
    table = [[kind, total[kind], wrong[kind], confident_errors[kind]] for kind in sorted(total)]
    print_table(["Kind", "Inputs", "Wrong", "Of those, over 0.9"], table)


def score_messages(ces: segmorph.Inflector) -> tuple[int, int]:
    rows = [
        *map(
            json.loads, (DATA_DIRECTORY / "messages.jsonl").read_text(encoding="utf-8").splitlines()
        )
    ]
    actual = (
        ces.count(*row["count"], spell=row["spell"])
        if "count" in row
        else ces.format(row["format"], **row["values"])
        for row in rows
    )
    right = sum(text in row["expected"] for text, row in zip(actual, rows, strict=True))
    return len(rows), right


def score_units(ces: segmorph.Inflector, show_errors: bool) -> tuple[int, int]:
    """Babel keeps only CLDR's nominatives."""
    from babel import Locale

    cases = []
    for widths in Locale("cs")._data["unit_patterns"].values():
        patterns = {key: text.removeprefix("{0} ") for key, text in widths.get("long", {}).items()}
        if (
            len(patterns) == 4
            and "{" not in patterns["one"]
            and patterns["one"] != patterns["other"]
        ):
            numbers = {"few": 3, "many": 1.5, "other": 5}
            cases += [(number, patterns["one"], patterns[key]) for key, number in numbers.items()]
    wrong = [
        (actual, right)
        for number, unit, right in cases
        if (actual := ces.count(number, unit, "NOM").split(maxsplit=1)[1]) != right
    ]
    if show_errors:
        print(*wrong, sep="\n")
    return len(cases), len(cases) - len(wrong)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    parser.add_argument("--page", type=Path, help="write the tables into this Markdown page")
    options = parser.parse_args()
    ces = segmorph.load("ces")
    with copy_output_to_page(options.page, "stored values"):
        score_values(ces, options.split)
        table = [
            ["Counts and whole messages, not blind", *score_messages(ces)],
            ["CLDR's counted units, in the nominative", *score_units(ces, options.split == "dev")],
        ]
        print_table(["Kind", "Inputs", "Right"], table)


if __name__ == "__main__":
    main()
