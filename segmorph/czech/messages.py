"""Agreement in Czech messages: counted nouns, predicates, dates, lists and salutations."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from functools import lru_cache

from segmorph.core.errors import DataError, TagError
from segmorph.core.glosses import read_tags
from segmorph.core.phrases import SALUTATION
from segmorph.core.system import Word
from segmorph.core.tags import (
    NO_TAGS,
    Tagset,
    format_tags,
    get_dimension,
    get_part_of_speech,
    parse_tags,
)
from segmorph.czech import numbers
from segmorph.czech.clitics import MAX_CLAUSE_FIELDS, move_clitics
from segmorph.czech.lexicon.cells import CASES
from segmorph.czech.numbers import DIRECT_CASES, GENDER_TAGS
from segmorph.czech.prepositions import vocalize_preposition
from segmorph.czech.word_classes import get_word_set, list_words
from segmorph.inflector.messages import CACHE_SIZE, LinkedField, MessageFormatter, cache_method
from segmorph.inflector.templates import (
    Field,
    Number,
    check_width,
    is_missing,
    parse_number,
    round_as_printed,
)

ORDINAL, WEEKDAY = "ORDINAL", "WEEKDAY"

_NUMBER_SPEC = re.compile(r"NUMBER(?:\.([0-9]+))?")
_IMPERSONAL = parse_tags("NEUT;SG")  # přišlo pět zpráv
_MASC_ANIMATE, _MASC_INANIMATE = parse_tags("MASC;ANIM"), parse_tags("MASC;INAN")


class CzechMessageFormatter(MessageFormatter):
    def link_fields(self, template: str) -> list[LinkedField]:
        linked_fields, subject, has_predicate = [], None, False
        for linked in super().link_fields(template):
            field = linked.field
            if field.words and SALUTATION in field.tags:  # the word names the first name's value
                field = field._replace(words="", spec=field.words)
            if has_predicate and re.search("[,.;!?]", field.literal):
                subject = None
            if field.words.lower() in get_word_set("relative-pronoun") and "NOM" in field.tags:
                subject, has_predicate = field.name, False
            has_predicate = has_predicate or self.is_predicate(field.tags)
            linked_fields.append(
                linked._replace(field=field, in_relative_clause=subject == field.name)
            )
        return linked_fields

    def get_value(self, field: Field, values: Mapping[str, object]) -> object:
        value = super().get_value(field, values)
        if not (field.tags and field.spec):
            return value
        names = value, super().get_value(field._replace(name=field.spec), values)
        return ", ".join(
            filter(None, (str(name).strip() for name in names if not is_missing(name)))
        )

    def is_modifier(self, words: str) -> bool:
        return self._get_pos(words) in ("ADJ", "DET", "PRO")

    @cache_method
    def _get_pos(self, words: str) -> str:
        word = Word(words.lower())
        for pos in ("DET", "PRO", "N", "ADJ"):
            if self.inflection.lexicon.get_hints(word, pos) and (pos != "N" or words[-1] != "ý"):
                return pos
        return get_part_of_speech(self.inflection.parser.parse_phrase(word, NO_TAGS, {}).tags)

    @cache_method
    def _get_singular(self, words: str, hints: Tagset) -> str:
        if "PL" not in self.get_features(words, hints):
            return words
        return self.inflect(Word(words, hints), "N;NOM;SG") or words

    def _inflect_lemma(self, lemma: str, tags: str) -> str:
        return self.inflect(Word(lemma), tags) or lemma

    def format_number(self, number: Number) -> str:
        return numbers.format_digits(number)

    def get_printed_number(self, number: Number, value: object, printer: Field | None) -> Number:
        if printer and _NUMBER_SPEC.fullmatch(printer.tags):
            return _round_for_spec(number, printer.tags)
        return super().get_printed_number(number, value, printer)

    def spell_count(self, number: Number, words: str, tags: str) -> str:
        case, hints = _split_case(tags)
        head = self._get_gender(words, hints, abs(number) != 1)
        head |= {"PL"} if self._is_plural_only(words, hints) else set()
        numeral = numbers.spell_cardinal(number, case, head, self._inflect_lemma)
        cell = numbers.get_counted_cell(number, case, is_spelled=True)
        return f"{numeral} {self._inflect_in_cell(words, hints, cell)}"

    def inflect_counted(self, number: Number, words: str, tags: str) -> str:
        case, hints = _split_case(tags)
        return self._inflect_in_cell(words, hints, numbers.get_counted_cell(number, case))

    @cache_method
    def _inflect_in_cell(self, words: str, hints: Tagset, cell: str) -> str:
        first_word = words.split()[0]
        if first_word in get_word_set("unit-symbol") or re.search("[²³°/µμΩ]", first_word):
            return words
        word = Word(self._get_singular(words, hints), hints)
        return self.inflect(word, f"N;{cell}") or self.inflect(word, f"N;{cell[:3]};PL") or words

    def _is_plural_only(self, words: str, hints: Tagset) -> bool:
        return "PL" in self.get_features(self._get_singular(words, hints), hints)

    @cache_method
    def _get_gender(self, words: str, hints: Tagset, is_plural: bool) -> Tagset:
        """Return the noun's gender, which may depend on its number: jedno dítě, dvě děti."""
        singular = self._get_singular(words, hints)
        gender = self.get_features(singular, hints) & GENDER_TAGS
        if is_plural and "NEUT" in gender:
            plural = self._inflect_in_cell(words, hints, "NOM;PL")
            if re.search(r"(?i)\b(děti|oči|uši)\b", plural):
                return frozenset({"FEM"})
        return gender

    def inflect_for_number(self, number: Number, linked: LinkedField) -> str:
        field, noun = linked.field, linked.noun
        if ORDINAL in (tags := read_tags(field.tags)):
            case, hints = _split_case(format_tags(tags - {ORDINAL}))
            features = self.get_features(field.words, hints) & {*GENDER_TAGS, "SG", "PL"}
            ordinal_tags = format_tags(features | {case})
            ordinal = numbers.spell_ordinal(number, ordinal_tags, self._inflect_lemma)
            return f"{ordinal} {self.inflect(Word(field.words, hints), f'N;{case}') or field.words}"
        is_predicate = self.is_predicate(field.tags)
        if not is_predicate and (noun is field or not self.is_modifier(field.words)):
            return self.inflect_counted(number, field.words, field.tags)
        count = numbers.to_integer(number)
        is_plural = count is not None and abs(count) != 1
        gender = _MASC_INANIMATE
        if noun:
            hints = _split_case(noun.tags)[1]
            is_plural = is_plural or self._is_plural_only(noun.words, hints)
            gender = self._get_gender(noun.words, hints, is_plural)
        features = gender | {"PL" if is_plural else "SG"}
        # A pronoun refers to the noun itself, so the numeral does not govern its case or clause.
        is_governed = not (
            linked.in_relative_clause
            or field.words.lower() in get_word_set("relative-pronoun")
            or self._get_pos(field.words) == "PRO"
        )
        if not is_governed:
            return self.inflect_agreeing(field.words, field.tags, features)
        if is_predicate:
            agrees = count is not None and 0 < abs(count) < 5
            return self.inflect_agreeing(
                field.words, field.tags, features if agrees else _IMPERSONAL
            )
        case, other_tags = _split_case(field.tags)
        case = numbers.get_counted_cell(number, case)[:3]
        return self.inflect_agreeing(field.words, format_tags(other_tags | {case}), features)

    def inflect_agreeing(self, words: str, tags: str, head: Tagset) -> str:
        pos = "V" if self.is_predicate(tags) else self._get_pos(words)
        dimensions = {"gender", "animacy", "number", "person" if pos == "V" else ""}
        dimensions -= {get_dimension(tag) for tag in read_tags(tags)}
        if "FEM" in head and re.search(r"\b[Pp]an$", words):
            words = re.sub(r"ý\b", "á", words) + "í"
        if pos in ("ADJ", "DET"):
            tags = f"{pos};{tags}"  # Vážený, which as a value would be a name
        shared = sorted(tag for tag in head if get_dimension(tag) in dimensions)
        return self._inflect_lemma(words, ";".join([tags, *shared]))

    def inflect_value(self, value: object, tags: str) -> str:
        if _NUMBER_SPEC.fullmatch(tags):
            if (number := parse_number(value)) is None:
                raise DataError(f"NUMBER needs a number, not {value!r:.200}")
            return numbers.format_grouped(_round_for_spec(number, tags))
        tagset = read_tags(tags)
        if ORDINAL in tagset:
            if (number := parse_number(value)) is None:
                raise DataError(f"ORDINAL needs a number, not {value!r:.200}")
            ordinal_tags = format_tags(tagset - {ORDINAL})
            return numbers.spell_ordinal(number, ordinal_tags, self._inflect_lemma)
        if isinstance(value, date):
            case, _ = _split_case(tags)
            if WEEKDAY in tagset:
                weekday = list_words("weekday-name")[value.weekday()]
                return self._inflect_lemma(weekday, f"N;{case};SG")
            month = list_words("month-name")[value.month - 1]
            month_tags = f"N;{'GEN' if case in DIRECT_CASES else case};SG"
            return f"{value.day}. {self._inflect_lemma(month, month_tags)}"
        if WEEKDAY in tagset:
            raise DataError(f"WEEKDAY needs a date, not {value!r:.200}")
        return super().inflect_value(value, tags)

    def coordinate_features(self, conjuncts: Sequence[Tagset]) -> Tagset:
        if len(conjuncts) == 1:
            return conjuncts[0]
        tags = NO_TAGS.union(*conjuncts)
        gender = _MASC_ANIMATE if "ANIM" in tags and "MASC" in tags else frozenset({"FEM"})
        return gender | {"PL", min(tags & {"1", "2"}, default="3")}

    def join_list(self, items: Sequence[str]) -> str:
        return f"{', '.join(items[:-1])} a {items[-1]}" if len(items) > 1 else items[0]

    def adjust_pieces(
        self, pieces: list[tuple[str, str]], fields: Sequence[LinkedField]
    ) -> list[tuple[str, str]]:
        for index, linked in enumerate(fields):
            field = linked.field
            if field.words and " " in pieces[index][1] and "NFIN" not in field.tags:
                preceding = (
                    other.field for other in fields[max(index - MAX_CLAUSE_FIELDS, 0) : index]
                )
                is_subject = [
                    other.name == field.name and other.tags in ("", "NOM", "NUMBER")
                    for other in preceding
                ]
                move_clitics(pieces, index, is_subject)
        return [(vocalize_preposition(literal, text), text) for literal, text in pieces]


def _round_for_spec(number: Number, spec: str) -> Number:
    if not (precision := spec.partition(".")[2]):
        return number
    check_width(precision, spec)
    return round_as_printed(Decimal(str(number)), f".{precision}f")


@lru_cache(CACHE_SIZE)
def _split_case(tags: str) -> tuple[str, Tagset]:
    """Return the case that the tags name, NOM by default, and the other tags."""
    tagset = frozenset("ESS" if tag == "LOC" else tag for tag in read_tags(tags))
    tagset -= {"N", "SG", "PL"}
    cases = tagset & {*CASES}
    if len(cases) > 1 or any(get_dimension(tag) == "case" for tag in tagset - cases):
        raise TagError(f"{format_tags(tagset)} is not one case of Czech")
    return min(cases, default="NOM"), tagset - cases
