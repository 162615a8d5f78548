import numpy as np
import pytest
from scipy import stats

import segmorph
from segmorph import DataError
from segmorph.core.tags import parse_tags
from segmorph.evaluation import analysis, evaluate, learning_curve, pool
from segmorph.evaluation.statistics import compute_bootstrap_interval, run_permutation_test

GOLD = [
    ("cow", "cow", "N;SG"),
    ("cow", "cows", "N;PL"),
    ("cow", "kine", "N;PL"),
    ("ox", "ox", "N;SG"),
    ("ox", "oxen", "N;PL"),
    ("Alps", "?", "N;SG"),
    ("Alps", "Alps", "N;PL"),
]
PREDICTED = [
    ("cow", "cow", "N;SG"),
    ("cow", "kine", "N;PL"),
    ("ox", "ox", "N;SG"),
    ("ox", "oxes", "N;PL"),
    ("Alps", "Alp", "N;SG"),
    ("Alps", "Alps", "N;PL"),
]
TRAIN = [
    (lemma, lemma + ending, tags)
    for lemma in ("cat", "dog", "pen")
    for ending, tags in (("", "N;SG"), ("s", "N;PL"))
]


def write_rows(path, rows):
    path.write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")
    return path


def test_variants_are_one_cell_and_absent_forms_are_skipped():
    scores = evaluate(GOLD, predictions=PREDICTED)
    assert (scores.forms, scores.lemmas) == (5, 3)
    assert scores.form_accuracy == 80
    assert scores.paradigm_accuracy == pytest.approx(200 / 3)
    assert [(error.lemma, error.predicted) for error in scores.errors] == [("ox", "oxes")]
    assert "partitions" not in scores.to_json()


def test_order_of_rows_and_tags_and_repeats_dont_matter():
    shuffled = [
        (lemma, form, ";".join(tags.lower().split(";")[::-1])) for lemma, form, tags in PREDICTED
    ]
    assert evaluate(GOLD * 2, predictions=shuffled[::-1] * 2) == evaluate(
        GOLD, predictions=PREDICTED
    )


def test_forms_are_compared_in_nfc_and_in_their_letter_case():
    gold = [("café", "cafés", "N;PL")]
    assert evaluate(gold, predictions=[("cafe\u0301", "cafe\u0301s", "N;PL")]).form_accuracy == 100
    assert evaluate(gold, predictions=[("café", "Cafés", "N;PL")]).form_accuracy == 0


def test_listing_many_predictions_gains_nothing(caplog):
    assert evaluate(GOLD, predictions=[*PREDICTED, ("ox", "oxen", "N;PL")]).form_accuracy == 80
    assert "the first counts" in caplog.text


@pytest.mark.parametrize("answer", ["", "?", "-", "ox" * 500])
def test_an_empty_or_overlong_prediction_is_wrong(tmp_path, answer):
    rows = [(lemma, answer if form == "oxes" else form, tags) for lemma, form, tags in PREDICTED]
    assert evaluate(GOLD, predictions=write_rows(tmp_path / "out.tsv", rows)).form_accuracy == 80


def test_blank_gold_cells_are_counted_and_not_scored(tmp_path, caplog):
    sheet = write_rows(tmp_path / "gold.tsv", [("lemma", "N;SG", "N;PL"), ("ox", "ox", "")])
    assert evaluate(sheet, predictions=PREDICTED[2:4]).forms == 1
    assert "aren't scored: 1 " in caplog.text


def test_a_missing_prediction_is_an_error_unless_the_form_doesnt_exist(tmp_path):
    gold = write_rows(tmp_path / "gold.tsv", GOLD)
    assert evaluate(gold, predictions=PREDICTED[:4] + PREDICTED[5:]).form_accuracy == 80
    with pytest.raises(DataError, match=r"no prediction: 2 \(the first is 'ox' N;PL, on line 5\)"):
        evaluate(gold, predictions=PREDICTED[:3])


def test_a_prediction_that_the_gold_lacks_is_an_error():
    with pytest.raises(DataError, match=r"the gold lacks: 1 .*'hen'"):
        evaluate(GOLD, predictions=[*PREDICTED, ("hen", "hens", "N;PL")])


@pytest.mark.parametrize(
    ("gold", "arguments", "message"),
    [
        (GOLD, {}, "either a model or predictions"),
        (GOLD, {"predictions": PREDICTED, "hints": {"ox": "MASC"}}, "hints guide a model"),
        (GOLD, {"predictions": []}, "don't line up"),
        ([("Alps", "?", "N;SG")], {"predictions": PREDICTED}, "no forms to score"),
    ],
)
def test_what_cannot_be_scored_is_refused(gold, arguments, message):
    with pytest.raises(DataError, match=message):
        evaluate(gold, **arguments)


def test_partitions_are_named_for_what_training_saw():
    train = [("eat", "eating", "V;PRG"), ("run", "ran", "V;PST")]
    gold = [("eat", "ate", "V;PST"), ("run", "run", "V;NFIN"), ("go", "went", "V;PST")]
    predicted = [("eat", "ate", "V;PST"), ("run", "run", "V;NFIN"), ("go", "goed", "V;PST")]
    assert evaluate(gold, predictions=predicted, train=train).to_json()["partitions"] == {
        "both": {"accuracy": 100, "count": 1},
        "lemma": {"accuracy": 100, "count": 1},
        "features": {"accuracy": 0, "count": 1},
        "neither": {"accuracy": None, "count": 0},
    }


def test_a_model_guesses_at_unknown_tags_and_new_words_give_no_warning(caplog):
    model = segmorph.fit(TRAIN, system="retrograde")
    scores = evaluate([("hen", "hens", "N;PL;WILD"), ("ox", "oxen", "N;PL")], model=model)
    guessed, plain = (outcome.predicted for outcome in scores.outcomes)
    assert guessed.startswith("hen") and plain == "oxs"
    assert not caplog.text


def test_scoring_on_training_data_gives_a_warning(caplog):
    gold = [*GOLD, TRAIN[1]]
    by_model = evaluate(gold, model=segmorph.fit(TRAIN, system="copy"))
    by_file = evaluate(gold, predictions=gold, train=TRAIN)
    assert by_model.trained_on == by_file.trained_on == 1
    assert caplog.text.count("1 of the 6 gold cells were in the training data") == 2


def test_pooling_weighs_items_and_keeps_homographs_apart():
    other = [("ox", "oxar", "N;PL")]
    pooled = pool([evaluate(GOLD, predictions=PREDICTED), evaluate(other, predictions=other)])
    assert pooled.form_accuracy == pytest.approx(500 / 6)
    assert (pooled.lemmas, pooled.paradigm_accuracy) == (4, 75)


def test_scores_on_different_gold_cannot_be_paired():
    with pytest.raises(DataError, match="different gold"):
        evaluate(GOLD, predictions=GOLD).p_values(evaluate(TRAIN, predictions=TRAIN))


def test_the_interval_agrees_with_scipy_resampling_lemmas():
    random = np.random.default_rng(1)
    scored = random.integers(1, 15, 200)
    right = np.where(random.random(200) < 0.7, scored, scored // 2)
    expected = stats.bootstrap(
        (right, scored),
        lambda right, scored, axis: 100 * right.sum(axis) / scored.sum(axis),
        paired=True,
        method="percentile",
        rng=random,
    ).confidence_interval
    assert compute_bootstrap_interval(zip(right, scored, strict=True)) == pytest.approx(
        expected, abs=0.25
    )


@pytest.mark.parametrize("leads", [[6, 6, 1, -2, 0, 3, 14, -1, 2, 6], [1, -1, 2, -3], [-1] * 8])
def test_the_permutation_test_agrees_with_scipys_exact_one(leads):
    exact = stats.permutation_test((leads,), np.sum, permutation_type="samples").pvalue
    assert run_permutation_test(leads) == pytest.approx(exact, rel=0.15, abs=0.003)


def test_error_analysis():
    predicted = [(lemma, "?" if lemma == "cow" else form, tags) for lemma, form, tags in PREDICTED]
    scores = evaluate(GOLD, predictions=predicted)
    singular, plural = parse_tags("N;SG"), parse_tags("N;PL")
    kinds = analysis.split_proper_and_common(scores)
    assert (kinds["proper"].form_accuracy, kinds["common"].form_accuracy) == (100, 25)
    assert analysis.compute_cell_accuracies(scores) == {singular: (1, 2), plural: (1, 3)}
    assert analysis.count_errors_per_table(scores) == {1: 1, 2: 1}
    assert analysis.find_error_sets(scores) == [([singular, plural], 1)]


def test_the_learning_curve_fits_on_that_many_lemmas():
    curve = learning_curve(TRAIN, TRAIN, [1, 3], system="copy")
    assert {size: scores.trained_on for size, scores in curve.items()} == {1: 2, 3: 6}
    with pytest.raises(DataError, match="cannot draw 4 of the 3"):
        learning_curve(TRAIN, GOLD, [4], system="copy")
