"""Measuring a baseline's accuracy on held-out lemmas."""

from collections.abc import Mapping, Sequence

from segmorph.core.system import (
    MIN_HELD_OUT_LEMMAS,
    Candidate,
    Query,
    Row,
    group_gold_forms,
    is_held_out,
)

Gold = Mapping[Query, Sequence[str]]


def hold_out_lemmas(rows: Sequence[Row], seed: int) -> tuple[Sequence[Row], Gold]:
    """Return the training rows and the held-out lemmas' forms. Small data is not split."""
    lemmas = {row.lemma for row in rows if row.form is not None}
    held_out = {lemma for lemma in lemmas if is_held_out(lemma, seed)}
    if not MIN_HELD_OUT_LEMMAS <= len(held_out) < len(lemmas):
        return rows, {}
    train = [row for row in rows if row.lemma not in held_out]
    return train, group_gold_forms([row for row in rows if row.lemma in held_out])


def compute_form_accuracy(answers: Sequence[Sequence[Candidate]], gold: Gold) -> float:
    pairs = zip(answers, gold.values(), strict=True)
    return 100 * sum(candidates[0].form in forms for candidates, forms in pairs) / len(gold)
