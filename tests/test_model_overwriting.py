"""No command overwrites a model with something else, or with a poorer model."""

from pathlib import Path

import pytest
from cli_runner import run_cli

import segmorph
from segmorph import ModelError
from segmorph.corpus import Corpus, as_corpus
from segmorph.inflector.storage.store import get_stored_path

ROWS = [("cat", "cats", "N;PL"), ("dog", "dogs", "N;PL")]


def store_public_model(code):
    corpus = Corpus.from_examples(
        as_corpus([("ox", "oxen", "N;PL")]).examples, {}, f"morphynet-{code}", "CC0"
    )
    segmorph.fit(corpus, system="affix").save(get_stored_path(code))


@pytest.fixture(autouse=True)
def _write_training_file(working_directory):
    Path("mine.tsv").write_text("".join("\t".join(row) + "\n" for row in ROWS))


@pytest.mark.parametrize("code", ["ces", "cs_CZ", "eng"])
def test_user_rows_do_not_replace_a_languages_model(code):
    store_public_model("eng")
    assert "--model PATH" in run_cli(f"fit --lang {code} --train mine.tsv --system affix", 1).err
    assert not segmorph.load(code).knows("dog")


def test_reset_restores_bundled_model():
    store_public_model("ces")
    run_cli("reset --lang cs")
    assert segmorph.load("ces").inflect("žena", "GEN") == "ženy"


def test_reset_restores_previous_model():
    run_cli("fit --lang xxx --train mine.tsv --system affix")
    run_cli("fit --lang xxx --train mine.tsv --system copy")
    run_cli("reset --lang xxx")
    assert segmorph.load("xxx").summary.system == "affix"


def test_model_overwrites_only_a_model():
    Path("notes.tsv").write_text("notes")
    assert (
        "is not a model" in run_cli("fit --train mine.tsv --system copy --model notes.tsv", 1).err
    )
    with pytest.raises(ModelError, match="is not a model"):
        segmorph.fit(ROWS, system="copy").save("notes.tsv")
    assert Path("notes.tsv").read_text() == "notes"


@pytest.mark.parametrize(
    "command",
    [
        "inflect --lang eng ox --output",
        "analyze --lang ces psa --output",
        "composability mine.tsv --html",
    ],
)
def test_only_a_model_overwrites_a_model(command):
    store_public_model("eng")
    assert "must not be" in run_cli(f"{command} {get_stored_path('eng')}", 1).err
    assert segmorph.load("eng").knows("ox")


@pytest.mark.parametrize("code", ["ces", "cs"])
def test_language_code_is_not_read_as_a_path(code):
    Path(code).write_text("notes")
    assert run_cli(f"inflect --lang {code} pes --tags GEN --columns form").out == "psa\n"
