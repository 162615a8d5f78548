"""The model file: a zip of JSON, arrays and tries, with a checksum. No pickle, no code.

JSON members are deflated. The others are stored uncompressed and aligned, and are read in place.
"""

import hashlib
import io
import json
import mmap
import struct
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from segmorph.core.errors import ModelError
from segmorph.core.files import StrPath, write_atomically
from segmorph.core.system import StateDict

FORMAT_VERSION = 3
MAX_UNPACKED_BYTES = 4 << 30

Content = bytes | mmap.mmap

_LOCAL_HEADER = struct.Struct("<26xHH")  # a zip member's header ends with two lengths: name, extra
_SIGNATURE = b"segmorph"  # the first member's name, so it is at a fixed offset
_SIGNATURE_END = _LOCAL_HEADER.size + len(_SIGNATURE)
_CHECKSUM_BYTES = 64  # the zip's comment: SHA-256, in hex, of all that precedes it
_ALIGNMENT = 64
_PADDING_FIELD = struct.Struct("<HH")  # the id and length of a zip extra field
_PADDING_ID = 0x6D73
_LENGTH_PREFIX = struct.Struct("<Q")  # of a .bin member
_MAX_NPY_HEADER_BYTES = 1 << 12


def pack(sections: Mapping[str, StateDict]) -> bytes:
    """Return the file's content. Equal `sections` give equal bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = bytes(_CHECKSUM_BYTES)
        archive.writestr(zipfile.ZipInfo(_SIGNATURE.decode()), str(FORMAT_VERSION))
        for section, parts in sections.items():
            for name in sorted(parts):
                extension, content = _encode_part(parts[name])
                member = zipfile.ZipInfo(f"{section}/{name}.{extension}")
                if extension == "json":
                    member.compress_type = zipfile.ZIP_DEFLATED
                else:
                    header_size = _LOCAL_HEADER.size + len(member.filename.encode())
                    padding = -(buffer.tell() + header_size + _PADDING_FIELD.size) % _ALIGNMENT
                    member.extra = _PADDING_FIELD.pack(_PADDING_ID, padding) + bytes(padding)
                archive.writestr(member, content)
    with buffer.getbuffer() as view:
        view[-_CHECKSUM_BYTES:] = _compute_checksum(view)
    return buffer.getvalue()


def write_model(path: StrPath, content: bytes) -> None:
    """Write the file atomically."""
    check_replaceable(path)
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(content)


def check_replaceable(path: StrPath) -> None:
    """Raise ModelError if `path` is a non-empty file that is not a model."""
    if Path(path).is_file() and Path(path).stat().st_size and not is_model(path):
        raise ModelError(f"refusing to overwrite {path}: the file exists and is not a model")


def is_model(path: StrPath) -> bool:
    try:
        if Path(path).is_file():
            with Path(path).open("rb") as file:
                return _has_signature(file.read(_SIGNATURE_END))
    except OSError:
        pass
    return False


def read_model(path: StrPath, *, mapped: bool = False) -> Content:
    """Return the file's bytes, or a memory map if `mapped`: then it must not be overwritten."""
    try:
        with Path(path).open("rb") as file:
            if not _has_signature(start := file.read(_SIGNATURE_END)):
                raise ModelError(f"{path} is not a segmorph model")
            if mapped:
                return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            return start + file.read()
    except OSError as error:
        raise ModelError(f"cannot read the model {path}: {error.strerror}") from error


@contextmanager
def decoding(name: str) -> Iterator[None]:
    """Report a failure to decode as a ModelError: a valid checksum doesn't prove valid content."""
    try:
        yield
    except (ModelError, ImportError):
        raise
    except Exception as error:
        raise ModelError(
            f"{name} is damaged, or is from another release ({type(error).__name__}: "
            f"{str(error)[:100]}); copy or fit it again"
        ) from error


class Archive:
    """The verified `content` of a model file. `name` identifies it in error messages.

    If `is_trusted`, the checksum is not verified, which saves reading the whole file.
    """

    def __init__(self, content: Content, name: str, is_trusted: bool = False) -> None:
        self.content, self.name = memoryview(content), name
        # The checksum is the same in every format version, so it is verified before any parsing.
        checksum = bytes(self.content[-_CHECKSUM_BYTES:])
        if not is_trusted and checksum != _compute_checksum(self.content):
            raise ModelError(f"{name} is truncated, altered or damaged; copy or fit it again")
        self.checksum = checksum.decode("latin-1")
        with decoding(name):
            file: Any = io.BytesIO(content) if isinstance(content, bytes) else content
            self.members = zipfile.ZipFile(file).infolist()
            if sum(member.file_size for member in self.members) > MAX_UNPACKED_BYTES:
                raise ModelError(f"{name} would unpack to more than {MAX_UNPACKED_BYTES >> 30} GB")
            self.version = int(bytes(self.read_member(self.members[0])))
        if self.version > FORMAT_VERSION:
            raise ModelError(
                f"{name} has format version {self.version}, and this segmorph reads up to "
                f"{FORMAT_VERSION}; upgrade segmorph"
            )

    def read_member(self, member: zipfile.ZipInfo) -> memoryview:
        """Return a view of a stored member, or the inflated bytes of a deflated one."""
        lengths = _LOCAL_HEADER.unpack_from(self.content, member.header_offset)
        start = member.header_offset + _LOCAL_HEADER.size + sum(lengths)
        data = self.content[start : start + member.compress_size]
        if member.compress_type == zipfile.ZIP_DEFLATED:
            data = memoryview(zlib.decompressobj(-15).decompress(data, member.file_size + 1))
        elif member.compress_type != zipfile.ZIP_STORED:
            raise ValueError(f"{member.filename} has an unsupported compression method")
        if len(data) != member.file_size:
            raise ValueError(f"{member.filename} does not have its declared size")
        return data


class Section(Mapping[str, Any]):
    """The parts of one section of an archive, each decoded on every look-up.

    Arrays and byte strings are read-only views of the archive's content.
    """

    def __init__(self, archive: Archive, section: str) -> None:
        self._archive = archive
        self._members = {
            member.filename.partition("/")[2].rpartition(".")[0]: member
            for member in archive.members
            if member.filename.startswith(f"{section}/")
        }

    def __getitem__(self, name: str) -> Any:
        with decoding(self._archive.name):
            member = self._members[name]
            return _decode_part(member.filename, self._archive.read_member(member))

    def get(self, name: str, default: Any = None) -> Any:
        """Return an optional part. Indexing an absent part raises ModelError, not KeyError."""
        return self[name] if name in self._members else default

    def __contains__(self, name: object) -> bool:
        return name in self._members

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)


def _has_signature(start: bytes) -> bool:
    return start.startswith(b"PK") and start.endswith(_SIGNATURE)


def _compute_checksum(content: memoryview) -> bytes:
    return hashlib.sha256(content[:-_CHECKSUM_BYTES]).hexdigest().encode()


def _encode_part(part: Any) -> tuple[str, bytes]:
    import numpy as np

    if isinstance(part, bytes | memoryview):
        return "bin", _LENGTH_PREFIX.pack(len(part)) + part
    if not isinstance(part, np.ndarray):
        return "json", json.dumps(part, separators=(",", ":")).encode()
    buffer = io.BytesIO()
    np.save(buffer, part, allow_pickle=False)
    return "npy", buffer.getvalue()


def _decode_part(filename: str, data: memoryview) -> Any:
    if filename.endswith(".json"):
        return json.loads(str(data, "utf-8"))
    if filename.endswith(".bin"):
        if _LENGTH_PREFIX.unpack_from(data)[0] != len(data) - _LENGTH_PREFIX.size:
            raise ValueError(f"{filename} does not have its declared size")
        return data[_LENGTH_PREFIX.size :]
    import numpy as np

    header = io.BytesIO(data[:_MAX_NPY_HEADER_BYTES])
    np.lib.format.read_magic(header)
    shape, is_fortran_order, dtype = np.lib.format.read_array_header_1_0(header)
    if dtype.hasobject:
        raise ValueError(f"{filename} holds pickled objects, and allow_pickle is off")
    array = np.frombuffer(data[header.tell() :], dtype)
    return array.reshape(shape, order="F" if is_fortran_order else "C")
