"""Measured figures beside the paper's, one row for each of MorphyNet's languages."""

from collections.abc import Mapping, Sequence

from segmorph.composability import Study
from segmorph.reports.composability.as_json import Json, study_to_json
from segmorph.reports.figures import Table

FEW_SEQUENCES, MANY_SEQUENCES = 4, 15  # the limits that the paper cites of its figure 1
_HEADINGS = ["", "Outliers", "Iterative", "Paper", "Composability", "Paper"]
_HEADINGS += [f"Under {FEW_SEQUENCES}", f"{MANY_SEQUENCES}+"]
_HEADINGS += ["Ceiling", "Gluing", "New lemmas", "Paper"]
_NOTE = (
    f"Under {FEW_SEQUENCES} and {MANY_SEQUENCES}+: the percentage of tagsets with so many segment "
    "sequences. Gluing and New lemmas need --glue."
)


def tabulate_published(studies: Mapping[str, Study]) -> list[Table]:
    """Return one table, or none if no study is of MorphyNet."""
    reports = [study_to_json(name, study) for name, study in studies.items()]
    reports = [report for report in reports if report["published"]]
    return [build_published_table(reports)] if reports else []


def build_published_table(reports: Sequence[Json]) -> Table:
    """Build the table from results of `study_to_json` that have published figures."""
    return Table("Beside the paper", _HEADINGS, [*map(_format_row, reports)], _NOTE)


def compute_sequence_shares(histogram: Mapping[str, int]) -> tuple[float, float]:
    """Return the percentages of tagsets with few and with many segment sequences."""
    few = sum(count for size, count in histogram.items() if int(size) < FEW_SEQUENCES)
    many = sum(count for size, count in histogram.items() if int(size) >= MANY_SEQUENCES)
    return 100 * few / sum(histogram.values()), 100 * many / sum(histogram.values())


def _format_row(report: Json) -> list[str]:
    published, order, gluing = report["published"], report["order"], report["gluing"]
    transducer = gluing["transducer"]
    figures = [
        (order["outliers"], 0),
        (order["iterative"]["outliers"], 0),
        (published["outliers"], 0),
        (report["composability"], 1),
        (published["composability"], 0),
        *((share, 0) for share in compute_sequence_shares(report["segments_per_tagset"])),
        (gluing["ceiling"], 1),
        *((transducer and transducer[split]["accuracy"], 1) for split in ("rows", "lemmas")),
        (published["gluing"] and 100 * published["gluing"], 0),
    ]
    texts = ("-" if value is None else f"{value:,.{digits}f}" for value, digits in figures)
    return [report["input"], *texts]
