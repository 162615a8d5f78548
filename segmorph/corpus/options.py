"""Options for reading a file whose content is ambiguous."""

from dataclasses import dataclass

from segmorph.core.errors import DataError

ROLES = ("lemma", "form", "tags", "segments", "hints")
IGNORED = "-"
HYPHEN_MODES = ("boundaries", "spelling")


@dataclass(frozen=True)
class ReadOptions:
    """How to read a table.

    Args:
        columns: One of `ROLES`, or ``"-"``, for each column in order.
        encoding: The encoding of a file that has no byte order mark.
        tag_separator: Delimits tags, in addition to ``;`` and a space.
        variant_separator: Delimits variants; ``/`` by default in a wide sheet.
        lemma_column: The heading of the lemmas, in any letter case.
        hint_column: The heading of the hints.
        hyphens: Whether hyphens in forms are morpheme ``"boundaries"`` or ``"spelling"``.

    Raises:
        DataError: `columns` or `hyphens` is invalid.
    """

    columns: tuple[str, ...] = ()
    encoding: str = "utf-8"
    tag_separator: str = ""
    variant_separator: str = ""
    lemma_column: str = ""
    hint_column: str = ""
    hyphens: str | None = None

    def __post_init__(self) -> None:
        roles = [name for name in self.columns if name != IGNORED]
        is_valid = "lemma" in roles and set(roles) <= set(ROLES) and len(set(roles)) == len(roles)
        if self.columns and not is_valid:
            raise DataError(
                f"the columns {','.join(self.columns)!r} must name lemma, and may name "
                f"{', '.join(ROLES[1:])} once each; {IGNORED} ignores a column"
            )
        if self.hyphens not in (None, *HYPHEN_MODES):
            raise DataError(f"hyphens must be {' or '.join(HYPHEN_MODES)}, not {self.hyphens!r}")


DEFAULT_OPTIONS = ReadOptions()
