"""`fill` and `check`, on an invented language's field sheet."""

import csv
import json
import random
import re

import openpyxl
import pytest
from cli_runner import run_cli
from odf import opendocument, table, teletype, text
from toy_language import CASES, NUMBERS, example, lemmas

import segmorph
from segmorph.core.system import Row, Word
from segmorph.corpus import ReadOptions
from segmorph.inflector import fitting
from segmorph.method.label_noise import find_copied_forms
from segmorph.sheets import model_cache
from segmorph.sheets.cell_transfer import CellTransfer
from segmorph.sheets.filling import fill_blanks, select_questions
from segmorph.sheets.sheet import read_sheet

DENSE_SETTINGS = {"without": "transducer"}
DEFAULT_SETTINGS = {"without": "classifier"}
WORDS = lemmas(30, seed=5)
CELLS = [f"N;{case};{number}" for number in NUMBERS for case in CASES]
HEADER = ["lemma", *CELLS, "notes"]


def get_form(lemma, cell):
    return example(lemma, frozenset(cell.split(";"))).form


def make_grid():
    rng = random.Random(0)
    rows = (
        [lemma, *(get_form(lemma, cell) * (rng.random() > 0.2) for cell in CELLS), "slow, clear"]
        for lemma in WORDS
    )
    return [HEADER, *rows]


def complete_grid(rows):
    def complete_row(lemma, *fields):
        pairs = zip(fields, CELLS, strict=False)
        return [lemma, *(form or f"{get_form(lemma, cell)}?" for form, cell in pairs), fields[-1]]

    return [rows[0], *(complete_row(*row) for row in rows[1:])]


def write_csv(rows, path, **dialect):
    with path.open("w", encoding=dialect.pop("encoding", "utf-8"), newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def make_sheet(rows, path):
    return read_sheet(write_csv(rows, path), ReadOptions())


def run_fill(source, model, output, status=0):
    return run_cli(f"fill {source} --model {model} --output {output} --ask 3", status)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """One row has its genitive in the dative's column too."""
    directory, rows = tmp_path_factory.mktemp("sheet"), make_grid()
    rows[1][2:4] = [get_form(WORDS[0], CELLS[1])] * 2
    inflector = segmorph.fit(write_csv(rows, directory / "sheet.csv"), settings={"effort": 0.6})
    inflector.save(directory / "model")
    return directory / "model"


@pytest.fixture
def fit_calls(tmp_path, monkeypatch):
    """The settings of each fit, for which the affix system stands in."""
    calls, fit = [], fitting.fit

    def fit_affix_system(corpus, words, settings):
        calls.append(settings)
        return fit(corpus, system="affix", words=words)

    monkeypatch.setattr(fitting, "fit", fit_affix_system)
    monkeypatch.setenv("SEGMORPH_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    return calls


@pytest.mark.parametrize(
    "dialect",
    [{}, {"delimiter": ";", "encoding": "utf-8-sig"}, {"delimiter": "\t", "encoding": "utf-16"}],
)
def test_only_the_blanks_of_a_text_sheet_change(model, tmp_path, dialect):
    source, output = write_csv(make_grid(), tmp_path / "in.csv", **dialect), tmp_path / "out.csv"
    summary = run_fill(source, model, output).out
    expected = write_csv(complete_grid(make_grid()), tmp_path / "expected.csv", **dialect)
    assert output.read_bytes() == expected.read_bytes()
    assert len(summary.splitlines()) == 2 + 3


def test_guesses_are_not_training_data(tmp_path):
    before = make_sheet(make_grid(), tmp_path / "in.csv").recorded
    after = make_sheet(complete_grid(make_grid()), tmp_path / "out.csv").recorded
    assert [field[:3] for field in after] == [field[:3] for field in before]


def test_workbook_is_shaded_and_keeps_text_as_text(model, tmp_path):
    book = openpyxl.Workbook()
    for row in [*make_grid(), ["=bakun", "=bakun", *[""] * (len(CELLS) - 1), "odd"]]:
        book.active.append([value or None for value in row])
    for cell in book.active[book.active.max_row][:2]:
        cell.data_type = "s"
    book.create_sheet("speakers").append(["A", 61])
    book.save(tmp_path / "in.xlsx")
    run_fill(tmp_path / "in.xlsx", model, tmp_path / "out.xlsx")
    filled, speakers = openpyxl.load_workbook(tmp_path / "out.xlsx").worksheets
    assert [[*row] for row in filled.values][:-1] == complete_grid(make_grid())
    assert [*speakers.values] == [("A", 61)]
    for cell in (cell for row in filled.iter_rows() for cell in row):
        assert cell.data_type == "s"
        assert (cell.fill.fill_type == "solid") == cell.value.endswith("?")


def test_ods_with_repeated_cells_is_filled(model, tmp_path):
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="nouns")
    rows = make_grid()
    rows[1][2:5] = [""] * 3
    for row in rows:
        sheet.addElement(row_element := table.TableRow())
        for previous, value in zip(["x", *row], row, strict=False):
            if value:
                row_element.addElement(cell := table.TableCell(valuetype="string"))
                cell.addElement(text.P(text=value))
            elif previous:
                row_element.addElement(cell := table.TableCell(numbercolumnsrepeated=1))
            else:
                repeat_count = int(cell.getAttribute("numbercolumnsrepeated"))
                cell.setAttribute("numbercolumnsrepeated", repeat_count + 1)
    book.spreadsheet.addElement(sheet)
    book.save(str(tmp_path / "in.ods"))
    run_fill(tmp_path / "in.ods", model, tmp_path / "out.ods")
    elements = opendocument.load(str(tmp_path / "out.ods")).getElementsByType(table.TableRow)
    assert [[*map(teletype.extractText, row.childNodes)] for row in elements] == complete_grid(rows)


@pytest.mark.parametrize("output", ["in.csv", "out.xlsx"])
def test_sheet_is_neither_overwritten_nor_converted(model, tmp_path, output):
    content = (source := write_csv(make_grid(), tmp_path / "in.csv")).read_bytes()
    run_fill(source, model, tmp_path / output, status=1)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [content]


def test_blanks_of_an_unusual_word_are_asked_first(model, tmp_path):
    sheet = make_sheet([*make_grid(), ["qwwq", *[""] * len(CELLS), ""]], tmp_path / "in.csv")
    [question] = select_questions(fill_blanks(sheet, segmorph.load(model)), 1)
    assert question.field.word.lemma == "qwwq"


def test_check_finds_typos_and_a_mistyped_tag(tmp_path):
    rows = [[lemma, get_form(lemma, cell), cell] for lemma in WORDS[:20] for cell in CELLS[3:6]]
    expected = {index: rows[index][1] for index in (4, 21)} | {32: "N;GEN;PL"}
    rows[4][1] = rows[4][1].replace("z", "zz")
    rows[21][1] = rows[21][1].replace("rd", "dr")
    rows[32][2] = "N;GNE;PL"
    path = write_csv(rows, tmp_path / "rows.tsv", delimiter="\t")
    lines = run_cli(f"check {path} --top 3 --format jsonl --set effort=0.2").out.splitlines()
    assert {row["line"] - 1: row["expected"] for row in map(json.loads, lines)} == expected


def test_fill_and_check_share_a_fit_until_an_input_changes(fit_calls, tmp_path):
    rows = make_grid()
    rows[2][1] += "q"
    write_csv(rows, tmp_path / "in.csv")
    run_cli("check in.csv")
    run_cli("fill in.csv --output out.csv")
    run_cli("check out.csv")
    assert fit_calls == [DENSE_SETTINGS]
    run_cli("fill in.csv --output out.csv --set effort=2")
    run_cli("check in.csv --set effort=2")
    assert fit_calls == [DENSE_SETTINGS, DEFAULT_SETTINGS | {"effort": 2}]
    for words in ("one", "two", "two"):
        (tmp_path / "words.txt").write_text(words)
        run_cli("check in.csv --words words.txt")
    write_csv(rows[:-1], tmp_path / "in.csv")
    run_cli("check in.csv")
    assert len(fit_calls) == 5


def test_blank_column_is_fitted_with_a_transducer(fit_calls, tmp_path):
    rows = make_grid()
    for row in rows[1:]:
        row[2] = ""
    write_csv(rows, tmp_path / "in.csv")
    run_cli("fill in.csv --output out.csv")
    assert fit_calls == [DEFAULT_SETTINGS]


def test_cache_is_bounded_and_survives_damage(fit_calls, tmp_path, monkeypatch):
    monkeypatch.setattr(model_cache, "MAX_CACHED_MODELS", 1)
    write_csv(make_grid(), tmp_path / "in.csv")
    run_cli("check in.csv --set effort=2")
    expected = run_cli("check in.csv").out
    [path] = (tmp_path / "home").rglob("*.segmorph")
    path.write_bytes(b"damaged")
    assert run_cli("check in.csv").out == run_cli("check in.csv").out == expected
    monkeypatch.setenv("SEGMORPH_HOME", str(tmp_path / "in.csv"))  # cannot be a directory
    assert run_cli("check in.csv").out == expected
    assert len(fit_calls) == 4


def test_sparse_data_is_checked_in_folds(fit_calls, tmp_path):
    rows = [
        [lemma, get_form(lemma, cell), cell] for lemma, cell in zip(WORDS, CELLS * 4, strict=False)
    ]
    write_csv(rows, tmp_path / "in.tsv", delimiter="\t")
    run_cli("check in.tsv")
    assert fit_calls == [DEFAULT_SETTINGS | {"effort": 0.35}] * 3


def test_settings_need_a_fit(model, tmp_path):
    source = write_csv(make_grid(), tmp_path / "in.csv")
    assert "--set" in run_cli(f"check {source} --model {model} --set effort=2", 1).err


def test_compare_gives_each_system_its_own_settings(tmp_path):
    rows = [[lemma, get_form(lemma, CELLS[1]), CELLS[1]] for lemma in WORDS[:4]]
    path = write_csv(rows, tmp_path / "rows.tsv", delimiter="\t")
    command = f"compare --train {path} --gold {path} --set effort=0 --systems copy"
    assert "none of the systems" in run_cli(command, 1).err
    assert "effort must be" in run_cli(f"{command},segment", 1).err


@pytest.mark.parametrize(
    "inflect",
    [
        lambda stem: f"{stem[0]}um{stem[1:]}",
        lambda stem: f"{stem[0]}in{stem[1]}{stem}an",
        lambda stem: f"mag{stem[:2]}{stem}",
    ],
)
def test_transfer_generalizes_infixes_and_reduplication(tmp_path, inflect):
    rows = [["lemma", "V;PFV"], *([lemma, inflect(lemma)] for lemma in WORDS)]
    recorded = make_sheet(rows, tmp_path / "in.csv").recorded
    probabilities = CellTransfer(recorded).predict_forms(Word("wokat"), recorded[0].cell)
    assert probabilities[inflect("wokat")] > 0.9


def test_known_form_informs_the_other_cells(model):
    inflector = segmorph.load(model)
    assert inflector.inflect("bakol", "N;DAT;PL") == "bakolzanga"
    assert inflector.inflect("bakol", "N;DAT;PL", known={"N;NOM;PL": "bakolzen"}) == "bakolzenge"


def test_one_copy_error_is_not_learnt(model):
    similar_lemma = "t" + WORDS[0][1:]
    assert segmorph.load(model).inflect(similar_lemma, CELLS[2]) == get_form(
        similar_lemma, CELLS[2]
    )


def test_repeated_form_is_noise_only_if_no_other_word_repeats_it():
    accusative, dative = frozenset({"N", "ACC"}), frozenset({"N", "DAT"})

    def find_noise(syncretic):
        rows = [Row(lemma, lemma + "i", accusative) for lemma in WORDS]
        rows += [Row(lemma, lemma + "ei"[lemma in syncretic], dative) for lemma in WORDS]
        return find_copied_forms(rows)

    assert find_noise(WORDS[:1]) == {(Word(WORDS[0]), accusative), (Word(WORDS[0]), dative)}
    assert find_noise(WORDS[:2]) == set()


def test_fit_cross_validates_small_data_and_lists_classes(tmp_path):
    rows = [[lemma, get_form(lemma, cell), cell] for lemma in WORDS[:12] for cell in CELLS[:3]]
    path = write_csv(rows, tmp_path / "rows.tsv", delimiter="\t")
    output = run_cli(f"fit --train {path} --model {tmp_path}/m --classes --set effort=0.2").out
    assert "of 36 forms of held-out lemmas" in output
    accuracy, _, low, high = map(float, re.findall(r"([\d.]+)%", output))
    assert low < accuracy <= high <= 100
    classes = [line.split("\t") for line in output.split("\n\n")[1].splitlines()]
    assert sum(int(size.split()[0]) for size, _ in classes) == 12
    lemma, forms = classes[0][1].split(" N: ")
    assert forms == ", ".join(f"{cell[2:]}={get_form(lemma, cell)}" for cell in CELLS[:3])


@pytest.mark.parametrize(
    "rows",
    [
        [["bak", "bakzan", "N;PL"], ["tal", "", "N;PL"]],
        [["lemma", "N;PL"], ["ba?ak", "ba?akzan"], ["tal", ""]],
    ],
)
def test_no_guess_is_written_where_its_marker_would_be_a_letter(model, tmp_path, rows):
    source = write_csv(rows, tmp_path / "in.tsv", delimiter="\t")
    assert "cannot be marked" in run_fill(source, model, tmp_path / "out.tsv", status=1).err


def test_recorded_forms_inform_a_model_of_other_words(model, tmp_path):
    rows = [["lemma", "N;NOM;PL", "N;DAT;PL"], ["bakol", "bakolzen", ""]]
    [guess] = fill_blanks(make_sheet(rows, tmp_path / "in.csv"), segmorph.load(model))
    assert guess.form == "bakolzenge"
