"""Checks on the arguments of public calls. Each error names the argument."""

import errno
import os
from collections.abc import Iterable, Iterator
from typing import TypeVar

from segmorph.core.errors import DataError

Item = TypeVar("Item")


def iterate_argument(items: Iterable[Item], argument: str) -> Iterator[Item]:
    """Return an iterator over `items`, which must not be a single string."""
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        raise TypeError(f"expected a list of {argument} or another iterable, not {items!r:.200}")
    return iter(items)


def check_path(path: object, argument: str) -> None:
    """Raise unless `path` is a string or a path object that the file system can represent."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"{argument} must be a string or a path, not {path!r:.200}")
    try:
        os.lstat(path)
    except (ValueError, OSError) as error:
        if not isinstance(error, OSError) or error.errno == errno.ENAMETOOLONG:
            raise DataError(f"{argument} is not a valid path: {path!a:.200}") from None


def check_source(source: object, argument: str, kind: type = Iterable) -> None:
    """Raise unless `source` is None, a valid path, or an instance of `kind`."""
    if isinstance(source, str | os.PathLike):
        check_path(source, argument)
    elif source is not None and not isinstance(source, kind):
        name = kind.__name__.lower()
        raise TypeError(f"{argument} must be a path or of type {name}, not {source!r:.200}")
