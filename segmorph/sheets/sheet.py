"""A file's recorded forms and its blanks, each with its position."""

from typing import NamedTuple

from segmorph.core.examples import Example
from segmorph.core.files import StrPath
from segmorph.core.system import Word
from segmorph.core.tags import Tagset
from segmorph.core.words import trim
from segmorph.corpus import Corpus, ReadOptions
from segmorph.corpus.reading import Entry, FormReader
from segmorph.corpus.table import Table, open_table


class Field(NamedTuple):
    word: Word
    cell: Tagset
    form: str  # "" in a blank
    file: str
    line: int
    column: int  # from 0

    @property
    def tags(self) -> Tagset:
        return self.cell | self.word.hints


class Sheet(NamedTuple):
    table: Table
    corpus: Corpus
    recorded: list[Field]
    blanks: list[Field]  # a field that holds only a marker is not blank
    marks: str  # the uncertainty markers that are not letters in this file


def read_sheet(path: StrPath, options: ReadOptions) -> Sheet:
    table = open_table(path, options)
    reader = FormReader(table, options, expects_blanks=True)
    examples, recorded, blanks = list[Example](), [], []

    def make_field(entry: Entry, form: str) -> Field:
        word = Word(entry.lemma, entry.hints)
        return Field(word, entry.tags - entry.hints, form, table.name, entry.line, entry.column)

    for entry in reader.read_entries():
        examples += (entry_examples := reader.make_examples(entry))
        recorded += [make_field(entry, row.form) for row in entry_examples if row.form]
        if not trim(entry.row[entry.column]):
            blanks.append(make_field(entry, ""))
    corpus = Corpus.from_examples(examples, dict(reader.skipped), table.name)
    return Sheet(
        table, Corpus(examples, corpus.sources, reader.hints), recorded, blanks, reader.marks or ""
    )
