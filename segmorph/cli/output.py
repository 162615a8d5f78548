"""Where a command's results go, checked before the work begins."""

import codecs
import json
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from segmorph.core.errors import DataError
from segmorph.core.files import StrPath, write_atomically

_BINARY_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".gz", ".xz", ".bz2", ".zip")


def check_output(
    path: Path | None, inputs: Iterable[StrPath | None], *, of_model: bool = False
) -> None:
    """Refuse a file, or standard output for None, that is an input or cannot be written.

    Only a model may overwrite a model, and a model may overwrite nothing else.
    """
    from segmorph.inflector.storage.modelfile import check_replaceable, is_model

    if path is None and sys.stdout is None:
        raise DataError("standard output is closed")
    if file_id := _get_file_id(path or sys.stdout):
        for source in filter(None, inputs):
            if _get_file_id(sys.stdin if source == "-" else source) == file_id:
                raise DataError(f"{path or source} is an input, and must not be the output too")
    if path is None:
        return
    if of_model:
        check_replaceable(path)
    elif is_model(path):
        raise DataError(f"{path} is a model, and must not be overwritten; choose another name")
    if path.is_dir():
        raise DataError(f"{path} is a directory; give the name of a file")
    if path.exists() and not os.access(path, os.W_OK):
        raise DataError(f"cannot write {path}: it is read-only")
    if path.is_file() or not path.exists():
        import tempfile

        directory = next(parent for parent in path.resolve().parents if parent.exists())
        try:
            tempfile.TemporaryFile(dir=directory).close()
        except OSError as error:
            raise DataError(f"cannot write {path}: {error.strerror}") from None


def check_text_output(path: Path | None) -> None:
    """Refuse to write text under a name that other programs would open as a binary format."""
    if path is not None and path.suffix.lower() in _BINARY_SUFFIXES:
        raise DataError(
            f"cannot write {path}: the output is text, not a workbook or an archive; "
            "name it .csv, .tsv or .jsonl, as --format says"
        )


@contextmanager
def open_output(path: Path | None, encoding: str = "utf-8") -> Iterator[TextIO]:
    """Yield standard output, or a file that atomically replaces `path` if the block succeeds."""
    if path is None:
        yield sys.stdout
        sys.stdout.flush()  # a closed pipe or a full disk must raise here, not at exit
        return
    with (
        write_atomically(path) as temporary_path,
        temporary_path.open(
            "w", encoding=encoding, errors="backslashreplace", newline=""
        ) as stream,
    ):
        yield stream


def print_json(report: object) -> None:
    print(json.dumps(report, ensure_ascii=False, indent=2), flush=True)


def get_sheet_encoding(source: str, encoding: str) -> str:
    """Excel opens UTF-8 only if it has a byte order mark, so a sheet from Excel is given one."""
    from_excel = encoding.lower() not in ("utf-8", "utf8")
    if Path(source).is_file():
        with Path(source).open("rb") as file:
            from_excel |= file.read(3).startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE))
    return "utf-8-sig" if from_excel else "utf-8"


def _get_file_id(file: StrPath | TextIO) -> tuple[int, int] | None:
    """Return the device and inode of a regular file, through any link or stream."""
    try:
        status = (
            Path(file).stat() if isinstance(file, str | os.PathLike) else os.fstat(file.fileno())
        )
    except (OSError, AttributeError):  # a closed stream is None
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
