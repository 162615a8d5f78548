import base64
import json
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from segmorph.cli import main

CELLS = {"N|PL": "ler", "N|GEN": "in", "N|PL|GEN": "ler|in"}
GIVEN = "".join(
    f"{stem}\t{stem}{ending.replace('|', '')}\t{tags}\t{stem}|{ending}\n"
    for stem in ("ev", "el", "diz")
    for tags, ending in CELLS.items()
)
SWAPPED = "ip\tipinler\tN|GEN|PL\tip|in|ler\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("given.tsv").write_text(GIVEN + SWAPPED, encoding="utf-8")
    plain = re.sub(r"\t[^\t]*\n", "\n", GIVEN).replace("|", ";")
    Path("plain.tsv").write_text(plain, encoding="utf-8")

    def run(line):
        with pytest.raises(SystemExit) as exit_info:
            main(["composability", *line.split()])
        return exit_info.value.code, *capsys.readouterr()

    return run


def test_json_has_the_documented_keys(run):
    status, output, errors = run("given.tsv --format json")
    report = json.loads(output)
    assert (status, errors) == (0, "")
    assert report["composability"] == 100
    assert report["segments_per_tagset"] == {"1": 2, "2": 1}
    order = report["order"]
    assert (order["tagsets"], order["stem"], order["outliers"]) == (["PL", "GEN"], 0, 1)
    assert order["outlier_rows"][0]["line"] == 10


def test_the_terminal_names_the_line_of_an_outlier(run):
    output = run("given.tsv")[1]
    assert re.search(r"10 +ipinler +N;GEN;PL +ip\|in\|ler +GEN before PL", output)
    assert "induced" not in output


def test_several_inputs_are_side_by_side_and_induced_ones_are_marked(run):
    status, output, _ = run("given.tsv plain.tsv --html both.html")
    assert status == 0
    assert re.search(r"Segments +given +induced", output)
    assert "The segments of plain.tsv are induced" in Path("both.html").read_text(encoding="utf-8")
    reports = json.loads(run("given.tsv plain.tsv --format json")[1])
    assert [(report["input"], report["induced"]) for report in reports] == [
        ("given.tsv", False),
        ("plain.tsv", True),
    ]


def test_languages_are_read_as_published_and_shown_beside_the_paper(run, tmp_path, monkeypatch):
    monkeypatch.setenv("SEGMORPH_DATA", str(tmp_path))
    for code in ("ces", "swe"):
        path = tmp_path / "morphynet" / code / f"{code}.inflectional.v1.tsv"
        path.parent.mkdir(parents=True)
        path.write_text(GIVEN + SWAPPED * (code == "swe"), encoding="utf-8")
    output = run("--lang ces swe")[1].partition("Beside the paper")[2]
    assert re.search(r"ces +0 +0 +0 +100\.0 +100 +100 +0 +100\.0 +- +- +98", output)
    assert re.search(r"swe +1 +\d+ +2 +100\.0 +97 ", output)
    assert json.loads(run("--lang cs --format json")[1])["forms"] == 9
    assert "Beside the paper" not in run("given.tsv")[1]


def test_a_users_text_stays_text(run):
    row = "<script>\t<script>[red]<b>&\tN|<I>\t<script>|[red]<b>&\n"
    Path("odd.tsv").write_text(GIVEN + row, encoding="utf-8")
    assert "<script>[red]<b>&" in run("odd.tsv --html odd.html")[1]
    page = Path("odd.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert not re.search("<script|<b>|<I>", page)
    svg = ElementTree.fromstring(base64.b64decode(re.search('base64,([^"]+)', page)[1]))
    assert {"<I>", "-[red]<b>&"} <= set(svg.itertext())


@pytest.mark.parametrize("rows", ["ox\toxen\tN;PL\n", "ox\tox\tN;SG\n", "ox\toxen\tN|PL\tox|en\n"])
def test_one_row_has_no_composability(run, rows):
    Path("one.tsv").write_text(rows, encoding="utf-8")
    assert run("one.tsv --html one.html")[0] == 0
    assert json.loads(run("one.tsv --format json")[1])["composability"] is None


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "give a file of forms"),
        ("missing.tsv", "missing.tsv"),
        ("--lang xxx", "no public data"),
        ("given.tsv --html given.tsv", "must not be the output"),
        ("given.tsv --set effort=1", "--withhold"),
        ("given.tsv none.tsv", "none.tsv: there are no forms"),
        ("one.tsv --withhold", "no tagset can be withheld"),
        ("one.tsv --glue", "too few forms"),
    ],
)
def test_invalid_input_is_reported(run, line, message):
    Path("none.tsv").write_text("ox\t?\tN;PL\n", encoding="utf-8")
    Path("one.tsv").write_text("ox\toxen\tN;PL\n", encoding="utf-8")
    status, output, errors = run(line)
    assert (status, output) == (1, "")
    assert message in errors
    assert Path("given.tsv").read_text(encoding="utf-8") == GIVEN + SWAPPED


def test_the_report_imports_nothing_that_trains(run):
    command = [sys.executable, "-X", "importtime", "-m", "segmorph", "composability"]
    process = subprocess.run(
        [*command, "given.tsv", "plain.tsv", "--html", "page.html"],
        capture_output=True,
        check=True,
        encoding="utf-8",
    )
    imported = {line.rpartition("|")[2].strip() for line in process.stderr.splitlines()}
    assert "networkx" in imported
    assert imported.isdisjoint({"torch", "sklearn", "lightgbm"})
