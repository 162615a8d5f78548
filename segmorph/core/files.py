"""File locations, and atomic writes."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from zipfile import ZipInfo

StrPath = str | os.PathLike[str]

_NO_SPACE_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def get_bundled_path(name: str) -> Path:
    """A file of ``data/``, which is inside the package in a wheel and beside it in a checkout."""
    package = Path(__file__).parents[1]
    root = package if (package / "data").is_dir() else package.parent
    return root / "data" / name


def get_home_directory() -> Path:
    """Return the directory of stored models and downloads."""
    if configured_path := os.environ.get("SEGMORPH_HOME"):
        return Path(configured_path).expanduser()
    import platformdirs

    return platformdirs.user_data_path("segmorph", appauthor=False)


def is_streamable(member: "ZipInfo") -> bool:
    """Return whether memory is bounded: zipfile decompresses bzip2 and LZMA in one step."""
    from zipfile import ZIP_DEFLATED, ZIP_STORED

    return member.compress_type in (ZIP_STORED, ZIP_DEFLATED)


@contextmanager
def write_atomically(path: StrPath) -> Iterator[Path]:
    """Yield a temporary path, which atomically replaces `path` if the block succeeds."""
    if Path(path).exists() and not Path(path).is_file():
        yield Path(path)  # a device or a pipe must be written to, not replaced
        return
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    # Truncated, since the target's name may have the maximum length.
    temporary_path = target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.part")
    try:
        yield temporary_path
        with temporary_path.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, temporary_path)
        temporary_path.replace(target)
    except OSError as error:
        if error.errno in _NO_SPACE_ERRNOS or error.filename == str(temporary_path):
            error.filename = os.fspath(path)  # the name that the user knows
        raise
    finally:
        temporary_path.unlink(missing_ok=True)
