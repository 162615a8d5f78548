"""The fit, inflect and data commands."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from cli_runner import write_file

import segmorph
from segmorph.cli import main
from segmorph.cli.options import parse_settings
from segmorph.reports.grids import make_paradigm_grids

CELLS = ["N;NOM;SG", "N;VOC;SG", "N;NOM;PL"]
TABLES = {
    ("kalen", "MASC;ANIM"): ["kalen", "kalene", "kaleni"],
    ("mirol", "MASC;ANIM"): ["mirol", "mirole", "miroli"],
    ("tuva", "FEM"): ["tuva", "tuvo", "tuvy"],
    ("sela", "FEM"): ["sela", "selo", "?"],
    ("doris", "FEM"): ["doris", "doris", "doris"],
}
TRAIN = "".join(
    f"{lemma}\t{form}\t{cell};{gender}\n"
    for (lemma, gender), forms in TABLES.items()
    for cell, form in zip(CELLS, forms, strict=True)
)
INFLECT = ["inflect", "--model", "toy.segmorph"]


@pytest.fixture(autouse=True)
def _write_inputs(working_directory):
    write_file("train.tsv", TRAIN)
    segmorph.fit("train.tsv", system="affix").save("toy.segmorph")


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as exit_info:
            main(arguments)
        captured = capsys.readouterr()
        assert exit_info.value.code == status, captured.err
        return captured

    return run


def start_process(*arguments, **streams):
    command = [sys.executable, "-m", "segmorph", *arguments]
    return subprocess.Popen(command, stderr=subprocess.PIPE, **streams)


def test_version(run):
    assert run("--version").out == f"segmorph {segmorph.__version__}\n"


def test_help_imports_nothing_heavy():
    code = "import sys, segmorph.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "torch", "pooch", "tqdm", "wcwidth", "segmorph.corpus"} & set(loaded)


def test_inflecting_arguments_imports_no_file_reader():
    code = "import sys, segmorph.cli\ntry: segmorph.cli.main()\nfinally: print(*sys.modules)"
    command = [sys.executable, "-c", code, *INFLECT, "tuva"]
    assert "segmorph.corpus.table" not in subprocess.check_output(command, text=True).split()


def test_fit_takes_several_files_and_prints_a_summary(run):
    more = write_file("more.tsv", "pola\tpolo\tN;VOC;SG\npola\t-\tN;NOM;PL\n")
    out = run("fit", "--train", "train.tsv", more, "--system", "affix", "--model", "new/m").out
    for expected in (
        "train.tsv: 15 rows",
        "skipped 1: missing form",
        "6 lemmas",
        "Accuracy",
        "new/m",
    ):
        assert expected in out
    assert segmorph.load(Path("new/m")).knows("pola")


def test_a_language_is_stored_where_inflect_finds_it(run):
    run("fit", "--train", "train.tsv", "--lang", "xxx", "--system", "affix")
    assert run("inflect", "--lang", "xxx", "ruva", "--tags", "voc sg").out == "ruva\truvo\tvoc sg\n"


def test_settings_are_json_where_they_parse():
    arguments = ["epochs=3", "rate=1e-3", "preset=paper", "tags=false"]
    assert parse_settings(arguments) == {
        "epochs": 3,
        "rate": 0.001,
        "preset": "paper",
        "tags": False,
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("fit", "--lang CODE"),
        ("fit --train train.tsv", "--model PATH"),
        ("fit --train train.tsv --model ./train.tsv", "is an input"),
        ("fit --train absent.tsv --model train.tsv/m", "cannot write"),
        ("fit --train absent.tsv --model .", "is a directory"),
        ("fit --train absent.tsv --model m", "cannot read absent.tsv"),
        ("fit --train train.tsv --model m --set x", "NAME=VALUE"),
        ("fit --train train.tsv --model m --system copy --set x=1", "no setting 'x'"),
        ("fit --lang cat --source morphynet", "SEGMORPH_OFFLINE"),
        ("inflect tuva", "--lang CODE or --model PATH"),
        ("inflect --model toy.segmorph", "lemmas or --input"),
        ("inflect --model toy.segmorph a --tags N --paradigm N", "not both"),
        ("inflect --model toy.segmorph a --columns word", "--input-columns"),
        ("inflect --model toy.segmorph a b --known NOM;SG=a", "one lemma"),
        ("inflect --model toy.segmorph a --output toy.segmorph", "is an input"),
        ("inflect --model toy.segmorph --input train.tsv --output train.tsv", "is an input"),
        ("inflect --model toy.segmorph --input train.tsv --encoding runes", "no encoding"),
        ("data fetch morfynet-fra", "try morphynet-fra"),
    ],
)
def test_usage_error_is_reported_and_keeps_the_input(run, monkeypatch, arguments, message):
    monkeypatch.delenv("SEGMORPH_DATA", raising=False)
    assert message in run(*arguments.split(), status=1).err
    assert Path("train.tsv").read_text() == TRAIN


def test_paradigms(run):
    assert (
        run(*INFLECT, "sela").out
        == "sela\tsela\tN;NOM;SG\nsela\tselo\tN;VOC;SG\nsela\t?\tN;NOM;PL\n"
    )
    assert run(*INFLECT, "ruva", "--paradigm", "PL").out == "ruva\truvy\tN;NOM;PL\n"


def test_a_long_list_keeps_its_order_by_either_path(run):
    lemmas = [f"{a}{b}{c}uva" for a in "bdkmp" for b in "aeiou" for c in "lnrstvz"]
    source = write_file("list.txt", "\n".join(lemmas))
    fast = [line.split("\t") for line in run(*INFLECT, "--input", source).out.splitlines()]
    full = map(json.loads, run(*INFLECT, "--input", source, "--format", "jsonl").out.splitlines())
    assert fast == [[row["lemma"], row["form"], row["tags"]] for row in full]
    assert [lemma for lemma, _, _ in fast[::3]] == lemmas


def test_invalid_row_keeps_its_position(run):
    source = write_file("in.tsv", "ruva\tsg;voc\nruva\tN;VOK;SG\nruva\tN;NOM;PL\n")
    out, err = run(*INFLECT, "--input", source, "--columns", "lemma,tags,form", status=1)
    assert out == "ruva\tsg;voc\truvo\nruva\tN;VOK;SG\t\nruva\tN;NOM;PL\truvy\n"
    assert "in.tsv, line 2" in err and "did you mean VOC" in err
    assert "\t\t" not in run(*INFLECT, "--input", source, "--lenient").out


def test_corrections_and_known_forms_override_the_model(run):
    corrections = write_file("fix.tsv", "ruva\truvko\tN;VOC;SG\n")
    arguments = [
        "--corrections",
        corrections,
        "--known",
        "N;NOM;PL=ruvata",
        "--known",
        "VOC;SG=ruve",
    ]
    forms = [line.split("\t")[1] for line in run(*INFLECT, "ruva", *arguments).out.splitlines()]
    assert forms[1:] == ["ruvko", "ruvata"]


def test_jsonl(run):
    plain = json.loads(run(*INFLECT, "sela", "--tags", "NOM;PL", "--format", "jsonl").out)
    assert plain == {
        "lemma": "sela",
        "tags": "NOM;PL",
        "form": None,
        "probability": 1,
        "attested": True,
    }
    full = json.loads(
        run(*INFLECT, "ruva", "--tags", "VOC;SG", "--format", "jsonl", "--top", "2").out
    )
    assert (full["alternatives"][0]["form"], full["attested"]) == ("ruvo", False)
    assert full["segments"][0]["text"] == "ruva"


@pytest.mark.parametrize("style", ["tsv", "csv", "table"])
def test_details_in_text(run, style):
    out = run(
        *INFLECT, "tuva", "--tags", "VOC;SG", "--format", style, "--top", "2", "--explain"
    ).out
    assert all(detail in out for detail in ("tuvo", "1.000", "a→o", "training"))


def test_csv_output_adds_a_column_to_the_input(run):
    rows = ["name;sex;form", 'kalen;muž;"a;\nb"', ";F;c", "", "doris;Ž", "=1+a;F;d"]
    source = write_file("people.csv", "\r\n".join(rows), "cp1250")
    choice = ["--lemma-column", "Name", "--hint-column", "sex", "--encoding", "cp1250"]
    run(
        *INFLECT, "--input", source, *choice, "--tags", "VOC;SG", "--format", "csv", "--output", "o"
    )
    *lines, formula = Path("o").read_text("utf-8").splitlines()
    assert lines == [
        "\ufeffname;sex;form;form_2",
        *('kalen;muž;"a;', 'b";kalene'),
        *(";F;c;", "", "doris;Ž;;doris"),
    ]
    assert formula.startswith("=1+a;F;d;'=1+")


def test_a_sheet_gets_a_row_for_each_cell_of_a_paradigm(run):
    source = write_file("in.csv", "id,lemma\n7,ruva\n")
    out = run(*INFLECT, "--input", source, "--paradigm", "SG", "--format", "csv").out
    assert out == "id,lemma,form,tags\n7,ruva,ruva,N;NOM;SG\n7,ruva,ruvo,N;VOC;SG\n"


@pytest.mark.parametrize("text", ["ruva\tVOC;SG\n" * 300 + "a\tb\tc\n", "ruva\tN;VOK\n"])
def test_a_failure_keeps_the_old_output(run, text):
    run(
        *INFLECT,
        "--input",
        write_file("in.tsv", text),
        "--output",
        write_file("out", "old"),
        status=1,
    )
    assert Path("out").read_text() == "old"
    assert not list(Path().glob(".*.part"))


def test_a_grid_shows_words_as_text(run):
    lines = run(*INFLECT, "[b]\x1btuva", "--format", "table").out.splitlines()
    assert lines[1].split() == ["SG", "PL"]
    assert lines[-1].split() == ["VOC", "[b]\ufffdtuvo"]


@pytest.mark.parametrize(
    ("forms", "headings", "rows"),
    [
        (
            {"N;ACC(PL)": "b", "N;ACC(SG)": "a", "N;NOM(SG)": None},
            ["", "SG", "PL"],
            [["NOM", "?", ""], ["ACC", "a", "b"]],
        ),
        (
            {"ADJ;NOM;MASC": "a", "ADJ;NOM;FEM": "b", "ADJ;GEN": "c"},
            ["", "MASC", "FEM"],
            [["NOM", "a", "b"], ["GEN", "c", "c"]],
        ),
        (
            {"V;PST;1;SG": "d", "V;PRS;1;SG": "a", "V;PRS;2;SG": "b", "V;PRS;1;PL": "c"},
            ["", "", "SG", "PL"],
            [["PRS", "1", "a", "c"], ["", "2", "b", ""], ["PST", "1", "d", ""]],
        ),
    ],
)
def test_grids(forms, headings, rows):
    [grid] = make_paradigm_grids("x", forms)
    assert (grid.headings, grid.rows) == (headings, rows)


def test_closed_pipe_exits_without_a_message():
    with start_process(
        *INFLECT, "--input", write_file("in", "tuva\n" * 20_000), stdout=subprocess.PIPE
    ) as child:
        assert child.stdout.readline() == b"tuva\ttuva\tN;NOM;SG\n"
        child.stdout.close()
        assert child.stderr.read() == b""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_keeps_the_old_output(number):
    arguments = [*INFLECT, "--input", "-", "--output", write_file("out", "old")]
    with start_process(
        *arguments,
        stdin=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(
            signal.SIGINT, signal.SIG_DFL
        ),  # background jobs ignore it
    ) as child:
        child.stdin.write(b"tuva\n" * 5000)
        child.stdin.flush()
        while child.poll() is None and not any(p.stat().st_size for p in Path().glob(".*.part")):
            time.sleep(0.02)
        child.send_signal(number)
        assert (child.wait(), child.stderr.read()) == (128 + number, b"")
    assert Path("out").read_text() == "old"
    assert not list(Path().glob(".*.part"))


def test_data_list_and_fetch(run, tmp_path, monkeypatch):
    path = tmp_path / "morphynet" / "cat" / "cat.inflectional.v1.tsv"
    path.parent.mkdir(parents=True)
    path.write_text("gat\tgats\tN|PL\tgat|s\n")
    monkeypatch.setenv("SEGMORPH_DATA", str(tmp_path))
    lines = run("data", "list").out.splitlines()
    assert "morphynet-cat\tyes\tyes\tCC BY-SA 3.0" in lines
    assert "czech-oov-ces\tno\tno\tCC BY-NC-SA 4.0" in lines
    assert run("data", "fetch", "morphynet-cat").out == f"{path}\n"
    assert (
        "morphynet-cat: 1 row (CC BY-SA 3.0)" in run("fit", "--lang", "cat", "--system", "copy").out
    )


def test_a_grid_hides_no_form():
    grids = make_paradigm_grids("x", {"V;NOM(3,PL)": "a", "V;NOM(3);PL": "b"})
    assert {"a", "b"} <= {field for grid in grids for row in grid.rows for field in row}


def test_tags_given_as_a_lemma_are_refused(run):
    assert "put --tags" in run(*INFLECT, "tuva", "N;VOC;SG", status=1).err


def test_tag_separator_applies_to_arguments(run):
    arguments = ["tuva", "--paradigm", "n.sg", "--known", "voc.sg=tuvi", "--tag-separator", "."]
    assert run(*INFLECT, *arguments, "--columns", "form").out == "tuva\ntuvi\n"


def test_tags_option_keeps_the_rows_gender(run):
    requests = write_file("asked.tsv", "kalen\tN;NOM;SG;MASC\nkalen\tN;NOM;SG;FEM\n")
    out = run(*INFLECT, "--input", requests, "--tags", "VOC;SG", "--format", "jsonl").out
    assert [json.loads(line)["attested"] for line in out.splitlines()] == [True, False]


def test_numeric_sex_code_is_an_error(run):
    people = write_file("people.csv", "lemma,gender\ntuva,F\nkalen,1\n")
    captured = run(*INFLECT, "--input", people, "--tags", "VOC;SG", status=1)
    assert "line 3: 1 is no hint that the model takes" in captured.err


@pytest.mark.parametrize("code", ["cz", "czech"])
def test_a_wrong_language_code_points_to_the_list(run, code):
    assert "segmorph data list" in run("inflect", "--lang", code, "tuva", status=1).err


def test_alternatives_and_explanations_get_a_table_each(run):
    output = run(
        *INFLECT, "tuva", "--tags", "VOC;SG", "--top", "2", "--explain", "--format", "table"
    )
    ranked, explained = output.out.split("\n\n")
    assert "probability" in ranked and "stage" not in ranked
    assert "stage" in explained and "probability" not in explained


def test_custom_tags_make_a_grid():
    forms = {f"{n};{case}": n + case for n in ("one", "many") for case in ("at", "from", "to")}
    (grid,) = make_paradigm_grids("ev", forms)
    assert list(grid.headings) == ["", "MANY", "ONE"]
    assert grid.rows[1] == ["FROM", "manyfrom", "onefrom"]


@pytest.mark.parametrize("command", [[], ["inflect"], ["composability"]])
def test_help_is_neither_truncated_nor_duplicated(run, command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    output = run(*command, "--help").out
    assert "...]..." not in output
    assert not [line for line in output.splitlines()[1:] if line.endswith("...")]


@pytest.mark.parametrize(
    "text", ["name,gender\nsalen,M\nruva,F\n", "id;Gender;name\n1;muž;salen\n2;Ž;ruva\n"]
)
def test_gender_heading_identifies_a_header(run, text):
    arguments = [*INFLECT, "--input", write_file("people.csv", text), "--tags", "VOC;SG"]
    assert run(*arguments).out == "salen\tsalene\tVOC;SG\nruva\truvo\tVOC;SG\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("city,person,gender\nBrno,salen,M\nZlín,ruva,F\n", "--lemma-column"),
        ("ru\0va\n", "holds a NUL"),
    ],
)
def test_a_list_that_cannot_be_read_names_the_cause(run, text, cause):
    assert cause in run(*INFLECT, "--input", write_file("people.csv", text), status=1).err
