"""Tables of figures, described once for both the terminal and the page."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, Literal, NamedTuple

import click
import wcwidth

Mark = Literal["plain", "best", "wrong", "faint"]

UNPRINTABLE = "\ufffd"

_STYLES: dict[Mark, dict[str, Any]] = {
    "plain": {},
    "best": {"bold": True},
    "wrong": {"fg": "red"},
    "faint": {"dim": True},
}
_CONTROL_CHARACTERS = dict.fromkeys(
    [*range(0x0A), *range(0x0B, 0x20), *range(0x7F, 0xA0)], UNPRINTABLE
)
_COLUMN_GAP = "  "
_MIN_WRAPPED_WIDTH = 8


class Marked(NamedTuple):
    """A cell with a highlight style."""

    text: str
    mark: Mark = "plain"


@dataclass(frozen=True)
class Table:
    """Every string is shown as it is: none is ever read as markup."""

    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str | Marked]]
    note: str = ""
    text_columns: Sequence[int] = (0,)  # left-aligned, and may wrap; the rest are numbers

    @property
    def marked_rows(self) -> list[list[Marked]]:
        return [[Marked(c) if isinstance(c, str) else c for c in row] for row in self.rows]


def format_percent(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def print_tables(tables: Iterable[Table]) -> None:
    """Print `tables` to standard output, each between its title and its note."""
    is_terminal = sys.stdout.isatty()
    max_width = shutil.get_terminal_size().columns if is_terminal else sys.maxsize
    for index, table in enumerate(tables):
        lines = [""] if index else []
        if table.title:
            lines += _render_cell(Marked(table.title, "best"), max_width)
        lines += _render_grid(table, max_width)
        if table.note:
            lines += _render_cell(Marked(table.note, "faint"), max_width)
        click.echo("\n".join(lines), color=is_terminal and not os.environ.get("NO_COLOR"))


def _render_grid(table: Table, max_width: int) -> Iterator[str]:
    """Yield the lines of `table`. Its widest text columns wrap until it fits `max_width`."""
    rows = [[Marked(heading, "best") for heading in table.headings], *table.marked_rows]
    widths = [
        max(1, *(wcwidth.width(line) for cell in column for line in _split_lines(cell.text)))
        for column in zip_longest(*rows, fillvalue=Marked(""))
    ]
    gap_width = len(_COLUMN_GAP) * (len(widths) - 1)
    text_columns = [index for index in range(len(widths)) if index in table.text_columns]
    while text_columns and sum(widths) + gap_width > max_width:
        widest = max(text_columns, key=widths.__getitem__)
        if widths[widest] <= _MIN_WRAPPED_WIDTH:
            break
        widths[widest] -= 1
    for row_index, row in enumerate(rows):
        for line in zip_longest(*map(_render_cell, row, widths), fillvalue=""):
            yield _COLUMN_GAP.join(
                (wcwidth.ljust if index in text_columns else wcwidth.rjust)(text, widths[index])
                for index, text in enumerate(line)
            )
        if row_index == 0:
            yield "─" * (sum(widths) + gap_width)


def _render_cell(cell: Marked, width: int) -> list[str]:
    """Return the styled lines of `cell`, wrapped at `width` terminal columns."""
    style = _STYLES[cell.mark]
    return [
        click.style(part, **style) if style else part
        for line in _split_lines(cell.text)
        for part in (wcwidth.wrap(line, width) if wcwidth.width(line) > width else [line])
    ]


def _split_lines(text: str) -> list[str]:
    """Return the lines of `text`, with every other control character replaced."""
    return text.translate(_CONTROL_CHARACTERS).split("\n")
