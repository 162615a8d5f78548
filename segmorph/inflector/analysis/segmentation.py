"""The segments of an analysed form: those that inflecting its analysis produces."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from segmorph.core.system import Query, Word
from segmorph.core.words import remove_accents
from segmorph.inflector.analysis.results import Analysis
from segmorph.inflector.analysis.verifier import ALTERNATIVE_COUNT
from segmorph.inflector.explanations import explain_candidate
from segmorph.inflector.requests import Explanation, Request

if TYPE_CHECKING:
    from segmorph.inflector.inflector import Inflector


def explain_analyses(
    inflector: "Inflector", pairs: Sequence[tuple[str, Analysis]]
) -> list[Explanation | None]:
    """Explain each (form, analysis); None where inflecting the analysis doesn't give the form."""
    requests = [Request(analysis.lemma, analysis.tags) for _, analysis in pairs]
    answers = inflector.answer(requests, top=ALTERNATIVE_COUNT, explain=True, lenient=True)
    explanations = []
    for (form, analysis), answer in zip(pairs, answers, strict=True):
        spellings = [_fold(candidate.form or "") for candidate in answer.alternatives]
        if _fold(form) not in spellings:
            explanation = None
        elif rank := spellings.index(_fold(form)):
            query = Query(Word(analysis.lemma), inflector.cell_of(analysis.tags))
            explanation = explain_candidate(
                query, answer.alternatives[rank], inflector.system.linking_segments
            )
        else:
            explanation = answer.explanation
        explanations.append(explanation)
    return explanations


def _fold(form: str) -> str:
    return remove_accents(form).casefold()
