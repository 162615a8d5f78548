"""Single Czech words whose tags or hints once selected the wrong word or cell."""

import pytest

import segmorph
from segmorph import Request, TagError


@pytest.fixture(scope="module")
def ces():
    return segmorph.load("ces")


@pytest.mark.parametrize(
    ("lemma", "tags", "expected"),
    [
        ("lingebra", "N;FEM;VOC;SG", "lingebro"),
        ("glosárka", "FEM;VOC", "glosárko"),
        ("saturace", "N;VOC;SG", "saturace"),
        ("tokenizace", "VOC", "tokenizace"),
        ("mlaskost", "N;VOC;SG", "mlaskosti"),
    ],
)
def test_unknown_common_noun_is_not_addressed_as_a_person(ces, lemma, tags, expected):
    assert ces.inflect(lemma, tags) == expected


@pytest.mark.parametrize(
    ("brand", "tags"),
    [("Nike", "FEM;GEN"), ("Google", "FEM;GEN"), ("Lidl", "NEUT;DAT"), ("Samsung", "FEM;INS")],
)
def test_brand_is_indeclinable_in_a_gender_that_its_ending_excludes(ces, brand, tags):
    assert ces.inflect(brand, tags) == brand


@pytest.mark.parametrize(
    ("lemma", "tags", "expected"),
    [
        ("zabalit", "PASS", "zabalen"),
        ("upéct", "PASS", "upečen"),
        ("zabalit", "PASS;FEM", "zabalena"),
        ("odeslat", "V;PASS;NEUT;SG", "odesláno"),
        ("otevřít", "pass;pst;fem;pl", "otevřeny"),
        ("zaplatit", "PASS;NEG", "nezaplacen"),
        ("zaplatit", "3SG.PASS", "zaplacen"),
        ("zaplatit", "ACT;FEM", "zaplatila"),
        ("dělat", "ACT;FEM", "dělala"),
        ("nosit", "V;ACT;NEUT", "nosilo"),
    ],
)
def test_voice_alone_selects_the_participle(ces, lemma, tags, expected):
    assert ces.inflect(lemma, tags) == expected


@pytest.mark.parametrize("tags", ["PASS;PRS;3;SG", "V;PASS;IMP", "PASS;NFIN", "1SG.PASS"])
def test_finite_passive_is_refused(ces, tags):
    with pytest.raises(TagError, match="být zabalen"):
        ces.inflect("zabalit", tags)


@pytest.mark.parametrize(
    ("lemma", "tags", "expected"),
    [
        ("dělati", "PRS;1;SG", "dělám"),
        ("býti", "PRS;3;SG", "je"),
        ("býti", "PRS;3;SG;NEG", "není"),
        ("nésti", "PST;FEM;SG", "nesla"),
        ("péci", "PRS;3;SG", "peče"),
        ("psáti", "NFIN", "psáti"),
        ("psáti", "FUT;1;SG", "budu psáti"),
        ("učiti se", "PRS;1;PL", "učíme se"),
    ],
)
def test_literary_infinitive_conjugates_like_the_current_one(ces, lemma, tags, expected):
    assert ces.inflect(lemma, tags) == expected


def test_literary_infinitive_has_the_paradigm_of_a_verb(ces):
    assert ces.paradigm("dělati")["V;IND;PRS;1;SG"] == "dělám"


@pytest.mark.parametrize(
    ("lemma", "tags", "expected"),
    [
        ("Petr", "VOC", True),
        ("Eva", "PERSON;DAT", True),
        ("Praha", "PLACE;LOC", True),
        ("Blorp", "VOC", False),
    ],
)
def test_name_is_attested_if_its_form_is_stored(ces, lemma, tags, expected):
    assert ces.answer([Request(lemma, tags)])[0].attested is expected


@pytest.mark.parametrize(
    ("lemma", "tags", "expected"),
    [
        ("Přítel", "N;VOC;SG", "Příteli"),
        ("Přítel", "N;GEN;PL", "Přátel"),
        ("Člověk", "VOC", "Člověče"),
        ("Stůl", "GEN", "Stolu"),
        ("Dítě", "DAT;PL", "Dětem"),
    ],
)
def test_capitalized_common_noun_uses_its_stored_paradigm(ces, lemma, tags, expected):
    assert ces.inflect(lemma, tags) == expected


@pytest.mark.parametrize(
    ("lemma", "expected"),
    [("Petr", "Petrův"), ("Olga", "Olžin"), ("OLGA", "OLŽIN"), ("Jan Vomáčka", "Vomáčkův")],
)
def test_possessive_follows_the_gender_of_the_owner(ces, lemma, expected):
    assert ces.inflect(lemma, "PSS") == expected
