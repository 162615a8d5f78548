"""Every kind of file, as people save it, and the rows that cannot be read."""

import gzip
import io
import lzma
import re
import unicodedata
import zipfile

import pytest

from segmorph.core.errors import DataError
from segmorph.core.tags import format_tags, parse_tags
from segmorph.corpus import ReadOptions, as_corpus, as_hints, read_cells, read_corpus
from segmorph.corpus.requests import read_requests
from segmorph.corpus.table import open_table

ROWS = [
    ("vážka", "vážky", "N;GEN;SG"),
    ("lemma", "lemmatu", "N;GEN;SG"),
    ("null", "nullům", "N;DAT;PL"),
    ("NA", "NA", "N;DAT;SG"),
    ("007", "007", "N;NOM;SG"),
    ("černý\xa0čaj", "černé čaje", "N;NOM;PL"),
]
HEADER = ("lemma", "form", "tags")


def format_table(rows, delimiter="\t", cell="{}", end="\n"):
    return "".join(delimiter.join(map(cell.format, row)) + end for row in rows)


def make_zip(*contents, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in contents:
            archive.writestr(name, content)
    return buffer.getvalue()


CLEAN = format_table(ROWS)
HEADED = [HEADER, *ROWS]
VARIANTS = {
    "clean": CLEAN,
    "crlf": format_table(ROWS, end="\r\n"),
    "cr": format_table(ROWS, end="\r"),
    "no last line end": CLEAN.rstrip(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": format_table(HEADED, end="\r\n").encode("utf-16"),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    "stray spaces": format_table(HEADED, cell="\xa0 {} \xa0"),
    "blank rows": "\n\n" + format_table(ROWS, end="\n\t\t\n \n"),
    "blank columns": format_table([("", *row, "") for row in ROWS]),
    "reordered header": format_table([row[::-1] for row in [("Lemma", "FORM", " Tags"), *ROWS]]),
    "extra column": format_table([(*row, "note") for row in HEADED]),
    "header in Czech": format_table([("slovo", "tvar", "značky"), *ROWS]),
    "title": "My nouns, 2nd try\n\n" + format_table(HEADED, ","),
    "title and no header": "My nouns\n" + CLEAN,
    "separator line": "sep=;\n" + format_table(HEADED, ";", '"{}"'),
    "code fence": f"```tsv\n{CLEAN}```\n",
    "code fence and header": f"\n```\n{format_table(HEADED, ',')}```",
    "commas": format_table(ROWS, ","),
    "semicolons": format_table(ROWS, ";", '"{}"'),
    "quoted tabs": format_table(ROWS, cell='"{}"'),
    "spaces around quotes": format_table(HEADED, " , ", '"{}"'),
    "lower-case tags": format_table([(lemma, form, tags.lower()) for lemma, form, tags in ROWS]),
    "form last": format_table([(lemma, tags, form) for lemma, form, tags in ROWS]),
    "gzip": gzip.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zip": make_zip(("words.tsv", CLEAN), ("__MACOSX/._words.tsv", "x")),
}


@pytest.fixture
def save_file(tmp_path):
    def save_file(content):
        path = tmp_path / "words.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save_file


def read_rows(path, **options):
    examples = read_corpus(path, options=ReadOptions(**options)).examples
    return [(lemma, form, format_tags(tags)) for lemma, form, tags, *_ in examples]


def list_requests(path, **options):
    read_options = ReadOptions(**options)
    return [
        row[:3]
        for row in read_requests(open_table(path, read_options), read_options)
        if not row.is_gap
    ]


@pytest.mark.parametrize("variant", VARIANTS)
def test_saved_variant_reads_as_the_clean_file(save_file, variant):
    path = save_file(VARIANTS[variant])
    assert read_rows(path) == ROWS
    assert [cell.forms for cell in read_cells(path)] == [(form,) for _, form, _ in ROWS]
    requests = [
        (unicodedata.normalize("NFC", lemma), tags.upper())
        for lemma, [tags], _ in list_requests(path)
    ]
    assert requests == [(lemma, tags) for lemma, _, tags in ROWS]


def test_legacy_code_page_needs_the_encoding_option(save_file):
    path = save_file(("ox\toxen\tN;PL\n" + CLEAN).encode("cp1250"))
    with pytest.raises(DataError, match=r"line 2: .*--encoding"):
        read_rows(path)
    assert read_rows(path, encoding="cp1250")[1:] == ROWS


@pytest.mark.parametrize("first", ["lemma\tlemmas\tN;PL", "tag\ttags\tN;PL", "form\tforms\tN;PL"])
def test_lemma_that_is_a_heading_word_is_data(save_file, first):
    assert read_rows(save_file(f"{first}\nox\toxen\tN;PL\n"))[0] == tuple(first.split("\t"))


def test_lines_duplicates_and_missing_forms(save_file):
    text = "ox\toxen\tN;PL\n\nox\toxen\tN;PL\nmud\t?\tN;PL\ngo\t-\tV;PST\nbe\t\tV;PST\n"
    corpus = read_corpus(save_file(text))
    assert [(row.form, row.line) for row in corpus.examples] == [
        ("oxen", 1),
        ("oxen", 3),
        (None, 4),
    ]
    assert corpus.sources[0] == ("words.txt", "", 3, {"missing form": 2})
    assert [cell.forms for cell in read_cells(save_file(text))][2:] == [(None,), ("-",), ("",)]


def test_slash_delimits_variants_only_if_requested(save_file):
    path = save_file("ox\toxen/oxes\tN;PL\n")
    assert [form for _, form, _ in read_rows(path)] == ["oxen/oxes"]
    assert [form for _, form, _ in read_rows(path, variant_separator="/")] == ["oxen", "oxes"]


@pytest.mark.parametrize("delimiter", ";,\t")
def test_czech_tables(save_file, delimiter):
    table = [
        "lemma",
        "lemma",
        "lemmatu",
        "lemmatu/lemmati",
        "lemma",
        "lemma",
        "lemmatu",
        "lemmatem",
    ]
    path = save_file(format_table([table + ["?"] * 7], delimiter))
    rows = read_rows(path)
    assert rows[2:4] == [("lemma", "lemmatu", "N;DAT;SG"), ("lemma", "lemmati", "N;DAT;SG")]
    assert rows[-1] == ("lemma", None, "N;INS;PL")
    assert (len(rows), len(read_cells(path)), len(list_requests(path)[0][1])) == (15, 14, 14)


CZECH = [
    "žena žena ženy ženě ženu ženo ženě ženou ženy žen ženám ženy ženy ženách ženami",
    "šaty ? ? ? ? ? ? ? šaty šatů šatům šaty šaty šatech šaty/šatama",
    "listí listí listí listí listí listí listí listím ? ? ? ? ? ? ?",
]


@pytest.mark.parametrize("order", [range(14, -1, -1), [*range(1, 15), 0]])
def test_a_czech_table_with_its_lemmas_last_needs_a_header(save_file, order):
    table = [line.split() for line in CZECH]
    expected = sorted(read_rows(save_file(format_table(table, ";"))), key=str)
    header = ["lemma", *(f"{number}{case}" for number in "SP" for case in range(1, 8))]
    reordered = [[row[index] for index in order] for row in [header, *table]]
    with pytest.raises(DataError, match=r"lemmas seem to come last.*add a header"):
        read_rows(save_file(format_table(reordered[1:], ";")))
    assert sorted(read_rows(save_file(format_table(reordered, ";"))), key=str) == expected


@pytest.mark.parametrize("row", [*CZECH, "žena" + " x" * 14, "žena" + " žena" * 14])
def test_irregular_czech_table_is_not_detected_as_reordered(save_file, row):
    assert {cell.lemma for cell in read_cells(save_file(format_table([row.split()], ";")))} == {
        row.split()[0]
    }


@pytest.mark.parametrize("columns", [("form", "lemma", "tags"), ("form", "tags", "lemma")])
def test_forms_before_lemmas_need_the_columns_named(save_file, columns):
    rows = [
        (stem, stem + ending, tags)
        for stem in ("kedi", "ev", "deniz", "el", "diş")
        for ending, tags in (("ler", "N;NOM;PL"), ("in", "N;GEN;SG"))
    ]
    path = save_file(format_table([row[HEADER.index(name)] for name in columns] for row in rows))
    with pytest.raises(DataError, match=r"forms seem to come before its lemmas.*--columns"):
        read_rows(path)
    assert read_rows(path, columns=columns) == rows


@pytest.mark.parametrize("form", ["?", "a", "stem" * 20])
def test_constant_prediction_is_not_detected_as_a_lemma(save_file, form):
    lemmas = [f"stem{letter}" for letter in "abcdefghijkl"]
    cells = read_cells(save_file(format_table((lemma, form, "N;PL") for lemma in lemmas)))
    assert [cell.lemma for cell in cells] == lemmas


@pytest.mark.parametrize(
    "text",
    [
        "id,slovo,N;GEN;SG,N;GEN;PL,gender\n1,vážka,vážky,vážek,fem.\n",
        ",,N;GEN;SG,N;GEN;PL,gender\n,vážka,vážky,vážek,F\n",
        "gender,N;GEN;SG,N;GEN;PL,slovo\nF,vážky,vážek,vážka\n",
    ],
)
def test_a_wide_sheets_lemmas_are_found_without_their_heading(save_file, text):
    expected = [("vážka", "vážky", "N;FEM;GEN;SG"), ("vážka", "vážek", "N;FEM;GEN;PL")]
    assert read_rows(save_file(text)) == expected


def test_wide_sheet_with_custom_tags(save_file, caplog):
    path = save_file(
        "Lemma,one.near,many.near,English,gloss\ntalo,talon,taloja|talot,by,x\nkuu,,kuut,moon,y"
    )
    assert read_rows(path, tag_separator=".", variant_separator="|") == [
        ("talo", "talon", "NEAR;ONE"),
        ("talo", "taloja", "MANY;NEAR"),
        ("talo", "talot", "MANY;NEAR"),
        ("kuu", "kuut", "MANY;NEAR"),
    ]
    assert "'English'" in caplog.text


def test_a_wide_sheet_with_gender_and_no_lemma_heading(save_file):
    path = save_file("slovo\tN;GEN;SG\tN;GEN;PL\tgender\nvážka\tvážky\tvážek\tF\n")
    assert read_rows(path) == [
        ("vážka", "vážky", "N;FEM;GEN;SG"),
        ("vážka", "vážek", "N;FEM;GEN;PL"),
    ]


def test_columns_option_resolves_ambiguity(save_file):
    path = save_file("1\tmany\tox\toxen\n")
    with pytest.raises(DataError, match="--columns"):
        read_rows(path)
    assert read_rows(path, columns=("-", "tags", "lemma", "form")) == [("ox", "oxen", "MANY")]
    with pytest.raises(DataError, match="must name lemma"):
        ReadOptions(columns=("word", "tags"))


VALID_ROWS = "ox\toxen\tN;PL\n" * 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (VALID_ROWS + "cat\tcats\n", "words.txt, line 3: the row has 2 fields where 3"),
        (VALID_ROWS + "cat\tcats\tN;PL\tx\n", "line 3: the row has 4 fields where 3"),
        (VALID_ROWS + "\tcats\tN;PL\n", "line 3: the row has no lemma"),
        (VALID_ROWS + "cat\tcats\t \n", "line 3: the row has no tags"),
        (VALID_ROWS + "cat\tcats\tN;NOM(PL\n", "line 3: a bracket is not closed"),
        (VALID_ROWS + f"cat\t{'s' * 201}\tN;PL\n", "line 3: a form may have 200 characters"),
        (VALID_ROWS + f"a\tb\t{';'.join(map(str, range(65)))}\n", "line 3: a row may have 64 tags"),
        (gzip.compress((VALID_ROWS + "a" * 10**7).encode()), "line 3: a line may have 100000"),
        ('lemma,form,tags\nox,"oxen,N;PL\ncat,cats,N;PL\n', "line 2: a quotation mark is not"),
        ("lemma;form;tags\nox;oxen;N;PL\n", "line 2: the row has 4 fields where 3 are expected; q"),
        ("lemma,form,form,tags\nox,oxen,oxes,N;PL\n", "two columns are headed 'form'"),
        ("ox oxen N;PL\ncat cats N;PL\n", "delimited by spaces"),
        ("ox\tN;PL\n", "no column of forms"),
        ("N;PL\toxen\tox\n", "cannot tell"),
        (
            format_table([["a"] * 15] * 2 + [["a"] * 14], ";"),
            "line 3: the row has 14 fields where 15",
        ),
        (VALID_ROWS.encode("utf-16-le"), "--encoding"),
        (gzip.compress(VALID_ROWS.encode())[:-9], "damaged or incomplete"),
        (make_zip(("a", VALID_ROWS), ("b", VALID_ROWS)), "holds 2 files"),
        (make_zip(("a", VALID_ROWS), method=zipfile.ZIP_BZIP2), "unsupported compression method"),
        (f"```\n\n{VALID_ROWS}cat\tcats\n```", "line 5: the row has 2 fields"),
        ("gender,N;GEN;SG,N;GEN;PL\nF,vážky,vážek\n", "no column is headed 'lemma'"),
        (make_zip(("[Content_Types].xml", "")), "save its table as CSV"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_invalid_file_error_names_the_cause(save_file, content, message):
    with pytest.raises(DataError, match=re.escape(message)):
        read_corpus(save_file(content))


def test_malformed_rows_of_published_data_are_counted(save_file):
    corpus = read_corpus(save_file(VALID_ROWS + "cat\n" + VALID_ROWS), published=True)
    assert corpus.sources[0][2:] == (4, {"malformed row": 1})


@pytest.mark.parametrize(
    ("row", "prefixes", "suffixes"),
    [
        ("loup\tlouves\tN|FEM|PL\tloup|e|s", [], [("e", "FEM"), ("s", "PL")]),
        ("loup\tloups\t|N;PL\tloup|s", [], [("s", "N;PL")]),
        ("loup\tlouves\tN;FEM;PL\tloup|e|s", [], [("e", ""), ("s", "")]),
        ("se taire\ttues\tV;FEM;PL\ttu|es", [], [("es", "")]),
        ("růže\trůží\tN;SG|INST;FEM;\trůže|í", [], [("í", "FEM;INS")]),
        ("anlegen\tangelegt\tV;V.PTCP\tan-|ge-|leg|-t", [("an", ""), ("ge", "")], [("t", "")]),
        ("anlegen\tlegt an\tV|3;SG ADP\tleg|-t an", [], [("t", "3;SG"), (" an", "ADP")]),
        ("anlegen\tleg an\tV;IMP ADP\tleg an", [], [(" an", "ADP")]),
        ("kék\tlegkékebb\t-|ADJ;SG|SPRL\tleg|kék|ebb", [("leg", "")], [("ebb", "SPRL")]),
    ],
)
def test_morphynet_segments(save_file, row, prefixes, suffixes):
    [_, example] = read_corpus(save_file(f"a\ta\tN\t-\n{row}")).examples
    sides = [[(text, format_tags(tags)) for text, tags in side] for side in example.segments]
    assert sides == [prefixes, suffixes]
    assert "-" not in example.tags


def test_morphynet_markup_is_skipped(save_file):
    rows = [
        '"ox\t"oxen\tN|PL\t"ox|en',
        "go\twent\tV;PST\t-",
        "C#\tC#s\tN|PL\tC#|s",
        "mud\tuncountable\tN;PL\t-",
        "kék#Adjective\tkékek\tADJ|PL\tkék|ek",
        "růže\trůží,\tN|GEN;PL\trůže|í",
        "růže\t''růží''\tN|GEN;PL\trůže|í",
    ]
    corpus = read_corpus(save_file("\r\n".join(rows)))
    assert [row.form for row in corpus.examples] == ['"oxen', "went", "C#s"]
    assert corpus.examples[1].segments is None
    assert sorted(corpus.sources[0].skipped.values()) == [1, 1, 2]


def test_requests_are_read_lazily(save_file):
    path = save_file(b"ox\tN;PL\n" * 50_000 + b"\xff")
    rows = read_requests(open_table(path, ReadOptions()), ReadOptions())
    assert next(rows)[:2] == ("ox", ("N;PL",))
    with pytest.raises(DataError, match="line 50001"):
        list(rows)


def test_a_list_of_lemmas(save_file):
    lemmas = ["Jan Novák", "NA", "Novák, Jan", "Karel IV", "lemma x"]
    assert list_requests(save_file("\n".join(lemmas))) == [(lemma, (), "") for lemma in lemmas]


def test_a_customer_list(save_file):
    path = save_file("Name;Sex;city\nJan;M;Brno\nEva;žena;Zlín\nSaša;?;Aš\nVrba;fem;Aš\n")
    hints = [hint for _, _, hint in list_requests(path, lemma_column="name", hint_column="SEX")]
    assert hints == ["MASC;ANIM", "FEM", "", "fem"]
    with pytest.raises(DataError, match=r"'gender'.*'Name', 'Sex', 'city'"):
        list_requests(path, lemma_column="name", hint_column="gender")


@pytest.mark.parametrize(
    "text", ["pán\tMASC;ANIM\nvážka\tfem\n", "Lemma,Gender\r\npán,male\r\nvážka,Ž\r\nkdo,\r\n"]
)
def test_hints(save_file, text):
    assert as_hints(save_file(text)) == {"pán": parse_tags("MASC;ANIM"), "vážka": parse_tags("FEM")}


def test_hints_may_not_disagree(save_file):
    with pytest.raises(DataError, match="line 2: 'pán' already has the hint MASC"):
        as_hints(save_file("pán\tMASC\npán\tFEM\n"))


def test_python_rows_are_checked_like_a_file(save_file):
    corpus = as_corpus(
        iter([(" va\u0301z\u030cka", None, parse_tags("N;GEN;PL")), ("a", "-", "N")])
    )
    assert [row[:3] for row in corpus.examples] == [("vážka", None, parse_tags("N;GEN;PL"))]
    assert as_corpus(corpus) is corpus
    assert as_corpus(corpus.examples).examples == corpus.examples
    assert len(as_corpus([save_file(CLEAN), str(save_file(CLEAN))]).examples) == 2 * len(ROWS)
    with pytest.raises(DataError, match="row 2 must be"):
        as_corpus([ROWS[0], ("ox", "N;PL")])


def test_every_public_file_is_recognised(data):
    expected = {"sigmorphon2022/*.test": (None, 1), "sigmorphon2023/*": (2, 1)}
    expected |= dict.fromkeys(["sigmorphon2022/*.[dg]*", "*/*.train", "morphynet/*/*"], (1, 2))
    for pattern, columns in expected.items():
        for path in data.glob(pattern):
            table = open_table(path, ReadOptions())
            assert (table.layout.form, table.layout.tags) == columns, path
            assert (table.header, table.titles) == (None, ()), path


CUSTOM_TAG_ROWS = [
    (stem, stem + ending, tags)
    for stem in ("kedi", "ev", "deniz", "el", "diş", "köy")
    for ending, tags in (("ler", "plural"), ("de", "place"))
]


@pytest.mark.parametrize("order", [(0, 1, 2), (0, 2, 1)])
def test_lowercase_custom_tags_need_no_header(tmp_path, order):
    path = tmp_path / "words.tsv"
    path.write_text(
        format_table([row[index] for index in order] for row in CUSTOM_TAG_ROWS), encoding="utf-8"
    )
    assert [row[:3] for row in read_corpus(path).examples] == [
        (lemma, form, parse_tags(tags)) for lemma, form, tags in CUSTOM_TAG_ROWS
    ]


def test_header_above_custom_tags_is_not_data(tmp_path):
    path = tmp_path / "words.csv"
    path.write_text(
        format_table([("Word", "Form", "Gloss"), *CUSTOM_TAG_ROWS], ","), encoding="utf-8"
    )
    assert len(read_corpus(path).examples) == len(CUSTOM_TAG_ROWS)
