"""Check a model's exports with `hunspell` and `foma`.

python experiments/export.py [MODEL] [--step N]

A near miss is a form with one letter deleted, inserted or replaced that is no form or lemma itself.
"""

import argparse
import random
import subprocess
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from segmorph.export.hunspell import write_hunspell
from segmorph.export.lexc import write_lexc
from segmorph.export.lexemes import Lexeme, collect_lexemes, list_composed_cells
from segmorph.inflector.storage.store import open_model

NEAR_MISS_COUNT = 100_000


def run_program(*command: str | Path, lines: Iterable[str] = ()) -> list[str]:
    text = "".join(f"{line}\n" for line in lines)
    result = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=True)
    return [line for line in result.stdout.splitlines() if line]


def draw_near_misses(forms: list[str], lemmas: Iterable[str]) -> set[str]:
    """Hunspell accepts a word in capitals too, so only lowercase words are drawn."""
    rng, near_misses = random.Random(0), set()
    words = [form for form in forms if form.isalpha() and form.islower()]
    for word in rng.choices(words, k=NEAR_MISS_COUNT):
        index, letter = rng.randrange(len(word)), rng.choice(rng.choice(words))
        replacement = rng.choice(["", letter, letter + word[index]])
        near_misses.add(word[:index] + replacement + word[index + 1 :])
    return near_misses - {"", *forms, *lemmas}


def check_hunspell(lexemes: list[Lexeme], stem: Path, step: int) -> None:
    paths = stem.with_suffix(".dic"), stem.with_suffix(".aff")
    with paths[0].open("w", encoding="utf-8") as dic, paths[1].open("w", encoding="utf-8") as aff:
        write_hunspell(lexemes, dic, aff, [])
    print("Hunspell:", *(f"{path.name} {path.stat().st_size:,} bytes" for path in paths))
    forms = sorted({form for lexeme in lexemes for _, form in lexeme.forms if " " not in form})
    command = "hunspell", "-i", "UTF-8", "-d", stem
    rejected = run_program(*command, "-L", lines=forms[::step])
    print(f"  rejected {len(rejected)} of {len(forms[::step]):,} forms", *rejected[:20])
    near_misses = draw_near_misses(forms, (lexeme.lemma for lexeme in lexemes))
    accepted = run_program(*command, "-G", lines=near_misses)
    print(f"  accepted {len(accepted)} of {len(near_misses):,} near misses", *accepted[:20])


def check_foma(lexemes: list[Lexeme], stem: Path, step: int) -> None:
    source, binary = stem.with_suffix(".lexc"), stem.with_suffix(".bin")
    with source.open("w", encoding="utf-8") as file:
        write_lexc(lexemes, file, [])
    log = run_program("foma", "-e", f"read lexc {source}", "-e", f"save stack {binary}", "-s")
    pairs = {
        (f"{lemma}+{tags.replace(';', '+')}", form)
        for lemma, forms in lexemes
        for tags, form in forms
    }
    print(f"foma: {len(pairs):,} pairs;", *(line for line in log if "paths" in line))
    for side, options in enumerate((["-i"], [])):
        inputs = set(sorted({pair[side] for pair in pairs})[::step])
        lines = run_program("flookup", *options, binary, lines=inputs)
        actual = {tuple(line.split("\t")[:: -1 if side else 1]) for line in lines}
        expected = {pair for pair in pairs if pair[side] in inputs}
        action, differences = ("generation", "analysis")[side], sorted(actual ^ expected)
        print(f"  {action}: {len(differences)} of {len(expected):,} pairs differ", *differences[:5])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="ces")
    parser.add_argument("--step", type=int, default=1, help="look up every Nth form only")
    parser.add_argument("--directory", type=Path, help="keep the exports here")
    arguments = parser.parse_args()
    model, start = open_model(arguments.model), time.process_time()
    lexemes = [*collect_lexemes(model, {}, 0.5, list_composed_cells(model))]
    print(f"{len(lexemes):,} lemmas in {time.process_time() - start:.0f} CPU seconds")
    with tempfile.TemporaryDirectory() as directory:
        for check_export in (check_hunspell, check_foma):
            check_export(lexemes, Path(arguments.directory or directory, "export"), arguments.step)
