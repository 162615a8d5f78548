"""The model of `segmorph fit --lang ces` beside the bundled one.

python experiments/czech_public.py MODEL [--split test] [--page docs/results.md]

The dev split is CAC dev, the stored values' dev file, and the nouns of `ces-nouns` dev that neither
model stores. The test split is CAC test, the stored values' test file and the neologisms.
"""

import argparse
import csv
from collections.abc import Sequence
from pathlib import Path

from common import copy_output_to_page, print_table, read
from treebanks import CONTENT, fold, is_inflected, tokens

import segmorph
from segmorph.core.tags import get_part_of_speech
from segmorph.corpus.public.catalogue import find_sources
from segmorph.corpus.public.languages import read_source
from segmorph.czech.lexicon.sources import map_to_starter_cells
from segmorph.evaluation import evaluate
from segmorph.inflector.storage.store import get_bundled_model_path

STORED_VALUES = Path(__file__).parent / "stored-values"

Errors = list[str | None]  # for each item, a description of the error, or None if it is correct


def check_treebank_forms(model: segmorph.Inflector, split: str) -> Errors:
    words = [token for token in tokens(f"cs_cac-ud-{split}") if is_inflected(token)]
    answers = model.answer([word.request for word in words])
    return [
        None if fold(answer.form) == fold(word.form) else f"{answer.form} for {word.form}"
        for word, answer in zip(words, answers, strict=True)
    ]


def check_treebank_lemmas(model: segmorph.Inflector, split: str) -> Errors:
    words = [token for token in tokens(f"cs_cac-ud-{split}") if token.upos in CONTENT]
    analyses = model.analyze_many([word.form for word in words])
    lemmas = (readings[0].lemma if readings else None for readings in analyses)
    return [
        None if fold(lemma) == fold(word.lemma) else f"{word.form}: {lemma} for {word.lemma}"
        for word, lemma in zip(words, lemmas, strict=True)
    ]


def check_stored_values(model: segmorph.Inflector, split: str) -> Errors:
    with (STORED_VALUES / f"{split}.tsv").open(encoding="utf-8") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    answers = model.answer(segmorph.Request(row["input"], row["tags"]) for row in rows)
    return [
        None
        if answer.form in row["expected"].split("/")
        else f"{answer.form} for {row['expected']}"
        for row, answer in zip(rows, answers, strict=True)
    ]


def score_verb_rows(models: Sequence[segmorph.Inflector]) -> list[object]:
    """Return the percentage of MorphyNet's verb rows whose form each model stores in their cell."""
    (source,) = find_sources("morphynet", "ces")
    rows = [row for row in read_source(source).examples if get_part_of_speech(row.tags) == "V"]
    mapped, _ = map_to_starter_cells(rows, "morphynet")
    requests = [segmorph.Request(row.lemma, row.tags - {"PFV", "IPFV"}) for row in mapped]
    shares = []
    for model in models:
        stored_lines = {
            row.line
            for row, answer in zip(mapped, model.answer(requests, top=8), strict=True)
            if answer.attested and any(row.form == option.form for option in answer.alternatives)
        }
        shares.append(100 * len(stored_lines) / len(rows))
    return ["MorphyNet's verb rows that are stored", len(rows), *shares]


def score_new_nouns(models: Sequence[segmorph.Inflector], split: str) -> list[object]:
    if split == "test":
        name, gold = "Neologisms", read("czech-oov/test_oov_data.txt")
    else:
        name, gold = "Nouns that neither stores", read("ces-nouns/dev.txt")
        gold = [row for row in gold if not any(model.knows(row.lemma) for model in models)]
    scores = [evaluate(gold, model=model).to_json() for model in models]
    return [name, scores[0]["forms"], *(score["form_accuracy"] for score in scores)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    parser.add_argument("--page", type=Path, help="write the tables into this Markdown page")
    options = parser.parse_args()
    models = [segmorph.load(get_bundled_model_path("ces")), segmorph.load(options.model)]
    checks = {
        "CAC forms": check_treebank_forms,
        "CAC first lemmas": check_treebank_lemmas,
        "Stored values": check_stored_values,
    }
    rows: list[Sequence[object]] = []
    for name, check in checks.items():
        bundled, fitted = (check(model, options.split) for model in models)
        accuracies = (100 * errors.count(None) / len(errors) for errors in (bundled, fitted))
        rows.append([name, len(bundled), *accuracies])
        for before, after in zip(bundled, fitted, strict=True):
            if options.split == "dev" and bool(before) != bool(after):
                print(f"{name}, {'fixed' if before else 'broken'}: {before or after}")
    rows += [score_new_nouns(models, options.split), score_verb_rows(models)]
    with copy_output_to_page(options.page, "czech public"):
        print_table(["", "Items", "Bundled, %", "With public data, %"], rows)


if __name__ == "__main__":
    main()
