"""Forms of Czech municipalities, judged by a Hunspell dictionary, which the model never reads.

python experiments/towns.py [--split test] [--errors] [--page docs/results.md]

It needs `hunspell` and Debian's `hunspell-cs`. The list has no forms, so a name is scored if it is
one word that the lexicon lacks and the dictionary declines. It is right if its four oblique forms
belong to that entry and it has changed. A checksum splits the names, and errors are listed for
dev only.
"""

import argparse
import subprocess
import zlib
from collections.abc import Iterable
from pathlib import Path

from common import copy_output_to_page, print_table

import segmorph
from segmorph.corpus import locate_file

CASES = ("GEN", "DAT", "LOC", "INS")
SPLITS = ("dev", "test")


def find_stems(forms: Iterable[str], dictionary: Path) -> set[tuple[str, ...]]:
    """Return the (form, stem) pairs that Hunspell accepts, in lower case."""
    command = "hunspell", "-i", "UTF-8", "-s", "-d", dictionary.with_suffix("")
    text = "\n".join(dict.fromkeys(forms))
    result = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=True)
    return {tuple(line.lower().split()) for line in result.stdout.splitlines()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=SPLITS, default="dev")
    parser.add_argument("--dictionary", type=Path, default="/usr/share/hunspell/cs_CZ.dic")
    parser.add_argument("--errors", action="store_true", help="list the errors")
    parser.add_argument("--page", type=Path, help="write the table into this Markdown page")
    options = parser.parse_args()
    ces, entries = segmorph.load("ces"), options.dictionary.read_text(encoding="utf-8").splitlines()
    declined = {entry.partition("/")[0] for entry in entries if "/" in entry}
    lines = locate_file("places/cities.txt").read_text(encoding="utf-8").splitlines()
    names = [
        name
        for name in dict.fromkeys(lines)
        if SPLITS[zlib.crc32(name.encode()) % 2] == options.split and not name.startswith("#")
    ]
    scored = [name for name in names if name in declined and not ces.knows(name)]
    table = []
    for label, hint in {"`PLACE`": "PLACE;", "None": ""}.items():
        columns = [ces.inflect_many((name, hint + case) for name in names) for case in CASES]
        forms = dict(zip(names, zip(*columns, strict=True), strict=True))
        stems = find_stems(
            (form or "" for name in scored for form in forms[name]), options.dictionary
        )
        unchanged = {name for name in names if {*forms[name]} <= {name, None}}
        wrong = [
            name
            for name in scored
            if name in unchanged
            or any((str(form).lower(), name.lower()) not in stems for form in forms[name])
        ]
        personal = [name for name in names if "ovi" in (forms[name][2] or "")[-3:]]
        accuracy = 100 - 100 * len(wrong) / len(scored)
        table.append([label, len(scored), accuracy, len(names), len(unchanged), len(personal)])
        if options.errors and options.split == "dev":
            print(
                *(f"{hint} {name}: {', '.join(map(str, forms[name]))}" for name in wrong), sep="\n"
            )
    headings = "Hint", "Names scored", "Right, %", "All names", "Undeclined", "Locative in -ovi"
    with copy_output_to_page(options.page, "towns"):
        print_table(headings, table)


if __name__ == "__main__":
    main()
