"""Everything that needs a GPU: the CUDA tests, then fitting and answering beside the same CPU.

python experiments/gpu.py [--skip-tests]
"""

import subprocess
import sys
import time
from collections.abc import Callable, Sized
from pathlib import Path

from common import REPOSITORY, print_table, read

import segmorph
from segmorph.core.system import Word
from segmorph.evaluation import evaluate
from segmorph.method.glue.actions import Source
from segmorph.method.pipeline import SegmentSystem

GLUED_FORMS = {"cuda": 400_000, "cpu": 20_000}
CELL_COUNT = 40
CUDA_TEST_FILES = ["baselines", "contract", "segment_classifier", "segment_steps"]


def measure_rate(run: Callable[[], Sized], forms_per_item: int = 1) -> str:
    """Return the forms a second of the second run, since the first loads kernels."""
    run()
    started = time.perf_counter()
    form_count = forms_per_item * len(run())
    return f"{form_count / (time.perf_counter() - started):,.0f}"


def measure_device(device: str) -> list[object]:
    rows = read("sigmorphon2022/hun_large.train")
    started = time.perf_counter()
    model = segmorph.fit(rows, device=device)
    fit_seconds = time.perf_counter() - started
    accuracy = evaluate(read("sigmorphon2022/hun.dev"), model=model).to_json()["form_accuracy"]

    system = SegmentSystem.from_state_dict(model.system.to_state_dict())
    system.device = device
    classifier = system.components.get_classifier("N")
    cells = list(classifier.slots)[:CELL_COUNT]
    lemmas = [first + row.lemma for first in "bk" for row in rows]
    sources = [Source(lemma, None, cell) for lemma in lemmas for cell in cells]
    words = [*map(Word, lemmas)]
    return [
        device,
        fit_seconds,
        accuracy,
        measure_rate(lambda: system.components.transducer.glue(sources[: GLUED_FORMS[device]])),
        measure_rate(
            lambda: classifier.write_tables(classifier.classify(words, cells)), len(cells)
        ),
    ]


if __name__ == "__main__":
    status = 0
    if "--skip-tests" not in sys.argv:
        paths = [Path(REPOSITORY, "tests", f"test_{name}.py") for name in CUDA_TEST_FILES]
        status = subprocess.call([sys.executable, "-m", "pytest", "-q", "-k", "cuda", *paths])
    headings = ["Fit, seconds", "Dev accuracy", "Glued forms a second", "Classified forms a second"]
    print_table(["Device", *headings], map(measure_device, GLUED_FORMS))
    sys.exit(status)
