"""`fill` and `check` on field sheets with 30% blanks and 20 typos.

python experiments/sheets.py [--seed N] [--sheets CODE|FILE...] [--page docs/results.md]

The sheets are sampled from UniMorph, and Tagalog's from the model-labelled sheets/tagalog.csv.
Seed 1 served for tuning, and seed 0 gives the figures. The words of the two don't overlap.
"""

import argparse
import csv
import random
import tempfile
import time
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

import numpy as np
from common import BINS, RESULTS, Result, copy_output_to_page, load_or_measure, print_table

import segmorph
from segmorph.core.examples import get_lemma_bucket
from segmorph.core.tags import Tagset, format_tags
from segmorph.corpus import ReadOptions, language_corpus, read_corpus
from segmorph.sheets import model_cache
from segmorph.sheets.checking import SheetChecker
from segmorph.sheets.filling import Guess, fill_blanks, select_questions
from segmorph.sheets.sheet import Sheet, read_sheet

POS_BY_LANGUAGE = {"nld": "V", "ron": "N", "sqi": "N", "kaz": "N", "swc": "V", "tgl": "V"}
TITLES = {
    "nld": "Dutch verbs",
    "ron": "Romanian nouns",
    "sqi": "Albanian nouns",
    "kaz": "Kazakh nouns",
    "swc": "Swahili verbs",
    "tgl": "Tagalog verbs",
}
TAGALOG = Path(__file__).parent / "sheets" / "tagalog.csv"  # model-labelled
MAX_WORDS, MAX_CELLS, BLANK_RATE, TYPO_COUNT, TOP_COUNT, QUESTION_COUNT = 150, 30, 0.3, 20, 40, 50

Forms = dict[tuple[str, Tagset], str]  # by lemma and cell


def sample_gold(language: str, seed: int, rng: random.Random) -> Forms:
    tables = defaultdict(dict)
    corpus = read_corpus(TAGALOG) if language == "tgl" else language_corpus(language, ["unimorph"])
    for row in corpus.examples:
        is_selected = POS_BY_LANGUAGE[language] in row.tags and row.form
        if is_selected and get_lemma_bucket(row.lemma) % 2 == seed % 2:
            tables[row.lemma].setdefault(row.tags, row.form)
    lemmas = rng.sample(sorted(tables), min(MAX_WORDS, len(tables)))
    sizes = Counter(cell for lemma in lemmas for cell in tables[lemma])
    cells = sorted((cell for cell in sizes if sizes[cell] >= len(lemmas) / 10), key=format_tags)
    cells = set(rng.sample(cells, MAX_CELLS) if len(cells) > 2 * MAX_CELLS else cells)
    return {
        (lemma, cell): form
        for lemma in lemmas
        for cell, form in tables[lemma].items()
        if cell in cells
    }


def corrupt_forms(gold: Forms, rng: random.Random) -> tuple[Forms, set[tuple[str, Tagset]]]:
    """Return the forms as they are recorded, and the keys of the typos among them."""
    recorded = {key: form for key, form in gold.items() if rng.random() >= BLANK_RATE}
    letters = sorted({letter for form in gold.values() for letter in form if letter.isalpha()})
    typos = rng.sample([key for key, form in recorded.items() if len(form) > 3], TYPO_COUNT)
    for key in typos:
        while recorded[key] == (form := gold[key]):
            index, letter = rng.randrange(len(form) - 1), rng.choice(letters)
            middle = rng.choice(["", letter, letter + form[index]]) + form[index + 1]
            middle = form[index + 1] + form[index] if rng.random() < 0.25 else middle
            recorded[key] = (form[:index] + middle + form[index + 2 :]).strip()
    return recorded, set(typos)


def write_sheet(gold: Forms, recorded: Forms, path: Path) -> Sheet:
    """Write a wide sheet and read it back. A cell that a word lacks is marked with a dash."""
    cells = sorted({cell for _, cell in gold}, key=format_tags)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["lemma", *map(format_tags, cells)])
        for lemma in dict.fromkeys(lemma for lemma, _ in gold):
            keys = [(lemma, cell) for cell in cells]
            writer.writerow(
                [lemma, *(recorded.get(key, "") if key in gold else "-" for key in keys)]
            )
    return read_sheet(path, ReadOptions())


def get_key(guess: Guess) -> tuple[str, Tagset]:
    return guess.field.word.lemma, guess.field.tags


def measure_sheet(name: str, seed: int) -> Result:
    """`name` is a language code, or the path of a complete sheet."""
    rng = random.Random(seed)
    if name in POS_BY_LANGUAGE:
        gold = sample_gold(name, seed, rng)
    else:
        gold = {(row.lemma, row.tags): row.form for row in read_corpus(name).examples if row.form}
    recorded, typos = corrupt_forms(gold, rng)
    path = RESULTS / f"sheets/{Path(name).stem}-{seed}.csv"
    sheet, start = write_sheet(gold, recorded, path), time.process_time()
    model = SheetChecker([sheet], None, {}).fit_shared_model()
    fit_end = time.process_time()
    guesses = fill_blanks(sheet, model)
    fill_end = time.process_time()
    suspects = SheetChecker([sheet], None, {}).check_forms()[:TOP_COUNT]
    seconds = fit_end - start, fill_end - fit_end, time.process_time() - fill_end
    hits = np.array([guess.form == gold[get_key(guess)] for guess in guesses])
    probabilities = np.array([guess.probability for guess in guesses])
    bins = np.minimum(probabilities * BINS, BINS - 1).astype(int)
    calibration_error = np.abs(np.bincount(bins, probabilities - hits)).sum() / len(hits)
    keys = [*map(get_key, guesses)]

    def count_errors(inflector: segmorph.Inflector) -> int:
        forms = inflector.inflect_many(keys, lenient=True)
        return sum(form != gold[key] for form, key in zip(forms, keys, strict=True))

    def count_fixed(questions: list[Guess]) -> int:
        """The model is not refitted, so that only the answers make the difference."""
        answers = {get_key(guess): gold[get_key(guess)] for guess in questions}
        answered = write_sheet(gold, recorded | answers, path.with_suffix(".answered.csv"))
        errors = sum(guess.form != gold[get_key(guess)] for guess in fill_blanks(answered, model))
        return int((~hits).sum()) - errors

    question_count = min(QUESTION_COUNT, len(guesses))
    return {
        "Blanks": len(guesses),
        "Errors of `fill`": int((~hits).sum()),
        "Of the model alone": count_errors(model),
        "Of `affix`": count_errors(segmorph.fit(sheet.corpus, system="affix")),
        "Calibration error": f"{calibration_error:.3f}",
        "Typos in the first 40": len(typos.intersection(map(get_key, suspects))),
        "Fixed by asking 50": count_fixed(select_questions(guesses, question_count)),
        "At random": count_fixed(rng.sample(guesses, question_count)),
        "CPU seconds: fit, fill, check": ", ".join(f"{value:.0f}" for value in seconds),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sheets", nargs="+", default=[*POS_BY_LANGUAGE], metavar="CODE|FILE")
    parser.add_argument("--page", type=Path, help="the page that has the block `sheets`")
    arguments = parser.parse_args()
    directory = tempfile.TemporaryDirectory()
    model_cache.get_home_directory = lambda: Path(directory.name)  # reuses no earlier fit
    seed = arguments.seed
    results = {
        Path(name).stem: load_or_measure(
            f"sheets/{Path(name).stem}-{seed}", partial(measure_sheet, name, seed)
        )
        for name in arguments.sheets
    }
    headings = ["Sheet", *next(iter(results.values()))]
    with copy_output_to_page(arguments.page, "sheets"):
        print_table(
            headings, [[TITLES.get(name, name), *row.values()] for name, row in results.items()]
        )
