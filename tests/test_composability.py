import random
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segmorph.composability import study
from segmorph.composability.gaps import find_gaps
from segmorph.composability.inventory import build_histogram
from segmorph.composability.iterative import learn_iteratively
from segmorph.composability.order import find_order
from segmorph.composability.patterns import Pattern, SegmentedData, segment_corpus
from segmorph.composability.withholding import choose_withheld
from segmorph.core.errors import DataError
from segmorph.core.examples import Example, Segment, Segmentation
from segmorph.core.tags import format_tags, parse_tags
from segmorph.corpus import Corpus, as_corpus, read_corpus

STEMS = [a + b + c for a, b, c in product("bkmpt", "aiu", ("f", "gv", "z"))]
SUFFIXES = {"PL": "ler", "PSS": "im", "GEN": "on", "DAT": "ya", "ABL": "den"}


def make_row(lemma, *pieces, pos="N"):
    """A MorphyNet row. A piece is a tag of SUFFIXES, a (tags, text) pair, or "*" for the stem."""
    pieces = pieces if "*" in pieces else ("*", *pieces)
    known = {"*": (pos, lemma), **{tag: (tag, text) for tag, text in SUFFIXES.items()}}
    tags, texts = zip(*(known.get(piece, piece) for piece in pieces), strict=True)
    return "\t".join([lemma, "".join(texts), "|".join(tags), "|".join(texts) if tags[1:] else "-"])


def make_paradigms(stems=STEMS[:10], cases=("GEN", "DAT", "ABL")):
    cells = product(("", "PL"), ("", "PSS"), ("", *cases))
    return [make_row(stem, *filter(None, cell)) for cell in cells for stem in stems]


@pytest.fixture
def run_study(tmp_path):
    def run_study(rows, **options):
        path = tmp_path / "rows.tsv"
        path.write_text("\n".join(rows) + "\n", encoding="utf-8")
        return study(path, **options)

    return run_study


def get_slots(result, pos="N"):
    template = result.templates[pos]
    return {
        slot: {format_tags(filler.tags) for filler in fillers} for slot, fillers in template.items()
    }


def test_an_agglutinative_language_has_one_order_and_composes(run_study):
    result = run_study(make_paradigms())
    assert not result.data.induced
    assert (result.order.outliers, result.order.iterative.outliers) == ([], 0)
    assert get_slots(result) == {1: {"PL"}, 2: {"PSS"}, 3: {"GEN", "DAT", "ABL"}}
    assert result.composability.percent == result.gluing.concatenation == 100
    assert build_histogram(result.allomorphs) == {1: 16}
    assert result.suggestions == []


THREE_WAY = [
    make_row(stem, (first, first.lower()), (second, second.lower()))
    for first, second in ("AB", "BC")
    for stem in STEMS[:5]
]
CIRCUMFIXED = [make_row(stem, ("NEG", "ma"), "*", "PL", ("NEG", "sh")) for stem in STEMS[:4]]
RARE = [make_row("kaz", "PL", ("Q", "mi"), "GEN")]


@pytest.mark.parametrize(
    ("valid_rows", "outlier_rows"),
    [
        pytest.param(
            [], [make_row("x", "GEN", "PL"), make_row("y", "PSS", "PL", "DAT")], id="swapped"
        ),
        pytest.param(
            [], [make_row("x", "PL", "*"), make_row("y", "GEN", "*", "PL")], id="across the stem"
        ),
        pytest.param(
            THREE_WAY, [make_row(x, ("C", "c"), ("A", "a")) for x in "xy"], id="three-way"
        ),
        pytest.param(CIRCUMFIXED, [], id="a circumfix"),
        pytest.param(
            CIRCUMFIXED, [make_row("x", ("NEG", "ma"), "*", ("NEG", "sh"), "PL")], id="both"
        ),
        pytest.param([], [make_row("x", "GEN", "PL")] * 30, id="duplicates have one vote"),
        pytest.param([], [make_row("x", "PL", "GEN", "PL")], id="a tagset twice, apart"),
        pytest.param([make_row("x", "PL", "PL")], [], id="a tagset twice, together"),
        pytest.param(
            RARE, [make_row(x, "GEN", "*", ("Q", "mi")) for x in "xyz"], id="a rare valid row"
        ),
    ],
)
def test_exactly_the_misordered_rows_are_outliers(run_study, valid_rows, outlier_rows):
    rows = make_paradigms() + valid_rows + outlier_rows
    random.Random(0).shuffle(rows)
    order = run_study(rows).order
    expected = [line for line, text in enumerate(rows, start=1) if text in outlier_rows]
    assert [outlier.row.line for outlier in order.outliers] == expected
    assert order.iterative.outliers >= len(outlier_rows)


def test_outlier_has_the_misordered_pair(run_study):
    (outlier,) = run_study([*make_paradigms(), make_row("x", "PL", "*")]).order.outliers
    assert (str(outlier.early), str(outlier.late)) == ("PL", "the stem")


@pytest.mark.parametrize(("is_inferred", "outlier_lemmas"), [(True, []), (False, ["ev"])])
def test_inferred_segment_tags_are_no_evidence_against_the_order(is_inferred, outlier_lemmas):
    def make_pattern(tags, lemmas, has_inferred_tags):
        suffixes = tuple(Segment(SUFFIXES[tag], parse_tags(tag)) for tag in tags)
        rows = [Example(lemma, lemma, parse_tags("N;GEN;PL")) for lemma in lemmas]
        return Pattern(rows[0].tags, Segmentation((), suffixes), rows, has_inferred_tags)

    patterns = [
        make_pattern(["PL", "GEN"], ["ev"], False),
        make_pattern(["GEN", "PL"], ["el", "diz"], is_inferred),
    ]
    order, _ = find_order(SegmentedData(patterns, [0, 1, 1], [], {}, induced=False))
    assert [outlier.row.lemma for outlier in order.outliers] == outlier_lemmas
    assert bool(order.iterative.outliers) == bool(outlier_lemmas)
    assert [*map(str, order.places[1:])] == (["PL", "GEN"] if is_inferred else ["GEN", "PL"])


def test_a_circumfix_has_a_slot_on_each_side(run_study):
    assert get_slots(run_study(CIRCUMFIXED)) == {-1: {"NEG"}, 1: {"PL"}, 2: {"NEG"}}


def test_case_never_seen_after_the_plural_shares_the_case_slot(run_study):
    result = run_study([make_row("a", "PL", "GEN"), make_row("a", "DAT")])
    assert get_slots(result) == {1: {"PL"}, 2: {"GEN", "DAT"}}


def count_outliers_naively(rows):
    """The paper's pseudocode, unoptimized."""
    levels = dict.fromkeys("abcde", 0)

    def is_misordered(row):
        return any(levels[a] >= levels[b] for index, a in enumerate(row) for b in row[index + 1 :])

    best = sum(map(is_misordered, rows))
    while best:
        for sequence in filter(is_misordered, rows):
            for index, node in enumerate(sequence):
                levels[node] += 2 * index - len(sequence) + 1
        if sum(map(is_misordered, rows)) >= best:
            break
        best = sum(map(is_misordered, rows))
    return best


@given(st.data())
def test_iterative_learner_matches_the_pseudocode(data):
    sequence = st.lists(st.sampled_from("abcde"), min_size=1, unique=True)
    sequences = data.draw(st.lists(sequence, min_size=1, max_size=5))
    row_pattern_indices = data.draw(st.lists(st.sampled_from(range(len(sequences))), max_size=30))
    assert learn_iteratively(sequences, row_pattern_indices).outliers == count_outliers_naively(
        [sequences[index] for index in row_pattern_indices]
    )


def test_unique_segment_makes_a_tagset_non_composable(run_study):
    result = run_study(
        [
            make_row("a"),  # nothing to compose
            make_row("a", "PL"),
            make_row("b", "PL"),
            make_row("ox", ("PL", "en")),  # a unique segment
            make_row("a", "GEN"),
            make_row("a", "PL", "GEN"),
            make_row("a", "PL", "DAT"),  # the only DAT
            "go\twent\tN;GEN\t-",
        ]
    )
    measure = result.composability
    assert measure.percent == pytest.approx(100 * 2 / 3)
    assert measure.form_percent == 80
    assert measure.non_composable == [parse_tags("N;PL")]
    (segment,) = measure.unique_segments[parse_tags("N;PL")]
    assert (str(segment.affix), segment.form, segment.forms) == ("-en", "oxen", 1)
    assert measure.pruned == {parse_tags("N;PL;DAT"): parse_tags("DAT")}
    assert result.data.unsegmented_count == 1
    plurals = result.allomorphs[parse_tags("N;PL")]
    assert plurals == [("*|ler", 2, "a", "aler"), ("*|en", 1, "ox", "oxen")]


def test_prefix_and_suffix_with_equal_text_are_distinct(run_study):
    result = run_study(
        [make_row("a", ("X", "e"), "*"), make_row("a", ("X;Y", "e")), make_row("a", ("Y", "o"))]
    )
    assert result.composability.percent == 0


def test_tagless_segments_get_tags(run_study):
    fields = [text.split("\t") for text in make_paradigms()]
    result = run_study("\t".join([a, b, tags.replace("|", ";"), d]) for a, b, tags, d in fields)
    assert not result.data.induced
    assert get_slots(result) == {1: {"PL"}, 2: {"PSS"}, 3: {"GEN", "DAT", "ABL"}}


def test_segments_are_induced_where_there_are_none(run_study):
    result = run_study(text.rpartition("\t")[0].replace("|", ";") for text in make_paradigms())
    assert result.data.induced
    assert get_slots(result) == {1: {"PL"}, 2: {"PSS"}, 3: {"GEN", "DAT", "ABL"}}
    assert result.allomorphs[parse_tags("N;PL;PSS;ABL")][0].segments == "*|ler|im|den"


def test_only_the_segmented_sources_of_a_language_are_used(tmp_path):
    (tmp_path / "given.tsv").write_text("\n".join(make_paradigms()), encoding="utf-8")
    (tmp_path / "plain.tsv").write_text("ox\toxen\tN;PL\nox\tox\tN;SG\n", encoding="utf-8")
    parts = [read_corpus(tmp_path / name) for name in ("plain.tsv", "given.tsv")]
    result = study(Corpus.concatenate(parts))
    assert (result.data.form_count, result.data.unsegmented_count) == (160, 0)


def test_gluing_counts_distinct_rows(run_study):
    rows = [
        *["mener\tmène\tV|1\tmener|e"] * 9,
        "mener\tmene\tV|2\tmener|e",  # without tags, one of these two is out of reach
        "parler\tparlerai\tV|FUT\tparler|erai",
        "cat\tcats\tN|PL\tcat|s",
        "cat\tcat\tN;SG\t-",
    ]
    gluing = run_study(rows).gluing
    assert (gluing.forms, gluing.concatenation, gluing.ceiling) == (4, 25, 75)
    assert gluing.changes == [("er|", "", 3, "mener|e", "mène"), ("e", "è", 1, "mener|e", "mène")]


def test_letters_that_compose_are_plain_concatenation(run_study):
    assert (
        run_study(["가\t간\tV|PST\t가|\u11ab", "나\t난\tV|PST\t나|\u11ab"]).gluing.concatenation
        == 100
    )


@pytest.mark.parametrize(
    ("cells", "gaps"),
    [
        ("N N;PL N;GEN", "N;GEN;PL"),
        ("N N;PSS1 N;PSS2", ""),
        ("N;PL N;DAT N;PL;ABL", ""),
        ("N;NOM;SG N;GEN;SG N;DAT;SG", ""),
        ("N;NOM N;GEN N;NOM;PSS1", "N;GEN;PSS1"),
    ],
)
def test_gaps(cells, gaps):
    assert find_gaps([*map(parse_tags, cells.split())]) == set(map(parse_tags, gaps.split()))


def test_collecting_suggested_cells_makes_tagsets_composable(run_study):
    rows = [*make_paradigms(cases=["GEN"]), make_row("kaz", "DAT"), make_row("tif", "PL", "ABL")]
    before = run_study(rows)
    assert len(before.suggestions) == 2  # one for each case
    for tags, (lemma,), unlocks in before.suggestions:
        assert tags not in before.allomorphs
        assert sum(other in before.allomorphs for other in unlocks) == 1
        rows.append(make_row(lemma, *(tag for tag in SUFFIXES if tag in tags)))
    after = run_study(rows).composability
    assert (len(before.composability.pruned), after.pruned, after.percent) == (2, {}, 100)


def test_a_cell_marked_as_not_existing_is_not_suggested(run_study):
    rows = [*make_paradigms(cases=["GEN"]), make_row("kaz", "DAT")]
    (first,) = run_study(rows).suggestions
    (second,) = run_study([*rows, f"kaz\t?\t{format_tags(first.tags)}\t-"]).suggestions
    assert second.tags != first.tags


def test_suggestion_keeps_the_gender_of_the_noun(run_study):
    def make_noun(stem, gender, *tags):
        return make_row(stem, *tags, pos=f"N;{gender}")

    cells = [(), ("PL",), ("GEN",), ("PL", "GEN")]
    rows = [make_noun(g[0] + stem, g, *c) for g in ("MASC", "FEM") for stem in STEMS for c in cells]
    (suggestion,) = run_study([*rows, make_noun("Fbaf", "FEM", "DAT")]).suggestions
    assert suggestion.tags == parse_tags("N;FEM;DAT;PL")


def test_withholding_leaves_every_tag_in_training():
    cells = {parse_tags(text.split("\t")[2]) for text in make_paradigms()} | {parse_tags("N;VOC")}
    for seed in range(20):
        withheld = choose_withheld(cells, seed)
        assert len(withheld) == 4
        assert set().union(*cells.difference(withheld)) == set().union(*cells)
    with pytest.raises(DataError, match="no tagset can be withheld"):
        choose_withheld([parse_tags("N;SG"), parse_tags("N;PL")], 0)


def test_the_system_composes_withheld_tagsets_but_not_an_unseen_segment(run_study):
    rows = make_paradigms(STEMS[:20])
    irregular_tags = choose_withheld({parse_tags(text.split("\t")[2]) for text in rows}, 0)[-1]
    rows.append(f"zop\tzopqq\tN|{format_tags(irregular_tags - {'N'})}\tzop|qq")
    withheld = run_study(rows, withhold=True, device="cpu", settings={"effort": 0.1}).withheld
    assert [trial.tags for trial in withheld.tagsets if not trial.composable] == [irregular_tags]
    assert withheld.other_forms == (0, 1)
    assert withheld.composable_forms.total == 80
    assert withheld.composable_forms.percent > 90


def test_the_transducer_learns_what_concatenation_cannot(run_study):
    rows = [text.split("\t") for text in make_paradigms(STEMS, cases=["GEN"])]
    cited = [[a + "er", b, c, d.replace(a, a + "er", 1)] for a, b, c, d in rows if d != "-"]
    result = run_study(map("\t".join, cited), glue=True, device="cpu")
    assert result.gluing.concatenation == 0
    assert result.transducer.rows.percent > 90
    assert result.transducer.lemmas.percent > 90


def test_french_is_as_in_the_paper(data):
    result = study(data / "morphynet/fra/fra.inflectional.v1.tsv")
    assert (result.order.outliers, result.order.iterative.outliers) == ([], 0)
    assert round(result.composability.percent) == 52


def test_mongolian_has_an_order_and_a_ceiling(data):
    result = study(data / "morphynet/mon/mon.inflectional.v1.tsv")
    assert result.order.outliers == []
    assert round(result.gluing.ceiling, 1) == 99.1


def test_turkish_nouns_have_plural_then_possessive_then_case(data):
    rows = read_corpus(data / "sigmorphon2022/tur_large.train").examples
    segmented = segment_corpus(as_corpus([row for row in rows if "N" in row.tags]))
    pattern = segmented.by_tagset[frozenset({"N", "ACC", "PL", "PSS1P"})][0]
    assert [tags for _, tags in pattern.segments.suffixes] == [{"PL"}, {"PSS1P"}, {"ACC"}]
