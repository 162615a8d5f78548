"""A request's class, gender and part of speech are read as they are in training data."""

import json

import pytest
from cli_runner import run_cli, write_file

NOUNS = """lemma,class,N;SG,N;PL
gari,5,gari,magari
tunda,5,tunda,matunda
duka,5,duka,maduka
chumba,7,chumba,vyumba
chombo,7,chombo,vyombo
nyumba,9,nyumba,nyumba
ndizi,9,ndizi,ndizi
"""
LONG_NOUNS = "lemma,noun class,tags,form\n" + "".join(
    f"{lemma},{noun_class},N;SG,{singular}\n{lemma},{noun_class},N;PL,{plural}\n"
    for lemma, noun_class, singular, plural in (line.split(",") for line in NOUNS.split()[1:])
)
INFLECT = "inflect --model model --tags N;PL --columns form"


pytestmark = pytest.mark.usefixtures("working_directory")


def fit_model(text):
    run_cli(f"fit --system affix --model model --train {write_file('train.csv', text)}")


@pytest.mark.parametrize("train", [NOUNS, LONG_NOUNS], ids=["wide", "long"])
@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("lemma,class\nshamba,5\nchupa,9\n", ""),
        ("lemma,class\nshamba,5\nchupa,9\n", "--hint-column class"),
        ("lemma,ngeli\nshamba,5\nchupa,9\n", "--hint-column ngeli"),
        ("Declension;word\nCLASS_5;shamba\n9;chupa\n", ""),
        ('{"lemma": "shamba", "class": 5}\n{"lemma": "chupa", "hints": "9"}\n', ""),
    ],
)
def test_class_column_selects_the_form(train, text, options):
    fit_model(train)
    assert (
        run_cli(f"{INFLECT} --input {write_file('in', text)} {options}").out == "mashamba\nchupa\n"
    )


def test_hints_file_may_have_a_class_column():
    fit_model(NOUNS)
    hints = write_file("hints.csv", "lemma,class\nshamba,5\nchupa,9\n")
    assert run_cli(f"{INFLECT} shamba chupa --hints {hints}").out == "mashamba\nchupa\n"


def test_unknown_class_is_an_error():
    fit_model(NOUNS)
    source = write_file("in", "lemma,class\nshamba,12\n")
    assert "CLASS_12" in run_cli(f"{INFLECT} --input {source}", 1).err


def test_class_column_is_ignored_by_a_model_without_classes():
    fit_model("lemma,N;SG,N;PL\ncat,cat,cats\n")
    source = write_file("in", "name,class\npupil,2a\n")
    assert run_cli(f"{INFLECT} --input {source}").out == "pupils\n"


def test_pos_column_selects_the_form():
    fit_model("lemma,pos,form,tags\nkala,noun,kalat,PL\nsala,verb,salavat,PL\n")
    source = write_file("in", "lemma,pos,tags\npala,noun,PL\npala,verb,PL\n")
    output = run_cli(f"inflect --model model --input {source}").out
    assert output == "pala\tpalat\tPL\npala\tpalavat\tPL\n"


@pytest.mark.parametrize("output_format", ["tsv", "jsonl", "csv"])
@pytest.mark.parametrize(
    "text",
    [
        NOUNS,
        "lemma,gender,N;SG,N;PL\nBand,m,Band,Bände\nBand,n,Band,Bänder\nTür,f,Tür,Türen\n",
    ],
    ids=["class", "gender"],
)
def test_evaluate_scores_the_output_of_inflect(text, output_format):
    fit_model(text)
    run_cli(f"inflect --model model --input train.csv --output out --format {output_format}")
    report = run_cli("evaluate --gold train.csv --predictions out --format json").out
    assert json.loads(report)["form_accuracy"] == 100
