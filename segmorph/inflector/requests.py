"""The requests that an inflector takes, and its answers."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from segmorph.core.examples import Segment
from segmorph.core.system import Candidate

Tags = str | Iterable[str] | Mapping[str, Any]  # a mapping holds UD features
KnownForms = Mapping[str, str | None] | Iterable[tuple[str, str | None]]  # forms by their tags
Paradigm = dict[str, str | None]


class Request(NamedTuple):
    """A word or phrase to inflect.

    Attributes:
        lemma: The citation form.
        tags: The cell, with any hints.
        hints: Inherent tags, in addition to any in `tags`.
        known: `(tags, form)` pairs of the same lemma.
    """

    lemma: str
    tags: Tags
    hints: str = ""
    known: tuple[tuple[str, str | None], ...] = ()


class Explanation(NamedTuple):
    """How a form was produced.

    Attributes:
        stage: The step that produced the form.
        segments: The segments in order, including the stem.
        stem: The stem's index in `segments`; in a phrase, that of the head.
        changes: The rewrites made by gluing, as `(before, after)` pairs.
        guessed: Whether the segments are induced, because the training data had none.
    """

    stage: str
    segments: tuple[Segment, ...]
    stem: int
    changes: tuple[tuple[str, str], ...]
    guessed: bool = False


class Answer(NamedTuple):
    """The result of one `Request`.

    Attributes:
        form: None if the form doesn't exist, or on an error.
        probability: That the form is correct. Valid variants can each be near 1.
        attested: Whether the model stores this form.
        alternatives: Up to `top` candidates, the answer first.
        explanation: Set if `explain` was true.
        error: Why the request is invalid, or None.
    """

    form: str | None
    probability: float
    attested: bool = False
    alternatives: tuple[Candidate, ...] = ()
    explanation: Explanation | None = None
    error: str | None = None
