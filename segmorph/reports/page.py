"""One self-contained HTML page of tables and plots. It runs no script and fetches nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from segmorph.core.files import StrPath, write_atomically
from segmorph.reports.figures import Table
from segmorph.reports.plots import Plot
from segmorph.version import __version__


class Highlight(NamedTuple):
    """A headline figure at the top of the page."""

    label: str
    value: str
    detail: str = ""


class Section(NamedTuple):
    heading: str
    blocks: Sequence[Table | Plot]  # a section with none is left out


class Page(NamedTuple):
    """Every string is escaped, so any of them may hold a user's text."""

    title: str
    subtitle: str
    sections: Sequence[Section]
    highlights: Sequence[Highlight] = ()
    warning: str = ""

    def render(self) -> str:
        templates = Environment(
            loader=PackageLoader("segmorph.reports"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        templates.tests["plot"] = lambda block: isinstance(block, Plot)
        return templates.get_template("page.html").render(page=self, version=__version__)

    def write(self, path: StrPath) -> None:
        with write_atomically(path) as temporary_path:
            temporary_path.write_text(self.render(), encoding="utf-8")
