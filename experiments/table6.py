"""Table 6 of Sourada et al. (2024): SIGMORPHON 2022, large, unseen lemmas in seen tagsets."""

import argparse
from statistics import fmean

from common import Result, compute_pooled_accuracy, load_or_measure, print_table, read
from models import Split, add_options, load_model, measure_fit

from segmorph.evaluation import PARTITIONS, evaluate

# As printed in the paper: the shared task's two baselines, and the paper's two networks.
PUBLISHED_SYSTEMS = ("non-neural", "neural", "LSTM", "TRM")
PUBLISHED = {
    "ang": (68.7, 73.4, 76.3, 75.5),
    "ara": (50.8, 81.9, 79.2, 82.6),
    "asm": (83.3, 83.3, 83.3, 83.3),
    "got": (87.6, 93.5, 92.3, 92.3),
    "hun": (73.1, 94.4, 92.8, 94.4),
    "kat": (96.7, 97.3, 97.3, 97.8),
    "khk": (88.2, 94.1, 100.0, 94.1),
    "kor": (59.0, 62.7, 49.4, 62.7),
    "krl": (20.8, 57.8, 89.1, 85.9),
    "lud": (93.4, 94.3, 89.2, 92.0),
    "non": (80.3, 88.5, 83.6, 88.5),
    "pol": (86.3, 74.4, 96.1, 95.6),
    "poma": (47.8, 74.1, 75.2, 76.3),
    "slk": (92.4, 71.1, 95.2, 95.7),
    "tur": (66.7, 79.4, 95.2, 92.9),
    "vep": (60.4, 59.2, 70.7, 68.8),
}
ALL_LARGE = sorted([*PUBLISHED, "evn", "heb", "hye", "kaz"])


def measure_system(system: str, language: str, preset: str) -> Result:
    stem = f"sigmorphon2022/{language}"
    split = Split(f"{language}_large", f"{stem}_large.train", f"{stem}.dev", preset)

    def measure() -> Result:
        model = load_model(system, split)
        scores = evaluate(read(f"{stem}.gold"), model=model, train=read(split.train))
        return scores.to_json() | measure_fit(system, split)

    return load_or_measure(f"table6/{split.label}-{system}", measure)


def print_table6(results: dict[str, dict[str, Result]], languages: list[str]) -> None:
    items, figures = [], []
    for language in languages:
        parts = [
            by_language[language]["partitions"]["features"] for by_language in results.values()
        ]
        items.append(parts[0]["count"])
        figures.append([*(part["accuracy"] for part in parts), *PUBLISHED[language]])
    figures.append([fmean(column) for column in zip(*figures, strict=True)])
    rows = zip([*languages, "mean"], [*items, None], figures, strict=True)
    print("The features partition:\n")
    print_table(
        ["language", "items", *results, *(f"{name} (published)" for name in PUBLISHED_SYSTEMS)],
        [[name, count, *(f"{figure:.1f}" for figure in row)] for name, count, row in rows],
    )


def print_totals(results: dict[str, dict[str, Result]]) -> None:
    rows = []
    for system, by_language in results.items():
        runs = by_language.values()
        accuracies = [compute_pooled_accuracy(runs, partition) for partition in (None, *PARTITIONS)]
        budgets = "; ".join(sorted({run["budget"] for run in runs})) or None
        rows.append([system, *accuracies, budgets, round(fmean(run["seconds"] for run in runs))])
    print("Over all test items:\n")
    print_table(["system", "overall", *PARTITIONS, "budget", "mean CPU seconds to fit"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser, ["affix", "retrograde", "lstm", "transformer"])
    parser.add_argument(
        "--languages",
        nargs="+",
        choices=[*ALL_LARGE, "all"],
        default=list(PUBLISHED),
        help="by default the table's 16; all: the 20 large training sets",
    )
    options = parser.parse_args()
    languages = ALL_LARGE if "all" in options.languages else options.languages
    results = {
        system: {
            language: measure_system(system, language, options.preset) for language in languages
        }
        for system in options.systems
    }
    if in_table := [language for language in languages if language in PUBLISHED]:
        print_table6(results, in_table)
    print_totals(results)


if __name__ == "__main__":
    main()
