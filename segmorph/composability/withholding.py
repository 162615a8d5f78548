"""A test of the paper's claim: does a fitted system predict the composable tagsets?"""

import random
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from segmorph.composability.measure import compute_percent
from segmorph.composability.patterns import Pattern, SegmentedData, list_affixes
from segmorph.core.errors import DataError
from segmorph.core.tags import Tagset, sort_cells
from segmorph.evaluation import Accuracy, evaluate
from segmorph.inflector.fitting import fit

WITHHELD_SHARE = 0.2
MAX_LEMMAS_SCORED = 300  # in each tagset


class WithheldTagset(NamedTuple):
    """One withheld tagset. A form is composable if the kept tagsets have all of its segments."""

    tags: Tagset
    composable: bool  # all of its forms are
    composable_forms: Accuracy
    other_forms: Accuracy

    @property
    def accuracy(self) -> Accuracy:
        return _sum_accuracies([self.composable_forms, self.other_forms])


@dataclass(frozen=True)
class WithholdingResult:
    tagsets: list[WithheldTagset]
    budget: str

    @property
    def composability(self) -> float | None:
        """The percentage of the withheld tagsets that the kept ones could compose."""
        return compute_percent(sum(tagset.composable for tagset in self.tagsets), len(self.tagsets))

    @property
    def tagset_accuracy(self) -> float | None:
        return compute_percent(
            sum(not tagset.accuracy.wrong for tagset in self.tagsets), len(self.tagsets)
        )

    @property
    def form_composability(self) -> float | None:
        """The percentage of their forms that the kept tagsets could compose."""
        return compute_percent(self.composable_forms.total, self.accuracy.total)

    @property
    def accuracy(self) -> Accuracy:
        return _sum_accuracies([tagset.accuracy for tagset in self.tagsets])

    @property
    def composable_forms(self) -> Accuracy:
        return _sum_accuracies([tagset.composable_forms for tagset in self.tagsets])

    @property
    def other_forms(self) -> Accuracy:
        return _sum_accuracies([tagset.other_forms for tagset in self.tagsets])


def _sum_accuracies(parts: Collection[Accuracy]) -> Accuracy:
    return Accuracy(sum(part.correct for part in parts), sum(part.total for part in parts))


def choose_withheld(tagsets: Collection[Tagset], seed: int) -> list[Tagset]:
    """A fifth of the tagsets, at random, such that the others still have every tag."""
    shuffled = sort_cells(tagsets)
    random.Random(seed).shuffle(shuffled)
    tag_counts = Counter(tag for tags in tagsets for tag in tags)
    selected: list[Tagset] = []
    for tags in shuffled:
        if len(selected) < WITHHELD_SHARE * len(tagsets) and all(
            tag_counts[tag] > 1 for tag in tags
        ):
            tag_counts.subtract(tags)
            selected.append(tags)
    if not selected:
        raise DataError("no tagset can be withheld: each has a tag that no other has")
    return sort_cells(selected)


def evaluate_withholding(
    data: SegmentedData, seed: int, device: str, settings: Mapping[str, Any] | None
) -> WithholdingResult:
    """Fit the segment system without some tagsets, and score it on them.

    It is given the rows as the data has them, so it never sees segments induced from withheld ones.
    """
    withheld = {tags: data.by_tagset[tags] for tags in choose_withheld(data.by_tagset, seed)}
    kept = [pattern for pattern in data.patterns if pattern.tags not in withheld]
    rows = [row for pattern in kept for row in pattern.rows]
    rows += [row for row in data.unsegmented if row.tags not in withheld]
    rows.sort(key=lambda row: row.line)  # variants come best first
    model = fit(rows, seed=seed, device=device, settings=settings)
    # A lemma may have the same cell again under other inherent tags, which would leak the answer.
    cells = {tags: model.cell_of(tags) for tags in {row.tags for row in rows}}
    trained = {(row.lemma, cells[row.tags]) for row in rows}
    kept_affixes = {affix for pattern in kept for affix, _ in list_affixes(pattern.segments)}

    def is_composable(pattern: Pattern) -> bool:
        return all(affix in kept_affixes for affix, _ in list_affixes(pattern.segments))

    tagsets = []
    for tags, patterns in withheld.items():
        cell = model.cell_of(tags)
        gold_rows = [
            row for pattern in patterns for row in pattern.rows if (row.lemma, cell) not in trained
        ]
        if not gold_rows:
            continue
        lemmas = sorted({row.lemma for row in gold_rows})
        sampled_lemmas = set(
            random.Random(seed).sample(lemmas, min(MAX_LEMMAS_SCORED, len(lemmas)))
        )
        outcomes = list(
            evaluate(
                [row for row in gold_rows if row.lemma in sampled_lemmas], model=model
            ).outcomes
        )
        composable_lemmas = {
            row.lemma for pattern in filter(is_composable, patterns) for row in pattern.rows
        }
        composable = Accuracy.from_outcomes(
            outcome for outcome in outcomes if outcome.lemma in composable_lemmas
        )
        other = Accuracy.from_outcomes(
            outcome for outcome in outcomes if outcome.lemma not in composable_lemmas
        )
        tagsets.append(WithheldTagset(tags, all(map(is_composable, patterns)), composable, other))
    return WithholdingResult(tagsets, model.summary.budget)
