"""A process pool and a real Dask cluster give the same output as one process."""

import itertools
import os
import runpy
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

import segmorph
from segmorph.cli import batches, main
from segmorph.core.errors import WorkerError
from segmorph.inflector.storage import modelfile
from segmorph.workers import open_pool
from segmorph.workers.pool import Pool

EXPERIMENTS = Path(__file__).parent.parent / "experiments"
TRAIN = """\
tuva\ttuva\tN;FEM;NOM;SG
tuva\ttuvy\tN;FEM;NOM;PL
kalen\tkalen\tN;MASC;NOM;SG
kalen\tkaleni\tN;MASC;NOM;PL
"""
INFLECT = ["inflect", "--model", "model", "--hints", "hints", "--corrections", "corrections"]
WORDS = ["".join(letters) + "a" for letters in itertools.product("klmnrž", "aeiou", "tvs", "aeiou")]
WORDS[120], WORDS[300], WORDS[301] = "", "x" * 300, "kalen"  # blank, invalid, stored
REQUESTS = [
    f"{word}\tN;{'DAT' if n % 97 == 3 else 'NOM'};PL" for n, word in enumerate(WORDS) if word
]
FILES = {
    "train": TRAIN,
    "hints": "mota\tMASC\nžusua\tMASC\n",
    "corrections": "rosea\trosy\tN;FEM;NOM;PL\n",
    "lemmas": "\n".join(WORDS),
    "requests": "\n".join(REQUESTS),
    "malformed": "\n".join([*REQUESTS[:350], "a\tb\tc\td", *REQUESTS[350:]]),
    "sheet": "My list\nid;lemma\n" + "\n".join(f"{n};{word}" for n, word in enumerate(WORDS)),
}
JOBS = {
    "paradigms": "--input lemmas",
    "a malformed row": "--input malformed",
    "a sheet": "--input sheet --format csv --tags N;NOM;PL",
    "csv": "--input requests --format csv --top 2",
    "jsonl": "--input requests --format jsonl --explain",
    "table": "--input requests --format table",
}

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals")


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(batches, "_MAX_FORMS_PER_CHUNK", 100)
    for name, text in FILES.items():
        Path(name).write_text(text, encoding="utf-8")
    segmorph.fit("train", system="affix").save("model")


@pytest.fixture
def inflect(capsys):
    def inflect(arguments):
        with pytest.raises(SystemExit) as exit_info:
            main([*INFLECT, *arguments.split()])
        return exit_info.value.code, *capsys.readouterr()

    return inflect


def start_local_cluster(**options):
    distributed = pytest.importorskip("distributed")
    return distributed.LocalCluster(
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        threads_per_worker=1,
        silence_logs=100,
        **options,
    )


@pytest.fixture(scope="module")
def client():
    """Its workers start before any test's directory exists, so they cannot find the files."""
    with start_local_cluster(n_workers=2) as cluster, cluster.get_client() as client:
        yield client


@pytest.fixture
def address(client):
    client.wait_for_workers(1, timeout=120)
    return client.scheduler.address


@pytest.mark.parametrize("job", ["a malformed row", "a sheet"])
def test_processes_give_the_same_output(inflect, job):
    serial_result = inflect(JOBS[job])
    assert serial_result[1].count("\n") > 200
    assert inflect(f"{JOBS[job]} --jobs 2") == serial_result


@pytest.mark.parametrize("job", JOBS)
def test_a_cluster_gives_the_same_output(inflect, client, address, job):
    assert inflect(f"{JOBS[job]} --cluster {address}") == inflect(JOBS[job])
    assert not [name for name in client.cluster.scheduler.worker_plugins if "segmorph" in name]


def test_a_worker_is_set_up_once(address):
    def setup():
        token = os.urandom(8)
        return lambda _: (os.getpid(), token)

    for options in ({"jobs": 2}, {"cluster": address}):
        with open_pool(setup, **options) as pool:
            results = set(pool.map_ordered(range(30)))
        assert len(results) == len(dict(results)) <= 2


def test_cluster_sweep_is_stored_locally_and_resumes(client, address, monkeypatch, capsys):
    def patch_fit_with_affix_system():
        import segmorph

        def fit_affix_system(rows, fit=segmorph.fit, **_):
            model = fit(rows, system="affix")
            model.system.classifiers = SimpleNamespace(policies={})  # which the sweep clears
            return model

        segmorph.fit = fit_affix_system

    client.run(patch_fit_with_affix_system)
    monkeypatch.syspath_prepend(EXPERIMENTS)
    monkeypatch.setattr("common.RESULTS", Path("results"))
    monkeypatch.setenv("SEGMORPH_DATA", "data")
    monkeypatch.setattr(sys, "argv", ["", "--sets", "ablation", "--cluster", address])
    sweep = partial(runpy.run_path, str(EXPERIMENTS / "sigmorphon.py"), run_name="__main__")
    Path("data/sigmorphon2022").mkdir(parents=True)

    def write_data(*languages):
        for language, extension in itertools.product(languages, ("_small.train", ".gold")):
            Path("data/sigmorphon2022", language + extension).write_text(TRAIN)

    write_data("ara", "hun", "pol")
    with pytest.raises(SystemExit):  # at the fourth language, which has no data
        sweep()
    finished = {path: path.stat().st_mtime_ns for path in Path("results").rglob("*.json")}
    assert len(finished) == 3
    write_data("tur")
    sweep()
    assert "| ranker | 100.00 |" in capsys.readouterr().out
    assert finished == {path: path.stat().st_mtime_ns for path in finished}


def test_pool_applies_backpressure():
    items = itertools.count()
    with ThreadPoolExecutor(2) as threads:
        results = Pool(partial(threads.submit, str), lambda: 4).map_ordered(items)
        assert [next(results), next(results)] == ["0", "1"]
    assert next(items) == 5


def test_items_sent_to_a_cluster_are_not_retained(address):
    code = (
        "import os, sys, tracemalloc; from segmorph.workers import open_pool\n"
        "with open_pool(lambda: len, cluster=sys.argv[1]) as pool:\n"
        "    tracemalloc.start()\n"
        "    sent_bytes = sum(pool.map_ordered(os.urandom(100_000) for _ in range(60)))\n"
        "    assert tracemalloc.get_traced_memory()[0] < sent_bytes / 3"
    )
    subprocess.run(
        [sys.executable, "-c", code, address], check=True
    )  # outside the scheduler's process


def test_a_process_that_dies_is_an_error():
    with pytest.raises(WorkerError, match="died"), open_pool(lambda: os._exit, 2) as pool:
        list(pool.map_ordered([1]))


def test_lost_scheduler_is_an_error():
    with start_local_cluster(n_workers=1, processes=False, protocol="tcp") as cluster:
        address = cluster.scheduler_address
        with (
            pytest.raises(WorkerError, match="lost"),
            open_pool(lambda: str, cluster=address) as pool,
        ):
            for result in pool.map_ordered(itertools.count()):
                if result == "2":
                    cluster.close()


def test_another_release_on_the_cluster_is_refused(inflect, address, monkeypatch):
    monkeypatch.setattr("segmorph.workers.cluster.__version__", "9.9")
    status, out, err = inflect(f"--input lemmas --cluster {address}")
    assert (status, out) == (1, "")
    assert "install segmorph 9.9 on the scheduler and on every worker" in err


def test_a_worker_with_an_older_model_format_is_refused(address, monkeypatch):
    monkeypatch.setattr(modelfile, "FORMAT_VERSION", modelfile.FORMAT_VERSION + 1)
    with (
        pytest.raises(WorkerError, match="reads model formats up to"),
        open_pool(str, cluster=address),
    ):
        pass


# The last users of the shared cluster, so that no test waits for killed workers to restart.
@posix
def test_the_output_is_the_same_when_workers_are_killed(inflect, client, address, monkeypatch):
    serial_result, chunks = inflect(JOBS["jsonl"]), batches.BatchSpec.split_chunks
    pids = list(client.run(os.getpid).values())

    def chunks_with_kill(*arguments):
        for index, chunk in enumerate(chunks(*arguments)):
            # Both, so that a chunk is lost and the model must be sent_bytes to a new worker.
            while index == 3 and pids:
                os.kill(pids.pop(), signal.SIGKILL)
            yield chunk

    monkeypatch.setattr(batches.BatchSpec, "split_chunks", chunks_with_kill)
    assert inflect(f"{JOBS['jsonl']} --cluster {address}")[:2] == serial_result[:2]
    assert not pids


def test_an_item_that_kills_every_worker_is_an_error(client, address, monkeypatch):
    monkeypatch.setattr(client.cluster.scheduler, "allowed_failures", 0)
    raises_worker_error = pytest.raises(WorkerError, match="keep dying")
    with raises_worker_error, open_pool(lambda: os._exit, cluster=address) as pool:
        list(pool.map_ordered([1]))


def test_an_unreachable_cluster_is_an_error(inflect):
    dask = pytest.importorskip("dask")
    with (
        socket.socket() as closed_socket,
        dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}),
    ):
        closed_socket.bind(("127.0.0.1", 0))
        port = closed_socket.getsockname()[1]
        status, _, err = inflect(f"--input lemmas --output train --cluster 127.0.0.1:{port}")
    assert (status, Path("train").read_text()) == (1, TRAIN)
    assert err.startswith("error: cannot reach a Dask scheduler")


@pytest.mark.parametrize("malformed", ["", "127.0.0.1", "127.0.0.1:port", "foo://127.0.0.1:0"])
def test_a_malformed_address_is_an_error(malformed):
    pytest.importorskip("distributed")
    with pytest.raises(WorkerError, match="tcp://HOST:PORT"), open_pool(str, cluster=malformed):
        pass


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--input lemmas --cluster 127.0.0.1:0", "pip install 'segmorph[dask]'"),
        ("--input lemmas --cluster 127.0.0.1:0 --jobs 2", "not both"),
        ("tuva --jobs 2", "give it with --input"),
    ],
)
def test_invalid_parallel_options_are_refused(inflect, monkeypatch, arguments, message):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "segmorph.workers.cluster", raising=False)
    status, _, err = inflect(arguments)
    assert status == 1
    assert message in err


def test_a_plain_run_imports_no_workers():
    command = [sys.executable, "-X", "importtime", "-m", "segmorph", *INFLECT, "tuva"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not [name for name in ("loky", "distributed", "segmorph.workers") if name in imported]
