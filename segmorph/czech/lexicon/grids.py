"""The cells of Czech paradigms, and the affixes that every word of a kind shares."""

from functools import cache
from typing import NamedTuple

from segmorph.core.examples import Segment
from segmorph.core.tags import Tagset, get_part_of_speech, parse_tags
from segmorph.czech.lexicon.cells import CASES, CLOSED_CLASSES, GENDERS

_DECLENSION = [f"{case};{number}" for number in ("SG", "PL") for case in CASES]
_PERSONS = ("1;SG", "2;SG", "3;SG", "1;PL", "2;PL", "3;PL")
_IMPERATIVES = ("2;SG", "1;PL", "2;PL")
_ACTIVE, _PASSIVE = "V.PTCP;PRF;ACT", "V.PTCP;PASS"
_AGREEMENT_ENDINGS = {
    "MASC;SG": "",
    "FEM;SG": "a",
    "NEUT;SG": "o",
    "MASC;ANIM;PL": "i",
    "MASC;INAN;PL": "y",
    "FEM;PL": "y",
    "NEUT;PL": "a",
}
# The tags of a compound tense, those that its auxiliary carries, and the auxiliary by person.
_COMPOUND_TENSES = (
    ("IND;PST", "", (" jsem", " jsi", "", " jsme", " jste", "")),
    ("COND;PRS", "COND", (" bych", " bys", " by", " bychom", " byste", " by")),
)
_CONVERB_SLOTS = {"MASC;SG": "M", "FEM;SG": "F", "NEUT;SG": "F", "PL": "P"}
_FUTURE = ("budu ", "budeš ", "bude ", "budeme ", "budete ", "budou ")


class Cell(NamedTuple):
    """How a cell is built around the ending that a pattern gives."""

    tags: Tagset
    slot: Tagset  # the pattern's cell that holds the ending
    ending_tags: Tagset  # the tags of that ending
    prefixes: tuple[Segment, ...] = ()
    suffixes: tuple[Segment, ...] = ()


@cache
def build_grid(kind: Tagset) -> tuple[Cell, ...]:
    """Return the cells of a part of speech, given with a noun's gender or a verb's aspect."""
    match get_part_of_speech(kind):
        case "N":
            nouns = (_make_cell("N", case) for case in _DECLENSION)
            return tuple(cell._replace(tags=cell.tags | kind) for cell in nouns)
        case "ADJ":
            cases = (f"{gender};{case}" for gender in GENDERS for case in _DECLENSION)
            return (
                *(_make_cell("ADJ", case) for case in cases),
                _make_comparative_cell(),
                _make_cell("ADJ", "ADV"),
                *map(_make_short_form_cell, _AGREEMENT_ENDINGS),
            )
        case "ADV":
            positive = Cell(parse_tags("ADV"), parse_tags("ADV;POS"), parse_tags("ADV"))
            return positive, _make_cell("ADV", "CMPR")
        case pos if pos in CLOSED_CLASSES:
            return _make_closed_class_cells(pos)
        case _:
            cells = (
                _make_cell("V", "NFIN"),
                *(_make_cell("V", f"IND;PRS;{person}") for person in _PERSONS),
                *(_make_future_cell(kind, *pair) for pair in zip(_PERSONS, _FUTURE, strict=True)),
                *(_make_cell("V", f"IMP;{person}") for person in _IMPERATIVES),
                *(
                    _make_participle_cell(voice, agreement)
                    for voice in (_ACTIVE, _PASSIVE)
                    for agreement in _AGREEMENT_ENDINGS
                ),
                *_make_compound_tense_cells(),
                *_make_converb_cells(kind),
                Cell(parse_tags("V.MSDR"), parse_tags("MSDR"), parse_tags("V.MSDR")),
            )
            aspect = {"PFV" if "PFV" in kind else "IPFV"}
            return tuple(cell._replace(tags=cell.tags | aspect) for cell in cells)


def _make_cell(pos: str, ending_tags: str) -> Cell:
    tags = parse_tags(f"{pos};{ending_tags}")
    return Cell(tags, tags, parse_tags(ending_tags))


def _make_closed_class_cells(pos: str) -> tuple[Cell, ...]:
    """Return every cell that a pronoun or numeral may have. A pattern fills only some rows."""
    gendered = [f"{gender};{case}" for gender in GENDERS for case in CASES]
    rows = (  # the row's name in a pattern, its cells, and the tags that they share
        ("CASE", CASES, ""),
        ("CLITIC", CASES, "SHORT"),
        ("PAIR", gendered, ""),
        ("SG", gendered, "SG"),
        ("PL", gendered, "PL"),
        ("CLITIC-SG", gendered, "SG;SHORT"),
        ("PREP-SG", gendered, "SG;PREP"),
        ("PREP-PL", gendered, "PL;PREP"),
        ("DUAL", ["FEM;INS"], "DU"),
    )
    return tuple(
        _make_cell(pos, f"{cell};{shared}")._replace(slot=parse_tags(f"{name};{cell}"))
        for name, cells, shared in rows
        for cell in cells
    )


def _make_affix(text: str, tags: str) -> tuple[Segment, ...]:
    return (Segment(text, parse_tags(tags)),) if text else ()


def _make_comparative_cell() -> Cell:
    """Return its citation form alone: every comparative declines alike."""
    case = "MASC;ANIM;NOM;SG"
    return _make_cell("ADJ", "CMPR")._replace(
        tags=parse_tags(f"ADJ;CMPR;{case}"), suffixes=_make_affix("í", case)
    )


def _make_short_form_cell(agreement: str) -> Cell:
    row_name = {"": "BARE", "i": "SOFT"}.get(_AGREEMENT_ENDINGS[agreement], "OTHERS")
    slot = parse_tags(f"SHORT;{row_name}")
    tags = parse_tags(f"ADJ;SHORT;{agreement}")
    return Cell(
        tags,
        slot,
        parse_tags("SHORT"),
        suffixes=_make_affix(_AGREEMENT_ENDINGS[agreement], agreement),
    )


def _make_converb_cells(kind: Tagset) -> list[Cell]:
    """Imperfectives have the present transgressive, and perfectives the past one."""
    tenses = ["PST"] if "PFV" in kind else ["PRS"] if "IPFV" in kind else ["PRS", "PST"]
    return [
        Cell(
            tags := parse_tags(f"V.CVB;{tense};{agreement}"),
            parse_tags(f"CVB-{tense};{slot}"),
            tags,
        )
        for tense in tenses
        for agreement, slot in _CONVERB_SLOTS.items()
    ]


def _make_future_cell(kind: Tagset, person: str, auxiliary: str) -> Cell:
    cell = _make_cell("V", f"IND;FUT;{person}")
    if "PFV" in kind:
        return cell._replace(slot=parse_tags(f"V;IND;PRS;{person}"))
    if "IPFV" in kind:
        prefixes = _make_affix(auxiliary, f"FUT;{person}")
        return Cell(cell.tags, parse_tags("V;NFIN"), parse_tags("IND;FUT"), prefixes)
    return cell  # budu, půjdu: the pattern has its own future row


def _make_participle_cell(voice: str, agreement: str) -> Cell:
    tags = parse_tags(f"{voice};{agreement}")
    return Cell(
        tags,
        tags,
        parse_tags(voice) - {"V.PTCP"},
        suffixes=_make_affix(_AGREEMENT_ENDINGS[agreement], agreement),
    )


def _make_compound_tense_cells() -> list[Cell]:
    cells = []
    for tense, mood, auxiliaries in _COMPOUND_TENSES:
        for agreement in _AGREEMENT_ENDINGS:
            participle = _make_participle_cell(_ACTIVE, agreement)
            for person, auxiliary in zip(_PERSONS, auxiliaries, strict=True):
                if person[-2:] == agreement[-2:]:
                    tags = parse_tags(f"V;{tense};{agreement};{person}")
                    suffixes = participle.suffixes + _make_affix(auxiliary, f"{mood};{person}")
                    cells.append(Cell(tags, participle.slot, parse_tags(tense), suffixes=suffixes))
    return cells
