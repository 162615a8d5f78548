"""The form index, the affix table, `lemmatize_words`, and the options of `segmorph analyze`."""

import json
from itertools import product

import pytest
from cli_runner import run_cli, write_file

import segmorph
from segmorph import DataError
from segmorph.core.alignment import find_edit
from segmorph.core.examples import Segment, Segmentation
from segmorph.core.tags import parse_tags
from segmorph.inflector.analysis.affix_parser import AffixParser, compile_inventory
from segmorph.inflector.analysis.cell_analogy import CellAnalogy
from segmorph.inflector.analysis.cell_weights import build_cell_weights
from segmorph.inflector.analysis.stems import StemFinder

STEMS = ["penda", "soma", "piga", "leta", "fika", "ona", "pika", "cheza"]
SUBJECTS, TENSES = {"ni": "1", "u": "2", "a": "3"}, {"na": "PRS", "li": "PST", "ta": "FUT"}
PREFIXED_ROWS = [
    (stem, subject + tense + stem, f"V;{TENSES[tense]};{SUBJECTS[subject]}")
    for stem, subject, tense in product(STEMS, SUBJECTS, TENSES)
]


@pytest.fixture(scope="module")
def ces():
    return segmorph.load("ces")


def test_lemmatize_words_keeps_order_and_non_words(ces):
    tokens = ["botami", "nechci", "2027", "", " Prahou ", "lingebrami", "kockami", "botami", "ČSSZ"]
    expected = ["bota", "chtít", "2027", "", "Praha", "lingebra", "kočka", "bota", "ČSSZ"]
    assert ces.lemmatize_words(iter(tokens)) == ces.lemmatize_words(tokens) == expected


@pytest.mark.parametrize("tokens", [[None], [3], [["a"]], ["a" * 201], ["\ud800"]])
def test_lemmatize_words_refuses_invalid_tokens(ces, tokens):
    with pytest.raises(DataError):
        ces.lemmatize_words(tokens)


def test_lemma_has_the_largest_summed_probability(ces):
    forms = ["ženu", "stát", "tři", "Novákové", "doručením", "nejdražšími", "blorpovi", "Hradci"]
    for lemma, analyses in zip(ces.lemmatize_words(forms), ces.analyze_many(forms), strict=True):
        totals = {a.lemma: sum(b.probability for b in analyses if b[0] == a[0]) for a in analyses}
        assert lemma == max(totals, key=totals.get)


@pytest.mark.parametrize(
    ("form", "lemma"),
    [("Bartasovou", "Bartasová"), ("Novákové", "Nováková"), ("není", "být"), ("Pavla", "Pavel")],
)
def test_first_lemma(ces, form, lemma):
    assert ces.analyze(form)[0].lemma == lemma


@pytest.mark.parametrize(("form", "lemma"), [("pracku", "pračka"), ("teto", "tento")])
def test_accented_word_follows_a_rare_exact_match(ces, form, lemma):
    assert lemma in [analysis.lemma for analysis in ces.analyze(form)[1:]]


def test_unknown_stem_is_marked_and_doubted(ces):
    junk, [known] = ces.analyze_many(["xqzwkami", "botami"])
    assert junk
    assert all(analysis.guessed for analysis in junk)
    assert sum(analysis.probability for analysis in junk) == pytest.approx(0.5)
    assert (known.guessed, known.probability, len(known)) == (False, 1, 4)


@pytest.mark.parametrize("lemma", ["iPhone", "Praha", "NATO", "İzmir", "ΟΔΟΣ", "New York", "x"])
def test_index_restores_any_letter_case(lemma):
    model = segmorph.fit([(lemma, lemma + "u", "N;DAT"), ("pes", "psu", "N;DAT")], system="affix")
    assert model.analyze(lemma + "u")[0][::3] == (lemma, True)
    assert model.lemmatize_words([lemma + "u"]) == [lemma]


@pytest.mark.parametrize("step", [1, -1], ids=["prefixes", "suffixes"])
def test_unknown_stem_is_guessed_at_either_edge(step):
    rows = [(lemma[::step], form[::step], tags) for lemma, form, tags in PREFIXED_ROWS]
    model = segmorph.fit(rows, system="affix")
    assert model.analyze("nilitembea"[::step])[0][:2] == ("tembea"[::step], "V;PST;1")


def test_stem_is_found_behind_an_unseen_combination_of_prefixes():
    model = segmorph.fit(PREFIXED_ROWS, system="affix")._model
    assert StemFinder(model, None).find_stems("nilikusoma")[0] == ("soma", "V", "niliku", "")


def test_unseen_cell_is_composed_from_the_segments_around_a_stem():
    def segment(tags, prefixes, suffixes=""):
        sides = ([pair.split("=") for pair in side.split()] for side in (prefixes, suffixes))
        segments = [tuple(Segment(text, parse_tags(t)) for text, t in side) for side in sides]
        return parse_tags(tags), Segmentation(*segments)

    forms = [
        segment("V;1;PST;OBJ(2)", "ni=1 li=PST ku=OBJ(2)"),
        segment("V;2;FUT;PL", "u=2 ta=FUT", "ni=PL"),
    ]
    parser = AffixParser(compile_inventory(forms))
    assert parser.parse_cells("nitaku", "ni", "V") == [parse_tags("V;1;FUT;OBJ(2);PL")]
    assert parser.parse_cells("niuta", "", "V") == parser.parse_cells("xa", "", "V") == []


@pytest.mark.parametrize("step", [1, -1], ids=["prefixes", "suffixes"])
def test_unseen_cell_is_found_by_analogy(step):
    seen = {"nina": "1;PRS", "nili": "1;PST", "una": "2;PRS", "ninaku": "1;PRS;OBJ(2)"}
    analogy = CellAnalogy(
        (parse_tags(f"V;{tags}"), find_edit("soma"[::step], f"{prefix}soma"[::step]))
        for prefix, tags in seen.items()
    )

    def find_cells(prefix, two_steps):
        return analogy.find_cells("penda"[::step], f"{prefix}penda"[::step], two_steps)

    assert find_cells("uli", False) == [parse_tags("V;2;PST")]
    assert find_cells("uliku", False) == find_cells("wata", True) == []
    assert find_cells("uliku", True) == [parse_tags("V;2;PST;OBJ(2)")]


def test_treebank_counts_replace_the_default_cell_weights():
    cells = [*map(parse_tags, ["N;NOM;SG", "N;VOC;SG", "V;PRS;1"])]
    default = [*map(build_cell_weights(None), cells)]
    counted = [*map(build_cell_weights({"N;VOC;SG": 99, "N;NOM;SG": 9}), cells)]
    assert default[0] > default[1]
    assert counted == pytest.approx([0.1, 0.99, default[2]], abs=0.001)


def test_known_only_leaves_an_empty_row():
    output = run_cli("analyze --lang ces xqzwkami nechci --known-only --format jsonl").out
    assert [json.loads(line)["lemma"] for line in output.splitlines()] == [None, "chtít"]


def test_explain_gives_the_segments_of_the_analysed_variant():
    output = run_cli("analyze --lang ces pánu xqzwkami 7 --explain --format jsonl --ud").out
    rows = [*map(json.loads, output.splitlines())]
    variants = [row for row in rows if row["lemma"] == "pán"]
    assert {"".join(segment["text"] for segment in row["segments"]) for row in variants} == {"pánu"}
    assert rows[-2]["guessed"]
    assert "segments" not in rows[-1]


@pytest.mark.parametrize("style", ["tsv", "jsonl", "table"])
def test_glosses_of_a_sheet_are_in_the_output(tmp_path, style):
    sheet = "lemma,gloss,NOM.SG,NOM.PL\nvapur,ferry,vapur,vapurlar\nat,,at,atlar\n"
    segmorph.fit(write_file(tmp_path / "s.csv", sheet), system="affix").save(tmp_path / "m")
    command = f"analyze --model {tmp_path / 'm'} vapurlar atlar --explain --top 1 --format {style}"
    assert "ferry" in run_cli(command).out


def test_capital_selects_the_noun_if_all_nouns_have_one():
    rows = [("Frage", "Fragen", "N;PL"), ("Lampe", "Lampen", "N;PL"), ("fragen", "fragen", "V;PL")]
    assert segmorph.fit(rows, system="affix").lemmatize_words(["Fragen", "fragen"]) == [
        "Frage",
        "fragen",
    ]


@pytest.fixture(scope="module")
def large_model():
    """The plural is -ix, or -ux for one word in 200: too rare to be a probable alternative."""
    lemmas = ["".join(letters) + "t" for letters in product("bdgklmnp", "aeio", "rsvz", repeat=2)]
    rows = [
        row
        for index, lemma in enumerate(lemmas[::7])
        for row in (
            (lemma, lemma, "N;SG"),
            (lemma, lemma + ("ix" if index % 200 else "ux"), "N;PL"),
        )
    ]
    return segmorph.fit(rows, system="retrograde")


def test_unverified_guesses_include_those_that_the_system_would_not_predict(large_model):
    forms = ["fufutix", "fufutux"]
    for analyses in large_model.analyze_many(forms, verify=False):
        assert ("fufut", "N;PL") in [analysis[:2] for analysis in analyses]
        assert all(analysis.guessed for analysis in analyses)
        assert sum(analysis.probability for analysis in analyses) == pytest.approx(0.5)


def test_default_keeps_only_guesses_that_inflect_back(large_model):
    forms = ["fufutix", "fufutux"]
    results = large_model.analyze_many(forms)
    inflected = [
        {large_model.inflect(lemma, tags) for lemma, tags, *_ in analyses} for analyses in results
    ]
    assert inflected == [{"fufutix"}, {"fufutux"}]


def test_batch_does_not_change_unverified_analyses(large_model):
    forms = ["fufutux", "barbart", "7", "Fufutix", "x", "barbartux", "fufutux"]
    expected = [large_model.analyze(form, verify=False) for form in forms]
    assert large_model.analyze_many(forms, verify=False) == expected


def test_no_verify_option_changes_only_guesses():
    command = "analyze --lang ces lingebrami kočkami --format jsonl"
    verified, unverified = (run_cli(command + option).out for option in ("", " --no-verify"))
    assert verified != unverified
    assert json.loads(unverified.splitlines()[0])["lemma"] == "lingebra"
    assert verified.splitlines()[-1] == unverified.splitlines()[-1]
