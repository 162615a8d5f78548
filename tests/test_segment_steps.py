"""Unit tests of the segment system's steps."""

from itertools import product

import lightgbm
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_language import CELLS, example, lemmas

from segmorph.core.alignment import find_edit, nfc
from segmorph.core.devices import export_weights, use_seed
from segmorph.core.examples import Segment, Segmentation
from segmorph.core.system import Query, Row, Word
from segmorph.core.tags import parse_tags
from segmorph.method.classes.clustering import build_word_tables, find_classes, group_equal_tables
from segmorph.method.classes.stage import ClassStage
from segmorph.method.classes.training import fit_classes
from segmorph.method.compose.analogy import CellIndex, merge_changes
from segmorph.method.compose.syncretism import SyncretismModel
from segmorph.method.features import find_hashes, hash_lemma_features
from segmorph.method.glue import actions
from segmorph.method.glue.actions import Source
from segmorph.method.glue.config import TrainingConfig
from segmorph.method.glue.encoding import Encoding, Vocabulary
from segmorph.method.glue.examples import make_mixed_examples, make_unsegmented_examples
from segmorph.method.glue.muon import Muon
from segmorph.method.glue.network import Batch, HiddenSizes, Network
from segmorph.method.glue.numpy_layers import NumpyLayers
from segmorph.method.glue.torch_layers import TorchLayers
from segmorph.method.glue.training import Trainer, train
from segmorph.method.order import Order, sort_topologically
from segmorph.method.rank.calibration import Calibration
from segmorph.method.rank.edit_rules import EditRuleModel
from segmorph.method.rank.trees import Trees
from segmorph.method.segment.atoms import convert_to_tags
from segmorph.method.segment.exponents import align_exponent
from segmorph.method.segment.revision import Analysis, revise_analyses
from segmorph.method.segment.segmentation import detect_alphabet, segment_rows
from segmorph.method.segment.spelling import Alphabet, split_letters
from segmorph.method.segment.stems import find_affixes, find_citation_endings
from segmorph.method.training_set import TrainingSet

fast_settings = settings(derandomize=True, deadline=None, max_examples=150)
words = st.text("abéč한국ِّ ", max_size=8).map(nfc)
DEVICES = ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]


def make_toy_rows(count, keep=lambda lemma: True):
    examples = [example(lemma, cell) for lemma in filter(keep, lemmas(count, 3)) for cell in CELLS]
    return [Row(row.lemma, row.form, row.tags, segments=row.segments) for row in examples]


def parse_suffixes(text):
    """From `ler:PL e:DAT`."""
    pairs = (pair.split(":") for pair in text.split())
    return Segmentation((), tuple(Segment(letters, parse_tags(tags)) for letters, tags in pairs))


def test_detect_alphabet_finds_vowels():
    assert detect_alphabet(make_toy_rows(40)).vowels == "aeiouy"


@fast_settings
@given(st.text(max_size=12).map(nfc) | words, st.booleans())
def test_nfc_inverts_split_letters(text, split_accents):
    assert nfc(split_letters(text, split_accents)) == text


def test_find_citation_endings():
    stems = ["gel", "ver", "sev", "bil"]
    pairs = [(stem + "mek", stem + ending) for stem in stems for ending in ("di", "iyor", "medi")]
    assert max(find_citation_endings(pairs, "eio"), key=len) == "mek"


def test_find_affixes_handles_stem_changes():
    rows = [("žen", "ženy"), ("ryb", "ryby"), ("stůl", "stoly"), ("pes", "psy"), ("ruk", "rucy")]
    assert set(find_affixes([(*row, parse_tags("N;PL")) for row in rows])) == {("", "y")}


@pytest.mark.parametrize("has_boundaries", [False, True])
def test_segments_and_their_tags_are_induced(has_boundaries):
    rows = make_toy_rows(40, keep=lambda lemma: not lemma.endswith("k"))

    def remove_labels(segments):
        untagged = (tuple(Segment(text) for text, _ in side) for side in segments)
        return Segmentation(*untagged) if has_boundaries else None

    unlabelled = [row._replace(segments=remove_labels(row.segments)) for row in rows]
    assert segment_rows(unlabelled, detect_alphabet(unlabelled)).segmentations == [
        row.segments for row in rows
    ]


@fast_settings
@given(st.permutations(range(8)), st.lists(st.sets(st.integers(0, 7), min_size=1), max_size=12))
def test_topological_sort_preserves_consistent_order(order, choices):
    sequences = {tuple(node for node in order if node in chosen): 1 for chosen in choices}
    learnt = sort_topologically(sequences)
    assert all(sorted(sequence, key=learnt.index) == list(sequence) for sequence in sequences)


def test_topological_sort_drops_lightest_cycle_edge():
    assert sort_topologically({("c", "a"): 1, ("a", "b"): 5, ("b", "c"): 4}) == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("base", "first", "second", "merged"),
    [
        ("in:GEN", "ler:PL in:GEN", "de:LOC", ["ler:PL de:LOC"]),
        ("", "ler:PL", "e:DAT", ["ler:PL e:DAT", "e:DAT ler:PL"]),
        ("m:1", "s:2", "k:PL", []),
    ],
)
def test_analogy_merges_two_changes(base, first, second, merged):
    actual = merge_changes(
        parse_suffixes(base), parse_suffixes(first), parse_suffixes(second), Alphabet("ei")
    )
    assert actual == [parse_suffixes(text) for text in merged]


@fast_settings
@given(words, words, words, words, st.booleans(), st.booleans())
def test_actions_rebuild_the_form(lemma, prefix, suffix, form, segmented, backward):
    segments = Segmentation((Segment(prefix),), (Segment(suffix),)) if segmented else None
    sources = [Source(lemma, segments, frozenset()), Source("Ab", None, frozenset())]
    steps = [*map(actions.derive_steps, sources, [form, "Abc"])]
    inserts = sorted({step for row in steps for step in row if isinstance(step, str)})
    encoding = Encoding(Vocabulary(["a"], inserts, [""], 0, backward))
    _, codes = encoding.encode_sources(sources)
    paths = encoding.encode_steps(steps).clip(min=actions.END)[:, None]
    assert encoding.decode_paths(codes, paths) == [nfc(actions.decompose_text(form)), "Abc"]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("backward", [False, True])
def test_transducer_beam_scores_match_forced_scores(device, backward):
    rows = make_toy_rows(30)
    examples = make_mixed_examples(rows, detect_alphabet(rows), seed=0)
    vocabulary = Vocabulary.from_examples(examples)._replace(backward=backward)
    trainer = Trainer(vocabulary, TrainingConfig(steps=150, batch_size=32), device)
    train([trainer.run(examples, 150)], 150, device)
    transducer = trainer.export_transducer()
    gold = [example(lemma, CELLS[-1]) for lemma in ("tarok", "beØlit")]
    sources = [Source(row.lemma, row.segments, row.tags) for row in gold]
    forms, scores = zip(*(outputs[0] for outputs in transducer.glue(sources, width=3)), strict=True)
    assert forms == ("hotaroxzanshurdas", "hobeØlitzenshirdes")
    assert transducer.score(list(zip(sources, forms, strict=True))) == pytest.approx(
        scores, abs=1e-3
    )


@pytest.mark.parametrize("device", DEVICES)
def test_numpy_and_torch_run_the_same_network(device):
    rows = make_toy_rows(3)
    examples = make_mixed_examples(rows, detect_alphabet(rows), seed=0)
    sources, steps, *_ = zip(*examples, strict=True)
    codes = Encoding(Vocabulary.from_examples(examples))
    with use_seed(0):
        original = TorchLayers(codes, HiddenSizes(), torch.device(device)).requires_grad_(False)

    def run(layers):
        network = Network(layers, codes.sizes[2])
        batch = Batch(*map(layers.from_numpy, codes.encode_batch(sources)))
        encoded = network.encode(batch)
        likelihoods = network.compute_log_likelihoods(
            encoded, batch.lengths, layers.from_numpy(codes.encode_steps(steps))
        )
        _, scores = network.search(encoded, batch.lengths, width=1, max_inserts=2)
        return layers.to_numpy(likelihoods), layers.to_numpy(scores)

    copied = NumpyLayers(export_weights(original, ""), HiddenSizes())
    for actual, expected in zip(run(copied), run(original), strict=True):
        assert actual == pytest.approx(expected, rel=1e-3)


def test_tree_arrays_match_lightgbm():
    features = np.random.default_rng(0).integers(-3, 4, (300, 4)).astype(float)
    data = lightgbm.Dataset(features, features[:, 0] * features[:, 2])
    booster = lightgbm.train({"num_leaves": 6, "verbosity": -1, "num_threads": 1}, data, 10)
    assert Trees.from_booster(booster)(features).sum(axis=0) == pytest.approx(
        booster.predict(features)
    )


def test_syncretism_generalizes_to_unseen_cell():
    endings = {"NOM;SG": "a", "DAT;SG": "e", "ESS;SG": "e", "NOM;PL": "y", "DAT;PL": "am"}
    table = {parse_tags(f"N;{tags}"): ending for tags, ending in endings.items()}
    tables = {stem: {cell: stem + end for cell, end in table.items()} for stem in lemmas(20, 0)}
    syncretism = SyncretismModel(CellIndex(dict.fromkeys(table, 20)), EditRuleModel(tables))
    similarities = dict(syncretism.predict_neighbors(parse_tags("N;ESS;PL")))
    assert similarities[parse_tags("N;DAT;PL")] > 0.8
    assert max(similarities[parse_tags("N;NOM;PL")], similarities[parse_tags("N;ESS;SG")]) < 0.1


def extract_exponents(rows):
    data = TrainingSet.from_rows(rows, Alphabet("aeiouy"), 0)
    return list(zip(rows, data.exponents, strict=True)), data.order


def fit_class_stage(rows):
    exponent_rows, order = extract_exponents(rows)
    return ClassStage(fit_classes(exponent_rows, Alphabet("aeiouy"), 0), Alphabet("aeiouy"), order)


def test_class_bias_penalizes_unseen_context():
    singular, feminine = parse_tags("ADJ;SG"), parse_tags("ADJ;FEM")
    words = lemmas(60, 0)
    rows = [Row(word + "e", word + "e", singular) for word in words]
    for word, ending in (words[0] + "u", "ë"), (words[1] + "e", ""):
        rows += [Row(word, word, singular), Row(word, word + ending, feminine)]
    classes = fit_class_stage(rows).get_model("ADJ")
    [decision] = classes.predict([Word("limite")])
    group = decision.group
    forms = [classes.realizer.list_options("aigu", entry)[0][0] for entry in group.entries.tolist()]
    after_e, after_u = group.get_biases(["limite", "aigu"])
    assert np.array_equal(after_e < after_u, group.has_entry[:, forms.index("aiguë")] > 0)


def test_class_never_rewrites_whole_lemma():
    cells = {"N;SG": "um", "N;PL": "a"}
    rows = [(w + "rum", w + "r" + end, tags) for w in lemmas(120, 1) for tags, end in cells.items()]
    cells = {"N;SG": "", "N;PL": "y"}
    rows += [(w + "m", w + "m" + end, tags) for w in lemmas(30, 2) for tags, end in cells.items()]
    classes = fit_class_stage([Row(lemma, form, parse_tags(tags)) for lemma, form, tags in rows])
    answers = classes.predict(
        [Query(Word(lemma), parse_tags("N;PL")) for lemma in ("forum", "um")], 1
    )
    assert [answer.candidates[0].form for answer in answers] == ["fora", "umy"]


def test_feature_ids_match_dict_lookup():
    hashes = hash_lemma_features(lemmas(2000, 0), Alphabet("aeiouy"))
    kept = np.unique(hashes[:1000])
    ids = {feature: index for index, feature in enumerate(kept.tolist())}
    expected = [[ids.get(feature, -1) for feature in row] for row in hashes.tolist()]
    assert find_hashes(kept, hashes).tolist() == expected
    assert (find_hashes(kept[:0], hashes) == -1).all()


def test_partial_tables_join_a_class_unless_frequent():
    def rows(lemma, **endings):
        return [Row(lemma, lemma + ending, parse_tags(tag)) for tag, ending in endings.items()]

    def sizes(rows):
        words, _ = build_word_tables(extract_exponents(rows)[0])
        return [
            inflection_class.size for inflection_class in find_classes(group_equal_tables(words))
        ]

    full = rows("prince", SG="", PL="s", FEM="sse")
    assert sizes(full + rows("table", PL="s")) == [2]
    many = [row for lemma in lemmas(20, 0) for row in rows(lemma, SG="", PL="s")]
    assert sizes(full + many) == [20, 1]


@pytest.mark.parametrize(
    ("lemma", "form", "segments", "expected"),
    [
        ("volat", "volal", "oval:PST", "al:PST"),
        ("krýt", "krýl", "il:PST", "l:PST"),
        ("ház", "házakkal", "ak:PL val:INS", "ak:PL kal:INS"),
    ],
)
def test_align_exponent_uses_form_spelling(lemma, form, segments, expected):
    assert align_exponent(
        lemma, find_edit(lemma, form), parse_suffixes(segments)
    ).segments == parse_suffixes(expected)


def test_order_fuses_inverted_segment():
    order = Order.fit({parse_suffixes("ler:PL e:DAT"): 5, parse_suffixes("e:DAT ler:PL"): 1})
    assert order.arrange(parse_suffixes("e:DAT ler:PL")) == parse_suffixes("ler:PL e:DAT")
    assert order.fuse(parse_suffixes("e:DAT ler:PL")) == parse_suffixes("eler:DAT")


def test_calibration_normalizes_alternatives_but_not_variants():
    calibration = Calibration(slope=0.5, shift=0.3)
    alternatives = calibration([0.9, 0.07, 0.03])
    assert alternatives[0] == calibration([0.9])[0] < 0.9
    assert sum(alternatives) == pytest.approx(1)
    assert min(calibration([0.98, 0.97])) > 0.85


def test_alternating_letter_is_not_a_citation_ending():
    stems = ["bala", "tura", "soka", "nisa"]
    pairs = [(stem + "k", stem + end) for stem in stems for end in ("ğa", "ğın", "klar", "kta")]
    assert find_citation_endings(pairs, "aıiou") == []


def test_revision_resegments_spurious_boundary():
    def make_analysis(*pairs):
        segments = tuple(Segment(text, frozenset([tag])) for text, tag in pairs)
        return Analysis(frozenset(["N", *(tag for _, tag in pairs)]), segments, 1.0, False)

    owners, cases = [("imiz", "PSS1P"), ("in", "PSS2S")], [("e", "DAT"), ("de", "LOC")]
    usual = [make_analysis(pair) for pair in owners + cases]
    usual += [make_analysis(*pair) for pair in product(owners, cases)][1:]
    spurious = make_analysis(("i", "DAT"), ("mize", "PSS1P"))
    *kept, revised_analysis = revise_analyses([*usual, spurious], Alphabet("ei"))
    assert kept == usual
    assert revised_analysis == make_analysis(owners[0], cases[0])


def test_atoms_of_one_tag_merge_into_one_segment():
    pairs = [("ok", "PL"), ("b", "IN"), ("an", "ESS")]
    segments = Segmentation((), tuple(Segment(text, frozenset([tag])) for text, tag in pairs))
    segments_in_tags = convert_to_tags(segments, frozenset({"N", "PL", "IN+ESS"})).suffixes
    assert [(text, *tags) for text, tags in segments_in_tags] == [("ok", "PL"), ("ban", "IN+ESS")]


def test_gpu_config_grows_only_for_large_data():
    [row] = make_unsegmented_examples(make_toy_rows(1)[:1])
    few, many = (
        [TrainingConfig.from_examples([row] * rows, 3e6, 1, on_gpu) for on_gpu in (False, True)]
        for rows in (7_000, 30_000)
    )
    assert few[0] == few[1]
    assert many[1].batch_size > many[0].batch_size
    assert many[1].hidden_sizes.decoder > many[0].hidden_sizes.decoder


def test_network_never_synchronizes_with_device():
    """The meta device holds no values, so reading one, or mixing in a CPU tensor, fails."""
    examples = make_unsegmented_examples(make_toy_rows(3))
    codes = Encoding(Vocabulary.from_examples(examples))
    layers = TorchLayers(codes, HiddenSizes(), torch.device("cpu")).to("meta")
    layers.device, layers.steps_per_check = torch.device("meta"), 1000
    network = Network(layers, codes.sizes[2])
    batch = Batch(*map(layers.from_numpy, codes.encode_batch([row.source for row in examples])))
    targets = layers.from_numpy(codes.encode_steps([row.steps for row in examples]))
    network.compute_log_likelihoods(network.encode(batch), batch.lengths, targets).sum().backward()
    Muon(layers.list_hidden_matrices(), 0.1).step(torch.ones((), device="meta"))
    paths, scores = network.search(network.encode(batch), batch.lengths, width=3, max_inserts=2)
    assert paths.is_meta and scores.shape == (len(examples), 3)
    assert {row.grad.device.type for row in layers.parameters()} == {"meta"}
