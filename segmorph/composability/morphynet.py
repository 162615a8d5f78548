"""MorphyNet, on which the paper's figures were measured, and those figures."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from segmorph.core.errors import SourceError
from segmorph.core.language import normalize_language_code
from segmorph.corpus import Corpus, SourceNote, language_corpus, locate_file
from segmorph.corpus.public.catalogue import find_sources
from segmorph.corpus.public.languages import read_source


class PublishedFigures(NamedTuple):
    outliers: int  # section 3
    composability: int | None  # table 2, a percentage
    gluing: float | None  # table 3, a proportion


PUBLISHED = {
    "cat": PublishedFigures(0, 85, 0.99),
    "ces": PublishedFigures(0, 100, 0.98),
    "deu": PublishedFigures(0, 96, 0.89),
    "eng": PublishedFigures(0, 50, 0.99),
    "fin": PublishedFigures(0, 100, None),
    "fra": PublishedFigures(0, 52, 0.99),
    "hun": PublishedFigures(0, 88, 0.98),
    "ita": PublishedFigures(0, 55, 0.99),
    "mon": PublishedFigures(0, None, 1.00),
    "por": PublishedFigures(0, 55, 1.00),
    "rus": PublishedFigures(0, 98, None),
    "spa": PublishedFigures(0, 96, None),
    "swe": PublishedFigures(2, 97, 0.98),
}


def get_published_figures(sources: Sequence[SourceNote]) -> PublishedFigures | None:
    """Return the paper's figures if `sources` is exactly one language's MorphyNet data."""
    names = [source.name for source in sources]
    return next((PUBLISHED[code] for code in PUBLISHED if names == [f"morphynet-{code}"]), None)


def make_language_reader(code: str) -> Callable[[], Corpus]:
    """Fetch a language's data, and return a function that reads it.

    The data is MorphyNet with its own tags where that is available, else what `fit --lang` reads.

    Raises:
        SourceError: The language has no public data, or it cannot be fetched.
    """
    try:
        [source] = find_sources("morphynet", normalize_language_code(code))
        for file in source.files:
            locate_file(file.path)
    except SourceError:
        corpus = language_corpus(code)
        return lambda: corpus
    return partial(read_source, source)
