"""Reading word lists: plain lists, running text, and Hunspell dictionaries."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from segmorph.core.alignment import nfc
from segmorph.core.errors import DataError
from segmorph.core.files import StrPath
from segmorph.core.wordlist import LogFrequencies, WordList, convert_counts
from segmorph.corpus.running_text import compile_word_pattern
from segmorph.corpus.text import MAX_TEXT_LINE_LENGTH, EncodingError, Lines

Words = WordList | StrPath | Iterable[str] | Mapping[str, float] | None

_MAX_ENTRY_LENGTH = 1000  # a longer line is running text
_COUNT = r"\d+(?:\.\d+)?(?:[eE]-?\d+)?"
_WORD_AND_COUNT = re.compile(rf'"?([^\s\d",;]+)"?[\s,;]+({_COUNT})|({_COUNT})[\s,;]+([^\s\d",;]+)')


def load_word_list(words: Words) -> WordList | None:
    """Convert a `words` argument to a word list. A file is read at the first look-up.

    Args:
        words: A path, words, or a mapping from words to counts. None or ``"none"`` gives None.

    Raises:
        DataError: A file is missing, or an item is not a word with a valid count.
    """
    if words is None or isinstance(words, WordList):
        return words
    if isinstance(words, str | os.PathLike):
        if words == "none":
            return None
        path = Path(words).absolute()
        is_hunspell = path.suffix == ".dic"
        for required in (path, path.with_suffix(".aff")) if is_hunspell else (path,):
            if not required.is_file():
                raise DataError(f"cannot read the word list {words}: there is no file {required}")
        return WordList(partial(_read_hunspell if is_hunspell else _read_text, path))
    if not isinstance(words, Iterable):
        raise TypeError(f"words must be a path, words or a mapping, not {type(words).__name__}")
    counts: dict[str, float] = {}
    for word, count in words.items() if hasattr(words, "items") else ((word, 1) for word in words):
        if not isinstance(word, str) or not hasattr(count, "__float__") or not 0 <= count < 1e30:
            raise DataError(f"a word list holds words and their counts, not {word!r}: {count!r}")
        word = nfc(word.strip()).casefold()
        counts[word] = counts.get(word, 0) + count
    return WordList.from_counts(counts)


def _read_text(path: Path) -> LogFrequencies:
    """Each line is a word, a word with its count, or running text."""
    counts: dict[str, float] = {}
    token_pattern = compile_word_pattern()
    try:
        for line in Lines(path, "utf-8", MAX_TEXT_LINE_LENGTH):
            line = nfc(line.strip()).casefold()
            is_entry = len(line) <= _MAX_ENTRY_LENGTH
            if is_entry and line.isalpha():
                counts[line] = counts.get(line, 0) + 1
            elif is_entry and (match := _WORD_AND_COUNT.fullmatch(line)):
                word = match[1] or match[4]
                counts[word] = counts.get(word, 0) + min(float(match[2] or match[3]), 1e30)
            else:
                tokens = (token[0] for token in token_pattern.finditer(line))
                for word, count in Counter(tokens).items():
                    counts[word] = counts.get(word, 0) + count
    except EncodingError:
        raise DataError(f"the word list {path} is not UTF-8 text; save it as UTF-8") from None
    return convert_counts(counts)


def _read_hunspell(path: Path) -> LogFrequencies:
    from segmorph.corpus.hunspell import expand_dictionary

    levels = LogFrequencies()
    for stem, forms in expand_dictionary(path):
        folded = nfc("\n".join(forms)).casefold().splitlines()
        is_name = stem[:1].isupper()
        levels.update(dict.fromkeys(map(str.capitalize, folded) if is_name else folded, 1.0))
    return levels
