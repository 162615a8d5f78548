"""Precedence of form sources, and tag resolution, on an invented language."""

import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import segmorph
from segmorph import DataError, Request, TagError
from segmorph.core.tags import parse_tags
from segmorph.core.words import MAX_WORD_LENGTH

CELLS = ["N;NOM;SG", "N;GEN;SG", "N;ESS;SG", "N;NOM;PL", "N;GEN;PL", "N;ESS;PL"]
ENDINGS = {
    "MASC": ["", "a", "ovi", "i", "um", "ech"],
    "FEM": ["", "e", "ej", "y", "in", "ach"],
}
STEMS = [onset + vowel + coda for onset in "bdkmp" for vowel in "ao" for coda in "lnrs"]


def build_paradigm(lemma, gender):
    return {cell: lemma + ending for cell, ending in zip(CELLS, ENDINGS[gender], strict=True)}


def build_noun_rows(lemma, gender, overrides=None):
    forms = build_paradigm(lemma, gender) | (overrides or {})
    return [(lemma, form, f"{cell};{gender}") for cell, form in forms.items()]


def build_adjective_rows(stem):
    endings = {"MASC;SG": "ý", "FEM;SG": "á", "MASC;PL": "í", "FEM;PL": "é"}
    return [(stem + "ý", stem + ending, f"ADJ;{tags}") for tags, ending in endings.items()]


ROWS = [
    *(
        row
        for index, stem in enumerate(STEMS)
        for row in build_noun_rows(stem, "FEM" if index % 3 else "MASC")
    ),
    *(row for stem in STEMS[:8] for row in build_adjective_rows(stem)),
    *build_noun_rows("tor", "MASC", {"N;GEN;SG": "tra"}),
    ("tor", "toru", "N;GEN;SG"),  # a variant, with its gender left out
    *build_noun_rows("vil", "MASC"),
    *build_noun_rows("vil", "FEM"),
    *build_noun_rows("hus", "FEM", {"N;NOM;PL": None}),
]


@pytest.fixture(scope="module")
def model():
    return segmorph.fit(ROWS, settings={"effort": 0.1})


def list_forms(answer):
    return [candidate.form for candidate in answer.alternatives]


def test_corrections_then_known_forms_then_training_then_prediction(model):
    corrected = model.using(corrections=[("tor", "torix", "N;GEN;SG")])
    known = {"N;GEN;SG": "torum"}
    assert corrected.inflect("tor", "N;GEN;SG", known=known) == "torix"
    assert model.inflect("tor", "N;GEN;SG", known=known) == "torum"
    assert model.inflect("tor", "N;GEN;SG") == "tra"
    assert model.inflect("zor", "N;MASC;GEN;SG") == "zora"


def test_correction_keeps_other_stored_cells(model):
    corrected = model.using(corrections=[("tor", "tore", "GEN;SG")])
    assert corrected.paradigm("tor") == build_paradigm("tor", "MASC") | {"N;GEN;SG": "tore"}


def test_later_corrections_override_only_their_cells(model):
    first = model.using(corrections=[("zor", "x", "N;GEN;SG"), ("zor", None, "N;GEN;PL")])
    second = first.using(corrections=[("zor", "y", "N;GEN;SG")])
    assert second.paradigm("zor", "N;GEN") == {"N;GEN;SG": "y", "N;GEN;PL": None}
    assert first.inflect("zor", "N;GEN;SG") == "x"


def test_correction_with_gender_applies_to_one_homograph(model):
    corrected = model.using(corrections=[("vil", "vilix", "N;FEM;GEN;SG")])
    assert corrected.inflect("vil", "FEM;GEN;SG") == "vilix"
    assert corrected.inflect("vil", "MASC;GEN;SG") == "vila"


@pytest.mark.parametrize("gender", ENDINGS)
def test_hint_known_form_or_correction_selects_the_paradigm(model, gender):
    expected = build_paradigm("zor", gender)
    genitive = expected["N;GEN;SG"]
    assert model.paradigm("zor", f"N;{gender}") == expected
    assert model.using(hints={"zor": gender}).paradigm("zor") == expected
    assert model.paradigm("zor", known={"GEN;SG": genitive}) == expected
    assert model.using(corrections=[("zor", genitive, "GEN;SG")]).paradigm("zor") == expected


def test_request_hint_overrides_using_hint(model):
    assert model.using(hints={"zor": "FEM"}).inflect("zor", "MASC;GEN;SG") == "zora"


def test_conflicting_hint_excludes_stored_forms(model):
    matching, conflicting = model.answer(
        [Request("tor", "MASC;GEN;SG"), Request("tor", "FEM;GEN;SG")]
    )
    assert (matching.form, matching.attested) == ("tra", True)
    assert (conflicting.form, conflicting.attested) == ("tore", False)


def test_stored_forms_are_case_sensitive(model):
    assert model.knows("tor") and not model.knows("Tor")
    assert not model.answer([Request("Tor", "N;GEN;SG")])[0].attested
    assert model.inflect("TOR", "N;GEN;SG") == "TRA"


def test_variants_keep_training_order(model):
    assert list_forms(model.answer([Request("tor", "GEN;SG")], top=3)[0]) == ["tra", "toru"]


def test_homograph_is_an_alternative_unless_a_hint_excludes_it(model):
    requests = [Request("vil", "GEN;SG"), Request("vil", "FEM;GEN;SG")]
    unhinted, hinted = model.answer(requests, top=3)
    assert list_forms(unhinted) == ["vila", "vile"]
    assert list_forms(hinted) == ["vile"]
    assert model.paradigm("vil") == build_paradigm("vil", "MASC")


def test_a_form_that_does_not_exist_is_no_error(model):
    (answer,) = model.answer([Request("hus", "N;NOM;PL")], explain=True)
    assert (answer.form, answer.error, answer.attested) == (None, None, True)


def test_gender_is_inherent_to_nouns_and_makes_cells_of_adjectives(model):
    assert model.cell_of("N;FEM;GEN;SG") == parse_tags("N;GEN;SG")
    assert model.cell_of("ADJ;FEM;SG") == parse_tags("ADJ;FEM;SG")
    assert (model.hints_of("N;FEM;GEN;SG"), model.hints_of("ADJ;FEM;SG")) == ("FEM", "")


def test_gender_that_varies_within_nouns_makes_cells():
    rows = [(s, s + e, f"N;{g};SG") for s in STEMS for e, g in (("", "MASC"), ("e", "FEM"))]
    assert segmorph.fit(rows, system="affix").paradigm("zor") == {
        "N;MASC;SG": "zor",
        "N;FEM;SG": "zore",
    }


def test_user_defined_classes_are_inherent():
    rows = [
        (stem, stem + ending, f"{number};class{index % 2}")
        for index, stem in enumerate(STEMS)
        for ending, number in (("", "one"), ("ki", "many"))
    ]
    assert list(segmorph.fit(rows, system="affix").paradigm("zor", "class1")) == ["MANY", "ONE"]


@pytest.mark.parametrize(
    ("lemma", "tags", "cells"),
    [
        ("zor", "", CELLS),
        ("zor", "N;PL", CELLS[3:]),
        ("zor", "loc", ["N;ESS;SG", "N;ESS;PL"]),
        ("zorý", "FEM", ["ADJ;FEM;SG", "ADJ;FEM;PL"]),
        ("zorý", "N;SG", CELLS[:3]),
    ],
)
def test_a_paradigm_has_the_cells_that_agree(model, lemma, tags, cells):
    assert list(model.paradigm(lemma, tags)) == cells


def test_a_known_form_names_the_part_of_speech(model):
    assert list(model.paradigm("zorý", known={"N;GEN;SG": "zorýa"})) == CELLS


def test_all_calls_return_the_same_forms(model):
    lemmas = ["zor", "tor", "zorý", "hus", "ZORAN", "zor"]
    for lemma, paradigm in zip(lemmas, model.paradigms(lemmas), strict=True):
        assert paradigm == model.paradigm(lemma)
        assert model.inflect_many((lemma, tags) for tags in paradigm) == [*paradigm.values()]
        answers = model.answer(model.paradigm_requests(Request(lemma, "")), top=3, explain=True)
        assert [answer.form for answer in answers] == [*paradigm.values()]


def test_a_missing_number_is_the_singular(model):
    assert model.inflect("tor", "GEN") == "tra"


def test_new_tag_combination_does_not_resolve_to_a_seen_cell():
    endings = {"N": "", "N;DAT": "e", "N;DAT;PL": "lere", "N;ABL;PL": "lerden"}
    rows = [(stem, stem + ending, tags) for stem in STEMS for tags, ending in endings.items()]
    model = segmorph.fit(rows, system="affix")
    for tags in ("N;ABL", "N;PL"):
        assert model.cell_of(tags) == parse_tags(tags)


@pytest.mark.parametrize(
    ("lemma", "tags", "error", "message"),
    [
        ("zor", "N;GENN;SG", TagError, r"GENN \(did you mean GEN\?\)"),
        ("zor", "N;DAT;SG", TagError, "it knows NOM, GEN, ESS"),
        ("zor", "N;GEN;SG;PL", TagError, "SG and PL at once"),
        ("zor", "", TagError, "no tags"),
        (" ", "N;GEN;SG", DataError, "blank"),
        (None, "N;GEN;SG", DataError, "must be text"),
        ("a" * (MAX_WORD_LENGTH + 1), "N;GEN;SG", DataError, f"may have {MAX_WORD_LENGTH}"),
    ],
)
def test_invalid_request_raises_alone_and_keeps_its_index_in_a_batch(
    model, lemma, tags, error, message
):
    with pytest.raises(error, match=message) as raised:
        model.inflect(lemma, tags)
    invalid, valid = model.answer([Request(lemma, tags), Request("tor", "GEN;SG")])
    assert (invalid.form, invalid.error, valid.form) == (None, str(raised.value), "tra")


def test_lenient_accepts_an_unknown_tag(model):
    assert model.inflect("zor", "N;MASC;GEN;SG;EMPH", lenient=True).startswith("zor")


def test_paradigms_rejects_a_string(model):
    with pytest.raises(TypeError, match="list of lemmas"):
        model.paradigms("zor")


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([], {}, "no forms"),
        ([("a", "b")], {}, "row 1"),
        (ROWS, {"system": "oracle"}, "no system 'oracle'"),
        (ROWS, {"settings": {"speed": 1}}, "no setting 'speed'"),
        (ROWS, {"seed": -1}, "seed"),
    ],
)
def test_fit_rejects_invalid_arguments(data, options, message):
    with pytest.raises(DataError, match=message):
        segmorph.fit(data, **options)


def test_threads_may_share_a_model_from_its_first_use(model, tmp_path):
    model.save(tmp_path / "model")
    shared = segmorph.load(tmp_path / "model")
    lemmas = [prefix + stem for stem in STEMS for prefix in ("", "z", "Z")]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(shared.paradigm, lemmas)) == model.paradigms(lemmas)


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(st.text(min_size=1, max_size=30).filter(str.strip), st.sampled_from(CELLS))
def test_any_text_inflects_alike_in_either_normal_form(model, lemma, cell):
    requests = [Request(unicodedata.normalize(form, lemma), cell) for form in ("NFC", "NFD")]
    composed, decomposed = model.answer(requests, top=2, explain=True)
    assert composed.error is None and 0 <= composed.probability <= 1
    assert composed.form == decomposed.form
    assert composed.form is None or unicodedata.is_normalized("NFC", composed.form)


def test_marginal_cell_is_listed_only_for_words_that_store_it():
    rows = [
        (f"{first}{second}", f"{first}{second}i", "N;NOM;PL") for first in STEMS for second in STEMS
    ]
    model = segmorph.fit([*rows, ("ok", "oky", "N;NOM;DU")], system="retrograde")
    assert model.paradigm("wug") == {"N;NOM;PL": "wugi"}
    assert model.paradigm("ok") == {"N;NOM;PL": "oki", "N;NOM;DU": "oky"}
    assert model.paradigm("wug", "DU") == {"N;NOM;DU": model.inflect("wug", "N;NOM;DU")}


def test_set_of_tags_resolves_like_text():
    model = segmorph.fit(build_noun_rows("bal", "MASC"), system="retrograde")
    assert model.inflect("wug", frozenset({"n", "gen", "pl"})) == "wugum"
