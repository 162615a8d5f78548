"""Writing the analyses of forms as TSV, JSON lines, or tables for a terminal."""

from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Any, NamedTuple, TextIO

from segmorph.core.tags import format_tags
from segmorph.inflector.analysis.results import Analysis
from segmorph.inflector.requests import Answer, Explanation
from segmorph.reports.results import EXPLANATION_COLUMNS, NOTHING, format_json_line

if TYPE_CHECKING:
    from segmorph.reports.figures import Table

NO_ANALYSIS = Analysis("", "", 0.0)
_SEGMENT_COLUMNS = ("segments", "segment_tags")


class AnalysisRow(NamedTuple):
    form: str
    analysis: Analysis  # `NO_ANALYSIS` if the form has none
    gloss: str | None = None  # the lemma's; None if the model has no glosses
    explanation: Explanation | None = None
    error: str | None = None


def write_analyses(rows: Sequence[AnalysisRow], style: str, explain: bool, stream: TextIO) -> None:
    """Write `rows` in the `style` tsv, jsonl or table; with `explain`, add their segments."""
    if style == "jsonl":
        stream.write("".join(format_json_line(_to_json(row)) for row in rows))
    elif style == "tsv":
        stream.write("".join("\t".join(_to_fields(row, explain)) + "\n" for row in rows))
    elif rows:
        from segmorph.reports.figures import print_tables

        with redirect_stdout(stream):
            print_tables(_build_tables(rows))


def _to_json(row: AnalysisRow) -> dict[str, Any]:
    lemma, tags, probability, attested = row.analysis
    fields: dict[str, Any] = {"form": row.form, "lemma": lemma or None, "tags": tags}
    fields |= {"probability": round(probability, 6), "attested": attested}
    if row.analysis.guessed:
        fields["guessed"] = True
    if row.gloss:
        fields["gloss"] = row.gloss
    if explanation := row.explanation:
        fields["segments"] = [
            {"text": text, "tags": format_tags(segment_tags), "stem": index == explanation.stem}
            for index, (text, segment_tags) in enumerate(explanation.segments)
        ]
    return fields | {"error": row.error} if row.error else fields


def _to_fields(row: AnalysisRow, explain: bool) -> list[str]:
    lemma, tags, probability, attested = row.analysis
    fields = [" ".join(row.form.split()), lemma, tags, f"{probability:.3f}", str(attested).lower()]
    if row.gloss is not None:
        fields.append(row.gloss)
    if explain:
        answer = Answer(row.form, probability, explanation=row.explanation)
        fields += [EXPLANATION_COLUMNS[name](answer) for name in _SEGMENT_COLUMNS]
        fields.append(str(row.analysis.guessed).lower())
    return fields


def _build_tables(rows: Sequence[AnalysisRow]) -> "list[Table]":
    """Return the table of analyses, and an interlinear gloss for each explanation."""
    from segmorph.reports.grids import make_text_table

    texts = [
        [*_to_fields(row, False)[:5], "unknown" if row.analysis.guessed else "", row.gloss or ""]
        for row in rows
    ]
    tables = [make_text_table("", ["form", *Analysis._fields, "stem", "gloss"], texts)]
    for form, analysis, gloss, explanation, _ in rows:
        if explanation:
            labels = [format_tags(segment.tags) for segment in explanation.segments]
            meaning = "?" if analysis.guessed else gloss or ""
            labels[explanation.stem] = f"{meaning} {labels[explanation.stem]}".strip()
            segments = [segment.text or NOTHING for segment in explanation.segments]
            title = f"{form}  {analysis.probability:.3f}"
            tables.append(
                make_text_table(title, segments, [[label or NOTHING for label in labels]])
            )
    return tables
