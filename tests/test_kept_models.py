"""Model files of every released format version still open, and answer as they did.

`models/1-*.segmorph` were fitted on the invented language, and must never be fitted again. Each has
the answers that it gave then beside it, as lemma, tags, form, probability and stage.
"""

from pathlib import Path

import pytest

import segmorph
from segmorph.inflector.storage.modelfile import FORMAT_VERSION

KEPT = sorted((Path(__file__).parent / "models").glob("*.segmorph"))


def test_every_format_version_has_a_kept_model():
    assert {int(path.name.partition("-")[0]) for path in KEPT} == set(range(1, FORMAT_VERSION + 1))


@pytest.mark.parametrize("path", KEPT, ids=lambda path: path.stem)
def test_a_kept_model_answers_alike(path):
    lines = path.with_suffix(".tsv").read_text(encoding="utf-8").splitlines()
    lemmas, tags, forms, probabilities, stages = zip(
        *(line.split("\t") for line in lines), strict=True
    )
    answers = segmorph.load(path).answer(map(segmorph.Request, lemmas, tags), explain=True)
    assert tuple(answer.form for answer in answers) == forms
    assert tuple(answer.explanation.stage for answer in answers) == stages
    assert [answer.probability for answer in answers] == pytest.approx(
        [*map(float, probabilities)], abs=0.01
    )
