"""Rebuilding the bundled model from the starter lexicon: ``python -m segmorph.czech.build``."""

import hashlib
from collections.abc import Iterable

from segmorph.core.collector import pause_gc
from segmorph.core.examples import Example
from segmorph.core.language import STARTER
from segmorph.core.tags import format_tags
from segmorph.corpus import language_corpus
from segmorph.inflector.fitting import fit_model
from segmorph.inflector.storage.model import PACKAGE_LIST
from segmorph.inflector.storage.store import get_bundled_model_path


def compute_digest(rows: Iterable[Example]) -> str:
    """Return a hash of the lexicon's forms, which a model fitted on them records."""
    lines = (f"{row.lemma}\t{row.form}\t{format_tags(row.tags)}" for row in rows)
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


@pause_gc()
def main() -> None:
    corpus = language_corpus("ces", [STARTER])
    # Fitted with no word list, so that it holds nothing of one; it consults wordfreq's in use.
    metadata = {"words": PACKAGE_LIST, "edition": compute_digest(corpus.examples)}
    fit_model(corpus, lang="ces", extra_metadata=metadata).save(get_bundled_model_path("ces"))


if __name__ == "__main__":
    main()
