"""Writing inflected forms as TSV, CSV, JSON lines, or tables for a terminal."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Any, TextIO, TypeAlias

from segmorph.core.errors import DataError
from segmorph.core.tags import format_tags
from segmorph.corpus.request_row import NO_LEMMA, RequestRow
from segmorph.inflector.requests import Answer
from segmorph.reports.results import (
    EXPLANATION_COLUMNS,
    RANKING_COLUMNS,
    Result,
    format_form,
    format_json_line,
)

if TYPE_CHECKING:
    from segmorph.corpus.table import Table
    from segmorph.reports import figures

# Tables are laid out only when they are format_form, to fit the terminal.
Rendered: TypeAlias = "str | list[figures.Table]"

_DEFAULT_COLUMNS = ("lemma", "form", "tags")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_ONE_LINE = dict.fromkeys(map(ord, "\t\n\v\f\r\x1c\x1d\x1e\x85\u2028\u2029"), " ")


@dataclass(frozen=True)
class OutputSpec:
    """The format and columns of the output."""

    style: str
    columns: Sequence[str] = ()  # of _DEFAULT_COLUMNS, if not all in that order
    has_ranking: bool = False
    has_explanation: bool = False
    is_single_cell: bool = False  # whether each row asks for exactly one form
    replies_to_blanks: bool = False  # whether a blank line of input gets a line of output
    table: "Table | None" = None  # the input

    def __post_init__(self) -> None:
        if not set(self.columns) <= set(_DEFAULT_COLUMNS):
            raise DataError(
                "--columns lists what to write, from lemma, form and tags; "
                "the columns of the input are values with --input-columns"
            )

    @cached_property
    def details(self) -> dict[str, Callable[[Answer], str]]:
        return (RANKING_COLUMNS if self.has_ranking else {}) | (
            EXPLANATION_COLUMNS if self.has_explanation else {}
        )

    @property
    def sheet(self) -> "Table | None":
        """The input, if it is a spreadsheet that the output is to repeat."""
        table = self.table
        if self.style != "csv" or self.columns or table is None:
            return None
        if table.is_json or table.is_treebank:
            return None
        is_plain_tsv = table.header is None and table.delimiter == "\t"
        return None if is_plain_tsv and table.layout.hints is None else table

    def format_fields(self, result: Result, names: Sequence[str]) -> Iterator[list[str]]:
        """For each cell of the result, the values fields and then the details."""
        for tags, form in result.forms.items():
            values = {"lemma": result.row.lemma, "form": format_form(form), "tags": tags}
            answer = result.answers.get(tags)
            details = [
                format_detail(answer) if answer else "" for format_detail in self.details.values()
            ]
            yield [values[name] for name in names] + details


def render_results(chunk: list[Result], spec: OutputSpec) -> Rendered:
    return _RENDERERS[spec.style](chunk, spec)


def render_forms(
    rows: Sequence[RequestRow], tags: str, forms: Sequence[str | None], spec: OutputSpec
) -> Rendered:
    """Render one form for each row. Lists of millions of names take this path."""
    lemmas, texts = [row.lemma for row in rows], [form or format_form(form) for form in forms]
    if spec.style == "tsv" and "".join([*lemmas, tags]).isprintable():
        columns = {"lemma": lemmas, "form": texts, "tags": [tags] * len(rows)}
        selected = (columns[name] for name in spec.columns or _DEFAULT_COLUMNS)
        return "\n".join(map("\t".join, zip(*selected, strict=True))) + "\n"
    if (sheet := spec.sheet) and all(len(row.fields) == sheet.layout.width for row in rows):
        pairs = zip(rows, _escape_formulas(texts), strict=True)
        return _format_csv(([*row.fields, text] for row, text in pairs), spec)
    results = [Result(row, {tags: form}, {}) for row, form in zip(rows, forms, strict=True)]
    return render_results(results, spec)


def write_header(spec: OutputSpec, stream: TextIO) -> None:
    if spec.style == "csv":
        stream.write(_format_csv(_make_csv_header(spec), spec))


def write_rendered(rendered: Rendered, stream: TextIO) -> None:
    if isinstance(rendered, str):
        stream.write(rendered)
    else:
        from segmorph.reports.figures import print_tables

        with redirect_stdout(stream):
            print_tables(rendered)
    stream.flush()  # a client may be waiting for this reply


def _render_tsv(chunk: list[Result], spec: OutputSpec) -> str:
    lines = []
    for result in chunk:
        lemma, forms = result.row.lemma, result.forms
        if not forms and spec.replies_to_blanks:
            lines.append("\n")
        elif (
            spec.columns
            or spec.details
            or result.error
            or not "".join((lemma, *forms)).isprintable()
        ):
            for fields in spec.format_fields(result, spec.columns or _DEFAULT_COLUMNS):
                lines.append("\t".join(field.translate(_ONE_LINE) for field in fields) + "\n")
        else:
            lines += [f"{lemma}\t{format_form(form)}\t{tags}\n" for tags, form in forms.items()]
    return "".join(lines)


def _render_jsonl(chunk: list[Result], spec: OutputSpec) -> str:
    blank_reply = [""] if spec.replies_to_blanks else []
    return "".join(
        format_json_line(_make_json_object(result, tags, spec))
        for result in chunk
        for tags in result.forms or blank_reply
    )


def _make_json_object(result: Result, tags: str, spec: OutputSpec) -> dict[str, Any]:
    answer = result.answers.get(tags)
    fields: dict[str, Any] = {
        "lemma": result.row.lemma,
        "tags": tags,
        "form": result.forms.get(tags, ""),
        "probability": round(answer.probability, 6) if answer else 0.0,
        "attested": answer is not None and answer.attested,
    }
    if answer is None:
        return fields | {"error": result.error or NO_LEMMA}
    if explanation := answer.explanation:
        fields["segments"] = [
            {"text": text, "tags": format_tags(segment_tags), "stem": index == explanation.stem}
            for index, (text, segment_tags) in enumerate(explanation.segments)
        ]
        fields["changes"] = [{"from": old, "to": new} for old, new in explanation.changes]
        fields["stage"] = explanation.stage
        fields["segments_guessed"] = explanation.guessed
    if spec.details:
        fields["alternatives"] = [
            {"form": candidate.form, "probability": round(candidate.probability, 6)}
            for candidate in answer.alternatives
        ]
    return fields


def _render_csv(chunk: list[Result], spec: OutputSpec) -> str:
    if spec.sheet:
        return _format_csv(_make_sheet_rows(chunk, spec, spec.sheet), spec)
    rows = (
        fields for result in chunk for fields in spec.format_fields(result, _get_csv_columns(spec))
    )
    return _format_csv(map(_escape_formulas, rows), spec)


def _get_csv_columns(spec: OutputSpec) -> Sequence[str]:
    if spec.sheet:
        return ("form",) if spec.is_single_cell else ("form", "tags")
    return spec.columns or _DEFAULT_COLUMNS


def _make_csv_header(spec: OutputSpec) -> Iterator[list[str]]:
    headings = [*_get_csv_columns(spec), *spec.details]
    if not (sheet := spec.sheet):
        yield headings
        return
    yield from sheet.titles
    if sheet.header:
        header = sheet.fit_to_width(sheet.header)
        yield header + [_find_unused_heading(name, header) for name in headings]


def _make_sheet_rows(chunk: list[Result], spec: OutputSpec, sheet: "Table") -> Iterator[list[str]]:
    """The sheet as it came, with columns added. A row is repeated for each of its forms."""
    names = _get_csv_columns(spec)
    blank = [""] * (len(names) + len(spec.details))
    for result in chunk:
        if not result.row.fields and sheet.layout.width > 1:
            yield []
            continue
        input_fields = sheet.fit_to_width(list(result.row.fields))
        for added in list(spec.format_fields(result, names)) or [blank]:
            yield input_fields + _escape_formulas(added)


def _format_csv(rows: Iterable[list[str]], spec: OutputSpec) -> str:
    text = io.StringIO()
    delimiter = ";" if spec.sheet and spec.sheet.delimiter == ";" else ","
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _find_unused_heading(name: str, header: Sequence[str]) -> str:
    used_headings = {heading.strip().casefold() for heading in header}
    numbered = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(heading for heading in numbered if heading not in used_headings)


def _escape_formulas(fields: list[str]) -> list[str]:
    """A leading apostrophe stops a spreadsheet from running the field as a formula."""
    return [f"'{field}" if field.startswith(_FORMULA_STARTS) else field for field in fields]


def _render_tables(chunk: list[Result], spec: OutputSpec) -> Rendered:
    from segmorph.reports.grids import make_paradigm_grids, make_text_table

    answered = [result for result in chunk if not result.error]
    if not (spec.is_single_cell or spec.details or spec.columns):
        return [
            grid for row, forms, *_ in answered for grid in make_paradigm_grids(row.lemma, forms)
        ]
    names = spec.columns or ("lemma", "tags", "form")
    # Alternatives and explanations side by side would not fit a terminal.
    split_specs = [replace(spec, has_explanation=False), replace(spec, has_ranking=False)]
    return [
        make_text_table(
            "",
            [name.replace("_", " ") for name in (*names, *part.details)],
            [fields for result in chunk for fields in part.format_fields(result, names)],
        )
        for part in (split_specs if spec.has_ranking and spec.has_explanation else [spec])
        if answered
    ]


_RENDERERS = {
    "tsv": _render_tsv,
    "jsonl": _render_jsonl,
    "csv": _render_csv,
    "table": _render_tables,
}
