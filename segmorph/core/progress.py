"""Progress bars and notices, on standard error."""

import logging
import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

# Warnings reach standard error by default; the command line shows INFO too.
log = logging.getLogger("segmorph")


def track(steps: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Iterate, with a bar if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield from steps
        return
    from tqdm import tqdm

    with tqdm(steps, description, total, leave=False) as bar:
        yield from bar
