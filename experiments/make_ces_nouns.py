"""Build ces-nouns, a lemma-disjoint benchmark of Czech noun tables, from two public sources.

They are UniMorph Czech, as in SIGMORPHON 2021, and the Czech Wiktionary's noun tables, as
collected in mdanka/czech. Then point SEGMORPH_DATA at the folder that you gave.
"""

import argparse
import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from segmorph.core.examples import get_lemma_bucket
from segmorph.core.files import write_atomically
from segmorph.corpus import locate_file
from segmorph.czech.lexicon.cells import CASES

# The order of the files decides the order of a cell's variants.
UNIMORPH = [f"sigmorphon2021/ces.{part}" for part in ("dev", "test", "train")]
WIKTIONARY = "wiktionary-ces/words.json"

CASE_NAMES = "nominative genitive dative accusative vocative locative instrumental"
CASE_NAME = dict(zip(CASES, CASE_NAMES.split(), strict=True))
NUMBER_NAME = {"SG": "singular", "PL": "plural"}
CELLS = [(case, number) for number in NUMBER_NAME for case in CASES]
GENDERS = {"m": "MASC", "f": "FEM", "n": "NEUT"}
WORD = re.compile(r"[^\W\d_]+(?:[ -][^\W\d_]+)*")

Table = list[list[str]]  # the variants in each of CELLS
Entry = dict[str, Any]


def unimorph_tables() -> dict[str, Table]:
    index = {f"N;{case};{number}": index for index, (case, number) in enumerate(CELLS)}
    tables: dict[str, Table] = defaultdict(lambda: [[] for _ in CELLS])
    for name in UNIMORPH:
        for line in locate_file(name).read_text(encoding="utf-8").splitlines():
            lemma, form, tags = line.split("\t")
            if tags in index:
                tables[lemma][index[tags]].append(form)
    return tables


def wiktionary_table(entry: Entry) -> Table:
    return [entry[CASE_NAME[case]][NUMBER_NAME[number]] or [] for case, number in CELLS]


def gender_tags(entry: Entry) -> str:
    gender = GENDERS[entry["gender"]]
    return f"MASC;{'ANIM' if entry['isAnimated'] else 'INAN'}" if gender == "MASC" else gender


def is_sound(lemma: str, table: Table) -> bool:
    """Reject tables with markup left in a form, or whose nominative is not the lemma."""
    nominative = table[0] or table[len(CASES)]
    return lemma in nominative and all(WORD.fullmatch(form) for cell in table for form in cell)


def split_of(lemma: str) -> str:
    bucket = get_lemma_bucket(lemma)
    return "test" if bucket < 2 else "dev" if bucket == 2 else "train"


def build() -> dict[str, list[str]]:
    """The lines of each file."""
    words = json.loads(locate_file(WIKTIONARY).read_text(encoding="utf-8"))
    entries = {lemma: entry for lemma, entry in words.items() if entry}
    sources = [{lemma: wiktionary_table(e) for lemma, e in entries.items()}, unimorph_tables()]
    lines: dict[str, list[str]] = defaultdict(list)
    for lemma in sorted({lemma for source in sources for lemma in source}):
        tables = [s[lemma] for s in sources if lemma in s and is_sound(lemma, s[lemma])]
        if not tables:
            continue
        cells = [
            "/".join(dict.fromkeys(form for cell in same for form in cell)) or "?"
            for same in zip(*tables, strict=True)
        ]
        lines[f"{split_of(lemma)}.txt"].append(";".join([lemma, *cells]))
        if lemma in entries:
            lines["gender.tsv"].append(f"{lemma}\t{gender_tags(entries[lemma])}")
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the files go in FOLDER/ces-nouns")
    directory = parser.parse_args().folder / "ces-nouns"
    for name, rows in build().items():
        with write_atomically(directory / name) as temporary_path:
            temporary_path.write_text("\n".join(rows) + "\n", encoding="utf-8", newline="")
        print(f"{directory / name}: {len(rows):,} lemmas")


if __name__ == "__main__":
    main()
