"""Numbers in digits and in words, and the cell of the noun that a number counts."""

from collections.abc import Callable
from decimal import Decimal

from segmorph.core.errors import DataError
from segmorph.core.tags import Tagset, format_tags
from segmorph.czech.word_classes import list_words
from segmorph.inflector.templates import Number

Inflect = Callable[[str, str], str]  # (lemma, tags) -> form

DIRECT_CASES = ("NOM", "ACC", "VOC")
GENDER_TAGS = frozenset({"MASC", "FEM", "NEUT", "ANIM", "INAN"})
MAX_SPELLED_NUMBER = 10**15 - 1

_POWERS = (  # value, noun, its gender, ordinal
    (10**12, "bilion", "MASC;INAN", "biliontý"),
    (10**9, "miliarda", "FEM", "miliardtý"),
    (10**6, "milion", "MASC;INAN", "miliontý"),
    (1000, "tisíc", "MASC;INAN", "tisící"),
    (100, "sto", "NEUT", "stý"),
)
_SET_NUMERALS = {1: "jeden", 2: "dvoje", 3: "troje", 4: "čtvery"}  # for plural-only nouns


def to_integer(number: Number) -> int | None:
    """Return the number as an int, or None if it is printed with decimal places, as 2,0 is."""
    has_decimals = isinstance(number, Decimal) and "." in f"{number:f}"
    return None if has_decimals or number != int(number) else int(number)


def format_digits(number: Number) -> str:
    """Return the number with a decimal comma and no grouping."""
    integer = to_integer(number)
    return f"{Decimal(str(number)):f}".replace(".", ",") if integer is None else str(integer)


def format_grouped(number: Number) -> str:
    r"""Return the number with no-break spaces between groups of digits, and a decimal comma.

    >>> format_grouped(Decimal("1234567.50"))
    '1\xa0234\xa0567,50'
    """
    integer = to_integer(number)
    text = f"{Decimal(str(number)):,f}" if integer is None else f"{integer:,}"
    return text.replace(",", "\xa0").replace(".", ",")


def get_counted_cell(number: Number, case: str, is_spelled: bool = False) -> str:
    """Return the case and number of the counted noun.

    >>> [get_counted_cell(n, "ACC") for n in (1, 3, 5, 0, 22, 1.5)], get_counted_cell(5, "DAT")
    (['ACC;SG', 'ACC;PL', 'GEN;PL', 'GEN;PL', 'GEN;PL', 'GEN;SG'], 'DAT;PL')
    """
    if (count := to_integer(number)) is None:
        return "GEN;SG"
    if abs(count) == 1:
        return f"{case};SG"
    is_noun = is_spelled and count % 1000 == 0  # nula, tisíc and milion govern the genitive
    agrees = 1 < abs(count) < 5 or (case not in DIRECT_CASES and not is_noun)
    return f"{case};PL" if agrees else "GEN;PL"


def spell_cardinal(number: Number, case: str, head: Tagset, inflect: Inflect) -> str:
    """Return the number in words, agreeing with `head`. PL in `head` marks a plural-only noun."""
    if abs(int(number)) > MAX_SPELLED_NUMBER:
        raise DataError(
            f"the number is too large to spell out: the maximum is {MAX_SPELLED_NUMBER}"
        )
    words = ["minus"] if number < 0 else []
    gender = format_tags(head & GENDER_TAGS)
    if (count := to_integer(number)) is None:
        integer, _, fraction = format_digits(number).lstrip("-").partition(",")
        words += _spell_integer(int(integer), "NOM", "FEM", inflect)
        words += ["celá" if int(integer) < 2 else "celé" if int(integer) < 5 else "celých"]
        words += ["nula"] * (len(fraction) - len(fraction.lstrip("0")))
        if int(fraction):
            words.append(spell_cardinal(int(fraction), "NOM", frozenset({"FEM"}), inflect))
    elif "PL" in head and abs(count) in _SET_NUMERALS:
        words.append(inflect(_SET_NUMERALS[abs(count)], f"NUM;{gender};{case};PL"))
    else:
        words += _spell_integer(abs(count), case, gender, inflect)
    return " ".join(words)


def _spell_integer(count: int, case: str, gender: str | None, inflect: Inflect) -> list[str]:
    """`gender` is None after a higher numeral, where units do not agree: sto dva žen."""
    for power, lemma, power_gender, _ in _POWERS:
        if count >= power:
            multiplier, remainder = divmod(count, power)
            cell = get_counted_cell(multiplier, case, is_spelled=True)
            if power == 100 and (multiplier == 1 or (multiplier == 2 and case in DIRECT_CASES)):
                noun = "sto" if multiplier == 1 else "stě"
            elif power == 1000 and cell == "GEN;PL" and case in DIRECT_CASES:
                noun = lemma
            else:
                noun = inflect(lemma, f"N;{cell}")
            words = _spell_integer(multiplier, case, power_gender, inflect) * (multiplier > 1)
            break
    else:
        if count < 20:
            unit = list_words("cardinal-unit")[count]
            if count == 1 and gender is None:
                return ["jedna"]
            tags = f"N;{case};SG" if count == 0 else f"NUM;{gender or 'MASC;INAN'};{case}"
            return [inflect(unit, tags)]
        words, remainder = [], count % 10
        noun = inflect(list_words("cardinal-ten")[count // 10 - 2], f"NUM;{case}")
    return [*words, noun, *(_spell_integer(remainder, case, None, inflect) if remainder else [])]


def spell_ordinal(number: Number, tags: str, inflect: Inflect) -> str:
    """Return the ordinal in words. Its tens and units take `tags`: sto *dvacátého prvního*."""
    count = to_integer(number)
    if count is None or not 0 <= count <= MAX_SPELLED_NUMBER:
        raise DataError(f"ORDINAL needs an integer from 0 to {MAX_SPELLED_NUMBER}, not {number}")
    tail = count % 100
    if tail or not count:
        tens, units = divmod(tail, 10) if tail >= 20 else (0, tail)
        lemmas = [list_words("ordinal-ten")[tens - 2]] if tens else []
        lemmas += [list_words("ordinal-unit")[units]] if units or not tens else []
    else:  # a compound of the multiplier's genitive and the power's ordinal: dvou|stý
        power, _, _, ordinal = next(row for row in _POWERS if count % row[0] == 0)
        tail = count % (1000 if power == 100 else 1000 * power)
        multiplier = _spell_integer(tail // power, "GEN", "FEM", inflect) * (tail > power)
        lemmas = ["".join(multiplier) + ordinal]
    cardinals = _spell_integer(count - tail, "NOM", "FEM", inflect) if count > tail else []
    return " ".join([*cardinals, *(inflect(lemma, f"ADJ;{tags}") for lemma in lemmas)])
