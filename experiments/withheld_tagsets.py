"""Does composability predict accuracy on withheld tagsets? One fit per SIGMORPHON 2022 language."""

import argparse
from pathlib import Path

from common import RESULTS, Result, load_or_measure, print_table, read
from matplotlib import rc_context
from matplotlib.figure import Figure
from scipy.stats import spearmanr
from table6 import ALL_LARGE

from segmorph.composability import study
from segmorph.reports.composability.as_json import study_to_json

LANGUAGES = [code for code in ALL_LARGE if code != "khk"]  # where no tagset can be withheld
PREDICTORS = {
    "composability": "composability of the data set's tagsets, %",
    "reach": "withheld forms whose segments the kept tagsets have, %",
}


def measure_language(language: str, effort: float) -> Result:
    def measure() -> Result:
        rows = read(f"sigmorphon2022/{language}_large.train")
        result = study(rows, withhold=True, device="cpu", settings={"effort": effort})
        report = study_to_json(language, result)
        return {"composability": report["composability"], "withheld": report["withheld"]}

    stored = load_or_measure(f"withheld/{language}-{effort:g}", measure)
    withheld = stored["withheld"]
    return {**stored, "reach": withheld["form_composability"], **withheld["forms"]}


def save_plot(results: dict[str, Result], path: Path) -> None:
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "segmorph", "font.size": 9}):
        figure = Figure(figsize=(10, 4.6), layout="constrained")
        panels = figure.subplots(1, 2, sharey=True)
        for axes, (key, label) in zip(panels, PREDICTORS.items(), strict=True):
            axes.axline((0, 0), slope=1, color="#c9ced6", linewidth=1)
            points = {code: (result[key], result["accuracy"]) for code, result in results.items()}
            left = min(x for x, _ in points.values()) - 5
            min_gap = (105 - left) / 12
            for language, (x, y) in points.items():
                is_crowded = any(0 < u - x < min_gap and abs(v - y) < 2 for u, v in points.values())
                shift, align = ((-4, -3), "right") if is_crowded else ((4, -3), "left")
                axes.plot(x, y, "o", color="#4477aa", markersize=4)
                axes.annotate(language, (x, y), shift, textcoords="offset points", ha=align)
            axes.set(xlabel=label, xlim=(left, 105), ylim=(-3, 103))
            axes.spines[["top", "right"]].set_visible(False)
        panels[0].set_ylabel("withheld forms right, %")
        figure.savefig(path, metadata={"Date": None})


def print_results(results: dict[str, Result]) -> None:
    kinds = ("composable_forms", "other_forms")
    print_table(
        ["", "Composability", "Tagsets", "Forms", "Compose", "Right", "If they compose", "If not"],
        (
            [
                *(
                    language,
                    result["composability"],
                    len(result["withheld"]["tagsets"]),
                    result["count"],
                ),
                *(result["reach"], result["accuracy"]),
                *(result["withheld"][kind]["accuracy"] for kind in kinds),
            ]
            for language, result in results.items()
        ),
    )
    for kind in kinds:
        parts = [result["withheld"][kind] for result in results.values()]
        count = sum(part["count"] for part in parts)
        correct = sum(part["accuracy"] * part["count"] for part in parts if part["count"])
        print(f"{kind}: {correct / count:.2f}% of {count:,} right")
    accuracies = [result["accuracy"] for result in results.values()]
    for key, label in PREDICTORS.items():
        test = spearmanr([result[key] for result in results.values()], accuracies)
        print(f"Spearman's rho with {label}: {test.statistic:.2f} (p = {test.pvalue:.4f})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=LANGUAGES)
    parser.add_argument("--effort", type=float, default=0.15)
    parser.add_argument("--plot", type=Path, default=RESULTS / "withheld-tagsets.svg")
    arguments = parser.parse_args()
    results = {
        language: measure_language(language, arguments.effort) for language in arguments.languages
    }
    print_results(results)
    save_plot(results, arguments.plot)


if __name__ == "__main__":
    main()
