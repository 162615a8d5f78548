"""Plots as SVG, drawn with Matplotlib, which is imported only to draw one."""

from __future__ import annotations

import base64
import io
import textwrap
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Paul Tol's colours, which colour-blind readers can tell apart.
_COLOURS = ["#4477aa", "#ee7733", "#228833", "#aa3377", "#66ccee", "#ccbb44", "#332288", "#999999"]
_TEXT_COLOUR = "#39414d"
_WIDTH = 10.0  # inches
_LABEL_LETTERS, _LEGEND_LETTERS = 32, 110  # in a line
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",  # the browser sets the text, so every script has its letters
    "svg.hashsalt": "segmorph",  # the same plot gives the same bytes
    "text.parse_math": False,  # a $ in a label is a dollar sign
    "text.color": _TEXT_COLOUR,
    "font.size": 9.5,
    "axes.axisbelow": True,
    "axes.edgecolor": "#c9ced6",
    "axes.labelcolor": _TEXT_COLOUR,
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "grid.color": "#e8ebef",
    "legend.frameon": False,
    "xtick.color": _TEXT_COLOUR,
    "xtick.major.size": 0,
    "ytick.color": _TEXT_COLOUR,
    "ytick.major.size": 0,
}


class Plot(NamedTuple):
    title: str
    svg: str
    note: str = ""

    @property
    def data_uri(self) -> str:
        """For an ``<img>``, where an SVG can neither run a script nor restyle the page."""
        return f"data:image/svg+xml;base64,{base64.b64encode(self.svg.encode()).decode()}"


def draw_bars(
    categories: Sequence[str], series: Mapping[str, Sequence[float]], *, x: str, y: str
) -> str:
    """A group of bars for each category, with one bar for each series."""
    longest = max(map(len, categories), default=0)
    is_crowded = len(categories) * longest > 100  # letters that fit along the axis

    def draw(axes: Axes) -> None:
        width = 0.8 / len(series)
        for index, heights in enumerate(series.values()):
            offset = (index - (len(series) - 1) / 2) * width
            positions = [position + offset for position in range(len(categories))]
            axes.bar(positions, heights, width, color=_get_colour(index))
        rotation: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
        axes.set_xticks(range(len(categories)), categories, **(rotation if is_crowded else {}))
        axes.margins(x=0.01)
        _label_axes(axes, axes.containers, list(series), x, y)

    return _render_svg(draw, height=3.2 + (0.045 * longest if is_crowded else 0))


def draw_curves(
    sizes: Sequence[int], series: Mapping[str, Sequence[float]], *, x: str, y: str
) -> str:
    """A line for each series, over a logarithmic scale of sizes."""

    def draw(axes: Axes) -> None:
        for index, values in enumerate(series.values()):
            axes.semilogx(sizes, values, marker="o", color=_get_colour(index))
        axes.minorticks_off()
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
        _label_axes(axes, axes.get_lines(), list(series), x, y)

    return _render_svg(draw, height=3.8)


def draw_intervals(panels: Mapping[str, Mapping[str, tuple[float, float, float]]]) -> str:
    """Panels side by side, each with a row for every name: its (value, low, high)."""
    names = list(next(iter(panels.values())))

    def draw(*all_axes: Axes) -> None:
        for axes, (label, rows) in zip(all_axes, panels.items(), strict=True):
            for row, (value, low, high) in enumerate(rows.values()):
                axes.plot([low, high], [row, row], color=_get_colour(row), linewidth=6, alpha=0.3)
                axes.plot(value, row, marker="o", color=_get_colour(row))
            axes.set_yticks(range(len(names)), [*map(_wrap_label, names)])
            axes.set(xlabel=label, ylim=(len(names) - 0.5, -0.5))
            axes.grid(axis="x")

    return _render_svg(draw, height=0.8 + 0.34 * len(names), panels=len(panels))


def _wrap_label(name: str) -> str:
    return textwrap.fill(name, _LABEL_LETTERS)


def _get_colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def _label_axes(axes: Axes, artists: Sequence[Any], names: Sequence[str], x: str, y: str) -> None:
    axes.set(xlabel=x, ylabel=y)
    axes.grid(axis="y")
    if len(names) > 1:
        labels = [*map(_wrap_label, names)]
        column_count = _LEGEND_LETTERS // (min(max(map(len, names)), _LABEL_LETTERS) + 8)
        axes.legend(artists, labels, loc="lower left", bbox_to_anchor=(0, 1), ncols=column_count)


def _render_svg(draw: Callable[..., None], *, height: float, panels: int = 1) -> str:
    import matplotlib
    from matplotlib.figure import Figure

    output = io.StringIO()
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=(_WIDTH, height), layout="constrained")
        grid = figure.subplots(1, panels, sharey=True, squeeze=False, gridspec_kw={"wspace": 0.08})
        draw(*grid[0])
        figure.savefig(output, format="svg", metadata={"Date": None})
    return output.getvalue()
