"""Times every feature, through the command line and through Python, beside the peers.

python experiments/benchmark.py [--yoyodyne PYTHON] [--page docs/results.md] [SECTION...]

Run it on an idle machine. It needs `pymorphy3[fast]`, `pymorphy3-dicts-ru` and `simplemma`;
`--yoyodyne` names the Python of an environment that has yoyodyne. Fitted models and finished
measurements are kept, except those of the section `targets`, which is measured on every run.
`--page` writes the sections of `BLOCK_BY_SECTION` to their blocks. `russian.py`
describes the Russian model's data.
"""

import argparse
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median

from common import Result, copy_output_to_page, load_or_measure, print_table, read
from peers import (
    WORK,
    enable_bytecode_cache,
    measure_process,
    measure_pymorphy_process,
    run_yoyodyne,
)
from russian import export_dictionary
from speed_targets import REPEATS, load_warm, measure_rate, measure_targets
from workloads import SEGMORPH, fit_once, invent_nouns, load_model

import segmorph
from segmorph.core.tags import parse_tags
from segmorph.corpus import locate_file, read_corpus
from segmorph.evaluation import evaluate

GUESSED_FORM_COUNT = 2000
BLOCK_BY_SECTION = {"targets": "speed", "guesses": "guesses", "segment_level": "seen cells"}

Rows = Iterator[Sequence[object]]


def take_medians(measure: Callable[[], Result], repeats: int = REPEATS) -> Result:
    results = [measure() for _ in range(repeats)]
    return {name: median(result[name] for result in results) for name in results[0]}


def measure_command(name: str, *arguments: object, repeats: int = REPEATS) -> Result:
    measure = partial(measure_process, SEGMORPH, *arguments)
    return load_or_measure(f"benchmark/{name}", partial(take_medians, measure, repeats))


def format_process_row(label: str, result: Result) -> Sequence[object]:
    return [label, result["seconds"], round(result["megabytes"])]


def measure_yoyodyne(python: str, step: str) -> Result:
    fitted = load_or_measure("benchmark/fit-yoyodyne", partial(run_yoyodyne, python, "fit"))
    predict = partial(take_medians, partial(run_yoyodyne, python, "predict"))
    return fitted if step == "fit" else load_or_measure("benchmark/predict-yoyodyne", predict)


def measure_fits(peer: str | None) -> Rows:
    yield "Fit, whole process", "Seconds", "MB"
    for name in "hun_small", "hun_large", "ces-nouns-tenth", "ces-nouns", "russian":
        yield format_process_row(name, fit_once(name))
    yield format_process_row("hun_large, quick", fit_once("hun_large", "--set", "effort=0.25"))
    if peer:
        yield format_process_row("yoyodyne, hun_large", measure_yoyodyne(peer, "fit"))


def measure_commands(peer: str | None) -> Rows:
    czech, output = ("inflect", "--lang", "ces"), ("--output", WORK / "forms.tsv")
    results = {
        "--help": measure_command("help", "--help"),
        "inflect --lang ces žena": measure_command("known", *czech, "žena"),
        "inflect --lang ces lingebra": measure_command("word", *czech, "lingebra"),
        "pymorphy3, one word": take_medians(measure_pymorphy_process),
    }
    for count in 10_000, 100_000:
        if not (path := WORK / f"{count}.txt").exists():
            path.write_text("\n".join(invent_nouns("ces", count)) + "\n", encoding="utf-8")
        for jobs in 1, 2:
            options = "--input", path, "--paradigm", "N", "--jobs", jobs, *output
            result = measure_command(f"lemmas-{count}-{jobs}", *czech, *options, repeats=1)
            results[f"{count:,} Czech paradigms, --jobs {jobs}"] = result
    hungarian = "--model", fit_once("hun_large")["model"], "--lenient"
    requests = "--input", locate_file("sigmorphon2022/hun.test")
    results["hun.test"] = measure_command("scattered", "inflect", *hungarian, *requests, *output)
    if peer:
        results["yoyodyne, hun.test"] = measure_yoyodyne(peer, "predict")
    gold = "--gold", locate_file("ces-nouns/test.txt"), "--model", fit_once("ces-nouns")["model"]
    results["evaluate, ces-nouns"] = measure_command("evaluate", "evaluate", *gold)
    french = locate_file("morphynet/fra/fra.inflectional.v1.tsv")
    results["composability, French"] = measure_command("study", "composability", french, repeats=1)
    yield "Command, whole process", "Seconds", "MB"
    yield from map(format_process_row, results, results.values())


def measure_segment_level(_: str | None) -> Rows:
    def measure(language: str) -> Result:
        model = load_warm(f"{language}_large")
        rows = read(f"sigmorphon2022/{language}.dev", f"sigmorphon2023/{language}.trn")
        nouns = dict.fromkeys(row.lemma for row in rows if "N" in row.tags)
        lemmas = [lemma for lemma in nouns if not model.knows(lemma)][:200]
        rate = measure_rate(lambda: sum(map(len, model.paradigms(lemmas, "N"))))
        return {"nouns": len(lemmas), "rate": rate}

    yield "All seen cells of new nouns", "Nouns", "Forms a second"
    for language in "hun", "tur":
        medians = partial(take_medians, partial(measure, language))
        result = load_or_measure(f"benchmark/cells-{language}", medians)
        yield language, result["nouns"], round(result["rate"])


def measure_messages(_: str | None) -> Rows:
    def measure() -> Result:
        template = "{name:VOC}, máte {n} {n:ACC nová zpráva} z {town:GEN}."
        format_message = partial(load_warm("ces").format, template, name="Eva", town="Brno")
        return {"rate": measure_rate(lambda: len([format_message(n=n) for n in range(5000)]))}

    yield "Czech, in Python", "A second"
    result = load_or_measure("benchmark/messages", partial(take_medians, measure))
    yield "Messages with three fields", round(result["rate"])


def measure_accuracy(peer: str | None) -> Rows:
    def score_model(name: str, gold: Path, has_hints: bool, *options: str) -> Result:
        model, rows = load_model(name, *options), read_corpus(gold).examples
        if not has_hints:
            rows = [row._replace(tags=model.cell_of(row.tags)) for row in rows]
        requests = dict.fromkeys(segmorph.Request(row.lemma, row.tags) for row in rows)
        answers = model.answer(requests, lenient=True)
        stages = Counter(answer.alternatives[0].stage for answer in answers)
        shares = (f"{stage} {count / len(answers):.1%}" for stage, count in stages.most_common())
        return {
            "accuracy": evaluate(rows, model=model).to_json()["form_accuracy"],
            "stages": ", ".join(shares) if "--system" not in options else "",
        }

    yield "Model", "Accuracy", "Share of answers by stage"
    hungarian, czech = locate_file("sigmorphon2022/hun.gold"), locate_file("ces-nouns/test.txt")
    russian, systems = export_dictionary()[1], ((), ("--system", "affix"))
    for name, gold, has_hints, *options in (
        ("hun_large", hungarian, True),
        ("ces-nouns", czech, True),
        ("ces-nouns", czech, True, "--set", "without=cascade"),
        *(("russian", russian, hints, *system) for hints in (True, False) for system in systems),
    ):
        label = " ".join([name, *options[1:], *([] if has_hints else ["without gender"])])
        measure = partial(score_model, name, gold, has_hints, *options)
        result = load_or_measure(f"benchmark/accuracy-{label}", measure)
        yield label, result["accuracy"], result["stages"]
    if peer:
        yield "yoyodyne, hun_large", measure_yoyodyne(peer, "predict")["accuracy"], ""


def measure_guesses(_: str | None) -> Rows:
    def score_guesses(verify: bool) -> Result:
        model, held_out = load_model("russian"), read_corpus(export_dictionary()[1]).examples
        rows = random.Random(0).sample([row for row in held_out if row.form], GUESSED_FORM_COUNT)
        results = model.analyze_many([row.form for row in rows], verify=verify)
        requests = [segmorph.Request(*guess[:2]) for guesses in results for guess in guesses]
        answers, counts = iter(model.answer(requests, top=4, lenient=True)), Counter[str]()
        for row, guesses in zip(rows, results, strict=True):
            for rank, (guess, answer) in enumerate(zip(guesses, answers, strict=False)):
                inflects_back = row.form in [candidate.form for candidate in answer.alternatives]
                counts["lemma"] += not rank and guess.lemma == row.lemma
                counts["recall"] += (guess.lemma, parse_tags(guess.tags)) == (row.lemma, row.tags)
                counts["first"] += not rank and inflects_back
                counts["all"] += inflects_back
        totals = dict.fromkeys(counts, len(rows)) | {"all": len(requests)}
        return {name: 100 * count / totals[name] for name, count in counts.items()}

    yield (
        "Held-out Russian nouns, %",
        *("First lemma right", "Right analysis present", "First inflects back", "Of all analyses"),
    )
    for verify in True, False:
        result = load_or_measure(f"benchmark/guesses-{verify}", partial(score_guesses, verify))
        yield f"`verify={verify}`", *result.values()


SECTIONS = {
    "targets": lambda _: measure_targets(),
    "guesses": measure_guesses,
    "fits": measure_fits,
    "commands": measure_commands,
    "segment_level": measure_segment_level,
    "messages": measure_messages,
    "accuracy": measure_accuracy,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"some of {', '.join(SECTIONS)}")
    parser.add_argument("--yoyodyne", metavar="PYTHON")
    parser.add_argument("--page", type=Path, help="the page that has the blocks to write")
    arguments = parser.parse_args()
    WORK.mkdir(parents=True, exist_ok=True)
    enable_bytecode_cache()
    for section in arguments.sections or SECTIONS:
        headings, *rows = SECTIONS[section](arguments.yoyodyne)
        block = BLOCK_BY_SECTION.get(section, "")
        with copy_output_to_page(arguments.page if block else None, block):
            print_table([*map(str, headings)], rows)
