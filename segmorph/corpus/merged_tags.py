"""Detecting distinct tag strings of one file that parse to the same tagset."""

from collections import Counter

from segmorph.core.errors import DataError
from segmorph.core.progress import log
from segmorph.core.tags import DIMENSION_OF, Tagset, format_tags, split_tag_path


class MergeDetector:
    """Reports each merge, and refuses one that loses a distinction between two forms."""

    def __init__(self, file_name: str) -> None:
        self._file_name = file_name
        self._text_by_tags: dict[Tagset, str] = {}
        self._forms: dict[tuple[str, Tagset], dict[str, set[str]]] = {}
        self._has_warned = False

    def add_tags(self, text: str, tags: Tagset) -> bool:
        """Record a tag string. Return whether its order may carry meaning that `tags` lacks."""
        first_text = self._text_by_tags.setdefault(tags, text)
        if first_text != text and not self._has_warned:
            self._has_warned = True
            log.warning(
                "%s: %r and %r are both read as the cell %s; tags are a set, in any order and case",
                *(self._file_name, first_text, text, format_tags(tags)),
            )
        paths = map(split_tag_path, tags)
        value_counts = Counter((*path[:-1], DIMENSION_OF.get(path[-1])) for path in paths)
        has_two_values = any(count > 1 and key[-1] for key, count in value_counts.items())
        return has_two_values or "-" in text.strip("-|") or "." in text.replace("V.", "")

    def add_form(self, lemma: str, text: str, tags: Tagset, form: str) -> None:
        """Raise `DataError` if another string for `tags` gave `lemma` a different form."""
        forms_by_text = self._forms.setdefault((lemma, tags), {})
        for other_text, forms in forms_by_text.items():
            if other_text.casefold() != text.casefold() and form not in forms:
                raise DataError(
                    f"{other_text!r} and {text!r} give {lemma!r} different forms, but are both "
                    f"read as {format_tags(tags)}; label each argument's role (1SG.SBJ, 2PL.OBJ, "
                    "3SG.POSS), nest tags in brackets as in CAUS(PASS), or write both alike"
                )
        forms_by_text.setdefault(text, set()).add(form)
