import json
import re

import pytest

import segmorph
from segmorph.cli import main
from segmorph.evaluation.comparison import DEFAULT_SYSTEMS

TRAIN = "cat\tcat\tN;SG\ncat\tcats\tN;PL\ndog\tdog\tN;SG\ndog\tdogs\tN;PL\n"
GOLD = "café\tcafé\tN;SG\ncafé\tcafés\tN;PL\nox\tox\tN;SG\nox\toxen\tN;PL\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command in a directory with train.tsv and gold.tsv: its status, stdout, stderr."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "train.tsv").write_text(TRAIN, encoding="utf-8")
    (tmp_path / "gold.tsv").write_text(GOLD, encoding="utf-8")
    segmorph.fit("train.tsv", system="retrograde").save("my.segmorph")

    def run(line):
        with pytest.raises(SystemExit) as end:
            main(line.split())
        return end.value.code, *capsys.readouterr()

    return run


def test_a_model_and_its_output_score_alike(run):
    run("inflect --model my.segmorph --input gold.tsv --output out.tsv")
    common = "evaluate --gold gold.tsv --train train.tsv --format json --analysis"
    status, output, errors = run(f"{common} --model my.segmorph")
    assert (status, errors) == (0, "")
    assert run(f"{common} --predictions out.tsv")[1] == output
    report = json.loads(output)
    assert (report["form_accuracy"], report["paradigm_accuracy"]) == (75, 50)
    assert report["partitions"]["features"] == {"accuracy": 75, "count": 4}
    assert report["analysis"]["cells"]["N;PL"] == {"accuracy": 50, "count": 2}


def test_the_table(run):
    _, output, _ = run("evaluate --gold gold.tsv --model my.segmorph --train train.tsv --analysis")
    assert re.search(r"forms +75\.00 +50\.00 to 100\.00 +4", output)
    assert re.search(r"N;PL +50\.00 +2", output)


@pytest.mark.parametrize(("encoding", "option"), [("utf-16", ""), ("cp1250", "--encoding cp1250")])
def test_gold_as_a_spreadsheet_saves_it(run, tmp_path, encoding, option):
    sheet = "Lemma,n;sg,n;pl\r\n café ,café,cafés\r\n\r\nox,ox,oxen\r\n"
    (tmp_path / "gold.csv").write_bytes(sheet.encode(encoding))
    common = "evaluate --model my.segmorph --format json --gold"
    assert run(f"{common} gold.csv {option}") == run(f"{common} gold.tsv")


def test_hints_reach_the_model(run, tmp_path):
    rows = [("xa", "xae", "N;PL"), ("ya", "yas", "N;PL")]
    segmorph.fit(rows, system="copy", hints={"xa": "FEM", "ya": "MASC"}).save("sexed.segmorph")
    (tmp_path / "one.tsv").write_text("xa\txae\tN;PL\n")
    (tmp_path / "hints.tsv").write_text("xa\tMASC\n")
    common = "evaluate --gold one.tsv --model sexed.segmorph --format json"
    assert json.loads(run(common)[1])["form_accuracy"] == 100
    assert json.loads(run(f"{common} --hints hints.tsv")[1])["form_accuracy"] == 0


def test_scoring_on_training_data_is_a_notice_and_no_error(run):
    status, output, errors = run("evaluate --gold train.tsv --model my.segmorph --format json")
    assert (status, json.loads(output)["trained_on"]) == (0, 4)
    assert "4 of the 4 gold cells were in the training data" in errors


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("evaluate --gold gold.tsv --predictions train.tsv", "don't line up"),
        ("evaluate --gold gold.tsv", "give one of"),
        ("evaluate --gold gold.tsv --predictions gold.tsv --model my.segmorph", "give one of"),
        ("evaluate --gold absent.tsv --model my.segmorph", "absent.tsv"),
        ("compare --gold gold.tsv", "nothing to compare"),
        ("compare --gold gold.tsv --train train.tsv --html gold.tsv", "is an input"),
    ],
)
def test_invalid_input_gives_a_message_and_no_score(run, tmp_path, line, message):
    status, output, errors = run(line)
    assert (status, output) == (1, "")
    assert message in errors
    assert (tmp_path / "gold.tsv").read_text(encoding="utf-8") == GOLD


def test_compare(run, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other/gold.tsv").write_text(GOLD.replace("cafés", "cafes"), encoding="utf-8")
    status, output, _ = run(
        "compare --train train.tsv --gold gold.tsv --systems copy,affix --model my.segmorph "
        "--predictions gold.tsv other/gold.tsv --format json --html page.html"
    )
    report = json.loads(output)
    assert status == 0
    assert {row["name"].replace("\\", "/"): row["form_accuracy"] for row in report["systems"]} == {
        "gold.tsv": 100,
        "other/gold.tsv": 75,
        "my.segmorph": 75,
        "affix": 75,
        "copy": 50,
    }
    assert "oxen" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_compare_can_fit_nothing(run):
    _, output, errors = run(
        "compare --train train.tsv --gold gold.tsv --systems none --model my.segmorph"
    )
    assert re.search(r"my\.segmorph +75\.00 +50\.00", output)
    assert "Fitting" not in errors


def test_help_names_the_default_systems(run):
    assert ",".join(DEFAULT_SYSTEMS) in run("compare --help")[1]
