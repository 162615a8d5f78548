"""segmorph evaluate"""

from collections.abc import Sequence
from pathlib import Path

import click

from segmorph.cli import options
from segmorph.cli.options import ReportFormat
from segmorph.cli.output import check_output, print_json
from segmorph.core.errors import DataError
from segmorph.corpus.options import ReadOptions


@click.command(cls=options.ListingCommand)
@options.gold_option
@options.model_option
@options.language_option
@click.option("--predictions", type=Path, metavar="FILE", help="Any system's forms for the gold.")
@click.option(
    "--train",
    type=Path,
    multiple=True,
    metavar="FILE...",
    help="The training data: score by what it held.",
)
@options.hints_option
@options.words_option
@click.option("--analysis", is_flag=True, help="Show where the errors fall.")
@options.style_option
@options.make_device_option("cpu")
@options.add_read_options
def evaluate(
    gold: Path,
    model: Path | None,
    lang: str | None,
    predictions: Path | None,
    train: Sequence[Path],
    hints: Path | None,
    words: str | None,
    analysis: bool,
    style: options.ReportFormat,
    device: options.DeviceName,
    read_options: ReadOptions,
) -> None:
    """Score a model, or any system's predictions, against gold forms."""
    import segmorph
    from segmorph import evaluation
    from segmorph.corpus import read_cells, read_corpus
    from segmorph.evaluation.analysis import analyze_errors
    from segmorph.reports.figures import print_tables
    from segmorph.reports.scores import build_analysis_tables, build_score_tables

    if sum(map(bool, (model, lang, predictions))) != 1:
        raise DataError("give one of --model PATH, --lang CODE and --predictions FILE")
    check_output(None, [gold, model, predictions, hints, *(train or ())])
    stored = model or lang
    scores = evaluation.evaluate(
        read_cells(gold, read_options),
        model=segmorph.load(stored, device=device.value).using(words=options.get_word_source(words))
        if stored
        else None,
        predictions=read_cells(predictions, read_options) if predictions else None,
        train=read_corpus(*train, options=read_options) if train else None,
        hints=options.read_hints(hints, read_options) if hints else None,
    )
    if style is ReportFormat.json:
        report = scores.to_json() | ({"analysis": analyze_errors(scores)} if analysis else {})
        print_json(report)
    else:
        print_tables(
            build_score_tables(scores) + (build_analysis_tables(scores) if analysis else [])
        )
