"""The peers of the benchmark, pymorphy3 and yoyodyne, and how any command is timed."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from common import RESULTS, Result

from segmorph.corpus import locate_file

WORK = RESULTS / "benchmark"
# A quarter of yoyodyne's default hidden size, which makes it several times faster.
EMBEDDING, HIDDEN, EPOCHS = 64, 128, 15
_PARTS = ("_large.train", ".dev", ".gold")
# A small process starts the command, since Linux counts a parent's memory towards its child's peak.
_TIMER_PROGRAM = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def enable_bytecode_cache() -> None:
    """Let child processes cache bytecode, as an installed package has it and a checkout may not."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def measure_process(*command: object) -> Result:
    """Return the seconds and peak memory of a command; of its largest process, if it has many."""
    arguments = [sys.executable, "-c", _TIMER_PROGRAM, *map(str, command)]
    completed = subprocess.run(arguments, capture_output=True, text=True, check=False)
    if completed.returncode:
        raise RuntimeError(completed.stderr[-2000:])
    seconds, kilobytes = map(float, completed.stdout.split())
    return {"seconds": seconds, "megabytes": kilobytes / 1024}


def count_pymorphy_forms(analyzer, lemmas: Sequence[str]) -> int:
    """Inflect each lemma by its first parse as a noun, and return the number of forms."""
    form_count = 0
    for lemma in lemmas:
        parses = analyzer.parse(lemma)
        noun = next((parse for parse in parses if "NOUN" in parse.tag), parses[0])
        form_count += len([parse.word for parse in noun.lexeme])
    return form_count


def measure_pymorphy_process() -> Result:
    program = "import pymorphy3; print(pymorphy3.MorphAnalyzer().parse('лингебра')[0].lexeme)"
    return measure_process(sys.executable, "-c", program)


def run_yoyodyne(python: str, step: str) -> Result:
    """Time `fit` or `predict` of the pointer-generator LSTM on Hungarian, on one thread."""
    directory = WORK / "yoyodyne"
    directory.mkdir(parents=True, exist_ok=True)
    train, dev, gold = (locate_file(f"sigmorphon2022/hun{part}") for part in _PARTS)
    sizes = {"embedding_size": EMBEDDING, "hidden_size": HIDDEN}
    encoder = {"class_path": "yoyodyne.models.modules.LSTMEncoder", "init_args": sizes}
    config = {
        "seed_everything": 0,
        "trainer": {
            "accelerator": "cpu",
            "max_epochs": EPOCHS,
            "check_val_every_n_epoch": EPOCHS,
            "enable_progress_bar": False,
            "logger": {"class_path": "lightning.pytorch.loggers.CSVLogger"},
        },
        "checkpoint": {
            "dirpath": str(directory),
            "filename": "last",
            "enable_version_counter": False,
        },
        "model": {
            "class_path": "yoyodyne.models.PointerGeneratorLSTMModel",
            "init_args": {
                "source_encoder": encoder,
                "features_encoder": encoder,
                "embedding_size": EMBEDDING,
                "decoder_hidden_size": HIDDEN,
            },
        },
        "data": {"model_dir": str(directory), "features_col": 3}
        | ({"train": str(train), "val": str(dev)} if step == "fit" else {"predict": str(gold)}),
        "prediction": {"path": str(directory / "predicted.txt")},
    }
    (path := directory / f"{step}.yaml").write_text(json.dumps(config))
    saved = ["--ckpt_path", directory / "last.ckpt"] if step == "predict" else []
    program = "from yoyodyne.cli.main import main; main()"
    offline = ["env", "OMP_NUM_THREADS=1", "WANDB_MODE=disabled"]
    result = measure_process(*offline, python, "-c", program, step, "--config", path, *saved)
    return result | (
        {"accuracy": _compute_accuracy(directory / "predicted.txt", gold)} if saved else {}
    )


def _compute_accuracy(predicted: Path, gold: Path) -> float:
    forms = [line.split("\t")[1] for line in gold.read_text(encoding="utf-8").splitlines()]
    pairs = zip(predicted.read_text(encoding="utf-8").splitlines(), forms, strict=True)
    return 100 * sum(prediction == form for prediction, form in pairs) / len(forms)
