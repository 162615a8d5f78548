"""segmorph export"""

from collections import defaultdict
from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

import click

from segmorph.cli import options
from segmorph.cli.output import check_output, check_text_output, open_output
from segmorph.core.errors import DataError

if TYPE_CHECKING:
    from segmorph.corpus import ReadOptions
    from segmorph.inflector.inflector import Inflector


class ExportFormat(StrEnum):
    hunspell = "hunspell"
    lexc = "lexc"
    unimorph = "unimorph"


@click.command()
@click.option(
    "--format",
    "export_format",
    type=options.EnumChoice(ExportFormat),
    required=True,
    help="What to write.",
)
@click.option(
    "--output",
    type=Path,
    required=True,
    metavar="PATH",
    help="The file; for hunspell, PATH.dic and PATH.aff.",
)
@options.language_option
@options.model_option
@click.option("--input", "source", metavar="FILE", help="Lemmas to add to the stored ones.")
@click.option(
    "--min-probability",
    type=click.FloatRange(min=0, max=1),
    default=0.5,
    show_default=True,
    metavar="P",
    help="The lowest for a predicted form.",
)
@click.option(
    "--compose/--no-compose",
    default=True,
    show_default=True,
    help="Add the cells that training's imply.",
)
@options.encoding_option
def export(
    export_format: ExportFormat,
    output: Path,
    lang: str | None,
    model: Path | None,
    source: str | None,
    min_probability: float,
    compose: bool,
    encoding: str,
) -> None:
    """Write a model's forms for Hunspell, lexc or UniMorph."""
    from segmorph.export.hunspell import write_hunspell
    from segmorph.export.lexc import write_lexc
    from segmorph.export.lexemes import collect_lexemes, list_composed_cells
    from segmorph.export.notice import format_notice
    from segmorph.export.unimorph import write_unimorph
    from segmorph.inflector.inflector import Inflector
    from segmorph.inflector.storage.store import open_model

    model_name = options.require_one("--lang CODE or --model PATH", lang, model)
    if output.is_dir() or output == Path("-"):
        raise DataError(f"--output must name a file, not {output}")
    paths = [output]
    if export_format is ExportFormat.hunspell:
        output = output.with_suffix("") if output.suffix in (".dic", ".aff") else output
        paths = [Path(f"{output}.dic"), Path(f"{output}.aff")]
    paths.append(Path(f"{output}.LICENSE.txt"))
    for path in paths:
        check_output(path, [source, model])
        check_text_output(path)
    opened = open_model(model_name)
    read_options = options.make_read_options(encoding=encoding)
    extra_words = _read_words(source, read_options, Inflector(opened)) if source else {}
    composed_cells = list_composed_cells(opened) if compose else []
    lexemes = collect_lexemes(opened, extra_words, min_probability, composed_cells)
    notice = format_notice(opened.summary)
    with ExitStack() as stack:
        *files, notice_file = (stack.enter_context(open_output(path)) for path in paths)
        notice_file.writelines(f"{line}\n" for line in notice)
        if export_format is ExportFormat.hunspell:
            write_hunspell(lexemes, files[0], files[1], notice)
        elif export_format is ExportFormat.lexc:
            write_lexc(lexemes, files[0], notice)
        else:
            write_unimorph(lexemes, files[0])
    print(*paths, sep="\n", flush=True)


def _read_words(
    source: str, read_options: "ReadOptions", inflector: "Inflector"
) -> dict[str, list[str]]:
    """Return each lemma of the file, with the part of speech and hints that its rows give."""
    from segmorph.cli.batches import find_class_tags
    from segmorph.core.tags import get_part_of_speech
    from segmorph.core.words import read_word
    from segmorph.corpus.requests import read_requests
    from segmorph.corpus.table import open_table
    from segmorph.inflector.requests import Request

    words: dict[str, list[str]] = defaultdict(list)
    table = open_table(source, read_options)
    for row in read_requests(table, read_options, find_class_tags(inflector)):
        if row.is_gap:
            continue
        try:
            if row.error:
                raise DataError(row.error)
            lemma, tags = read_word(row.lemma, "lemma"), ""
            hints = ";".join(filter(None, [row.hints, row.class_tag]))
            row_tags = ";".join(filter(None, [row.pos, *row.cells[:1]]))
            if row_tags or hints:
                [request, *_] = inflector.paradigm_requests(Request(lemma, row_tags, hints))
                tags = f"{get_part_of_speech(inflector.cell_of(request.tags))};{request.hints}"
        except DataError as error:
            raise table.make_error(row.line, error) from None
        words[lemma].append(tags)
    return words
