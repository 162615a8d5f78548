"""The default system on Czech nouns: with hints, with word lists, on neologisms, and bundled.

python experiments/czech.py [--hunspell FILE.dic] [--page docs/results.md]
"""

import argparse
from functools import cache, partial
from pathlib import Path

from common import (
    Result,
    compute_calibration_error,
    copy_output_to_page,
    load_or_measure,
    print_table,
    read,
)

import segmorph
from segmorph.core.examples import Example
from segmorph.core.tags import parse_tags
from segmorph.corpus import as_hints, locate_file
from segmorph.corpus.wordfreq_lists import load_wordfreq_list
from segmorph.corpus.wordlists import Words, load_word_list
from segmorph.evaluation import evaluate

TRAIN, DEV, TEST = (f"ces-nouns/{part}.txt" for part in ("train", "dev", "test"))


def score_model(model: segmorph.Inflector, gold: list[Example]) -> Result:
    return evaluate(gold, model=model).to_json() | {"ece": compute_calibration_error(model, gold)}


@cache
def fit_model(words: Words = None) -> segmorph.Inflector:
    return segmorph.fit(read(TRAIN), words=words)


def score_without_hints(words: Words) -> Result:
    return score_model(fit_model(words), read(TEST))


def score_with_hints(_: Words) -> Result:
    hints = as_hints(locate_file("ces-nouns/gender.tsv"))
    model = segmorph.fit(read(TRAIN), hints=hints).using(hints=hints)
    return score_model(model, [example for example in read(TEST) if example.lemma in hints])


def score_neologisms(_: Words) -> Result:
    return score_model(segmorph.fit(read(TRAIN, DEV, TEST)), read("czech-oov/test_oov_data.txt"))


def score_bundled_model(words: Words) -> Result:
    model = segmorph.load("ces").using(words=words)
    return score_model(model, [example for example in read(TEST) if not model.knows(example.lemma)])


def score_analyses() -> Result:
    """Of unseen nouns' forms, with no list: how often the lemma and cell are among the analyses."""
    gold = [example for example in read(TEST) if example.form]
    all_analyses = fit_model(None).analyze_many(example.form for example in gold)
    hits = sum(
        any(
            (analysis.lemma, parse_tags(analysis.tags)) == (example.lemma, example.tags)
            for analysis in analyses
        )
        for example, analyses in zip(gold, all_analyses, strict=True)
    )
    return {"among": 100 * hits / len(gold), "analyses": sum(map(len, all_analyses)) / len(gold)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hunspell", metavar="FILE.dic", help="cs_CZ.dic, of Debian's hunspell-cs")
    parser.add_argument("--page", type=Path, help="write the tables into this Markdown page")
    options = parser.parse_args()
    lists: dict[str, Words] = {"none": None, "wordfreq": load_wordfreq_list("ces")}
    if options.hunspell:
        lists["Hunspell"] = load_word_list(options.hunspell)
    tests = [
        *(("Test", "its training part", score_without_hints, name) for name in lists),
        ("Test, given gender and animacy", "the same, with hints", score_with_hints, "none"),
        *(("Test, not in the lexicon", "bundled", score_bundled_model, name) for name in lists),
        ("Neologisms", "all of `ces-nouns`", score_neologisms, "none"),
    ]
    rows = []
    for test, model, score, name in tests:
        result = load_or_measure(f"czech/{score.__name__}-{name}", partial(score, lists[name]))
        low, high = result["form_interval"]
        accuracies = result["form_accuracy"], f"{low:.1f}–{high:.1f}", result["paradigm_accuracy"]
        rows.append([test, model, name, result["lemmas"], *accuracies, f"{result['ece']:.3f}"])
    analyses = load_or_measure("czech/analyses", score_analyses)
    with copy_output_to_page(options.page, "czech nouns"):
        headings = "Lemmas", "Forms, %", "95% interval", "Paradigms, %", "Calibration error"
        print_table(["Words", "Model", "Word list", *headings], rows)
        headings = "Test forms with a correct analysis, no word list, %", "Analyses a form"
        print_table(headings, [[*analyses.values()]])


if __name__ == "__main__":
    main()
