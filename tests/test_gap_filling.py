"""Merging MorphyNet, UniMorph and a treebank, on small files in their shapes."""

import pytest

import segmorph
from segmorph.cli import main
from segmorph.core.tags import format_tags
from segmorph.corpus import as_corpus, language_corpus
from segmorph.corpus.public import gap_filling
from segmorph.reports.fitting import NO_TREEBANK_NOTE

VERBS = ["walk", "talk", "jump", "look", "play", "work", "call", "help", "turn", "want", "open"]
PLURAL_PRESENT = "Mood=Ind|Number=Plur|Person=3|Tense=Pres|VerbForm=Fin"
FIRST_PRESENT = "Mood=Ind|Number=Sing|Person=1|Tense=Pres|VerbForm=Fin"
SINGULAR_PAST = "Mood=Ind|Number=Sing|Person=3|Tense=Past|VerbForm=Fin"
PLURAL_PAST = "Mood=Ind|Number=Plur|Person=3|Tense=Past|VerbForm=Fin"

MORPHYNET = [
    *(f"{verb}\t{verb}\tV;NFIN;IMP+SBJV\t-" for verb in [*VERBS, "go", "learn", "burn"]),
    *(f"{verb}\t{verb}s\tV|PRS;3;SG\t{verb}|s" for verb in VERBS),
    *(f"{verb}\t{verb}ed\tV|PST\t{verb}|ed" for verb in VERBS),
    *(
        f"{verb}\t{verb}{end}\tV|PST\t{verb}|ed"
        for verb in ("learn", "burn")
        for end in ("t", "ed")
    ),
]
UNIMORPH = [
    *(f"{verb}\t{verb}s\tV;3;SG;PRS;IND" for verb in VERBS),
    "go\tgoes\tV;3;SG;PRS;IND",
    "walk\twelks\tV;3;SG;PRS;IND",
    "walk\thas walked\tV;3;SG;PRF",
]
TOKENS = [  # lemma, form, features, count
    *((verb, verb, features, 1) for verb in VERBS for features in (PLURAL_PRESENT, FIRST_PRESENT)),
    *((verb, verb, "VerbForm=Inf", 1) for verb in VERBS),
    *((verb, f"{verb}ed", tags, 2) for verb in VERBS for tags in (SINGULAR_PAST, PLURAL_PAST)),
    ("be", "be", "VerbForm=Inf", 30),
    ("be", "are", PLURAL_PRESENT, 50),
    ("be", "am", FIRST_PRESENT, 10),
    ("be", "was", SINGULAR_PAST, 40),
    ("be", "were", PLURAL_PAST, 20),
    ("go", "went", SINGULAR_PAST, 5),
    ("go", "wnet", SINGULAR_PAST, 1),
    ("see", "swa", SINGULAR_PAST, 1),
    ("talk", "takled", SINGULAR_PAST, 1),
    ("learn", "learned", SINGULAR_PAST, 2),
]


@pytest.fixture
def data_directory(tmp_path, monkeypatch):
    sentences = (
        f"1\t{form}\t{lemma}\tVERB\t_\t{features}\t0\troot\t_\t_\n"
        for lemma, form, features, count in TOKENS
        for _ in range(count)
    )
    files = {
        "morphynet/eng/eng.inflectional.v1.tsv": MORPHYNET,
        "unimorph/eng/eng": UNIMORPH,
        "ud/en_ewt-ud-train.conllu": sentences,
    }
    for name, lines in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    monkeypatch.setenv("SEGMORPH_DATA", str(tmp_path))
    monkeypatch.setenv("SEGMORPH_OFFLINE", "1")
    return tmp_path


def get_forms(corpus, lemma, tags):
    return [r.form for r in corpus.examples if r.lemma == lemma and format_tags(r.tags) == tags]


def test_later_sources_fill_gaps_and_counts_exclude_typos(data_directory):
    corpus = language_corpus("eng")
    assert get_forms(corpus, "go", "V;PRS;3;SG") == ["goes"]
    assert get_forms(corpus, "walk", "V;PRS;3;SG") == ["walks"]
    assert get_forms(corpus, "go", "V;PST") == ["went"]
    assert get_forms(corpus, "talk", "V;PST") == ["talked"]
    assert get_forms(corpus, "see", "V;PST") == []
    assert [note.skipped for note in corpus.sources] == [
        {},
        {gap_filling.UNKNOWN_EDIT: 1, gap_filling.UNMAPPED_TAGS: 1},
        {gap_filling.RARE_FORM: 3},
    ]


def test_counts_order_the_variants_of_words_that_the_treebank_lacks(data_directory):
    corpus = language_corpus("eng")
    assert get_forms(corpus, "learn", "V;PST") == ["learned", "learnt"]
    assert get_forms(corpus, "burn", "V;PST") == ["burned", "burnt"]


def test_irregular_word_splits_a_cell_for_itself_only(data_directory):
    segmorph.fit(language_corpus("eng"), system="affix").save(data_directory / "model")
    model = segmorph.load(data_directory / "model")
    expected = {
        f"VERB {FIRST_PRESENT}": ["am", "kick"],
        f"VERB {PLURAL_PRESENT}": ["are", "kick"],
        f"VERB {SINGULAR_PAST}": ["was", "kicked"],
        f"VERB {PLURAL_PAST}": ["were", "kicked"],
        "VERB Mood=Ind|Number=Plur|Person=1|Tense=Past|VerbForm=Fin": ["were", "kicked"],
        "VERB VerbForm=Inf": ["be", "kick"],
        "V;PRS;1;SG": ["am", "kick"],
        "V;PST": ["was", "kicked"],
    }
    actual = {tags: [model.inflect(verb, tags) for verb in ("be", "kick")] for tags in expected}
    assert actual == expected
    assert len(model.paradigm("kick", "V")) == 3
    assert model.analyze("were")[0].lemma == "be"


def test_bare_form_that_text_prefers_is_added_to_all_like_words():
    stems = [f"Wort{letter}g" for letter in "abcdefghijklmnopqrstuvw"]
    endings = {"N;NOM;SG": "", "N;DAT;SG": "e"}
    rows = [(stem, stem + end, tags) for stem in stems for tags, end in endings.items()]
    rows += [(f"Haus{stem}", f"Haus{stem}", tags) for stem in stems for tags in endings]
    tokens = [(lemma, lemma, "N;DAT;SG") for lemma, _, _ in rows if lemma != stems[0]]
    corpus = gap_filling.fill_gaps(as_corpus(rows), [], as_corpus(tokens))
    assert get_forms(corpus, stems[0], "N;DAT;SG") == [stems[0], stems[0] + "e"]


def test_treebank_statistics_count_tokens(data_directory):
    statistics = language_corpus("eng").treebank
    assert statistics.lemma_counts["be", "V"] == 150
    assert statistics.cell_counts.total() == sum(count for *_, count in TOKENS)


def test_named_source_is_read_alone(data_directory):
    corpus = language_corpus("eng", ["morphynet"])
    assert (len(corpus.examples), corpus.treebank) == (len(MORPHYNET), None)


@pytest.mark.parametrize("has_treebank", [True, False])
def test_summary_notes_a_missing_treebank(data_directory, capsys, has_treebank):
    if not has_treebank:
        (data_directory / "ud" / "en_ewt-ud-train.conllu").unlink()
    with pytest.raises(SystemExit, match="0"):
        main(["fit", "--lang", "eng", "--system", "copy", "--model", str(data_directory / "model")])
    assert (NO_TREEBANK_NOTE in capsys.readouterr().out) is not has_treebank
