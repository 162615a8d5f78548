"""Message formatting: Python's format syntax, in which a field's spec may be tags.

A value is only ever text: it is never parsed as a template, and no field accesses its attributes.
`MessageFormatter` has the rules for any language; a language's subclass adds its own agreement.
"""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from itertools import accumulate
from string import Formatter
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from segmorph.core.alignment import nfc
from segmorph.core.errors import DataError
from segmorph.core.glosses import read_tags
from segmorph.core.system import Word
from segmorph.core.tags import NO_TAGS, Tagset, get_dimension
from segmorph.core.words import MAX_WORD_LENGTH, clean
from segmorph.inflector.templates import (
    Field,
    Number,
    is_formatted_number,
    is_missing,
    parse_number,
    parse_template,
    round_as_printed,
)

if TYPE_CHECKING:
    from segmorph.inflector.pipeline import RequestPipeline

CACHE_SIZE = 1 << 14

_Method = TypeVar("_Method", bound=Callable[..., Any])


def cache_method(method: _Method) -> _Method:
    """Memoize a formatter's method in its `cache`. `lru_cache` would make a reference cycle."""

    @wraps(method)
    def call_cached(self: "MessageFormatter", *arguments: object) -> Any:
        try:
            return self.cache[method, arguments]
        except KeyError:
            if len(self.cache) >= CACHE_SIZE:
                self.cache = {}
        result = self.cache[method, arguments] = method(self, *arguments)
        return result

    return cast("_Method", call_cached)


class LinkedField(NamedTuple):
    """A field, with the nearest other fields of the same value that it depends on."""

    field: Field
    printer: Field | None  # the field that prints the value
    noun: Field | None  # the field whose words the value counts, if it is a number
    is_counting: bool  # whether any field of the value has words
    in_relative_clause: bool = False  # whether a relative pronoun is the field's subject


class MessageFormatter:
    def __init__(self, inflection: "RequestPipeline") -> None:
        self.inflection = inflection
        self.cache: dict[tuple[object, ...], Any] = {}  # messages repeat their words and values

    @cache_method
    def _get_fields(self, template: str) -> list[LinkedField]:
        return self.link_fields(template)

    @cache_method
    def get_features(self, text: str, hints: Tagset) -> Tagset:
        return self.inflection.get_features(text, hints)

    def format_pieces(self, template: str, values: Mapping[str, object]) -> list[tuple[str, str]]:
        """Return each literal piece of the template, with the text of the field after it."""
        linked_fields = self._get_fields(template)
        pieces = []
        for linked in linked_fields:
            text = ""
            if linked.field.name is not None:
                text = self._format_field(linked, self.get_value(linked.field, values))
            pieces.append((linked.field.literal, text))
        return self.adjust_pieces(pieces, linked_fields)

    def get_value(self, field: Field, values: Mapping[str, object]) -> object:
        if field.name is None or field.name not in values:
            raise DataError(f"the template has the field {{{field.name}}}, and no value for it")
        return values[field.name]

    def count(self, value: object, words: str, tags: str, spell: bool) -> str:
        """Return a number followed by the words that it counts."""
        if (number := parse_number(value)) is None:
            raise DataError(f"only a number can count words, and {value!r:.200} is none")
        if spell:
            return self.spell_count(number, words, tags)
        digits = str(value).strip() if is_formatted_number(value) else self.format_number(number)
        return f"{digits} {self.inflect_counted(number, words, tags)}"

    def link_fields(self, template: str) -> list[LinkedField]:
        """Parse a template and resolve the dependencies between its fields."""
        fields = parse_template(nfc(template))
        printers, nouns, modifiers = (defaultdict[str | None, list[int]](list) for _ in range(3))
        for index, field in enumerate(fields):
            if not field.words:
                printers[field.name].append(index)
            elif not self.is_predicate(field.tags):
                (modifiers if self.is_modifier(field.words) else nouns)[field.name].append(index)
        counting = {field.name for field in fields if field.words}

        def find_nearest(indexes: list[int], index: int) -> Field | None:
            position = bisect(indexes, index)
            neighbors = indexes[max(position - 1, 0) : position + 1]
            # A literal with punctuation or words puts a field further away than a space does.
            spans = ((min(index, other), max(index, other), other) for other in neighbors)
            distances = ((offsets[end] - offsets[start], other) for start, end, other in spans)
            return fields[min(distances)[1]] if neighbors else None

        offsets = list(accumulate(len(field.literal) for field in fields))
        return [
            LinkedField(
                field,
                find_nearest(printers[field.name], index),
                find_nearest(nouns[field.name] or modifiers[field.name][-1:], index),
                field.name in counting,
            )
            for index, field in enumerate(fields)
        ]

    def _format_field(self, linked: LinkedField, value: object) -> str:
        field = linked.field
        is_list = isinstance(value, list | tuple) and not field.conversion
        items = [
            nfc(str(item)) if hasattr(item, "casefold") else item  # Django's lazy strings too
            for item in (value if is_list and isinstance(value, list | tuple) else [value])
            if not is_missing(item)
        ]
        if not items:
            return self.inflect_agreeing(field.words, field.tags, NO_TAGS) if field.words else ""
        number = parse_number(items[0]) if len(items) == 1 else None
        if field.conversion:
            items = [_apply_spec(items[0], field._replace(spec=""))]
        if field.words and number is not None:
            printed = self.get_printed_number(number, items[0], linked.printer)
            return self.inflect_for_number(printed, linked)
        if field.words:
            features = self.coordinate_features([*map(self._get_value_features, items)])
            return self.inflect_agreeing(field.words, field.tags, features)
        if field.tags:
            return self.join_list([self.inflect_value(item, field.tags) for item in items])
        if linked.is_counting and number is not None and not field.spec:
            return str(items[0]) if is_formatted_number(items[0]) else self.format_number(number)
        if is_list:
            items = [self.join_list([_apply_spec(item, field._replace(spec="")) for item in items])]
        return _apply_spec(items[0], field._replace(conversion=None))

    def _get_value_features(self, value: object) -> Tagset:
        text = clean(_apply_spec(value, Field("", "")))
        if not 0 < len(text) <= MAX_WORD_LENGTH:
            return NO_TAGS
        return self.get_features(text, self.inflection.get_hints(text))

    @cache_method
    def inflect(self, word: Word, tags: str) -> str | None:
        return self.inflection.inflect(word, tags)

    def is_predicate(self, tags: str) -> bool:
        """Return whether tags ask for a verb form, which a number does not count."""
        dimensions = {get_dimension(tag) for tag in read_tags(tags)}
        return "case" not in dimensions and bool(
            dimensions & {"tense", "mood", "verb form", "voice"}
        )

    def is_modifier(self, words: str) -> bool:
        """Return whether words agree with a counted noun instead of being one."""
        return False

    def get_printed_number(self, number: Number, value: object, printer: Field | None) -> Number:
        """Return the number as the reader sees it, after the printing field's rounding."""
        if printer is None or not printer.spec or isinstance(value, str):
            return number
        try:
            return round_as_printed(number, printer.spec)
        except (ValueError, OverflowError) as error:
            raise DataError(f"cannot write the field {{{printer.name}}}: {error}") from None

    def format_number(self, number: Number) -> str:
        return str(number)

    def spell_count(self, number: Number, words: str, tags: str) -> str:
        raise DataError("this model's language cannot spell numbers out")

    def inflect_counted(self, number: Number, words: str, tags: str) -> str:
        """Return the singular of the words for 1, and the plural for any other number."""
        return self.inflect(Word(words), f"{tags};{'SG' if number == 1 else 'PL'}") or words

    def inflect_for_number(self, number: Number, linked: LinkedField) -> str:
        """Return a field's words, counted or in agreement with the counted noun."""
        field = linked.field
        if not self.is_predicate(field.tags):
            return self.inflect_counted(number, field.words, field.tags)
        features = self.get_features(linked.noun.words, NO_TAGS) if linked.noun else NO_TAGS
        features = features - {"SG", "PL"} | {"SG" if number == 1 else "PL"}
        return self.inflect_agreeing(field.words, field.tags, features)

    def inflect_agreeing(self, words: str, tags: str, head: Tagset) -> str:
        """Return the words in the gender and number of `head`."""
        shared = (tag for tag in head if get_dimension(tag) in ("gender", "animacy", "number"))
        return self.inflect(Word(words), ";".join([tags, *sorted(shared)])) or words

    def inflect_value(self, value: object, tags: str) -> str:
        """Return a text value inflected, and any other value as `str` gives it."""
        text = _apply_spec(value, Field("", ""))
        if not isinstance(value, str) or not 0 < len(word := clean(text)) <= MAX_WORD_LENGTH:
            return text
        return self.inflect_text(word, tags)

    def inflect_text(self, text: str, tags: str) -> str:
        return self.inflect(Word(text), tags) or text

    def coordinate_features(self, conjuncts: Sequence[Tagset]) -> Tagset:
        """Return the agreement features of a list of subjects."""
        return conjuncts[0] if len(conjuncts) == 1 else conjuncts[0] - {"SG"} | {"PL"}

    def join_list(self, items: Sequence[str]) -> str:
        return ", ".join(items)

    def adjust_pieces(
        self, pieces: list[tuple[str, str]], fields: Sequence[LinkedField]
    ) -> list[tuple[str, str]]:
        """Apply the rules that cross field boundaries, such as word order."""
        return pieces


def _apply_spec(value: object, field: Field) -> str:
    try:
        return format(Formatter().convert_field(value, field.conversion), field.spec)
    except (TypeError, ValueError, OverflowError) as error:
        raise DataError(f"cannot write the field {{{field.name}}}: {error}") from None
