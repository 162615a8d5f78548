"""A comparison of systems, for the terminal and as a page."""

from collections.abc import Iterable

from segmorph.core.tags import format_tags
from segmorph.evaluation import Comparison, Interval, Outcome, SystemResult, analysis
from segmorph.evaluation.statistics import SIGNIFICANCE_LEVEL
from segmorph.reports import plots
from segmorph.reports.figures import Mark, Marked, Table, format_percent
from segmorph.reports.page import Highlight, Page, Section
from segmorph.reports.plots import Plot
from segmorph.reports.scores import (
    MAX_CELLS,
    Systems,
    build_error_set_tables,
    build_partition_tables,
    build_proper_noun_tables,
    compute_cell_error_rates,
    format_interval,
)

MAX_LISTED_ERRORS = 5_000  # keeps the page near a megabyte


def build_comparison_tables(comparison: Comparison) -> list[Table]:
    return [_tabulate_ranking(comparison), *_tabulate_partitions(comparison)]


def build_comparison_page(comparison: Comparison, subtitle: str) -> Page:
    # A system that only copies is wrong nearly everywhere, and would hide the others' errors.
    analyzed = _index_scores(comparison.voters or comparison.entries)
    best_name, best_scores = next(iter(analyzed.items()))
    accuracy: list[Table | Plot] = [
        _tabulate_ranking(comparison),
        _plot_intervals(analyzed),
        *_tabulate_partitions(comparison),
    ]
    patterns: list[Table | Plot] = []
    error_tables = []
    if any(scores.errors for scores in analyzed.values()):
        patterns = [
            _plot_cell_errors(analyzed),
            _plot_error_histogram(analyzed),
            *build_proper_noun_tables(analyzed),
        ]
        patterns += build_error_set_tables(
            f"Cells that {best_name} gets wrong together", best_scores
        )
        error_tables = [_tabulate_errors(analyzed)]
    sections = [
        Section("Accuracy", accuracy),
        Section("Where the errors fall", patterns),
        Section("The errors", error_tables),
    ]
    return Page(
        "Systems compared", subtitle, sections, _build_highlights(comparison), comparison.warning
    )


def _index_scores(entries: Iterable[SystemResult]) -> Systems:
    return {entry.name: entry.scores for entry in entries}


def _tabulate_partitions(comparison: Comparison) -> list[Table]:
    """Omitted where the gold is all of one partition, since it would repeat the ranking."""
    filled = [part for part in comparison.best.scores.partitions.values() if part.total]
    return build_partition_tables(_index_scores(comparison.entries)) if len(filled) > 1 else []


def _build_highlights(comparison: Comparison) -> list[Highlight]:
    def make_highlight(label: str, value: float, interval: Interval) -> Highlight:
        return Highlight(label, f"{value:.2f}%", f"95% interval: {format_interval(interval)}")

    best = comparison.best.scores
    return [
        Highlight("Best system", comparison.best.name, f"of {len(comparison.entries)}, by forms"),
        make_highlight("Its forms", best.form_accuracy, best.form_interval),
        make_highlight("Its paradigms", best.paradigm_accuracy, best.paradigm_interval),
        Highlight("Gold forms", f"{best.forms:,}", f"of {best.lemmas:,} lemmas"),
    ]


def _tabulate_ranking(comparison: Comparison) -> Table:
    def format_row(
        entry: SystemResult, mark: Mark = "plain", *, tested: bool = True
    ) -> list[Marked]:
        p_values = comparison.test_against_best(entry.scores) if tested else None
        form_p, paradigm_p = map(_format_p_value, p_values) if p_values else ("", "")
        cells = [
            entry.name,
            format_percent(entry.scores.form_accuracy),
            form_p,
            format_percent(entry.scores.paradigm_accuracy),
            paradigm_p,
            "" if entry.fit_seconds is None else _format_duration(entry.fit_seconds),
            "" if entry.forms_per_second is None else f"{entry.forms_per_second:,.0f}",
            entry.budget,
        ]
        return [Marked(cell, mark) for cell in cells]

    rows = [format_row(comparison.best, "best"), *map(format_row, comparison.entries[1:])]
    notes = []
    if len(rows) > 1:
        notes.append(
            f"p: against {comparison.best.name}, permutation test by lemma; "
            f"* is below {SIGNIFICANCE_LEVEL}."
        )
    if comparison.ensemble:
        rows.append(format_row(SystemResult("ensemble", comparison.ensemble)))
        selection = "chosen on dev" if comparison.is_chosen_on_dev else "weak ones too; see --dev"
        notes.append(
            f"ensemble: a vote of {', '.join(_index_scores(comparison.members))} ({selection})."
        )
    if comparison.oracle:
        rows.append(format_row(SystemResult("oracle", comparison.oracle), "faint", tested=False))
        notes.append("oracle: right wherever any system is; an upper bound.")
    headings = ["System", "Forms", "p", "Paradigms", "p", "Fit", "Forms/s", "Budget"]
    used_indices = [
        index for index in range(len(headings)) if any(cells[index].text for cells in rows)
    ]
    return Table(
        "Accuracy, %",
        [headings[index] for index in used_indices],
        [[cells[index] for index in used_indices] for cells in rows],
        "\n".join(notes),
        text_columns=[
            column
            for column, index in enumerate(used_indices)
            if headings[index] in ("System", "Budget")
        ],
    )


def _format_p_value(p: float) -> str:
    digits = "<.001" if p < 0.001 else f"{p:.3f}".lstrip("0")
    return f"* {digits}" if p < SIGNIFICANCE_LEVEL else digits


def _format_duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:.1f} min"


def _plot_intervals(systems: Systems) -> Plot:
    forms = {
        name: (scores.form_accuracy, *scores.form_interval) for name, scores in systems.items()
    }
    tables = {
        name: (scores.paradigm_accuracy, *scores.paradigm_interval)
        for name, scores in systems.items()
    }
    return Plot(
        "Accuracy with 95% intervals",
        plots.draw_intervals({"forms right, %": forms, "whole paradigms right, %": tables}),
        "Bootstrap over lemmas. Intervals may overlap where the paired test finds a difference.",
    )


def _plot_cell_errors(systems: Systems) -> Plot:
    cells, rates, note = compute_cell_error_rates(systems)
    svg = plots.draw_bars([format_tags(cell) for cell in cells], rates, x="", y="forms wrong, %")
    return Plot("Errors per cell", svg, note)


def _plot_error_histogram(systems: Systems) -> Plot:
    histograms = {name: analysis.count_errors_per_table(scores) for name, scores in systems.items()}
    max_errors = max(errors for histogram in histograms.values() for errors in histogram)
    bar_count = min(max_errors, MAX_CELLS)  # the last bar includes all larger counts
    shares = {name: [0.0] * bar_count for name in histograms}
    for name, histogram in histograms.items():
        for errors, tables in histogram.items():
            shares[name][min(errors, bar_count) - 1] += 100 * tables / sum(histogram.values())
    labels = [
        *map(str, range(1, bar_count)),
        f"{bar_count}+" if max_errors > bar_count else str(bar_count),
    ]
    return Plot(
        "Errors per table",
        plots.draw_bars(labels, shares, x="errors in the table", y="share of the wrong tables, %"),
        "A peak above one error shows whole inflection classes being mistaken for each other.",
    )


def _tabulate_errors(systems: Systems) -> Table:
    def mark_outcome(outcome: Outcome) -> Marked:
        return Marked(outcome.predicted or "?", "faint" if outcome.correct else "wrong")

    answers = zip(*(scores.outcomes for scores in systems.values()), strict=True)
    wrong = [cell for cell in answers if not all(outcome.correct for outcome in cell)]
    rows: list[list[str | Marked]] = [
        [
            cell[0].lemma,
            format_tags(cell[0].tags),
            " / ".join(cell[0].gold),
            *map(mark_outcome, cell),
        ]
        for cell in wrong[:MAX_LISTED_ERRORS]
    ]
    headings = ["Lemma", "Tags", "Gold", *systems]
    return Table(
        f"Cells that some system gets wrong: {len(wrong):,}",
        headings,
        rows,
        f"The first {len(rows):,} are listed." if len(rows) < len(wrong) else "",
        text_columns=range(len(headings)),
    )
