"""How the tags of training data and requests map onto cells."""

from itertools import product
from pathlib import Path

import pytest

import segmorph
from segmorph import Request
from segmorph.method.compose.analogy import CellIndex


@pytest.fixture(scope="module")
def ces():
    return segmorph.load("ces")


pytestmark = pytest.mark.usefixtures("working_directory")


@pytest.mark.parametrize(
    ("tags", "form"), [("N;NOM;PL", "pomi"), ("N;DAT;PL", "pomilor"), ("ADJ;GEN;PL", "pomelor")]
)
def test_part_of_a_compound_tag_selects_its_cell(tags, form):
    cells = {"N;NOM/ACC;PL": "i", "N;GEN/DAT;PL": "ilor", "ADJ;DAT/GEN;PL": "elor"}
    rows = [("lup", "lup" + ending, tags) for tags, ending in cells.items()]
    assert segmorph.fit(rows, system="affix").inflect("pom", tags) == form


@pytest.mark.parametrize("code", ["P1", "S3"])
def test_noun_cell_code_is_invalid_for_a_verb(ces, code):
    with pytest.raises(segmorph.TagError):
        ces.inflect("dělat", f"V;PRS;{code}")


@pytest.mark.parametrize(
    "pair",
    [
        ("V;IMP;2;SG|ACC;1;PL", "V;IMP;1;PL|ACC;2;SG"),
        ("V;3;SG;IND;PST;PRF", "V;3;SG;IND;PST;PRF;PRF"),
    ],
)
def test_repeated_tags_give_distinct_cells(pair):
    rows = [("dar", "dara", pair[0]), ("dar", "daro", pair[1])]
    assert segmorph.fit(rows, system="affix").inflect_many(("tar", tags) for tags in pair) == [
        "tara",
        "taro",
    ]


def test_separable_particle_makes_no_cell():
    rows = [
        *(f"{s}en\t{s}st\tV|IND;PRS;2;SG\t{s}|st" for s in ("sag", "mach", "leg")),
        *(f"zu{s}en\t{s}st zu\tV|IND;PRS;2;SG ADP\t{s}|st zu" for s in ("sag", "mach", "leg")),
    ]
    Path("deu.tsv").write_text("\n".join(rows))
    model = segmorph.fit("deu.tsv", settings={"effort": 0.3})
    assert list(model.paradigm("lachen").values()) == ["lachst"]
    assert model.inflect("zulegen", "V;IND;PRS;2;SG") == "legst zu"
    [answer] = model.answer([Request("zufügen", "V;IND;PRS;2;SG")], top=5)
    assert "fügst zu" in [
        item.form for item in answer.alternatives
    ]  # three verbs don't make it first


def test_cell_neighbours_are_limited_to_the_nearest():
    cells = [
        frozenset({"N", f"A{a}", f"B{b}", f"C{c}"}) for a, b, c in product(range(15), repeat=3)
    ]
    cell_map = CellIndex(dict.fromkeys(cells[1:], 1))
    nearest = cell_map.find_nearest(cells[0])
    assert len(nearest) == 40
    assert all(len(cell ^ cells[0]) == 2 for cell, _ in nearest)
    pairs = cell_map.find_parallels(cells[1], cells[0])
    assert len(pairs) == 30
    assert all(base ^ other == cells[1] ^ cells[0] for base, other in pairs)
