"""The segment classifier, on invented languages."""

import math
import random

import pytest
import torch
from toy_language import CELLS, example, lemmas

import segmorph
from segmorph.core.system import Candidate, Query, Row, Word
from segmorph.core.tags import parse_tags
from segmorph.method import fitting
from segmorph.method.classifier.classifier import SegmentClassifier
from segmorph.method.classifier.rescoring import merge_greedy_forms
from segmorph.method.classifier.training import ClassifierTrainer
from segmorph.method.segment.segmentation import detect_alphabet
from segmorph.method.training_set import TrainingSet

DEVICES = ["cpu", *(["cuda"] if torch.cuda.is_available() else [])]
PRESENT, PAST, PARTICIPLE = map(parse_tags, ["V;PRS", "V;PST", "V.PTCP"])
PARTICLES = ["ab", "mit", "vor"]
STEMS = [lemma + "l" for lemma in lemmas(420, seed=4)]
STRONG = STEMS[:200:5]  # nothing in their spelling tells them from the others


def conjugate(stem, particle=""):
    """Strong verbs take other endings, and a particle moves or stands before ge-."""
    past, participle = ("o", "en") if stem in STRONG else ("te", "t")
    moved = f" {particle}" if particle else ""
    forms = stem + "e" + moved, stem + past + moved, f"{particle}ge{stem}{participle}"
    pairs = zip(forms, (PRESENT, PAST, PARTICIPLE), strict=True)
    return [Row(f"{particle}{stem}en", form, cell) for form, cell in pairs]


def train_classifier(rows, device="cpu"):
    alphabet = detect_alphabet(rows)
    pairs = [*zip(rows, TrainingSet.from_rows(rows, alphabet, 0).exponents, strict=True)]
    trainer = ClassifierTrainer(pairs, (), alphabet, device, 0)
    trainer.train((), 1, 1)
    return trainer.export_state(), alphabet


def write_table(classifier, lemma, cells):
    return classifier.write_tables(classifier.classify([Word(lemma)], cells))[0]


@pytest.fixture(scope="module", params=DEVICES)
def verbs(request):
    rows = [row for stem in STEMS[:400] for row in conjugate(stem)]
    for index, stem in enumerate(STEMS[:170]):
        rows += conjugate(stem, PARTICLES[index % 3])
    # The start of a phrase inflects, further from its end than any outcome reaches.
    for index, stem in enumerate(STEMS[200:260]):
        phrase = f"{stem}en {STEMS[index]} {STEMS[index + 1]} {STEMS[index + 2]}q"
        rows.append(Row(phrase, phrase.replace("en ", "e ", 1), PRESENT))
    return SegmentClassifier(*train_classifier(rows, request.param), request.param)


@pytest.mark.parametrize("stem", [STRONG[-1], STRONG[-2], STEMS[301], STEMS[410]])
def test_prefixed_verb_follows_its_base_and_moves_its_particle(verbs, stem):
    expected = conjugate(stem, "mit")
    cells = [row.cell for row in expected]
    assert write_table(verbs, f"mit{stem}en", cells) == [row.form for row in expected]


def test_particle_is_a_segment(verbs):
    decisions = verbs.classify([Word(f"vor{STEMS[411]}en")], [PAST, PARTICIPLE])
    [past], [participle] = (
        verbs.list_candidates(decisions, 0, column, cell, 1)
        for column, cell in enumerate([PAST, PARTICIPLE])
    )
    assert past.segments.suffixes[-1].text == " vor"
    assert [segment.text for segment in participle.segments.prefixes] == ["vor", "ge"]


def test_classifier_reports_when_no_outcome_fits(verbs):
    words = [
        Word(f"{STEMS[412]}en {STEMS[413]} {STEMS[414]} {STEMS[415]}q"),
        Word(f"{STEMS[412]}en"),
    ]
    decisions = verbs.classify(words, [PRESENT])
    assert decisions.unlisted[0, 0] > 0.5
    assert decisions.unlisted[1, 0] < 0.05


def test_decision_does_not_depend_on_the_batch(verbs):
    words = [Word(lemma + "len") for lemma in lemmas(600, seed=9)]
    together = verbs.classify(words, [PRESENT, PAST, PARTICIPLE])
    for row in range(0, len(words), 50):
        alone = verbs.classify([words[row]], [PAST])
        assert alone.entries[0, 0].tolist() == together.entries[row, 1].tolist()
        assert alone.confidences[0, 0] == pytest.approx(together.confidences[row, 1], abs=1e-3)


def test_stem_change_carries_over_to_other_consonants():
    plural = parse_tags("N;PL")
    stems = [lemma + "a" + coda for lemma in lemmas(60, seed=6) for coda in ("nd", "lt", "rk")]
    rows = [Row(stem, stem[:-3] + "ä" + stem[-2:] + "e", plural) for stem in stems]
    classifier = SegmentClassifier(*train_classifier(rows), "cpu")
    assert write_table(classifier, "kopasm", [plural]) == ["kopäsme"]


@pytest.fixture(scope="module")
def dense_model():
    """Harmony is set by the last vowel other than i, and the genitive has two variants."""
    rng, rows = random.Random(0), []
    for _ in range(1500):
        vowels = rng.choices("aoüöii", k=1) + rng.choices("aoüöiiii", k=2) + ["i", "i"]
        rows += inflect_with_harmony("".join(rng.choice("dklmnprst") + vowel for vowel in vowels))
    lemmas = dict.fromkeys(row[0] for row in rows)
    rows += [(lemma, lemma + "mi", "N;NOM;PSS1S") for lemma in lemmas]
    back_lemmas = [lemma for lemma in lemmas if lemma[5] == "a"]
    rows += [(lemma, lemma + "missa", "N;ESS;PSS1S") for lemma in back_lemmas[:3]]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fitting, "DENSE_ROWS", 1000)
        return segmorph.fit(rows, settings={"effort": 0.5}, device="cpu")


def inflect_with_harmony(lemma):
    last_harmonic = ("ü" + "".join(letter for letter in lemma if letter in "aoüö"))[-1]
    vowel = "a" if last_harmonic in "ao" else "ä"
    endings = [("N;NOM", ""), ("N;ESS", "ss" + vowel), ("N;GEN", "den"), ("N;GEN", "tten")]
    return [(lemma, lemma + ending, tags) for tags, ending in endings]


def test_classifier_answers_where_it_beats_the_classes(dense_model, tmp_path):
    dense_model.save(tmp_path / "model")
    model = segmorph.load(tmp_path / "model")
    for lemma in "vakövitizi", "vökavitizi", "vovivitizi":
        [answer] = model.answer([segmorph.Request(lemma, "N;ESS")], explain=True)
        assert answer.form == inflect_with_harmony(lemma)[1][1]
        assert answer.explanation.stage == "classifier"
        assert "".join(segment.text for segment in answer.explanation.segments) == answer.form
        assert model.paradigm(lemma)["N;ESS"] == answer.form


def test_both_variants_of_a_cell_are_likely(dense_model):
    [answer] = dense_model.answer([segmorph.Request("vakövitizi", "N;GEN")], top=3)
    likely = [candidate.form for candidate in answer.alternatives if candidate.probability > 0.5]
    assert likely == ["vakövitiziden", "vakövitizitten"]


def test_classifier_taught_by_the_transducer_agrees_with_the_ranker():
    cells, known_lemmas = CELLS[::7], lemmas(120, seed=1)
    rows = [example(lemma, cell)[:3] for lemma in known_lemmas for cell in cells]
    system = segmorph.fit(rows, settings={"effort": 0.3}).system
    queries = [Query(Word(lemma), cell) for lemma in lemmas(12, seed=77) for cell in cells]
    answers = system.predict(queries, 3)
    assert sum(candidates[0].stage == "classifier" for candidates in answers) > len(queries) / 2
    forms = [candidates[0].form for candidates in answers]
    assert forms == [candidates[0].form for candidates in system.rank(queries, 1)]
    assert forms == [candidates[0].form for candidates in system.predict(queries)]
    assert all(sum(candidate.probability for candidate in row) < 1.001 for row in answers)
    steered = Word("bakun", known=((cells[1], example("bakun", cells[1]).form),))
    assert not system.predict([Query(steered, cells[2])])[0][0].stage.startswith("classifier")


def test_rare_cell_is_a_chain_of_two_common_cells(dense_model):
    """The cell's three rows all have back vowels, and its chain still follows harmony."""
    [answer] = dense_model.answer([segmorph.Request("talolökimi", "N;ESS;PSS1S")], explain=True)
    assert answer.explanation.stage == "classifier + derived"
    assert [segment.text for segment in answer.explanation.segments] == ["talolökimi", "mi", "ssä"]
    assert answer.form == dense_model.paradigm("talolökimi", "N")["N;ESS;PSS1S"]


def test_chain_starts_from_a_known_form(dense_model):
    known = {"N;NOM;PSS1S": "talolakimi"}
    assert dense_model.inflect("talolöki", "N;ESS;PSS1S", known=known) == "talolakimissa"


class FixedTransducer:
    def __init__(self, form, probability):
        self.output = [(form, math.log(probability))]

    def glue(self, sources):
        return [self.output for _ in sources]


@pytest.mark.parametrize(
    ("written", "probability", "expected"),
    [
        ("bakunu", 0.95, ("bakunu", "classifier + rescoring")),
        ("bakni", 0.95, ("bakni", "transducer")),
        ("bakni", 0.2, ("bakuna", "classifier + rescoring")),
    ],
)
def test_greedy_form_wins_only_with_enough_probability(written, probability, expected):
    proposed = [
        Candidate("bakuna", 0.5, stage="classifier"),
        Candidate("bakunu", 0.3, None, "classifier"),
    ]
    [candidates] = merge_greedy_forms(
        [Query(Word("bakun"), PAST)], [(proposed, 0.2)], FixedTransducer(written, probability)
    )
    assert (candidates[0].form, candidates[0].stage) == expected
    assert sum(candidate.probability for candidate in candidates) < 1
