"""Models that an earlier release stored under another spelling of a language code."""

import pytest
from cli_runner import run_cli

import segmorph
from segmorph.inflector.storage.store import get_stored_path


@pytest.fixture
def store_model(tmp_path, monkeypatch):
    monkeypatch.setenv("SEGMORPH_HOME", str(tmp_path))
    model = segmorph.fit([("ox", "oxen", "N;PL")], system="copy")
    return lambda code: model.save(get_stored_path(code))


@pytest.mark.parametrize(("stored_code", "typed_code"), [("cs", "cs"), ("cs_CZ", "ces")])
def test_reset_deactivates_aliases(store_model, stored_code, typed_code):
    store_model(stored_code)
    store_model("en")
    run_cli(f"reset --lang {typed_code}")
    assert segmorph.load(stored_code).inflect("žena", "GEN") == "ženy"
    assert segmorph.load(get_stored_path(stored_code).with_suffix(".previous")).knows("ox")
    assert segmorph.load("en").knows("ox")


def test_fit_replaces_the_typed_alias_only(store_model, tmp_path):
    store_model("eo")
    store_model("eo_NL")
    (train := tmp_path / "train.tsv").write_text("hundo\thundoj\tN;PL\n")
    run_cli(f"fit --lang eo --system affix --train {train}")
    assert segmorph.load("eo").knows("hundo")
    assert segmorph.load("eo_NL").knows("ox")
