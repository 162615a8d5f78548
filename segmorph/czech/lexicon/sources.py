"""Public Czech data, mapped onto the starter lexicon's cells so that they can be merged."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from functools import cache

from segmorph.core.examples import Example
from segmorph.core.tags import NO_TAGS, Tagset, get_part_of_speech, parse_tags
from segmorph.czech.lexicon.grids import build_grid

OUTSIDE_GRID = "the starter lexicon stores no such cell"
STRAY_CHARACTERS = "stray characters in the form"
ANIMACY = "noun with animacy, which is often reversed"
DAMAGED_TABLE = "damaged table"
LOCATIVE = "instrumental labelled as locative"
PAST_WITHOUT_AGREEMENT = "past tense without agreement"

_ANIMACY = parse_tags("ANIM;INAN")
_GENDER = parse_tags("MASC;FEM;NEUT") | _ANIMACY
_ASPECT = parse_tags("IPFV;PFV")
_INHERENT = {"N": _GENDER, "ADJ": NO_TAGS, "V": _ASPECT}
_CITATION_CELLS = {parse_tags("N;NOM;SG"), parse_tags("V;NFIN")}
# Where an adjective's masculine depends on animacy, only the animate is labelled.
_CELLS_WITH_ANIMACY = [parse_tags(cell) for cell in ("ACC;SG", "NOM;PL", "VOC;PL")]
# For each source, tags that a row has together, and the tags that replace them.
_TAG_REWRITES = {
    "morphynet": {
        "V;V.PTCP;PST": "V.PTCP;PRF;ACT",
        "V;V.PTCP": "V.PTCP",
        "V;V.CVB": "V.CVB",
        "IMP;PRS": "IMP",
        "ADJ;LGSPEC1;NOM": "ADJ;SHORT",
    },
    "unimorph": {
        "V;COND;PRS;MASC;ANIM;1;PL": "V;COND;PRS;MASC;ANIM;3;PL",
        "V;COND;PRS;MASC;INAN;1;PL": "V;COND;PRS;MASC;INAN;3;PL",
    },
}
_MISLABELLED_PRESENT = parse_tags("V;IND;PST;2;SG")  # UniMorph's; a real past has a gender
_STRAY_CHARACTER = re.compile(r"[^\w -]")
_COMPARED_ADJECTIVE = re.compile("nej.+[šč]í|.+[eě]jší")


def map_to_starter_cells(
    examples: list[Example], collection: str
) -> tuple[list[Example], dict[str, int]]:
    """Rewrite a source's tags as the starter lexicon's.

    A row that leaves gender or animacy open becomes a row for each cell that it stands for.

    Args:
        examples: The source's rows.
        collection: ``"unimorph"`` or ``"morphynet"``.

    Returns:
        The mapped rows, and the number of skipped rows for each reason.

    >>> row = Example("jarní", "jarním", parse_tags("ADJ;DAT;PL"))
    >>> len(map_to_starter_cells([row], "unimorph")[0])
    4
    """
    faults = dict(_find_unimorph_faults(examples)) if collection == "unimorph" else {}
    mapped: list[Example] = []
    skipped: Counter[str] = Counter()
    for example in examples:
        lemma, form, tags, segments, line = example
        if not (cells := _map_tags(tags, collection)):
            skipped[OUTSIDE_GRID] += 1
        elif faults and example in faults:
            skipped[faults[example]] += 1
        elif form and not form.isalpha() and set(_STRAY_CHARACTER.findall(form)) - set(lemma):
            skipped[STRAY_CHARACTERS] += 1
        elif cells == (tags,):
            mapped.append(example)
        else:
            mapped.extend(Example(lemma, form, cell, segments, line) for cell in cells)
    return mapped, dict(skipped)


def is_derived_form(lemma: str, pos: str, known_forms: Container[str]) -> bool:
    """Return whether `lemma` is a comparative, a superlative, or a known form's negation."""
    if pos == "ADJ" and _COMPARED_ADJECTIVE.fullmatch(lemma):
        return True
    return pos != "N" and lemma.startswith("ne") and lemma[2:] in known_forms


@cache
def _map_tags(tags: Tagset, collection: str) -> tuple[Tagset, ...]:
    """Return the cells that a row stands for, each with a noun's gender or a verb's aspect."""
    pos = get_part_of_speech(tags)
    if pos not in _INHERENT:
        return ()
    if "FEM+NEUT" in tags:
        variants = (tags - {"FEM+NEUT"} | {gender} for gender in ("FEM", "NEUT"))
        return tuple(cell for variant in variants for cell in _map_tags(variant, collection))
    if collection == "unimorph" and tags == _MISLABELLED_PRESENT:
        tags = tags - {"PST"} | {"PRS"}
    for old, new in _TAG_REWRITES[collection].items():
        if parse_tags(old) <= tags:
            tags = tags - parse_tags(old) | parse_tags(new)
    hints = tags & _INHERENT[pos]
    tags -= hints | _ASPECT  # MorphyNet has IPFV in place of some nouns' gender
    if "MASC" in tags and not tags & _ANIMACY:
        if pos == "V" and "PL" in tags:
            tags |= {"ANIM"}
        elif any(cell <= tags for cell in _CELLS_WITH_ANIMACY):
            tags |= {"INAN"}
    if "SG" in tags and (pos == "V" or "SHORT" in tags):
        tags -= _ANIMACY
    may_be_open = _GENDER if pos == "ADJ" else NO_TAGS
    cells = (cell.tags - _ASPECT for cell in build_grid(parse_tags(pos)))
    return tuple(cell | hints for cell in cells if cell - may_be_open <= tags <= cell)


def _find_unimorph_faults(examples: list[Example]) -> Iterator[tuple[Example, str]]:
    tables = defaultdict(list)
    for example in examples:
        tables[example.lemma, get_part_of_speech(example.tags)].append(example)
    for (lemma, pos), rows in tables.items():
        if pos == "N" and any(row.tags & _ANIMACY for row in rows):
            yield from ((row, ANIMACY) for row in rows)
        elif _is_damaged(lemma, pos, rows):
            yield from ((row, DAMAGED_TABLE) for row in rows)
        elif pos == "ADJ":
            for row in rows:
                if "ESS" in row.tags and (row.form or "").endswith("ým"):
                    yield row, LOCATIVE
        elif pos == "V" and not any("NFIN" in row.tags for row in rows):
            yield from _find_short_table_faults(rows)


def _is_damaged(lemma: str, pos: str, rows: list[Example]) -> bool:
    if pos == "ADJ":
        return not lemma.endswith(("ý", "í"))  # other adjectives have their genders shuffled
    citation_forms = [row.form for row in rows if row.tags in _CITATION_CELLS and row.form]
    return bool(citation_forms) and lemma not in citation_forms


def _find_short_table_faults(rows: list[Example]) -> Iterator[tuple[Example, str]]:
    """Verb tables with no infinitive repeat the masculine past, and some are shifted by a cell."""
    first_person = parse_tags("1;SG")
    valid_tenses = {
        tense
        for row in rows
        for tense in row.tags & {"PRS", "FUT"}
        if first_person <= row.tags and re.match(r"\w+[uim]\b", row.form or "")
    }
    for row in rows:
        if "PST" in row.tags:
            yield row, PAST_WITHOUT_AGREEMENT
        elif not row.tags & valid_tenses:
            yield row, DAMAGED_TABLE
