"""The encodings and columns of the files that commands read."""

from pathlib import Path

import pytest
from cli_runner import run_cli

import segmorph
from segmorph.corpus import ReadOptions, read_cells, read_corpus
from segmorph.evaluation import evaluate

pytestmark = pytest.mark.usefixtures("working_directory")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1250"])
def test_corrections_and_hints_take_the_declared_encoding(encoding):
    Path("in.txt").write_text("Čížek\nŠťastný\n", "cp1250")
    Path("fix.tsv").write_text("Čížek\tČížečku\tN;VOC;SG\n", encoding)
    Path("hints.tsv").write_text("Šťastný\tžena\n", encoding)
    options = "--encoding cp1250 --corrections fix.tsv --hints hints.tsv --columns form"
    assert (
        run_cli(f"inflect --lang ces --tags VOC --input in.txt {options}").out
        == "Čížečku\nŠťastný\n"
    )


def test_marked_sheet_is_scored_as_it_is_read_for_training():
    Path("sheet.csv").write_text("lemma,SG,PL\nev,ev-e,ev-ler\nel,el-e,el-ler\nsu,–,n/a\n", "utf-8")
    options = ReadOptions(hyphens="boundaries")
    model = segmorph.fit(read_corpus("sheet.csv", options=options), system="affix")
    scores = evaluate(read_cells("sheet.csv", options), model=model).to_json()
    assert (scores["forms"], scores["form_accuracy"]) == (4, 100)


def test_json_lines_take_features_as_an_object():
    Path("in.jsonl").write_text('{"lemma": "pes", "tags": {"Case": "Dat"}}\n')
    assert "psovi" in run_cli("inflect --lang ces --input in.jsonl").out


@pytest.mark.parametrize("header", ["first name,last name", "jméno;příjmení"])
def test_two_name_columns_need_lemma_column(header):
    Path("in.csv").write_text(f"{header}\nJan{',' if ',' in header else ';'}Rys\n", "utf-8")
    assert "--lemma-column" in run_cli("inflect --lang ces --tags VOC --input in.csv", 1).err


@pytest.mark.parametrize("option", ["--corrections", "--hints"])
def test_utf8_file_is_not_garbled_by_a_declared_code_page(option):
    Path("side.tsv").write_text("lemma,form,tags,hints\nČížek,Čížečku,VOC;SG,M\n", "utf-8")
    command = f"inflect --lang ces Čížek --encoding cp1250 {option} side.tsv"
    assert "side.tsv is UTF-8, but --encoding cp1250" in run_cli(command, 1).err
