"""Studies of composability, summed up side by side, and what the terminal shows of them."""

from collections.abc import Mapping
from statistics import median

from segmorph.composability import Study
from segmorph.composability.inventory import build_histogram
from segmorph.reports.composability import tables
from segmorph.reports.composability.published import MANY_SEQUENCES, tabulate_published
from segmorph.reports.figures import Table, format_percent

TERMINAL_ROWS = 12
TERMINAL_OUTLIERS = 40
MAX_COLUMNS = 5  # inputs in one summary table


def build_terminal_tables(studies: Mapping[str, Study]) -> list[Table]:
    if len(studies) > 1:
        items = list(studies.items())
        groups = (
            dict(items[start : start + MAX_COLUMNS]) for start in range(0, len(items), MAX_COLUMNS)
        )
        return [*map(build_summary_table, groups), *tabulate_published(studies)]
    (study,) = studies.values()
    counts = {label: count for label, count in count_sequences(study).items() if count}
    return [
        build_summary_table(studies),
        *tabulate_published(studies),
        *tables.tabulate_slots(study, TERMINAL_ROWS),
        *tables.tabulate_outliers(study, TERMINAL_OUTLIERS),
        Table(
            "Segment sequences per tagset",
            ["Sequences", *counts],
            [["Tagsets", *map(str, counts.values())]],
        ),
        *tables.tabulate_allomorphs(study, TERMINAL_ROWS, sequence_limit=2),
        *tables.tabulate_unique_segments(study, TERMINAL_ROWS),
        *tables.tabulate_suggestions(study),
        *tables.tabulate_changes(study, TERMINAL_ROWS),
        *tables.tabulate_withheld(study, TERMINAL_ROWS),
    ]


def count_sequences(study: Study) -> dict[str, int]:
    """The bars of the paper's figure 1."""
    counts = build_histogram(study.allomorphs)
    tail_count = sum(count for sequences, count in counts.items() if sequences >= MANY_SEQUENCES)
    head_counts = {
        str(sequences): counts.get(sequences, 0) for sequences in range(1, MANY_SEQUENCES)
    }
    return {**head_counts, f"{MANY_SEQUENCES}+": tail_count}


def build_summary_table(studies: Mapping[str, Study]) -> Table:
    columns = [_format_figures(study) for study in studies.values()]
    rows = [[label, *(column[label] for column in columns)] for label in columns[0]]
    return Table("Summary", ["", *studies], rows, get_induced_warning(studies))


def get_induced_warning(studies: Mapping[str, Study]) -> str:
    induced = ", ".join(name for name, study in studies.items() if study.data.induced)
    return induced and (
        f"The segments of {induced} are induced from the forms. Every figure rests on that guess, "
        "and an outlier may be a wrong boundary."
    )


def _format_figures(study: Study) -> dict[str, str]:
    data, composability, gluing = study.data, study.composability, study.gluing
    skipped = sum(sum(source.skipped.values()) for source in study.sources)
    figures = {
        "Segments": "induced" if data.induced else "given",
        "Distinct forms": f"{data.form_count:,}",
        "Rows left out: unsegmented or skipped": f"{data.unsegmented_count + skipped:,}",
        "Tagsets": f"{data.tagset_count:,}",
        "Rows against the order: graph method": f"{len(study.order.outliers):,}",
        "Rows against the order: iterative learner": f"{study.order.iterative.outliers:,}",
        "Median sequences per tagset": f"{median(map(len, study.allomorphs.values())):g}",
        "Tagsets that count for composability": f"{len(composability.counted):,}",
        "Composability, %": format_percent(composability.percent),
        "Their forms that compose, %": format_percent(composability.form_percent),
        "Gluing by plain concatenation, %": format_percent(gluing.concatenation),
        "Gluing without tags, ceiling, %": format_percent(gluing.ceiling),
    }
    if transducer := study.transducer:
        figures["Transducer on held-out rows, %"] = format_percent(transducer.rows.percent)
        figures["Transducer on held-out lemmas, %"] = format_percent(transducer.lemmas.percent)
    if withheld := study.withheld:
        figures |= {
            "Withheld tagsets": f"{len(withheld.tagsets):,}",
            "Withheld tagsets that compose, %": format_percent(withheld.composability),
            "Withheld tagsets wholly right, %": format_percent(withheld.tagset_accuracy),
            "Withheld forms that compose, %": format_percent(withheld.form_composability),
            "Withheld forms right, %": format_percent(withheld.accuracy.percent),
            "Right among those that compose, %": format_percent(withheld.composable_forms.percent),
            "Right among the others, %": format_percent(withheld.other_forms.percent),
        }
    return figures
