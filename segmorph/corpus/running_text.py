"""The tokens of a file to analyse: running text, a word a line, JSON lines, or CoNLL-U."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from operator import length_hint
from typing import NamedTuple

from segmorph.core.errors import DataError
from segmorph.core.files import StrPath
from segmorph.core.words import MAX_WORD_LENGTH, read_word, trim
from segmorph.corpus.conllu import is_conllu, read_conllu
from segmorph.corpus.records import (
    JSON_KEYS,
    LineErrors,
    is_json_line,
    is_json_lines,
    parse_json_line,
)
from segmorph.corpus.table import SAMPLE_ROW_COUNT
from segmorph.corpus.text import MAX_TEXT_LINE_LENGTH, Lines


class TokenChunk(NamedTuple):
    forms: list[str]  # as written
    errors: dict[int, tuple[int, str]]  # line number and cause, by index of an invalid token


def compile_word_pattern() -> re.Pattern[str]:
    """Letters and digits with their marks, and the hyphens and apostrophes between them."""
    import regex  # the standard library's \w leaves out vowel signs

    letters = r"[\p{L}\p{M}\p{N}\p{Cs}]++"  # Cs: an undecodable byte stays in its token
    pattern: re.Pattern[str] = regex.compile(rf"{letters}(?:[-'’]{letters}){{0,2}}")
    return pattern


def _find_token_error(token: str) -> str | None:
    """Return why `token` cannot be analysed, or None."""
    if len(token) > MAX_WORD_LENGTH // 4 or not token.isprintable():
        try:
            read_word(token, "form", may_be_blank=True)
        except DataError as error:
            return str(error)
    return None


def make_token_chunk(tokens: Sequence[str]) -> TokenChunk:
    errors = enumerate(map(_find_token_error, tokens))
    return TokenChunk([*tokens], {index: (0, error) for index, error in errors if error})


def read_tokens(path: StrPath, encoding: str, chunk_size: int) -> Iterator[TokenChunk]:
    """Yield `chunk_size` tokens at a time, or fewer when a pipe has no more pending."""
    errors: LineErrors = {}
    source = Lines(path, encoding, MAX_TEXT_LINE_LENGTH, errors if path == "-" else None)
    unread_sample = iter(sample := source.read_sample(SAMPLE_ROW_COUNT))
    lines = chain(unread_sample, source)
    rows: Iterator[tuple[int, Iterator[str] | list[str]]]
    if is_conllu(sample):
        rows = ((number, row[-1:]) for number, row in read_conllu(lines, source.name, errors))
    else:
        rows = _split_lines(lines, is_json_lines(sample), source.is_pipe, errors)
    chunk = TokenChunk([], {})
    for number, tokens in rows:
        line_error = errors.pop(number, None)
        for token in tokens:
            if error := _find_token_error(token) or (not token and line_error):
                chunk.errors[len(chunk.forms)] = number, error
            chunk.forms.append(token)
            if len(chunk.forms) >= chunk_size:
                yield chunk
                chunk = TokenChunk([], {})
        if not (length_hint(unread_sample) or source.has_pending_line()):
            yield chunk
            chunk = TokenChunk([], {})
    yield chunk


def _split_lines(
    lines: Iterator[str], is_json: bool, is_pipe: bool, errors: LineErrors
) -> Iterator[tuple[int, Iterator[str] | list[str]]]:
    """Yield each line's tokens. An invalid line, or a blank JSON line of a pipe, has one: ""."""
    pattern = None
    for number, line in enumerate(lines, 1):
        # A client's first line may be an invalid one, so a pipe can turn out to be JSON later.
        is_json = is_json or (is_pipe and is_json_line(line) and '"form"' in line)
        if not trim(line):
            yield number, [""] if number in errors or (is_json and is_pipe) else []
        elif is_json:
            try:
                form = parse_json_line(line)[JSON_KEYS.index("form")]
            except DataError as error:
                form, errors[number] = "", str(error)
            if not trim(form):
                errors.setdefault(number, "the object has no 'form'")
            yield number, [trim(form)]
        else:
            pattern = pattern or compile_word_pattern()
            yield number, (match[0] for match in pattern.finditer(line))
