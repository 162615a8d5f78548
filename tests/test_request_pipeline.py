"""Seeded properties of the request pipeline, and the structure that it must keep."""

import gc
import inspect
import random
import unicodedata
import weakref
from graphlib import TopologicalSorter

import grimp
import pytest

import segmorph
from segmorph import DataError, Request, SegmorphError

SYLLABLES = ["blo", "mě", "sta", "kři", "vů", "ne", "pře", "šu", "dra", "lí", "mega", "za"]
ENDINGS = [
    *("", "k", "a", "e", "y", "o", "í", "ý", "ost", "ec", "ice", "ová", "ův", "i", "um"),
    *("ovat", "it", "nout", "ati", "dělat", "brat", "stůl"),
]
TEXTS = [
    *("pes", "nůžky", "Petr", "petr", "Praha", "Nike", "ČVUT", "software", "batohy", "Přítel"),
    *("já", "ona", "Ten", "dva", "dobrý", "jít", "učit se", "být odeslán", "Москва", "x", "3D"),
    *("Jan Novák", "Eva a Petr", "Karlovy Vary", "zelený čaj", "pět minut", "Alza.cz a.s."),
]
UNUSUAL_TEXTS = ["X", "A.B", "ti", "-", "5", "a\\1ti", "(", "ß", "İ", "😀", "a\nb", "e", "ne se"]
DERIVED_TAGS = ["NEG", "SPRL", "CMPR", "PSS", "DU", "FORM", "SALUTATION", "PERSON"]
HINTS = ["", "", "FEM", "MASC;ANIM", "MASC;INAN", "NEUT", "PERSON", "PLACE", "BRAND"]
INVALID_VALUES = [
    *(None, 5, 1.5, float("nan"), True, b"pes", "", " ", "\ud800", "x" * 5000, object(), "("),
    *([], [None], ["x"], [("pes",)], [("pes", None)], [(None, "GEN")], {"x": 1}, {1: None}, {5}),
    *([Request("pes", "GEN", 5)], [Request("pes", "GEN", "", "x")], Request(None, None)),
]
VALID_ARGUMENTS = {
    **dict.fromkeys(["lemma", "form", "text", "words"], "pes"),
    **dict.fromkeys(["lemmas", "forms"], ("pes",)),
    **dict.fromkeys(["pairs", "requests"], (Request("pes", "GEN"),)),
    "request": Request("pes", "GEN"),
    "tags": "GEN",
    "number": 2,
    "template": "{0:GEN}",
    "values": {"0": "pes"},
}


@pytest.fixture(scope="module")
def ces():
    return segmorph.load("ces")


def generate_texts(seed, count):
    rng = random.Random(seed)
    words = ["".join([*rng.choices(SYLLABLES, k=2), rng.choice(ENDINGS)]) for _ in range(count)]
    recased = [rng.choice([str, str, str, str.title, str.upper])(word) for word in words]
    return [(text, rng.choice(HINTS)) for text in [*recased, *TEXTS]]


def test_inflect_answer_and_paradigm_agree(ces):
    for text, hints in generate_texts(seed=1, count=50):
        paradigm = ces.paradigm(text, hints)
        cells = random.Random(text).sample(sorted(paradigm), min(len(paradigm), 8))
        requests = [Request(text, cell, hints) for cell in cells]
        expected = [paradigm[cell] for cell in cells]
        assert ces.inflect_many(requests) == expected, (text, hints, cells)
        assert [answer.form for answer in ces.answer(requests, top=3)] == expected, (text, hints)
        hinted = ces.using(hints={text: hints})
        assert hinted.inflect(text, cells[0]) == expected[0], (text, hints)


def test_any_text_and_tags_get_an_answer_or_an_error(ces):
    rng, tags = random.Random(4), [*ces.list_tags(), *DERIVED_TAGS * 4]
    texts = [text for text, _ in generate_texts(seed=4, count=30)] + UNUSUAL_TEXTS * 2
    requests = [
        Request(rng.choice(texts), rng.sample(tags, rng.randint(1, 3)), rng.choice(HINTS))
        for _ in range(150)
    ]
    requests += [Request(text, tag) for text in UNUSUAL_TEXTS for tag in ("PSS", "NEG", "VOC")]
    for request, answer in zip(requests, ces.answer(requests, top=2, explain=True), strict=True):
        assert answer.error or 0 <= answer.probability <= 1, request
        assert answer.error or ces.inflect_many([request]) == [answer.form], request


def test_paradigms_of_a_batch_equal_those_of_single_lemmas(ces):
    texts = [text for text, _ in generate_texts(seed=2, count=40)]
    assert ces.paradigms(texts, "N") == [ces.paradigm(text, "N") for text in texts]


@pytest.mark.parametrize("tags", ["VOC", "DAT;SG", "SALUTATION"])
def test_token_cache_gives_what_each_whole_name_does(ces, tags):
    first_names = ["Petr", "Jiří", "Hugo", "Eva", "Nikola", "Miroslav", " Jan", "Xaverin"]
    surnames = ["Novák", "Nováková", "Blorpek", "Smith", "Boss", "Jan Novák", "Novák ", "s.r.o."]
    names = [f"{first_name} {surname}" for first_name in first_names for surname in surnames]
    expected = ces.inflect_many((name, [tags]) for name in names)  # a list of tags is not cached
    requests = [Request(name, tags) for name in names]
    assert ces.inflect_many(requests[::3]) == expected[::3]
    assert ces.inflect_many(requests) == ces.inflect_many(requests) == expected
    assert [answer.form for answer in ces.answer(requests)] == expected
    assert ces.using(hints={"Petr Smith": "F"}).inflect_many([("Petr Smith", tags)]) == [
        ces.inflect("Petr Smith", f"FEM;{tags}")
    ]


def test_decomposed_input_gives_the_same_result(ces):
    calls = [
        lambda text, hints: ces.inflect(text, f"N;DAT;{hints}"),
        lambda text, hints: ces.answer([Request(text, "SALUTATION", hints)], explain=True),
        lambda text, hints: ces.inflect("blorp", "DAT;SG", known={"N;NOM;SG": text}),
        lambda text, hints: ces.using(hints={text: hints}).format("{0:VOC}", text),
        lambda text, hints: ces.using(corrections=[(text, text, "N;INS;SG")]).paradigm(text, "N"),
        lambda text, hints: (ces.knows(text), ces.features(text, hints), ces.count(5, text)),
        lambda text, hints: (ces.analyze(text), ces.lemmatize_phrase(text, hints)),
    ]
    for text, hints in generate_texts(seed=3, count=20):
        if (decomposed := unicodedata.normalize("NFD", text)) != text:
            for call in calls:
                assert call(decomposed, hints) == call(text, hints), (text, hints)


@pytest.mark.parametrize(
    "name",
    [
        name
        for name, _ in inspect.getmembers(segmorph.Inflector, inspect.isfunction)
        if not name.startswith("_")
    ],
)
def test_invalid_argument_raises_only_documented_errors(ces, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    method = getattr(ces, name)
    parameters = [
        parameter
        for parameter in inspect.signature(method).parameters.values()
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    ]
    for invalid in parameters:
        for value in INVALID_VALUES:
            arguments = {
                parameter.name: value if parameter is invalid else VALID_ARGUMENTS[parameter.name]
                for parameter in parameters
                if parameter is invalid or parameter.default is parameter.empty
            }
            positional = [arguments.pop("template")] if "template" in arguments else []
            try:
                method(*positional, **arguments)
            except SegmorphError:
                pass
            except TypeError as error:
                assert invalid.name in str(error), (invalid.name, value)


@pytest.mark.parametrize("value", [None, 5, b"ces", ["ces"], "", "a\0b", "x" * 5000])
def test_load_raises_only_documented_errors(value):
    with pytest.raises((SegmorphError, TypeError), match="model"):
        segmorph.load(value)


def test_answer_isolates_a_malformed_request(ces):
    answers = ces.answer([("pes",), Request("pes", "GEN", known=["x"]), ("pes", "GEN")])
    assert [answer.form for answer in answers] == [None, None, "psa"]
    assert "pair" in answers[0].error and "known" in answers[1].error


def test_salutation_is_accepted_wherever_tags_are(ces):
    [answer] = ces.answer([Request("Jan Novák", "SALUTATION")])
    assert answer.form == "pane Nováku" and 0.5 < answer.probability <= 1
    assert ces.inflect("Saša Smith", "fem;salutation") == "paní Smith"
    assert ces.paradigm("Eva Malá", "SALUTATION") == {"SALUTATION": "paní Malá"}


def test_language_without_a_phrase_grammar_refuses_phrase_calls():
    model = segmorph.fit([("cat", "cats", "N;PL"), ("cat", "cat", "N;VOC")], system="affix")
    for call in (
        lambda: model.lemmatize_phrase("black cats"),
        lambda: model.reinflect_phrase("black cats", "VOC"),
        lambda: model.derive_feminine("actor"),
        lambda: model.inflect("John Smith", "SALUTATION", lenient=True),
    ):
        with pytest.raises(DataError, match=r"phrase grammar|SALUTATION"):
            call()


def test_deleting_an_inflector_frees_its_model_without_the_collector():
    gc.disable()
    try:
        ces = segmorph.load("ces").using(hints={"Smith": "F"})
        ces.inflect_many([("Jan Novák", "VOC"), ("lingebra", "GEN;PL"), ("dobrý", "SPRL")])
        ces.analyze("lingebrami"), ces.paradigm("pes"), ces.format("{0} {0:NOM zpráva}", 5)
        runtime = ces._pipeline.runtime
        owners = {
            "model": runtime.model,
            "memory": runtime.model.lexicon,
            "schema": runtime.model.schema,
            "system": ces.system,
            "analyzer": runtime.analyzer.loaded,
            "parser": runtime.parser,
            "pipeline": ces._pipeline,
        }
        references = {name: weakref.ref(owner) for name, owner in owners.items()}
        del ces, runtime, owners
        assert [name for name, reference in references.items() if reference()] == []
    finally:
        gc.enable()


def test_request_path_has_no_import_cycle():
    graph = grimp.build_graph("segmorph", cache_dir=None)
    packages = ("segmorph.core", "segmorph.inflector", "segmorph.czech")
    imports = {
        module: graph.find_modules_directly_imported_by(module)
        for module in graph.modules
        if module.startswith(packages)
    }
    assert len([*TopologicalSorter(imports).static_order()]) >= len(imports) > 50


def test_calls_leave_the_garbage_collector_enabled(ces):
    states = []

    def observe(items):
        for item in items:
            states.append(gc.isenabled())
            yield item

    ces.inflect_many(observe([("pes", "GEN")]))
    ces.answer(observe([Request("pes", "GEN")]))
    ces.paradigms(observe(["pes"]))
    ces.analyze_many(observe(["psa"]))
    ces.using(corrections=observe([("pes", "psa", "N;GEN;SG")]))
    segmorph.fit(observe([("cat", "cats", "N;PL")]), system="affix")
    assert states == [True] * 6


def test_using_hints_shares_the_runtime_and_leaves_the_original_unchanged(ces):
    hinted = ces.using(hints={"Saša Smith": "F"})
    assert hinted._pipeline.renderer is ces._pipeline.renderer
    assert hinted.inflect("Saša Smith", "DAT") == "Saše Smith"
    assert ces.inflect("Saša Smith", "MASC;DAT") == "Sašovi Smithovi"


def test_correction_does_not_leak_into_another_inflector(ces):
    assert ces.inflect("Jan Novák", "VOC") == "Jane Nováku"
    corrected = ces.using(corrections=[("Novák", "Nováče", "N;VOC;SG")])
    assert corrected.inflect("Jan Novák", "VOC") == "Jane Nováče"
    assert ces.inflect("Jan Novák", "VOC") == "Jane Nováku"
