"""The wordfreq package's lists. Their index is cached on disk and memory-mapped."""

from collections.abc import Callable
from functools import cache, partial
from importlib.util import find_spec
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from segmorph.core.errors import require_libraries
from segmorph.core.files import get_home_directory, write_atomically
from segmorph.core.wordlist import LogFrequencies, WordList

if TYPE_CHECKING:
    from numpy.typing import NDArray

_INDEX_VERSION = 1  # increment when `WordIndex` or the hash function changes
_SHARED_LISTS = {"sr": "sh", "hr": "sh", "bs": "sh", "no": "nb"}  # language -> wordfreq's code


@cache
def load_wordfreq_list(language: str) -> WordList:
    """Return wordfreq's list for the `language` code; it is empty if wordfreq has none."""
    return WordList(
        partial(_read_list, language), partial(_fold_case, language), partial(_load_array, language)
    )


def has_wordfreq(language: str) -> bool:
    return _find_wordfreq_code(language) is not None


@cache
def _find_wordfreq_code(language: str) -> str | None:
    with require_libraries():
        import langcodes
        import wordfreq

    if not langcodes.tag_is_valid(language):
        return None
    code = langcodes.Language.get(language).prefer_macrolanguage().language or ""
    code = _SHARED_LISTS.get(code, code)
    return code if code in wordfreq.available_languages() else None


def _read_list(language: str) -> LogFrequencies:
    log_frequencies: LogFrequencies = {}
    if code := _find_wordfreq_code(language):
        from wordfreq import get_frequency_list

        bins = get_frequency_list(code)  # one per hundredth of a decade, most frequent first
        get_frequency_list.cache_clear()  # it would hold 50 MB for the life of the process
        for rank, words in enumerate(bins):
            log_frequencies.update(zip(words, repeat(1 + (len(bins) - 1 - rank) / 100)))
    return log_frequencies


def _load_array(language: str, name: str, build: Callable[[], "NDArray[Any]"]) -> "NDArray[Any]":
    """Map the cached array, building it if needed. On a read-only system it stays in memory."""
    import numpy as np

    # As for bytecode, the source's size and time identify it: importlib.metadata costs 20 ms.
    with require_libraries():
        if not (spec := find_spec("wordfreq")) or not spec.origin:
            raise ModuleNotFoundError(name="wordfreq")
    source = Path(spec.origin).stat()
    key = f"{source.st_size}-{int(source.st_mtime)}"
    directory = get_home_directory() / "cache" / f"wordfreq-{key}-index-{_INDEX_VERSION}"
    path = directory / f"{quote(language, safe='')}.{name}.npy"
    try:
        return np.asarray(np.lib.format.open_memmap(path, "r"))
    except (OSError, ValueError):  # absent or truncated
        array = build()
    try:
        with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
            np.save(file, array)
        return np.asarray(np.lib.format.open_memmap(path, "r"))
    except OSError:
        return array


def _fold_case(language: str, form: str) -> str:
    """Fold as wordfreq does: its lists have no vowel points, and Turkish has its own capitals."""
    is_plain, is_dotless = _get_folding_flags(language)
    if is_plain or (is_dotless and form.islower()):
        return form.casefold()
    from langcodes import Language
    from wordfreq.preprocess import preprocess_text

    folded: str = preprocess_text(form, Language.get(_find_wordfreq_code(language) or "und"))
    return folded


@cache
def _get_folding_flags(language: str) -> list[bool]:
    """Return whether `str.casefold` suffices, and whether the language has ı.

    They are cached on disk, since importing wordfreq takes 0.1 s.
    """

    def build() -> "NDArray[Any]":
        import numpy as np
        from wordfreq.language_info import get_language_info

        info = get_language_info(_find_wordfreq_code(language) or "und")
        steps = "transliteration", "remove_marks", "dotless_i", "diacritics_under"
        is_plain = info["normal_form"] == "NFC" and not any(info[step] for step in steps)
        return np.array([is_plain, info["dotless_i"]])

    return [*map(bool, _load_array(language, "folding", build))]
