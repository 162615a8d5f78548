"""Answering a stream of rows in chunks, so that memory does not grow with the input."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from segmorph.core.errors import DataError
from segmorph.core.glosses import read_tags
from segmorph.core.tags import get_part_of_speech
from segmorph.core.words import trim
from segmorph.corpus.fields import CLASS_PREFIX
from segmorph.corpus.request_row import RequestRow
from segmorph.inflector.inflector import Inflector
from segmorph.inflector.requests import Request
from segmorph.reports.answers import OutputSpec, Rendered, render_forms, render_results
from segmorph.reports.results import Result

_STEP_SIZE = 100  # rows; the number of forms that one of them requests is assumed for all
_MAX_FORMS_PER_CHUNK = 20_000


class ChunkResult(NamedTuple):
    """A chunk's output, already rendered, since writing is not done in parallel."""

    output: Rendered
    request_count: int
    errors: list[tuple[int, str]]  # each failed row's line and cause


Chunk = list[RequestRow]
Runner = Callable[[Iterable[Chunk]], Iterator[ChunkResult]]


def find_class_tags(inflector: Inflector) -> frozenset[str]:
    """Return the tags that the model learnt from a class column."""
    return frozenset(tag for tag in inflector.list_tags() if tag.startswith(CLASS_PREFIX))


@dataclass(frozen=True)
class BatchSpec:
    """What is requested for every row. `tags` or `paradigm` overrides a row's own cell."""

    tags: str | None = None
    paradigm: str | None = None
    known: tuple[tuple[str, str], ...] = ()
    top: int = 1
    explain: bool = False
    lenient: bool = False
    needs_details: bool = False  # whether the output has more than the forms

    def split_chunks(
        self,
        inflector: Inflector,
        rows: Iterable[RequestRow],
        has_pending_row: Callable[[], bool] | None,
    ) -> Iterator[Chunk]:
        """Split without regard to any answer, so that workers do not change the output."""
        remaining_rows = _check_single_lemma(rows) if self.known else iter(rows)
        chunk: Chunk = []
        form_count, forms_per_row = 0, 1
        max_row_count = _STEP_SIZE  # small at first, so that output begins at once
        while step := _take_step(remaining_rows, has_pending_row):
            sample = next((row for row in step if row.lemma), step[0])
            with suppress(DataError):
                forms_per_row = len(self._make_requests(inflector, sample)) or forms_per_row
            chunk += step
            form_count += forms_per_row * len(step)
            if (
                len(chunk) >= max_row_count
                or form_count >= _MAX_FORMS_PER_CHUNK
                or (has_pending_row and not has_pending_row())
            ):
                yield chunk
                chunk, form_count, max_row_count = [], 0, max(max_row_count, 10 * len(chunk))
        if chunk:
            yield chunk

    def process_chunk(self, inflector: Inflector, spec: OutputSpec, rows: Chunk) -> ChunkResult:
        if self.tags is not None or self.paradigm is not None:
            rows = [_keep_hints(inflector, row) if row.cells else row for row in rows]
        if not (self.needs_details or self.known):
            with suppress(DataError):  # the general path below finds the invalid row
                if result := self._generate_forms(inflector, spec, rows):
                    return result
        results = self._generate_answers(inflector, rows)
        errors = [(row.line, error) for row, _, _, error in results if error is not None]
        request_count = sum(not row.is_gap for row in rows)
        return ChunkResult(render_results(results, spec), request_count, errors)

    def _get_cells(self, row: RequestRow) -> tuple[str, ...]:
        """Return the cells that are requested by name; none means a paradigm."""
        if self.tags is not None:
            return (self.tags,)
        return row.cells if self.paradigm is None else ()

    def _generate_forms(
        self, inflector: Inflector, spec: OutputSpec, rows: Chunk
    ) -> ChunkResult | None:
        """The fast path, for forms alone: of one cell, or of whole paradigms."""
        requested = [row for row in rows if row.lemma]
        gaps = [row for row in rows if not row.lemma] if len(requested) < len(rows) else []
        if not all(row.is_gap for row in gaps) or [row for row in rows if row.pos or row.class_tag]:
            return None
        if (tags := self.tags) is not None:
            # The generated constructor would take a tenth of the time for a cached row.
            requests = [tuple.__new__(Request, (r.lemma, tags, r.hints, ())) for r in requested]
            forms = inflector.inflect_many(requests, lenient=self.lenient)
            if not gaps:
                return ChunkResult(render_forms(rows, tags, forms, spec), len(rows), [])
            tables = iter([{tags: form} for form in forms])
        elif any(self._get_cells(row) or row.hints for row in requested):
            return None
        else:
            tables = iter(inflector.paradigms([r.lemma for r in requested], self.paradigm or ""))
        results = [
            Result(row, next(tables), {}) if row.lemma else self._make_gap_result(row)
            for row in rows
        ]
        return ChunkResult(render_results(results, spec), len(requested), [])

    def _make_gap_result(self, row: RequestRow) -> Result:
        cells = self._get_cells(row) if trim("".join(row.fields)) else ()
        return Result(row, dict.fromkeys(cells, ""), {})

    def _generate_answers(self, inflector: Inflector, rows: Chunk) -> list[Result]:
        results = [
            self._make_gap_result(row) if row.is_gap else Result(row, {}, {}) for row in rows
        ]
        requests: list[tuple[int, str, Request]] = []
        for index, row in enumerate(rows):
            try:
                requests += [(index, *pair) for pair in self._make_requests(inflector, row)]
            except DataError as error:
                tags = (*self._get_cells(row), self.paradigm or "")[0]
                results[index] = Result(row, {tags: ""}, {}, str(error))
        answers = inflector.answer(
            [request for _, _, request in requests],
            top=self.top,
            explain=self.explain,
            lenient=self.lenient,
        )
        for (index, tags, _), answer in zip(requests, answers, strict=True):
            if answer.error is None:
                results[index].forms[tags], results[index].answers[tags] = answer.form, answer
            else:
                results[index].forms[tags] = ""
                results[index] = results[index]._replace(error=answer.error)
        return results

    def _make_requests(self, inflector: Inflector, row: RequestRow) -> list[tuple[str, Request]]:
        """Return each of the row's requests, after its tags as the output shows them."""
        if row.error is not None:
            raise DataError(row.error)
        if row.is_gap:
            return []
        if cells := self._get_cells(row):
            return [
                (tags, Request(row.lemma, tags and _add_row_tags(tags, row), row.hints, self.known))
                for tags in cells
            ]
        tags = _add_row_tags(self.paradigm or "", row)
        requests = inflector.paradigm_requests(
            Request(row.lemma, tags, row.hints, self.known), lenient=self.lenient
        )
        return [(str(request.tags), request) for request in requests]


def _add_row_tags(tags: str, row: RequestRow) -> str:
    """Join the row's class and part of speech to `tags`, as in training data."""
    if row.pos and not get_part_of_speech(read_tags(tags)):
        tags = f"{row.pos};{tags}"
    return f"{row.class_tag};{tags}" if row.class_tag else tags


def _take_step(rows: Iterator[RequestRow], has_pending_row: Callable[[], bool] | None) -> Chunk:
    """Return the next rows, without blocking on a pipe for any but the first."""
    if has_pending_row is None:
        return list(islice(rows, _STEP_SIZE))
    step = []
    for row in islice(rows, _STEP_SIZE):
        step.append(row)
        if not has_pending_row():
            break
    return step


def _keep_hints(inflector: Inflector, row: RequestRow) -> RequestRow:
    """The command line overrides the cell that a row names, but not its lemma's gender."""
    if len(row.cells) == 1 and row.cells[0] and not row.hints:
        with suppress(DataError):  # overridden tags need not be well formed
            return row._replace(hints=inflector.hints_of(row.cells[0]))
    return row


def _check_single_lemma(rows: Iterable[RequestRow]) -> Iterator[RequestRow]:
    lemma = ""
    for row in rows:
        lemma = lemma or row.lemma
        if row.lemma not in ("", lemma):
            raise DataError(
                "--known gives forms of one lemma, and there are several; "
                "put the forms of several in a file for --corrections"
            )
        yield row
