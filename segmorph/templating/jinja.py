"""Jinja2's filters ``inflect``, ``counted`` and ``message``."""

from jinja2 import Environment, Undefined
from markupsafe import Markup, escape

from segmorph.inflector.inflector import Inflector
from segmorph.inflector.templates import is_missing
from segmorph.templating import (
    extract_text,
    format_count,
    format_html,
    is_markup,
    load_cached,
    restore_markup,
)


def install(environment: Environment, model: Inflector | str = "ces") -> None:
    """Add the filters to an environment.

    Args:
        environment: The Jinja2 environment.
        model: A model, a language code or a model's path.

    >>> install(environment := Environment(autoescape=True))
    >>> environment.from_string("{{ n|counted('zpráva') }}").render(n=5)
    '5 zpráv'
    """
    inflector = load_cached(model) if isinstance(model, str) else model

    def format_message(template: str, /, **values: object) -> str:
        if is_missing(template):
            return ""
        values = {name: _resolve_undefined(value) for name, value in values.items()}
        if is_markup(template) or any(map(is_markup, values.values())):
            return Markup(format_html(inflector, template, values, escape))
        return inflector.format(str(template), **values)

    def inflect_value(value: object, tags: str) -> str:
        return format_message(f"{{value:{tags}}}", value=value)

    def count_words(value: object, words: object, tags: str = "NOM", spell: bool = False) -> str:
        value, words = _resolve_undefined(value), _resolve_undefined(words)
        value = extract_text(value) if is_markup(value) else value
        if not is_markup(words):
            return format_count(inflector, value, words, tags, spell)
        text = format_count(inflector, value, extract_text(words), tags, spell)
        return Markup(restore_markup(text, words, escape))

    environment.filters.update(inflect=inflect_value, counted=count_words, message=format_message)


def _resolve_undefined(value: object) -> object:
    """Let an undefined value print or raise, as the environment is configured."""
    return str(value) if isinstance(value, Undefined) else value
