"""Parsing of message templates, and normalization of the values that fill them."""

import re
from datetime import date
from decimal import Decimal
from math import isfinite
from numbers import Integral, Real
from string import Formatter
from typing import NamedTuple

from segmorph.core.errors import DataError
from segmorph.core.words import read_word

Number = int | float | Decimal

MAX_FIELD_WIDTH = 1000  # also the maximum precision
MAX_NUMBER_DIGITS = 1000  # on either side of the decimal separator

_MIN_OVERSIZED_INT = 10**MAX_NUMBER_DIGITS
_TAG_SPEC = re.compile(r"([A-Z0-9][\w.=,|;]*)(?:\s+(.*))?", re.DOTALL)
_PYTHON_SPEC = re.compile(
    r"(?:.?[<>=^])?[-+ ]?z?#?(?P<width>\d*)[_,]?(?:\.(?P<precision>\d*)[_,]?)?"
    r"(?P<type>[bcdeEfFgGnosxX%]?)",
    re.DOTALL,
)
_STRFTIME_CODE = re.compile(r"%[-_^#]?(\d*)[a-zA-Z]")
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(?:[.,][0-9]+)?")
# Groups of three digits after spaces or apostrophes; or after points or commas, where a second
# separator shows that the first is not the decimal one.
_INTEGER_PART = (
    r"[0-9]{1,3}(?:[ \xa0\u2009\u202f'’][0-9]{3})+"
    r"|[0-9]{1,3}(?:(?:\.[0-9]{3}){2,}|(?:,[0-9]{3}){2,}|\.[0-9]{3}(?=,)|,[0-9]{3}(?=\.))|[0-9]+"
)
_PRINTED_NUMBER = re.compile(
    r"(?:[0-9][0-9.,\s]{0,30}(?:[-–—]|až)\s?|[<>≤≥~≈±+]\s?)?"  # a range's start, or a bound
    rf"(?P<sign>[-−–])?(?P<integer>{_INTEGER_PART})(?:[.,](?P<fraction>[0-9]+))?(?:\+|,[-–])?"
)


class Field(NamedTuple):
    literal: str  # the template's text before the field
    name: str | None  # None after the last field
    conversion: str | None = None
    spec: str = ""  # a Python format spec
    tags: str = ""
    words: str = ""  # words that agree with the value


def parse_template(template: str) -> tuple[Field, ...]:
    """Split a template into fields.

    >>> parse_template("k {item:DAT}, {n:ACC nový komentář}")[1]
    Field(literal=', ', name='n', conversion=None, spec='', tags='ACC', words='nový komentář')

    Raises:
        DataError: The template is malformed, accesses an attribute or index, nests fields, or has
            a width above `MAX_FIELD_WIDTH` or words above `MAX_WORD_LENGTH`.
    """
    try:
        parsed = list(Formatter().parse(template))
    except ValueError as error:
        raise DataError(f"the template {template[:200]!r} is malformed: {error}") from None
    fields, next_position = [], 0
    for literal, name, raw_spec, conversion in parsed:
        spec = raw_spec or ""
        if name and not re.fullmatch(r"\w+", name):
            raise DataError(f"the field {{{name}}} reaches inside a value; pass that part itself")
        if "{" in spec:
            raise DataError(f"the field {{{name}}} takes its spec from a value; write it out")
        if name == "":
            name, next_position = str(next_position), next_position + 1
        python_spec = _PYTHON_SPEC.fullmatch(spec)
        sizes = (
            python_spec.group("width", "precision") if python_spec else _STRFTIME_CODE.findall(spec)
        )
        if not sizes and (match := _TAG_SPEC.fullmatch(spec)):
            words = read_word(match[2] or "", "field's phrase", may_be_blank=True)
            fields.append(Field(literal, name, conversion, "", match[1], words))
            continue
        for size in filter(None, sizes):
            check_width(size, name)
        fields.append(Field(literal, name, conversion, spec))
    return tuple(fields)


def check_width(digits: str, field_name: str | None) -> None:
    """Raise `DataError` if a width or precision exceeds `MAX_FIELD_WIDTH`."""
    if len(digits) > MAX_NUMBER_DIGITS or int(digits) > MAX_FIELD_WIDTH:
        raise DataError(
            f"the field {{{field_name}}} has a width or precision above {MAX_FIELD_WIDTH}"
        )


def is_missing(value: object) -> bool:
    """Return whether a value is None, NaN, or pandas' NaT or NA."""
    if isinstance(value, Decimal):
        return value.is_nan()
    if isinstance(value, Real | date) or type(value).__name__ == "datetime64":
        return bool(value != value)
    return value is None or type(value).__name__ == "NAType"


def parse_number(value: object) -> Number | None:
    """Return the finite number that a value holds or prints, or None.

    >>> [parse_number(text) for text in ("1 000", "99+", "2–4", "1.234,5", "five")]
    [Decimal('1000'), Decimal('99'), Decimal('4'), Decimal('1234.5'), None]

    Raises:
        DataError: The number has more than `MAX_NUMBER_DIGITS` digits.
    """
    if isinstance(value, str):
        if len(value) > MAX_NUMBER_DIGITS or not (
            match := _PRINTED_NUMBER.fullmatch(value.strip())
        ):
            return None
        digits = re.sub("[^0-9]", "", match["integer"])
        return Decimal(f"{'-' if match['sign'] else ''}{digits}.{match['fraction'] or ''}")
    if isinstance(value, bool):
        return None
    number: Number
    if isinstance(value, Integral):
        number = int(value)
        is_oversized = abs(number) >= _MIN_OVERSIZED_INT
    elif isinstance(value, Decimal) and value.is_finite():
        number, exponent = value, int(value.as_tuple().exponent)
        is_oversized = value.adjusted() >= MAX_NUMBER_DIGITS or exponent < -MAX_NUMBER_DIGITS
    elif isinstance(value, Real):
        try:
            number, is_oversized = float(value), False
        except OverflowError:  # a Fraction
            number, is_oversized = 0, True
        if not isfinite(number):
            return None
    else:
        return None
    if is_oversized:
        raise DataError(f"a number in a message may have at most {MAX_NUMBER_DIGITS} digits")
    return number


def is_formatted_number(value: object) -> bool:
    """Return whether a numeric value is text with grouping or signs that must be preserved."""
    return isinstance(value, str) and not _PLAIN_NUMBER.fullmatch(value.strip())


def round_as_printed(number: Number, spec: str) -> Number:
    """Return the number that a Python format spec prints.

    >>> round_as_printed(4.9, ".0f"), round_as_printed(1, ">8,.2f"), round_as_printed(1000, ",")
    (Decimal('5'), Decimal('1.00'), 1000)
    """
    match = _PYTHON_SPEC.fullmatch(spec)
    if not match or (isinstance(number, int) and match["type"] not in tuple("eEfFgG%")):
        return number
    precision = f".{match['precision']}" if match["precision"] else ""
    return Decimal(format(number, precision + match["type"].replace("n", "g")).rstrip("%"))
