"""Pausing the garbage collector. Only the command line may: a library call leaves it alone."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def pause_gc() -> Iterator[None]:
    """Disable collection in a block. Rows have no cycles, and scanning them can double its time."""
    if not gc.isenabled():
        yield  # another thread disabled it, and is responsible for enabling it
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
