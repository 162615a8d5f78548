"""How well the starter lexicon agrees with public Czech data, on the cells that both have.

Run it with --differences to list every cell where the two have no form in common.
"""

import argparse
from collections import defaultdict

from segmorph.core.examples import Example
from segmorph.core.tags import Tagset, format_tags, get_part_of_speech, parse_tags
from segmorph.corpus import locate_file, read_corpus
from segmorph.czech.lexicon.sources import map_to_starter_cells
from segmorph.czech.starter import expand_entry, read_starter_entries

Table = dict[Tagset, list[str]]

ASPECT = frozenset({"PFV", "IPFV"})
GENDER = parse_tags("MASC;FEM;NEUT;ANIM;INAN")


def group_tables(examples: list[Example]) -> dict[tuple[str, str], Table]:
    """Return the variants of each cell, by lemma and part of speech."""
    tables_by_word: dict[tuple[str, str], Table] = defaultdict(dict)
    for lemma, form, tags, *_ in examples:
        pos = get_part_of_speech(tags)
        if form is not None:
            tables_by_word[lemma, pos].setdefault(
                tags - GENDER if pos == "N" else tags - ASPECT, []
            ).append(form)
    return tables_by_word


def print_agreement(name: str, pos: str, public: list[Example], *, differences: bool) -> None:
    # The public nouns have no gender, so a spelling that is two words counts by the closer one.
    starter_tables = defaultdict(list)
    for entry in read_starter_entries():
        if pos in entry.kind:
            starter_tables[entry.lemma, pos].extend(group_tables(expand_entry(entry)).values())
    lemmas = cells = shared = first = 0
    for (lemma, public_pos), public_table in group_tables(public).items():
        if not (homographs := starter_tables.get((lemma, public_pos))):
            continue
        table = max(homographs, key=lambda table: len(find_agreeing_cells(table, public_table)))
        compared = [cell for cell in table if cell in public_table]
        agreed = find_agreeing_cells(table, public_table)
        lemmas += 1
        cells += len(compared)
        shared += len(agreed)
        first += sum(table[cell][0] in public_table[cell] for cell in compared)
        for cell in compared:
            if differences and cell not in agreed:
                print(lemma, format_tags(cell), "/".join(table[cell]), "/".join(public_table[cell]))
    print(
        f"{name}: {lemmas:,} lemmas, {cells:,} cells; a form in common {shared / cells:.2%}; "
        f"our first form is theirs {first / cells:.2%}"
    )


def find_agreeing_cells(starter_tables: Table, public_table: Table) -> set[Tagset]:
    return {
        cell
        for cell in starter_tables
        if set(starter_tables[cell]) & set(public_table.get(cell, ()))
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--differences", action="store_true")
    differences = parser.parse_args().differences
    nouns = read_corpus(locate_file("ces-nouns/train.txt")).examples
    print_agreement("ces-nouns train", "N", nouns, differences=differences)
    paths = [locate_file(f"sigmorphon2021/ces.{part}") for part in ("train", "dev", "test")]
    unimorph, skipped = map_to_starter_cells(read_corpus(*paths).examples, "unimorph")
    print_agreement("UniMorph adjectives", "ADJ", unimorph, differences=differences)
    print_agreement("UniMorph verbs", "V", unimorph, differences=differences)
    print(f"UniMorph in the starter's cells: {len(unimorph):,} rows")
    for reason, count in skipped.items():
        print(f"  skipped {count:,}: {reason}")


if __name__ == "__main__":
    main()
