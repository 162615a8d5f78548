"""The command line as a process: its streams and its workers."""

import json
import os
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import segmorph

ROWS = [("cat", "cats", "N;PL"), ("dog", "dogs", "N;PL")]


SEGMORPH = [sys.executable, "-m", "segmorph"]


posix_only = pytest.mark.skipif(os.name != "posix_only", reason="needs signals and select")


pytestmark = pytest.mark.usefixtures("working_directory")


@posix_only
@pytest.mark.parametrize("command", ["inflect --lang ces pes", "analyze --lang ces psa"])
def test_closed_standard_output_is_an_error(command):
    completed = subprocess.run(
        [*SEGMORPH, *command.split()], preexec_fn=lambda: os.close(1), stderr=subprocess.PIPE
    )
    assert (completed.returncode, completed.stderr) == (1, b"error: standard output is closed\n")


@posix_only
@pytest.mark.parametrize(
    ("command", "lines", "key", "answers"),
    [
        ("inflect", ["pes\tGEN", "Jan Novák\tVOC"], "form", ["psa", "Jane Nováku"]),
        (
            "inflect",
            ['{"lemma": "pes", "tags": "GEN"}', '{"lemma": "Rys", "tags": ["VOC"], "hints": "F"}'],
            "form",
            ["psa", "Rys"],
        ),
        ("analyze --top 1", ["psa", "botami"], "lemma", ["pes", "bota"]),
    ],
)
def test_subprocess_replies_to_each_line_on_arrival(command, lines, key, answers):
    arguments = [*SEGMORPH, *command.split(), "--lang", "ces", "--input", "-", "--format", "jsonl"]
    with subprocess.Popen(
        arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
    ) as child:
        for line, answer in zip(lines, answers, strict=True):
            print(line, file=child.stdin, flush=True)
            assert select.select([child.stdout], [], [], 60)[0]
            assert json.loads(child.stdout.readline())[key] == answer


@posix_only
@pytest.mark.parametrize("name", ["SIGKILL", "SIGHUP"])
def test_workers_exit_with_their_parent(name):
    segmorph.fit(ROWS, system="affix").save("model")
    arguments = [
        *SEGMORPH,
        "inflect",
        "--model",
        "model",
        "--input",
        "-",
        "--jobs",
        "2",
        "--output",
        "out",
    ]
    restore_handler = lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, preexec_fn=restore_handler) as parent:
        parent.stdin.write(b"pen\n" * 200_000)
        parent.stdin.flush()
        while not any(path.stat().st_size for path in Path().glob(".*.part")):
            assert parent.poll() is None
            time.sleep(0.05)
        workers = psutil.Process(parent.pid).children()
        parent.send_signal(getattr(signal, name))
        parent.wait()

    def list_running_workers():
        return [
            item for item in workers if item.is_running() and item.status() != psutil.STATUS_ZOMBIE
        ]

    deadline = time.monotonic() + 30
    while list_running_workers() and time.monotonic() < deadline:
        time.sleep(0.1)
    assert workers and not list_running_workers()
