"""Headers, columns and delimiters are recognised, or the file is refused with the cause."""

import csv
import io
import json

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import segmorph
from segmorph import DataError
from segmorph.core.tags import format_tags
from segmorph.corpus import ReadOptions, as_corpus, as_hints, read_corpus
from segmorph.corpus.requests import read_requests
from segmorph.corpus.table import open_table


@pytest.fixture(scope="module")
def save_file(tmp_path_factory):
    def save_file(text):
        path = tmp_path_factory.getbasetemp() / "table.txt"
        path.write_bytes(text.encode())
        return path

    return save_file


def read_rows(data):
    return [f"{row.lemma} {row.form} {format_tags(row.tags)}" for row in as_corpus(data).examples]


def read_people(path, **options):
    read_options = ReadOptions(**options)
    rows = read_requests(open_table(path, read_options), read_options)
    return [(row.lemma, row.hints) for row in rows if not row.is_gap]


MAN, WOMAN = "MASC;ANIM", "FEM"


@pytest.mark.parametrize(
    ("text", "column", "people"),
    [
        ("name,gender\nNovák,F\n", "name", [("Novák", WOMAN)]),
        ("id;klient;pohlaví\n1;Dušek;muž\n", "klient", [("Dušek", MAN)]),
        ("name,sex\nNovák,F\nKovář,M\n", "", [("Novák", WOMAN), ("Kovář", MAN)]),
        ("Sex\tFull name\nfemale\tSaša Lee\n", "", [("Saša Lee", WOMAN)]),
        ("Novák,F\nKovář,M\n", "", [("Novák", WOMAN), ("Kovář", MAN)]),
        ("Novák;žena\nKovář\nRys;muž\n", "", [("Novák", WOMAN), ("Kovář", ""), ("Rys", MAN)]),
        ("Jan Rys\t\nIvo Sýs\t\nLee\tF\n", "", [("Jan Rys", ""), ("Ivo Sýs", ""), ("Lee", WOMAN)]),
        ("Jan Rys\nIvo Sýs\nLee\tF\n", "", [("Jan Rys", ""), ("Ivo Sýs", ""), ("Lee", WOMAN)]),
        (
            'name,sex,address\nJan,M,"A 5\nbyt 3\nAš"\nEva,F,"B\nC"\n',
            "",
            [("Jan", MAN), ("Eva", WOMAN)],
        ),
        ('jméno;adresa\nJan;"A 5\n\n110 00, Aš"\nEva;B\n', "", [("Jan", ""), ("Eva", "")]),
        ("Jan Rys, MBA\nEva Lee\n", "", [("Jan Rys, MBA", ""), ("Eva Lee", "")]),
        ("Jan Rys, Ph.D.\nRys, Ivo\n", "", [("Jan Rys, Ph.D.", ""), ("Rys, Ivo", "")]),
        ("name,gender,city\n,M,Brno\n", "", []),
        ("name\nJan Novák\n", "", [("Jan Novák", "")]),
        ("Jméno\nJan\nEva\n", "", [("Jan", ""), ("Eva", "")]),
        ('name,note\n"Big" Joe,a\n', "", [('"Big" Joe', "")]),
        ('{"lemma": "Rys", "hints": "F"}\n\n{"lemma": "Lee"}\n', "", [("Rys", WOMAN), ("Lee", "")]),
    ],
)
def test_a_list_of_people(save_file, text, column, people):
    assert read_people(save_file(text), lemma_column=column) == people


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (",word,N;SG,N;PL\n0,gato,gato,gatos\n", ["gato gato N;SG", "gato gatos N;PL"]),
        ("no,slovo,GEN,DAT\n1,ryba,ryby,rybě\n", ["ryba ryby GEN", "ryba rybě DAT"]),
        ("english,word,N;SG,N;PL\ncat,gato,gato,gatos\n", ["gato gato N;SG", "gato gatos N;PL"]),
        ("deutsch,sana,SG,PL\nHaus,talo,talo,talot\n", ["talo talo SG", "talo talot PL"]),
        ("lemma,N;PL,IPA\ngato,gatos,ˈgato\n", ["gato gatos N;PL"]),
        ("lemma,Root,PL,Stem\nev,ev,evler,ev\n", ["ev evler PL"]),
        ("lemma,1SG.PRS,POS\namare,amo,v\n", ["amare amo V;PRS;1;SG"]),
        ("lemma,part of speech,form,tags\nrosa,noun,rosae,GEN\n", ["rosa rosae N;GEN"]),
        ("lemma,form,tags\na,as,PL\nlemma,form,tags\nb,bs,PL\n", ["a as PL", "b bs PL"]),
        ("lemma\tSG\tPL\na\t\tas\n\ufefflemma\tSG\tPL\nb\t\tbs\n", ["a as PL", "b bs PL"]),
        ("lemma,form,tags\na,as,PL\ngo,–,PL\nox,#N/A,PL\n", ["a as PL"]),
        ("lemma,SG,PL\nev,n/a,Ø\nsu,*sul,sular?\nyol,—,yollar (rare)\n", ["yol yollar PL"]),
        ("lemma,SG,PL\nba?,ba?,ba?i\n", ["ba? ba? SG", "ba? ba?i PL"]),
        ("lemma,SG,PL\nkm/h,km/h,\n", ["km/h km/h SG"]),
        ("lemma,SG,PL\nm/s,,m/sy/m/se\n", ["m/s m/sy PL", "m/s m/se PL"]),
        (
            "lemma,gender,PL\nBand,m,Bände\nBand,n,Bänder\n",
            ["Band Bände MASC;PL", "Band Bänder NEUT;PL"],
        ),
        (
            "lemma,PL\nBank,Bänke\nBank,Banken\n",
            ["Bank Bänke PL;HOMONYM1", "Bank Banken PL;HOMONYM2"],
        ),
        (
            "form_id,lexeme,cell,phon_form,orth_form\n"
            "1,ev,dat.sg,e v e,eve\n2,ev,abl.pl,#DEF#,#DEF#\n",
            ["ev eve DAT;SG", "ev None ABL;PL"],
        ),
        (
            "lemma,SG,PL\nbuku,buku,buku-buku\nanak,,anak-anak\n",
            ["buku buku SG", "buku buku-buku PL", "anak anak-anak PL"],
        ),
        (
            "dar\tdanos\tV|IMP;2;SG|ACC;1;PL\t-\ndar\tdémoste\tV|IMP;1;PL|ACC;2;SG\t-\n",
            ["dar danos V;IMP;ACC(1,PL);2;SG", "dar démoste V;IMP;ACC(2,SG);1;PL"],
        ),
        (
            "a\tka a\tV;IND;PRF\na\tpat a\tV;IND;PRF;PRF\n",
            ["a ka a V;IND;PRF", "a pat a V;IND;PRF(PRF)"],
        ),
        (
            "zufügen\tfügst zu\tV|IND;PRS;2;SG ADP\tfüg|-st zu\n",
            ["zufügen fügst zu V;IND;PRS;2;SG"],
        ),
    ],
)
def test_training_data(save_file, text, rows):
    assert read_rows(save_file(text)) == rows


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            'lemma\tform\ttags\tgloss\na\tas\tPL\t"big\nb\tbs\tPL\tx\nc\tcs\tPL\t"y"\n',
            "line 2: a quotation",
        ),
        ('lemma,form,tags,gloss\na,as,PL,"big\nb,bs,PL,fish"\n', "line 2: a quotation"),
        ("lemma;form;tags;note\ncat;cats;N;PL\n", "run into the next column"),
        ("lemma,form,tags,note\ncat,cats,N,PL\n", "run into the next column"),
        ("lemma,DAT.SG,DAT.PL\nev,ev-e,ev-ler-e\n", "--hyphens boundaries"),
        ('[\n  {"lemma": "a",\n  "form": "as",\n  "tags": "PL"}\n]', "one object on each line"),
        ("lemma,SG,PL,Underlying\nev,ev,evler,ev\n", "whether the column 'Underlying' is a cell"),
    ],
)
def test_ambiguous_file_is_refused(save_file, text, cause):
    with pytest.raises(DataError, match=cause):
        read_corpus(save_file(text))


def test_segments_column_takes_hyphens(save_file):
    [row] = read_corpus(
        save_file("lemma,form,tags,segments\nev,evlerde,LOC;PL,ev-ler-de\n")
    ).examples
    assert [segment.text for segment in row.segments.suffixes] == ["ler", "de"]


def test_homonyms_and_classes_make_no_cells(save_file):
    text = "lemma,class,SG,PL\nBank,1,Bank,Bänke\nBank,1,Bank,Banken\nTag,2a,Tag,Tage\n"
    model = segmorph.fit(save_file(text), system="affix")
    assert model.paradigm("Bank") == {"SG": "Bank", "PL": "Bänke"}
    assert model.inflect("Bank", "PL;HOMONYM2") == "Banken"


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in ["lemma", "NOM.PL"], ["ev", "evler"], [7, None], ["kol", "kollar"]:
        book.active.append(row)
    book.save(tmp_path / "sheet.xlsx")
    assert read_rows(tmp_path / "sheet.xlsx") == ["ev evler NOM;PL", "kol kollar NOM;PL"]


@pytest.mark.parametrize("text", ["Smith\tF\nRys\tM\n", "Smith\tžena\nRys\tMASC;ANIM\n"])
def test_a_file_of_hints_takes_a_sex(save_file, text):
    assert {word: format_tags(tags) for word, tags in as_hints(save_file(text)).items()} == {
        "Smith": WOMAN,
        "Rys": MAN,
    }


RECORDS = [
    {"tags": "N;PL", "lemma": "cat", "form": "cats"},
    {"tags": "N;PL", "lemma": "ox", "form": "oxen"},
]


@pytest.mark.parametrize(
    "data",
    [
        RECORDS,
        pd.DataFrame([*RECORDS, {"tags": "N;PL", "lemma": "mud"}]),
        pd.DataFrame({"lemma": ["cat", "ox"], "N;PL": ["cats", "oxen"], "N;SG": [None, None]}),
        pd.DataFrame([("cat", "cats", "N;PL"), ("ox", "oxen", "N;PL")]),
        [("cat", "N;PL", "cats"), ("ox", "N;PL", "oxen")],
        [("cat", "cats", {"N", "PL"}), ("ox", "oxen", ["PL", "N"])],
    ],
)
def test_rows_from_python(data):
    assert read_rows(data) == ["cat cats N;PL", "ox oxen N;PL"]


def test_rows_in_no_known_order_are_refused():
    with pytest.raises(DataError, match="lemma, form, tags"):
        as_corpus([("N;PL", "cat", "cats"), ("N;PL", "ox", "oxen")])


words = (
    st.text("abčé'ж ", min_size=2, max_size=8)
    .map(str.strip)
    .filter(lambda word: word[:1].isalpha())
)
notes = st.text('ab ,;"\n\t', max_size=8).map("x{}".format)
tagsets = st.sampled_from(["N;GEN;SG", "N;DAT;PL", "V;PST;1;SG", "ADJ;CMPR"])
tables = st.lists(st.tuples(words, words, tagsets, notes), min_size=1, max_size=12)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(
    tables,
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["\n", "\r\n"]),
    st.none() | st.permutations(range(4)),
)
def test_random_tables_round_trip(save_file, rows, delimiter, quoting, end, order):
    rows = [(lemma, lemma + ending, tags, note) for lemma, ending, tags, note in rows]
    file_rows = [row[:3] for row in rows]
    if order:
        file_rows = [
            [row[index] for index in order] for row in [("lemma", "form", "tags", "note"), *rows]
        ]
    csv.writer(
        text := io.StringIO(), delimiter=delimiter, quoting=quoting, lineterminator=end
    ).writerows(file_rows)
    try:
        assert read_rows(save_file(text.getvalue())) == [" ".join(row[:3]) for row in rows]
    except DataError as error:  # only a note whose lines could all be rows has two readings
        assert "a quotation mark" in str(error)
        assert order and any("\n" in note and delimiter in note for *_, note in rows)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(tables)
def test_random_json_lines_round_trip(save_file, rows):
    lines = (json.dumps({"lemma": row[0], "form": row[1], "tags": row[2]}) for row in rows)
    assert read_rows(save_file("\n".join(lines))) == [" ".join(row[:3]) for row in rows]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(
        st.tuples(words.map(str.title), st.sampled_from(["M", "F", ""])), min_size=1, max_size=9
    ),
    st.sampled_from(",;\t"),
    st.booleans(),
)
def test_random_lists_of_people_round_trip(save_file, people, delimiter, is_headed):
    lines = [delimiter.join(row) for row in [("name", "sex")] * is_headed + people]
    expected = [(name, {"M": MAN, "F": WOMAN, "": ""}[sex]) for name, sex in people]
    assert read_people(save_file("\n".join(lines))) == expected
