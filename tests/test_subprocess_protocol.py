"""`--input -` gives one reply for each line, and an invalid line or token stops nothing."""

import json
import os
import select
import subprocess
import sys

import pytest
from cli_runner import run_cli, write_file
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import segmorph

ROWS = [
    (stem + "a", stem + ending, tags)
    for stem in ("tuv", "sel", "mor")
    for ending, tags in (("a", "N;NOM;SG"), ("o", "N;VOC;SG"))
]
INFLECT = "inflect --model model --input - --tags VOC --format jsonl"
ANALYZE = "analyze --model model --top 1 --format jsonl --input"
VALID_LINE = b'{"lemma": "ruva"}'
INVALID_LINES = [
    b"",
    b"  \t",
    b"{}",
    b'{"lemma": ""}',
    b'{"lemma": null}',
    b'{"lemma": ["a"]}',
    b'{"lemma": true}',
    b'{"lemma": "ruva", "tags": {"Case": [1]}}',
    b'{"lemma": "ruva", "hints": "A("}',
    b'{"lemma": "ru\\ud800va"}',
    b'{"lemma": "ru\xffva"}',
    b'{"lemma": "ru\0va"}',
    b'{"lemma": "ruva"',
    b"{'lemma': 'ruva'}",
    b'["ruva"]',
    b'{"lemma": "' + b"a" * 201 + b'"}',
    b'{"lemma": "' + b"a" * 300_000 + b'"}',
    b'{"lemma": "ruva", "x": ' + b"[" * 5000 + b"]" * 5000 + b"}",
    b'{"lemma": "ruva", "x": ' + b"[" * 101 + b"]" * 101 + b"}",
]


@pytest.fixture(scope="module")
def model_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("protocol")
    segmorph.fit(ROWS, system="affix").save(directory / "model")
    return directory


@pytest.fixture(autouse=True)
def _change_directory(model_directory, monkeypatch):
    monkeypatch.chdir(model_directory)


def get_replies(command, lines, status=None):
    output = run_cli(command, status, b"".join(line + b"\n" for line in lines)).out
    return [json.loads(line) for line in output.splitlines()]


@pytest.mark.parametrize("line", INVALID_LINES, ids=lambda line: repr(line[:45]))
def test_invalid_line_gets_an_error_reply(line):
    replies = get_replies(INFLECT, [line, VALID_LINE, line, VALID_LINE], int(bool(line.strip())))
    assert [reply["form"] for reply in replies] == ["", "ruvo"] * 2
    assert ["error" in reply for reply in replies] == [True, False] * 2


text_lines = st.text(st.characters(exclude_characters="\r\n"), max_size=12)
any_lines = st.one_of(
    st.sampled_from([line for line in INVALID_LINES if len(line) < 1000]),
    text_lines.map(lambda text: text.encode("utf-8", "surrogatepass")),
    text_lines.map(lambda text: json.dumps({"lemma": text}).encode()),
    st.text('ab\u2028\x85,;"\t', max_size=6).map(lambda text: json.dumps({"lemma": text}).encode()),
    st.binary(max_size=8).filter(lambda line: not set(line) & set(b"\r\n")),
)


@settings(
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
@given(st.lists(any_lines, max_size=8), st.sampled_from(["jsonl", "tsv"]))
def test_each_line_gets_exactly_one_reply(noise, output_format):
    lemmas = [f"{letter}uva" for letter in "bcdfghjk"][: len(noise)]
    pairs = zip(lemmas, noise, strict=True)
    lines = [line for lemma, other in pairs for line in (b'{"lemma":"%s"}' % lemma.encode(), other)]
    stdin = b"".join(line + b"\n" for line in lines)
    replies = run_cli(f"{INFLECT} --format {output_format}", None, stdin).out.splitlines()
    assert len(replies) == len(lines)
    assert all(lemma[:-1] + "o" in replies[2 * index] for index, lemma in enumerate(lemmas))


@pytest.mark.parametrize("line", [b"a,b,c,d", b"# note", b"lemma", b'"', b"null"])
def test_invalid_first_lines_do_not_hide_json(line):
    replies = get_replies(INFLECT, [line, line, VALID_LINE], 1)
    assert [reply["form"] for reply in replies] == ["", "", "ruvo"]


def test_plain_lines_get_one_reply_each():
    stdin = b'\nruva\n\n"sela\nx\xff\na\tb\tc\nduva\n'
    replies = run_cli(f"{INFLECT} --format tsv --columns form", 1, stdin).out.splitlines()
    assert replies == ["", "ruvo", "", '"selo', "", "", "duvo"]


@pytest.mark.skipif(os.name != "posix", reason="needs select on a pipe")
def test_replies_do_not_wait_for_later_lines():
    lines = [b"", b"a,b,c,d", b"x" * 200_000, b"{", VALID_LINE, b"hello", b"", VALID_LINE]
    command = [sys.executable, "-m", "segmorph", *INFLECT.split()]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **pipes) as child:
        for line in lines:
            child.stdin.write(line + b"\n")
            child.stdin.flush()
            assert select.select([child.stdout], [], [], 60)[0]
            reply = json.loads(child.stdout.readline())
            assert reply["form"] == ("ruvo" if line == VALID_LINE else "")


@pytest.mark.parametrize("template", ['{ "%s": "%s" }', '\ufeff\t{\t"%s" : "%s"} '])
def test_json_lines_may_have_any_spacing(template):
    source = write_file("in.jsonl", template % ("lemma", "ruva"))
    assert run_cli(f"inflect --model model --input {source} --tags VOC").out == "ruva\truvo\tVOC\n"
    source = write_file("in.jsonl", template % ("form", "tuvo"))
    assert json.loads(run_cli(f"{ANALYZE} {source}").out)["lemma"] == "tuva"


def test_invalid_json_line_of_a_file_keeps_its_row():
    source = write_file("in.jsonl", '{"lemma": "ruva"}\n{oops\n{}\n{"lemma": "duva"}\n\n')
    completed = run_cli(f"inflect --model model --input {source} --tags VOC --columns form", 1)
    assert completed.out == "ruvo\n\n\nduvo\n"
    assert "line 2: this is not a JSON object" in completed.err


@pytest.mark.parametrize(
    "lines",
    [
        [b"tuvo", b"a" * 201, b"selo"],
        [b"tuvo x\xed\xa0\x80y selo"],
        [b"tuvo", b"x\0y", b"selo"],
        [b'{"form": "tuvo"}', b'{"form": "\\ud800"}', b'{"form": "selo"}'],
        [b'{"form": "tuvo"}', b"[" * 5000, b'{"form": "selo"}'],
        [b'{"form": "tuvo"}', b'{"lemma": "a"}', b'{"form": "selo"}'],
        [b"%d\t%s" % pair + b"\t_" * 8 for pair in enumerate([b"tuvo", b"/" * 250, b"selo"], 1)],
        [b"1\ttuvo" + b"\t_" * 8, b"2\tx", b"3\tselo" + b"\t_" * 8],
    ],
    ids=range(8),
)
def test_analyze_reports_an_invalid_token_and_continues(lines):
    replies = get_replies(f"{ANALYZE} -", lines, 1)
    assert [reply["lemma"] for reply in replies] == ["tuva", None, "sela"]
    assert ["error" in reply for reply in replies] == [False, True, False]


def test_analyze_keeps_a_long_word_whole():
    [reply] = get_replies(f"{ANALYZE} -", [b"tuv" * 30 + b"o"], 0)
    assert reply["form"] == "tuv" * 30 + "o"
