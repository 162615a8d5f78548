"""Django's filters ``inflect`` and ``counted``, and the tag ``message``.

Name this module among the template engine's ``libraries`` or ``builtins``. The model is that of the
setting ``SEGMORPH_MODEL``, and by default of Czech.
"""

import re
from contextlib import suppress
from typing import Any

from django import conf, template
from django.utils.formats import get_format
from django.utils.html import escape
from django.utils.safestring import mark_safe
from django.utils.timezone import template_localtime

from segmorph.core.errors import TagError
from segmorph.core.tags import get_dimension
from segmorph.inflector.inflector import Inflector
from segmorph.inflector.templates import is_missing
from segmorph.templating import extract_text, format_count, format_html, is_markup, load_cached

register = template.Library()


def _get_model() -> Inflector:
    return load_cached(getattr(conf.settings, "SEGMORPH_MODEL", "ces"))


def _format(text: str, values: dict[str, object], autoescape: bool) -> str:
    if autoescape and (is_markup(text) or any(map(is_markup, values.values()))):
        safe_text: str = mark_safe(format_html(_get_model(), text, values, escape))
        return safe_text
    return _get_model().format(text, **values)


def inflect_value(value: object, tags: str, autoescape: bool = True) -> str:
    return _format(f"{{value:{tags}}}", {"value": value}, autoescape)


def count_words(value: object, spec: object) -> str:
    """A filter has one argument, so the case goes before the words: ``"INS nová zpráva"``."""
    value = extract_text(value) if is_markup(value) else value
    group_separator = re.escape(get_format("THOUSAND_SEPARATOR"))
    if isinstance(value, str) and re.fullmatch(rf"[1-9]\d?\d?{group_separator}\d{{3}}", value):
        # 1,000 is an integer where the active locale groups digits with commas.
        digits = re.sub(r"\D", "", value)
        return value + count_words(int(digits), spec).removeprefix(digits)
    tags, _, words = ("" if is_missing(spec) else str(spec)).partition(" ")
    if words and tags.isupper():
        if ";" in tags:
            return format_count(_get_model(), value, words, tags)
        if get_dimension(tags) in ("case", "gender") or tags == "INST":
            with suppress(TagError):  # COM port: a case that the language lacks
                return format_count(_get_model(), value, words, tags)
    return format_count(_get_model(), value, spec)


def format_message(context: Any, text: str, /, **values: object) -> str:
    """A literal in a Django template is markup, so only the fields are escaped in it."""
    values = {
        name: None if is_missing(value) else template_localtime(value, context.use_tz)
        for name, value in values.items()
    }
    return "" if is_missing(text) else _format(text, values, context.autoescape)


register.filter("inflect", inflect_value, expects_localtime=True, needs_autoescape=True)
register.filter("counted", count_words)
register.simple_tag(format_message, takes_context=True, name="message")
