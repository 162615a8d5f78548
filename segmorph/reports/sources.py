"""The catalogue of public data, as a list."""

import sys

from segmorph.core.errors import SourceError
from segmorph.core.language import STARTER, list_languages
from segmorph.corpus.public.catalogue import catalogue
from segmorph.corpus.public.downloads import is_available
from segmorph.corpus.public.languages import get_default_sources

_HEADINGS = ("source", "default", "here", "licence")


def print_sources(language: str) -> None:
    """Print a table on a terminal, and TSV elsewhere."""
    rows = []
    for source in sorted(catalogue(), key=lambda source: source.language):
        if language in ("", source.language):
            default = source in get_default_sources(source.language)
            required_files = [file for file in source.files if file.trains] or source.files
            is_local = all(is_available(file.path) for file in required_files)
            rows.append(
                [source.name, _format_boolean(default), _format_boolean(is_local), source.licence]
            )
    if not rows:
        raise SourceError(f"there is no public data for {language!r}")
    for code, language_module in list_languages().items():
        if language in ("", code) and language_module.starter_licence:
            rows.insert(0, [STARTER, "yes", "yes", language_module.starter_licence])
    if sys.stdout.isatty():
        from segmorph.reports.figures import print_tables
        from segmorph.reports.grids import make_text_table

        print_tables([make_text_table("Sources", _HEADINGS, rows)])
    else:
        print("\n".join("\t".join(row) for row in [_HEADINGS, *rows]), flush=True)


def _format_boolean(value: bool) -> str:
    return "yes" if value else "no"
