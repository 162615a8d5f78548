"""The public data sets that can be downloaded, as ``data/sources.tsv`` lists them."""

from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple

from segmorph.core.errors import SourceError
from segmorph.core.files import get_bundled_path


class PublicFile(NamedTuple):
    path: str  # below SEGMORPH_DATA, and below the cache
    url: str
    blob_hash: str  # git's
    trains: bool  # whether `fit` reads it


@dataclass(frozen=True)
class Source:
    """A collection's files in one language."""

    collection: str
    language: str
    licence: str
    credit: str
    files: list[PublicFile] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"{self.collection}-{self.language}"

    @property
    def non_commercial(self) -> bool:
        return "-NC" in self.licence


@cache
def catalogue() -> tuple[Source, ...]:
    """Return every source. Of a language's sources, the most preferred comes first."""
    sources: dict[tuple[str, str], Source] = {}
    licences: dict[tuple[str, str], str] = {}
    for line in get_bundled_path("sources.tsv").read_text(encoding="utf-8").splitlines():
        match [] if line.startswith("#") else line.split("\t"):
            case ["collection", *fields]:
                collection, directory, licence, credit = fields
            case ["licence", language, language_licence]:
                licences[collection, language] = language_licence
            case ["url", url]:
                base_url = url
            case [language, name, blob_hash, *flags]:
                source = Source(
                    collection, language, licences.get((collection, language), licence), credit
                )
                file = PublicFile(
                    f"{directory.format(language=language)}/{name}",
                    base_url + name,
                    blob_hash,
                    flags == ["train"],
                )
                sources.setdefault((collection, language), source).files.append(file)
    return tuple(sources.values())


def find_sources(name: str, language: str = "") -> list[Source]:
    """Return the source called `name`, or all the sources of the collection called `name`.

    Args:
        name: A source's or a collection's name, in any letter case.
        language: If given, only this language's sources are considered.

    Raises:
        SourceError: Nothing matches.
    """
    candidates = [source for source in catalogue() if language in ("", source.language)]
    if matches := [source for source in candidates if name.lower() in _list_names(source)]:
        return matches
    names = [source.name for source in candidates]
    suggestions = names if language else get_close_matches(name.lower(), names)
    advice = f"try {', '.join(suggestions)}" if suggestions else "see: segmorph data list"
    raise SourceError(f"there is no source {name!r}{language and f' for {language}'}; {advice}")


def _list_names(source: Source) -> tuple[str, ...]:
    directory = source.files[0].path.partition("/")[0]
    return source.name, source.collection, directory
