"""Reading and writing tagsets, and the edits that carry a form from one word to another."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segmorph.core.alignment import find_edit, find_matching_blocks
from segmorph.core.errors import TagError
from segmorph.core.tags import (
    MAX_TAGS,
    are_hints_conflicting,
    format_tags,
    get_part_of_speech,
    parse_tags,
    sort_cells,
)
from segmorph.czech.lexicon.cells import CELL_CODES

seeded_settings = settings(max_examples=100, derandomize=True, deadline=None, database=None)
names = st.sampled_from(["N", "pl", "Gen", "inst", "3", "V.PTCP", "MASC+FEM", "můj-pád", "S2"])
nested = st.recursive(
    names,
    lambda inner: st.builds(
        lambda head, tags: f"{head}({','.join(tags)})",
        st.sampled_from(["ABL", "pss", "Nom"]),
        st.lists(inner, min_size=1, max_size=3),
    ),
    max_leaves=5,
)


@pytest.mark.parametrize(
    ("text", "equivalent"),
    [
        ("N;GEN;PL", "pl gen  n"),
        ("N;GEN;PL", ";N;;GEN;PL;PL;"),
        ("N;INS;SG", "N;INST;SG"),
        ("ADJ;ABL(PL;PSS(1,SG))", "abl(pss(sg;1),pl) adj"),
        ("PÁD", "pa\u0301d"),
    ],
)
def test_spellings_of_one_tagset(text, equivalent):
    assert parse_tags(text) == parse_tags(equivalent)


def test_brackets_keep_their_structure():
    assert parse_tags("NOM(1,SG);ACC(3,PL)") != parse_tags("NOM(3,PL);ACC(1,SG)")
    assert parse_tags("ABL(PL)") < parse_tags("ABL(PL;PSS(1))")
    assert "PL" not in parse_tags("ABL(PL)")


@pytest.mark.parametrize("text", ["ABL(PL", "PL)", "(PL)", "A((B))", "A(" * 400])
def test_unbalanced_bracket_is_an_error(text):
    with pytest.raises(TagError, match="bracket"):
        parse_tags(text)


def test_the_number_of_tags_is_limited():
    tags = [f"T{number}" for number in range(MAX_TAGS + 1)]
    assert len(parse_tags(";".join(tags[1:]))) == MAX_TAGS
    with pytest.raises(TagError, match=f"may have {MAX_TAGS} tags"):
        parse_tags(";".join(tags))


@pytest.mark.parametrize(
    ("tags", "pos"), [("PL;N", "N"), ("V.CVB;PRS", "V"), ("GEN;PL", ""), ("NOM(N)", "")]
)
def test_part_of_speech(tags, pos):
    assert get_part_of_speech(parse_tags(tags)) == pos


@pytest.mark.parametrize(
    ("first", "second", "clash"),
    [
        ("MASC", "FEM", True),
        ("MASC", "ANIM", False),
        ("MASC;ANIM", "MASC", False),
        ("CLASS1", "CLASS2", True),
        ("CLASS1", "FEM", False),
        ("", "FEM", False),
    ],
)
def test_hints_clash_within_a_dimension(first, second, clash):
    first, second = parse_tags(first), parse_tags(second)
    assert are_hints_conflicting(first, second) == are_hints_conflicting(second, first) == clash


@seeded_settings
@given(st.permutations([f"{number}{case}" for number in "SP" for case in range(1, 8)]))
def test_cells_sort_into_school_order(codes):
    expected = sorted(codes, key=lambda code: (code[0] == "P", code[1]))
    assert sort_cells(map(CELL_CODES.get, codes)) == [CELL_CODES[code] for code in expected]


@seeded_settings
@given(st.lists(nested, max_size=4))
def test_tags_round_trip_in_any_order(parts):
    tags = parse_tags(";".join(parts))
    assert parse_tags(format_tags(tags)) == tags
    assert format_tags(parse_tags(" ".join(reversed(parts)))) == format_tags(tags)


@seeded_settings
@given(st.text(max_size=20))
def test_any_text_round_trips_or_is_a_tag_error(text):
    try:
        tags = parse_tags(text)
    except TagError:
        assert "(" in text or ")" in text
    else:
        assert parse_tags(format_tags(tags)) == tags


words = st.text("abč\u0301 ", max_size=10) | st.text(max_size=10)


@seeded_settings
@given(words, words)
def test_edit_maps_its_lemma_to_its_form(lemma, form):
    edit = find_edit(lemma, form)
    assert edit.fits(lemma)
    assert edit.apply(lemma) == form


@seeded_settings
@given(words, words)
def test_aligned_runs_are_shared_and_in_order(source, target):
    source_end = target_end = 0
    for source_start, target_start, size in find_matching_blocks(source, target):
        assert source_start >= source_end and target_start >= target_end
        source_end, target_end = source_start + size, target_start + size
        assert source[source_start:source_end] == target[target_start:target_end]
    assert (source_end, target_end) == (len(source), len(target))
