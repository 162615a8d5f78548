"""Finding a model by its path or its language."""

import re
from pathlib import Path

from segmorph.core.arguments import check_path
from segmorph.core.errors import ModelError, require_libraries
from segmorph.core.files import StrPath, get_bundled_path, get_home_directory
from segmorph.core.language import normalize_language_code
from segmorph.inflector.inflector import Inflector
from segmorph.inflector.storage.model import Model
from segmorph.inflector.storage.modelfile import is_model

_LANGUAGE_CODE = re.compile(r"[a-z]+(?:[_-][a-z0-9]+)*(?:\.utf-?8)?", re.IGNORECASE)


def get_stored_path(code: str) -> Path:
    """Where `fit --lang` leaves a language's model."""
    if not re.fullmatch(r"[\w-]+", code):
        raise ModelError(f"{code!r} is not a language code such as ces or fra")
    return get_home_directory() / "models" / f"{code.lower()}.segmorph"


def get_previous_path(code: str) -> Path:
    """Where the model goes that a new one replaces."""
    return get_stored_path(code).with_suffix(".previous")


def get_bundled_model_path(code: str) -> Path:
    """Where a language's model is, if one comes with segmorph."""
    return get_bundled_path(f"{code}.segmorph")


def find_language_model(code: str) -> Path | None:
    """The model that a code stands for: the user's, or else the ready one."""
    if not _LANGUAGE_CODE.fullmatch(code):
        return None
    # A model that was stored under the code as it was typed comes first.
    candidate_paths = [get_stored_path(code)] if "." not in code else []
    if model_path := next(filter(is_model, candidate_paths), None):
        return model_path
    code = normalize_language_code(code)
    return next(filter(is_model, [get_stored_path(code), get_bundled_model_path(code)]), None)


def check_device(device: str) -> None:
    """Refuse a device that isn't there, without importing torch for the usual ones."""
    if device not in ("auto", "cpu"):
        with require_libraries():
            from segmorph.core.devices import choose_device

        choose_device(device)


def load(model: StrPath, *, device: str = "cpu") -> Inflector:
    """Open a model. Czech is bundled with segmorph.

    Args:
        model: A language code such as ``"ces"`` or ``"cs_CZ"``, or the path of a model file.
        device: Where networks run: ``"cpu"``, ``"cuda"`` or ``"auto"``.

    Returns:
        The model. A code selects the one that `segmorph fit --lang` stored, else the bundled one.

    Raises:
        ModelError: The model is missing, damaged or from a newer release.
        DataError: `device` is unknown or unavailable.

    >>> load("cs_CZ").inflect("lingebra", "N;GEN;PL")
    'lingeber'
    """
    return Inflector(open_model(model, device))


def open_model(model: StrPath, device: str = "cpu") -> Model:
    """Like `load`, but return the model's contents."""
    check_path(model, "model")
    check_device(device)
    path = Path(model)
    if isinstance(model, str) and _LANGUAGE_CODE.fullmatch(model):
        path = find_language_model(model) or path
        if not path.is_file():
            raise ModelError(
                f"there is no model for {model!r}{_advice(normalize_language_code(model))}"
            )
    return Model.open(path, device)


def _advice(code: str) -> str:
    from segmorph.corpus.public.catalogue import catalogue

    if any(source.language == code for source in catalogue()):
        return f" yet; run: segmorph fit --lang {code}"
    return ", nor such a file; `segmorph data list` has the languages' codes, such as ces"
