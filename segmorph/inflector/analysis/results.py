"""The values that `Inflector.analyze` returns."""

from functools import lru_cache
from typing import NamedTuple

from segmorph.core.tags import Tagset, format_tags


class Analysis(NamedTuple):
    """A lemma and tags that a form may have.

    Attributes:
        lemma: The citation form.
        tags: The cell, with inherent tags such as gender.
        probability: Among the form's analyses in running text.
        attested: Whether the training data has this form of this word.
    """

    lemma: str
    tags: str
    probability: float
    attested: bool = False

    @property
    def guessed(self) -> bool:
        """Whether the stem is unknown to the model."""
        return isinstance(self, Guess)


class Guess(Analysis):
    """An analysis whose stem is unknown. It has the same four fields."""

    __slots__ = ()


@lru_cache(maxsize=1 << 14)
def format_analysis_tags(hints: Tagset, cell: Tagset) -> str:
    return format_tags(hints | cell)
