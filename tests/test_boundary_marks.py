"""Boundary marks give segments, and hyphens that could be spelling need an option."""

import pytest
from cli_runner import run_cli, write_file

from segmorph import DataError
from segmorph.core.segments import format_segments
from segmorph.corpus import ReadOptions, read_cells, read_corpus

ACRONYMS = "lemma,form,tags\nNATO,NATO-val,N;INS;SG\nEU,EU-val,N;INS;SG\nBKV,BKV-vel,N;INS;SG\n"
TURKISH = "lemma,DAT.SG,DAT.PL\nev,ev-e,ev-ler-e\nel,el=e,el-ler=e\n"


pytestmark = pytest.mark.usefixtures("working_directory")


def read_forms(text, **options):
    path, read_options = write_file("in.csv", text), ReadOptions(**options)
    examples = read_corpus(path, options=read_options).examples
    assert [cell.forms[0] for cell in read_cells(path, read_options)] == [e.form for e in examples]
    return [(row.form, row.segments and format_segments(row.segments)) for row in examples]


@pytest.mark.parametrize("text", [ACRONYMS, TURKISH])
def test_ambiguous_hyphens_are_refused(text):
    command = f"fit --system affix --model model --train {write_file('in.csv', text)}"
    assert "--hyphens spelling or --hyphens boundaries" in run_cli(command, 1).err


def test_hyphens_as_spelling():
    train = write_file("in.csv", ACRONYMS)
    run_cli(f"fit --system affix --model model --train {train} --hyphens spelling")
    assert run_cli("inflect --model model NATO --columns form").out == "NATO-val\n"


def test_hyphens_as_boundaries():
    assert read_forms(TURKISH, hyphens="boundaries") == [
        *(("eve", "*|e"), ("evlere", "*|ler|e")),
        *(("ele", "*|e"), ("ellere", "*|ler|e")),
    ]
    assert read_forms("ev\tev-Ø\tN;SG\n", hyphens="boundaries") == [("ev", "*|")]


@pytest.mark.parametrize(
    ("lemma", "expected"),
    [
        (
            "sulat",
            {
                "s<um>ulat": ("sumulat", "<um>|*"),
                "su~sulat": ("susulat", "su~|*"),
                "nag-sulat": ("nagsulat", "nag|*"),
                "s<um>u~sulat": ("sumusulat", "<um>|su~|*"),
            },
        ),
        ("reliqu", {"reli<n>qu": ("relinqu", "*|<n>")}),
        ("buku", {"buku~buku": ("bukubuku", "*|~buku")}),
        ("rosa", {"ros+ae": ("rosae", "*|ae")}),
        ("कमरा", {"कमरा+ओं": ("कमराओं", "*|ओं")}),
        ("k+ye", {"k+yete": ("k+yete", None)}),  # a lemma has the mark, so it is a letter
    ],
)
def test_marks_give_segments(lemma, expected):
    rows = (f"{lemma},{form},V;X{index}\n" for index, form in enumerate(expected))
    assert read_forms("lemma,form,tags\n" + "".join(rows)) == [*expected.values()]


@pytest.mark.parametrize(
    ("form", "analysed", "segments"),
    [
        ("rosae", "ros+ae", "*|ae"),
        ("rosae", "r o s + a e", "*|ae"),
        ("rumosa", "r<um>osa", "<um>|*"),
    ],
)
def test_segments_column_takes_the_same_marks(form, analysed, segments):
    text = f"form_id,lexeme,cell,orth_form,analysed_orth_form\n1,rosa,gen.sg,{form},{analysed}\n"
    assert read_forms(text) == [(form, segments)]


def test_tilde_between_two_whole_forms_is_refused():
    with pytest.raises(DataError, match="reduplication or two variants"):
        read_forms("lemma,form,tags\nkámen,kamene~kamenu,N;GEN\n")
