"""The tokens of a phrase that may inflect, each with its analyses and its context."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from segmorph.czech.name_lists import is_listed_name
from segmorph.czech.phrases.analyses import TokenAnalyzer, TokenEntry
from segmorph.czech.phrases.tokens import Token, find_complement
from segmorph.czech.phrases.word_features import USUAL_PLURALS
from segmorph.czech.word_classes import get_word_set
from segmorph.czech.word_shapes import FOREIGN_SPELLING


class Context(NamedTuple):
    """A token and its neighbors, reduced to what the features use."""

    category: str
    shape: str
    gap: str
    ending: str
    spelling: str
    is_brand: bool
    is_plural: bool  # it is the nominative of a noun that is mostly used in the plural
    next_category: str
    next_shape: str = ""
    starts_genitive: bool = False  # it agrees in the genitive with the next token
    modifies_next: bool = False  # it is a stored adjective that agrees with the next noun


class Position(NamedTuple):
    token: Token
    entry: TokenEntry
    context: Context
    next_quantity: str  # of a numeral directly after it: *posledních* pět let


def list_positions(
    analyzer: TokenAnalyzer, text: str, all_tokens: Sequence[Token], is_inflected: bool
) -> Iterator[Position]:
    tokens = all_tokens[: find_complement(text, all_tokens)]
    entries = [analyzer.analyze_token(t.text, not is_inflected, text.isascii()) for t in tokens]
    quantities = [*map(_get_quantity, entries), ""]
    if not is_inflected and any(quantities[:-2]):  # a counted noun may be a genitive
        entries = [analyzer.analyze_token(token.text, False, text.isascii()) for token in tokens]
    words = "".join(token.text for token in all_tokens if token.text.isalpha())
    casing = "all-lower" if words.islower() else "all-upper" if words.isupper() else ""
    shapes = [casing or _get_shape(token.text, not index) for index, token in enumerate(tokens)]
    gaps = [_classify_gap(token.gap) for token in tokens]
    rest = [token.text for token in all_tokens[len(tokens) :]]
    is_landmark = len(rest) > 1 and rest[0] in get_word_set("landmark") and rest[1].istitle()
    end = "landmark" if is_landmark else "complement" if rest else "end"
    for index, (token, entry) in enumerate(zip(tokens, entries, strict=True)):
        word = token.text.lower()
        spelling = f"{bool(FOREIGN_SPELLING.search(word))}:{word.isascii()}:{len(word) < 5}"
        nominatives = [a for a in entry.analyses.get("NOM", ()) if a.features]
        is_plural = any(USUAL_PLURALS.intersection(a.features[0]) for a in nominatives)
        flags = is_listed_name(word, "brand"), is_plural
        fields = entry.category, shapes[index], gaps[index], word[-3:], spelling, *flags
        context = Context(*fields, end)
        if index + 1 < len(tokens):
            following = entries[index + 1]
            shared = entry.modifier_cells & (following.noun_cells | following.modifier_cells)
            context = Context(
                *fields,
                following.category,
                shapes[index + 1] + gaps[index + 1],
                any("GEN" in cell for cell in shared | entry.noun_cells & following.noun_cells),
                not entry.modifier_cells.isdisjoint(following.noun_cells),
            )
        yield Position(token, entry, context, quantities[index + 1])


def _get_quantity(entry: TokenEntry) -> str:
    analyses = (analysis for analyses in entry.analyses.values() for analysis in analyses)
    return next(analyses).quantity if entry.category.startswith("num") and entry.analyses else ""


def _get_shape(text: str, is_first: bool) -> str:
    if text.istitle():
        return "initial" if is_first else "title"
    return "lower" if text.islower() else "upper" if text.isupper() else "mixed"


def _classify_gap(gap: str) -> str:
    if gap in ("-", "‑") or not gap.replace(".", "").strip():
        return "-" if gap in ("-", "‑") else ""
    return "," if "," in gap else "–" if re.search("[-–—/+]", gap) else "'"
