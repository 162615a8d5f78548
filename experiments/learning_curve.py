"""Figure 1 of Sourada et al. 2024: accuracy on Czech nouns against the number of training lemmas.

The paper draws it for the retrograde model on its dev set, and so does this unless told otherwise.
"""

import argparse
from functools import partial

from common import RESULTS, Result, load_or_measure, print_table, read

from segmorph.core.examples import Example
from segmorph.core.files import write_atomically
from segmorph.evaluation import learning_curve
from segmorph.inflector.systems import SYSTEMS
from segmorph.reports import plots

SPLITS = {
    "ces-nouns": ("ces-nouns/train.txt", "ces-nouns/dev.txt"),
    "morfflex": ("czech-oov/train_data.txt", "czech-oov/dev_data.txt"),
}


def list_sizes(lemmas: int) -> list[int]:
    """25, 100, 400 and so on, and then all of them."""
    return [25 * 4**step for step in range(10) if 25 * 4**step < lemmas] + [lemmas]


def measure(train: list[Example], dev: list[Example], system: str, size: int) -> Result:
    return learning_curve(train, dev, [size], system=system)[size].to_json()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=["retrograde"])
    parser.add_argument("--data", choices=SPLITS, default="ces-nouns")
    options = parser.parse_args()
    train, dev = map(read, SPLITS[options.data])
    sizes = list_sizes(len({row.lemma for row in train}))

    curves: dict[str, list[float]] = {}
    for system in options.systems:
        results = [
            load_or_measure(
                f"curve-{options.data}-{system}-{size}", partial(measure, train, dev, system, size)
            )
            for size in sizes
        ]
        curves[f"{system}, forms"] = [result["form_accuracy"] for result in results]
        curves[f"{system}, paradigms"] = [result["paradigm_accuracy"] for result in results]

    print_table(["Training lemmas", *curves], zip(sizes, *curves.values(), strict=True))
    figure = RESULTS / f"curve-{options.data}.svg"
    with write_atomically(figure) as temporary_path:
        svg = plots.draw_curves(sizes, curves, x="training lemmas", y="accuracy, %")
        temporary_path.write_text(svg, encoding="utf-8")
    print(f"The plot is in {figure}")


if __name__ == "__main__":
    main()
