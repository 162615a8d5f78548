"""Read-only look-ups in a model and a word list: the implementation of `LexiconView`."""

from collections.abc import Collection, Sequence
from functools import cached_property

from segmorph.core.system import System, Word, are_hints_implausible
from segmorph.core.tags import Tagset, are_hints_conflicting, get_part_of_speech
from segmorph.core.wordlist import WordList
from segmorph.inflector.lexicon import TableHeader
from segmorph.inflector.pos_guesser import rank_pos
from segmorph.inflector.storage.model import Model

Variant = tuple[str | None, int]  # a stored form, and the id of its segments


class ModelLookups:
    def __init__(self, model: Model, words: WordList | None) -> None:
        self.model, self.words, self.dotless = model, words, model.dotless
        self._lexicon, self._entity_types = model.lexicon, model.language.entity_types

    @cached_property
    def system(self) -> System:
        system = self.model.system
        return system.using(self.words, self.words is self.model.words) if self.words else system

    def has_lemma(self, lemma: str) -> bool:
        return lemma in self._lexicon.lemmas

    def has_cell(self, cell: Tagset) -> bool:
        return cell in self.model.schema.cells.get(get_part_of_speech(cell), ())

    def get_pos(self, lemma: str) -> list[str]:
        """Return the part of speech of each stored entry."""
        return [table.pos for table in self._lexicon.get_tables(lemma)]

    def get_hints(self, word: Word, pos: str) -> list[Tagset]:
        return [table.hints for table in self._find_homographs(word, pos)]

    def get_cells(self, word: Word, pos: str) -> Collection[Tagset]:
        return self._expand_tables(word.lemma, self.find_tables(word, pos)).keys()

    def get_forms(self, word: Word, cell: Tagset) -> list[str | None]:
        return [form for form, _ in self.get_variants(word, cell)]

    def get_variants(self, word: Word, cell: Tagset, all_homographs: bool = False) -> list[Variant]:
        """Return the stored variants of a cell, best first.

        Args:
            all_homographs: Append the variants of each homograph that the word's hints allow.
        """
        lemma, pos, get_forms = word.lemma, get_part_of_speech(cell), self._lexicon.get_forms
        for table in self.find_tables(word, pos):
            if variants := get_forms(lemma, table.table_id, cell):
                for homograph in self._find_homographs(word, pos) if all_homographs else ():
                    if homograph is not table:
                        variants += get_forms(lemma, homograph.table_id, cell)
                return variants
        return []

    def guess_hints(self, word: Word, pos: str) -> dict[Tagset, float]:
        return self.system.guess_hints(
            self.add_stored_forms(word, self.find_tables(word, pos)), pos
        )

    def guess_pos(self, lemma: str) -> list[str]:
        return rank_pos(self.model.pos_endings, lemma)

    def guess_forms(self, word: Word, cells: Sequence[Tagset]) -> list[str | None]:
        return self.system.predict_tables([word], cells)[0]

    def find_tables(self, word: Word, pos: str) -> list[TableHeader]:
        """Return the word's stored table, followed by those that may fill its missing cells.

        The list is empty if a hint or a known form excludes every stored entry.
        """
        tables = self._find_homographs(word, pos)
        if not tables or (len(tables) == 1 and not word.hints):
            return tables
        if not word.hints.isdisjoint(self._entity_types):
            return []
        best = max(tables, key=lambda table: len(table.hints & word.hints))
        if word.hints and not best.hints:
            guessed = self.system.guess_hints(self.add_stored_forms(Word(word.lemma), [best]), pos)
            if are_hints_implausible(guessed, word.hints):
                return []
        # Rows without inherent tags fill the missing cells of either homograph.
        others = (table for table in tables if table is not best)
        return [
            best,
            *(table for table in others if not are_hints_conflicting(table.hints, best.hints)),
        ]

    def add_stored_forms(self, word: Word, tables: Sequence[TableHeader]) -> Word:
        """Return `word` with the hints and the forms of its `tables`."""
        if not tables:
            return word
        stored = self._expand_tables(word.lemma, tables).items()
        return Word(word.lemma, word.hints | tables[0].hints, (*word.known, *stored))

    def _find_homographs(self, word: Word, pos: str) -> list[TableHeader]:
        """Return the stored tables that contradict neither the hints nor the known forms."""
        lemma, hints, known = word
        tables = []
        for table in self._lexicon.get_tables(lemma):
            if table.pos != pos or (hints and are_hints_conflicting(table.hints, hints)):
                continue
            for cell, form in known:
                variants = self._lexicon.get_forms(lemma, table.table_id, cell)
                if variants and form not in dict(variants):
                    break
            else:
                tables.append(table)
        return tables

    def _expand_tables(self, lemma: str, tables: Sequence[TableHeader]) -> dict[Tagset, str | None]:
        """Return the first variant of each cell; earlier tables take precedence."""
        forms: dict[Tagset, str | None] = {}
        for table in reversed(tables):
            entry = self._lexicon.get_entries(lemma)[self._lexicon.get_tables(lemma).index(table)]
            forms |= {cell: variants[0] for cell, variants in entry.forms.items()}
        return forms
