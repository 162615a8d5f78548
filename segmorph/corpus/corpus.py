"""Examples together with where they came from."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from segmorph.core.examples import Example
from segmorph.core.tags import NO_TAGS, Tagset


class SourceNote(NamedTuple):
    """One source of training data.

    Attributes:
        name: The file's name, or the public source's.
        licence: Empty for the user's own data.
        rows: The number of rows that were kept.
        skipped: The number of skipped rows by reason.
    """

    name: str
    licence: str
    rows: int
    skipped: dict[str, int]


class TreebankStatistics(NamedTuple):
    """What a merged treebank says beyond its forms. Cells and features have no inherent tags."""

    cell_counts: Counter[Tagset]
    lemma_counts: Counter[tuple[str, str]]  # by lemma and part of speech
    ud_cells: dict[Tagset, Tagset]  # the cell that each set of UD features names, commonest first
    split_cells: set[Tagset]  # features that are cells of their own for a few words: am, are


@dataclass(frozen=True)
class Corpus:
    examples: list[Example]  # in the order of their files, duplicates too
    sources: tuple[SourceNote, ...]
    hints: Tagset = NO_TAGS  # tags that a column of genders or classes declared inherent
    treebank: TreebankStatistics | None = None
    lookup_only_lemmas: frozenset[str] = frozenset()  # stored, but hidden from the system's fit
    glosses: Mapping[str, str] = field(default_factory=dict)  # a sheet's meanings, by lemma

    @classmethod
    def from_examples(
        cls, examples: list[Example], skipped: dict[str, int], name: str, licence: str = ""
    ) -> "Corpus":
        return cls(examples, (SourceNote(name, licence, len(examples), skipped),))

    @classmethod
    def concatenate(cls, parts: Sequence["Corpus"]) -> "Corpus":
        examples = [example for part in parts for example in part.examples]
        return cls(
            examples,
            tuple(source for part in parts for source in part.sources),
            NO_TAGS.union(*(part.hints for part in parts)),
            next((part.treebank for part in parts if part.treebank), None),
            frozenset[str]().union(*(part.lookup_only_lemmas for part in parts)),
            {lemma: gloss for part in parts for lemma, gloss in part.glosses.items()},
        )
