"""segmorph composability"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click

from segmorph.cli import options
from segmorph.cli.options import ReportFormat
from segmorph.cli.output import check_output, print_json
from segmorph.core.errors import DataError
from segmorph.corpus.options import ReadOptions


@click.command(cls=options.ListingCommand)
@click.pass_context
@click.argument("files", type=Path, nargs=-1, metavar="[FILE]...")
@click.option("--lang", multiple=True, metavar="CODE...", help="Languages' public data, as in fra.")
@options.style_option
@click.option("--html", type=Path, metavar="FILE", help="Also write a page with the full lists.")
@click.option("--glue", is_flag=True, help="Train a transducer to glue with the tags hidden.")
@click.option("--withhold", is_flag=True, help="Fit without some tagsets, and score on them.")
@click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="NAME=VALUE",
    help="A setting of the fit of --withhold.",
)
@options.seed_option
@options.make_device_option("auto")
@options.add_read_options
def composability(
    context: click.Context,
    files: Sequence[Path],
    lang: Sequence[str],
    style: options.ReportFormat,
    html: Path | None,
    glue: bool,
    withhold: bool,
    settings: Sequence[str],
    seed: int,
    device: options.DeviceName,
    read_options: ReadOptions,
) -> None:
    """Study a language's segments, and which cells to collect next.

    Several inputs are set side by side. Where the data has no segments, they are induced.

    FILE: MorphyNet files, or forms with no segments.
    """
    from segmorph.composability import Study, study
    from segmorph.composability.morphynet import make_language_reader
    from segmorph.core.collector import pause_gc
    from segmorph.core.progress import log
    from segmorph.corpus import as_corpus, read_corpus
    from segmorph.reports.composability.as_json import study_to_json
    from segmorph.reports.composability.terminal import build_terminal_tables
    from segmorph.reports.figures import print_tables

    files, lang = files or [], lang or []
    if not files and not lang:
        raise DataError("give a file of forms, or --lang CODE for public data")
    if settings and not withhold:
        raise DataError("--set is for the fit of --withhold")
    check_output(None, files)
    if html:
        check_output(html, files)
    fit_settings = options.parse_settings(settings)
    if not glue and not withhold:  # only training leaves cycles worth collecting
        context.with_resource(pause_gc())
    # Every input is checked before any training. MorphyNet is large, so it is read only when used.
    readers = {code: make_language_reader(code) for code in lang}
    for path, name in options.shorten_paths(files).items():
        corpus = read_corpus(path, options=read_options)
        readers[f"./{name}" if name in readers else name] = partial(as_corpus, corpus)

    studies: dict[str, Study] = {}
    for name, read in readers.items():
        try:
            studies[name] = study(
                read(),
                glue=glue,
                withhold=withhold,
                seed=seed,
                device=device.value,
                settings=fit_settings,
            )
        except DataError as error:
            raise DataError(f"{name}: {error}") from None
    try:
        if style is ReportFormat.json:
            reports = [study_to_json(name, result) for name, result in studies.items()]
            print_json(reports[0] if len(reports) == 1 else reports)
        else:
            print_tables(build_terminal_tables(studies))
    finally:  # a closed pipe must not prevent writing the page
        if html:
            from segmorph.reports.composability.page import build_composability_page

            build_composability_page(studies).write(html)
            log.info("The page is in %s", html)
