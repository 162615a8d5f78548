"""Building an answer's `Explanation`."""

from collections.abc import Collection

from segmorph.core.examples import Segment, Segmentation
from segmorph.core.segments import find_changes, list_rewrites, merge_linking, remove_operations
from segmorph.core.system import Candidate, Query
from segmorph.core.tags import get_part_of_speech
from segmorph.inflector.renderer import Result
from segmorph.inflector.requests import Explanation


def explain_result(query: Query, result: Result, linking: Collection[Segment]) -> Explanation:
    """Explain the first candidate. A phrase lists each span's segments; constants have no tags."""
    best = result.candidates[0]
    if not result.spans:
        return explain_candidate(query, best, linking)
    segments: list[Segment] = []
    stem_indexes: list[int] = []
    changes: list[tuple[str, str]] = []
    for [text, *_], [candidate, *_], span_query in result.spans:
        if span_query is None:
            segments.append(Segment(text or ""))
            continue
        explanation = explain_candidate(span_query, candidate, linking)
        if len(result.spans) == 1 or get_part_of_speech(span_query.cell) == get_part_of_speech(
            query.cell
        ):
            stem_indexes.append(len(segments) + explanation.stem)
        segments += explanation.segments
        changes += explanation.changes
        if text is not None and text != candidate.form:
            changes.append((candidate.form or "", text or ""))
    return Explanation(best.stage, tuple(segments), min(stem_indexes, default=0), tuple(changes))


def explain_candidate(
    query: Query, candidate: Candidate, linking: Collection[Segment] = ()
) -> Explanation:
    """Explain the form of a single word. `linking` is the system's `linking_segments`."""
    lemma = query.word.lemma
    prefixes, suffixes = segments = merge_linking(candidate.segments or Segmentation(), linking)
    stem = Segment(lemma, query.cell.difference(*(tags for _, tags in (*prefixes, *suffixes))))
    changes: tuple[tuple[str, str], ...] = ()
    if candidate.form is not None:
        affixes, form = remove_operations(segments, candidate.form)
        [rewrite] = list_rewrites(affixes, [(lemma, form)])
        changes = tuple((old.replace("|", ""), new) for old, new in find_changes(*rewrite))
    return Explanation(candidate.stage, (*prefixes, stem, *suffixes), len(prefixes), changes)
