"""The speed targets: each workload beside its peer in the same process, pass for pass.

Each repeat loads its models anew, so that no cache of results is warm, and the repeat with the
median ratio is reported. Times are wall-clock, since idle BLAS threads inflate CPU time.
"""

import gc
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

import request_speed
from peers import WORK, count_pymorphy_forms, measure_process, measure_pymorphy_process
from workloads import (
    SEGMORPH,
    fit_once,
    invent_nouns,
    invent_russian_forms,
    load_model,
    sample_czech_text,
    sample_full_names,
    sample_listed_nouns,
)

import segmorph

REPEATS = 3
PROCESS_REPEATS = 5  # within each repeat
LEMMA_COUNT = 10_000
TOKEN_COUNT = 130_000
_SERVER = """
import sys, segmorph
model = segmorph.load(sys.argv[1])
model.warm_up()
nouns = open(sys.argv[2], encoding="utf-8").read().split()
for start in range(0, len(nouns), 100):
    tables = model.paradigms(nouns[start : start + 100], "N")
    model.analyze_many([[*table.values()][-1] or "" for table in tables])
print(flush=True)
sys.stdin.read()
"""

Pair = tuple[float, float]  # ours, and the peer's


def measure_rate(work: Callable[[], int]) -> float:
    """Return the count that `work` returns, per second."""
    gc.collect()
    start = time.perf_counter()
    return work() / (time.perf_counter() - start)


def load_warm(name: str) -> segmorph.Inflector:
    model = load_model(name)
    model.warm_up()
    return model


def load_pymorphy():
    import pymorphy3

    analyzer = pymorphy3.MorphAnalyzer()
    analyzer.parse("лингебра")
    return analyzer


def compare_lemmatizers(tokens: Sequence[str]) -> Pair:
    import simplemma

    model, peer = load_warm("ces"), simplemma.Lemmatizer()
    peer.lemmatize("kočkami", "cs")
    return (
        measure_rate(lambda: len(model.lemmatize_words(tokens))),
        measure_rate(lambda: len([peer.lemmatize(token, "cs") for token in tokens])),
    )


def compare_analyzers(forms: Sequence[str], verify: bool) -> Pair:
    model, peer = load_warm("russian"), load_pymorphy()
    return (
        measure_rate(lambda: len(model.analyze_many(forms, verify=verify))),
        measure_rate(lambda: len([*map(peer.parse, forms)])),
    )


def compare_paradigms(name: str, nouns: Sequence[str]) -> Pair:
    model, peer, peer_nouns = load_warm(name), load_pymorphy(), invent_nouns("russian", LEMMA_COUNT)
    return (
        measure_rate(lambda: sum(map(len, model.paradigms(nouns, "N")))),
        measure_rate(lambda: count_pymorphy_forms(peer, peer_nouns)),
    )


def compare_known_words() -> Pair:
    _, peer, ours, *_ = request_speed.time_known_words()
    return 1e6 / ours[1], 1e6 / peer[1]


def compare_processes(word: str) -> Pair:
    measure = partial(measure_process, SEGMORPH, "inflect", "--lang", "ces", word)
    pairs = [(measure(), measure_pymorphy_process()) for _ in range(PROCESS_REPEATS)]
    ours, peer = (median(pair[side]["seconds"] for pair in pairs) for side in (0, 1))
    return 1000 * ours, 1000 * peer


def measure_full_names() -> float:
    (path := WORK / "names.txt").write_text("\n".join(sample_full_names(10**6)), encoding="utf-8")
    options = "--input", path, "--tags", "VOC", "--output", WORK / "forms.tsv"
    return measure_process(SEGMORPH, "inflect", "--lang", "ces", *options)["seconds"]


def measure_added_megabytes(name: str) -> float:
    """Return how much a second process that uses the model adds to the total PSS. Needs Linux."""
    (path := WORK / "nouns.txt").write_text("\n".join(invent_nouns(name, 2000)), encoding="utf-8")
    model = "ces" if name == "ces" else fit_once(name)["model"]
    command, process_ids, totals = [sys.executable, "-c", _SERVER, model, path], [], []
    with ExitStack() as stack:
        for _ in range(2):
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            if not stack.enter_context(process).stdout.readline():
                raise RuntimeError(f"the process that uses {model} failed")
            process_ids.append(process.pid)
            totals.append(sum(map(read_pss_kilobytes, [*process_ids, "self"])))
    return (totals[1] - totals[0]) / 1024


def read_pss_kilobytes(process_id: int | str) -> int:
    fields = Path(f"/proc/{process_id}/smaps_rollup").read_text().split()
    return int(fields[fields.index("Pss:") + 1])


def measure_targets() -> Iterator[Sequence[object]]:
    """Yield the table's headings and rows."""
    yield "Work", "segmorph", "Peer", "Ratio", "Target"
    czech_nouns = [*invent_nouns("ces", LEMMA_COUNT // 2), *sample_listed_nouns(LEMMA_COUNT // 2)]
    russian_forms = invent_russian_forms(5000)
    comparisons = {
        (f"`lemmatize_words`, {TOKEN_COUNT:,} Czech tokens, per second; simplemma", "≥ 1"): partial(
            compare_lemmatizers, sample_czech_text(TOKEN_COUNT)
        ),
        ("`analyze_many`, unknown Russian nouns, per second; pymorphy3", "≥ 2"): partial(
            compare_analyzers, russian_forms[:1000], True
        ),
        ("The same with `verify=False`", "≥ 2"): partial(compare_analyzers, russian_forms, False),
        ("Forms of new Czech nouns, half of them listed, per second; pymorphy3", "≥ 2"): partial(
            compare_paradigms, "ces", czech_nouns
        ),
        (f"Forms of the first {LEMMA_COUNT:,} new Russian nouns; pymorphy3", "≥ 4"): partial(
            compare_paradigms, "russian", invent_nouns("russian", LEMMA_COUNT)
        ),
        ("`inflect` calls on known words, per second; pymorphy3", "≥ 2"): compare_known_words,
        ("One known word, whole process, ms; pymorphy3", "≤ 1.5"): partial(
            compare_processes, "žena"
        ),
        ("One new word, whole process, ms; pymorphy3", "≤ 1.5"): partial(
            compare_processes, "lingebra"
        ),
    }
    for (label, target), compare in comparisons.items():
        pairs = sorted((compare() for _ in range(REPEATS)), key=lambda pair: pair[0] / pair[1])
        ours, peer = pairs[REPEATS // 2]
        yield label, f"{ours:,.0f}", f"{peer:,.0f}", ours / peer, target
    _, _, *calls = request_speed.time_slowest_calls()
    call, milliseconds = max(calls, key=lambda row: row[1])
    yield (
        f"The slowest call after `warm_up` and `gc.freeze` ({call}), ms",
        milliseconds,
        None,
        None,
        "≤ 20",
    )
    yield "A million full names, whole process, s", measure_full_names(), None, None, "≤ 15"
    for name in "ces", "russian":
        yield (
            f"A further process, {name}, MB of PSS",
            measure_added_megabytes(name),
            None,
            None,
            "≤ 50",
        )
