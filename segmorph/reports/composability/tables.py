"""The lists of one study of composability. Each function gives no table if it has no rows."""

from collections.abc import Sequence

from segmorph.composability import Study
from segmorph.core.segments import format_segments
from segmorph.core.tags import format_tags
from segmorph.reports.figures import Marked, Table, format_percent
from segmorph.reports.results import NOTHING

Cells = Sequence[str | Marked]


def format_list(items: Sequence[object], limit: int) -> str:
    """Join the first `limit` items, and count the rest.

    >>> format_list(["-s", "-x", "-es"], 2)
    '-s, -x (+1)'
    """
    return ", ".join(map(str, items[:limit])) + f" (+{len(items) - limit:,})" * (len(items) > limit)


def get_pos_name(pos: str) -> str:
    return pos or "words with no part of speech"


def tabulate_slots(study: Study, limit: int) -> list[Table]:
    """`limit` is for each slot."""
    tables = []
    for pos, template in study.templates.items():
        rows: list[Cells] = []
        for slot, fillers in template.items():
            for index, (tags, affixes, forms) in enumerate(fillers[:limit]):
                label = "" if index else f"{slot:+}"
                rows.append([label, format_tags(tags), format_list(affixes, 6), f"{forms:,}"])
            if len(fillers) > limit:
                rows.append(["", Marked(f"{len(fillers) - limit:,} more", "faint"), "", ""])
        labels = [f"{slot:+}" if slot else "stem" for slot in sorted([0, *template])]
        title = f"Slots of {get_pos_name(pos)}: {' '.join(labels)}"
        tables.append(Table(title, ["Slot", "Tags", "Segments", "Forms"], rows, "", (0, 1, 2)))
    return tables


def tabulate_outliers(study: Study, limit: int) -> list[Table]:
    rows: list[Cells] = [
        [
            str(row.line),
            row.form or "",
            format_tags(row.tags),
            format_segments(segments, row.lemma),
            Marked(f"{early} before {late}", "wrong"),
        ]
        for row, segments, early, late in study.order.outliers[:limit]
    ]
    headings = ["Line", "Form", "Tags", "Segments", "Has"]
    total = len(study.order.outliers)
    return _build_table("Rows that contradict the order", headings, rows, total, text=(1, 2, 3, 4))


def tabulate_allomorphs(study: Study, limit: int, sequence_limit: int) -> list[Table]:
    """`sequence_limit` is how many sequences to show for a tagset."""
    tagsets = list(study.allomorphs)
    if len(tagsets) > limit:
        tagsets.sort(key=lambda tags: -len(study.allomorphs[tags]))
    rows = []
    for tags in tagsets[:limit]:
        sequences = study.allomorphs[tags]
        labels = [
            f"{sequence.segments} ({sequence.form}; {sequence.forms:,})" for sequence in sequences
        ]
        rows.append([format_tags(tags), f"{len(sequences):,}", format_list(labels, sequence_limit)])
    note = "The stem is *; the commonest sequence comes first."
    headings = ["Tagset", "Sequences", "Allomorphs (example; forms)"]
    return _build_table(
        "Allomorphs of the tagsets", headings, rows, len(tagsets), note, text=(0, 2)
    )


def tabulate_unique_segments(study: Study, limit: int) -> list[Table]:
    composability = study.composability
    rows = []
    for tags in composability.non_composable[:limit]:
        segments = composability.unique_segments[tags]
        segment_list = format_list([segment.affix for segment in segments], 5)
        rows.append([format_tags(tags), segment_list, segments[0].form, f"{segments[0].forms:,}"])
    headings = ["Tagset", "Unique segments", "Example of the first", "Its forms"]
    note = "No other tagset has these segments."
    title = "Tagsets that don't compose"
    return _build_table(
        title, headings, rows, len(composability.non_composable), note, text=(0, 1, 2)
    )


def tabulate_pruned(study: Study, limit: int) -> list[Table]:
    pruned_tagsets = study.composability.pruned
    rows = [
        [format_tags(tags), format_tags(unique_tags)]
        for tags, unique_tags in pruned_tagsets.items()
    ]
    note = "The paper leaves these out of the count, since nothing could compose them."
    headings = ["Tagset", "Tags that only it has"]
    return _build_table("Pruned tagsets", headings, rows[:limit], len(rows), note, text=(0, 1))


def tabulate_suggestions(study: Study) -> list[Table]:
    rows = [
        [
            format_tags(tags),
            format_list(lemmas, 3),
            str(len(unlocks)),
            format_list([format_tags(tagset) for tagset in unlocks], 2),
        ]
        for tags, lemmas, unlocks in study.suggestions
    ]
    headings = ["Cell", "Ask it of", "Gain", "Tagsets that it would make composable"]
    note = (
        "A forecast: it assumes that a segment keeps its shape in the new cell, and that the cells "
        "above are collected too. If a cell doesn't exist, record its form as ? and ask again."
    )
    if not rows:
        note = "None: no missing cell would make another composable."
    return [Table("Cells to collect next", headings, rows, note, (0, 1, 3))]


def tabulate_changes(study: Study, limit: int) -> list[Table]:
    gluing = study.gluing
    rows = [
        [
            before or NOTHING,
            after or NOTHING,
            segments,
            form,
            f"{forms:,}",
            format_percent(100 * forms / gluing.forms),
        ]
        for before, after, forms, segments, form in gluing.changes[:limit]
    ]
    headings = ["Before", "After", "Example", "Its form", "Forms", "%"]
    note = "The stem is the lemma, so losing its citation ending is a change. | is a boundary."
    return _build_table(
        "Changes in gluing", headings, rows, len(gluing.changes), note, text=range(4)
    )


def tabulate_withheld(study: Study, limit: int) -> list[Table]:
    if not study.withheld:
        return []
    rows = [
        [
            format_tags(tagset.tags),
            "yes" if tagset.composable else "no",
            f"{tagset.accuracy.total:,}",
            format_percent(tagset.accuracy.percent),
        ]
        for tagset in study.withheld.tagsets
    ]
    headings = ["Tagset", "Composes", "Forms", "Right, %"]
    note = f"The segment system was fitted on the other tagsets: {study.withheld.budget}."
    return _build_table("Withheld tagsets", headings, rows[:limit], len(rows), note, text=(0, 1))


def _build_table(
    title: str,
    headings: Sequence[str],
    rows: Sequence[Cells],
    total: int,
    note: str = "",
    *,
    text: Sequence[int],
) -> list[Table]:
    if len(rows) < total:
        note = f"{note} {len(rows):,} are listed; --format json has them all.".lstrip()
    return [Table(f"{title}: {total:,}", headings, rows, note, text)] if rows else []
