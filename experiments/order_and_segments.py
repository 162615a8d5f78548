"""What the learnt order adds on Turkish and Kazakh, and what MorphyNet's segments add on French."""

import argparse
from collections.abc import Sequence

from common import Result, load_or_measure, print_table, read, split_by_lemma

import segmorph
from segmorph.composability.withholding import choose_withheld
from segmorph.core.examples import Example, get_lemma_bucket
from segmorph.corpus import language_corpus
from segmorph.evaluation import Scores, evaluate

FRENCH_ONE_IN = 20  # lemmas


def format_pair(label: str, first: Scores | None, second: Scores | None) -> list[object]:
    """A row that compares two systems on the same cells."""
    assert first and second, f"no cells for {label}"
    accuracies = first.form_accuracy, second.form_accuracy
    return [label, first.forms, *accuracies, f"{first.p_values(second).form:.4f}"]


def measure_order(language: str, effort: float, without: list[str]) -> Result:
    """On the shared task's test items whose tagset is not in training."""
    train = read(f"sigmorphon2022/{language}_large.train")
    seen = {example.tags for example in train}
    gold = [row for row in read(f"sigmorphon2022/{language}.gold") if row.tags not in seen]

    def score(ablated: list[str]) -> Scores:
        model = segmorph.fit(train, settings={"effort": effort, "without": ablated})
        return evaluate(gold, model=model)

    label = f"{language}, without the transducer" if without else language
    return {"row": format_pair(label, score(without), score([*without, "order"]))}


def measure_french(effort: float) -> Result:
    """One fit for each kind of segment, on a sample that lacks some lemmas and some tagsets."""
    examples = language_corpus("fra", ["morphynet"]).examples
    sample = [row for row in examples if not get_lemma_bucket(row.lemma, FRENCH_ONE_IN, "sample")]
    withheld = set(choose_withheld({row.tags for row in sample}, seed=0))
    known, new = split_by_lemma(sample)
    train = [row for row in known if row.tags not in withheld]
    gold = [*new, *(row for row in known if row.tags in withheld)]

    def score(rows: Sequence[Example]) -> Scores:
        return evaluate(gold, model=segmorph.fit(rows, settings={"effort": effort}), train=rows)

    both = score(train), score([row._replace(segments=None) for row in train])
    new_lemmas = {row.lemma for row in new}
    parts = {
        "unseen lemmas": lambda cell: cell.lemma in new_lemmas and cell.tags not in withheld,
        "withheld tagsets": lambda cell: cell.tags in withheld,
    }
    rows = [
        format_pair(name, *(scores.where(predicate) for scores in both))
        for name, predicate in parts.items()
    ]
    return {"training_rows": len(train), "withheld": len(withheld), "rows": rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--effort", type=float, default=0.25)
    effort = parser.parse_args().effort
    runs = [(code, without) for code in ("tur", "kaz") for without in ([], ["transducer"])]
    rows = [
        load_or_measure(
            "-".join([f"order/{code}", *without, f"{effort:g}"]),
            lambda code=code, without=without: measure_order(code, effort, without),
        )["row"]
        for code, without in runs
    ]
    print_table(["", "Forms", "Learnt order", "Order of the tags", "p"], rows)
    french_result = load_or_measure(
        f"order/fra-segments-{effort:g}", lambda: measure_french(effort)
    )
    row_count, tagset_count = french_result["training_rows"], french_result["withheld"]
    print(f"French: {row_count:,} rows, {tagset_count} tagsets withheld\n")
    print_table(
        ["", "Forms", "MorphyNet's segments", "Induced segments", "p"], french_result["rows"]
    )


if __name__ == "__main__":
    main()
