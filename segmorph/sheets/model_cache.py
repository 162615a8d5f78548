"""One fit for `fill` and `check`, reused while the sheet's forms and the options are unchanged."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from segmorph.core.errors import ModelError
from segmorph.core.files import get_home_directory
from segmorph.core.progress import log
from segmorph.core.segments import segments_to_json
from segmorph.core.tags import format_tags
from segmorph.corpus import Corpus
from segmorph.inflector.inflector import Inflector
from segmorph.inflector.storage.store import load
from segmorph.version import __version__

MAX_CACHED_MODELS = 8


def load_or_fit(corpus: Corpus, words: str | None, settings: Mapping[str, Any]) -> Inflector:
    """Return the model of `corpus`. A cache that is damaged or read-only only costs a fit.

    Args:
        corpus: The training data.
        words: The path of a word list, or None or ``"none"``.
        settings: The segment system's settings.
    """
    path = get_home_directory() / "sheets" / f"{_compute_key(corpus, words, settings)}.segmorph"
    with suppress(ModelError):
        model = load(path)
        log.info("Reusing the model that was fitted on these forms.")
        return model
    from segmorph.inflector.fitting import fit

    # A sheet's words have known forms, which the segment classifier does not read.
    model = fit(corpus, words=words, settings={"without": "classifier", **settings})
    with suppress(OSError, ModelError):
        path.parent.mkdir(
            mode=0o700, parents=True, exist_ok=True
        )  # a model holds the sheet's forms
        path.unlink(missing_ok=True)
        model.save(path)
        by_age = sorted(path.parent.glob("*.segmorph"), key=lambda file: -file.stat().st_mtime)
        for old_path in by_age[MAX_CACHED_MODELS:]:
            old_path.unlink()
    return model


def _compute_key(corpus: Corpus, words: str | None, settings: Mapping[str, Any]) -> str:
    rows = [
        [
            row.lemma,
            row.form,
            format_tags(row.tags),
            row.segments and segments_to_json(row.segments),
        ]
        for row in corpus.examples
    ]
    content = [__version__, settings, format_tags(corpus.hints), rows]
    digest = hashlib.sha256(json.dumps(content, sort_keys=True).encode())
    if words and words != "none":
        for path in filter(Path.is_file, (Path(words), Path(f"{words.removesuffix('.dic')}.aff"))):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        digest.update(Path(words).name.encode(errors="surrogateescape"))
    return digest.hexdigest()[:32]
