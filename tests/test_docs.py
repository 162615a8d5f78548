"""The manual's examples, transcripts, options and numbers agree with the code."""

import ast
import os
import re
import runpy
import shlex
from pathlib import Path
from pkgutil import resolve_name

import click
import pytest
from cli_runner import run_cli

import segmorph
from segmorph.cli import app

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
MAX_MANUAL_WORDS = 13_000
PROBABILITY_TOLERANCE = 0.1  # a model that a transcript fits depends on the processor

_CODE_BLOCK = re.compile(r"^```(.*?)\n(.*?)^```", re.DOTALL | re.MULTILINE)
_PROBABILITY = re.compile(r"\b[01]\.\d{2,3}\b")


def read_page(page):
    return page.read_text(encoding="utf-8")


def list_blocks(page, *languages):
    return [block for block in _CODE_BLOCK.findall(read_page(page)) if block[0] in languages]


def parametrize_pages(*languages):
    pages = [page for page in PAGES if list_blocks(page, *languages)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def run_python(source, namespace):
    """Run `source`. A literal in a comment is the expected value of its line's expression."""
    for statement in ast.parse(source).body:
        code = ast.unparse(statement)
        comment = source.splitlines()[statement.end_lineno - 1].partition("  # ")[2]
        if isinstance(statement, ast.Expr) and re.match(r"['\[{]|(None|True|False)$", comment):
            assert eval(code, namespace) == ast.literal_eval(comment), code
        else:
            exec(code, namespace)


def run_command(command, expected):
    """Return the output of `command` on a terminal. `cat` of a missing file creates it."""
    if command.startswith("cat "):
        path = Path(command.removeprefix("cat "))
        if not path.exists():
            path.write_text(expected, encoding="utf-8")
        return path.read_text(encoding="utf-8")
    echo, _, arguments = command.partition("segmorph ")
    if arguments.startswith(("inflect", "analyze", "check")) and "--format" not in arguments:
        arguments += " --format table"
    return run_cli(arguments, stdin=shlex.split(echo)[1] + "\n" if echo else "").out


def run_transcript(transcript):
    """Run each `$` line. A line `...` in its output stands for any lines."""
    for entry in re.split(r"^\$ ", transcript, flags=re.MULTILINE)[1:]:
        command, _, expected = entry.partition("\n")
        output = re.sub(r" +\n", "\n", run_command(command, expected))
        pattern = r"(?:.*\n)*?".join(
            r"([01]\.\d+)".join(map(re.escape, _PROBABILITY.split(part)))
            for part in re.split(r"^\.\.\.\n", expected, flags=re.MULTILINE)
        )
        match = re.fullmatch(pattern, output)
        assert match, f"$ {command}\n{output}"
        assert [*map(float, match.groups())] == pytest.approx(
            [*map(float, _PROBABILITY.findall(expected))], abs=PROBABILITY_TOLERANCE
        ), command


@parametrize_pages("python", "console")
def test_examples_give_their_output(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for language, block in list_blocks(page, "python", "console"):
        if language == "python":
            run_python(block, namespace)
        else:
            run_transcript(block)


@parametrize_pages("console data")
def test_transcripts_of_public_data(page, data, working_directory):
    for _, block in list_blocks(page, "console data"):
        run_transcript(block)


@pytest.mark.skipif(
    not os.environ.get("SEGMORPH_SLOW_TESTS"), reason="SEGMORPH_SLOW_TESTS is unset"
)
@parametrize_pages("console slow")
def test_slow_transcripts(page, data, working_directory):
    for _, block in list_blocks(page, "console slow"):
        run_transcript(block)


def list_commands(group=app, prefix=""):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            yield from list_commands(command, f"{name} ")
        else:
            yield prefix + name, command


@parametrize_pages("sh", "console slow")
def test_commands_that_are_not_run_parse(page):
    commands = dict(list_commands())
    for _, block in list_blocks(page, "sh", "console slow"):
        for name, arguments in re.findall(
            rf"^(?:\$ )?segmorph ({'|'.join(commands)}|\S+)(.*)",
            block.replace("\\\n", ""),
            re.MULTILINE,
        ):
            assert commands[name].make_context(name, shlex.split(arguments, comments=True))


def test_every_option_is_documented():
    documented = set(re.findall(r"--[a-z-]+", "".join(map(read_page, PAGES))))
    assert not [
        (name, parameter.opts)
        for name, command in list_commands()
        for parameter in command.params
        if isinstance(parameter, click.Option)
        and documented.isdisjoint(parameter.opts + parameter.secondary_opts)
    ]


def test_tables_of_czech_forms():
    rows = re.findall(r"\| ([^|]+) \| `([A-Z0-9;.]+)` \| ([^|]+) \|", read_page(DOCS / "czech.md"))
    forms = segmorph.load("ces").inflect_many((lemma, tags) for lemma, tags, _ in rows)
    assert rows
    assert [form or "?" for form in forms] == [form for _, _, form in rows]


@pytest.mark.parametrize(
    ("page", "statement", "constant", "unit"),
    [
        ("formats", "phrase | {} characters", "core.words:MAX_WORD_LENGTH", 1),
        ("formats", "tagset | {} tags", "core.tags:MAX_TAGS", 1),
        ("formats", "tags, and {} characters", "core.tags:MAX_TAG_TEXT_LENGTH", 1),
        ("formats", "quoted field | {} characters", "corpus.text:MAX_LINE_LENGTH", 1),
        ("formats", "word list | {} characters", "corpus.text:MAX_TEXT_LINE_LENGTH", 1),
        ("formats", "transposed sheet | {} |", "corpus.layout:MAX_COLUMN_COUNT", 1),
        ("formats", "JSON line | {} levels", "corpus.records:MAX_JSON_DEPTH", 1),
        ("formats", "workbook | {} MiB", "corpus.workbooks:MAX_WORKBOOK_BYTES", 2**20),
        ("formats", "and {} cells in a sheet", "corpus.workbooks:MAX_CELL_COUNT", 1),
        ("formats", "writes | {} MiB", "sheets.writing.archive:MAX_XML_BYTES", 2**20),
        ("formats", "message field | {} |", "inflector.templates:MAX_FIELD_WIDTH", 1),
        ("formats", "| {} digits", "inflector.templates:MAX_NUMBER_DIGITS", 1),
        ("formats", "dictionary | {} forms", "corpus.hunspell:MAX_FORM_COUNT", 1),
        ("formats", "| {} GiB", "inflector.storage.modelfile:MAX_UNPACKED_BYTES", 2**30),
        ("formats", "the first {} lines", "corpus.table:SAMPLE_ROW_COUNT", 1),
        ("formats", "over {}% of the forms", "corpus.boundaries:_MIN_HYPHENATED_SHARE", 0.01),
        ("sheets", "at least {}% full", "method.classes.training:MIN_TABLE_COVERAGE", 0.01),
        ("evaluation", "{} resamples", "evaluation.statistics:RESAMPLES", 1),
        ("lexicon", "Kept if {}%", "corpus.public.lexicon_merge:MIN_MATCHED_SHARE", 0.01),
        ("composability", "up to {} steps", "composability.gluing_experiment:MAX_STEPS", 1),
    ],
)
def test_stated_limit_equals_its_constant(page, statement, constant, unit):
    value = round(resolve_name(f"segmorph.{constant}") / unit)
    assert statement.format(f"{value:,}") in read_page(DOCS / f"{page}.md")


def test_headline_figures_are_on_the_results_page():
    table = read_page(ROOT / "README.md").partition("<!-- headline -->")[2].partition("<!-- end")[0]
    headlines = [*map(float, re.findall(r"\d+\.\d+", table))]
    results = [*map(float, re.findall(r"\d+\.\d+", read_page(DOCS / "results.md")))]
    assert headlines
    assert not [value for value in headlines if min(abs(value - r) for r in results) > 0.0501]


def test_generated_files_are_current():
    build = runpy.run_path(str(DOCS / "build.py"))
    advice = "run: python docs/build.py"
    assert read_page(DOCS / "api.md") == build["render_api_reference"](), advice
    assert str(build["read_plotted_scores"]()) in read_page(DOCS / "accuracy.svg"), advice


def test_api_reference_has_every_exported_name():
    headings = re.findall(r"^### (\w+)", read_page(DOCS / "api.md"), re.MULTILINE)
    assert set(segmorph.__all__) - set(headings) == {"__version__"}


def test_changelog_starts_with_the_current_version():
    versions = re.findall(r"^## (\S+)", read_page(ROOT / "CHANGELOG.md"), re.MULTILINE)
    assert versions[0] == segmorph.__version__


def count_words(page):
    """Return the number of words of `page` outside code blocks, tables and comments."""
    lines = _CODE_BLOCK.sub("", read_page(page)).splitlines()
    words = " ".join(line for line in lines if not line.startswith(("|", "<!--"))).split()
    return sum(any(map(str.isalnum, word)) for word in words)


def test_manual_is_within_its_word_limit():
    assert sum(count_words(page) for page in PAGES if page.name != "api.md") <= MAX_MANUAL_WORDS


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_resolve(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read_page(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            text = _CODE_BLOCK.sub("", read_page(target)).lower()
            headings = re.findall(r"^#+ (.+)", text, re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", line).replace(" ", "-") for line in headings]
