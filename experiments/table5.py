"""Table 5 of Sourada et al. (2024): Czech nouns, on a lemma-disjoint test and on neologisms.

The paper's own MorfFlex splits are 70 times the size of ces-nouns, and for non-commercial use.
"""

import argparse
from functools import cache

from common import Result, load_or_measure, print_table, read
from models import Split, add_options, load_model, measure_fit

from segmorph.evaluation import Scores, evaluate, oracle, vote
from segmorph.evaluation.comparison import MIN_VOTERS

NEOLOGISMS = "czech-oov/test_oov_data.txt"
SPLITS = {
    "ces-nouns": ("ces-nouns/train.txt", "ces-nouns/dev.txt", "ces-nouns/test.txt"),
    "morfflex": ("czech-oov/train_data.txt", "czech-oov/dev_data.txt", "czech-oov/test_data.txt"),
}
# As printed in the paper, all trained on MorfFlex: forms and paradigms, of its test and neologisms.
PUBLISHED = {
    "copy": (22.59, 1.48, 13.13, 0),
    "sklonuj.cz": (88.88, 74.43, 86.22, 55),
    "SIG nonneur": (94.78, 88.15, 89.49, 71),
    "SIG trm": (95.47, 87.29, 87.53, 63),
    "SIG trm-tune": (96.17, 90.15, 86.51, 55),
    "Retro": (94.85, 88.64, 89.34, 71),
    "LSTM": (96.16, 89.80, 86.95, 58),
    "TRM": (96.18, 90.44, 87.24, 61),
    "Ensemble": (96.35, 90.70, 90.43, 64),
}
MEASURES = ["test forms", "test paradigms", "neologism forms", "neologism paradigms"]


@cache
def score_system(system: str, split: Split, gold: str) -> Scores:
    return evaluate(read(gold), model=load_model(system, split))


def collect_figures(name: str, systems: list[str], split: Split, golds: list[str]) -> list[float]:
    """The figures of one system, or of the "ensemble" or the "oracle" of several."""
    combine = oracle if name == "oracle" else vote

    def measure() -> Result:
        scores_by_gold = {
            gold: [score_system(system, split, gold) for system in systems] for gold in golds
        }
        return {
            gold: combine(gold_scores).to_json() for gold, gold_scores in scores_by_gold.items()
        }

    result = load_or_measure(
        f"table5/{split.label}-{'-'.join(dict.fromkeys([name, *systems]))}", measure
    )
    return [result[gold][key] for gold in golds for key in ("form_accuracy", "paradigm_accuracy")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser, ["copy", "affix", "retrograde", "lstm", "transformer"])
    parser.add_argument("--data", choices=SPLITS, default="ces-nouns")
    options = parser.parse_args()
    train, dev, test = SPLITS[options.data]
    split, golds = Split(options.data, train, dev, options.preset), [test, NEOLOGISMS]

    rows = []
    for system in options.systems:
        fit = measure_fit(system, split)
        figures = collect_figures(system, [system], split, golds)
        rows.append([system, *figures, fit["budget"] or None, round(fit["seconds"])])
    voters = sorted(set(options.systems) - {"copy"})
    if len(voters) >= MIN_VOTERS:
        for name in ("ensemble", "oracle"):
            rows.append([name, *collect_figures(name, voters, split, golds), None, None])

    print(f"Measured, trained on {options.data}:\n")
    print_table(["system", *MEASURES, "budget", "CPU seconds to fit"], rows)
    print("Published, trained on MorfFlex:\n")
    print_table(["system", *MEASURES], [[name, *figures] for name, figures in PUBLISHED.items()])


if __name__ == "__main__":
    main()
