"""Tables on a terminal: wrapping, wide characters and styles."""

import sys

import click
import pytest
import wcwidth

from segmorph.reports.figures import Marked, Table, print_tables

WORDS = "the rows of a long text wrap between its words"
TABLE = Table("", ["text", "count"], [[Marked(WORDS, "wrong"), "12"], ["猫\x1b[1m", "3"]])


@pytest.fixture
def render_on_terminal(capsys, monkeypatch):
    def render(**environment):
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        monkeypatch.delenv("NO_COLOR", raising=False)
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        print_tables([TABLE])
        return capsys.readouterr().out

    return render


def test_text_columns_wrap_to_the_terminal_width(render_on_terminal):
    lines = click.unstyle(render_on_terminal(COLUMNS="30")).splitlines()
    assert {wcwidth.width(line) for line in lines} == {30}
    assert [word for line in lines[2:-1] for word in line[:23].split()] == WORDS.split()
    assert lines[-1].split() == ["猫\ufffd[1m", "3"]


def test_no_color_removes_styles(render_on_terminal):
    assert "\x1b[31m" in render_on_terminal()
    assert "\x1b" not in render_on_terminal(NO_COLOR="1")
