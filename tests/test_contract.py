"""What every system promises, checked through the public interface on an invented language."""

import itertools
import random
import unicodedata

import pytest
import torch

import segmorph
from segmorph.core.errors import DataError
from segmorph.core.system import Query, Word
from segmorph.core.tags import parse_tags
from segmorph.inflector.requests import Request
from segmorph.inflector.systems import SYSTEMS, system_class

DEVICES = ["cpu", *(["cuda"] if torch.cuda.is_available() else [])]
# The endings of lemmas in -a, and of those in -o. N;DAT;PL is left for the unseen tagset.
ENDINGS = {
    "N;NOM;SG": ("a", "o"),
    "N;NOM;PL": ("y", "a"),
    "N;GEN;PL": ("ech", "ů"),
    "N;DAT;SG": ("e", "u"),
}
STEMS = ["".join(letters) for letters in itertools.product("ptkms", "aeiou", "lrnvd")]
random.Random(0).shuffle(STEMS)
ODD_LEMMAS = ["a", "Ωμέγα", "猫", "x" * 60, "two words", "r2-d2", "Pala", "\u0301"]


def tables(stems):
    return [
        (stem + "ao"[number % 2], stem + endings[number % 2], tags)
        for number, stem in enumerate(stems)
        for tags, endings in ENDINGS.items()
    ]


TRAIN, TEST = tables(STEMS[:100]), tables(STEMS[100:112])
PAIRS = [(lemma, tags) for lemma, _, tags in TEST]
QUERIES = [
    Query(Word(lemma), parse_tags(tags))
    for lemma, tags in [*PAIRS[:8], *((lemma, "N;GEN;PL") for lemma in ODD_LEMMAS)]
] + [
    Query(Word("pala"), parse_tags("N;DAT;PL")),
    Query(Word("pala"), parse_tags("V;FUT")),
    Query(Word("pala", parse_tags("FEM")), parse_tags("N;NOM;PL")),
]


def fit(name, rows=TRAIN, steps=2, **options):
    settings = {"steps": steps} if "steps" in system_class(name).settings else {}
    return segmorph.fit(rows, system=name, settings=settings, **options)


def forms(candidates):
    return [candidate.form for candidate in candidates]


@pytest.fixture(scope="module", params=SYSTEMS)
def name(request):
    return request.param


@pytest.fixture(scope="module", params=DEVICES)
def model(name, request):
    return fit(name, steps=120, device=request.param)


def test_inflects_new_lemmas(name, model):
    expected = [lemma if name == "copy" else form for lemma, form, _ in TEST]
    right = sum(a == b for a, b in zip(model.inflect_many(PAIRS), expected, strict=True))
    assert right >= 0.9 * len(TEST)


def test_measures_itself_on_hidden_lemmas(name, model):
    accuracy, count = model.summary.held_out
    assert 0 < count < len(TRAIN) / 2
    assert accuracy == 25 if name == "copy" else accuracy > 80


def test_gives_back_the_training_forms(model):
    answers = model.answer([Request(lemma, tags) for lemma, _, tags in TRAIN])
    assert [answer.form for answer in answers] == [form for _, form, _ in TRAIN]
    assert all(answer.attested for answer in answers)


def test_candidates_are_distinct_ranked_and_normalised(model):
    for candidates in model.system.predict(QUERIES, top=3):
        chances = [candidate.probability for candidate in candidates]
        assert 1 <= len(candidates) == len(set(forms(candidates))) <= 3
        assert chances == sorted(chances, reverse=True)
        assert chances[-1] >= 0
        assert sum(chances) <= 1.0001
        assert all(form and unicodedata.is_normalized("NFC", form) for form in forms(candidates))


def test_an_answer_depends_neither_on_the_batch_nor_on_top(model):
    together = [forms(candidates)[:1] for candidates in model.system.predict(QUERIES[::-1], top=4)]
    assert together[::-1] == [forms(model.system.predict([query])[0]) for query in QUERIES]


def test_a_paradigm_agrees_with_single_requests(model):
    lemma = TEST[0][0]
    table = model.paradigm(lemma)
    assert table.keys() >= ENDINGS.keys()
    assert table == {tags: model.inflect(lemma, tags) for tags in table}


def test_no_queries_give_no_answers(model):
    assert model.system.predict([]) == []


def test_a_saved_model_answers_alike_and_saves_again(model, tmp_path):
    model.save(tmp_path / "first")
    loaded = segmorph.load(tmp_path / "first", device=model.system.device)
    loaded.save(tmp_path / "second")
    assert loaded.summary == model.summary
    assert loaded.system.predict(QUERIES, top=3) == model.system.predict(QUERIES, top=3)
    assert (tmp_path / "second").read_bytes() == (tmp_path / "first").read_bytes()


def test_the_same_seed_gives_the_same_file(name, tmp_path):
    for file in "ab":
        fit(name, TRAIN[:40], seed=7, device="cpu").save(tmp_path / file)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_one_row_is_enough(name):
    model = fit(name, [("pala", "paly", "N;PL")])
    assert model.inflect("tela", "N;PL")
    assert model.summary.held_out is None


def test_takes_sparse_tables_variants_hints_and_missing_forms(name):
    rows = [*TRAIN[:60:3], ("zuba", None, "N;NOM;PL"), ("zuba", None, "N;VOC;SG")]
    rows += [("zoba", "zobe", "N;DAT;SG"), ("zoba", "zobi", "N;DAT;SG")]
    model = fit(name, rows, hints={"zoba": "FEM"})
    assert model.inflect("zuba", "N;NOM;PL") is None
    assert model.inflect("zoba", "N;DAT;SG") == "zobe"
    assert model.inflect("hoba", "N;FEM;DAT;SG")
    assert "N;VOC;SG" in model.paradigm("hoba")


def test_dev_teaches_no_forms(name):
    model = fit(name, TRAIN[:40], dev=[("zuba", "ж", "N;NOM;PL"), *TEST[:8]])
    assert not model.knows("zuba")
    assert "ж" not in model.inflect("zuba", "N;NOM;PL")


def test_an_unknown_setting_is_named(name):
    with pytest.raises(DataError, match="stepz"):
        segmorph.fit(TRAIN, system=name, settings={"stepz": 1})
