"""Word lists as evidence, analysis, and Universal Dependencies."""

import json

import pytest
from toy_language import CELLS, example, lemmas

import segmorph
from segmorph import DataError, Request, TagError
from segmorph.cli import main
from segmorph.core.tags import format_tags
from segmorph.core.wordlist import WordList
from segmorph.corpus.wordfreq_lists import load_wordfreq_list
from segmorph.corpus.wordlists import load_word_list
from segmorph.evaluation import evaluate


@pytest.fixture(scope="module")
def ces():
    return segmorph.load("ces")


@pytest.mark.parametrize(
    ("text", "levels"),
    [
        ("Cat\nox\n", {"cat": 1, "ox": 1}),
        ("cat\t200\nox 2\n", {"cat": 3, "ox": 1}),
        ("  200 cat\n2,ox\n", {"cat": 3, "ox": 1}),
        ("\ufeffThe ox, " + "the cat; " * 9 + "the cat.", {"the": 2.04, "cat": 2, "ox": 1}),
    ],
)
def test_kinds_of_list(tmp_path, text, levels):
    (tmp_path / "words").write_text(text, encoding="utf-8")
    assert load_word_list(tmp_path / "words").log_frequencies == levels


def test_a_hunspell_dictionary_is_expanded(tmp_path):
    (tmp_path / "x.dic").write_text("2\nfly/SU\nox\n")
    with pytest.raises(DataError, match=r"x\.aff"):
        load_word_list(tmp_path / "x.dic")
    (tmp_path / "x.aff").write_text(
        "SFX S Y 2\nSFX S y ies y\nSFX S 0 s [^y]\nPFX U Y 1\nPFX U 0 un .\n"
    )
    assert set(load_word_list(tmp_path / "x.dic").log_frequencies) == {
        "fly",
        "flies",
        "unfly",
        "unflies",
        "ox",
    }


@pytest.mark.parametrize(
    ("lemma", "words", "tags", "form"),
    [
        ("blorp", "blorp blorpa blorpovi blorpové blorpech", "GEN;SG", "blorpa"),
        ("blorp", "blorp blorpu blorpem blorpy blorpech", "GEN;SG", "blorpu"),
        ("šmudlek", "šmudlek šmudleku šmudlekem šmudleky šmudleků", "DAT;PL", "šmudlekům"),
    ],
)
def test_a_list_chooses_the_class_and_the_stem(ces, lemma, words, tags, form):
    assert ces.using(words=words.split()).inflect(lemma, tags) == form


def test_the_explanation_says_when_the_list_decided(ces):
    listed = ces.using(words=["blorp", "blorpa", "blorpovi", "blorpové"])
    answers = listed.answer([Request("blorp", "GEN;SG"), Request("blorp", "INS;SG")], explain=True)
    assert [result.explanation.stage for result in answers] == ["class + word list", "class"]


def test_a_word_that_the_list_lacks_loses_nothing(ces):
    requests = [
        Request(word + "ek", tags) for word in lemmas(30, 9) for tags in ("GEN;SG", "NOM;PL")
    ]
    assert ces.using(words=["jiné"]).answer(requests, top=3) == ces.using(words=None).answer(
        requests, top=3
    )


def test_a_known_word_does_not_wait_for_the_list(ces):
    unread = WordList(lambda: pytest.fail("the list was read"))
    assert ces.using(words=unread).inflect_many([("pes", "GEN"), ("Praha", "LOC")]) == [
        "psa",
        "Praze",
    ]


@pytest.fixture(scope="module")
def agglutinative():
    rows = [
        example(lemma, cell)
        for index, lemma in enumerate(lemmas(60, 1))
        for cell in CELLS[index % 5 :: 5]
    ]
    words = [example(lemma, cell).form for lemma in lemmas(90, 1) for cell in CELLS[::2]]
    return segmorph.fit(rows, words=words, settings={"effort": 0.4})


def test_a_list_given_to_fit_is_stored(agglutinative, tmp_path):
    agglutinative.save(tmp_path / "m")
    listed = example(lemmas(90, 1)[-1], CELLS[2])
    assert segmorph.load(tmp_path / "m")._model.words.get_log_frequency(listed.form) > 0


def test_unseen_words_of_an_agglutinative_language_are_analysed(agglutinative):
    gold = [example(lemma, cell) for lemma in lemmas(90, 1)[-4:] for cell in CELLS[7::9]]
    all_analyses = agglutinative.analyze_many(row.form for row in gold)
    pairs = zip(gold, all_analyses, strict=True)
    assert sum(
        (row.lemma, format_tags(row.tags)) in [result[:2] for result in analyses]
        for row, analyses in pairs
    ) >= 0.9 * len(gold)


@pytest.mark.parametrize(
    ("form", "lemma", "tags", "attested"),
    [
        ("botami", "bota", "N;FEM;INS;PL", True),
        ("Knihami", "kniha", "N;FEM;INS;PL", True),
        ("PRAHOU", "Praha", "N;FEM;INS;SG", True),
        ("nechci", "chtít", "V;IND;PRS;IPFV;1;SG;NEG", False),
        ("není", "být", "V;IND;PRS;IPFV;3;SG;NEG", False),
        ("nejlépe", "dobře", "ADV;SPRL", False),
        ("mnou", "já", "PRO;INS", True),
        ("lingebrami", "lingebra", "N;FEM;INS;PL", False),
        ("kockami", "kočka", "N;FEM;INS;PL", False),
    ],
)
def test_the_first_reading(ces, form, lemma, tags, attested):
    first = ces.analyze(form)[0]
    assert (first.lemma, first.tags, first.attested) == (lemma, tags, attested)


def test_unknown_verb_gets_both_aspects(ces):
    """Its spelling doesn't settle the aspect: zbudovat is perfective, and zbožňovat is not."""
    assert {analysis[:2] for analysis in ces.analyze("zblorpujeme")[:2]} == {
        ("zblorpovat", "V;IND;PRS;PFV;1;PL"),
        ("zblorpovat", "V;IND;PRS;IPFV;1;PL"),
    }


@pytest.mark.parametrize(
    "form",
    [
        "ženu",
        "je",
        "stát",
        "nejdražšími",
        "doručením",
        "odeslána",
        "Nováka",
        "blorpovi",
        "lingeber",
    ],
)
def test_every_reading_inflects_back(ces, form):
    readings = ces.analyze(form)
    total = sum(reading.probability for reading in readings)
    assert 0.49 < total < 0.9 if readings[0].guessed else total == pytest.approx(1, abs=0.1)
    for answer in ces.answer([Request(result.lemma, result.tags) for result in readings], top=4):
        assert form.lower() in [
            result.form.lower() for result in answer.alternatives if result.form
        ]


def test_what_is_no_word_has_no_reading(ces):
    assert ces.analyze_many(["", "2027", "–"]) == [[], [], []]


def test_all_forms_of_a_word(ces):
    assert {"bota", "bot", "botám"} < set(ces.forms("botami"))
    assert {"dobrý", "lepšími", "nejlepší"} < set(ces.forms("dobrého"))
    assert {"pánovi", "pánu"} < set(ces.forms("pánem"))


class Morph:
    """As spaCy's `MorphAnalysis`, which iterates over its features."""

    def __iter__(self):
        return iter(["Case=Dat", "Gender=Masc", "Number=Plur"])


@pytest.mark.parametrize(
    ("lemma", "tags", "form"),
    [
        ("pes", "Case=Dat|Number=Plur", "psům"),
        ("pes", Morph(), "psům"),
        ("pes", {"Case": "Dat", "Number": "Plur", "Polarity": "Pos"}, "psům"),
        ("dobrý", "ADJ Case=Ins|Degree=Sup|Gender=Fem|Number=Sing", "nejlepší"),
        ("ten", "DET Case=Gen|Gender=Masc,Neut|Number=Sing|PronType=Dem", "toho"),
        ("můj", "DET Case=Gen|Number=Plur|Number[psor]=Plur|Person=1|Poss=Yes", "našich"),
        ("já", "PRON Case=Dat|Number=Sing|Person=1|Variant=Short", "mi"),
        ("on", "PRON Case=Dat|Gender=Masc,Neut|Number=Sing|PrepCase=Pre", "němu"),
        ("být", "AUX Mood=Cnd|Number=Plur|Person=1|VerbForm=Fin", "bychom"),
        (
            "jít",
            "VERB Gender=Masc|Number=Sing|Polarity=Neg|Tense=Past|VerbForm=Part|Voice=Act",
            "nešel",
        ),
        ("dělaný", "ADJ Gender=Neut|Number=Sing|Variant=Short|VerbForm=Part|Voice=Pass", "děláno"),
    ],
)
def test_ud_features_in_czech(ces, lemma, tags, form):
    assert ces.inflect(lemma, tags) == form


CONLLU = """# text = Evlerde
1\tEvlerde\tev\tNOUN\t_\tCase=Loc|Number=Plur\t0\troot\t_\t_
2-3\tele\t_\t_\t_\t_\t_\t_\t_\t_
2\tele\tel\tNOUN\t_\tCase=Dat|Number=Sing\t1\tobl\t_\t_
3\t.\t.\tPUNCT\t_\t_\t1\tpunct\t_\t_
"""


@pytest.mark.parametrize("tags", ["N;LOC;PL", "NOUN Case=Loc|Number=Plur|Person=3"])
@pytest.mark.parametrize("scheme", ["UD", "UniMorph"])
def test_either_scheme_serves_whichever_was_fitted(tmp_path, scheme, tags):
    (path := tmp_path / "t.conllu").write_text(CONLLU)
    rows = [("ev", "evlerde", "N;LOC;PL"), ("el", "ele", "N;DAT;SG")]
    model = segmorph.fit(path if scheme == "UD" else rows, system="affix")
    assert model.inflect("diş", tags) == "dişlerde"
    assert evaluate(path, model=model).form_accuracy == 100
    with pytest.raises(TagError, match="ABL"):
        model.inflect("diş", "Case=Abl")


@pytest.mark.parametrize(
    ("text", "forms"), [("Šli, botami!", ["Šli", "botami"]), (CONLLU, ["Evlerde", "ele", "."])]
)
def test_the_command_reads_text_and_treebanks(tmp_path, capsys, text, forms):
    (path := tmp_path / "in").write_text(text, encoding="utf-8")
    with pytest.raises(SystemExit, match="0"):
        main(
            [
                "analyze",
                "--lang",
                "ces",
                "--input",
                str(path),
                "--top",
                "1",
                "--format",
                "jsonl",
                "--ud",
            ]
        )
    rows = [*map(json.loads, capsys.readouterr().out.splitlines())]
    assert [row["form"] for row in rows] == forms
    assert list(rows[0])[:5] == ["form", "lemma", "tags", "probability", "attested"]
    assert "botami" not in forms or rows[1]["tags"] == "NOUN Case=Ins|Gender=Fem|Number=Plur"


@pytest.mark.parametrize(("language", "code"), [("ces", "cs"), ("hun", "hu")])
def test_the_package_lists_are_read_as_the_package_reads_them(language, code):
    import wordfreq

    words, theirs = load_wordfreq_list(language), wordfreq.get_frequency_dict(code)
    assert words.log_frequencies.keys() == theirs.keys()
    common, rarer = wordfreq.top_n_list(code, 1000)[::999]
    ratio = 10 ** (words.get_log_frequency(common.title()) - words.get_log_frequency(rarer))
    assert ratio == pytest.approx(theirs[common] / theirs[rarer])
