"""One row of input as a request. It is apart from the readers, which are slow to import."""

from collections.abc import Sequence
from typing import NamedTuple

NO_LEMMA = "the row has no lemma"


class RequestRow(NamedTuple):
    lemma: str  # as given, but trimmed; "" in a blank row
    cells: tuple[str, ...] = ()  # the tags of each cell that the row names
    hints: str = ""
    line: int = 0
    fields: Sequence[str] = ()  # the whole row, as in the file
    pos: str = ""  # from a column of its own
    class_tag: str = ""
    error: str | None = None  # why the line is not a valid request

    @property
    def is_gap(self) -> bool:
        """Whether this row of a file requests nothing, and only keeps its position."""
        return not self.lemma and self.line > 0 and self.error is None
