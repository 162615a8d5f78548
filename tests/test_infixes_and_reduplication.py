"""Infixes and reduplicants as segments: induction, encoding, composition and display."""

import itertools
import random

import pytest

import segmorph
from segmorph.composability import study
from segmorph.core.segments import format_segments
from segmorph.core.system import Row, Word
from segmorph.core.tags import parse_tags
from segmorph.core.wordlist import WordList
from segmorph.corpus import read_corpus
from segmorph.method.segment.codec import FormCodec
from segmorph.sheets.cell_transfer import CellTransfer
from segmorph.sheets.sheet import Field

SYLLABLES = ["".join(pair) for pair in itertools.product("bdgkpst", "aio")]
STEMS = [
    first + second + "lrtsd"[index % 5]
    for index, (first, second) in enumerate(
        random.Random(0).sample([*itertools.permutations(SYLLABLES, 2)], 30)
    )
]
CELLS = {
    "V;AGFOC;PFV": lambda stem: f"{stem[0]}um{stem[1:]}",
    "V;AGFOC;IPFV": lambda stem: f"{stem[0]}um{stem[1]}{stem}",
    "V;PFOC;PFV": lambda stem: f"{stem[0]}en{stem[1:]}",
    "V;PFOC;IPFV": lambda stem: f"{stem[0]}en{stem[1]}{stem}",
    "V;CAUS;PFV": lambda stem: f"na{stem}",
    "V;CAUS;IPFV": lambda stem: f"na{stem[:2]}{stem}",
}
ROWS = [(stem, inflect(stem), tags) for stem in STEMS for tags, inflect in CELLS.items()]


def fit_codec(rows):
    return FormCodec.fit([Row(lemma, form, parse_tags(tags)) for lemma, form, tags in rows])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    rows = [row for row in ROWS if row[2] != "V;PFOC;IPFV"]
    path = tmp_path_factory.mktemp("infixes") / "model.segmorph"
    segmorph.fit(rows, settings={"without": "transducer"}).save(path)
    return segmorph.load(path)


@pytest.mark.parametrize(
    ("inflect", "label"),
    [
        (lambda stem: f"{stem[0]}um{stem[1:]}", "<um>"),
        (lambda stem: f"{stem[:2]}rk{stem[2:]}", "<rk>"),
        (lambda stem: f"{stem[:-2]}en{stem[-2:]}", "<en>"),
        (lambda stem: f"mag{stem[:2]}{stem}", "CV~"),
        (lambda stem: f"{stem[:3]}{stem}", "CVC~"),
        (lambda stem: f"{stem[0]}e{stem}", "Ce~"),
        (lambda stem: f"{stem}{stem[-2:]}", "~VC"),
    ],
)
def test_induced_operation_applies_to_unseen_letters(inflect, label):
    codec = fit_codec([(stem, inflect(stem), "V;PST") for stem in STEMS])
    assert [*codec.operations.labels.values()] == [label]
    encoded = codec.encode_form(STEMS[0], inflect(STEMS[0]))
    assert codec.decode_form("wofaz", encoded.replace(STEMS[0], "wofaz")) == inflect("wofaz")


@pytest.mark.parametrize(
    "inflect",
    [
        lambda stem: f"ta{stem}",  # equals the first syllable of some stems
        lambda stem: f"{stem}{stem[-1]}ed",  # gemination
        lambda stem: f"{stem}{stem[-2]}n",  # vowel harmony
    ],
)
def test_ordinary_affix_is_not_an_operation(inflect):
    assert fit_codec([(stem, inflect(stem), "V;PST") for stem in STEMS]).is_identity


def test_encoding_keeps_a_stem_that_resembles_an_operation():
    codec = fit_codec(ROWS)
    for lemma, form, expected in [
        ("tumal", "tumal", "tumal"),
        ("tumal", "tumumal", "<um>tumal"),
        ("babal", "nabababal", "naCV~babal"),
        ("abol", "umaabol", "<um>CV~abol"),
        ("sopal", "ipenagsopal", "i<en>pagsopal"),
    ]:
        encoded = codec.encode_form(lemma, form)
        assert encoded.translate(codec.operations.labels) == expected
        assert codec.decode_form(lemma, encoded) == form
    assert codec.encode_form("nabol", "nanabol", parse_tags("V;CAUS;PFV")) == "nanabol"


def test_unseen_cell_is_composed_from_an_infix_and_a_copy(model):
    [answer] = model.answer([segmorph.Request("wokal", "V;PFOC;IPFV")], explain=True)
    assert answer.form == "wenowokal"
    assert [text for text, _ in answer.explanation.segments] == ["<en>", "wo~", "wokal"]
    assert answer.explanation.changes == ()


def test_paradigm_and_stored_form_are_decoded(model):
    paradigm = model.paradigm("wokal")
    assert {*paradigm.values()} >= {"wumokal", "wumowokal", "wenokal", "nawokal", "nawowokal"}
    [answer] = model.answer([segmorph.Request(STEMS[0], "V;CAUS;IPFV")], explain=True)
    segments = [text for text, _ in answer.explanation.segments]
    assert segments == ["na", f"{STEMS[0][:2]}~", STEMS[0]]


@pytest.mark.parametrize(
    ("form", "tags"),
    [("wumowokal", "V;AGFOC;IPFV"), ("wenokal", "V;PFOC;PFV"), ("nawowokal", "V;CAUS;IPFV")],
)
def test_analysis_undoes_operations_on_an_unknown_stem(model, form, tags):
    best = model.analyze(form)[0]
    assert (best.lemma, parse_tags(best.tags), best.guessed) == ("wokal", parse_tags(tags), True)


def test_word_list_is_queried_with_decoded_forms():
    codec = fit_codec(ROWS)
    words = codec.wrap_word_list(WordList.from_counts({"wumokal": 1}))
    encoded = codec.encode_form("wokal", "wumokal")
    assert words.get_log_frequency(encoded) == 1
    assert words.get_log_frequencies([encoded, "wokal"]).tolist() == [1, 0]


def test_composability_counts_a_copy_as_one_segment():
    result = study(ROWS)
    [allomorph] = result.allomorphs[parse_tags("V;AGFOC;IPFV")]
    assert (allomorph.segments, result.gluing.concatenation) == ("<um>|CV~|*", 100)


def test_leipzig_marks_give_operations_from_one_row(tmp_path):
    path = tmp_path / "forms.csv"
    path.write_text("lemma,form,tags\nsulat,s<um>u~sulat,V;IPFV\nbasa,nag-basa,V;PST\n")
    rows = [Row(*row[:3], segments=row.segments) for row in read_corpus(path).examples]
    codec = FormCodec.fit(rows)
    encoded = codec.encode_rows(rows)[0]
    assert format_segments(encoded.segments).translate(codec.operations.labels) == "<um>|CV~|*"
    assert codec.decode_form("basa", encoded.form.replace("sulat", "basa")) == "bumabasa"


def make_transfer(paradigms):
    """Return the cell transfer of {lemma: {tags: form}}."""
    return CellTransfer(
        [
            Field(Word(lemma), parse_tags(tags), form, "", 0, 0)
            for lemma, forms in paradigms.items()
            for tags, form in forms.items()
        ]
    )


def test_transfer_keeps_an_unseen_prefix_and_changes_an_inner_vowel():
    def inflect(stem, prefix):
        raised = stem[:-2] + stem[-2].replace("o", "u") + stem[-1]
        copy = f"{prefix}{stem[:2]}{stem}"
        return {"V;PFV": prefix + stem, "V;IPFV": copy, "V;IMP": f"{raised}in"}

    paradigms = {stem: inflect(stem, ("nag", "ma")[index % 2]) for index, stem in enumerate(STEMS)}
    transfer = make_transfer(paradigms | {"wokoz": {"V;IPFV": "pangwowokoz"}})
    for tags, expected in ("V;PFV", "pangwokoz"), ("V;IMP", "wokuzin"):
        probabilities = transfer.predict_forms(Word("wokoz"), parse_tags(tags))
        assert max(probabilities, key=probabilities.get) == expected


def test_agreement_favours_the_class_of_a_recorded_prefix():
    paradigms = {
        stem: {"V;PFV": past + stem, "V;FUT": future + stem}
        for stem, (past, future) in zip(STEMS, itertools.cycle([("nag", "mag"), ("ki", "su")]))
    }
    transfer = make_transfer(paradigms | {"wokal": {"V;PFV": "nagwokal"}})
    word, cell = Word("wokal"), parse_tags("V;FUT")
    assert transfer.is_prefixing
    assert transfer.score_agreement(word, cell, "magwokal") > 1.5
    assert transfer.score_agreement(word, cell, "suwokal") < 0.2
