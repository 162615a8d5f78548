"""A class chooses segments, the order places them, and the glue joins them."""

import copy

import pytest
from toy_language import lemmas

import segmorph
from segmorph.core.examples import Example, Segment, Segmentation
from segmorph.core.system import Candidate, Query, Word
from segmorph.core.tags import parse_tags
from segmorph.inflector.explanations import explain_candidate
from segmorph.method.pipeline import SegmentSystem

ENDINGS = {
    "MASC": {"NOM;SG": [], "DAT;SG": ["u"], "INS;SG": ["om"], "DAT;PL": ["iz", "u"]},
    "FEM": {"NOM;SG": [], "DAT;SG": ["i"], "INS;SG": ["om"], "DAT;PL": ["iz", "i"]},
}


def generate_rows(lemma, gender):
    """Words in -ek lose the e before any suffix."""
    for tags, texts in ENDINGS[gender].items():
        carried = [parse_tags(tag) for tag in tags.split(";")[::-1][-len(texts) :]]
        stem = lemma[:-2] + "k" if texts and lemma.endswith("ek") else lemma
        segments = Segmentation((), tuple(map(Segment, texts, carried)))
        yield Example(lemma, stem + "".join(texts), parse_tags(f"N;{gender};{tags}"), segments)


@pytest.fixture(scope="module")
def model():
    words = [
        (stem + ("mek" if index % 6 == 0 else "m"), "FEM" if index % 2 else "MASC")
        for index, stem in enumerate(lemmas(1300, seed=5))
    ]
    return segmorph.fit(
        [row for word in words for row in generate_rows(*word)], settings={"effort": 0.05}
    )


@pytest.fixture
def state(model):
    return copy.deepcopy(dict(model.system.to_state_dict()))


def predict_and_explain(state, lemma, tags):
    query = Query(Word(lemma, parse_tags("MASC")), parse_tags(tags))
    [[candidate]] = SegmentSystem(state).predict([query])
    assert isinstance(candidate, Candidate) and candidate.stage == "class"
    explanation = explain_candidate(query, candidate)
    return (
        candidate.form,
        "|".join(segment.text for segment in explanation.segments),
        explanation.changes,
    )


def test_explanation_lists_generating_segments(state):
    assert predict_and_explain(state, "wumek", "N;DAT;PL") == (
        "wumkizu",
        "wumek|iz|u",
        (("e", ""),),
    )


def test_changing_a_segment_changes_the_form_and_its_explanation(state):
    for _, suffixes in state["classes/N/segments"]:
        suffixes[:] = [["ov" if text == "iz" else text, tags] for text, tags in suffixes]
    assert predict_and_explain(state, "wumek", "N;DAT;PL") == (
        "wumkovu",
        "wumek|ov|u",
        (("e", ""),),
    )


def test_changing_a_glue_rule_changes_the_form(state):
    glue = state["classes/N/glue"]
    glue["rules"] = [
        [(old, "ak" if old == "ek" else new, p) for old, new, p in rules] for rules in glue["rules"]
    ]
    assert predict_and_explain(state, "wumek", "N;DAT;PL") == (
        "wumakizu",
        "wumek|iz|u",
        (("e", "a"),),
    )


def test_changing_the_order_changes_the_form(state):
    state["order"].reverse()
    assert predict_and_explain(state, "wum", "N;DAT;PL") == ("wumuiz", "wum|u|iz", ())


def test_stem_rules_are_shared_between_classes(model):
    """No feminine word of training ends in -ek."""
    assert [*model.paradigm("wumek", "FEM").values()] == ["wumek", "wumki", "wumkom", "wumkizi"]


def test_a_known_form_chooses_the_stem_for_every_cell_that_shares_it(model):
    paradigm = model.paradigm("wumek", "MASC", known={"DAT;SG": "wumeku"})
    assert [*paradigm.values()] == ["wumek", "wumeku", "wumekom", "wumekizu"]


def test_transducer_rescores_uncertain_stem(state, monkeypatch):
    glue = state["classes/N/glue"]
    glue["rules"] = [
        [("", "", 0.51), ("ek", "k", 0.49)] if rules[0][0] == "ek" else rules
        for rules in glue["rules"]
    ]
    system = SegmentSystem(state)
    score = lambda pairs: [-9.0 * ("ek" in form) for _, form in pairs]  # noqa: E731
    monkeypatch.setattr(system.components.transducer, "score", score)
    word, cells = Word("wumek", parse_tags("MASC")), [*map(parse_tags, ("N;DAT;SG", "N;INS;SG"))]
    assert system.predict_tables([word], cells) == [["wumku", "wumkom"]]
    assert system.predict([Query(word, cells[0])])[0][0].form == "wumku"


def test_cell_codes_apply_only_to_czech():
    rows = [("dělat", "dělám", "V;PRS;P1"), ("volat", "volám", "V;PRS;P1")]
    assert segmorph.fit(rows, system="affix").paradigm("dávat") == {"V;PRS;P1": "dávám"}
    czech = segmorph.fit([("hrad", "hrady", "P1")], system="affix", lang="ces")
    assert czech.paradigm("sad") == {"N;NOM;PL": "sady"}
