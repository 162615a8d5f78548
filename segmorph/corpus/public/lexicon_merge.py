"""Adding the words of public data to a language's starter lexicon, whose entries never change.

A new word is kept if it inflects like a starter word with the same ending. That word's pattern
supplies the inherent tags, the segments and the order of variants, so a source's own gender label
only breaks ties.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from segmorph.core.alignment import Edit, find_edit
from segmorph.core.examples import Example, Segmentation
from segmorph.core.language import Language
from segmorph.core.tags import DIMENSIONS, Tagset, are_hints_conflicting, get_part_of_speech
from segmorph.corpus.corpus import Corpus
from segmorph.corpus.inherent_tags import TagSplitter, join_tags

OTHER_FORM = "the starter lexicon has another form in this cell"
EMPTY_CELL = "the starter lexicon leaves this cell of the word empty"
INFLECTED_LEMMA = "the lemma is an inflected form or a homograph of another word"
PHRASE = "the lemma has several words, which are inflected one by one"
SHARED_FORMS = "most of the word's forms belong to words of the starter lexicon"
UNKNOWN_PATTERN = "the word's table matches no pattern of the starter lexicon"
UNKNOWN_FORM = "the form is not in the pattern that the rest of its table matches"

ENDING_LENGTH = 2  # letters that a word shares with the starter words it is compared to
MIN_ENDING_WORDS = 10  # with fewer starter words, a shorter ending is used
MIN_MATCHED_SHARE = 0.75  # of a table's cells, for a pattern to match
MIN_HOMOGRAPH_CELLS = 3  # in which a second pattern must explain another form
MAX_SHARED_FORM_SHARE = 0.5  # of a new word's distinct forms
MIN_INDECLINABLE_CELLS = 6  # with fewer, the source may have lost the rows that have an ending
_NO_CHANGE = Edit("", "", "", "")

Slot = tuple[Tagset, Edit | None]  # a cell and the edit of its form; None if it has no form


@dataclass(eq=False)
class Pattern:
    """The inflection that `word_count` starter words share. `slots` has variants best first."""

    hints: Tagset
    slots: dict[Slot, Segmentation | None]
    word_count: int = 0


class MatchedWord(NamedTuple):
    hints: Tagset
    slots: dict[Slot, Segmentation | None]


def merge_into_lexicon(starter: Corpus, sources: Sequence[Corpus], language: Language) -> Corpus:
    """Join the starter lexicon and public data that is already mapped onto its cells.

    Args:
        starter: The starter lexicon.
        sources: One corpus for each public source. Their rows for one word are judged together.
        language: Supplies the inherent tags, and recognises derived forms listed as lemmas.

    Returns:
        The starter's rows, then those of the new words. A source's row count includes the rows that
        repeat an earlier one, and its `skipped` counts give the reason for each of the others.
    """
    lexicon = _Lexicon(starter.examples, language)
    source_tables = [_group_by_word(source.examples) for source in sources]
    reason_counts = [Counter[str]() for _ in sources]
    new_examples: list[Example] = []
    for key in dict.fromkeys(key for tables in source_tables for key in tables):
        rows = [row for tables in source_tables for row in tables.get(key, ())]
        if key in lexicon.tables:
            reasons = iter(lexicon.compare_rows(lexicon.tables[key], rows))
        else:
            accepted, row_reasons = lexicon.filter_new_word(*key, rows)
            new_examples += accepted
            reasons = iter(row_reasons)
        for tables, counts in zip(source_tables, reason_counts, strict=True):
            counts.update(next(reasons) for _ in tables.get(key, ()))
    notes = [
        note._replace(rows=counts.pop("", 0), skipped=note.skipped | dict(counts.most_common()))
        for (note,), counts in zip((part.sources for part in sources), reason_counts, strict=True)
    ]
    # The starter balances surnames, places and brands. Public names are mostly surnames, and a
    # system trained on them would decline unknown towns as people. Adjectives are most of the new
    # rows, and repeat a few patterns.
    lemmas = frozenset(
        row.lemma for row in new_examples if row.lemma[0].isupper() or "ADJ" in row.tags
    )
    return Corpus(
        starter.examples + new_examples, (*starter.sources, *notes), lookup_only_lemmas=lemmas
    )


def _group_by_word(examples: Iterable[Example]) -> dict[tuple[str, str], list[Example]]:
    tables = defaultdict(list)
    for example in examples:
        tables[example.lemma, get_part_of_speech(example.tags)].append(example)
    return tables


class _Lexicon:
    """The starter lexicon, indexed by word, by form and by ending."""

    def __init__(self, examples: Sequence[Example], language: Language) -> None:
        self.tables = _group_by_word(examples)
        self._language = language
        self._forms = {
            row.form if row.form.islower() else row.form.lower() for row in examples if row.form
        }
        self._lemmas_by_ending: dict[tuple[str, str], list[str]] = defaultdict(list)
        for lemma, pos in self.tables:
            for length in range(1, min(ENDING_LENGTH, len(lemma)) + 1):
                self._lemmas_by_ending[pos, lemma[-length:]].append(lemma)
        self._patterns: dict[tuple[str, str], tuple[Pattern, ...]] = {}
        self._match = cache(_match_patterns)
        genders = frozenset(f"{DIMENSIONS['gender']} {DIMENSIONS['animacy']}".split())
        self._splits = TagSplitter({"N": genders, "V": language.inherent_tags})

    def compare_rows(self, starter_rows: list[Example], rows: list[Example]) -> Iterator[str]:
        """Yield the reason to skip each row of a starter word, or "" if the starter has the row."""
        forms: dict[Tagset, list[str]] = defaultdict(list)
        for row in starter_rows:
            if row.form:
                forms[self._splits[row.tags][1]].append(row.form)
        for row in rows:
            variants = forms[self._splits[row.tags][1]]
            yield "" if row.form in variants else OTHER_FORM if variants else EMPTY_CELL

    def filter_new_word(
        self, lemma: str, pos: str, rows: list[Example]
    ) -> tuple[list[Example], list[str]]:
        """Return the word's examples, and the reason to skip each of `rows`, or "" to keep it."""
        if " " in lemma or "-" in lemma:
            return [], [PHRASE] * len(rows)
        if lemma.lower() in self._forms or self._language.is_derived_form(lemma, pos, self._forms):
            return [], [INFLECTED_LEMMA] * len(rows)
        forms = {row.form.lower() for row in rows if row.form}
        if len(forms & self._forms) > MAX_SHARED_FORM_SHARE * len(forms):
            return [], [SHARED_FORMS] * len(rows)
        slots = [self._get_slot(row) for row in rows]
        label = max((self._splits[row.tags][2] for row in rows), key=len)
        ending = lemma[-ENDING_LENGTH:]
        while len(ending) > 1 and len(self._lemmas_by_ending[pos, ending]) < MIN_ENDING_WORDS:
            ending = ending[1:]
        if (pos, ending) not in self._patterns:
            self._patterns[pos, ending] = self._collect_patterns(pos, ending)
        words = self._match(self._patterns[pos, ending], tuple(dict.fromkeys(slots)), label)
        if not words:
            return [], [UNKNOWN_PATTERN] * len(rows)
        examples = [
            Example(lemma, edit and edit.apply(lemma), join_tags(cell, word.hints), segments)
            for word in words
            for (cell, edit), segments in word.slots.items()
        ]
        kept = {slot for word in words for slot in word.slots}
        return examples, ["" if slot in kept else UNKNOWN_FORM for slot in slots]

    def _get_slot(self, row: Example) -> Slot:
        edit = None if row.form is None else find_edit(row.lemma, row.form)
        return self._splits[row.tags][1], edit

    def _collect_patterns(self, pos: str, ending: str) -> tuple[Pattern, ...]:
        patterns: dict[tuple[Tagset, tuple[Slot, ...]], Pattern] = {}
        for lemma in self._lemmas_by_ending[pos, ending]:
            homographs: dict[Tagset, dict[Slot, Segmentation | None]] = defaultdict(dict)
            for row in self.tables[lemma, pos]:
                homographs[self._splits[row.tags][2]][self._get_slot(row)] = row.segments
            for hints, slots in homographs.items():
                patterns.setdefault((hints, tuple(slots)), Pattern(hints, slots)).word_count += 1
        return tuple(patterns.values())


def _match_patterns(
    patterns: tuple[Pattern, ...], slots: tuple[Slot, ...], label: Tagset
) -> list[MatchedWord]:
    """Return the words of a table: none, one, or homographs with different inherent tags."""
    cell_count = len({cell for cell, _ in slots})
    if cell_count < MIN_INDECLINABLE_CELLS and all(edit == _NO_CHANGE for _, edit in slots):
        return []
    scores = {}
    for pattern in patterns:
        matched_count = len({slot[0] for slot in slots if slot in pattern.slots})
        if matched_count >= MIN_MATCHED_SHARE * cell_count:
            fits_label = not are_hints_conflicting(pattern.hints, label)
            scores[pattern] = matched_count, fits_label, pattern.word_count
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    words: list[MatchedWord] = []
    for hints in dict.fromkeys(pattern.hints for pattern in ranked):
        best, *others = (pattern for pattern in ranked if pattern.hints == hints)
        explained = {slot for word in words for slot in word.slots}
        rival_cells = {slot[0] for slot in slots if slot in best.slots and slot not in explained}
        if words and len(rival_cells & {cell for cell, _ in explained}) < MIN_HOMOGRAPH_CELLS:
            continue
        ties = [pattern for pattern in others if scores[pattern][0] == scores[best][0]]
        implied = _find_implied_slots(slots, best, ties)
        words.append(MatchedWord(hints, _select_slots([*slots, *implied], [best, *others])))
    return words


def _find_implied_slots(
    slots: Sequence[Slot], best: Pattern, ties: Sequence[Pattern]
) -> list[Slot]:
    """Return slots for the empty cells that need no new form.

    These are the citation cell, which is a pattern's first, a plural-only noun's missing singular,
    and the cells in which every equally good pattern repeats one of the table's forms.
    """
    cells, edits = {cell for cell, _ in slots}, {_NO_CHANGE, *(edit for _, edit in slots)}
    citation = next(iter(best.slots))
    return [
        slot
        for slot in best.slots
        if slot[0] not in cells
        and (
            slot == citation
            or slot[1] is None
            or (slot[1] in edits and all(slot in pattern.slots for pattern in ties))
        )
    ]


def _select_slots(
    slots: Sequence[Slot], patterns: Sequence[Pattern]
) -> dict[Slot, Segmentation | None]:
    """Return the slots that any pattern has, with the first such pattern's order and segments."""
    table_slots = set(slots)
    selected: dict[Slot, Segmentation | None] = {}
    for pattern in patterns:
        for slot, segments in pattern.slots.items():
            if slot in table_slots:
                selected.setdefault(slot, segments)
        if len(selected) == len(table_slots):
            break
    return selected
