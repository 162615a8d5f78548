"""What a language may add to analysis. The defaults serve any language."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from segmorph.core.tags import Tagset

STEM = "\uffff"  # a noncharacter; it stands for the letters that a lemma and its form share


class FormPattern(NamedTuple):
    """A form of any word that inflects alike. `lemma` and `form` each contain `STEM` once."""

    lemma: str
    hints: Tagset
    cell: Tagset
    form: str


class AnalysisRules:
    # The parts of speech that take new words, and their lemmas' endings. None allows any.
    open_classes: Mapping[str, tuple[str, ...]] | None = None

    def derive_forms(self, stored: FormPattern) -> Iterable[FormPattern]:
        """Yield the forms that the grammar builds on a lower-case `stored` one, for the index."""
        return ()

    def may_be_name(self, lemma: str, pos: str) -> bool:
        """Return whether a guessed lower-case `lemma` keeps the capitals of its form."""
        return pos in ("N", "PROPN", "NOUN", "")
