"""The lines of a plain or compressed text file, read in bounded memory."""

import codecs
import gzip
import io
import lzma
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path
from select import select
from typing import cast

from segmorph.core.errors import DataError
from segmorph.core.files import StrPath, is_streamable
from segmorph.core.words import has_surrogate

MAX_LINE_LENGTH = 100_000
MAX_TEXT_LINE_LENGTH = 100_000_000  # running text may be all one line
_BLOCK_SIZE = 1 << 16
PIPE_TIMEOUT_SECONDS = 0.05  # for the next line of a pipe, while its layout is unknown
_ENCODING_ADVICE = "name its encoding with --encoding (such as cp1250), or save it as UTF-8"
_BOM_ENCODINGS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_ARCHIVE_ERRORS = (EOFError, gzip.BadGzipFile, lzma.LZMAError, zipfile.BadZipFile, zlib.error)


class EncodingError(DataError):
    """A file is not in its declared encoding."""

    line = 0  # the first that could not be decoded


def make_line_error(name: str, line: int, cause: object) -> DataError:
    return DataError(f"{name}, line {line}: {cause}")


def get_encoding(first_bytes: bytes, declared: str) -> str:
    """Return the codec that a byte order mark declares, or else `declared`."""
    return next(
        (name for bom, name in _BOM_ENCODINGS.items() if first_bytes.startswith(bom)), declared
    )


class _LineCounter(io.RawIOBase):
    """Counts the line ends that a pipe has delivered, since `TextIOWrapper` hides its buffer."""

    def __init__(self, stream: io.BufferedReader) -> None:
        self._stream = stream
        self.line_count = 0

    def readable(self) -> bool:
        return True

    def read1(self, size: int) -> bytes:
        block = self._stream.read1(max(size, _BLOCK_SIZE))
        self.line_count += block.count(b"\n")
        return block


class Lines:
    """The lines of a file, or of standard input for ``"-"``, without their line ends.

    Args:
        path: The file. It may be gzip, xz, or a zip archive of one member.
        encoding: Its encoding, unless it starts with a byte order mark.
        max_length: The most characters that a line may have.
        errors: If given, an invalid line does not raise: its cause is stored here by line number,
            and it is yielded empty, or with surrogates in place of undecodable bytes.
    """

    def __init__(
        self,
        path: StrPath,
        encoding: str,
        max_length: int = MAX_LINE_LENGTH,
        errors: dict[int, str] | None = None,
    ) -> None:
        try:
            io.TextIOWrapper(io.BytesIO(), encoding)
        except (LookupError, ValueError):
            raise DataError(
                f"--encoding: there is no encoding {encoding!r}; try cp1250 or latin2"
            ) from None
        self.name = "standard input" if path == "-" else str(path)
        self.is_pipe = path == "-"
        self._encoding, self._max_length, self._errors = encoding, max_length, errors
        self._line_count = 0
        self._counter: _LineCounter | None = None
        self._is_in_long_line = False
        self._lines = chain.from_iterable(self._read_blocks(path))

    def __iter__(self) -> Iterator[str]:
        return self._lines

    def has_pending_line(self, timeout: float = 0) -> bool:
        """Return whether reading would not block. A client may await its reply before writing."""
        if self._is_in_long_line:
            return False
        if self._counter is None or self._counter.line_count > self._line_count:
            return True
        with suppress(OSError, ValueError):  # Windows cannot select on a pipe
            return bool(select([sys.stdin], [], [], timeout)[0])
        return False

    def read_sample(self, count: int) -> list[str]:
        """Consume the first `count` lines, or as many as a pipe has delivered."""
        lines = []
        for line in self._lines:
            lines.append(line)
            is_complete = line.strip() or self._errors is not None
            if len(lines) >= count or (
                is_complete and not self.has_pending_line(PIPE_TIMEOUT_SECONDS)
            ):
                break
        return lines

    def _read_blocks(self, path: StrPath) -> Iterator[list[str]]:
        if self.is_pipe and sys.stdin is None:
            raise DataError("standard input is closed")
        try:
            with ExitStack() as stack:
                raw = (
                    sys.stdin.buffer if self.is_pipe else stack.enter_context(Path(path).open("rb"))
                )
                binary = _decompress(cast(io.BufferedReader, raw), self.name, stack)
                self._encoding = get_encoding(binary.peek(3), self._encoding)
                if self.is_pipe:
                    self._counter = _LineCounter(binary)
                buffer = cast(io.BufferedReader, self._counter or binary)
                with io.TextIOWrapper(buffer, self._encoding, "surrogateescape") as stream:
                    yield from self._split_blocks(stream)
        except _ARCHIVE_ERRORS as error:
            raise DataError(f"{self.name} is a damaged or incomplete archive: {error}") from None
        except UnicodeError:  # surrogateescape covers only the encodings that extend ASCII
            raise self._make_encoding_error(self._line_count + 1) from None
        except OSError as error:
            raise DataError(f"cannot read {self.name}: {error.strerror or error}") from None

    def _split_blocks(self, stream: io.TextIOWrapper) -> Iterator[list[str]]:
        """Yield whole lines: one at a time from a pipe, and a block at a time from a file."""
        block_size = 0 if self.is_pipe else _BLOCK_SIZE
        while block := stream.read(block_size) + stream.readline(self._max_length + 1):
            lines = block.removesuffix("\n").split("\n")
            is_too_long = len(lines[-1]) > self._max_length
            first_number = self._line_count + 1
            self._line_count += len(lines)
            if is_too_long or "\0" in block or has_surrogate(block):
                lines = [self._check_line(*item) for item in enumerate(lines, first_number)]
            if first_number == 1:
                lines[0] = lines[0].removeprefix("\ufeff")
            self._is_in_long_line = is_too_long
            yield lines
            while is_too_long and block and not block.endswith("\n"):
                block = stream.readline(_BLOCK_SIZE)

    def _check_line(self, number: int, line: str) -> str:
        if len(line) > self._max_length:
            error = make_line_error(
                self.name, number, f"a line may have {self._max_length} characters"
            )
        elif "\0" in line or has_surrogate(line):
            error = self._make_encoding_error(number, "\0" in line)
        else:
            return line
        if self._errors is None:
            raise error
        self._errors[number] = str(error).partition(": ")[2]
        return "" if "\0" in line or len(line) > self._max_length else line

    def _make_encoding_error(self, number: int, has_nul: bool = False) -> EncodingError:
        cause = "this holds a NUL, so it" if has_nul else "this"
        error = EncodingError(
            f"{self.name}, line {number}: {cause} is not {self._encoding} text; {_ENCODING_ADVICE}"
        )
        error.line = number
        return error


def _decompress(raw: io.BufferedReader, name: str, stack: ExitStack) -> io.BufferedReader:
    magic = raw.peek(6)
    if magic.startswith(b"\x1f\x8b"):
        return cast(io.BufferedReader, stack.enter_context(gzip.open(raw)))
    if magic.startswith(b"\xfd7zXZ\0"):
        return cast(io.BufferedReader, stack.enter_context(lzma.open(raw)))
    if not magic.startswith(b"PK\3\4"):
        return raw
    if not raw.seekable():
        raise DataError(f"{name}: a zip archive cannot be read from a pipe; give its path")
    try:
        archive = stack.enter_context(zipfile.ZipFile(raw))
        return cast(
            io.BufferedReader, stack.enter_context(archive.open(_find_member(archive, name)))
        )
    except (RuntimeError, UnicodeError) as error:  # encrypted, or of an unsupported version
        raise DataError(f"cannot extract {name}: {error}") from None


def _find_member(archive: zipfile.ZipFile, name: str) -> str:
    members = [
        member
        for member in archive.namelist()
        if not member.endswith(("/", ".DS_Store")) and not member.startswith("__MACOSX/")
    ]
    if "[Content_Types].xml" in members or "mimetype" in members:
        raise DataError(
            f"{name} is a workbook or a document; name it .xlsx or .ods, or save its table as CSV"
        )
    if len(members) != 1:
        raise DataError(f"{name} holds {len(members)} files; extract it and name the one to read")
    if not is_streamable(archive.getinfo(members[0])):
        raise DataError(f"{name} uses an unsupported compression method; extract it first")
    return members[0]
