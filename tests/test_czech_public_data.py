"""Merging MorphyNet with the starter lexicon, on small files in MorphyNet's shapes."""

import pytest

import segmorph
from segmorph.core.tags import format_tags, parse_tags
from segmorph.corpus import language_corpus
from segmorph.corpus.public import lexicon_merge
from segmorph.czech import Czech
from segmorph.czech.starter import LexiconEntry, expand_entry

STARTER_LINES = [
    ("dítě", "N;NEUT", "dítě"),
    ("Karel", "N;MASC;ANIM", "student mobile-e"),
    ("anděl", "N;MASC;ANIM", "student"),
    ("obal", "N;MASC;INAN", "motor"),
    ("kanál", "N;MASC;INAN", "motor"),
    ("pedál", "N;MASC;INAN", "motor"),
    ("suflé", "N;NEUT", "indeclinable"),
    ("Praha", "N;FEM", "žena singular"),
    ("kalhoty", "N;FEM", "kalhoty"),
    ("mladý", "ADJ", "mladý"),
    ("dělat", "V;IPFV", "dělat"),
    ("udělat", "V;PFV", "dělat"),
]
STARTER_ROWS = [
    row
    for lemma, kind, pattern_spec in STARTER_LINES
    for row in expand_entry(LexiconEntry(lemma, parse_tags(kind), pattern_spec, "test", 1))
]
NOUN_TAGS = ["N;SG|GEN", "N;SG|DAT", "N;SG|ACC", "N;SG|INST", "N|NOM;PL", "N|GEN;PL"]


def make_noun_rows(lemma, gender, forms):
    pairs = zip(NOUN_TAGS, forms.split(), strict=True)
    return [
        (lemma, variant, f"{tags};{gender}") for tags, cell in pairs for variant in cell.split("/")
    ]


@pytest.fixture
def merge(tmp_path, monkeypatch):
    """Return a function that merges rows, written as MorphyNet's file, with a small starter."""
    monkeypatch.setenv("SEGMORPH_DATA", str(tmp_path))
    monkeypatch.setattr(Czech, "load_starter_rows", lambda _: list(STARTER_ROWS))
    path = tmp_path / "morphynet" / "ces" / "ces.inflectional.v1.tsv"
    path.parent.mkdir(parents=True)

    def merge_rows(rows):
        lines = (f"{lemma}\t{form}\t{tags}\t{lemma}|x\n" for lemma, form, tags in rows)
        path.write_text("".join(lines), encoding="utf-8")
        corpus = language_corpus("ces", ["starter", "morphynet"])
        assert corpus.examples[: len(STARTER_ROWS)] == STARTER_ROWS
        return corpus

    return merge_rows


def get_added_rows(corpus):
    return [(row.form, format_tags(row.tags)) for row in corpus.examples[len(STARTER_ROWS) :]]


def test_starter_entries_and_their_gaps_never_change(merge):
    corpus = merge(
        [
            ("dítě", "dítěte", "N;SG|GEN;IPFV"),
            ("dítě", "dítětí", "N|GEN;PL;NEUT"),
            ("Karel", "Karla", "N;SG|GEN;FEM"),
            ("Karel", "Karela", "N;SG|GEN;FEM"),
            ("Praha", "Prahy", "N|NOM;PL;FEM"),
            ("kalhoty", "kalhotě", "N;SG|DAT;FEM"),
        ]
    )
    assert get_added_rows(corpus) == []
    assert corpus.sources[1][2:] == (2, {lexicon_merge.OTHER_FORM: 2, lexicon_merge.EMPTY_CELL: 2})


@pytest.mark.parametrize("label", ["MASC;ANIM", "FEM", "MASC;INAN", "IPFV", ""])
def test_gender_of_a_new_word_comes_from_its_forms(merge, label):
    forms = "brumbála brumbálu/brumbálovi brumbála brumbálem brumbáli brumbálů"
    corpus = merge(make_noun_rows("brumbál", label, forms))
    assert get_added_rows(corpus)[:4] == [
        ("brumbál", "N;MASC;ANIM;NOM;SG"),
        ("brumbála", "N;MASC;ANIM;GEN;SG"),
        ("brumbálovi", "N;MASC;ANIM;DAT;SG"),
        ("brumbálu", "N;MASC;ANIM;DAT;SG"),
    ]
    assert corpus.sources[1][2:] == (7, {})


def test_two_tables_of_one_lemma_become_homographs(merge):
    animate = make_noun_rows("krul", "FEM", "krula krulovi krula krulem kruli krulů")
    inanimate = make_noun_rows("krul", "FEM", "krulu krulu krul krulem kruly krulů")
    rows = get_added_rows(merge(animate + inanimate))
    assert {row for row in rows if "GEN;SG" in row[1]} == {
        ("krula", "N;MASC;ANIM;GEN;SG"),
        ("krulu", "N;MASC;INAN;GEN;SG"),
    }


@pytest.mark.parametrize(
    ("lemma", "forms", "reason", "count"),
    [
        ("krul", "krulu krulu krul krulllem kruly krulů", lexicon_merge.UNKNOWN_FORM, 1),
        ("krul", "trulu trulu trul trulem truly trulů", lexicon_merge.UNKNOWN_PATTERN, 6),
        (
            "Karlovi",
            "Karlova Karlovu Karlova Karlovým Karlovi Karlových",
            lexicon_merge.INFLECTED_LEMMA,
            6,
        ),
        ("Obal", "Obala Obalovi Obala Obalem Obali Obalů", lexicon_merge.INFLECTED_LEMMA, 6),
        ("karl", "karla karlovi karla karlem karli karlů", lexicon_merge.SHARED_FORMS, 6),
        ("Al-Tal", "Al-Talu Al-Talu Al-Tal Al-Talem Al-Taly Al-Talů", lexicon_merge.PHRASE, 6),
    ],
)
def test_skipped_rows_have_their_reason(merge, lemma, forms, reason, count):
    corpus = merge(make_noun_rows(lemma, "MASC;INAN", forms))
    assert corpus.sources[1][2:] == (6 - count, {reason: count})


def test_fragment_with_no_ending_is_not_taken_as_indeclinable(merge):
    cells = ("NOM", "ACC", "VOC")
    corpus = merge([("krulovité", "krulovité", f"N;{case};PL;FEM") for case in cells])
    assert corpus.sources[1].skipped == {lexicon_merge.UNKNOWN_PATTERN: 3}


def test_new_names_are_stored_but_not_trained_on(merge):
    corpus = merge(make_noun_rows("Krul", "MASC", "Krula Krulovi Krula Krulem Kruli Krulů"))
    model = segmorph.fit(corpus, system="retrograde", words=None)
    assert model.inflect("Krul", "N;DAT;SG") == "Krulovi"
    starter_model = segmorph.fit(STARTER_ROWS, system="retrograde")
    assert model.inflect("Vrul", "N;DAT;SG") == starter_model.inflect("Vrul", "N;DAT;SG")
    assert model.answer([segmorph.Request("Krul", "N;DAT;SG")])[0].attested


def test_derived_forms_listed_as_lemmas_are_skipped(merge):
    corpus = merge(
        [
            ("nejmladší", "nejmladšího", "ADJ|GEN;NEUT;SG"),
            ("nemladý", "nemladého", "ADJ|GEN;NEUT;SG"),
            ("nedělat", "nedělám", "V;IPFV|IND;PRS;1;SG"),
        ]
    )
    assert corpus.sources[1].skipped == {lexicon_merge.INFLECTED_LEMMA: 3}


def test_plural_only_noun_gets_no_singular(merge):
    forms = {"N;NOM;PL": "galoty", "N|DAT;PL": "galotám", "N|INST;PL": "galotami"}
    corpus = merge([("galoty", form, f"{tags};FEM") for tags, form in forms.items()])
    model = segmorph.fit(corpus, system="copy", lang="ces", words=None)
    assert model.inflect("galoty", "N;GEN;SG") is None
    assert model.inflect("galoty", "DAT") == "galotám"


def test_verb_rows_fill_the_starter_cells(merge):
    forms = {
        "V;IPFV|IND;PRS;1;SG": "vykám",
        "V;IPFV|IMP;PRS|2;PL": "vykejte",
        "V;IPFV|V.PTCP;PST|FEM;SG": "vykala",
        "V;IPFV|V.PTCP;MASC;PASS;SG": "vykán",
        "V;IPFV|V.CVB;PRS|FEM+NEUT;SG": "vykajíc",
    }
    corpus = merge([("vykat", form, tags) for tags, form in forms.items()])
    assert get_added_rows(corpus) == [
        ("vykat", "V;NFIN;IPFV"),
        ("vykám", "V;IND;PRS;IPFV;1;SG"),
        ("vykejte", "V;IMP;IPFV;2;PL"),
        ("vykala", "V.PTCP;IPFV;PRF;ACT;FEM;SG"),
        ("vykala", "V.PTCP;IPFV;PRF;ACT;NEUT;PL"),
        ("vykán", "V.PTCP;IPFV;PASS;MASC;SG"),
        ("vykala", "V;IND;PST;IPFV;FEM;3;SG"),
        ("vykala", "V;IND;PST;IPFV;NEUT;3;PL"),
        ("vykajíc", "V.CVB;PRS;IPFV;FEM;SG"),
        ("vykajíc", "V.CVB;PRS;IPFV;NEUT;SG"),
    ]
    participle = next(row for row in corpus.examples if row.form == "vykala")
    assert [segment.text for segment in participle.segments.suffixes] == ["al", "a"]


@pytest.mark.parametrize(("polarity", "expected"), [("Pos", "lze"), ("Neg", "nelze")])
def test_impersonal_predicate_does_not_depend_on_the_system(polarity, expected):
    rows = [*STARTER_ROWS, *expand_entry(LexiconEntry("lze", parse_tags("ADV"), "dnes", "test", 1))]
    model = segmorph.fit(rows, system="affix", lang="ces", words=None)
    features = f"VERB Mood=Ind|Number=Sing|Person=3|Polarity={polarity}|Tense=Pres"
    (answer,) = model.answer([segmorph.Request("lze", features)])
    assert (answer.form, answer.probability) == (expected, 1.0)
