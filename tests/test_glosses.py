"""Leipzig glosses are read by role, and distinct glosses never merge without a message."""

from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import segmorph
from segmorph import DataError, TagError
from segmorph.core.glosses import read_positional_tags, read_tags
from segmorph.core.tags import format_tags, parse_tags
from segmorph.corpus import as_corpus
from segmorph.inflector.schema import Schema
from segmorph.inflector.storage.store import open_model

SUBJECTS = {"1SG": "ni", "2SG": "u", "1PL": "tu"}
OBJECTS = {"1SG": "ni", "2SG": "ku", "3SG": "m", "3PL": "wa"}


@pytest.mark.parametrize(
    ("gloss", "expected"),
    [
        ("1SG.SBJ.PST.2SG.OBJ", "1;SG;SBJ;PST;OBJ(2,SG)"),
        ("PST.2SG.OBJ.1SG.SBJ", "1;SG;SBJ;PST;OBJ(2,SG)"),
        ("obj.2sg-sbj.1sg-pst", "1;SG;SBJ;PST;OBJ(2,SG)"),
        ("2;SG;OBJ;PST;1;SG;SBJ", "1;SG;SBJ;PST;OBJ(2,SG)"),
        ("1SG.SBJ=PST=2SG.OBJ", "1;SG;SBJ;PST;OBJ(2,SG)"),
        ("2SG.OBJ-PST-1SG", "1;SG;PST;OBJ(2,SG)"),
        ("PST.1SG>2SG", "1;SG;PST;OBJ(2,SG)"),
        ("1>3", "1;OBJ(3)"),
        ("PL.POSS.1SG", "PL;POSS(1,SG)"),
        ("PL-1SG.POSS-DAT", "PL;DAT;POSS(1,SG)"),
        ("N;PL;POSS;1;SG", "N;PL;POSS(1,SG)"),
        ("PL-1SG", "PL;AGR(1,SG)"),
        ("3SG.F.ABS-1PL.EXCL.ERG", "ABS(3,SG,F);ERG(1,PL,EXCL)"),
        ("3SGM.P-2DU.A", "P(3,SG,M);A(2,DU)"),
        ("CL7.OBJ-CL1.SBJ", "CL1;SBJ;OBJ(CL7)"),
        ("1SG.ACC", "1;SG;ACC"),
        ("PL-DAT", "PL;DAT"),
        ("NOUN Case=Dat|Fem,Anim", "N;DAT;FEM;ANIM"),
        ("N;PL-DAT", "N;PL;DAT"),
        ("OBJ:2SG-1SG_SBJ;CLASS_5", "1;SG;SBJ;OBJ(2,SG);CLASS_5"),
        ("2SG.PAT.1SG.AGT", "AGT(1,SG);PAT(2,SG)"),
        ("non-past", "NON-PAST"),
        ("V.PTCP;PST", "V.PTCP;PST"),
    ],
)
def test_gloss_is_read_by_role(gloss, expected):
    assert read_tags(gloss) == parse_tags(expected)


@pytest.mark.parametrize("template", ["{}.SBJ.PST.{}.OBJ", "{}.SBJ-PST-{}.OBJ"])
def test_subject_and_object_are_not_swapped(template):
    rows = [
        (stem, f"{SUBJECTS[subject]}li{OBJECTS[target]}{stem}", template.format(subject, target))
        for stem, subject, target in product(("penda", "piga"), SUBJECTS, OBJECTS)
    ]
    model = segmorph.fit(rows, system="affix")
    assert model.inflect_many(row[::2] for row in rows) == [row[1] for row in rows]
    assert model.inflect("penda", "PST.2SG.OBJ.1SG.SBJ") == "nilikupenda"


@pytest.mark.parametrize("template", ["{}.POSS.{}", "{}-{}.POSS"])
def test_possessor_number_is_not_the_nouns(template):
    cells = {template.format("SG", "1PL"): "imiz", template.format("PL", "1SG"): "lerim"}
    rows = [(stem, stem + suffix, tags) for stem in ("ev", "el") for tags, suffix in cells.items()]
    assert segmorph.fit(rows, system="affix").inflect("ev", "PL.POSS.1SG") == "evlerim"


@pytest.mark.parametrize(
    ("gloss", "cell"),
    [("PST.2SG.OBJ.1SG.SBJ", "PST;2;SG;OBJ(1,SG);SBJ"), ("PL.POSS.1SG", "1;SG;PL;POSS")],
)
def test_migrated_model_reads_glosses_by_position(gloss, cell):
    model = open_model(Path(__file__).parent / "models" / "1-affix.segmorph")
    cells = [cell, "PST;1;SG;OBJ(2,SG);SBJ"]
    stored = model.schema.to_json() | {"cells": cells, "inherent": {}, "marginal": []}
    assert read_positional_tags(gloss) == parse_tags(cell)
    assert Schema.from_json(stored, model.language)._parse(gloss)[0] == parse_tags(cell)


arguments = st.tuples(st.sampled_from("123"), st.sampled_from(["SG", "DU", "PL", "SG.F", ""]))
meanings = st.tuples(
    st.dictionaries(st.sampled_from(["SBJ", "OBJ", "IO", "POSS"]), arguments, min_size=1),
    st.sampled_from(["", "SG", "PL"]),
    st.sampled_from(["", "PST", "DAT"]),
)


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(meanings, st.randoms(use_true_random=False), st.booleans(), st.sampled_from("-;= "))
def test_distinct_glosses_never_merge(meaning, rng, is_label_first, separator):
    """The meaning can be recovered from the tagset, so no two meanings share one."""
    roles, number, other_tag = meaning
    morphemes = [
        f"{role}.{person}{features}" if is_label_first else f"{person}{features}.{role}"
        for role, (person, features) in roles.items()
    ]
    morphemes += filter(None, [number, other_tag])
    rng.shuffle(morphemes)
    tags = read_tags(separator.join(morphemes))
    expected = [number, other_tag]
    for role, (person, features) in roles.items():
        inner = f"{person};{features.replace('.', ';')}"
        expected.append(f"SBJ;{inner}" if role == "SBJ" and not number else f"{role}({inner})")
    assert tags == parse_tags(";".join(expected))
    assert read_tags(format_tags(tags)) == tags


@pytest.mark.parametrize(
    "glosses",
    [
        ("3SG.OBJ-1PL.OBJ", "3PL.OBJ-1SG.OBJ"),
        ("CAUS-PASS-1SG", "PASS-CAUS-1SG"),
        ("N;SG;PL;X", "N;PL;SG;X"),
    ],
)
def test_merge_that_loses_a_form_is_refused(glosses):
    with pytest.raises(DataError, match=r"line 2: .* give 'ev' different forms"):
        as_corpus([("ev", "eva", glosses[0]), ("ev", "evo", glosses[1])])


def test_harmless_merge_is_reported_once(caplog):
    as_corpus([("a", "as", "N;PL"), ("b", "bs", "PL;N"), ("c", "cs", "n;pl")])
    assert caplog.text.count("both read as the cell N;PL") == 1


@pytest.mark.parametrize("text", ["1;SG;" * 201, "N;" + "X" * 1000, "N;\ud800"])
def test_oversized_or_undecodable_tags_are_refused(text):
    with pytest.raises(TagError, match=r"1000 characters|not valid text"):
        read_tags(text)
