"""The values that a request may hold, and copies of a model with overrides."""

import copy
import pickle

import pytest
from django.utils.functional import lazystr

import segmorph
from segmorph import DataError, Request

ROWS = [("cat", "cats", "N;PL"), ("dog", "dogs", "N;PL")]


@pytest.fixture(scope="module")
def ces():
    return segmorph.load("ces")


@pytest.mark.parametrize(
    ("lemma", "form"),
    [
        ("DUMAS", "DUMASE"),
        ("Alexandr DUMAS", "Alexandra DUMASE"),
        ("SMITH", "SMITH"),
        ("Saša Smith", "Saši Smith"),
        ("blorp", "blorp"),
    ],
)
def test_overrides_apply_in_any_letter_case_and_inside_names(ces, lemma, form):
    corrected_model = ces.using(
        corrections=[("Dumas", "Dumase", "N;GEN;SG"), ("Blorp", "Blorp", "N;GEN;SG")],
        hints={"Smith": "F"},
    )
    assert corrected_model.inflect(lemma, "GEN;SG") == form


@pytest.mark.parametrize(
    ("lemma", "form"), [("Irk", "Irklar"), ("KAPI", "KAPILAR"), ("İş", "İşler"), ("DİL", "DİLLER")]
)
def test_letter_case_with_dotless_i(lemma, form):
    plurals = {
        "kırk": "lar",
        "yapı": "lar",
        "diş": "ler",
        "zil": "ler",
        "dirk": "ler",
        "kıl": "lar",
    }
    model = segmorph.fit(
        [(word, word + end, "N;PL") for word, end in plurals.items()], system="affix"
    )
    assert model.inflect(lemma, "N;PL") == form


@pytest.mark.parametrize("tags", [{"DAT", "PL"}, ["dat", "pl"], ("DAT;PL",), lazystr("DAT;PL")])
def test_tags_and_lemmas_of_other_types(ces, tags):
    assert ces.inflect(lazystr("pes"), tags) == "psům"


@pytest.mark.parametrize(
    "invalid_request",
    [
        Request(float("nan"), "GEN"),
        Request("pes", float("nan")),
        Request("p\ud800s", "GEN"),
        Request("pes", None),
    ],
)
def test_invalid_request_does_not_affect_others(ces, invalid_request):
    failed, answered = ces.answer([invalid_request, Request("pes", "GEN")])
    assert failed.error and answered.form == "psa"
    with pytest.raises(DataError):
        ces.inflect(*invalid_request[:2])


@pytest.mark.parametrize(
    "copy_model", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))]
)
def test_copied_model_keeps_its_overrides(copy_model):
    model = segmorph.fit(ROWS, system="affix").using(
        corrections=[("ox", "oxen", "N;PL")], words=["oxen"]
    )
    assert copy_model(model).inflect_many([("ox", "PL"), ("pen", "PL")]) == ["oxen", "pens"]
