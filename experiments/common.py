"""What the experiment scripts share: data sets, the split, stored results and Markdown tables."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from io import StringIO
from pathlib import Path
from typing import Any

import numpy as np

import segmorph
from segmorph.core.examples import Example, get_lemma_bucket
from segmorph.core.files import write_atomically
from segmorph.corpus import locate_file, read_corpus

REPOSITORY = Path(__file__).resolve().parent.parent


def compute_code_version(repository: Path) -> str:
    """Return a digest of the files that determine a result: code, experiments and bundled data."""
    digest = hashlib.sha256()
    for pattern in ("segmorph/**/*.py", "data/**/*", "experiments/*.*", "experiments/*/*.tsv"):
        for path in sorted(filter(Path.is_file, repository.glob(pattern))):
            digest.update(path.relative_to(repository).as_posix().encode() + path.read_bytes())
    return digest.hexdigest()[:12]


# Each version of the code has its own results, so a rerun never prints those of other code.
# SEGMORPH_RESULTS names another directory, to print or resume an earlier run on purpose.
RESULTS = Path(
    os.environ.get("SEGMORPH_RESULTS")
    or REPOSITORY / "experiments" / "results" / compute_code_version(REPOSITORY)
)

BINS = 10

Result = dict[str, Any]


def read(*names: str) -> list[Example]:
    """The rows of public data sets, named as in SEGMORPH_DATA: ``sigmorphon2022/hun.gold``."""
    return read_corpus(*map(locate_file, names)).examples


def split_by_lemma(examples: Iterable[Example]) -> tuple[list[Example], list[Example]]:
    """Training and test rows, about 90 to 10, with no lemma in both."""
    train: list[Example] = []
    test: list[Example] = []
    for example in examples:
        (train if get_lemma_bucket(example.lemma) else test).append(example)
    return train, test


def load_result(name: str) -> Result | None:
    """Return the result stored as ``NAME.json`` for this version of the code, if any."""
    path = _get_result_path(name)
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else None


def store(name: str, result: Result) -> Result:
    """Store `result`, and return it as it will be loaded."""
    text = json.dumps(result, ensure_ascii=False, indent=2)
    with write_atomically(_get_result_path(name)) as temporary_path:
        temporary_path.write_text(text + "\n", encoding="utf-8")
    return json.loads(text)


def _get_result_path(name: str) -> Path:
    return RESULTS / f"{name}.json"


def load_or_measure(name: str, measure: Callable[[], Result]) -> Result:
    """Return the stored result, after measuring it if there is none, so that a script resumes."""
    result = load_result(name)
    return store(name, measure()) if result is None else result


def compute_pooled_accuracy(
    results: Iterable[Result], partition: str | None = None
) -> float | None:
    """Form accuracy over the items of stored `Scores.to_json()`, or of one of their partitions."""
    parts = [
        result["partitions"][partition]
        if partition
        else {"accuracy": result["form_accuracy"], "count": result["forms"]}
        for result in results
    ]
    count: int = sum(part["count"] for part in parts)
    weighted: float = sum(part["accuracy"] * part["count"] for part in parts if part["count"])
    return weighted / count if count else None


def compute_calibration_error(model: segmorph.Inflector, gold: list[Example]) -> float:
    """The expected calibration error of the first answer, in bins of equal width."""
    forms: dict[segmorph.Request, list[str]] = {}
    for example in gold:
        if example.form:
            forms.setdefault(segmorph.Request(example.lemma, example.tags), []).append(example.form)
    answers = model.answer(forms, lenient=True)
    probabilities = np.array([answer.probability for answer in answers])
    is_correct = np.array(
        [answer.form in expected for answer, expected in zip(answers, forms.values(), strict=True)]
    )
    bins = np.minimum(probabilities * BINS, BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, probabilities - is_correct)).sum() / len(answers))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, with floats to two decimals and None as a dash."""
    for row in [headings, ["---"] * len(headings), *rows]:
        print(f"| {' | '.join(map(_format_cell, row))} |")
    print()


def replace_in_page(page: Path, name: str, text: str) -> None:
    """Put the text between the page's comments ``<!-- NAME -->`` and ``<!-- end -->``."""
    before, start, rest = page.read_text(encoding="utf-8").partition(f"<!-- {name} -->")
    _, end, after = rest.partition("<!-- end -->")
    if not end:
        raise SystemExit(f"{page} has no <!-- {name} --> ... <!-- end --> block")
    with write_atomically(page) as temporary_path:
        temporary_path.write_text(f"{before}{start}\n\n{text}{end}{after}", encoding="utf-8")


@contextmanager
def copy_output_to_page(page: Path | None, name: str) -> Iterator[None]:
    """Print what the block prints, and put it in the block `name` of `page`, if there is one."""
    with redirect_stdout(output := StringIO()):
        yield
    print(output.getvalue(), end="")
    if page:
        replace_in_page(page, name, output.getvalue())


def _format_cell(value: object) -> str:
    if value is None:
        return "–"
    return f"{value:.2f}" if isinstance(value, float) else str(value).replace("|", r"\|")
