"""The default system on the SIGMORPHON shared tasks, trained on each training file alone.

python experiments/sigmorphon.py [--sets large small 2023 classifier ablation seeds] [--split dev]
    [--jobs N] [--device cuda] [--cluster ADDRESS] [--page docs/results.md]

Finished languages are kept, so the sweep resumes. A Dask cluster's workers need segmorph only:
they are sent the data, and their results are stored here.
"""

import argparse
import time
from collections.abc import Iterable
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from common import (
    Result,
    compute_pooled_accuracy,
    copy_output_to_page,
    load_result,
    print_table,
    read,
    store,
)
from sigmorphon_published import ALL_ITEMS, BY_LANGUAGE, SYSTEMS
from table6 import ALL_LARGE, PUBLISHED

import segmorph
from segmorph.core.examples import Example
from segmorph.evaluation import evaluate
from segmorph.workers import open_pool

SMALL_ONLY = "bra ckt gml goh guj hsb hsi itl ket mag nds sjo slp"
SETS_OF_2023 = "deu eng fin fra heb heb_unvoc hun hye ita jap kat rus spa tur"
LANGUAGES = {
    "large": ALL_LARGE,
    "small": sorted([*ALL_LARGE, *SMALL_ONLY.split()]),
    "2023": SETS_OF_2023.split(),
}
ABLATED = ["ara", "hun", "pol", "tur"]  # small sets: templatic, agglutinative twice, fusional
# A tenth of the sweep, in which each size and both of the classifier's policies occur.
SAMPLE = "large-hun large-tur 2023-deu 2023-fin small-got small-kat small-pol"
STEPS = ["composition", "order", "transducer", "ranker"]
PARTITIONS = ["both", "lemma", "features", "neither"]


class Job(NamedTuple):
    """A run with its data. It refers to no other script, since workers may have none."""

    name: str
    rows: list[Example]
    gold: list[Example]
    without: list[str]
    device: str
    seed: int

    def measure(self) -> tuple[str, Result]:
        started, settings = time.process_time(), {"without": self.without}
        model = segmorph.fit(self.rows, settings=settings, device=self.device, seed=self.seed)
        seconds = time.process_time() - started
        scores = evaluate(self.gold, model=model, train=self.rows)
        result = scores.to_json() | {"seconds": seconds, "device": self.device}
        model.system.classifiers.policies.clear()
        ranked = evaluate(self.gold, model=model, train=self.rows).to_json()
        return self.name, result | {"without_classifier": ranked["form_accuracy"]}


class Run(NamedTuple):
    size: str
    language: str
    split: str
    without: str = ""
    seed: int = 0

    @property
    def name(self) -> str:
        return f"sigmorphon/{'-'.join(map(str, filter(None, self)))}"

    def job(self, device: str) -> Job:
        if self.size == "2023":
            stem, train, test = f"sigmorphon2023/{self.language}", ".trn", ".tst"
        else:
            stem, train, test = f"sigmorphon2022/{self.language}", f"_{self.size}.train", ".gold"
        rows, gold = read(stem + train), read(stem + (test if self.split == "test" else ".dev"))
        return Job(self.name, rows, gold, self.without.split(), device, self.seed)


def sweep(runs: Iterable[Run], jobs: int, cluster: str | None, device: str) -> None:
    if missing := [run for run in dict.fromkeys(runs) if load_result(run.name) is None]:
        with open_pool(lambda: Job.measure, jobs, cluster) as pool:
            for name, result in pool.map_unordered(run.job(device) for run in missing):
                store(name, result)


def runs_of(name: str, split: str) -> list[Run]:
    if name == "ablation":
        return [Run("small", code, split, step) for step in ["", *STEPS] for code in ABLATED]
    if name == "classifier":
        return [Run(*pair.split("-"), split) for pair in SAMPLE.split()]
    if name == "seeds":
        return [Run("small", "hun", split, seed=seed) for seed in range(3)]
    return [Run(name, language, split) for language in LANGUAGES[name]]


def unseen_tagsets(results: list[Result]) -> float | None:
    parts = [result["partitions"][name] for result in results for name in ("lemma", "neither")]
    return compute_pooled_accuracy(
        {"form_accuracy": p["accuracy"], "forms": p["count"]} for p in parts
    )


def figures(results: list[Result]) -> list[float | None]:
    partitions = (compute_pooled_accuracy(results, partition) for partition in PARTITIONS)
    return [compute_pooled_accuracy(results), *partitions, unseen_tagsets(results)]


def report(name: str, split: str) -> None:
    results = {run: load_result(run.name) for run in runs_of(name, split)}
    headings = ["Overall", *PARTITIONS, "Unseen tagsets"]
    if name == "ablation":
        by_step = {
            step: [r for run, r in results.items() if run.without == step] for step in ["", *STEPS]
        }
        print_table(
            ["Without", *headings], [[k or "nothing", *figures(v)] for k, v in by_step.items()]
        )
    elif name == "classifier":
        rows = [
            [f"{run.language}, {run.size}", result["form_accuracy"], result["without_classifier"]]
            for run, result in results.items()
        ]
        print_table(["Set", "Accuracy, %", "Without the classifier"], rows)
    elif name == "seeds":
        print_table(["Seed", *headings], [[run.seed, *figures([r])] for run, r in results.items()])
    elif name == "2023":
        rows = [
            [run.language, r["form_accuracy"], round(r["seconds"])] for run, r in results.items()
        ]
        average = mean(result["form_accuracy"] for result in results.values())
        print_table(["Language", "Accuracy", "CPU seconds"], [*rows, ["mean", average, None]])
    else:
        rows = [[run.language, *figures([r]), round(r["seconds"])] for run, r in results.items()]
        rows.append(["all items", *figures(list(results.values())), None])
        headings = ["Language", *headings, "CPU seconds"]
        if split == "test":
            headings += [f"{system}, published" for system in SYSTEMS]
            theirs = BY_LANGUAGE[name] | {"all items": ALL_ITEMS[name]}
            rows = [[*row, *map(str, theirs[row[0]])] for row in rows]
        print_table(headings, rows)
    if name == "large":
        subset = (
            compute_pooled_accuracy([r], "features")
            for run, r in results.items()
            if run.language in PUBLISHED
        )
        print(f"Unseen lemmas, mean of table 6's languages: {mean(filter(None, subset)):.2f}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    sets = [*LANGUAGES, "classifier", "ablation", "seeds"]
    parser.add_argument("--sets", nargs="+", choices=sets, default=sets)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument(
        "--cluster", metavar="ADDRESS", help="of a Dask scheduler; overrides --jobs"
    )
    parser.add_argument("--page", type=Path, help="whose tables to rewrite: docs/results.md")
    options = parser.parse_args()
    runs = [run for name in options.sets for run in runs_of(name, options.split)]
    try:
        sweep(runs, options.jobs, options.cluster, options.device)
    except segmorph.SegmorphError as error:
        parser.exit(1, f"error: {error}\n")
    for name in options.sets:
        print(f"{name}, {options.split}:\n")
        page = None if name == "seeds" else options.page
        with copy_output_to_page(page, f"sigmorphon {name}"):
            report(name, options.split)


if __name__ == "__main__":
    main()
