"""segmorph reset"""

from collections.abc import Container

import click

from segmorph.core.errors import ModelError


@click.command()
@click.option("--lang", required=True, metavar="CODE", help="The language, as in ces.")
def reset(lang: str) -> None:
    """Restore a language's bundled model, or else the one before the last fit."""
    from segmorph.core.language import normalize_language_code
    from segmorph.inflector.storage.store import (
        get_bundled_model_path,
        get_previous_path,
        get_stored_path,
    )

    code = normalize_language_code(lang)
    stored = get_stored_path(code)
    previous = get_previous_path(code)
    is_bundled = get_bundled_model_path(code).is_file()
    if not is_bundled and not previous.is_file():
        raise ModelError(f"there is no earlier model of {code} to restore")
    temporary_path = stored.with_suffix(".aside")
    if stored.is_file():
        stored.replace(temporary_path)
    if not is_bundled:
        previous.replace(stored)
    if temporary_path.is_file():
        temporary_path.replace(previous)
        print(f"The model that was in use is now {previous}")
    deactivate_aliases(code)
    print(f"--lang {code} gives the {'bundled' if is_bundled else 'earlier'} model", flush=True)


def deactivate_aliases(code: str, aliases: Container[str] | None = None) -> None:
    """Rename the models stored under other spellings of `code`, which take precedence.

    Earlier releases stored a model under the code as it was typed. `aliases` restricts the names.
    """
    from segmorph.core.language import normalize_language_code
    from segmorph.inflector.storage.store import get_stored_path

    for path in sorted(get_stored_path(code).parent.glob("*.segmorph")):
        is_selected = aliases is None or path.stem in aliases
        if is_selected and path.stem != code and normalize_language_code(path.stem) == code:
            backup_path = path.replace(path.with_suffix(".previous"))
            print(f"The model that --lang {path.stem} gave is now {backup_path}")
