"""segmorph analyze"""

import sys
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path

import click

from segmorph.cli import options
from segmorph.cli.failures import FailureLog
from segmorph.cli.output import check_output, check_text_output, open_output

_CHUNK_SIZE = 5000  # words


class Format(StrEnum):
    table = "table"
    tsv = "tsv"
    jsonl = "jsonl"


@click.command()
@click.argument("forms", nargs=-1, metavar="[FORM]...")
@options.language_option
@options.model_option
@click.option(
    "--input", "source", metavar="FILE", help="Words, text or CoNLL-U; - is standard input."
)
@click.option("--output", type=Path, metavar="FILE", help="Instead of standard output.")
@click.option("--top", type=click.IntRange(min=1), metavar="K", help="Up to K analyses.")
@click.option(
    "--format",
    "style",
    type=options.EnumChoice(Format),
    help="[default: table on a terminal, else tsv]",
)
@click.option("--ud", is_flag=True, help="Write tags as UD features.")
@click.option("--explain", is_flag=True, help="Add segments and their tags.")
@click.option("--known-only", is_flag=True, help="Make no guess at an unknown stem.")
@click.option("--no-verify", is_flag=True, help="Do not inflect guesses back; much faster.")
@options.words_option
@options.encoding_option
def analyze(
    forms: Sequence[str],
    lang: str | None,
    model: Path | None,
    source: str | None,
    output: Path | None,
    top: int | None,
    style: Format | None,
    ud: bool,
    explain: bool,
    known_only: bool,
    no_verify: bool,
    words: str | None,
    encoding: str,
) -> None:
    """Give the lemmas and tags that forms may have, the likeliest first.

    FORM: Words.
    """
    from segmorph.corpus.running_text import make_token_chunk, read_tokens
    from segmorph.inflector.analysis.segmentation import explain_analyses
    from segmorph.inflector.inflector import Inflector
    from segmorph.inflector.storage.store import find_language_model, open_model
    from segmorph.reports.readings import NO_ANALYSIS, AnalysisRow, write_analyses

    chosen = options.require_one("--lang CODE or --model PATH", lang, model)
    options.require_one("forms or --input FILE", forms, source)
    output = None if output == Path("-") else output
    check_output(output, [source, model or find_language_model(lang or ""), words])
    style = style or (Format.table if output is None and sys.stdout.isatty() else Format.tsv)
    check_text_output(output)
    stored_model = open_model(chosen)
    inflector = Inflector(stored_model).using(words=options.get_word_source(words))
    glosses = stored_model.metadata.get("glosses") or {}
    chunks = (
        read_tokens(source, encoding, _CHUNK_SIZE) if source else [make_token_chunk(forms or [])]
    )
    failures = FailureLog("standard input" if source == "-" else source or "")
    with open_output(output) as stream:
        for tokens, errors in chunks:
            failures.record_chunk(len(tokens), errors.values())
            valid_tokens = ["" if index in errors else token for index, token in enumerate(tokens)]
            results = inflector.analyze_many(valid_tokens, verify=not no_verify)
            rows = [
                AnalysisRow(
                    tokens[index],
                    analysis,
                    glosses.get(analysis.lemma, "") if glosses else None,
                    error=errors[index][1] if index in errors else None,
                )
                for index, analyses in enumerate(results)
                for analysis in [a for a in analyses if not (known_only and a.guessed)][:top]
                or [NO_ANALYSIS]
            ]
            if explain:
                explanations = explain_analyses(inflector, [row[:2] for row in rows])
                rows = [r._replace(explanation=e) for r, e in zip(rows, explanations, strict=True)]
            for index, row in enumerate(rows if ud else ()):
                if row.analysis.lemma:
                    tags = inflector.to_ud(*row.analysis[:2])
                    rows[index] = row._replace(analysis=row.analysis._replace(tags=tags))
            write_analyses(rows, style, explain, stream)
            stream.flush()
    failures.exit_on_failure()
