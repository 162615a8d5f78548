"""The tables that report scores, of one system or of several side by side."""

from collections.abc import Mapping, Sequence

from segmorph.core.tags import Tagset, format_tags
from segmorph.evaluation import Interval, Scores, analysis
from segmorph.reports.figures import Marked, Table, format_percent

MAX_CELLS = 20  # in a table or plot; JSON has all

Systems = Mapping[str, Scores]  # by name, all on the same gold


def format_interval(interval: Interval) -> str:
    return f"{interval.low:.2f} to {interval.high:.2f}"


def build_score_tables(scores: Scores) -> list[Table]:
    accuracy = Table(
        "Accuracy",
        ["", "Right, %", "95% interval", "Count"],
        [
            [
                "forms",
                format_percent(scores.form_accuracy),
                format_interval(scores.form_interval),
                f"{scores.forms:,}",
            ],
            [
                "paradigms",
                format_percent(scores.paradigm_accuracy),
                format_interval(scores.paradigm_interval),
                f"{scores.lemmas:,}",
            ],
        ],
    )
    return [accuracy, *build_partition_tables({"accuracy": scores})]


def build_analysis_tables(scores: Scores) -> list[Table]:
    return [
        *build_proper_noun_tables({"": scores}),
        build_cell_table({"Errors, %": scores}),
        Table(
            "Errors per table",
            ["Errors", "Tables"],
            [
                [str(errors), f"{count:,}"]
                for errors, count in analysis.count_errors_per_table(scores).items()
            ],
            text_columns=(),
        ),
        *build_error_set_tables("Cells that go wrong together", scores),
    ]


def build_partition_tables(systems: Systems) -> list[Table]:
    """One table, or none if the training data wasn't given."""
    partitions = next(iter(systems.values())).partitions
    if not partitions:
        return []
    rows: list[Sequence[str | Marked]] = [
        [name, *(format_percent(part.percent) for part in scores.partitions.values())]
        for name, scores in systems.items()
    ]
    counts = ["count", *(f"{part.total:,}" for part in partitions.values())]
    rows.append([Marked(count, "faint") for count in counts])
    note = "Training saw both the lemma and the tagset, only one of them, or neither."
    return [Table("Forms right by what training saw, %", ["", *partitions], rows, note)]


def build_proper_noun_tables(systems: Systems) -> list[Table]:
    """One table, or none unless the gold has both proper nouns and other words."""
    rows = []
    for name, scores in systems.items():
        errors = len(scores.errors)
        for kind, part in analysis.split_proper_and_common(scores).items():
            rows.append(
                [
                    f"{name}, {kind}" if name else kind,
                    format_percent(part.form_accuracy),
                    format_percent(part.paradigm_accuracy),
                    format_percent(100 * part.forms / scores.forms),
                    format_percent(100 * len(part.errors) / errors if errors else None),
                ]
            )
    headings = ["Words", "Forms, %", "Paradigms, %", "Share of gold, %", "Share of errors, %"]
    note = "A word is proper if it starts with a capital letter or is tagged PROPN."
    return [Table("Proper and common words", headings, rows, note)] if rows else []


def compute_cell_error_rates(
    systems: Systems,
) -> tuple[dict[Tagset, int], dict[str, list[float]], str]:
    """The cells with the most errors and their counts, each system's error rates, and a note."""
    by_cell = {name: analysis.compute_cell_accuracies(scores) for name, scores in systems.items()}
    accuracies = next(iter(by_cell.values()))
    by_errors = sorted(
        accuracies,
        key=lambda cell: -sum(system_cells[cell].wrong for system_cells in by_cell.values()),
    )
    worst = set(by_errors[:MAX_CELLS])
    counts = {cell: accuracy.total for cell, accuracy in accuracies.items() if cell in worst}
    rates = {
        name: [100 * system_cells[cell].wrong / count for cell, count in counts.items()]
        for name, system_cells in by_cell.items()
    }
    note = f"The {MAX_CELLS} cells with the most errors, of {len(accuracies):,}."
    return counts, rates, note if len(accuracies) > MAX_CELLS else ""


def build_cell_table(systems: Systems) -> Table:
    counts, rates, note = compute_cell_error_rates(systems)
    rows = [
        [format_tags(cell), *map(format_percent, wrong), f"{count:,}"]
        for (cell, count), *wrong in zip(counts.items(), *rates.values(), strict=True)
    ]
    return Table("Errors per cell", ["Cell", *systems, "Count"], rows, note)


def build_error_set_tables(title: str, scores: Scores) -> list[Table]:
    """One table, or none if no lemma has several errors."""
    rows = [
        [f"{tables:,}", str(len(cells)), ", ".join(map(format_tags, cells))]
        for cells, tables in analysis.find_error_sets(scores)
    ]
    headings = ["Tables", "Errors", "Wrong cells"]
    return [Table(title, headings, rows, text_columns=(2,))] if rows else []
