"""Running the command line in the test's own process."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from shlex import split
from typing import NamedTuple
from unittest.mock import patch

import pytest

from segmorph.cli import main


class Completed(NamedTuple):
    out: str
    err: str
    status: int


def run_cli(command, status=0, stdin=b""):
    """Run `command` and check its exit status, unless `status` is None."""
    out, err = io.StringIO(), io.StringIO()
    content = stdin if isinstance(stdin, bytes) else stdin.encode()
    with (
        patch.object(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(content)))),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as exit_info,
    ):
        main(split(command))
    assert status in (None, exit_info.value.code), err.getvalue()
    return Completed(out.getvalue(), err.getvalue(), exit_info.value.code)


def write_file(name, text, encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return name
