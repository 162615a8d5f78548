"""The errors that a user can cause and fix."""

from collections.abc import Iterator
from contextlib import contextmanager


class SegmorphError(Exception):
    """Base of every error whose message is meant for the user."""


class DataError(SegmorphError, ValueError):
    """A file, row or argument cannot be used as it is."""


class TagError(DataError):
    """Tags are malformed, or unknown to the model."""


class SourceError(SegmorphError):
    """A public data set is unavailable."""


class WorkerError(SegmorphError):
    """Worker processes or a cluster are unavailable, or were lost."""


class ModelError(SegmorphError):
    """A model is missing, damaged or from a newer release."""


@contextmanager
def require_libraries() -> Iterator[None]:
    """Import libraries that the slim install lacks, and say what to install if one is missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise SegmorphError(
            f"this needs {error.name}, which the slim install of segmorph leaves out; "
            "install the full package with `pip install .` in its repository"
        ) from error
    except OSError as error:
        if "libomp" not in str(error) and "libgomp" not in str(error):
            raise
        raise SegmorphError(
            "LightGBM cannot load the OpenMP library; install it with `brew install libomp` on "
            "macOS, or `apt install libgomp1` on Debian"
        ) from error
