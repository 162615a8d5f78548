"""Wiktionary's markup in files of MorphyNet's format."""

import pytest

from segmorph.core.segments import format_segments
from segmorph.corpus import read_corpus

VALID_LEMMAS = ["cat", "dog", "hen", "cow", "pig", "rat", "bee", "ant", "owl"]


@pytest.fixture
def read_row(tmp_path):
    def read(row):
        path = tmp_path / "xxx.inflectional.v1.tsv"
        # Columns are detected by majority, so valid rows outnumber the one under test.
        valid_rows = [f"{lemma}\t{lemma}s\tN|PL\t{lemma}|s" for lemma in VALID_LEMMAS]
        path.write_text("\r\n".join([*valid_rows, row, ""]), encoding="utf-8")
        corpus = read_corpus(path, published=True)
        return corpus.examples[len(VALID_LEMMAS) :], corpus.sources[0].skipped

    return read


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("klein\t{{{1}}}en\tADJ|DAT;PL\tklein|en", "punctuation"),
        ("nést\t{{Příznaky\tV;IND;PRS;1;SG\t-", "punctuation"),
        ("pán\tpáni&lt;ref name\tN|NOM;PL\tpán|i", "punctuation"),
        ("malý\tmalým]\tADJ|DAT;PL\tmalý|ým", "punctuation"),
        ("jarní\tjarní#čeština\tADJ|NOM;PL\tjarní|!", "punctuation"),
        ("Brno\t*Brna\tN|NOM;PL\tBrno|a", "punctuation"),
        ("llover\t—, —\tV;IMP;1;PL\t-", "punctuation"),
        ("новый\t(по)нове\u0301е\tADJ|CMPR\tновый|ее", "punctuation"),
        ("comer\tno comamos3\tV;NEG;IMP;1;PL\t-", "footnote"),
        ("comer\tAudio\tV|NFIN\tcomer|-", "label"),
        ("comer\tfile\tV|NFIN\tcomer|-", "label"),
        ("bil\tLua error: not enough memory\tN|PL\tbil|ar", "label"),
        ("falir\t-Normally defective:falir\tV;NFIN\t-", "label"),
        ("soudce\tsoudci or soudcové\tN|NOM;PL\tsoudce|i", "label"),
        ("b/w\tb\tN;PL\t-", "/ in the lemma"),
    ],
)
def test_markup_rows_are_skipped_with_a_reason(read_row, row, reason):
    examples, skipped = read_row(row)
    assert examples == []
    assert [reason in text for text in skipped] == [True]


@pytest.mark.parametrize(
    "row",
    [
        "filer\tfile\tV|IND;PRS;1;SG\tfiler|e",
        "date\tdated\tV|PST\tdate|ed",
        "tv\ttv:n\tN|SG;DEF\ttv|n",
        "raaka\traa’an\tADJ|GEN;SG\traaka|n",
        "km.\tkm.-ek\tN|PL\tkm.|ek",
        "mp3\tmp3s\tN|PL\tmp3|s",
        "comer\tno comas\tV;NEG;IMP;2;SG\t-",
        "lu1\tlu42\tV|PST\tlu1|42",
        "рука\u0301\tруки\u0301\tN|GEN;SG\tрука\u0301|и",
        "ẹja\tẹ\u0301ja\tN;PL\t-",
    ],
)
def test_spelling_is_not_markup(read_row, row):
    examples, skipped = read_row(row)
    assert ([example.form for example in examples], skipped) == ([row.split("\t")[1]], {})


def test_quotation_split_across_columns_is_skipped(read_row):
    examples, skipped = read_row('"slowly\t slowly"\tcomparable\t-')
    assert (examples, sum(skipped.values())) == ([], 1)


def test_stress_mark_is_removed_if_the_lemma_has_none(read_row):
    [example], _ = read_row("умный\tумне\u0301е\tADJ|CMPR\tумный|ее")
    assert example.form == "умнее"


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("läsa\tläs\tV;ACT|IMP\tläsa|!", "*|"),
        ("klein\tam kleinsten\tADP+DET ADJ|SPRL\tam klein|sten", "am |*|sten"),
        ("glad\tgladaste\tADJ;SPRL;DEF\tmest glad|aste", "mest |*|aste"),
        ("jättää\tjätettävä\tV;PRS|V.PTCP;PASS\tjätä|ttävä", "*|ttävä"),
        ("-istua\t-istuitte\tV;IND|PST|2;PL\t-istu|i|tte", "*|i|tte"),
    ],
)
def test_stem_and_affixes_are_identified(read_row, row, expected):
    [example], _ = read_row(row)
    assert format_segments(example.segments) == expected
