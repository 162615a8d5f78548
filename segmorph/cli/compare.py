"""segmorph compare"""

from collections.abc import Sequence
from pathlib import Path

import click

from segmorph.cli import options
from segmorph.cli.options import ReportFormat
from segmorph.cli.output import check_output, print_json
from segmorph.corpus.options import ReadOptions


@click.command(cls=options.ListingCommand)
@options.gold_option
@click.option(
    "--train", type=Path, multiple=True, metavar="FILE...", help="What the systems are fitted on."
)
@options.dev_option
@click.option(
    "--systems",
    metavar="A,B,...",
    help="Which to fit, or none. lstm and transformer take up to 20 minutes each.  "
    "[default: segment,retrograde,affix,copy]",
)
@click.option(
    "--model", type=Path, multiple=True, metavar="PATH...", help="Models that are already fitted."
)
@click.option(
    "--predictions", type=Path, multiple=True, metavar="FILE...", help="Outside systems' forms."
)
@options.hints_option
@click.option("--html", type=Path, metavar="FILE", help="Also write a page with plots and errors.")
@options.style_option
@options.settings_option
@options.seed_option
@options.make_device_option("auto")
@options.add_read_options
def compare(
    gold: Path,
    train: Sequence[Path],
    dev: Path | None,
    systems: str | None,
    model: Sequence[Path],
    predictions: Sequence[Path],
    hints: Path | None,
    html: Path | None,
    style: options.ReportFormat,
    settings: Sequence[str],
    seed: int,
    device: options.DeviceName,
    read_options: ReadOptions,
) -> None:
    """Score several systems on one split, and test their differences."""
    import segmorph
    from segmorph import evaluation
    from segmorph.core.progress import log
    from segmorph.corpus import read_cells, read_corpus
    from segmorph.reports.comparison import build_comparison_page, build_comparison_tables
    from segmorph.reports.figures import print_tables

    train, model, predictions = train or [], model or [], predictions or []
    inputs = [gold, dev, hints, *train, *model, *predictions]
    check_output(None, inputs)
    if html:
        check_output(html, inputs)
    names_by_path = options.shorten_paths([*model, *predictions])
    comparison = evaluation.compare(
        read_cells(gold, read_options),
        train=read_corpus(*train, options=read_options) if train else None,
        systems=None if systems is None else _parse_system_names(systems),
        models={names_by_path[path]: segmorph.load(path, device=device.value) for path in model},
        predictions={names_by_path[path]: read_cells(path, read_options) for path in predictions},
        dev=dev and read_corpus(dev, options=read_options),
        hints=options.read_hints(hints, read_options),
        settings=options.parse_settings(settings),
        seed=seed,
        device=device.value,
    )
    try:
        if style is ReportFormat.json:
            print_json(comparison.to_json())
        else:
            print_tables(build_comparison_tables(comparison))
    finally:  # a closed pipe must not prevent writing the page
        if html:
            fitted = f", trained on {', '.join(path.name for path in train)}" if train else ""
            build_comparison_page(comparison, f"Scored on {gold.name}{fitted}").write(html)
            log.info("The page is in %s", html)


def _parse_system_names(text: str) -> list[str]:
    return [name for name in text.lower().replace(",", " ").split() if name != "none"]
