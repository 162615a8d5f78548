"""Language-specific data and functions, and their registry.

Any language works without an entry. One with a package of its own subclasses `Language`.
"""

import re
from collections.abc import Container, Mapping, Sequence
from functools import cache, cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from segmorph.core.analysis_rules import AnalysisRules
from segmorph.core.examples import Example
from segmorph.core.tags import NO_TAGS, Tagset

if TYPE_CHECKING:
    from segmorph.core.grammar import Grammar

_REGISTRY = {"ces": "segmorph.czech:Czech"}

STARTER = "starter"  # the source name of a language's bundled lexicon


class Language:
    analysis_rules = AnalysisRules()
    cell_codes: Mapping[str, Tagset] = {}  # school names of cells, in paradigm order
    tags_by_sex: Mapping[str, str] = {}  # the values of a sex column, and their hints
    headings: Mapping[str, Sequence[str]] = {}  # column headings, by column role
    # Tags that derivation rules add to stored cells, by part of speech: negation, degree.
    derived_tags: Mapping[str, Tagset] = {}
    inherent_tags: Tagset = NO_TAGS  # inherent even if some lemmas have two of them
    optional_tags: Tagset = NO_TAGS  # a paradigm lists cells with these only on request
    closed_classes: Tagset = NO_TAGS  # parts of speech whose cells differ by word
    entity_types: Tagset = NO_TAGS  # hints for the phrase parser, such as PERSON
    grammar_class = "segmorph.core.grammar:Grammar"  # imported on first use
    message_formatter = "segmorph.inflector.messages:MessageFormatter"  # imported on first use
    starter_licence = ""  # empty if there is no starter lexicon
    merged_collections: Sequence[str] = ()  # merged into the starter lexicon
    default_settings: Mapping[str, object] = {}  # for the systems that have them

    def load_starter_rows(self) -> list[Example]:
        return []

    def map_source_rows(
        self, rows: list[Example], collection: str
    ) -> tuple[list[Example], dict[str, int]]:
        """Return a collection's rows in the lexicon's cells, and skipped counts by reason."""
        return rows, {}

    def is_derived_form(self, lemma: str, pos: str, known_forms: Container[str]) -> bool:
        """Return whether a public lemma is a derived form, such as a superlative."""
        return False

    @cached_property
    def grammar(self) -> "Grammar":
        grammar: Grammar = resolve_name(self.grammar_class)()
        return grammar

    def expand_cell_codes(self, tags: Tagset) -> Tagset:
        """Return `tags` with each cell code replaced by its tags."""
        if self.cell_codes.keys().isdisjoint(tags):
            return tags
        return frozenset(tag for code in tags for tag in self.cell_codes.get(code, [code]))


@cache
def find_language(code: str | None) -> Language:
    language: Language = resolve_name(_REGISTRY[code])() if code in _REGISTRY else Language()
    return language


def normalize_language_code(code: str) -> str:
    """Return the ISO 639-3 code for a code or locale name; a non-standard code is unchanged.

    >>> normalize_language_code("cs_CZ.UTF-8")
    'ces'
    >>> normalize_language_code("fr")
    'fra'
    >>> normalize_language_code("heb_unvoc")
    'heb_unvoc'
    """
    code = code.lower()
    if not (match := re.fullmatch(r"([a-z]{2})(?:[_.-].*)?|([a-z]{3})[_-][a-z]{2}", code)):
        return code
    import langcodes

    short = match[1] or match[2]
    if not langcodes.tag_is_valid(short):
        return code
    # Normalization maps Serbo-Croatian to Serbian and Tagalog to Filipino; ISO 639-3 does not.
    normalize = short not in ("sh", "hbs", "tl", "tgl")
    return langcodes.Language.get(short, normalize=normalize).to_alpha3()


def list_languages() -> dict[str, Language]:
    return {code: find_language(code) for code in _REGISTRY}
