"""UD features to cells and back, in the tag schemes of MorphyNet and UniMorph."""

from itertools import product

import pytest

from segmorph.core.errors import TagError
from segmorph.core.language import Language
from segmorph.core.tags import NO_TAGS, parse_tags
from segmorph.core.ud import from_ud, to_ud
from segmorph.czech.treebanks import format_features
from segmorph.inflector.schema import Schema


def combine(*dimensions):
    return [";".join(tags) for tags in product(*(values.split() for values in dimensions))]


CELLS = {
    "eng": [
        "N;SG",
        "N;PL",
        "V;NFIN;IMP+SBJV",
        "V;PRS;3;SG",
        "V;PST",
        "V;V.PTCP;PRS",
        "V;V.PTCP;PST",
    ],
    "spa": [
        *combine("V;IND", "PRS PST;IPFV PST;PFV FUT", "1 2;FORM 2;INFM 3", "SG PL"),
        *combine("V;SBJV;PST", "LGSPEC1 LGSPEC2", "1 3", "SG PL"),
        *combine("V;COND", "1 3", "SG PL"),
        *["V;NFIN", "V;V.CVB;PRS", "N;MASC;SG", "N;MASC;PL"],
    ],
    "por": combine(
        "V", "IND;PRS IND;PST;IPFV IND;PST;PFV IND;PST;PRF IND;FUT SUBJ;FUT", "1 3", "SG"
    ),
    "swe": [
        *combine("N", "NOM GEN", "SG PL", "DEF INDF"),
        *combine("ADJ;POS", "MASC;SG;DEF NEUT;SG;INDF MASC+FEM;SG;INDF FEM+NEUT;SG+PL;DEF"),
        *combine("V", "V.CVB NFIN IND;PRS;PL IND;PRS;SG", "ACT PASS"),
    ],
    "deu": [
        *combine("ADJ", "NOM DAT", "MASC;SG FEM;SG PL"),
        *["ADJ;CMPR", "V;NFIN", "V;V.PTCP;PRS", "V;V.PTCP;PST"],
        *combine("V;IND", "PRS PST", "1 3", "SG"),
    ],
    "fin": combine("N", "NOM FRML IN+ESS AT+ABL AT+ALL", "SG PL"),
    "slk": [
        *combine("N", "NOM ESS", "SG"),
        *combine("V", "IND;PRS IND;PST;MASC IND;PST;FEM", "IPFV", "1 3", "SG"),
        "V.PTCP;PASS;IPFV;FEM;NOM;SG",
    ],
    "tur": combine("N", "NOM;PSS1S DAT;PSS1S DAT;PSS2S", "SG"),
}


def make_schema(language, marginal=(), ud_cells=None):
    marginal = [*map(parse_tags, marginal)]
    return Schema(
        [*map(parse_tags, CELLS[language]), *marginal], {}, marginal, Language(), ud_cells
    )


def resolve(schema, features, lenient=False):
    [reading] = schema.readings(features, NO_TAGS, lenient)
    return reading.cell


@pytest.mark.parametrize(
    ("language", "features", "expected"),
    [
        ("eng", "Number=Plur|Person=3|Tense=Pres", "V;NFIN;IMP+SBJV"),
        ("eng", "VERB Mood=Ind|Number=Sing|Person=1|Tense=Pres", "V;NFIN;IMP+SBJV"),
        ("eng", "VERB Mood=Ind|Number=Sing|Person=3|Tense=Pres", "V;PRS;3;SG"),
        ("eng", "VERB Mood=Sub|Number=Sing|Person=3|Tense=Pres", "V;NFIN;IMP+SBJV"),
        ("eng", "VERB Mood=Sub|Number=Sing|Person=3|Tense=Past", "V;PST"),
        ("eng", "VERB Mood=Imp|VerbForm=Fin", "V;NFIN;IMP+SBJV"),
        ("eng", "AUX VerbForm=Fin", "V;NFIN;IMP+SBJV"),
        ("eng", "VERB VerbForm=Ger", "V;V.PTCP;PRS"),
        ("eng", "VERB Tense=Past|VerbForm=Part|Voice=Pass", "V;V.PTCP;PST"),
        ("spa", "VERB Mood=Ind|Number=Sing|Person=2|Tense=Past", "V;IND;PST;PFV;2;SG;INFM"),
        ("spa", "VERB Mood=Ind|Number=Sing|Person=3|Tense=Imp", "V;IND;PST;IPFV;3;SG"),
        ("spa", "VERB Mood=Sub|Number=Plur|Person=3|Tense=Imp", "V;SBJV;PST;3;PL;LGSPEC1"),
        ("spa", "VERB Mood=Cnd|Number=Sing|Person=1|Tense=Pres", "V;COND;1;SG"),
        ("spa", "VERB VerbForm=Ger", "V;V.CVB;PRS"),
        ("por", "VERB Mood=Ind|Number=Sing|Person=3|Tense=Pqp", "V;IND;PST;PRF;3;SG"),
        ("por", "VERB Mood=Ind|Number=Sing|Person=3|Tense=Past", "V;IND;PST;PFV;3;SG"),
        ("por", "VERB Mood=Sub|Number=Sing|Person=3|Tense=Fut", "V;SUBJ;FUT;3;SG"),
        ("swe", "VERB VerbForm=Sup|Voice=Pass", "V;V.CVB;PASS"),
        ("swe", "VERB Mood=Ind|Tense=Pres|Voice=Act", "V;IND;PRS;SG;ACT"),
        ("swe", "NOUN Case=Gen|Definite=Def|Gender=Com|Number=Plur", "N;GEN;PL;DEF"),
        ("swe", "ADJ Case=Nom|Definite=Def|Degree=Pos", "ADJ;POS;FEM+NEUT;SG+PL;DEF"),
        ("swe", "ADJ Definite=Ind|Gender=Com|Number=Sing", "ADJ;POS;MASC+FEM;SG;INDF"),
        ("deu", "VERB VerbForm=Part", "V;V.PTCP;PST"),
        ("deu", "AUX Mood=Ind|Number=Sing|Person=3|Tense=Past|Voice=Pass", "V;IND;PST;3;SG"),
        ("deu", "ADJ Case=Dat|Gender=Fem|Number=Plur", "ADJ;DAT;PL"),
        ("deu", "ADJ Case=Nom|Degree=Cmp|Gender=Masc|Number=Sing", "ADJ;CMPR;NOM;MASC;SG"),
        ("fin", "Case=Ess|Number=Sing", "N;FRML;SG"),
        ("fin", "Case=All|Number=Plur", "N;AT+ALL;PL"),
        ("slk", "NOUN Case=Loc|Number=Sing", "N;ESS;SG"),
        ("slk", "VERB Gender=Fem|Number=Sing|Tense=Past|VerbForm=Part", "V;IND;PST;FEM;IPFV;3;SG"),
        ("tur", "NOUN Case=Dat|Number=Sing|Person=3", "N;DAT;SG"),
    ],
)
def test_features_select_the_cell(language, features, expected):
    assert resolve(make_schema(language), features) == parse_tags(expected)


@pytest.mark.parametrize(
    ("language", "features", "tag"),
    [
        ("spa", "VERB Mood=Ind|Number=Sing|Person=3|Tense=Pqp", "PQP"),
        ("spa", "VERB VerbForm=Gdv", "GDV"),
        ("eng", "VERB Tense=Fut", "FUT"),
        ("eng", "NOUN Number=Dual", "DU"),
        ("fin", "NOUN Case=Tem|Number=Sing", "TEM"),
        ("fin", "NOUN Case=Nom|Clitic=Kin|Number=Sing", "KIN"),
        ("fin", "NOUN Case=Nom|Number=Sing|Number[psor]=Sing|Person[psor]=1", "PSS1S"),
        ("slk", "VERB Mood=Ind|Number=Sing|Person=1|Polarity=Neg|Tense=Pres", "NEG"),
        ("swe", "ADJ Case=Gen|Definite=Def", "GEN with ADJ"),
    ],
)
def test_unknown_feature_that_changes_the_form_is_an_error(language, features, tag):
    schema = make_schema(language)
    with pytest.raises(TagError, match=tag):
        resolve(schema, features)
    assert resolve(schema, features, lenient=True) in map(parse_tags, CELLS[language])


def test_marginal_cell_is_not_selected_but_its_tags_are_kept():
    schema = make_schema("eng", marginal=["V;IND;PRS;1;SG"])
    [reading] = schema.readings("VERB Mood=Ind|Number=Sing|Person=1|Tense=Pres", NO_TAGS, False)
    assert reading.cell == parse_tags("V;NFIN;IMP+SBJV")
    assert reading.asked == parse_tags("V;IND;PRS;1;SG")


def test_tag_that_only_a_marginal_cell_has_is_not_dropped():
    schema = make_schema("spa", marginal=["V;NFIN;ASPECT:RAPID"])
    assert resolve(schema, "VERB Aspect=Rapid|VerbForm=Inf") == parse_tags("V;NFIN;ASPECT:RAPID")


def test_learnt_cells_take_precedence_and_are_stored():
    features, cell = "VERB VerbForm=Part", parse_tags("V;V.PTCP;PRS")
    stored = make_schema("deu", ud_cells={from_ud(features): cell}).to_json()
    assert resolve(Schema.from_json(stored, Language()), features) == cell


@pytest.mark.parametrize(
    ("language", "cell", "expected"),
    [
        ("spa", "V;IND;PST;IPFV;1;SG", "VERB Mood=Ind|Number=Sing|Person=1|Tense=Imp|VerbForm=Fin"),
        ("spa", "V;IND;PST;PFV;1;SG", "VERB Mood=Ind|Number=Sing|Person=1|Tense=Past|VerbForm=Fin"),
        ("por", "V;IND;PST;PRF;1;SG", "VERB Mood=Ind|Number=Sing|Person=1|Tense=Pqp|VerbForm=Fin"),
        ("eng", "V;NFIN;IMP+SBJV", "VERB VerbForm=Inf"),
        ("fin", "N;FRML;SG", "NOUN Case=Ess|Number=Sing"),
        ("fin", "N;AT+ABL;SG", "NOUN Case=Abl|Number=Sing"),
        ("fin", "N;AT+ALL;SG", "NOUN Case=All|Number=Sing"),
        ("fin", "N;ON+ALL;SG", "NOUN Case=Sbl|Number=Sing"),
        ("slk", "N;ESS;SG", "NOUN Case=Loc|Number=Sing"),
        ("slk", "V;PST;IPFV", "VERB Aspect=Imp|Tense=Past|VerbForm=Fin"),
        ("tur", "N;BANTU7", "NOUN NounClass=Bantu7"),
    ],
)
def test_cells_convert_to_features(language, cell, expected):
    assert to_ud(make_schema(language).normalize_for_ud(parse_tags(cell))) == expected


def test_supine_is_written_where_a_treebank_has_it():
    cell = parse_tags("V;V.CVB;ACT")
    schema = make_schema("swe", ud_cells={from_ud("VERB VerbForm=Sup|Voice=Act"): cell})
    assert to_ud(schema.normalize_for_ud(cell)) == "VERB VerbForm=Sup|Voice=Act"


@pytest.mark.parametrize("language", CELLS)
def test_every_cell_round_trips(language):
    schema = make_schema(language)
    for cell in (parse_tags(text) for text in CELLS[language] if "LGSPEC2" not in text):
        assert resolve(schema, to_ud(schema.normalize_for_ud(cell))) == cell


def test_camel_case_names_round_trip():
    features = "NOUN InflClass=Ind|NounClass=Bantu7|Number=Sing"
    assert to_ud(from_ud(features)) == features


@pytest.mark.parametrize(
    ("lemma", "tags", "expected"),
    [
        ("protože", "CONJ", "SCONJ _"),
        ("nebo", "CONJ", "CCONJ _"),
        ("být", "V;NFIN", "AUX Polarity=Pos|VerbForm=Inf"),
        ("bydlet", "V;NFIN", "VERB Polarity=Pos|VerbForm=Inf"),
        ("Brno", "N;LOC;SG", "PROPN Case=Loc|Number=Sing"),
        ("nový", "ADJ;NOM;SG", "ADJ Case=Nom|Degree=Pos|Number=Sing|Polarity=Pos"),
    ],
)
def test_czech_parts_of_speech(lemma, tags, expected):
    assert format_features(lemma, parse_tags(tags)) == expected


@pytest.mark.parametrize(
    ("cells", "tags", "expected"),
    [
        (["V;PST;HAB+PROG;1", "V;PST;HAB;2", "V;PRS;PROG;1"], "V;PST;HAB;1", "V;PST;HAB;1"),
        (["N;PL;ACC+COM", "N;SG;ACC", "N;PL;COM"], "N;PL;ACC", "N;PL;ACC"),
        (["ADJ;PL;MASC+FEM", "ADJ;SG;MASC", "ADJ;SG;FEM"], "ADJ;PL;FEM", "ADJ;PL;MASC+FEM"),
        (["V;NFIN;IMP+SBJV", "V;PST"], "V;NFIN;IMP", "V;NFIN;IMP+SBJV"),
    ],
)
def test_joined_tags_are_alternatives_only_if_they_cannot_combine(cells, tags, expected):
    schema = Schema([*map(parse_tags, cells)], {}, [], Language(), None)
    [reading] = schema.readings(tags, NO_TAGS, False)
    assert reading.cell == parse_tags(expected)
