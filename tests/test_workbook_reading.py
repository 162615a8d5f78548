"""Hidden sheets, merged cells, long numbers and stray cells, in XLSX and ODS."""

import zipfile
from pathlib import Path

import openpyxl
import pytest
from cli_runner import run_cli

import segmorph
from segmorph import DataError
from segmorph.corpus import read_corpus, workbooks

WIDE = [["lemma", "N;GEN", "N;INS"], ["hrad", "hradu", "hradem"], ["most", "mostu", "mostem"]]
LONG = [
    ["lemma", "form", "tags"],
    *(["hrad", "hradu", "N;GEN"], [None, "hradem", "N;INS"]),
    *(["most", "mostu", "N;GEN"], [None, "mostem", "N;INS"]),
]
EXPECTED = [("hrad", "hradu"), ("hrad", "hradem"), ("most", "mostu"), ("most", "mostem")]


pytestmark = pytest.mark.usefixtures("working_directory")


def make_book(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def read_book(book):
    book.save("in.xlsx")
    return [row[:2] for row in read_corpus("in.xlsx").examples]


def format_ods_cell(value, attributes=""):
    if value is None:
        return "<table:covered-table-cell/>"
    return f"<table:table-cell {attributes}><text:p>{value}</text:p></table:table-cell>"


def format_ods_rows(rows, lemma_attributes=""):
    return "".join(
        f"<table:table-row>{format_ods_cell(first, lemma_attributes if index else '')}"
        f"{''.join(map(format_ods_cell, rest))}</table:table-row>"
        for index, (first, *rest) in enumerate(rows)
    )


def read_ods(rows, hidden_rows=""):
    namespaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "style")
    )
    with zipfile.ZipFile("in.ods", "w") as archive:
        archive.writestr(
            "content.xml",
            f"<office:document-content {namespaces}><office:automatic-styles>"
            '<style:style style:name="h"><style:table-properties table:display="false"/>'
            "</style:style></office:automatic-styles><office:body><office:spreadsheet>"
            f'<table:table table:name="old" table:style-name="h">{hidden_rows}</table:table>'
            f'<table:table table:name="new">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return [row[:2] for row in read_corpus("in.ods").examples]


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_hidden_sheet_is_ignored(state):
    book = make_book(WIDE)
    book.copy_worksheet(book.active).sheet_state = state
    assert read_book(book) == EXPECTED


def test_hidden_ods_sheet_is_ignored():
    assert read_ods(format_ods_rows(WIDE), format_ods_rows(WIDE[:2])) == EXPECTED


@pytest.mark.parametrize("has_stray_cell", [False, True])
def test_merged_lemma_covers_its_rows(has_stray_cell):
    book = make_book(LONG)
    book.active.merge_cells("A2:A3")
    book.active.merge_cells("A4:A5")
    if has_stray_cell:
        book.active["XFD6000"] = " "
    assert read_book(book) == EXPECTED


def test_merged_ods_lemma_covers_its_rows():
    assert read_ods(format_ods_rows(LONG, 'table:number-rows-spanned="2"')) == EXPECTED


@pytest.mark.parametrize(
    ("cell", "value"), [("XFD6000", " "), ("XFD6000", "note"), ("A1048576", "x"), ("B900000", 7)]
)
def test_stray_cell_is_ignored(cell, value):
    book = make_book(WIDE)
    book.active[cell] = value
    assert read_book(book) == EXPECTED


def test_formatted_empty_cells_and_charts_need_no_sparse_reader(monkeypatch):
    book = make_book(WIDE)
    book.active["XFD1048576"].number_format = "0.00"
    book.create_chartsheet().add_chart(openpyxl.chart.BarChart())
    monkeypatch.delattr(openpyxl, "load_workbook")
    assert read_book(book) == EXPECTED


def test_stray_ods_cell_is_ignored():
    stray = (
        '<table:table-row table:number-rows-repeated="1000000"><table:table-cell/>'
        '</table:table-row><table:table-row><table:table-cell table:number-columns-repeated="16000"'
        f"/>{format_ods_cell('note')}</table:table-row>"
    )
    assert read_ods(format_ods_rows(WIDE) + stray) == EXPECTED


def test_repeated_ods_cells_are_counted_before_they_are_expanded():
    cell = format_ods_cell("x", 'table:number-columns-repeated="16000"')
    with pytest.raises(DataError, match="may have 20000000 cells"):
        read_ods(f'<table:table-row table:number-rows-repeated="999999">{cell}</table:table-row>')


def test_oversized_workbook_is_refused(monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_WORKBOOK_BYTES", 1000)
    with pytest.raises(DataError, match="uncompressed"):
        read_book(make_book(WIDE))


@pytest.mark.parametrize("number", [1234567890123456, 10**17, 420602123456])
def test_long_number_keeps_its_digits(number):
    segmorph.fit([("Jan", "Jane", "N;VOC")], system="affix").save("model")
    make_book([["id", "name"], [number, "Ivan"]]).save("in.xlsx")
    output = run_cli("inflect --model model --input in.xlsx --tags VOC --format csv").out
    assert output == f"id,name,form\n{number},Ivan,Ivane\n"


@pytest.mark.parametrize("command", ["inflect pes --format csv", "analyze psa"])
@pytest.mark.parametrize("name", ["out.xlsx", "out.ODS", "out.tsv.gz"])
def test_text_is_not_written_under_a_binary_name(command, name):
    assert "the output is text" in run_cli(f"{command} --lang ces --output {name}", 1).err
    assert not Path(name).exists()
