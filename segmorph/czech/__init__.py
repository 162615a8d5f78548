"""Everything that is particular to Czech. The lexicon and the grammar are imported when needed."""

from collections.abc import Container
from types import MappingProxyType

from segmorph.core.examples import Example
from segmorph.core.language import Language
from segmorph.core.tags import parse_tags
from segmorph.czech.analysis import CzechAnalysisRules
from segmorph.czech.lexicon.cells import CELL_CODES, CLOSED_CLASSES, KINDS

_SEXES = {
    **dict.fromkeys(("muž", "muz", "mužské", "pan"), "MASC;ANIM"),
    **dict.fromkeys(("ž", "z", "žena", "zena", "ženské", "paní", "pani", "slečna"), "FEM"),
    **dict.fromkeys(("neuvedeno", "neznámé", "jiné"), ""),
}
_HEADINGS = {
    "word": ("jméno", "jmeno", "celé jméno", "jméno a příjmení", "příjmení", "název", "zákazník"),
    "hints": ("pohlaví", "pohlavi", "rod"),
}
_DERIVED = {
    "N": parse_tags("NEG;DU"),
    "ADJ": parse_tags("NEG;CMPR;SPRL;PSS;DU"),
    "ADV": parse_tags("NEG;CMPR;SPRL"),
    "V": parse_tags("NEG;FORM"),
}


class Czech(Language):
    analysis_rules = CzechAnalysisRules()
    cell_codes = CELL_CODES
    tags_by_sex = _SEXES
    headings = _HEADINGS
    derived_tags = _DERIVED
    inherent_tags = frozenset({"IPFV", "PFV"})
    optional_tags = frozenset({"ADV", "SHORT", "V.CVB", "V.MSDR"})
    closed_classes = frozenset({*CLOSED_CLASSES, "CONJ"})  # only aby and kdyby have persons
    entity_types = KINDS
    grammar_class = "segmorph.czech.grammar:CzechGrammar"
    message_formatter = "segmorph.czech.messages:CzechMessageFormatter"
    starter_licence = "MIT, model-labelled"
    merged_collections = ("unimorph", "morphynet")
    # On held-out lemmas the classes are as accurate, and the grammar relies on their genders.
    default_settings = MappingProxyType({"without": "classifier"})

    def load_starter_rows(self) -> list[Example]:
        from segmorph.czech.starter import starter_examples

        return starter_examples()

    def map_source_rows(
        self, rows: list[Example], collection: str
    ) -> tuple[list[Example], dict[str, int]]:
        from segmorph.czech.lexicon.sources import map_to_starter_cells

        return map_to_starter_cells(rows, collection)

    def is_derived_form(self, lemma: str, pos: str, known_forms: Container[str]) -> bool:
        from segmorph.czech.lexicon.sources import is_derived_form

        return is_derived_form(lemma, pos, known_forms)
