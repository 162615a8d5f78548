"""The public training data of a language."""

from collections import Counter
from collections.abc import Sequence

from segmorph.core.errors import SourceError
from segmorph.core.language import STARTER, find_language, normalize_language_code
from segmorph.core.progress import log
from segmorph.corpus.corpus import Corpus
from segmorph.corpus.loading import read_corpus
from segmorph.corpus.public import catalogue
from segmorph.corpus.public.catalogue import Source
from segmorph.corpus.public.downloads import locate_file
from segmorph.corpus.public.gap_filling import fill_gaps
from segmorph.corpus.public.lexicon_merge import merge_into_lexicon

TREEBANK_COLLECTION = "ud"
# The first defines a language's cells, and the others add what it lacks.
_GAP_FILLING_ORDER = ("morphynet", "unimorph", TREEBANK_COLLECTION)


def language_corpus(code: str, sources: Sequence[str] = ()) -> Corpus:
    """Read and merge a language's public data.

    Args:
        code: The language's code.
        sources: Source names. If empty, the default sources are read, and any after the first is
            skipped with a warning if it cannot be downloaded.

    Returns:
        The merged rows, and a note on each source.

    Raises:
        SourceError: The language or a source is unknown, or a required file is unavailable.
    """
    code = normalize_language_code(code)
    if not any(source.language == code for source in catalogue.catalogue()):
        raise SourceError(
            f"there is no public data for {code!r}; see its three-letter code in "
            "`segmorph data list`, or fit on your own with --train"
        )
    if not sources and not get_default_sources(code):
        offered = " or ".join(source.collection for source in _list_trainable(code))
        raise SourceError(
            f"the data for {code} is non-commercial; if that suits, use --source {offered}"
        )
    language, names = find_language(code), [name.lower() for name in sources]
    has_starter = bool(language.starter_licence) and (not names or STARTER in names)
    if names:
        public_names = [name for name in names if not (has_starter and name == STARTER)]
        matches = (match for name in public_names for match in catalogue.find_sources(name, code))
        parts = [
            _read_mapped(source) for source in {match.name: match for match in matches}.values()
        ]
    else:
        parts = _read_default_sources(code, has_starter)
    if not has_starter:
        return _merge_sources(parts)
    starter = Corpus.from_examples(
        language.load_starter_rows(), {}, STARTER, language.starter_licence
    )
    return merge_into_lexicon(starter, parts, language) if parts else starter


def get_default_sources(code: str) -> list[Source]:
    """Return the sources that `fit --lang` reads by default. None is non-commercial."""
    free = [source for source in _list_trainable(code) if not source.non_commercial]
    collections = find_language(code).merged_collections
    if not collections and free and free[0].collection == _GAP_FILLING_ORDER[0]:
        collections = _GAP_FILLING_ORDER
    merged = [source for name in collections for source in free if source.collection == name]
    return merged or free[:1]


def read_source(source: Source) -> Corpus:
    """Read one source as it is published, with no mapping of its tags.

    Raises:
        SourceError: The source has no training file, or a file is unavailable.
    """
    paths = [locate_file(file.path) for file in source.files if file.trains]
    if not paths:
        raise SourceError(f"{source.name} can be fetched, but holds no table to fit on")
    if source.non_commercial:
        log.warning("%s is for non-commercial use only (%s)", source.name, source.licence)
    corpus = read_corpus(*paths, published=True)
    skipped = sum((Counter(note.skipped) for note in corpus.sources), Counter[str]())
    return Corpus.from_examples(corpus.examples, dict(skipped), source.name, source.licence)


def _merge_sources(parts: Sequence[Corpus]) -> Corpus:
    """Fill one source's gaps from the others, or concatenate those of other collections."""
    by_collection = {part.sources[0].name.partition("-")[0]: part for part in parts}
    if len(parts) < 2 or by_collection.keys() - _GAP_FILLING_ORDER:
        return Corpus.concatenate(parts)
    treebank = by_collection.pop(TREEBANK_COLLECTION, None)
    primary, *dictionaries = (
        by_collection[key] for key in _GAP_FILLING_ORDER if key in by_collection
    )
    return fill_gaps(primary, dictionaries, treebank)


def _read_default_sources(code: str, has_starter: bool) -> list[Corpus]:
    parts: list[Corpus] = []
    for source in get_default_sources(code):
        try:
            parts.append(_read_mapped(source))
        except SourceError as error:
            if not parts and not has_starter:
                raise SourceError(f"{error}{_format_alternatives(source)}") from None
            log.warning("Going on without %s: %s", source.name, error)
    return parts


def _read_mapped(source: Source) -> Corpus:
    """Read a source, in the cells of its language's starter lexicon if there is a mapping."""
    corpus, language = read_source(source), find_language(source.language)
    if source.collection not in language.merged_collections:
        return corpus
    examples, skipped = language.map_source_rows(corpus.examples, source.collection)
    return Corpus.from_examples(
        examples, corpus.sources[0].skipped | skipped, source.name, source.licence
    )


def _list_trainable(code: str) -> list[Source]:
    sources = (source for source in catalogue.catalogue() if source.language == code)
    return [source for source in sources if any(file.trains for file in source.files)]


def _format_alternatives(source: Source) -> str:
    names = [other.collection for other in _list_trainable(source.language) if other != source]
    return f"; there is also --source {' or '.join(names)}" if names else ""
