"""The default system and the counting baselines on held-out lemmas of MorphyNet's 13 languages.

python experiments/morphynet.py [LANGUAGE...] [--split dev] [--systems NAME...] [--jobs N]
    [--device cuda] [--page docs/results.md]

A lemma is in the test split if the SHA-1 of its lowercase UTF-8 divides by 10, and in the dev split
if the remainder is 1. No model has a word list. Each language has its own process, for its memory.
"""

import argparse
import random
import resource
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import NamedTuple

from common import (
    Result,
    compute_calibration_error,
    copy_output_to_page,
    load_result,
    print_table,
    store,
)

import segmorph
from segmorph.core.examples import Example, get_lemma_bucket
from segmorph.corpus import locate_file, read_corpus
from segmorph.corpus.public.catalogue import find_sources
from segmorph.evaluation import evaluate

LANGUAGES = [
    "cat",
    "ces",
    "deu",
    "eng",
    "fin",
    "fra",
    "hun",
    "ita",
    "mon",
    "por",
    "rus",
    "spa",
    "swe",
]
SYSTEMS = ["segment", "affix", "retrograde"]
MAX_REQUESTS, MAX_TIMED_NOUNS = 20_000, 2000


class Run(NamedTuple):
    language: str
    system: str
    split: str
    device: str

    @property
    def name(self) -> str:
        return f"morphynet/{'-'.join(self)}"


def split_rows(language: str, split: str) -> tuple[list[Example], list[Example]]:
    [source] = find_sources("morphynet", language)
    paths = [locate_file(file.path) for file in source.files if file.trains]
    rows, get_bucket = read_corpus(*paths, published=True).examples, cache(get_lemma_bucket)
    held_out_bucket = 0 if split == "test" else 1
    train = [row for row in rows if get_bucket(row.lemma) > held_out_bucket]
    return train, [row for row in rows if get_bucket(row.lemma) == held_out_bucket]


def measure_language(runs: list[Run]) -> None:
    """Measure the runs of one language that have no stored result, reading its data once."""
    if missing := [run for run in runs if load_result(run.name) is None]:
        train, held_out = split_rows(runs[0].language, runs[0].split)
        for run in missing:
            store(run.name, measure_run(run, train, held_out))


def measure_run(run: Run, train: list[Example], held_out: list[Example]) -> Result:
    started = time.process_time()
    model = segmorph.fit(train, system=run.system, device=run.device)
    result: Result = {
        "rows": len(train),
        "seconds": time.process_time() - started,
        "megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
    }
    requests = list(dict.fromkeys((row.lemma, row.tags) for row in held_out))
    sample = set(random.Random(0).sample(requests, min(MAX_REQUESTS, len(requests))))
    gold = [row for row in held_out if (row.lemma, row.tags) in sample]
    result["accuracy"] = evaluate(gold, model=model).to_json()["form_accuracy"]
    if run.system == "segment":
        answers = model.answer([segmorph.Request(*request) for request in sample], lenient=True)
        stages = Counter(answer.alternatives[0].stage for answer in answers if not answer.error)
        nouns = list(dict.fromkeys(row.lemma for row in held_out if "N" in row.tags))
        model.paradigms(nouns[-20:], "N")
        started = time.process_time()
        form_count = sum(map(len, model.paradigms(nouns[:-20][:MAX_TIMED_NOUNS], "N")))
        result |= {
            "rate": form_count / (time.process_time() - started),
            "calibration_error": compute_calibration_error(model, gold),
            "stages": {stage: 100 * count / len(answers) for stage, count in stages.items()},
        }
    return result


def print_results(languages: list[str], systems: list[str], split: str, device: str) -> None:
    rows = []
    for language in languages:
        results = [
            load_result(Run(language, system, split, device).name) or {} for system in systems
        ]
        default = results[0]
        rows.append(
            [
                language,
                f"{default['rows']:,}",
                *(result["accuracy"] for result in results),
                round(default["stages"].get("classifier", 0)),
                f"{default['calibration_error']:.3f}",
                round(default["seconds"]),
                f"{default['megabytes']:,.0f}",
                f"{round(default['rate'], -2):,.0f}",
            ]
        )
    details = ["By the classifier, %", "Calibration error", "Fit, CPU seconds", "Peak MB"]
    headings = ["Language", "Training rows", *(f"`{system}`" for system in systems), *details]
    print_table([*headings, "Noun forms a second"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="*", default=LANGUAGES)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--systems", nargs="+", default=SYSTEMS, help="the first must be segment")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--page", type=Path)
    options = parser.parse_args()
    runs = [
        [Run(language, system, options.split, options.device) for system in options.systems]
        for language in options.languages
    ]
    with ProcessPoolExecutor(options.jobs, max_tasks_per_child=1) as pool:
        list(pool.map(measure_language, runs))
    with copy_output_to_page(options.page, "morphynet"):
        print_results(options.languages, options.systems, options.split, options.device)
