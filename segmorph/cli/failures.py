"""Reporting the rows of a command's input that got no answer."""

from collections.abc import Iterable

from segmorph.core.progress import log

_MAX_REPORTED_CAUSES = 10


class FailureLog:
    """Logs the first failure of each cause, and at the end their number."""

    def __init__(self, file_name: str) -> None:
        self._file_name = file_name
        self._causes: set[str] = set()
        self._failure_count = self._request_count = 0

    def record_chunk(self, request_count: int, errors: Iterable[tuple[int, str]]) -> None:
        """Count a chunk's requests, and the line and cause of each one that failed."""
        self._request_count += request_count
        for line, cause in errors:
            self._failure_count += 1
            if cause not in self._causes and len(self._causes) < _MAX_REPORTED_CAUSES:
                self._causes.add(cause)
                location = f"{self._file_name}, line {line}: " if self._file_name else ""
                log.error("%s%s", location, cause)

    @property
    def has_only_failures(self) -> bool:
        return self._failure_count == self._request_count > 0

    def exit_on_failure(self) -> None:
        if self._failure_count and self._request_count > 1:
            log.error(f"{self._failure_count:,} of {self._request_count:,} rows got no answer")
        if self._failure_count:
            raise SystemExit(1)
