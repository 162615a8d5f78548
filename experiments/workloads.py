"""The benchmark's models and inputs. Models are fitted once for each version of the code."""

import random
import sys
from functools import cache
from pathlib import Path

from common import Result, load_or_measure
from peers import WORK, measure_process
from russian import export_dictionary

import segmorph
from segmorph.corpus import locate_file, read_corpus
from segmorph.corpus.wordfreq_lists import load_wordfreq_list
from segmorph.czech.starter import read_starter_entries

SEGMORPH = Path(sys.executable).with_name("segmorph")
_CZECH_TREEBANKS = ("cac-ud-dev", "cac-ud-test", "cltt-ud-dev", "poetry-ud-test")


def get_training_path(name: str) -> Path:
    if name == "russian":
        return export_dictionary()[0]
    if name == "ces-nouns-tenth":
        lines = get_training_path("ces-nouns").read_text(encoding="utf-8").splitlines(keepends=True)
        (path := WORK / "tenth.txt").write_text("".join(lines[::10]), encoding="utf-8")
        return path
    return locate_file(
        "ces-nouns/train.txt" if name == "ces-nouns" else f"sigmorphon2022/{name}.train"
    )


def fit_once(name: str, *options: str) -> Result:
    """Return the time and memory of a fit through the command line, and the model's path."""
    label = "-".join([name, *options[1:]])
    path = WORK / f"{label}.segmorph"
    command = SEGMORPH, "fit", "--train", get_training_path(name), "--model", path, *options
    return load_or_measure(f"benchmark/fit-{label}", lambda: measure_process(*command)) | {
        "model": path
    }


def load_model(name: str, *options: str) -> segmorph.Inflector:
    return segmorph.load("ces" if name == "ces" else fit_once(name, *options)["model"])


@cache
def invent_nouns(language: str, count: int, seed: int = 0) -> list[str]:
    """Return words that the model doesn't store, each spliced from three held-out nouns."""
    path = locate_file("ces-nouns/test.txt") if language == "ces" else export_dictionary()[1]
    rows = read_corpus(path).examples
    lemmas = sorted({row.lemma for row in rows if row.lemma.isalpha() and len(row.lemma) > 4})
    model, rng, nouns = load_model(language), random.Random(seed), dict[str, None]()
    while len(nouns) < count:
        start, middle, end = rng.choices(lemmas, k=3)
        if not model.knows(noun := start[:2] + middle[2:4].lower() + end[2:].lower()):
            nouns[noun] = None
    return list(nouns)


def invent_russian_forms(count: int) -> list[str]:
    """Return one random form of each of `count` invented nouns."""
    tables = load_model("russian").paradigms(invent_nouns("russian", count, seed=1), "N")
    rng = random.Random(0)
    return [rng.choice([*filter(None, table.values())]) for table in tables]


def sample_listed_nouns(count: int) -> list[str]:
    """Return Czech words that the list has with a noun's endings, and that the lexicon lacks."""
    listed, model = load_wordfreq_list("ces").read(), load_model("ces")
    endings = {"a": ("ou", "y"), "o": ("em", "u"), "e": ("í", "i")}
    nouns = [
        word
        for word in listed
        if len(word) > 3 and word.isalpha() and word[-1] not in "áéěiíuůúyý"
        for stem in [word[:-1] if word[-1] in endings else word]
        if all(stem + ending in listed for ending in endings.get(word[-1], ("em", "u")))
        and not model.knows(word)
    ]
    return random.Random(0).sample(nouns, count)


def sample_full_names(count: int) -> list[str]:
    """Pair the lexicon's first names with surnames that the list has in -ová, by frequency rank."""
    rng, entries = random.Random(0), read_starter_entries(["first-names"])
    listed = load_wordfreq_list("ces").read()
    feminine = [word for word in listed if word.endswith("ová") and word.isalpha()]
    feminine = [word for word in feminine if word[:-1] + "ý" not in listed and len(word) > 5]
    stems = [word[:-3] for word in feminine]
    masculine = [
        stem + "a" if stem not in listed and stem + "a" in listed else stem for stem in stems
    ]
    names = []
    for gender, surnames in ("FEM", feminine), ("MASC", masculine):
        first_names = sorted(
            (entry.lemma for entry in entries if gender in entry.kind),
            key=lambda name: -listed.get(name.lower(), 0),
        )
        columns = (
            rng.choices(
                pool, [1 / (rank + len(pool) / 50) for rank in range(len(pool))], k=count // 2
            )
            for pool in (first_names, surnames)
        )
        names += [f"{first} {last.title()}" for first, last in zip(*columns, strict=True)]
    return rng.sample(names, len(names))


def sample_czech_text(count: int) -> list[str]:
    """Return all tokens of the Czech treebanks, and then words drawn by wordfreq's frequencies.

    The treebanks have 39,000 tokens. Independent draws repeat less than real text does.
    """
    paths = [locate_file(f"ud/cs_{name}.conllu") for name in _CZECH_TREEBANKS]
    lines = (line for path in paths for line in path.read_text(encoding="utf-8").splitlines())
    tokens = [fields[1] for line in lines if (fields := line.split("\t"))[0].isdigit()]
    listed = load_wordfreq_list("ces").read()
    weights = [10**log_frequency for log_frequency in listed.values()]
    return tokens + random.Random(0).choices([*listed], weights, k=count - len(tokens))
