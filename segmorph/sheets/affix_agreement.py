"""Scoring a form by how well its affixes agree with those of its word's other forms.

A vote of cell-to-cell edits copies a source's typo, and is diluted by cells that say nothing of
the target. This naive Bayes model reads only affixes, so an unrelated cell or a typo is neutral.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from math import prod

from segmorph.core.alignment import find_edit
from segmorph.core.caching import cached_method
from segmorph.core.system import Word
from segmorph.core.tags import Tagset

# Tuned on sheets with other words than the reported ones.
ENDING_LENGTH = 2
SMOOTHING_COUNT = 1.5  # of the prior, in each conditional distribution
EVIDENCE_COUNT = 2  # source cells, since their evidence is correlated
UNSEEN_COUNT = 0.3  # of affixes that no other word has in the cell

Signature = tuple[str, str]  # a form's prefix, and its last letters if they are not the lemma's


def get_signature(lemma: str, form: str) -> Signature:
    """Return the affixes of `form`, without changes of the stem's edges.

    >>> get_signature("bili", "namili"), get_signature("putol", "iputulin")
    (('na', ''), ('i', 'in'))
    """
    old_head, new_head, old_tail, new_tail = find_edit(lemma, form)
    prefix = new_head[: max(0, len(new_head) - len(old_head))]
    return prefix.rstrip("-"), form[-ENDING_LENGTH:] if old_tail or new_tail else ""


class AffixAgreement:
    def __init__(self, columns: Mapping[Tagset, Mapping[Word, str]]) -> None:
        self._signatures = {
            cell: {word: get_signature(word.lemma, form) for word, form in column.items()}
            for cell, column in columns.items()
        }

    @cached_method()
    def _count_pairs(self, source: Tagset, target: Tagset) -> dict[Signature, Counter[Signature]]:
        """Return the counts of target signatures for each source signature."""
        counts: dict[Signature, Counter[Signature]] = defaultdict(Counter)
        for word, signature in self._signatures[target].items():
            if word in self._signatures[source]:
                counts[self._signatures[source][word]][signature] += 1
        return counts

    @cached_method()
    def _count_signatures(self, cell: Tagset) -> Counter[Signature]:
        return Counter(self._signatures[cell].values())

    def score_form(self, word: Word, cell: Tagset, form: str, sources: Sequence[Tagset]) -> float:
        """Return a factor for the probability of `form`. The word's own form is left out."""
        if not (column := self._signatures.get(cell)):
            return 1
        signature, recorded = get_signature(word.lemma, form), column.get(word)
        own_total, own_count = recorded is not None, recorded == signature
        count = self._count_signatures(cell)[signature] - own_count
        prior = (count + UNSEEN_COUNT) / (len(column) - own_total + UNSEEN_COUNT)
        ratios = []
        for source in sources:
            if source_signature := self._signatures[source].get(word):
                counts = self._count_pairs(source, cell)[source_signature]
                total = counts.total() - own_total + SMOOTHING_COUNT
                ratios.append(((counts[signature] - own_count) / prior + SMOOTHING_COUNT) / total)
        return float(prod(ratios) ** (EVIDENCE_COUNT / max(EVIDENCE_COUNT, len(ratios))))
