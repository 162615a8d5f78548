"""Memory-mapped copies of large models, in the cache directory.

A process dies if a file that it has mapped is overwritten in place, as `cp` does. So the user's
file is never mapped: its snapshot is, which is named by its content and is never overwritten.
"""

from collections.abc import Callable
from contextlib import suppress

from segmorph.core.errors import ModelError
from segmorph.core.files import get_home_directory, write_atomically
from segmorph.inflector.storage.modelfile import FORMAT_VERSION, Archive, read_model
from segmorph.version import __version__

MIN_SNAPSHOT_BYTES = 2 << 20  # a smaller model is held in each process's memory
MAX_SNAPSHOT_COUNT = 6


def map_snapshot(source: Archive, build: Callable[[], bytes]) -> Archive:
    """Return the snapshot of `source`, which `build` makes if it is absent or damaged.

    If the cache directory cannot be written, the result of `build` is held in memory.
    """
    directory = get_home_directory() / "cache" / "models"
    path = directory / f"{source.checksum}-{__version__}-{FORMAT_VERSION}.snapshot"
    with suppress(ModelError):
        return Archive(read_model(path, mapped=True), source.name)
    content = build()
    with suppress(OSError, ModelError):
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        paths = sorted(directory.glob("*.snapshot"), key=lambda other: -other.stat().st_mtime)
        for old_path in paths[MAX_SNAPSHOT_COUNT - 1 :]:
            old_path.unlink()  # a process that has it mapped is not affected
        with write_atomically(path) as temporary_path:
            temporary_path.write_bytes(content)
        return Archive(read_model(path, mapped=True), source.name)
    return Archive(content, source.name)
