"""`fill` changes the blank cells of a workbook, and nothing else."""

import csv
import io
import zipfile

import openpyxl
import pytest
from cli_runner import run_cli
from lxml import etree
from openpyxl.styles import Font, PatternFill
from python_calamine import CalamineWorkbook

from segmorph.core.files import get_bundled_path
from segmorph.sheets.writing import archive

HEADER = ["lemma", "N;GEN;SG", "N;DAT;SG", "N;INS;SG"]
ROWS = [HEADER, ["hrad", "hradu", "hradu", "hradem"], ["žena", "ženy"], ["most", "mostu", "mostu"]]
SHEET_PART = "xl/worksheets/sheet1.xml"
NAMESPACES = {
    prefix: f"urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"
    for prefix, name in [
        *((name, name) for name in ("office", "table", "text", "style")),
        ("fo", "xsl-fo-compatible"),
    ]
}


def run_fill(source, name="out", status=0):
    output, model = source.with_stem(name), get_bundled_path("ces.segmorph")
    result = run_cli(f"fill {source} --model {model} --output {output} --ask 0", status)
    return output, result.err if status else result.out


def read_members(file):
    with zipfile.ZipFile(file) as workbook:
        return {name: workbook.read(name) for name in workbook.namelist()}


def write_members(path, members):
    with zipfile.ZipFile(path, "w") as workbook:
        for name, content in members.items():
            workbook.writestr(name, content)
    return path


def read_values(path):
    return CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()


def write_xlsx(path, edit=lambda sheet: None, replacements=(), extra_members=()):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    edit(book.active)
    book.save(buffer := io.BytesIO())
    members = read_members(buffer) | dict(extra_members)
    for name, old, new in replacements:
        tree = etree.tostring(etree.fromstring(members[name]), method="c14n")
        assert old in tree
        members[name] = tree.replace(old, new)
    return write_members(path / "in.xlsx", members)


def format_ods_row(*cells, attributes=""):
    text_cell = (
        '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    )
    content = "".join(cell if cell.startswith("<") else text_cell.format(cell) for cell in cells)
    return f"<table:table-row {attributes}>{content}</table:table-row>"


def write_ods(path, *rows, styles="", columns=""):
    declarations = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())
    header = "".join(format_ods_row(*row) for row in ROWS[:2])
    content = (
        f"<office:document-content {declarations}><office:automatic-styles>{styles}"
        '</office:automatic-styles><office:body><office:spreadsheet><table:table table:name="a">'
        f"{columns}{header}{''.join(rows)}</table:table></office:spreadsheet></office:body>"
        "</office:document-content>"
    )
    members = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": content,
        "Pictures/speaker.png": b"\x89PNG",
    }
    return write_members(path / "in.ods", members)


def test_cached_values_and_other_members_are_preserved(tmp_path):
    def add_formula(sheet):
        sheet["D4"] = "=1"

    cached = (b'<c r="D4"><f>1</f><v></v>', b'<c r="D4" t="str"><f>A4&amp;"em"</f><v>mostem</v>')
    extra = {"xl/drawings/drawing1.xml": b"<a >text box</a >", "xl/vbaProject.bin": b"\0\1"}
    source = write_xlsx(tmp_path, add_formula, [(SHEET_PART, *cached)], extra)
    output, summary = run_fill(source)
    assert read_values(output)[2:] == [
        ["žena", "ženy", "ženě?", "ženou?"],
        ["most", "mostu", "mostu", "mostem"],
    ]
    assert "Filled 2 of 2" in summary
    before, after = read_members(source), read_members(output)
    assert [*before] == [*after]
    assert {name for name in before if before[name] != after[name]} == {SHEET_PART, "xl/styles.xml"}
    assert "Filled 0 of 0" in run_fill(output, "again")[1]
    assert read_members(output.with_stem("again")) == after


def test_dependent_formulas_are_recalculated_on_load(tmp_path):
    replacement = ("xl/workbook.xml", b' fullCalcOnLoad="1"', b"")
    source = write_xlsx(tmp_path, lambda sheet: sheet.cell(4, 4, "=D3"), [replacement])
    assert b'fullCalcOnLoad="1"' in read_members(run_fill(source)[0])["xl/workbook.xml"]


@pytest.mark.parametrize("value", ["#N/A", "#DIV/0!", '=""'])
def test_errors_and_uncomputed_formulas_are_not_blanks(tmp_path, value):
    output, summary = run_fill(write_xlsx(tmp_path, lambda sheet: sheet.cell(3, 3, value)))
    assert [cell.value for cell in openpyxl.load_workbook(output).active[3]][2:] == [
        value,
        "ženou?",
    ]
    assert "Filled 2 of 2" in summary


def test_covered_cells_are_not_counted(tmp_path):
    output, summary = run_fill(write_xlsx(tmp_path, lambda sheet: sheet.merge_cells("C4:D4")))
    assert "Filled 2 of 2" in summary
    assert "D4" in openpyxl.load_workbook(output).active.merged_cells
    assert not read_values(output)[3][3]


def test_array_formula_range_is_not_filled(tmp_path):
    replacement = (SHEET_PART, b"<f>1</f>", b'<f t="array" ref="D3:D4">1</f>')
    source = write_xlsx(tmp_path, lambda sheet: sheet.cell(3, 4, "=1"), [replacement])
    assert "Filled 1 of 1" in run_fill(source)[1]


def test_xlsx_styles_are_preserved(tmp_path):
    def add_styles(sheet):
        sheet["C3"].font = Font(bold=True)
        sheet["D3"].fill = PatternFill("solid", fgColor="FF0000FF")
        sheet.column_dimensions["D"].font = Font(italic=True)

    sheet = openpyxl.load_workbook(run_fill(write_xlsx(tmp_path, add_styles))[0]).active
    assert (sheet["C3"].font.b, sheet["C3"].fill.fgColor.rgb) == (True, "FFD9EAD3")
    assert (sheet["D3"].value, sheet["D3"].fill.fgColor.rgb) == ("ženou?", "FF0000FF")
    assert (sheet["D4"].value, sheet["D4"].font.i) == ("mostem?", True)


def test_cells_without_references_are_located(tmp_path):
    references = [b' r="A3"', b' r="B3"', b' r="3"']
    source = write_xlsx(tmp_path, replacements=[(SHEET_PART, text, b"") for text in references])
    assert read_values(run_fill(source)[0])[2] == ["žena", "ženy", "ženě?", "ženou?"]


def test_signed_and_oversized_workbooks_are_refused(tmp_path, monkeypatch):
    source = write_xlsx(tmp_path, extra_members={"_xmlsignatures/a.xml": "<a/>"})
    output, error = run_fill(source, status=1)
    assert "signature" in error
    monkeypatch.setattr(archive, "MAX_XML_BYTES", 100)
    assert "exceeds" in run_fill(write_xlsx(tmp_path), status=1)[1]
    assert not output.exists()


@pytest.mark.parametrize(
    "cell",
    [
        "<table:table-cell><text:p>ask again</text:p></table:table-cell>",
        '<table:table-cell table:formula="of:=NA()"/>',
        "<table:covered-table-cell/>",
    ],
)
def test_ods_cells_with_content_are_not_blanks(tmp_path, cell):
    source = write_ods(tmp_path, format_ods_row("žena", "ženy", cell))
    output, summary = run_fill(source)
    assert "Filled 1 of 1" in summary
    before, after = read_members(source), read_members(output)
    assert cell.encode() in after.pop("content.xml")
    assert [*after.items()] == [item for item in before.items() if item[0] != "content.xml"]


def test_ods_styles_comments_and_repeats_are_preserved(tmp_path):
    styles = "".join(
        f'<style:style style:name="{name}" style:family="table-cell">'
        f'<style:text-properties fo:font-style="{name}"/></style:style>'
        for name in ("italic", "oblique")
    )
    comment = "<office:annotation><text:p>ask</text:p></office:annotation>"
    source = write_ods(
        tmp_path,
        format_ods_row(
            "žena",
            f'<table:table-cell table:style-name="italic">{comment}</table:table-cell>',
            '<table:table-cell table:number-columns-repeated="16382"/>',
        ),
        format_ods_row("<table:table-cell/>", attributes='table:number-rows-repeated="1048000"'),
        styles=styles,
        columns='<table:table-column table:number-columns-repeated="16384" '
        'table:default-cell-style-name="oblique"/>',
    )
    output, _ = run_fill(source)
    assert read_values(output)[2] == ["žena", "ženy?", "ženě?", "ženou?"]
    content = etree.fromstring(read_members(output)["content.xml"])

    def select(path):
        return content.xpath(path, namespaces=NAMESPACES)

    assert select("//table:table-row[3]/*/@table:number-columns-repeated") == ["16380"]
    assert select("//office:annotation/text:p/text()") == ["ask"]
    assert [
        select(f"//style:style[@style:name='{name}']/*/@*")
        for name in select("//table:table-row[3]/*/@table:style-name")
    ] == [["#D9EAD3", "italic"], ["#D9EAD3", "oblique"], ["#D9EAD3", "oblique"]]


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (["kočka", "", "", ""], ["kočky?", "kočce?", "kočkou?"]),
        (["lingebra", "lingebry", "", ""], ["lingebry", "lingebře?", "lingebrou?"]),
        (["nový most", "", "", ""], ["nového mostu?", "novému mostu?", "novým mostem?"]),
    ],
)
def test_two_rows_do_not_override_a_larger_model(tmp_path, row, expected):
    rows = [*ROWS[:2], ["most", "mostu", "mostu", "mostem"], row]
    (source := tmp_path / "in.csv").write_text("\n".join(map(",".join, rows)), "utf-8")
    assert [*csv.reader(run_fill(source)[0].read_text("utf-8").splitlines())][-1][1:] == expected


def test_csv_quoting_and_line_ends_are_preserved(tmp_path):
    template = '"lemma",notes,N;GEN;SG,N;DAT;SG\r\nžena,"a,\r\n""b""",{},"ženě"\rmost,,mostu{}'
    (source := tmp_path / "in.csv").write_bytes(template.format('""', "").encode())
    assert run_fill(source)[0].read_bytes() == template.format("ženy?", ",mostu?").encode()


def test_transposed_sheet_is_filled_in_place(tmp_path):
    template = "lemma,hrad,žena,most\nN;GEN;SG,hradu,ženy,{}\nN;DAT;SG,hradu,{},mostu\n"
    (source := tmp_path / "in.csv").write_text(template.format("", ""), "utf-8")
    assert run_fill(source)[0].read_text("utf-8") == template.format("mostu?", "ženě?")


def test_rows_of_a_merged_lemma_are_filled(tmp_path):
    book = openpyxl.Workbook()
    for row in [["lemma", "tags", "form"], ["žena", "N;GEN;SG", "ženy"], [None, "N;DAT;SG"]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(source := tmp_path / "in.xlsx")
    assert read_values(run_fill(source)[0])[2] == ["", "N;DAT;SG", "ženě?"]


@pytest.mark.parametrize("reference", ["XFD6000", "A1048576"])
def test_distant_cell_is_preserved_without_filling_the_grid(tmp_path, reference):
    source = write_xlsx(tmp_path, lambda sheet: sheet.__setitem__(reference, " "))
    content = read_members(run_fill(source)[0])[SHEET_PART].decode()
    assert "ženou?" in content
    assert f'r="{reference}"' in content
    assert len(content) < 3000
