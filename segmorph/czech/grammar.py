"""The Czech `Grammar`: tag conventions, closed classes, and which words need the parser."""

import re
from functools import lru_cache

from segmorph.core.derivation import Derivation
from segmorph.core.errors import TagError
from segmorph.core.glosses import read_tags
from segmorph.core.grammar import Grammar
from segmorph.core.phrases import AnalysisView, LexiconView
from segmorph.core.rewriting import copy_letter_case
from segmorph.core.system import Query, Word
from segmorph.core.tags import (
    NO_TAGS,
    Tagset,
    are_hints_conflicting,
    format_tags,
    get_dimension,
    get_part_of_speech,
    parse_tags,
)
from segmorph.core.ud import is_ud
from segmorph.czech import derivation
from segmorph.czech.lexicon.cells import CASES, CLOSED_CLASSES, KINDS
from segmorph.czech.word_shapes import (
    LAST_LATIN_LETTER,
    is_regular_name,
    is_unlisted_name,
    may_be_irregular_noun,
    may_have_pos,
)

_NOMINATIVE = parse_tags("N;NOM;SG")
_MASC_ANIMATE, _MASC_INANIMATE = parse_tags("MASC;ANIM"), parse_tags("MASC;INAN")
_NUMBERS = frozenset({"SG", "PL", "DU"})
_GENDERS = frozenset({"MASC", "FEM", "NEUT"})
_CLOSED_CLASS_MARKERS = frozenset({"SHORT", "PREP", "ANIM", "INAN"})
_FINITE_TAGS = frozenset({"IND", "IMP", "COND", "PRS", "FUT", "NFIN", "1", "2"})
_RULE_TAGS = frozenset({*CLOSED_CLASSES, *derivation.DERIVED_TAGS, "SHORT"})
_PLURAL_PRONOUNS = {"já": "my", "ty": "vy"}
_PRONOUN_FORM = re.compile(
    "on[aoiy]|t[aoi](to|hle)?|ty(to|hle)|[mts]v?oj[ei]|[nv]aš[ei]|všech?n[aoy]|všichni|vše|dvě|obě"
    "|jedn[ao]"
)
_MAX_PRONOUN_LENGTH = 7
_GENDER_TEST_CELLS = (parse_tags("N;DAT;SG"), parse_tags("N;INS;SG"))


class CzechGrammar(Grammar):
    parser_class = "segmorph.czech.phrases.parser:CzechParser"
    parses_phrases = True
    special_tags = frozenset({"VOC"})
    citation_cell = _NOMINATIVE
    sample_phrases = ("Ing. Jan Blorpák", "Nove Blorpany nad Labem", "učit se", "pět blorpů")
    sample_templates = (
        "v {date:WEEKDAY;ACC} {date:GEN} {number:NUMBER} {number:NOM nová zpráva}",
        "{number:PST vrátit se} {number:ORDINAL}",
    )

    def normalize_request(
        self, lemma: str, tags: str, lexicon: LexiconView, analyzer: AnalysisView
    ) -> tuple[str, str]:
        pronoun = None
        if len(lemma) <= _MAX_PRONOUN_LENGTH and _PRONOUN_FORM.fullmatch(lemma):
            pronoun = None if lexicon.has_lemma(lemma) else _analyze_pronoun(lemma, analyzer)
        if (normalized := _normalize_tags(tags)) is None:
            from segmorph.czech import treebanks

            lemma, tags = treebanks.convert_request(pronoun[0] if pronoun else lemma, tags, lexicon)
            return lemma, _convert_predicative(lemma, parse_tags(tags)) or tags
        tags, tagset = normalized
        if adverb_tags := _convert_predicative(lemma, tagset):
            return lemma, adverb_tags
        if pronoun:  # ona, moje and všichni keep their gender and number
            omitted = {"gender", "animacy", "number"} - {*map(get_dimension, tagset)}
            retained = sorted(tag for tag in pronoun[1] if get_dimension(tag) in omitted)
            return pronoun[0], ";".join([tags, *retained])
        if "PSS" in tagset and lemma[0].isupper() and lemma.lower().endswith(("ý", "á", "í", "ů")):
            return lemma, "N;PERSON;GEN"  # such a name has no possessive adjective: Jiřího
        is_adjective = "ADV" in tagset and lemma.endswith(("ý", "í"))
        if is_adjective and not lexicon.get_hints(Word(lemma), "ADV"):
            return lemma, f"ADJ;{tags}"
        if (
            ("CMPR" in tagset or "SPRL" in tagset)
            and " " in lemma
            and not get_part_of_speech(tagset)
        ):
            last = lemma.split()[-1].lower()
            if not (last.endswith("ý") or lexicon.get_hints(Word(last), "ADJ")):
                return lemma, f"N;{tags}"  # the degree is that of the noun's adjectives
        return lemma, tags

    def rank_pos(self, lemma: str, lexicon: LexiconView) -> list[str]:
        ranked = lexicon.guess_pos(lemma)
        if not lemma.islower():
            return ["N", *ranked]
        if lemma.endswith(("t", "í")) and (words := lexicon.words):
            # The word list may have a verb's past tense or an adjective's genitive.
            pos, form = ("V", lemma[:-1] + "l") if lemma[-1] == "t" else ("ADJ", lemma + "ho")
            if words.get_log_frequency(form):
                ranked = [pos, *ranked]
        elif lexicon.get_hints(Word(derivation.modernize_infinitive(lemma)), "V"):
            ranked = ["V", *ranked]
        return sorted(ranked, key=lambda pos: not may_have_pos(pos, lemma))

    def build_query(self, word: Word, cell: Tagset, tags: Tagset, lexicon: LexiconView) -> Query:
        pos = get_part_of_speech(cell)
        if pos in CLOSED_CLASSES:
            return _build_closed_class_query(word, cell, tags, lexicon)
        if pos == "ADJ" and "SHORT" in cell:
            cell -= {*CASES} | ({"ANIM", "INAN"} if "SG" in cell else set())
        is_implicit_number = pos == "N" and tags.isdisjoint(_NUMBERS)
        if (word.hints or is_implicit_number or "VOC" in cell) and lexicon.has_lemma(word.lemma):
            word = _correct_hints(word, cell, lexicon)
            if is_implicit_number and lexicon.get_forms(word, _NOMINATIVE) == [None]:
                cell = cell - {"SG"} | {"PL"}
        return Query(word, cell)

    def needs_parser(
        self, word: Word, cell: Tagset, lexicon: LexiconView, analyzer: AnalysisView
    ) -> bool:
        lemma = word.lemma
        if "PSS" in cell:
            return False
        if not lemma.isalpha() or not word.hints.isdisjoint(KINDS):
            return True
        if not lemma.islower():
            if word.hints or "N" not in cell:
                return True
            is_addressed = "VOC" in cell and "PL" not in cell
            return not (
                is_regular_name(lemma, lexicon)
                or (not is_addressed and is_unlisted_name(lemma, lexicon))
            )
        if len(lemma) == 1 or lemma[-1] > LAST_LATIN_LETTER:
            return True
        return "N" in cell and may_be_irregular_noun(lemma, lexicon, analyzer)

    def has_rules(self, word: Word, tags: Tagset, lexicon: LexiconView) -> bool:
        if not tags.isdisjoint(_RULE_TAGS):
            return True
        if "N" in tags:
            return "VOC" in tags and derivation.is_lowercase_name(word, lexicon)
        return get_part_of_speech(tags) == "V" and derivation.has_base_verb(word.lemma, lexicon)

    def find_derivation(self, query: Query, lexicon: LexiconView) -> Derivation | None:
        return derivation.find_derivation(query, lexicon)

    def list_derived_cells(self, word: Word, pos: str, lexicon: LexiconView) -> list[Tagset]:
        cells = [*lexicon.get_cells(word, pos)]
        if derivation.COMPARATIVE in cells:
            cells += [cell | {"CMPR"} for cell in derivation.get_soft_endings()]
        cells += [cell - {"CMPR"} | {"SPRL"} for cell in cells if "CMPR" in cell]
        cells += [cell | {"NEG"} for cell in cells if pos == "V"]
        return [cell for cell in cells if "ADV" not in cell or pos == "ADV"]

    def to_ud(self, lemma: str, tags: Tagset) -> str:
        from segmorph.czech import treebanks

        return treebanks.format_features(lemma, tags)


@lru_cache(maxsize=1 << 12)
def _normalize_tags(tags: str) -> tuple[str, Tagset] | None:
    """Return the tags with what they imply, as text and as a set; None for UD features."""
    if is_ud(tags):
        return None
    tagset = read_tags(tags)
    if {"COND", "PST"} <= tagset:
        raise TagError("the past conditional (byl bych dělal) is not made")
    if "PSS" in tagset and not get_part_of_speech(tagset):
        tags = f"ADJ;{tags}"
    elif "PASS" in tagset and get_part_of_speech(tagset) in ("", "V"):
        is_finite = not tagset.isdisjoint(_FINITE_TAGS) or {"PST", "3"} <= tagset
        if is_finite:
            raise TagError(
                "PASS is the passive participle, which has no mood, tense or person; for the "
                'passive voice, inflect "být" followed by the participle: "být zabalen"'
            )
        tags = format_tags(tagset - {"V", "PST", "3"} | {"V.PTCP"})
    elif (
        "ACT" in tagset
        and get_part_of_speech(tagset) in ("", "V")
        and tagset.isdisjoint({*_FINITE_TAGS, "PST", "3", "V.CVB", "V.MSDR"})
    ):
        tags = format_tags(tagset - {"V"} | {"V.PTCP", "PRF"})
    return tags, tagset


def _convert_predicative(lemma: str, tags: Tagset) -> str | None:
    """Return an adverb's tags for a predicative that is asked for as a verb (*lze*, *nutno*)."""
    if {"PRS", "3", "SG"} <= tags and lemma.isalpha() and lemma[-1] in "aeo":
        return "ADV;NEG" if "NEG" in tags else "ADV"
    return None


def _analyze_pronoun(form: str, analyzer: AnalysisView) -> tuple[str, Tagset] | None:
    """Return the lemma and cell of a closed-class nominative that is not the masculine singular."""
    for lemma, _, cell, _ in analyzer.analyze_word(form):
        if "NOM" in cell and get_part_of_speech(cell) in CLOSED_CLASSES:
            return lemma, cell
    return None


def _build_closed_class_query(
    word: Word, cell: Tagset, tags: Tagset, lexicon: LexiconView
) -> Query:
    """Select the nearest stored cell. Each pronoun and numeral has its own dimensions."""
    if "PL" in tags and (plural := _PLURAL_PRONOUNS.get(word.lemma.lower())):
        word = word._replace(lemma=copy_letter_case(word.lemma, plural))
    stored_cells = lexicon.get_cells(Word(word.lemma.lower()), get_part_of_speech(cell))
    expected = (
        tags & _CLOSED_CLASS_MARKERS | cell & {*CASES, *_GENDERS} | (tags & {"PL", "DU"} or {"SG"})
    )
    if "DU" in expected and not any("DU" in stored for stored in stored_cells):
        expected = expected - {"DU"} | {"PL"}
    if "PL" in expected and tags.isdisjoint(_GENDERS):
        expected = expected - {"MASC"} | {"FEM"}  # the form that most genders share

    def measure_distance(stored: Tagset) -> tuple[bool, int, bool, int]:
        return (
            stored.isdisjoint(cell & {*CASES}),
            len((stored - expected) & {"SHORT", "PREP", "DU"}),
            are_hints_conflicting(stored, expected),
            -len(stored & expected),
        )

    nearest = min(stored_cells, key=measure_distance, default=cell)
    if "SG" not in tags and lexicon.get_forms(word, nearest) == [None]:
        expected = expected - {"SG"} | {"PL"}  # dvoje
        nearest = min(stored_cells, key=measure_distance, default=cell)
    return Query(word, nearest - {"PL"} | {"DU"} if "DU" in tags and "PL" in nearest else nearest)


def _correct_hints(word: Word, cell: Tagset, lexicon: LexiconView) -> Word:
    """Drop a hint that would turn a stored lemma into a non-word: *rok* is no neuter *rokt*."""
    pos, lemma = get_part_of_speech(cell), word.lemma
    stored = lexicon.get_hints(Word(lemma), pos)
    if not word.hints:  # of a place and a surname, the vocative addresses the person
        is_person = "VOC" in cell and stored[:1] == [_MASC_INANIMATE] and _MASC_ANIMATE in stored
        return word._replace(hints=_MASC_ANIMATE) if is_person and lemma[0].isupper() else word
    if not stored or not all(are_hints_conflicting(hints, word.hints) for hints in stored):
        return word
    if pos == "V":
        return word if "FUT" in cell else word._replace(hints=NO_TAGS)
    differs_in_animacy = not are_hints_conflicting(stored[0], word.hints - {"ANIM", "INAN"})
    if differs_in_animacy or not lemma.islower() or word.hints & KINDS or lemma[-1] in "íáý":
        return word
    if words := lexicon.words:  # it may be a homograph that the lexicon lacks
        forms = {form or "" for form in lexicon.guess_forms(word, _GENDER_TEST_CELLS)}
        stored_forms = {
            form
            for stored_cell in lexicon.get_cells(Word(lemma), pos)
            for form in lexicon.get_forms(Word(lemma), stored_cell)
        }
        if all(map(words.get_log_frequency, forms)) and not forms <= stored_forms:
            return word
    return word._replace(hints=NO_TAGS)
