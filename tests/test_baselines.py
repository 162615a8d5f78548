import itertools
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

import segmorph
from segmorph.baselines.neural import training
from segmorph.baselines.neural.batches import Batches
from segmorph.baselines.neural.beam import beam_search
from segmorph.baselines.neural.checkpoint import TrainingState
from segmorph.baselines.neural.config import choose_config
from segmorph.baselines.neural.system import NeuralSystem
from segmorph.baselines.neural.vocabulary import END, START, UNKNOWN, Vocabulary, pad_sequences
from segmorph.core.devices import use_seed
from segmorph.core.errors import DataError
from segmorph.core.system import Query, Row, Training, Word, is_held_out
from segmorph.core.tags import parse_tags
from segmorph.evaluation import evaluate
from segmorph.inflector.systems import system_class

DEVICES = ["cpu", *(["cuda"] if torch.cuda.is_available() else [])]
PLURAL = parse_tags("N;PL")
LEMMAS = ["".join(letters) for letters in itertools.product("ptkm", "aeiou", "lrnv")]
ROWS = [Row(lemma, lemma + "y", PLURAL) for lemma in LEMMAS]

networks = pytest.mark.parametrize("name", ["lstm", "transformer"])
presets = pytest.mark.parametrize("preset", ["default", "paper"])
devices = pytest.mark.parametrize("device", DEVICES)


def fit_plurals(system, pairs, **options):
    rows = [(*pair.split(">"), "N;PL") for pair in pairs.split()]
    return segmorph.fit(rows, system=system, **options)


@pytest.mark.parametrize("system", ["retrograde", "affix"])
@pytest.mark.parametrize(
    ("pairs", "lemma", "form"),
    [
        ("bolat>bolaty mit>mite sut>sute", "kulat", "kulaty"),  # the longest ending wins
        ("bat>baty mit>mite sut>sute", "kot", "kote"),  # then the majority
        ("bat>baty", "sobat", "sobaty"),
        ("sobat>sobaty", "bat", "baty"),
        ("lomek>lomky tup>tupy", "samek", "samky"),
        ("bat>baty", "xyz", "xyzy"),
    ],
)
def test_the_longest_ending_decides(system, pairs, lemma, form):
    assert fit_plurals(system, pairs).inflect(lemma, "N;PL") == form


@pytest.mark.parametrize("system", ["retrograde", "affix"])
def test_an_unseen_tagset_gets_the_lemma(system):
    rows = [("bat", "baty", "N;NOM;PL"), ("bat", "batu", "N;DAT;SG")]
    assert segmorph.fit(rows, system=system).inflect("kat", "N;DAT;PL") == "kat"


def test_retrograde_ties_follow_the_seed():
    def collect_answers():
        models = (fit_plurals("retrograde", "bat>baty mit>mite", seed=seed) for seed in range(12))
        return [model.inflect("kot", "N;PL") for model in models]

    assert set(collect_answers()) == {"koty", "kote"}
    assert collect_answers() == collect_answers()


def test_retrograde_decides_each_cell_of_sparse_tables_separately():
    rows = [("bolat", "bolaty", "N;PL"), ("bolat", None, "N;DU"), ("mit", "mita", "N;DU")]
    model = segmorph.fit(rows, system="retrograde")
    assert model.paradigm("kulat") == {"N;PL": "kulaty", "N;DU": "kulata"}


def test_retrograde_ignores_a_form_whose_stem_changes():
    assert fit_plurals("retrograde", "hůl>hole tep>tepy").inflect("kal", "N;PL") == "kaly"


def test_affix_changes_both_ends():
    model = fit_plurals("affix", "sagen>gesagt loben>gelobt holen>geholt")
    assert model.inflect("fragen", "N;PL") == "gefragt"


def test_affix_reads_a_prefixing_language_backwards():
    model = fit_plurals("affix", "kitabu>vitabu kisu>visu mtoto>watoto mtu>watu mgeni>wageni")
    assert model.inflect_many([("kiatu", "N;PL"), ("mzee", "N;PL")]) == ["viatu", "wazee"]


def test_affix_uses_hints_and_works_without_them():
    hints = {"bat": "ANIM", "mit": "INAN", "sut": "INAN"}
    model = fit_plurals("affix", "bat>bati mit>mity sut>suty", hints=hints)
    assert model.inflect_many([("kot", "N;ANIM;PL"), ("kot", "N;PL")]) == ["koti", "koty"]


def test_counting_systems_do_not_import_torch():
    script = (
        "import segmorph, sys\n"
        "for name in 'copy', 'affix', 'retrograde':\n"
        "    segmorph.fit([('a', 'as', 'N;PL')], system=name).inflect('ba', 'N;PL')\n"
        "print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_retrograde_on_czech_nouns(data):
    model = segmorph.fit(data / "ces-nouns/train.txt", system="retrograde")
    accuracy = evaluate(data / "ces-nouns/test.txt", model=model).form_accuracy
    assert accuracy == pytest.approx(89.08, abs=0.5)


@pytest.mark.parametrize(("language", "published"), [("got", 46.04), ("slk", 47.45)])
def test_affix_matches_the_shared_task(data, language, published):
    model = segmorph.fit(data / f"sigmorphon2022/{language}_large.train", system="affix")
    accuracy = evaluate(data / f"sigmorphon2022/{language}.gold", model=model).form_accuracy
    assert accuracy == pytest.approx(published, abs=0.5)


def make_untrained_system(name, preset, device, rows=ROWS):
    system_type = system_class(name)
    config = replace(system_type.presets[preset], width=16, layers=2, heads=2, feed_forward=16)
    with use_seed(0):
        system = system_type(config, Vocabulary.from_rows(rows, "NFC"), growth=2)
    system.network.to(device).eval()
    return system


def encode_sources(system, *lemmas):
    ids = [system.vocabulary.encode_query(Query(Word(lemma), PLURAL)) for lemma in lemmas]
    return pad_sequences(ids, system.network.device)


@networks
@presets
@devices
def test_beam_scores_are_those_of_the_whole_form_without_padding(name, preset, device):
    system = make_untrained_system(name, preset, device, [Row("ab", "ba", PLURAL)])
    network = system.network
    outputs, scores = beam_search(
        network, encode_sources(system, "ab", "ababab"), growth=2, width=8, top=8
    )
    state = network.encode(encode_sources(system, "ab"))
    for output, score in zip(outputs[0].tolist(), scores[0].tolist(), strict=True):
        # The limit is 5 symbols of source and 2 of growth; an end that it forces costs nothing.
        ids = output[: output.index(END) + 1][:7]
        logits, _ = network.decode(state, pad_sequences([[START, *ids[:-1]]], network.device))
        expected = logits[0].log_softmax(-1)[range(len(ids)), ids].sum().item()
        assert score == pytest.approx(expected, abs=1e-3)


@networks
@devices
def test_decoding_ends_at_the_length_limit(name, device):
    system = make_untrained_system(name, "default", device)
    with torch.no_grad():
        list(system.network.output.parameters())[-1][END] = -1e4
    outputs, _ = beam_search(
        system.network, encode_sources(system, "pal", "palpal"), growth=2, width=3, top=1
    )
    assert (outputs[:, 0] != END).sum(1).tolist() == [8, 11]


def test_unknown_letters_are_copied_in_order():
    vocabulary = Vocabulary.from_rows(ROWS, "NFD")
    ids = vocabulary.encode_word("žpaß")
    assert ids.count(UNKNOWN) == 3
    assert vocabulary.decode_form([*ids, *vocabulary.encode_word("y"), END], "žpaß") == "žpaßy"


def test_invented_stems_keep_the_inflection():
    rows = [Row("patkamelivon", "nepatkamelivony", PLURAL)]
    vocabulary = Vocabulary.from_rows(rows, "NFC")
    config = system_class("lstm").presets["default"]
    lemmas = set()
    for batch in itertools.islice(Batches(rows, vocabulary, config, 0).iterate_from(0), 5):
        for source, target in zip(*batch, strict=True):
            lemma = vocabulary.decode_form(source[:12], "????????")
            assert vocabulary.decode_form(target, "????????") == f"ne{lemma}y"
            lemmas.add(lemma)
    assert len(lemmas) > 10
    assert all(lemma.endswith("livon") for lemma in lemmas)


def test_a_network_learns_from_hints_and_works_without_them():
    hints = {lemma: ["ANIM", "INAN"][index % 3 > 0] for index, lemma in enumerate(LEMMAS[1:])}
    rows = [(lemma, lemma + "iy"[hint == "INAN"], "N;PL") for lemma, hint in hints.items()]
    model = segmorph.fit(rows, system="lstm", hints=hints, settings={"steps": 80})
    animate, inanimate, unhinted = model.inflect_many(
        (LEMMAS[0], tags) for tags in ("N;ANIM;PL", "N;INAN;PL", "N;PL")
    )
    assert (animate, inanimate) == ("pali", "paly")
    assert unhinted in (animate, inanimate)


@pytest.mark.parametrize(("name", "weights"), [("lstm", 1.3e6), ("transformer", 17.4e6)])
def test_the_paper_preset_trains_at_its_size(name, weights):
    system = system_class(name).fit(Training(ROWS[:4], settings={"preset": "paper", "steps": 1}))
    assert sum(map(torch.numel, system.network.parameters())) == pytest.approx(weights, rel=0.1)


@pytest.mark.parametrize("settings", [{"preset": "huge"}, {"steps": 0}, {"beam": "5"}])
def test_a_bad_setting_is_refused(settings):
    with pytest.raises(DataError, match=next(iter(settings))):
        fit_plurals("lstm", "bat>baty", settings=settings)


def test_small_data_gets_a_short_run_unless_steps_are_set():
    configs = system_class("lstm").presets
    steps = [choose_config(configs, {}, rows).steps for rows in (1, 500, 10**6)]
    assert steps == [200, 2000, 9000]
    assert choose_config(configs, {"steps": 5000}, 1).steps == 5000


def fit_briefly(name="lstm", steps=4, **options):
    settings = {"steps": steps, "batch_size": 8, "beam": 1}
    return system_class(name).fit(Training(options.pop("rows", ROWS), settings=settings, **options))


def have_equal_weights(first, second):
    parts = second.to_state_dict()
    return all(np.array_equal(part, parts[name]) for name, part in first.to_state_dict().items())


@pytest.fixture
def interrupt(monkeypatch):
    """Fit until the checkpoint of a step is written."""

    def fit_until(step, **options):
        save = TrainingState.save

        def save_and_stop(run, path):
            save(run, path)
            if run.step == step:
                raise KeyboardInterrupt

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(TrainingState, "save", save_and_stop)
            fit_briefly(**options)

    return fit_until


@pytest.mark.parametrize(("name", "step"), [("lstm", 2), ("lstm", 6), ("transformer", 5)])
def test_resumed_run_equals_an_uninterrupted_one(name, step, interrupt, tmp_path, caplog):
    options = {"name": name, "steps": 5, "device": "cpu", "checkpoint": tmp_path / "run"}
    interrupt(step, **options)
    with caplog.at_level("INFO", "segmorph"):
        resumed = fit_briefly(**options)
    uninterrupted = fit_briefly(**options)
    assert f"resuming from step {step}" in caplog.text
    assert have_equal_weights(resumed, uninterrupted)
    assert (resumed.held_out, resumed.budget) == (uninterrupted.held_out, uninterrupted.budget)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("other", [{"seed": 1}, {"steps": 3}, {"rows": ROWS[1:]}])
def test_another_runs_checkpoint_is_ignored(other, interrupt, tmp_path, caplog):
    path = tmp_path / "run"
    interrupt(1, checkpoint=path, **other)
    assert have_equal_weights(fit_briefly(checkpoint=path, device="cpu"), fit_briefly(device="cpu"))
    assert "starting anew" in caplog.text


def test_a_file_that_is_no_checkpoint_is_not_overwritten(tmp_path):
    path = tmp_path / "words.tsv"
    path.write_text("bat\tbaty\tN;PL\n")
    with pytest.raises(DataError, match="not a checkpoint"):
        fit_briefly(checkpoint=path)
    assert path.read_text() == "bat\tbaty\tN;PL\n"


def test_the_best_checkpoint_on_dev_is_kept(monkeypatch):
    accuracies, weights = iter([10, 90, 20, 30]), []

    def accuracy(system, gold):
        weights.append(system.network.output.bias.clone())
        return next(accuracies)

    monkeypatch.setattr(NeuralSystem, "_measure_accuracy", accuracy)
    kept = fit_briefly(dev=ROWS[:1]).network.output.bias
    assert [torch.equal(kept, bias) for bias in weights] == [False, True, False, False]


def test_held_out_lemmas_join_training_only_after_they_are_measured(monkeypatch):
    batches_seen = []
    monkeypatch.setattr(
        training, "_update_weights", lambda run, batches, config: batches_seen.append(batches[0])
    )
    system = system_class("lstm").fit(Training(ROWS, settings={"steps": 4, "batch_size": 100}))
    lemmas = [
        {system.vocabulary.decode_form(ids[:3], "") for ids in batch.sources}
        for batch in batches_seen
    ]
    held_out = {lemma for lemma in LEMMAS if is_held_out(lemma, 0)}
    assert lemmas == [set(LEMMAS) - held_out] * 4 + [set(LEMMAS)]
    assert system.held_out.forms == len(held_out)
