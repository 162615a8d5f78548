"""Measure the file readers at their limits: refusal time, and time for ten times the input.

    python experiments/limits.py

Each measurement is the CPU time of reading alone, in a process whose address space is 1 GB.
"""

import gc
import logging
import multiprocessing
import resource
import tempfile
import time
import zipfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from segmorph import DataError
from segmorph.corpus import ReadOptions, read_corpus
from segmorph.corpus.requests import read_requests
from segmorph.corpus.running_text import read_tokens
from segmorph.corpus.table import open_table

Reader = Callable[[Path], object]
Writer = Callable[[Path, int], Path]


def consume_requests(path: Path) -> int:
    return sum(1 for _ in read_requests(open_table(path, ReadOptions()), ReadOptions()))


def consume_tokens(path: Path) -> int:
    return sum(len(chunk.forms) for chunk in read_tokens(path, "utf-8", 5000))


def make_text_writer(make_text: Callable[[int], str]) -> Writer:
    def write_text(directory: Path, size: int) -> Path:
        (path := directory / "input.txt").write_text(make_text(size), "utf-8")
        return path

    return write_text


def write_workbook(directory: Path, row_count: int, stray_cell: str = "") -> Path:
    import openpyxl

    book = openpyxl.Workbook()
    book.active.append(["lemma", "N;SG", "N;PL"])
    for index in range(row_count):
        book.active.append([f"a{index}", f"a{index}", f"a{index}s"])
    if stray_cell:
        book.active[stray_cell] = "x"
    book.save(path := directory / "input.xlsx")
    return path


def write_oversized_workbook(directory: Path, _: int) -> Path:
    path = write_workbook(directory, 2)
    with (
        zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/padding.xml", "w") as member,
    ):
        for _ in range(520):
            member.write(bytes(1 << 20))
    return path


def make_rows(template: str, header: str = "") -> Writer:
    return make_text_writer(lambda size: header + "".join(map(template.format, range(size))))


def make_columns(size: int) -> str:
    return "lemma," + ",".join(f"N;X{i}" for i in range(size)) + ("\nev" + ",evs" * size) * 3


def make_transposed(size: int) -> str:
    rows = [("cell", ""), ("N;SG", ""), ("N;PL", "s")]
    return "\n".join(",".join([tag, *(f"aa{i}{end}" for i in range(size))]) for tag, end in rows)


SINGLE_CASES: dict[str, tuple[Writer, Reader]] = {
    "a table's line of 50 MB": (make_text_writer(lambda _: "a" * 50_000_000), read_corpus),
    "running text's line of 120 MB": (
        make_text_writer(lambda _: "a " * 60_000_000),
        consume_tokens,
    ),
    "JSON nested 5,000 deep": (make_text_writer(lambda _: '{"a":' + "[" * 5000), read_corpus),
    "90,000 columns": (
        make_text_writer(lambda _: ("lemma" + "," * 90_000 + "\n") * 200),
        read_corpus,
    ),
    "tags of 90,000 characters": (
        make_text_writer(lambda _: ("a\tb\t" + "1;" * 45_000 + "\n") * 200),
        read_corpus,
    ),
    "a form of 90,000 accents": (
        make_text_writer(lambda _: "lemma,PL\na,a" + "\u0301\u0323" * 45_000),
        read_corpus,
    ),
    "an unclosed quotation mark": (make_rows("a{0},as,PL\n", 'lemma,form,tags\n"'), read_corpus),
    "a workbook of 520 MiB": (write_oversized_workbook, read_corpus),
    "a stray value in XFD6000": (lambda path, _: write_workbook(path, 2, "XFD6000"), read_corpus),
    "a stray value in A1048576": (lambda path, _: write_workbook(path, 2, "A1048576"), read_corpus),
}
SCALING_CASES: dict[str, tuple[Writer, Reader, int]] = {
    "UniMorph rows": (make_rows("a{0}\ta{0}s\tN;PL\n"), read_corpus, 20_000),
    "quoted CSV rows": (
        make_rows('a{0},"a{0}s",1SG.PST\n', "lemma,form,tags\n"),
        read_corpus,
        5000,
    ),
    "rows of a wide sheet": (make_rows("a{0},a{0},a{0}s\n", "lemma,SG,PL\n"), read_corpus, 5000),
    "columns of a wide sheet": (make_text_writer(make_columns), read_corpus, 1000),
    "columns of a transposed sheet": (make_text_writer(make_transposed), read_corpus, 1000),
    "JSON requests": (make_rows('{{"lemma": "a{0}", "tags": "GEN"}}\n'), consume_requests, 10_000),
    "names in a list": (make_rows("Jan Novák{0}\n"), consume_requests, 50_000),
    "text on one line": (make_rows("slovo "), consume_tokens, 50_000),
    "rows of a workbook": (write_workbook, read_corpus, 2000),
}


def measure_reader(reader: Reader, path: Path) -> tuple[float, str]:
    resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
    logging.disable(logging.WARNING)
    gc.set_threshold(200_000)  # as the command line does
    start = time.process_time()
    try:
        reader(path)
        outcome = "read"
    except DataError as error:
        outcome = f"refused: {str(error).partition(': ')[2]:.50}"
    return time.process_time() - start, outcome


def run_case(
    writer: Writer, reader: Reader, sizes: list[int], run_count: int
) -> list[tuple[float, str]]:
    """Return the fastest run for each size. Sizes alternate, so that machine load affects all."""
    with ExitStack() as stack:
        paths = [
            writer(Path(stack.enter_context(tempfile.TemporaryDirectory())), size) for size in sizes
        ]
        pool = stack.enter_context(multiprocessing.get_context("spawn").Pool(1))
        runs = [
            [pool.apply(measure_reader, (reader, path)) for path in paths] for _ in range(run_count)
        ]
    return [min(results) for results in zip(*runs, strict=True)]


def main() -> None:
    for name, (writer, reader) in SINGLE_CASES.items():
        [(seconds, outcome)] = run_case(writer, reader, [100_000], 1)
        print(f"{name:32} {seconds:5.2f} s  {outcome}", flush=True)
    for name, (writer, reader, size) in SCALING_CASES.items():
        (small, _), (large, outcome) = run_case(writer, reader, [size, 10 * size], 5)
        print(
            f"{name:32} {small:5.2f} s, {large:5.2f} s: {large / small:4.1f}x  {outcome}",
            flush=True,
        )


if __name__ == "__main__":
    main()
