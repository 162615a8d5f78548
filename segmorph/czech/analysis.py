"""The derived forms that analysis indexes: negation, degrees, verbal nouns and short adjectives."""

import re
from collections.abc import Iterator
from types import MappingProxyType

from segmorph.core.analysis_rules import STEM, AnalysisRules, FormPattern
from segmorph.core.tags import NO_TAGS, get_part_of_speech, parse_tags

_VERBAL_NOUN_CELLS = {
    "": "NOM;SG GEN;SG DAT;SG ACC;SG VOC;SG ESS;SG NOM;PL GEN;PL ACC;PL VOC;PL",
    "m": "INS;SG DAT;PL",
    "ch": "ESS;PL",
    "mi": "INS;PL",
}
_DUAL_BASE = parse_tags("ADJ;FEM;INS;PL")


class CzechAnalysisRules(AnalysisRules):
    open_classes = MappingProxyType(
        {"N": ("",), "V": ("t", "ti", "ci"), "ADJ": ("ý", "í", "ův", "in"), "ADV": (*"eěyo",)}
    )

    def derive_forms(self, stored: FormPattern) -> Iterator[FormPattern]:
        derived = [*_add_suffixes(stored)]
        yield from derived
        for base in stored, *derived:
            yield from _add_prefixes(base, is_derived=base is not stored)

    def may_be_name(self, lemma: str, pos: str) -> bool:
        return pos == "N" or lemma.endswith(("ův", "in"))


def _add_suffixes(stored: FormPattern) -> Iterator[FormPattern]:
    from segmorph.czech.derivation import COMPARATIVE, get_soft_endings

    lemma, hints, cell, form = stored
    if cell == COMPARATIVE and form.endswith("í"):
        for soft_cell, ending in get_soft_endings().items():
            if soft_cell | {"CMPR"} != cell:
                yield FormPattern(lemma, hints, soft_cell | {"CMPR"}, form[:-1] + ending)
    elif cell == _DUAL_BASE and form.endswith("mi"):
        yield FormPattern(lemma, hints, cell - {"PL"} | {"DU"}, form[:-1] + "a")
    elif "V.MSDR" in cell and " " not in form:
        for ending, cells in _VERBAL_NOUN_CELLS.items():
            for tags in cells.split():
                yield FormPattern(form, parse_tags("NEUT"), parse_tags(f"N;{tags}"), form + ending)
    elif "PASS" in cell and " " not in form:  # also the short form of an adjective
        adjective = re.sub("án$", "an", re.sub("[aoiy]$", "", form)) + "ý"
        yield FormPattern(adjective, NO_TAGS, cell - {"V.PTCP", "PASS"} | {"ADJ", "SHORT"}, form)


def _add_prefixes(base: FormPattern, is_derived: bool) -> Iterator[FormPattern]:
    lemma, hints, cell, form = base
    pos = get_part_of_speech(cell)
    if pos == "N" and is_derived:  # a verbal noun's negation is part of its lemma
        yield FormPattern("ne" + lemma, hints, cell, "ne" + form)
    if pos in ("V", "ADJ", "ADV") and "NEG" not in cell:
        is_third_person_of_be = (lemma, form) == (STEM + "být", STEM + "je")
        negated = STEM + "není" if is_third_person_of_be else "ne" + form
        yield FormPattern(lemma, hints, cell | {"NEG"}, negated)
        if "CMPR" in cell:
            superlative = cell - {"CMPR"} | {"SPRL"}
            yield FormPattern(lemma, hints, superlative, "nej" + form)
            yield FormPattern(lemma, hints, superlative | {"NEG"}, "nej" + negated)
