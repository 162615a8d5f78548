"""The summary that ends a fit."""

from pathlib import Path

from segmorph.core.language import STARTER
from segmorph.corpus.public.languages import TREEBANK_COLLECTION
from segmorph.evaluation.statistics import compute_wilson_interval
from segmorph.inflector.inflector import Inflector
from segmorph.inflector.summary import Summary

NO_TREEBANK_NOTE = "no treebank was merged, so the commonest irregular forms may be missing"


def format_fit_summary(summary: Summary, path: Path) -> str:
    """Return the data used, what was skipped and why, the accuracy, and the model's path."""
    lines = []
    for source in summary.sources:
        licence = f" ({source.licence})" if source.licence else ""
        lines.append(("Data", f"{source.name}: {_format_count(source.rows, 'row')}{licence}"))
        lines += [("", f"  skipped {n:,}: {reason}") for reason, n in source.skipped.items() if n]
    collections = {source.name.partition("-")[0] for source in summary.sources if source.licence}
    if collections and collections.isdisjoint((STARTER, TREEBANK_COLLECTION)):
        lines.append(("Note", NO_TREEBANK_NOTE))
    if repeat_count := max(0, sum(source.rows for source in summary.sources) - summary.rows):
        lines.append(("Repeats", f"{_format_count(repeat_count, 'row')} merged with an equal one"))
    sizes = {"row": summary.rows, "lemma": summary.lemmas, "cell": summary.cells}
    lines.append(("Learnt", ", ".join(_format_count(n, noun) for noun, n in sizes.items())))
    lines.append(("System", ", ".join(filter(None, [summary.system, summary.budget]))))
    if summary.held_out:
        accuracy, form_count = summary.held_out
        lines.append(("Accuracy", f"{accuracy:.2f}% of {form_count:,} forms of held-out lemmas"))
        # One lemma's errors are correlated, so the sample size is the number of lemmas.
        low, high = compute_wilson_interval(accuracy, form_count * summary.lemmas / summary.rows)
        lines.append(("", f"  95% interval: {low:.1f}% to {high:.1f}%"))
    else:
        lines.append(("Accuracy", "not measured: too few lemmas to hold some out"))
    lines.append(("Model", str(path)))
    return "\n".join(f"{label:<10}{text}" for label, text in lines)


def format_class_list(inflector: Inflector) -> str:
    """Return a line for each class, the largest first: its size, and one word's paradigm."""
    lines = []
    for pos, lemma, size in inflector.system.list_inflection_classes():
        paradigm = inflector.paradigm(lemma, pos).items()
        forms = ", ".join(
            f"{tags.removeprefix(pos + ';')}={form or '?'}" for tags, form in paradigm
        )
        lines.append(f"{_format_count(size, 'word')}\t{lemma} {pos}".rstrip() + f": {forms}")
    return "\n".join(lines) or "No classes: they need the system segment, and fairly full tables."


def _format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
