"""`segmorph export`, checked with the programs that read its output."""

import os
import random
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from cli_runner import run_cli
from toy_language import CELLS, example, lemmas

import segmorph
from segmorph.core.files import get_bundled_path
from segmorph.core.tags import format_tags
from segmorph.corpus import Corpus, as_corpus
from segmorph.corpus.wordlists import load_word_list
from segmorph.export import hunspell

needs_hunspell = pytest.mark.skipif(not shutil.which("hunspell"), reason="needs hunspell")
POSTGRES_BINARY = max(Path("/usr/lib/postgresql").glob("*/bin/postgres"), default=None)

IRREGULAR_FORMS = {
    "kočka": "kočka koček kočce",  # a stem change
    "být": "být jsem nejsem nebýt",  # suppletion, and a prefix with and without a suffix
    "sagen": "sagen gesagt sage",  # a circumfix
    "sulat": "sulat sumulat sumusulat",  # an infix
    "Praha": "Praha Praze pražský",  # a change of letter case
    "NATO": "NATO NATO-val NATO'ya",
    "ọ̀rẹ": "ọ̀rẹ ọ̀rẹ́ àwọ̀rẹ",  # combining marks
    "घर": "घर घरों",
    "END": "END END0 E%N:D! #END; END/s",  # the formats' own syntax
    "sich freuen": "freut",
}


def run_export(model, export_format, name, *options):
    path = model.with_name(name)
    options = " ".join(map(str, options))
    run_cli(f"export --model {model} --format {export_format} --output {path} {options}")
    return path


def read_rows(path):
    return [tuple(line.split("\t")) for line in path.read_text("utf-8").splitlines()]


def run_program(*command, lines=(), **options):
    text = "".join(f"{line}\n" for line in lines)
    result = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def select_accepted(stem, words):
    return set(run_program("hunspell", "-i", "UTF-8", "-G", "-d", stem, lines=words).split())


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    rows = [
        (lemma, example(lemma, cell).form, format_tags(cell))
        for lemma in lemmas(12, seed=1)
        for cell in CELLS
    ]
    rows += [
        (lemma, form, f"V;CLASS{10 * index}")
        for lemma, forms in IRREGULAR_FORMS.items()
        for index, form in enumerate(forms.split())
    ]
    rows.append(("sagen", "habe gesagt", "V;CLASS30"))
    corpus = Corpus.from_examples(as_corpus(rows).examples, {}, "morphynet-deu", "CC BY-SA 3.0")
    path = tmp_path_factory.mktemp("export") / "model"
    segmorph.fit(corpus, system="affix").save(path)
    return path


@pytest.fixture(scope="module")
def rows(model):
    return read_rows(run_export(model, "unimorph", "table.tsv"))


def test_unimorph_table_has_the_stored_forms(rows):
    assert {("kočka", "koček", "V;CLASS10"), ("sagen", "habe gesagt", "V;CLASS30")} <= set(rows)
    assert len(set(rows)) == len(rows) > 12 * len(CELLS)


@pytest.mark.parametrize("export_format", ["hunspell", "lexc", "unimorph"])
def test_licence_and_credit_accompany_the_export(model, export_format):
    notice = Path(f"{run_export(model, export_format, export_format)}.LICENSE.txt").read_text()
    assert "morphynet-deu: CC BY-SA 3.0. Credit: " in notice


@pytest.mark.parametrize("max_flag", [hunspell.MAX_FLAG, 6])
def test_affix_rules_generate_exactly_the_one_word_forms(model, rows, monkeypatch, max_flag):
    monkeypatch.setattr(hunspell, "MAX_FLAG", max_flag)
    path = run_export(model, "hunspell", f"limit{max_flag}.dic")
    expected = {form.casefold() for _, form, _ in rows if " " not in form}
    assert {word.casefold() for word in load_word_list(path).log_frequencies} == expected
    assert (len(read_rows(path)) < 30) == (max_flag > 6)


@needs_hunspell
def test_hunspell_accepts_the_forms_and_no_near_misses(model, rows):
    stem, rng = run_export(model, "hunspell", "toy"), random.Random(0)
    forms = {form for lemma, form, _ in rows if " " not in form and lemma != "END"}
    assert select_accepted(stem, forms) == forms
    near_misses = {"sagt", "gesagen", "gesage", "nekoček"}
    for form in sorted(filter(str.islower, forms)):
        index, letter = rng.randrange(len(form)), rng.choice("aeiounst")
        near_misses |= {form[:index] + text + form[index + 1 :] for text in ("", letter)}
    assert not select_accepted(stem, near_misses - forms) & (near_misses - forms)


@pytest.mark.skipif(not shutil.which("foma"), reason="needs foma")
def test_foma_generates_and_analyzes_the_same_pairs(model, rows):
    source = run_export(model, "lexc", "toy.lexc")
    binary = source.with_suffix(".bin")
    log = run_program("foma", "-e", f"read lexc {source}", "-e", f"save stack {binary}", "-s")
    expected = {(f"{lemma}+{tags.replace(';', '+')}", form) for lemma, form, tags in rows}
    assert f"{len(expected)} paths" in log

    def look_up(texts, *options):
        lines = run_program("flookup", *options, binary, lines=texts).splitlines()
        return {tuple(line.split("\t")) for line in lines if line}

    assert look_up({analysis for analysis, _ in expected}, "-i") == expected
    assert {pair[::-1] for pair in look_up({form for _, form in expected})} == expected


@pytest.mark.skipif(not POSTGRES_BINARY, reason="needs Debian's PostgreSQL")
def test_postgresql_finds_forms_by_their_lemma(model):
    """A relocated copy of the server has its own dictionary directory, and opens no socket."""
    stem, version = run_export(model, "hunspell", "search"), POSTGRES_BINARY.parents[1].name
    pairs = [("koček", "kočka"), ("nejsem", "být"), ("gesagt", "sagen"), ("sumulat", "sulat")]
    statements = [
        "CREATE TEXT SEARCH DICTIONARY toy (TEMPLATE = ispell, DictFile = toy, AffFile = toy)",
        "CREATE TEXT SEARCH CONFIGURATION toy (COPY = simple)",
        "ALTER TEXT SEARCH CONFIGURATION toy ALTER MAPPING FOR asciiword, word WITH toy, simple",
        *(
            f"SELECT to_tsvector('toy', '{form}') @@ to_tsquery('toy', '{lemma}') AS is_match"
            for form, lemma in [*pairs, ("koček", "sagen")]
        ),
    ]
    with tempfile.TemporaryDirectory() as directory:
        root = Path(directory)
        binaries = root / f"lib/postgresql/{version}/bin"
        share = root / f"share/postgresql/{version}"
        shutil.copytree(f"/usr/share/postgresql/{version}", share, ignore_dangling_symlinks=True)
        binaries.mkdir(parents=True)
        binaries.with_name("lib").symlink_to(POSTGRES_BINARY.parents[1] / "lib")
        for name in ("postgres", "initdb"):
            shutil.copy(POSTGRES_BINARY.with_name(name), binaries)
        shutil.copy(f"{stem}.dic", share / "tsearch_data/toy.dict")
        shutil.copy(f"{stem}.aff", share / "tsearch_data/toy.affix")
        options = {"cwd": root, "user": "postgres" if os.getuid() == 0 else None}
        if options["user"]:  # the server refuses to run as root
            shutil.chown(root, options["user"])
        run_program(binaries / "initdb", "-N", "--locale=C.UTF-8", "data", **options)
        command = [binaries / "postgres", "--single", "-D", "data", "-c", "exit_on_error=on"]
        output = run_program(*command, "postgres", lines=statements, **options)
    results = [part[0] for part in output.split('is_match = "')[1:]]
    assert results == [*"t" * len(pairs), "f"]


def test_czech_export_has_derived_and_predicted_forms(tmp_path, monkeypatch):
    monkeypatch.setattr(segmorph.Inflector, "list_lemmas", lambda _: ["kočka", "dělat", "nový"])
    (model := tmp_path / "model").symlink_to(get_bundled_path("ces.segmorph"))
    (source := tmp_path / "lemmas.csv").write_text("lemma,gender\nlingebra,\nblorpovat,\nblorp,FEM")
    rows = read_rows(run_export(model, "unimorph", "default", "--input", source))
    forms = {form for _, form, _ in rows}
    assert {"koček", "nedělám", "nejnovějšího", "lingeber", "neblorpujeme"} <= forms
    assert {"FEM" in tags for lemma, _, tags in rows if lemma == "blorp"} == {True}
    strict = run_export(model, "unimorph", "strict", "--input", source, "--min-probability", 1)
    assert (
        {"koček", "nedělám"} <= {form for _, form, _ in read_rows(strict)} <= forms - {"lingeber"}
    )


def test_unseen_cells_are_composed(tmp_path):
    suffixes = {
        "N;NOM;SG": "",
        "N;DAT;SG": "ge",
        "N;LOC;SG": "do",
        "N;NOM;PL": "li",
        "N;LOC;PL": "lido",
    }
    stems = lemmas(15, seed=2)
    rows = [(stem, stem + suffix, tags) for stem in stems for tags, suffix in suffixes.items()]
    segmorph.fit(rows, settings={"effort": 0.3}).save(model := tmp_path / "model")
    composed = {(stem, f"{stem}lige", "N;DAT;PL") for stem in stems}
    assert set(read_rows(run_export(model, "unimorph", "all"))) == {*rows, *composed}
    assert set(read_rows(run_export(model, "unimorph", "seen", "--no-compose"))) == set(rows)


def test_an_input_is_not_overwritten(model):
    (source := model.with_name("words.dic")).write_text("bakol\n")
    command = f"export --model {model} --format hunspell --input {source} --output {source}"
    assert "is an input" in run_cli(command, 1).err
    assert source.read_text() == "bakol\n"
