import importlib
from pathlib import Path

import pytest

from segmorph.corpus import as_corpus
from segmorph.evaluation import evaluate, pool


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent.parent / "experiments")
    return importlib.import_module


def test_ces_nouns_is_rebuilt_byte_for_byte(script, data, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.argv", ["make_ces_nouns.py", str(tmp_path)])
    script("make_ces_nouns").main()
    for name in ("train.txt", "dev.txt", "test.txt", "gender.tsv"):
        built, expected = (directory / "ces-nouns" / name for directory in (tmp_path, data))
        assert built.read_bytes() == expected.read_bytes()


def test_a_finished_result_is_not_measured_again(script, tmp_path, monkeypatch):
    common = script("common")
    monkeypatch.setattr(common, "RESULTS", tmp_path)
    with pytest.raises(ZeroDivisionError):
        common.load_or_measure("run", lambda: {"score": 1 / 0})
    assert common.load_or_measure("run", lambda: {"score": 1}) == {"score": 1}
    assert common.load_or_measure("run", lambda: {"score": 2}) == {"score": 1}


def test_code_version_changes_with_the_code_and_not_with_results(script, tmp_path):
    compute_code_version = script("common").compute_code_version
    versions = []
    for name, text in [
        ("segmorph/core/tags.py", "old"),
        ("segmorph/core/tags.py", "new"),
        ("data/ces/nouns.ini", ""),
        ("experiments/czech.py", ""),
        ("experiments/results/run.json", "{}"),
    ]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
        versions.append(compute_code_version(tmp_path))
    assert (len(set(versions)), versions[-1]) == (4, versions[-2])


def test_the_split_keeps_lemmas_apart(script):
    rows = [(f"word{n}", "form", tags) for n in range(1000) for tags in ("N;SG", "N;PL")]
    train, test = script("common").split_by_lemma(as_corpus(rows).examples)
    assert {row.lemma for row in train}.isdisjoint(row.lemma for row in test)
    assert len(train) + len(test) == 2000
    assert 150 < len(test) < 250


def test_stored_results_pool_as_scores_do(script):
    gold = [("ox", "oxen", "N;PL"), ("hen", "hens", "N;PL")]
    train = [("cat", "cats", "N;PL")]
    parts = [
        evaluate(gold, predictions=gold, train=train),
        evaluate(gold[:1], predictions=[("ox", "oxes", "N;PL")], train=train),
    ]
    stored = [part.to_json() for part in parts]
    pooled = script("common").compute_pooled_accuracy
    assert pooled(stored) == pooled(stored, "features") == pytest.approx(pool(parts).form_accuracy)
    assert pooled(stored, "both") is None
