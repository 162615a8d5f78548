"""The result for a row of requests, and its details as text."""

import json
from collections.abc import Callable
from typing import NamedTuple

from segmorph.core.tags import format_tags
from segmorph.corpus.fields import NO_SUCH_FORM
from segmorph.corpus.request_row import RequestRow
from segmorph.inflector.requests import Answer, Explanation

NOTHING = "∅"

_encode_json = json.JSONEncoder(ensure_ascii=False).encode


class Result(NamedTuple):
    row: RequestRow
    forms: dict[str, str | None]  # by tags; "" where there is no answer
    answers: dict[str, Answer]  # by tags; left empty where only the forms were requested
    error: str | None = None


def format_form(form: str | None) -> str:
    return NO_SUCH_FORM if form is None else form


def format_json_line(fields: object) -> str:
    """Return one line. Characters that some line readers take for line ends are escaped."""
    text = _encode_json(fields).replace("\x85", r"\u0085")
    return text.replace("\u2028", r"\u2028").replace("\u2029", r"\u2029") + "\n"


def _make_explanation_column(format_field: Callable[[Explanation], str]) -> Callable[[Answer], str]:
    return lambda answer: format_field(answer.explanation) if answer.explanation else ""


def _format_segments(explanation: Explanation) -> str:
    return "|".join(segment.text or NOTHING for segment in explanation.segments)


def _format_segment_tags(explanation: Explanation) -> str:
    return "|".join(format_tags(segment.tags) for segment in explanation.segments)


def _format_changes(explanation: Explanation) -> str:
    return ", ".join(f"{old or NOTHING}→{new or NOTHING}" for old, new in explanation.changes)


def _format_alternatives(answer: Answer) -> str:
    candidates = answer.alternatives[1:]
    return ", ".join(
        f"{format_form(candidate.form)} ({candidate.probability:.3f})" for candidate in candidates
    )


RANKING_COLUMNS: dict[str, Callable[[Answer], str]] = {
    "probability": lambda answer: f"{answer.probability:.3f}",
    "alternatives": _format_alternatives,
}
EXPLANATION_COLUMNS: dict[str, Callable[[Answer], str]] = {
    "segments": _make_explanation_column(_format_segments),
    "segment_tags": _make_explanation_column(_format_segment_tags),
    "changes": _make_explanation_column(_format_changes),
    "stage": _make_explanation_column(lambda explanation: explanation.stage),
    "cuts": _make_explanation_column(lambda explanation: "guessed" if explanation.guessed else ""),
}
