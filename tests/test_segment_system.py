"""End-to-end tests of the default system, on a synthetic language."""

import random
import subprocess
import sys

import pytest
from toy_language import CELLS, example, lemmas

import segmorph
from segmorph.core.tags import format_tags

TRAINED, UNSEEN = lemmas(150, seed=1)[:120], lemmas(150, seed=1)[120:]
# No training row has the plural and the dative together, so even their order must be inferred.
HELD_OUT_CELLS = [cell for cell in CELLS if {"PL", "DAT"} <= cell or {"PSS2S", "ABL", "SG"} <= cell]
TRAINED_CELLS = [cell for cell in CELLS if cell not in HELD_OUT_CELLS]


@pytest.fixture(scope="module", params=["segmented", "unsegmented"])
def model(request):
    rng = random.Random(0)
    rows = [example(lemma, cell) for lemma in TRAINED for cell in rng.sample(TRAINED_CELLS, 7)]
    if request.param == "unsegmented":
        rows = [row._replace(segments=None) for row in rows]
    return segmorph.fit(rows, settings={"effort": 0.5})


def list_errors(model, cells):
    gold = [example(lemma, cell) for lemma in UNSEEN for cell in cells]
    forms = model.inflect_many((row.lemma, row.tags) for row in gold)
    return [(form, row.form) for form, row in zip(forms, gold, strict=True) if form != row.form]


def test_held_out_tagsets_are_composed(model):
    assert len(list_errors(model, HELD_OUT_CELLS)) <= 0.02 * len(UNSEEN) * len(HELD_OUT_CELLS)


def test_unseen_lemmas_inflect_in_seen_cells(model):
    assert len(list_errors(model, TRAINED_CELLS[::3])) <= 0.02 * len(UNSEEN) * len(
        TRAINED_CELLS[::3]
    )


def test_explanation_shows_the_segments_their_order_and_the_glue(model):
    [answer] = model.answer([segmorph.Request("berik", "N;DAT;PL;PSS1S;DEF")], explain=True)
    assert answer.form == "hoberixzenmige"
    segments = answer.explanation.segments
    assert [text for text, _ in segments] in (
        ["ho", "berik", "zen", "mi", "ge"],
        ["ho", "berik", "xzen", "mi", "ge"],  # induction may count the stem change to the suffix
    )
    assert [format_tags(tags) for _, tags in segments] == ["DEF", "N", "PL", "PSS1S", "DAT"]
    assert [before for before, _ in answer.explanation.changes] == ["k"]


def test_an_answer_does_not_depend_on_the_batch(model):
    requests = [segmorph.Request(lemma, HELD_OUT_CELLS[0]) for lemma in [*UNSEEN[:5], "ta" * 60]]
    single_answers = [model.answer([request])[0] for request in requests]
    for single, batched in zip(single_answers, model.answer(requests), strict=True):
        assert (single.form, single.probability) == (
            batched.form,
            pytest.approx(batched.probability, abs=0.01),
        )


def make_two_declensions(count):
    """Spelling can't tell the declensions apart; gender can."""
    endings = {"MASC": ["", "a", "ovi"], "FEM": ["", "y", "ie"]}
    return [
        (lemma + "r", lemma + "r" + ending, f"N;{case};{gender}")
        for index, lemma in enumerate(lemmas(count, seed=2))
        for gender in ["FEM" if index % 5 < 2 else "MASC"]
        for case, ending in zip(["NOM", "GEN", "DAT"], endings[gender], strict=True)
    ]


@pytest.fixture(scope="module")
def declension_model():
    return segmorph.fit(make_two_declensions(1300), settings={"effort": 0.05})


def test_paradigm_uses_one_class(declension_model):
    for lemma, table in zip(
        UNSEEN, declension_model.paradigms([lemma + "r" for lemma in UNSEEN]), strict=True
    ):
        assert [form.removeprefix(lemma) for form in table.values()] in (
            ["r", "ra", "rovi"],
            ["r", "ry", "rie"],
        )


@pytest.mark.parametrize(
    ("tags", "known", "form"),
    [
        ("N;DAT;MASC", None, "wugrovi"),
        ("N;DAT;FEM", None, "wugrie"),
        ("N;DAT", {"N;GEN": "wugra"}, "wugrovi"),
        ("N;DAT", {"N;GEN": "wugry"}, "wugrie"),
        ("N;DAT", {"N;GEN": "wagery"}, "wagerie"),
        ("N;NOM", {"N;GEN": "wagery"}, "wugr"),
    ],
)
def test_a_hint_or_a_known_form_chooses_the_class(declension_model, tags, known, form):
    assert declension_model.inflect("wugr", tags, known=known) == form


def inflect_and_list_heavy_imports(model, path, lemma, tags):
    model.save(path)
    script = (
        "import sys, segmorph; print(segmorph.load(sys.argv[1]).inflect(*sys.argv[2:]));"
        "print(*{'torch', 'sklearn', 'lightgbm', 'scipy', 'networkx'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, path, lemma, tags]
    return subprocess.check_output(command, text=True).split()


def test_class_model_needs_only_numpy(declension_model, tmp_path):
    assert inflect_and_list_heavy_imports(
        declension_model, tmp_path / "m", "wugr", "N;GEN;FEM"
    ) == ["wugry"]


def test_transducer_and_ranker_need_only_numpy(model, tmp_path):
    printed = inflect_and_list_heavy_imports(model, tmp_path / "m", "tarok", "N;DAT;PL;INDF")
    assert printed == ["taroxzanga"]


def test_paradigms_agree_with_single_answers_in_any_batch(declension_model):
    words = [lemma + "r" for lemma in lemmas(700, seed=3)]
    together = declension_model.paradigms(words)
    for word, table in list(zip(words, together, strict=True))[::7]:
        assert table == {tags: declension_model.inflect(word, tags) for tags in table}


@pytest.mark.parametrize("without", [(), "cascade"])
def test_full_reduplication(without):
    cells = {"N;SG": "{0}", "N;PL": "{0}-{0}", "N;PL;PSS3S": "{0}-{0}nya", "N;SG;PSS1S": "{0}ku"}
    rows = [(word, form.format(word), tags) for word in TRAINED for tags, form in cells.items()]
    model = segmorph.fit(rows, settings={"effort": 0.2, "without": without})
    assert model.paradigm("kapal") == {tags: form.format("kapal") for tags, form in cells.items()}
    [answer] = model.answer([segmorph.Request("kapal", "N;PL;PSS3S")], explain=True)
    assert "".join(text for text, _ in answer.explanation.segments) == "kapal-kapalnya"


def test_classes_from_few_words_defer_to_ranker():
    model = segmorph.fit(make_two_declensions(12), settings={"effort": 0.2})
    [answer] = model.answer([segmorph.Request("wugr", "N;GEN;FEM")])
    assert (answer.form, answer.alternatives[0].stage) == ("wugry", "segments")
    assert model.summary.held_out is None


def test_cascade_ablation_defers_to_ranker():
    model = segmorph.fit(
        make_two_declensions(1300), settings={"effort": 0.03, "without": "cascade"}
    )
    [answer] = model.answer([segmorph.Request("wugr", "N;GEN;FEM")])
    assert (answer.form, answer.alternatives[0].stage) == ("wugry", "segments")


def test_fit_is_deterministic_across_hash_seeds_and_core_counts(tmp_path, monkeypatch):
    rows = [example(lemma, cell) for lemma in TRAINED[:25] for cell in TRAINED_CELLS[::3]]
    data = tmp_path / "rows.tsv"
    data.write_text("".join(f"{r.lemma}\t{r.form}\t{';'.join(r.tags)}\n" for r in rows))
    script = (
        "import os, sys, segmorph\n"
        "if sys.argv[2][-1] == '1' and hasattr(os, 'sched_setaffinity'):\n"
        "    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})\n"
        "segmorph.fit(sys.argv[1], settings={'effort': 0.05}).save(sys.argv[2])"
    )
    for hash_seed in "12":
        monkeypatch.setenv("PYTHONHASHSEED", hash_seed)
        subprocess.check_call([sys.executable, "-c", script, data, tmp_path / hash_seed])
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


@pytest.mark.parametrize("settings", [{"effort": 0}, {"effort": "much"}, {"without": "stems"}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(segmorph.DataError, match=next(iter(settings))):
        segmorph.fit(make_two_declensions(3), settings=settings)


@pytest.mark.parametrize("step", ["composition", "order", "transducer", "ranker"])
def test_ablation_survives_save_and_load(step, tmp_path):
    rows = [example(lemma, cell) for lemma in TRAINED[:25] for cell in TRAINED_CELLS[::3]]
    fitted = segmorph.fit(rows, settings={"effort": 0.3, "without": step})
    fitted.save(tmp_path / "m")
    assert segmorph.load(tmp_path / "m").system.to_state_dict()["without"] == [step]
    assert len(list_errors(segmorph.load(tmp_path / "m"), TRAINED_CELLS[::3])) < len(UNSEEN) * 4
