"""Reading users' files and public data sets."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from segmorph.corpus.corpus import Corpus, SourceNote
    from segmorph.corpus.hints import Hints, as_hints
    from segmorph.corpus.loading import Data, as_corpus, read_corpus
    from segmorph.corpus.options import ReadOptions
    from segmorph.corpus.public.downloads import locate_file
    from segmorph.corpus.public.languages import language_corpus
    from segmorph.corpus.reading import Cell, read_cells

__all__ = [
    "Cell",
    "Corpus",
    "Data",
    "Hints",
    "ReadOptions",
    "SourceNote",
    "as_corpus",
    "as_hints",
    "language_corpus",
    "locate_file",
    "read_cells",
    "read_corpus",
]

# Imported on first use, so that inflecting one word loads no file reader.
_MODULE_BY_NAME = {
    "Cell": "reading",
    "Corpus": "corpus",
    "Data": "loading",
    "Hints": "hints",
    "ReadOptions": "options",
    "SourceNote": "corpus",
    "as_corpus": "loading",
    "as_hints": "hints",
    "language_corpus": "public.languages",
    "locate_file": "public.downloads",
    "read_cells": "reading",
    "read_corpus": "loading",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_BY_NAME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_BY_NAME[name]}"), name)
