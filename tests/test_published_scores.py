"""The published outputs of other people's systems get their published scores."""

import pytest

from segmorph.evaluation import evaluate, pool, vote

NEOLOGISMS = "czech-oov/test_oov_data.txt"

# Table 5 of Sourada et al. 2024: form accuracy, and whole paradigms right of the 101.
TABLE_5 = {
    "copy": (13.13, 0),
    "sklonuj": (86.22, 55),
    "sig-nonneural": (89.49, 71),
    "sig-trm": (87.53, 63),
    "sig-trm-tune": (86.51, 55),
    "retro": (89.34, 71),
    "lstm": (86.95, 58),
    "transformer": (87.24, 61),
}


@pytest.fixture(scope="module")
def published(data):
    outputs = data / "published/czech-neologisms"
    return {
        name: evaluate(data / NEOLOGISMS, predictions=outputs / f"{name}.txt") for name in TABLE_5
    }


@pytest.mark.parametrize("system", TABLE_5)
def test_table_5(published, system):
    scores = published[system]
    assert (round(scores.form_accuracy, 2), round(scores.paradigm_accuracy)) == TABLE_5[system]
    assert (scores.forms, scores.lemmas) == (1379, 101)


def test_the_papers_ensemble_is_reproduced_up_to_its_random_ties(published):
    names = ("sig-nonneural", "sig-trm-tune", "retro", "lstm", "transformer")
    voted = vote([published[name] for name in names])
    assert voted.form_accuracy == pytest.approx(90.43, abs=0.35)


def test_cluzh_large(data):
    task = data / "sigmorphon2022"
    outputs = sorted((data / "published/sigmorphon2022/cluzh").glob("*_large.test"))
    scores = pool(
        evaluate(
            task / f"{path.stem.removesuffix('_large')}.gold",
            predictions=path,
            train=task / f"{path.stem}.train",
        )
        for path in outputs
    )
    assert len(outputs) == 20
    assert round(scores.form_accuracy, 2) == 67.85
    assert {name: round(part.percent, 2) for name, part in scores.partitions.items()} == {
        "both": 90.99,
        "lemma": 41.43,
        "features": 87.17,
        "neither": 60.30,
    }
    assert scores.trained_on == 0
