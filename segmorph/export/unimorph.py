"""Writing a UniMorph table: lemma, form and tags, delimited by tabs."""

from collections.abc import Iterable
from typing import TextIO

from segmorph.export.lexemes import Lexeme


def write_unimorph(lexemes: Iterable[Lexeme], file: TextIO) -> None:
    for lemma, forms in lexemes:
        file.writelines(f"{lemma}\t{form}\t{tags}\n" for tags, form in forms)
