"""Turn a lemma and grammatical tags into a word form: see `load` and `fit`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from segmorph.core.errors import DataError, ModelError, SegmorphError, SourceError, TagError
from segmorph.version import __version__

if TYPE_CHECKING:
    from segmorph.inflector.analysis.results import Analysis
    from segmorph.inflector.fitting import fit
    from segmorph.inflector.inflector import Inflector
    from segmorph.inflector.requests import Answer, Request
    from segmorph.inflector.storage.store import load

__all__ = [
    "Analysis",
    "Answer",
    "DataError",
    "Inflector",
    "ModelError",
    "Request",
    "SegmorphError",
    "SourceError",
    "TagError",
    "__version__",
    "fit",
    "load",
]

# Imported on first use, so that `segmorph --help` doesn't wait for NumPy.
_MODULE_OF = {
    "Analysis": "analysis.results",
    "Answer": "requests",
    "Inflector": "inflector",
    "Request": "requests",
    "fit": "fitting",
    "load": "storage.store",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'segmorph' has no attribute {name!r}")
    return getattr(import_module(f"segmorph.inflector.{_MODULE_OF[name]}"), name)
