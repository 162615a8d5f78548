"""Studies of composability as one page, in the order of the paper's sections."""

from collections.abc import Mapping
from dataclasses import replace

from segmorph.composability import Study
from segmorph.composability.template import Template
from segmorph.reports import plots
from segmorph.reports.composability import tables
from segmorph.reports.composability.published import tabulate_published
from segmorph.reports.composability.slots import draw_template
from segmorph.reports.composability.terminal import (
    build_summary_table,
    count_sequences,
    get_induced_warning,
)
from segmorph.reports.figures import Table, format_percent
from segmorph.reports.page import Highlight, Page, Section
from segmorph.reports.plots import Plot

PAGE_ROWS = 2_000  # keeps the page near a megabyte
PAGE_CHANGES = 15
PAGE_ALLOMORPHS = 30
RARE_SHARE = 0.02  # of the commonest tagset's forms
_DEFINITIONS = (
    "A tagset composes if each of its segments also occurs under another tagset. It counts if it "
    "has a segment besides the stem, and no tag of its own. Gluing is measured on distinct forms "
    "that have such a segment; the ceiling is the highest accuracy possible from segments alone."
)
_TEMPLATE_NOTE = "A form takes at most one tagset from each slot, and may leave any slot empty."


def build_composability_page(studies: Mapping[str, Study]) -> Page:
    title = f"Segment order and composability: {', '.join(studies)}"
    sources = "; ".join(
        f"{source.name} ({source.licence})" if source.licence else source.name
        for study in studies.values()
        for source in study.sources
    )
    subtitle = f"After Shcherbakov and Vylomova. Data: {sources}"
    summary = replace(build_summary_table(studies), note=_DEFINITIONS)
    overview = [summary, *tabulate_published(studies)]
    if len(studies) == 1:
        (study,) = studies.values()
        sections = [Section("Overview", overview), *_build_sections(study)]
        return Page(
            title, subtitle, sections, _build_highlights(study), get_induced_warning(studies)
        )
    sections = [Section("Side by side", [*overview, _plot_histogram(studies)])]
    for name, study in studies.items():
        sections.append(
            Section(name, [block for entry in _build_sections(study) for block in entry.blocks])
        )
    return Page(title, subtitle, sections, warning=get_induced_warning(studies))


def _build_highlights(study: Study) -> list[Highlight]:
    def format_share(value: float | None) -> str:
        return format_percent(value) + "%" * (value is not None)

    composability = study.composability
    counted = len(composability.counted)
    composable = f"{counted - len(composability.non_composable):,} of {counted:,} tagsets"
    kind = "induced" if study.data.induced else "given"
    return [
        Highlight("Distinct forms", f"{study.data.form_count:,}", f"with {kind} segments"),
        Highlight("Rows against the order", f"{len(study.order.outliers):,}", "graph method"),
        Highlight("Composability", format_share(composability.percent), composable),
        Highlight(
            "Plain concatenation", format_share(study.gluing.concatenation), "of affixed forms"
        ),
    ]


def _build_sections(study: Study) -> list[Section]:
    templates = [
        _plot_template(pos, entry, study.data.induced) for pos, entry in study.templates.items()
    ]
    variety: list[Table | Plot] = [
        _plot_histogram({"": study}),
        *tables.tabulate_allomorphs(study, PAGE_ROWS, PAGE_ALLOMORPHS),
    ]
    segment_tables = [
        *tables.tabulate_unique_segments(study, PAGE_ROWS),
        *tables.tabulate_pruned(study, PAGE_ROWS),
    ]
    return [
        Section("Order of segments", [*templates, *tables.tabulate_outliers(study, PAGE_ROWS)]),
        Section("Sequences per tagset", variety),
        Section("Composability", [*segment_tables, *tables.tabulate_withheld(study, PAGE_ROWS)]),
        Section("What to collect", tables.tabulate_suggestions(study)),
        Section("Gluing", tables.tabulate_changes(study, PAGE_CHANGES)),
        Section("Slots in full", tables.tabulate_slots(study, PAGE_ROWS)),
    ]


def _plot_template(pos: str, template: Template, induced: bool) -> Plot:
    """Rare induced segments are mostly wrong, and would hide the real ones."""
    max_forms = max(filler.forms for fillers in template.values() for filler in fillers)
    min_forms = RARE_SHARE * max_forms if induced else 0
    kept = {
        slot: [entry for entry in entries if entry.forms >= min_forms]
        for slot, entries in template.items()
    }
    svg = draw_template({slot: fillers for slot, fillers in kept.items() if fillers})
    note = _TEMPLATE_NOTE + " Rare tagsets are left to the full list below." * (kept != template)
    return Plot(f"Template of {tables.get_pos_name(pos)}", svg, note)


def _plot_histogram(studies: Mapping[str, Study]) -> Plot:
    counts = {name: count_sequences(study) for name, study in studies.items()}
    labels = list(next(iter(counts.values())))
    shares = {
        name: [100 * count / sum(entries.values()) for count in entries.values()]
        for name, entries in counts.items()
    }
    svg = plots.draw_bars(
        labels, shares, x="distinct sequences of segments", y="share of tagsets, %"
    )
    return Plot("Segment sequences per tagset", svg, "The stem counts as a wildcard.")
