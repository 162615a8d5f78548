import base64
import re
from html.parser import HTMLParser
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

import segmorph
from segmorph import DataError, TagError
from segmorph.cli.options import shorten_paths
from segmorph.evaluation import Ensemble, compare, evaluate, oracle, vote
from segmorph.reports.comparison import build_comparison_page, build_comparison_tables
from segmorph.reports.figures import print_tables

LEMMAS = [first + second + "t" for first in "bcfhmr" for second in "aeiou"]


def make_nouns(lemmas, plural, genitive="'s"):
    endings = {"N;NOM;PL": plural, "N;GEN;SG": genitive}
    return [(lemma, lemma + ending, tags) for lemma in lemmas for tags, ending in endings.items()]


def model(plural, genitive="'s"):
    return segmorph.fit(make_nouns(["dog", "pen"], plural, genitive), system="retrograde")


GOLD = make_nouns(LEMMAS, "s")
TRAIN = make_nouns(["dog", "pen"], "s")


def test_an_ensemble_inflects_as_its_majority_does():
    ensemble = Ensemble([model("en"), model("s", "i"), model("s")])
    table = {"N;GEN;SG": "cat's", "N;NOM;PL": "cats"}
    assert ensemble.inflect("cat", "N;NOM;PL") == "cats"
    assert ensemble.inflect_many(("cat", tags) for tags in table) == list(table.values())
    assert ensemble.paradigm("cat") == ensemble.paradigms(["cat"])[0] == table
    (answer,) = ensemble.answer([segmorph.Request("cat", "N;NOM;PL")])
    assert (answer.form, answer.probability) == ("cats", 2 / 3)
    assert evaluate(GOLD, model=ensemble).form_accuracy == 100
    corrected = ensemble.using(corrections=[("ox", "oxen", "N;NOM;PL")])
    assert corrected.inflect("ox", "N;NOM;PL") == "oxen"


def test_an_ensemble_reports_unknown_tags_as_a_model_does():
    ensemble = Ensemble([model("s"), model("en")])
    with pytest.raises(TagError, match="WILD"):
        ensemble.inflect("cat", "N;WILD")
    assert "WILD" in ensemble.answer([segmorph.Request("cat", "N;WILD")])[0].error


def test_ties_are_seeded_and_keep_a_paradigm_whole():
    models = [model("s"), model("en", "i")]
    first, again, other = (evaluate(GOLD, model=Ensemble(models, seed=n)) for n in (0, 0, 1))
    assert first == again != other
    assert 0 < first.paradigm_accuracy == first.form_accuracy < 100
    assert vote([evaluate(GOLD, model=member) for member in models], seed=1) == other


def test_the_oracle_is_right_wherever_any_system_is():
    halves = [evaluate(GOLD, model=member) for member in (model("s", "i"), model("en"))]
    assert [half.paradigm_accuracy for half in halves] == [0, 0]
    assert oracle(halves).paradigm_accuracy == 100


@pytest.fixture(scope="module")
def comparison():
    nearly = make_nouns(LEMMAS[:1], "en") + make_nouns(LEMMAS[1:], "s")
    return compare(
        GOLD,
        train=TRAIN,
        systems=["copy", "retrograde"],
        models={"[red]mine": model("en")},
        predictions={"theirs": nearly},
    )


def test_systems_are_ranked_timed_and_tested_against_the_best(comparison):
    report = comparison.to_json()
    best, theirs, mine, copy = report["systems"]
    assert [row["name"] for row in report["systems"]] == [
        "retrograde",
        "theirs",
        "[red]mine",
        "copy",
    ]
    assert best["p_values"] is None
    assert theirs["p_values"] == {"form": 1, "paradigm": 1}
    assert mine["p_values"]["form"] < 0.001
    assert best["fit_seconds"] > 0 and mine["fit_seconds"] is None
    assert mine["forms_per_second"] > 0 and theirs["forms_per_second"] is None
    assert copy["partitions"]["features"] == {"accuracy": 0, "count": 60}
    assert report["ensemble"]["voters"] == ["retrograde", "theirs", "[red]mine"]
    assert report["ensemble"]["form_accuracy"] == theirs["form_accuracy"]
    assert report["oracle"]["form_accuracy"] == 100


def test_the_terminal_shows_names_as_they_are(comparison, capsys):
    print_tables(build_comparison_tables(comparison))
    assert re.search(r"\[red\]mine +50\.00 +\* <\.001", capsys.readouterr().out)


def test_the_terminal_gets_no_control_codes(capsys):
    print_tables(build_comparison_tables(compare(GOLD, predictions={"\x1b[2Jname": GOLD})))
    assert "\ufffd[2Jname" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "nothing to compare"),
        ({"systems": ["copy"]}, "needs training data"),
        ({"train": TRAIN, "systems": ["copy", "copy"]}, "named twice"),
        ({"train": TRAIN, "systems": ["copy", "lsmt"]}, "no system 'lsmt'"),
        (
            {"train": TRAIN, "systems": ["copy"], "predictions": {"cut": GOLD[1:]}},
            "^cut: .*line up",
        ),
    ],
)
def test_invalid_input_is_rejected_before_fitting(monkeypatch, arguments, message):
    monkeypatch.setattr("segmorph.evaluation.comparison.fit", lambda *_, **__: pytest.fail("fit"))
    with pytest.raises(DataError, match=message):
        compare(GOLD, **arguments)


def test_gold_that_was_trained_or_tuned_on_gives_a_warning(caplog):
    comparison = compare(GOLD, train=GOLD[:4], dev=GOLD[4:], systems=["retrograde"])
    assert "dev data shares cells" in caplog.text
    assert "4 of the 60 gold cells" in caplog.text
    assert "4 of the 60 gold cells" in build_comparison_page(comparison, "").render()


class ParsedPage(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def test_the_page_is_self_contained_and_users_text_stays_text():
    lemma, name = "<script>alert(1)</script>", r"_<b>$\oops$ 漢"
    gold = [(lemma, "<i>", "N;<U>"), ("ox", "oxen", "N;PL")]
    wrong = [(lemma, "<marquee>", "N;<U>"), ("ox", "oxes", "N;PL")]
    comparison = compare(gold, predictions={name: wrong, "right": gold})
    page = ParsedPage(build_comparison_page(comparison, "<em>").render())
    assert not page.tags & {"script", "b", "i", "u", "marquee", "em", "link"}
    assert {lemma, name, "<marquee>", "N;<U>"} <= set(page.texts)
    assert all(link.startswith(("data:", "#")) for link in page.links)
    plots = [link.partition(",")[2] for link in page.links if link.startswith("data:")]
    assert len(plots) == 3
    for plot in plots:
        assert name in ElementTree.fromstring(base64.b64decode(plot)).itertext()


def test_a_page_with_no_errors_has_no_empty_sections():
    page = build_comparison_page(compare(GOLD, predictions={"right": GOLD}), "").render()
    assert re.findall("<h2>(.*)</h2>", page) == ["Accuracy"]


def test_speed_excludes_loading(monkeypatch):
    kept = Path(__file__).parent / "models" / "1-segment.segmorph"
    model, loaded = segmorph.load(kept), []
    lemma = next(iter(model._model.lexicon.lemmas))
    tags, form = next(iter(model.paradigm(lemma).items()))

    def clock():
        loaded.append("ranking_stage" in vars(model.system.components))
        return len(loaded)

    monkeypatch.setattr("segmorph.evaluation.comparison.time", SimpleNamespace(perf_counter=clock))
    compare([(lemma, form, tags)], models={"kept": model})
    assert loaded == [True, True]


def test_the_ensemble_picks_its_members_on_dev():
    models = {"good": model("s"), "poor": model("en"), "poorer": model("en", "i")}
    without_dev, with_dev = (
        compare(GOLD, models=models, dev=dev) for dev in (None, make_nouns(["wug"], "s"))
    )
    assert without_dev.ensemble.form_accuracy == 50
    assert with_dev.ensemble.form_accuracy == 100
    assert with_dev.to_json()["ensemble"]["voters"] == ["good"]


def test_equal_file_names_get_the_shortest_distinct_paths():
    paths = [Path("/a/long/way/first/out.tsv"), Path("/a/long/way/second/out.tsv"), Path("x/own")]
    assert [*map(Path, shorten_paths(paths).values())] == [
        Path("first/out.tsv"),
        Path("second/out.tsv"),
        Path("own"),
    ]
