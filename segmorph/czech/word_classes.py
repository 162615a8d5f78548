"""Closed word classes, read from ``data/ces/phrases/word-classes.tsv``."""

from collections.abc import Iterable, Iterator
from functools import cache

from segmorph.core.files import get_bundled_path


def read_table(name: str) -> Iterator[list[str]]:
    """Yield the rows of a TSV file in ``data/ces/phrases``, without comment lines."""
    lines = get_bundled_path(f"ces/phrases/{name}.tsv").read_text(encoding="utf-8").splitlines()
    return (line.split("\t") for line in lines if line and not line.startswith("#"))


@cache
def _read_classes() -> dict[str, list[str]]:
    classes: dict[str, list[str]] = {}
    for name, words in read_table("word-classes"):
        classes.setdefault(name, []).extend(words.split())
    return classes


def list_words(class_name: str) -> list[str]:
    """Return the words of a class in file order."""
    return _read_classes()[class_name]


@cache
def get_word_set(class_name: str) -> frozenset[str]:
    """Return the words of a class for membership tests."""
    return frozenset(list_words(class_name))


def find_word_class(word: str, class_names: Iterable[str]) -> str:
    """Return the first of `class_names` that has `word`, or ""."""
    return next((name for name in class_names if word in get_word_set(name)), "")
