"""Signals, full disks and links never damage an input or a previous output."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import segmorph
from segmorph.cli import main

ROWS = [("cat", "cats", "N;PL"), ("dog", "dogs", "N;PL")]


FIT = ["fit", "--train", "train.tsv", "--system", "affix", "--model"]


INFLECT = ["inflect", "--model", "model", "--input", "train.tsv", "--output"]


COMPARE = ["compare", "--train", "train.tsv", "--gold", "train.tsv", "--systems", "copy", "--html"]


posix_only = pytest.mark.skipif(
    os.name != "posix_only", reason="needs signals, links and resource limits"
)


def write_previous_output(command):
    """Only a model is replaced by a model."""
    if command is FIT:
        segmorph.fit(ROWS, system="copy").save("out")
    else:
        Path("out").write_text("previous_content")
    return Path("out").read_bytes()


def run_subprocess(arguments, setup="", stdout=subprocess.DEVNULL):
    """The status and stderr of a command in a process of its own, after some code has run."""
    code = f"import os, resource, signal\n{setup}\nfrom segmorph.cli import main\nmain()"
    command = [sys.executable, "-B", "-c", code, *arguments]
    result = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True)
    return result.returncode, result.stderr


def run_main(arguments):
    with pytest.raises(SystemExit) as result:
        main(arguments)
    return result.value.code


@pytest.fixture(autouse=True)
def _write_inputs(working_directory):
    Path("train.tsv").write_text("".join("\t".join(row) + "\n" for row in ROWS))
    segmorph.fit(ROWS, system="affix").save("model")


@posix_only
@pytest.mark.parametrize(
    ("command", "name", "status"),
    [
        (FIT, "SIGINT", 130),
        (FIT, "SIGTERM", 143),
        (FIT, "SIGHUP", 129),
        (INFLECT, "SIGHUP", 129),
        (FIT, "SIGKILL", -9),
        (INFLECT, "SIGKILL", -9),
    ],
)
def test_signal_during_write_keeps_previous_file(command, name, status):
    setup = (
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"  # background jobs ignore it
        "signal.signal(signal.SIGHUP, signal.SIG_DFL)\n"
        f"os.fsync = lambda _: signal.raise_signal(signal.{name})"
    )
    previous_content = write_previous_output(command)
    result, stderr = run_subprocess([*command, "out"], setup)
    assert (result, Path("out").read_bytes()) == (status, previous_content)
    assert "Traceback" not in stderr
    assert len(list(Path().glob(".out.*.part"))) == (getattr(signal, name) == signal.SIGKILL)
    assert run_main([*command, "out"]) == 0
    assert Path("out").read_bytes() != previous_content


@posix_only
@pytest.mark.parametrize("command", [FIT, INFLECT])
def test_full_disk_keeps_previous_file_and_names_it(command):
    previous_content = write_previous_output(command)
    limit = "resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))"
    status, stderr = run_subprocess([*command, "out"], limit)
    assert (status, stderr.splitlines()[-1]) == (1, "error: out: File too large")
    assert Path("out").read_bytes() == previous_content
    assert sorted(path.name for path in Path().iterdir()) == ["model", "out", "train.tsv"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_full_standard_output_gives_one_error():
    with Path("/dev/full").open("w") as full:
        assert run_subprocess([*INFLECT, "-"], stdout=full) == (
            1,
            "error: No space left on device\n",
        )


def test_output_name_may_have_the_maximum_length():
    assert run_main([*INFLECT, "n" * 255]) == 0
    assert Path("n" * 255).read_text() == Path("train.tsv").read_text()


@posix_only
@pytest.mark.parametrize(
    "command", [FIT, INFLECT, COMPARE, ["composability", "train.tsv", "--html"]]
)
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_input_is_not_overwritten_through_a_link(command, link, capsys):
    before = Path("train.tsv").read_bytes()
    link("train.tsv", "alias")
    assert run_main([*command, "alias"]) == 1
    assert "is an input" in capsys.readouterr().err
    assert Path("train.tsv").read_bytes() == before


def test_appending_to_the_input_is_refused(monkeypatch, capsys):
    with Path("train.tsv").open("a") as appending, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", appending)
        assert run_main([*INFLECT, "-"]) == 1
    assert "train.tsv is an input" in capsys.readouterr().err
