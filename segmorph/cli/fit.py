"""segmorph fit"""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from segmorph.cli import options
from segmorph.cli.output import check_output
from segmorph.cli.reset import deactivate_aliases
from segmorph.core.collector import pause_gc
from segmorph.core.errors import DataError, ModelError
from segmorph.corpus.options import ReadOptions

if TYPE_CHECKING:
    from segmorph.corpus import Corpus


@click.command(cls=options.ListingCommand)
@click.option("--lang", metavar="CODE", help="The language, as in ces. Alone: use its public data.")
@click.option(
    "--source",
    multiple=True,
    metavar="NAME...",
    help="Which public data; see `segmorph data list`.",
)
@click.option(
    "--train", type=Path, multiple=True, metavar="FILE...", help="Your own training data."
)
@click.option(
    "--model", type=Path, metavar="PATH", help="Where the model goes, if not where --lang finds it."
)
@options.dev_option
@options.hints_option
@options.words_option
@click.option(
    "--system",
    default="segment",
    show_default=True,
    metavar="NAME",
    help="segment, retrograde, lstm, transformer, affix or copy.",
)
@options.settings_option
@click.option("--classes", is_flag=True, help="List the inflection classes that were found.")
@options.seed_option
@options.make_device_option("auto")
@options.add_read_options
@pause_gc()
def fit(
    lang: str | None,
    source: Sequence[str],
    train: Sequence[Path],
    model: Path | None,
    dev: Path | None,
    hints: Path | None,
    words: str | None,
    system: str,
    settings: Sequence[str],
    classes: bool,
    seed: int,
    device: options.DeviceName,
    read_options: ReadOptions,
) -> None:
    """Learn to inflect, from a language's public data or from your own."""
    import segmorph
    from segmorph.core.language import normalize_language_code
    from segmorph.corpus import Corpus, language_corpus, read_corpus
    from segmorph.inflector.storage.store import get_previous_path, get_stored_path
    from segmorph.reports.fitting import format_class_list, format_fit_summary

    typed_code, lang = (lang or "").lower(), lang and normalize_language_code(lang)
    if not lang and (source or not train):
        raise DataError("give --lang CODE for public data, or --train FILE for your own")
    path = model or (get_stored_path(lang) if lang else None)
    if path is None:
        raise DataError("say where the model goes with --model PATH")
    check_output(path, [*(train or ()), dev, hints, words], of_model=True)
    check_output(None, [])
    parsed_settings = options.parse_settings(settings)
    parts = [read_corpus(*train or (), options=read_options)]
    if lang and (source or not train):
        parts.append(language_corpus(lang, source or ()))
    corpus = Corpus.concatenate(parts)
    if lang and not source:
        _check_replacement(lang, path, corpus, has_user_data=bool(train), is_stored=model is None)
    inflector = segmorph.fit(
        corpus,
        system=system,
        dev=dev and read_corpus(dev, options=read_options),
        hints=options.read_hints(hints, read_options),
        lang=lang,
        words=options.get_word_source(words),
        seed=seed,
        device=device.value,
        settings=parsed_settings,
        checkpoint=path.with_name(f"{path.name}.checkpoint"),
        cross_validate=True,
    )
    if lang and not model and path.is_file():
        shutil.copyfile(path, get_previous_path(lang))
    inflector.save(path)
    if lang and not model:
        deactivate_aliases(lang, [typed_code])
    print(format_fit_summary(inflector.summary, path), flush=True)
    if classes:
        print(f"\n{format_class_list(inflector)}", flush=True)


def _check_replacement(
    lang: str, path: Path, corpus: "Corpus", has_user_data: bool, is_stored: bool
) -> None:
    """Refuse to replace a language's model with one that is fitted on less of its data."""
    from segmorph.corpus.public.languages import get_default_sources
    from segmorph.inflector.storage.store import find_language_model, load

    source_names: set[str] = set()
    if current := find_language_model(lang) if is_stored else path:
        with suppress(ModelError):  # a damaged or missing model may be replaced
            source_names = {
                source.name for source in load(current).summary.sources if source.licence
            }
    if has_user_data and is_stored and source_names:
        names = " ".join(sorted(source_names))
        raise DataError(
            f"a model of your rows alone would take the place of the one for {lang}; add the "
            f"language's data with --source {names}, save yours apart with --model PATH, or give "
            "the rows to inflect --corrections"
        )
    expected = source_names & {source.name for source in get_default_sources(lang)}
    if not has_user_data and (lost := expected - {source.name for source in corpus.sources}):
        raise DataError(
            f"{current} was fitted with {', '.join(sorted(lost))}, which is unavailable now, so it "
            "is left as it is; to fit without, name the other data with --source"
        )
