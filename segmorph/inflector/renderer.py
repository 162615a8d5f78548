"""The last steps of a request: plan the word queries, generate them in one batch, and render."""

import re
from collections.abc import Iterable, Sequence
from math import prod
from typing import NamedTuple

from segmorph.core.examples import Segmentation
from segmorph.core.phrases import Phrase, Plan, Span, SpanPlan
from segmorph.core.rewriting import apply_rewrites, copy_letter_case
from segmorph.core.system import Candidate, Query, Word, select_candidates
from segmorph.core.tags import Tagset
from segmorph.inflector.generator import FormGenerator
from segmorph.inflector.runtime import Runtime
from segmorph.inflector.token_cache import TokenCache

MIN_VARIANT_PROBABILITY = 0.5  # of a candidate that counts as a valid variant
_PREFERRED_AMONG = 2  # the number of candidates that `SpanPlan.preferred_pattern` selects from
_MAX_CACHED_SPANS = 1 << 16
_NO_SEGMENTS = Segmentation()


class RenderedSpan(NamedTuple):
    texts: list[str | None]  # each candidate as it appears in the phrase
    candidates: list[Candidate]
    query: Query | None = None  # None if the text is constant


class Result(NamedTuple):
    candidates: list[Candidate]  # the answer first
    spans: Sequence[RenderedSpan] = ()  # empty if the candidates are those of a single word


class Renderer:
    """Each distinct span is rendered once for each cell, however many phrases contain it."""

    def __init__(self, runtime: Runtime, generator: FormGenerator) -> None:
        self.generator, self._runtime = generator, runtime
        self._spans: dict[tuple[Tagset, int], dict[Span, RenderedSpan]] = {}
        self._span_count = 0
        self.texts: TokenCache[str, str] = TokenCache()  # here, since corrections change them

    def render_texts(self, plans: Iterable[Plan]) -> list[str | None]:
        """Return the first form of each of `render`'s results, without building the others."""
        texts: list[str | None] = []
        pending: dict[int, Plan] = {}
        for plan in plans:
            if (text := self._look_up_text(*plan)) is None:
                pending[len(texts)] = plan
            texts.append(text)
        if pending:
            for index, result in zip(pending, self.render([*pending.values()], 1), strict=True):
                texts[index] = result.candidates[0].form
        return texts

    def _look_up_text(self, query: Query, phrase: Phrase | None) -> str | None:
        if phrase is None:
            return self.generator.get_stored_form(query)
        text = ""
        if (rendered := self._spans.get((query.cell, 1))) is None:
            return None
        for span in phrase.spans:
            if (cached := rendered.get(span)) is None or (part := cached.texts[0]) is None:
                return None
            text += part
        return text

    def render(self, plans: Sequence[Plan], top: int) -> list[Result]:
        """Return from 1 to `top` candidates for each plan."""
        if self._span_count > _MAX_CACHED_SPANS:
            self._spans, self._span_count = {}, 0  # a new dict: other threads still read the old
        cache, queries = self._spans, list[Query]()
        span_plans: dict[tuple[Span, Tagset], SpanPlan] = {}
        for query, phrase in plans:
            if phrase is None:
                queries.append(query)
                continue
            rendered = cache.setdefault((query.cell, top), {})
            for span in phrase.spans:
                if span not in rendered and (span, query.cell) not in span_plans:
                    span_plans[span, query.cell] = self._plan_span(span, query.cell)
        queries += [plan.query for plan in span_plans.values() if plan.query]
        has_preference = any(plan.preferred_pattern for plan in span_plans.values())
        generated = self.generator.generate_forms(
            queries, max(top, _PREFERRED_AMONG) if has_preference else top
        )
        candidates = dict(zip(queries, generated, strict=True))
        for (span, cell), plan in span_plans.items():
            cache[cell, top][span] = self._render_span(plan, candidates, top)
        self._span_count += len(span_plans)
        return [
            Result(candidates[query][:top])
            if phrase is None
            else _join_spans(phrase, [cache[query.cell, top][span] for span in phrase.spans], top)
            for query, phrase in plans
        ]

    def _plan_span(self, span: Span, cell: Tagset) -> SpanPlan:
        if span.word is None:
            return SpanPlan(span.text)
        if span.tags or span.role:
            return self._runtime.parser.plan_span(span, cell)
        return SpanPlan(span.text, Query(span.word, cell))

    def _render_span(
        self, plan: SpanPlan, generated: dict[Query, list[Candidate]], top: int
    ) -> RenderedSpan:
        if plan.query is None:
            return RenderedSpan([plan.text], [Candidate(plan.text, 1.0)])
        (word, cell), source = plan.query, plan.text or ""
        candidates = self.generator.find_corrections(Word(source, word.hints), cell)
        candidates = _sort_by_preference(candidates or generated[plan.query], plan)[:top]
        texts = [
            form
            and copy_letter_case(
                source,
                apply_rewrites(form, plan.rewrites)[0],
                self._runtime.lexicon.dotless,
                word.lemma,
            )
            for form, *_ in candidates
        ]
        return RenderedSpan(texts, candidates, plan.query)


def _sort_by_preference(candidates: list[Candidate], plan: SpanPlan) -> list[Candidate]:
    if plan.preferred_pattern and len(candidates) > 1:
        for index, (form, probability, *_) in enumerate(candidates[:_PREFERRED_AMONG]):
            is_valid = probability > MIN_VARIANT_PROBABILITY
            if is_valid and form and re.search(plan.preferred_pattern, form.lower()):
                return [candidates[index], *candidates[:index], *candidates[index + 1 :]]
    return candidates


def _join_spans(phrase: Phrase, spans: Sequence[RenderedSpan], top: int) -> Result:
    """Join the first candidate of each span. An alternative differs from that in one span."""
    first = spans[0] if len(spans) == 1 else None
    if first and first.query and first.texts == [form for form, *_ in first.candidates]:
        return Result(
            [
                Candidate(form, phrase.probability * probability, segments, stage)
                for form, probability, segments, stage in first.candidates
            ],
            spans,
        )
    best = _join_candidates(phrase, spans, [0] * len(spans))
    if top == 1:
        return Result([best], spans)
    alternatives = [
        _join_candidates(phrase, spans, [rank * (index == varied) for index in range(len(spans))])
        for varied, span in enumerate(spans)
        for rank in range(1, len(span.candidates))
    ]
    return Result(select_candidates(best, alternatives, top), spans)


def _join_candidates(
    phrase: Phrase, spans: Sequence[RenderedSpan], ranks: Sequence[int]
) -> Candidate:
    chosen = [*zip(spans, ranks, strict=True)]
    texts = [span.texts[rank] for span, rank in chosen]
    probability = phrase.probability * prod([s.candidates[rank].probability for s, rank in chosen])
    stages = ", ".join([span.candidates[rank].stage for span, rank in chosen if span.query])
    if None in texts:
        return Candidate(None, probability, stage=f"pieces: {stages}" if stages else "no such form")
    stage = f"pieces: {stages}" if stages else "unchanged"
    return Candidate("".join(filter(None, texts)), probability, _NO_SEGMENTS, stage)
