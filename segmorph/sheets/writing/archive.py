"""A workbook as a zip archive of XML members, of which only the edited ones are rewritten."""

import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from typing import Any

from lxml import etree

from segmorph.core.errors import DataError
from segmorph.core.files import is_streamable

MAX_XML_BYTES = 64 << 20  # of one parsed member
MAX_ARCHIVE_BYTES = 1 << 30  # of all members, uncompressed

Element = Any  # lxml has no type annotations


class XmlArchive:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._edited: dict[str, Element] = {}
        with self.report_errors(), zipfile.ZipFile(path) as archive:
            members = archive.infolist()
        # Office Open XML's part names are case-insensitive.
        self.members = {member.filename.lower(): member for member in members}
        if any(
            name.startswith("_xmlsignatures/") or "documentsignatures" in name
            for name in self.members
        ):
            raise DataError(f"filling {path} would invalidate its signature; save an unsigned copy")
        if sum(member.file_size for member in members) > MAX_ARCHIVE_BYTES:
            raise DataError(f"{path} exceeds {MAX_ARCHIVE_BYTES >> 20} MB when uncompressed")
        if not all(map(is_streamable, members)):
            raise DataError(f"{path} uses an unsupported compression method; save it again")

    @contextmanager
    def report_errors(self) -> Iterator[None]:
        """Convert the errors that a malformed workbook causes to a `DataError`."""
        try:
            yield
        except DataError:
            raise
        except (
            zipfile.BadZipFile,
            zlib.error,
            etree.XMLSyntaxError,
            EOFError,
            AttributeError,  # a required element or attribute is missing
            TypeError,
            LookupError,
            ValueError,
        ) as error:
            raise DataError(f"cannot edit the workbook {self.path}: {error}") from None

    def parse_member(self, name: str) -> Element:
        member = self.members[name.lower()]
        if member.file_size > MAX_XML_BYTES:
            raise DataError(
                f"{name} in {self.path} exceeds {MAX_XML_BYTES >> 20} MB; save the sheet as CSV"
            )
        with zipfile.ZipFile(self.path) as archive, archive.open(member.filename) as file:
            return etree.parse(file, etree.XMLParser(resolve_entities=False)).getroot()

    def replace_member(self, name: str, root: Element) -> None:
        self._edited[name.lower()] = root

    def write_copy(self, output: Path) -> None:
        """Keep the members' order and compression, which OpenDocument's `mimetype` requires."""
        with zipfile.ZipFile(self.path) as source, zipfile.ZipFile(output, "w") as target:
            target.comment = source.comment
            for member in source.infolist():
                with target.open(copy(member), "w") as target_file:
                    if (root := self._edited.get(member.filename.lower())) is not None:
                        tree = root.getroottree()
                        standalone = tree.docinfo.standalone or None
                        tree.write(
                            target_file,
                            encoding="UTF-8",
                            xml_declaration=True,
                            standalone=standalone,
                        )
                    else:
                        with source.open(member) as source_file:
                            shutil.copyfileobj(source_file, target_file)
