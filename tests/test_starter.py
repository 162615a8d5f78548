import unicodedata
from collections import Counter, defaultdict

import pytest

from segmorph.core.errors import DataError
from segmorph.core.examples import Example, Segment, Segmentation
from segmorph.core.tags import format_tags, get_part_of_speech, parse_tags
from segmorph.czech import Czech
from segmorph.czech.build import compute_digest
from segmorph.czech.lexicon import sources
from segmorph.czech.lexicon.grids import build_grid
from segmorph.czech.lexicon.sources import map_to_starter_cells
from segmorph.czech.starter import (
    LexiconEntry,
    expand_entry,
    read_starter_entries,
    starter_examples,
)
from segmorph.inflector.storage.model import Model
from segmorph.inflector.storage.store import get_bundled_model_path


@pytest.fixture(scope="module")
def examples():
    return starter_examples()


def test_bundled_model_matches_the_lexicon(examples):
    model = Model.open(get_bundled_model_path("ces"), "cpu")
    assert model.metadata["edition"] == compute_digest(examples), (
        "run: python -m segmorph.czech.build"
    )
    assert [source.name for source in model.summary.sources] == ["starter"]
    assert not model.word_parts
    assert model.system_state["about"]["trust"] == [None, None]


@pytest.fixture(scope="module")
def find_rows(examples):
    by_lemma = defaultdict(list)
    for example in examples:
        by_lemma[example.lemma].append(example)
    return lambda lemma, tags: [
        row for row in by_lemma[lemma] if Czech().expand_cell_codes(parse_tags(tags)) <= row.tags
    ]


@pytest.mark.parametrize(
    ("lemma", "tags", "forms"),
    [
        ("pán", "S3", ["pánovi", "pánu"]),
        ("pán", "S5", ["pane"]),
        ("pes", "S2", ["psa"]),
        ("stařec", "S2", ["starce"]),
        ("odmítnout", "ACT;MASC;SG", ["odmítl", "odmítnul"]),
        ("dobrý", "CMPR", ["lepší"]),
        ("vrah", "P6", ["vrazích"]),
        ("otec", "S5", ["otče"]),
        ("kůň", "S2", ["koně"]),
        ("člověk", "P7", ["lidmi"]),
        ("přítel", "P2", ["přátel"]),
        ("stůl", "S6", ["stole", "stolu"]),
        ("sníh", "S2", ["sněhu"]),
        ("organismus", "S7", ["organismem"]),
        ("los", "S2", ["losa", "losu"]),
        ("matka", "S3", ["matce"]),
        ("loďka", "P2", ["loděk"]),
        ("píseň", "S2", ["písně"]),
        ("ruka", "P1", ["ruce"]),
        ("kotě", "P1", ["koťata"]),
        ("letiště", "P2", ["letišť"]),
        ("drama", "P6", ["dramatech"]),
        ("břímě", "S2", ["břemene"]),
        ("oko", "P7", ["očima", "oky"]),
        ("taxi", "P7", ["taxi"]),
        ("kalhoty", "S2", [None]),
        ("Praha", "S6", ["Praze"]),
        ("Praha", "P6", []),
        ("Tomáš", "S3", ["Tomášovi", "Tomáši"]),
        ("Vaněk", "S5", ["Vaňku"]),
        ("Havel", "S5", ["Havle"]),
        ("Mráz", "S5", ["Mrázi"]),
        ("mráz", "S2", ["mrazu"]),
        ("Nováková", "S3", ["Novákové"]),
        ("český", "MASC;ANIM;NOM;PL", ["čeští"]),
        ("jarní", "MASC;ANIM;ACC;SG", ["jarního"]),
        ("jarní", "MASC;INAN;ACC;SG", ["jarní"]),
        ("otcův", "FEM;DAT;SG", ["otcově"]),
        ("náš", "NEUT;GEN;SG", ["našeho"]),
        ("tento", "FEM;INS;PL", ["těmito"]),
        ("vrátit", "IMP;2;PL", ["vraťte"]),
        ("čistit", "PASS;FEM;SG", ["čištěna", "čistěna"]),
        ("koupit", "PASS;MASC;SG", ["koupen"]),
        ("přejít", "PASS;FEM;SG", ["přejita"]),
        ("odjet", "PASS;NEUT;SG", ["odjeto"]),
        ("obejít", "PASS;MASC;SG", ["obejit"]),
        ("jet", "PASS;NEUT;SG", ["jeto"]),
        ("síct", "IND;PRS;1;SG", ["seču", "seku"]),
        ("vytéci", "ACT;FEM;SG", ["vytekla"]),
        ("starý", "SHORT;ANIM;PL", ["stáři"]),
        ("k", "ADP", ["k", "ke", "ku"]),
        ("kdyby", "1;PL", ["kdybychom"]),
        ("veš", "P7", ["vešmi"]),
        ("koupit", "FUT;1;SG", ["koupím"]),
        ("dělat", "FUT;1;SG", ["budu dělat"]),
        ("jít", "FUT;1;SG", ["půjdu"]),
        ("nést", "FUT;1;SG", ["ponesu"]),
        ("běžet", "FUT;3;PL", ["poběží"]),
        ("jít", "IND;PST;MASC;1;SG", ["šel jsem"]),
        ("jít", "COND;FEM;1;PL", ["šly bychom"]),
    ],
)
def test_forms_and_the_order_of_variants(find_rows, lemma, tags, forms):
    assert [row.form for row in find_rows(lemma, tags)] == forms


@pytest.mark.parametrize(
    ("lemma", "tags", "prefixes", "suffixes"),
    [
        ("kočka", "P2", [], []),
        ("kočka", "S3", [], [("e", "DAT;SG")]),
        ("dělat", "IND;PST;FEM;1;SG", [], [("al", "IND;PST"), ("a", "FEM;SG"), (" jsem", "1;SG")]),
        ("dělat", "FUT;1;SG", [("budu ", "FUT;1;SG")], [("at", "IND;FUT")]),
    ],
)
def test_segments(find_rows, lemma, tags, prefixes, suffixes):
    (row,) = find_rows(lemma, tags)
    actual = [[(text, format_tags(tags)) for text, tags in side] for side in row.segments]
    assert actual == [prefixes, suffixes]


def test_every_affix_is_in_its_form_and_carries_some_of_its_tags(examples):
    for row in examples:
        prefixes, suffixes = row.segments
        assert all(text and tags and tags <= row.tags for text, tags in prefixes + suffixes), row
        if row.form is not None:
            assert row.form.startswith("".join(text for text, _ in prefixes)), row
            assert row.form.endswith("".join(text for text, _ in suffixes)), row
            assert unicodedata.is_normalized("NFC", row.form), row


def test_every_lemma_is_among_its_forms(examples):
    cited_lemmas = {row.lemma for row in examples if row.form == row.lemma}
    assert cited_lemmas == {entry.lemma for entry in read_starter_entries()}


def test_a_noun_adjective_or_verb_is_cited_by_its_first_form(examples):
    citation = [parse_tags(tags) for tags in ("N;NOM", "ADJ;MASC;NOM;SG", "V;NFIN")]
    cells = {
        tags
        for tags in {row.tags for row in examples}
        if any(citation_tags <= tags for citation_tags in citation)
    }
    first_forms = {
        (row.lemma, row.line): row.form for row in examples[::-1] if row.form and row.tags in cells
    }
    assert [lemma for (lemma, _), form in first_forms.items() if form != lemma] == []


def test_rows_are_unique(examples):
    rows = Counter((row.lemma, row.form, row.tags) for row in examples)
    assert [row for row, count in rows.items() if count > 1] == []


def test_size_and_grids(examples):
    cells = defaultdict(set)
    for row in examples:
        cells[get_part_of_speech(row.tags), row.lemma].add(row.tags)
    lemmas = Counter(pos for pos, _ in cells)
    assert lemmas["N"] >= 20_000
    assert lemmas.total() >= 35_000
    assert min(len(lemma_cells) for (pos, _), lemma_cells in cells.items() if pos == "ADJ") == 56
    genders = {format_tags(entry.kind) for entry in read_starter_entries() if "N" in entry.kind}
    assert genders == {"N;MASC;ANIM", "N;MASC;INAN", "N;FEM", "N;NEUT"}


@pytest.mark.parametrize(
    ("pattern_spec", "message"),
    [
        ("žába", "there is no pattern 'žába'"),
        ("růže", "does not end in -e"),
        ("žena SG=a,y", "SG names 7 cells, and has 2 endings"),
        ("žena S2=y|y|y", "is not an ending"),
    ],
)
def test_invalid_line_raises_with_its_location(pattern_spec, message):
    with pytest.raises(DataError, match=f"nouns.tsv, line 7: .*{message}"):
        expand_entry(LexiconEntry("ryba", parse_tags("N;FEM"), pattern_spec, "nouns.tsv", 7))


def test_no_lemma_of_the_neologism_test(data):
    # Only a count may show on failure: whoever edits the lexicon must not see the test's words.
    def count_overlap():
        path = data / "czech-oov" / "test_oov_data.txt"
        lines = path.read_text(encoding="utf-8").lower().splitlines()
        neologisms = {line.split(";")[0] for line in lines if ";" in line}
        starter_lemmas = {entry.lemma.lower() for entry in read_starter_entries()}
        return len(neologisms), len(neologisms & starter_lemmas)

    total, overlap = count_overlap()
    assert total > 90
    assert overlap == 0


def map_rows(source, *rows):
    examples = [Example(lemma, form, parse_tags(tags)) for lemma, form, tags in rows]
    kept, skipped = map_to_starter_cells(examples, source)
    return [(row.form, format_tags(row.tags)) for row in kept], skipped


@pytest.mark.parametrize(
    ("tags", "cells"),
    [
        ("N;INST;PL;FEM", ["N;FEM;INS;PL"]),
        ("ADJ;GEN;MASC;SG", ["ADJ;MASC;ANIM;GEN;SG", "ADJ;MASC;INAN;GEN;SG"]),
        ("ADJ;NOM;MASC;PL", ["ADJ;MASC;INAN;NOM;PL"]),
        ("ADJ;ACC;MASC;SG", ["ADJ;MASC;INAN;ACC;SG"]),
        ("V;IND;PST;MASC;1;PL", ["V;IND;PST;MASC;ANIM;1;PL"]),
        ("V;IND;PST;MASC;ANIM;3;SG", ["V;IND;PST;MASC;3;SG"]),
        ("V;IPFV|IND;PRS;1;SG;", ["V;IND;PRS;IPFV;1;SG"]),
        ("V;PFV|IMP;PRS|2;PL", ["V;IMP;PFV;2;PL"]),
        ("V|V.PTCP;PST|FEM;SG", ["V.PTCP;PRF;ACT;FEM;SG"]),
        ("V|V.PTCP;PASS|MASC;ANIM;PL", ["V.PTCP;PASS;MASC;ANIM;PL"]),
        ("V|V.CVB;PST|FEM+NEUT;SG", ["V.CVB;PST;FEM;SG", "V.CVB;PST;NEUT;SG"]),
        ("N;SG|GEN;IPFV", ["N;GEN;SG"]),
        ("ADJ|NOM;MASC;INAN;SG;LGSPEC1", ["ADJ;MASC;SG;SHORT"]),
        ("ADJ|ACC;FEM;SG;LGSPEC1", []),
        ("V;IND;PST;2;SG", []),
        ("V.CVB;PL;PRS", ["V.CVB;PRS;PL"]),
        ("ADV;CMPR", []),
    ],
)
def test_tags_are_mapped_onto_the_grids(tags, cells):
    kept, skipped = map_rows("morphynet", ("x", "y", tags))
    assert [cell for _, cell in kept] == cells
    assert skipped == ({} if cells else {sources.OUTSIDE_GRID: 1})


def test_the_starter_needs_no_mapping(examples):
    rows = [row for row in examples[::50] if get_part_of_speech(row.tags) in ("N", "ADJ")]
    assert map_to_starter_cells(rows, "morphynet") == (rows, {})


def test_morphynet_keeps_its_segments_and_loses_stray_forms():
    segments = Segmentation(suffixes=(Segment("ami", parse_tags("INS;PL")),))
    row = Example("brumla", "brumlami", parse_tags("N;FEM;INS;PL"), segments, line=3)
    kept, skipped = map_to_starter_cells([row, row._replace(form="(brumlama")], "morphynet")
    assert (kept, skipped) == ([row], {sources.STRAY_CHARACTERS: 1})


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ([("brumlák", "brumláku", "N;ANIM;GEN;SG")], sources.ANIMACY),
        ([("brumlák", "singular", "N;NOM;SG")], sources.DAMAGED_TABLE),
        ([("brumlavý", "brumlavým", "ADJ;ESS;NEUT;SG")], sources.LOCATIVE),
        ([("brumlit", "brumlil", "V;IND;PST;FEM;3;SG")], sources.PAST_WITHOUT_AGREEMENT),
        ([("brumlit", "brumlím", "V;IND;PRS;2;SG")], sources.DAMAGED_TABLE),
    ],
)
def test_faults_of_unimorph_are_skipped(rows, reason):
    assert map_rows("unimorph", *rows) == ([], {reason: 1})


def test_mislabelled_unimorph_cells_are_relabelled():
    kept, _ = map_rows(
        "unimorph",
        ("brumlat", "brumlat", "V;NFIN"),
        ("brumlat", "brumláš", "V;IND;PST;2;SG"),
        ("brumlat", "brumlali by", "V;COND;PRS;MASC;ANIM;1;PL"),
    )
    assert kept[1:] == [("brumláš", "V;IND;PRS;2;SG"), ("brumlali by", "V;COND;PRS;MASC;ANIM;3;PL")]


def test_unimorph_maps_onto_starter_cells(data):
    lines = (data / "sigmorphon2021" / f"ces.{part}" for part in ("train", "dev", "test"))
    rows = (line.split("\t") for path in lines for line in path.read_text("utf-8").splitlines())
    kept, skipped = map_to_starter_cells(
        [Example(a, b, parse_tags(tags)) for a, b, tags in rows], "unimorph"
    )
    cells = {
        cell.tags - {"IPFV"} for pos in ("N", "ADJ", "V") for cell in build_grid(parse_tags(pos))
    }
    assert {row.tags for row in kept} <= cells
    assert skipped[sources.ANIMACY] == 22 * 2 * 14
