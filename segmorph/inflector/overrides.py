"""What `Inflector.using` adds to a model: hints and corrections, by lemma."""

from collections.abc import Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from segmorph.core.phrases import LexiconView
from segmorph.core.tags import Tagset

Value = TypeVar("Value")


class Correction(NamedTuple):
    hints: Tagset
    form: str | None


class LemmaTable(Generic[Value]):
    """An immutable mapping from lemmas that also matches them in another letter case."""

    def __init__(self) -> None:
        self.values: dict[str, Value] = {}
        self._keys_by_folded: dict[str, str] = {}

    def merge(self, values: Mapping[str, Value]) -> "LemmaTable[Value]":
        """Return a new table, in which `values` replace the current ones."""
        if not values:
            return self
        table = LemmaTable[Value]()
        table.values = {**self.values, **values}
        table._keys_by_folded = self._keys_by_folded | {key.casefold(): key for key in values}
        return table

    def find_key(self, lemma: str, lexicon: LexiconView) -> str | None:
        """Return the matching key. A lemma that the model stores matches only exactly."""
        if lemma in self.values:
            return lemma
        key = self._keys_by_folded.get(lemma.casefold())
        return None if key is None or lexicon.has_lemma(lemma) else key


HintTable = LemmaTable[Tagset]
CorrectionTable = LemmaTable[Mapping[Tagset, Sequence[Correction]]]
