"""segmorph inflect"""

import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from enum import StrEnum
from functools import partial
from pathlib import Path

import click

from segmorph.cli import options
from segmorph.cli.failures import FailureLog
from segmorph.cli.output import check_output, check_text_output, get_sheet_encoding, open_output
from segmorph.core.errors import DataError
from segmorph.core.progress import log, track


class Format(StrEnum):
    table = "table"
    tsv = "tsv"
    csv = "csv"
    jsonl = "jsonl"


@click.command()
@click.argument("lemmas", nargs=-1, metavar="[LEMMA]...")
@options.language_option
@options.model_option
@click.option("--tags", metavar="TAGS", help='One cell, as in "N;GEN;PL".')
@click.option("--paradigm", metavar="TAGS", help='Every cell that agrees with these, as in "N;PL".')
@click.option(
    "--known",
    multiple=True,
    metavar="TAGS=FORM",
    help="A form that you know; it steers the others.",
)
@options.hints_option
@options.words_option
@click.option("--corrections", type=Path, metavar="FILE", help="Forms that override the model's.")
@click.option("--input", "source", metavar="FILE", help="Lemmas or requests; - is standard input.")
@click.option("--output", type=Path, metavar="FILE", help="Instead of standard output.")
@click.option(
    "--format",
    "style",
    type=options.EnumChoice(Format),
    help="[default: table on a terminal, else tsv]",
)
@click.option(
    "--columns", default="", metavar="LIST", help="The columns to write, as in lemma,tags,form."
)
@click.option(
    "--top", type=click.IntRange(min=1), metavar="K", help="Up to K forms, with probabilities."
)
@click.option("--explain", is_flag=True, help="Show the segments, and what gluing changed.")
@click.option("--lenient", is_flag=True, help="Guess where a tag is unknown to the model.")
@click.option(
    "--lemma-column", default="", metavar="NAME", help="The heading of the input's words."
)
@click.option(
    "--hint-column",
    default="",
    metavar="NAME",
    help="The heading of their inherent tags, or of M/F.",
)
@click.option(
    "--input-columns",
    default="",
    metavar="LIST",
    help="The data's columns in order, as in lemma,tags,form.",
)
@options.encoding_option
@options.tag_separator_option
@options.hyphens_option
@options.make_device_option("cpu")
@click.option(
    "--jobs",
    type=click.IntRange(min=1),
    default=1,
    show_default=True,
    metavar="N",
    help="Share a large --input among N processes.",
)
@click.option(
    "--cluster", metavar="ADDRESS", help="Or among a Dask cluster's, as in tcp://HOST:8786."
)
def inflect(
    lemmas: Sequence[str],
    lang: str | None,
    model: Path | None,
    tags: str | None,
    paradigm: str | None,
    known: Sequence[str],
    hints: Path | None,
    words: str | None,
    corrections: Path | None,
    source: str | None,
    output: Path | None,
    style: Format | None,
    columns: str,
    top: int | None,
    explain: bool,
    lenient: bool,
    lemma_column: str,
    hint_column: str,
    input_columns: str,
    encoding: str,
    tag_separator: str,
    hyphens: options.HyphenMode | None,
    device: options.DeviceName,
    jobs: int,
    cluster: str | None,
) -> None:
    """Give the forms of words. With neither --tags nor --paradigm, all of them.

    LEMMA: Words, or phrases in quotes.
    """
    from segmorph import corpus
    from segmorph.cli.batches import BatchSpec, Runner, find_class_tags
    from segmorph.corpus.fields import has_common_tag, normalize_tags
    from segmorph.corpus.request_row import RequestRow
    from segmorph.inflector.storage.store import find_language_model, load
    from segmorph.reports.answers import OutputSpec, write_header, write_rendered

    model_name = options.require_one("--lang CODE or --model PATH", lang, model)
    options.require_one("lemmas or --input FILE", lemmas, source)
    if tags is not None and paradigm is not None:
        raise DataError("give --tags for one cell or --paradigm for many, not both")
    if lemmas and (lemma_column or hint_column or input_columns):
        raise DataError("columns can be named only for a file; give it with --input")
    is_parallel = jobs > 1 or cluster is not None
    if jobs > 1 and cluster is not None:
        raise DataError("give --jobs N or --cluster ADDRESS, not both")
    if lemmas and is_parallel:
        raise DataError("--jobs and --cluster split a file among workers; give it with --input")
    for lemma in lemmas or ():
        if tags is None and paradigm is None and ";" in lemma and has_common_tag(lemma):
            raise DataError(f"{lemma!r} is tags, not a lemma; put --tags or --paradigm before it")
    output = None if output == Path("-") else output
    check_output(
        output, [source, model or find_language_model(lang or ""), hints, corrections, words]
    )
    check_text_output(output)
    style = style or (Format.table if output is None and sys.stdout.isatty() else Format.tsv)

    read_options = options.make_read_options(
        columns=input_columns,
        lemma_column=lemma_column,
        hint_column=hint_column,
        encoding=encoding,
        tag_separator=tag_separator,
        hyphens=hyphens,
    )
    batch = BatchSpec(
        tags=tags and normalize_tags(tags, tag_separator),
        paradigm=paradigm and normalize_tags(paradigm, tag_separator),
        known=tuple(
            (normalize_tags(cell, tag_separator), form)
            for cell, form in options.parse_pairs(known, "--known", "TAGS=FORM")
        ),
        top=top or 1,
        explain=explain or (style is Format.jsonl and top is not None),
        lenient=lenient,
        needs_details=explain or top is not None or style is Format.jsonl,
    )
    # The other formats depend on the input's layout, so they cannot reply before it is known.
    is_subprocess = source == "-" and style in (Format.tsv, Format.jsonl)
    line_errors: dict[int, str] = {}
    table = None
    if source:
        from segmorph.corpus.requests import RequestStream, read_requests
        from segmorph.corpus.table import open_table

        table = None if is_subprocess else open_table(source, read_options, line_errors)
    has_tags = table is not None and table.layout.tags is not None
    if has_tags and (tags is not None or paradigm is not None):
        log.info("The tags on the command line override the input's, except for hints.")
    spec = OutputSpec(
        style,
        options.parse_column_names(columns),
        has_ranking=top is not None,
        has_explanation=explain,
        is_single_cell=tags is not None or (has_tags and paradigm is None),
        replies_to_blanks=is_subprocess,
        table=table,
    )

    inflector = load(model_name, device=device.value)
    if hints or corrections or words is not None:
        side_options = options.get_side_options(corrections, read_options)
        inflector = inflector.using(
            hints=options.read_hints(hints, read_options),
            corrections=corrections and corpus.read_corpus(corrections, options=side_options),
            words=options.get_word_source(words),
        )
    rows: Iterable[RequestRow] = map(RequestRow, lemmas or ())
    source_name, has_pending_row = "", None
    if table:
        rows = read_requests(table, read_options, find_class_tags(inflector), line_errors)
        source_name, has_pending_row = table.name, table.has_pending_row
    elif is_subprocess:
        rows = RequestStream(read_options, find_class_tags(inflector))
        source_name, has_pending_row = rows.name, rows.has_pending_row
    failures = FailureLog(source_name)
    output_encoding = get_sheet_encoding(source, encoding) if source and spec.sheet else "utf-8"
    with ExitStack() as stack:
        run: Runner = partial(map, partial(batch.process_chunk, inflector, spec))
        if is_parallel:
            from segmorph.cli.shards import start_runner

            run = stack.enter_context(start_runner(batch, spec, inflector, jobs, cluster))
        stream = stack.enter_context(open_output(output, output_encoding))
        write_header(spec, stream)
        results = run(batch.split_chunks(inflector, rows, has_pending_row))
        for rendered, request_count, errors in track(results, "Inflecting") if output else results:
            failures.record_chunk(request_count, errors)
            write_rendered(rendered, stream)
        if failures.has_only_failures and output and output.is_file():
            raise DataError(f"no row could be answered, so {output} is left as it was")
    failures.exit_on_failure()
