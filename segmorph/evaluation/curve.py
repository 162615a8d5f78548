"""Accuracy against the amount of training data (figure 1 of Sourada et al. 2024)."""

import random
from collections.abc import Iterable

from segmorph.core.errors import DataError
from segmorph.corpus import Data, as_corpus
from segmorph.evaluation.scores import Scores
from segmorph.evaluation.scoring import evaluate
from segmorph.inflector.fitting import fit


def learning_curve(
    train: Data, gold: Data, sizes: Iterable[int], *, system: str = "segment", seed: int = 0
) -> dict[int, Scores]:
    """Fit on growing random samples of the training lemmas, and score each fit.

    With one seed, every system gets the same lemmas, and each sample contains the smaller ones.

    Args:
        train: The training data: paths or (lemma, form, tags) rows.
        gold: The forms to score against.
        sizes: The numbers of lemmas.
        system: The name of the system to fit.
        seed: The seed of the samples and of the fits.

    Returns:
        The scores for each size.

    Raises:
        DataError: A size is not between 1 and the number of training lemmas.

    >>> train = [("cat", "cats", "N;PL"), ("dog", "dogs", "N;PL")]
    >>> learning_curve(train, [("rat", "rats", "N;PL")], [1], system="affix")[1].form_accuracy
    100.0
    """
    rows, gold, sizes = as_corpus(train).examples, as_corpus(gold), list(sizes)
    lemmas = sorted({row.lemma for row in rows})
    if impossible := [size for size in sizes if not 0 < size <= len(lemmas)]:
        raise DataError(f"cannot draw {impossible[0]:,} of the {len(lemmas):,} training lemmas")
    random.Random(seed).shuffle(lemmas)
    curve = {}
    for size in sizes:
        sample = set(lemmas[:size])
        model = fit([row for row in rows if row.lemma in sample], system=system, seed=seed)
        curve[size] = evaluate(gold, model=model)
    return curve
