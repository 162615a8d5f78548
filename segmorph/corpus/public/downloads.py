"""Finding a public file on this machine, or downloading and verifying it."""

import hashlib
import logging
import os
import sys
import threading
import time
from http import HTTPStatus
from pathlib import Path

from segmorph.core.errors import SourceError, require_libraries
from segmorph.core.files import get_home_directory, write_atomically
from segmorph.core.progress import log
from segmorph.corpus.public import catalogue
from segmorph.corpus.public.catalogue import PublicFile

CONNECT_TIMEOUT_SECONDS = 10.0
READ_TIMEOUT_SECONDS = 60.0
MAX_RETRIES = 2
RETRY_DELAY_SECONDS = 1.0  # times the number of the retry
_TRANSIENT_CLIENT_ERRORS = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


def locate_file(relative_path: str) -> Path:
    """Return a data file from SEGMORPH_DATA, else from the cache, else from a verified download.

    Raises:
        SourceError: The file is not in the catalogue, or cannot be downloaded.
    """
    if local_path := _find_local_file(relative_path):
        return local_path
    files = (file for source in catalogue.catalogue() for file in source.files)
    file = next((file for file in files if file.path == relative_path), None)
    if file is None:
        raise SourceError(f"{relative_path} is neither in SEGMORPH_DATA nor a public file")
    path = _get_cache_path(relative_path)
    if not path.is_file() or compute_blob_hash(path) != file.blob_hash:
        _download_file(file, path)
    return path


def is_available(relative_path: str) -> bool:
    return _find_local_file(relative_path) is not None or _get_cache_path(relative_path).is_file()


def compute_blob_hash(path: Path) -> str:
    """Return the file's git blob hash, which identifies it in its publisher's repository."""
    with path.open("rb") as file:
        prefix = b"blob %d\0" % path.stat().st_size
        return hashlib.file_digest(file, lambda: hashlib.sha1(prefix)).hexdigest()


def _find_local_file(relative_path: str) -> Path | None:
    directory = os.environ.get("SEGMORPH_DATA")
    path = Path(directory).expanduser() / relative_path if directory else None
    return path if path and path.is_file() else None


def _get_cache_path(relative_path: str) -> Path:
    return get_home_directory() / "data" / relative_path


def _download_file(file: PublicFile, path: Path) -> None:
    if os.environ.get("SEGMORPH_OFFLINE", "0") not in ("", "0"):
        raise SourceError(f"{file.path} is not here, and SEGMORPH_OFFLINE forbids downloads")
    log.info("Downloading %s", file.url)
    for attempt in range(MAX_RETRIES + 1):
        time.sleep(attempt * RETRY_DELAY_SECONDS)
        try:
            # Each process has its own temporary file, and only a verified one is renamed.
            with write_atomically(path) as temporary_path:
                _retrieve_url(file.url, temporary_path)
                if compute_blob_hash(temporary_path) != file.blob_hash:
                    raise ValueError("the file is truncated or altered, and was discarded")
            return
        except (OSError, ValueError) as error:  # these include the errors of requests
            if attempt == MAX_RETRIES or not _is_transient(error):
                raise SourceError(f"cannot download {file.url}: {error}") from None


def _is_transient(error: Exception) -> bool:
    if (response := getattr(error, "response", None)) is not None:
        return response.status_code >= 500 or response.status_code in _TRANSIENT_CLIENT_ERRORS
    return getattr(error, "errno", None) is None  # a local I/O error has one


def _retrieve_url(url: str, path: Path) -> None:
    with require_libraries():
        import pooch

    http_downloader = pooch.HTTPDownloader(
        progressbar=bool(sys.stderr and sys.stderr.isatty()),
        chunk_size=1 << 16,
        timeout=(CONNECT_TIMEOUT_SECONDS, READ_TIMEOUT_SECONDS),
    )

    def download_with_umask(url: str, temporary_name: str, _: object) -> None:
        Path(temporary_name).unlink()  # pooch has created it with mode 0600
        http_downloader(url, temporary_name, None)

    def is_other_thread(record: logging.LogRecord) -> bool:
        return record.thread != thread_id

    # pooch logs advice to pass `known_hash`, which cannot be a git blob hash.
    thread_id = threading.get_ident()
    pooch.get_logger().addFilter(is_other_thread)
    try:
        pooch.retrieve(url, None, path.name, path.parent, downloader=download_with_umask)
    finally:
        pooch.get_logger().removeFilter(is_other_thread)
