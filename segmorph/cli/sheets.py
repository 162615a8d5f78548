"""segmorph fill, and segmorph check"""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from segmorph.cli import options
from segmorph.cli.analyze import Format
from segmorph.cli.output import check_output
from segmorph.core.errors import DataError
from segmorph.corpus.options import ReadOptions

if TYPE_CHECKING:
    from segmorph.inflector.inflector import Inflector

_model_option = click.option(
    "--model", type=Path, metavar="PATH", help="A model to use, instead of fitting one."
)


@click.command()
@click.argument("path", type=Path, metavar="SHEET")
@click.option(
    "--output", type=Path, required=True, metavar="FILE", help="Where the filled sheet goes."
)
@_model_option
@click.option(
    "--ask",
    type=click.IntRange(min=0),
    default=50,
    show_default=True,
    metavar="K",
    help="List K blanks to ask a speaker.",
)
@options.words_option
@options.settings_option
@options.add_read_options
def fill(
    path: Path,
    output: Path,
    model: Path | None,
    ask: int,
    words: str | None,
    settings: Sequence[str],
    read_options: ReadOptions,
) -> None:
    """Guess a sheet's blanks, and say which are most worth asking a speaker.

    SHEET: CSV, TSV, .xlsx or .ods.
    """
    from segmorph.core.files import write_atomically
    from segmorph.reports.sheets import format_fill_summary
    from segmorph.sheets.checking import SheetChecker
    from segmorph.sheets.filling import fill_blanks, select_questions
    from segmorph.sheets.sheet import read_sheet
    from segmorph.sheets.writing import format_guess, get_position, open_editor

    check_output(output, [path, model, words])
    sheet = read_sheet(path, read_options)
    editor = open_editor(path, output, sheet, read_options.encoding)
    writable = editor.select_writable(map(get_position, sheet.blanks))
    sheet = sheet._replace(
        blanks=[blank for blank in sheet.blanks if get_position(blank) in writable]
    )
    guesses, inflector = [], _load_model(model, words, settings)
    if sheet.blanks:
        if not inflector:
            checker = SheetChecker([sheet], words, options.parse_settings(settings))
            inflector = checker.fit_shared_model()
        guesses = fill_blanks(sheet, inflector)
    values = {
        get_position(field): format_guess(form, probability)
        for field, form, probability in guesses
        if form
    }
    with write_atomically(output) as temporary_path:
        editor.write_copy(temporary_path, values)
    print(format_fill_summary(guesses, select_questions(guesses, ask), output), flush=True)


@click.command()
@click.argument("paths", type=Path, nargs=-1, required=True, metavar="FILE...")
@_model_option
@click.option(
    "--top",
    type=click.IntRange(min=1),
    default=40,
    show_default=True,
    metavar="K",
    help="Show up to K forms.",
)
@click.option(
    "--format",
    "style",
    type=options.EnumChoice(Format),
    help="[default: table on a terminal, else tsv]",
)
@options.words_option
@options.settings_option
@options.add_read_options
def check(
    paths: Sequence[Path],
    model: Path | None,
    top: int,
    style: Format | None,
    words: str | None,
    settings: Sequence[str],
    read_options: ReadOptions,
) -> None:
    """List the recorded forms that the rest of the data makes most doubtful.

    FILE: Files that fit reads.
    """
    from segmorph.reports.sheets import print_suspects
    from segmorph.sheets.checking import SheetChecker
    from segmorph.sheets.sheet import read_sheet

    check_output(None, [*paths, model, words])
    sheets = [read_sheet(path, read_options) for path in paths]
    if not any(sheet.recorded for sheet in sheets):
        raise DataError("there are no forms to check")
    checker = SheetChecker(sheets, words, options.parse_settings(settings))
    suspects = checker.check_forms(_load_model(model, words, settings))
    suspects = [suspect for suspect in suspects[:top] if suspect.doubt > 0]
    print_suspects(suspects, style or (Format.table if sys.stdout.isatty() else Format.tsv))
    sys.stdout.flush()


def _load_model(
    model: Path | None, words: str | None, settings: Sequence[str]
) -> "Inflector | None":
    from segmorph.inflector.storage.store import load

    if model and settings:
        raise DataError("--set configures a fit, and --model replaces the fit; give one of them")
    return load(model).using(words=options.get_word_source(words)) if model else None
