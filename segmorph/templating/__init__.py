"""Filters for template engines. Text is escaped exactly once, and markup is preserved."""

import html
import re
from collections.abc import Callable, Mapping
from functools import cache

from segmorph.inflector.inflector import Inflector
from segmorph.inflector.storage.store import load
from segmorph.inflector.templates import is_missing, parse_number, parse_template

Escape = Callable[[str], object]

load_cached = cache(load)

_HTML_TAG = re.compile(r"<[^<>]*>")
_TAG_PLACEHOLDER = "\u2060"  # the word joiner, which phrase parsing skips


def is_markup(value: object) -> bool:
    return isinstance(value, str) and hasattr(value, "__html__")


def extract_text(markup: object) -> str:
    """Return the text of an HTML string, with a placeholder for each tag."""
    return html.unescape(_HTML_TAG.sub(_TAG_PLACEHOLDER, str.__str__(markup)))


def restore_markup(text: str, markup: object, escape: Escape) -> str:
    """Escape text, and put back the tags of `markup` if all their placeholders remain."""
    tags, parts = _HTML_TAG.findall(str(markup)), str(escape(text)).split(_TAG_PLACEHOLDER)
    if len(parts) != len(tags) + 1:
        return "".join(parts)
    return "".join(part + tag for part, tag in zip(parts, [*tags, ""], strict=True))


def format_count(
    model: Inflector, value: object, words: object, tags: str = "NOM", spell: bool = False
) -> str:
    """Return a number with its words. Any other value leaves the words uninflected."""
    text = "" if is_missing(words) else str(words).strip()
    if text and parse_number(value) is not None:
        return model.count(value, text, tags, spell=spell)
    return f"{'' if is_missing(value) else value} {text}".strip()


def format_html(
    model: Inflector, template: str, values: Mapping[str, object], escape: Escape
) -> str:
    """Format a message as HTML, escaping the template and the values unless they are markup."""
    texts = {name: extract_text(value) for name, value in values.items() if is_markup(value)}
    pieces = model.format_pieces(template, {**values, **texts})
    parts = []
    for field, (literal, text) in zip(parse_template(template), pieces, strict=True):
        parts.append(literal if is_markup(template) else str(escape(literal)))
        source = values[field.name] if field.name in texts and not field.words else ""
        parts.append(restore_markup(text, source, escape))
    return "".join(parts)
