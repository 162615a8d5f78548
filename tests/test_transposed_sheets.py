"""A sheet whose cells go down and whose lemmas go across."""

from pathlib import Path

import pytest
from cli_runner import run_cli, write_file

from segmorph import DataError
from segmorph.core.tags import format_tags
from segmorph.corpus import read_corpus

pytestmark = pytest.mark.usefixtures("working_directory")


@pytest.mark.parametrize(
    "text",
    [
        "cell,ev,göz\nN;NOM;SG,ev,göz\nN;NOM;PL,evler,gözler\n",
        'My nouns\n\n;ev;göz\n"N;NOM;SG";ev;göz\n"N;NOM;PL";evler;gözler\n',
        "lemma\tev\tgöz\ngloss\thouse\teye\nn.nom.sg\tev\tgöz\nn.nom.pl\tevler\tgözler\n",
    ],
)
def test_transposed_sheet_is_read(text):
    examples = read_corpus(write_file("in.csv", text)).examples
    assert [(row.lemma, row.form, format_tags(row.tags)) for row in examples] == [
        (lemma, lemma + suffix, tags)
        for lemma in ("ev", "göz")
        for suffix, tags in (("", "N;NOM;SG"), ("ler", "N;NOM;PL"))
    ]


def test_fill_writes_to_the_files_own_positions():
    lemmas = ["ev", "el", "göz", "diş", "köy", "gül"]
    text = (
        f"cell,{','.join(lemmas)}\nN;SG,{','.join(lemmas)}\nN;PL,evler,%s,gözler,dişler,köyler,%s\n"
    )
    sheet = write_file("in.csv", text % ("", ""))
    run_cli(f"fit --train {sheet} --system affix --model model")
    run_cli(f"fill {sheet} --model model --output out.csv")
    assert Path("out.csv").read_text("utf-8") == text % ("eller?", "güller?")


def test_error_names_the_column():
    with pytest.raises(DataError, match="column 3: the row has no lemma"):
        read_corpus(write_file("in.csv", "cell,ev,\nN;SG,ev,el\nN;PL,evler,eller\n"))


@pytest.mark.parametrize("first_id", ["0.1", "1-2"])
def test_conllu_may_start_with_a_node_that_is_no_word(first_id):
    text = f"# text\n{first_id}\tx" + "\t_" * 8 + "\n1\tcats\tcat\tNOUN\t_\tNumber=Plur" + "\t_" * 4
    assert [row[:2] for row in read_corpus(write_file("in", text)).examples] == [("cat", "cats")]
