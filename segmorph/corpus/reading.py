"""Reading files of forms: as training examples, or cell by cell for scoring."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from segmorph.core.errors import DataError
from segmorph.core.examples import Example, Segmentation
from segmorph.core.files import StrPath
from segmorph.core.glosses import read_tags
from segmorph.core.progress import log
from segmorph.core.tags import NO_TAGS, Tagset
from segmorph.core.words import MAX_WORD_LENGTH, clean
from segmorph.corpus.boundaries import (
    ALL_MARKS,
    check_reduplication,
    find_boundary_marks,
    split_form,
)
from segmorph.corpus.fields import (
    CLASS_PREFIX,
    DOUBT_MARKS,
    is_missing,
    make_class_tag,
    normalize_hint,
    normalize_pos,
    normalize_tags,
    read_field,
    read_marked_forms,
    split_variants,
)
from segmorph.corpus.headers import find_column
from segmorph.corpus.layout import COLUMNS_ADVICE, Fields, get_values
from segmorph.corpus.merged_tags import MergeDetector
from segmorph.corpus.options import DEFAULT_OPTIONS, ReadOptions
from segmorph.corpus.public import morphynet
from segmorph.corpus.table import Table, is_blank, open_table
from segmorph.corpus.text import make_line_error

_GLOSS_HEADINGS = ("gloss", "meaning", "translation")
_MIN_SINGLE_CLASS_SHARE = 0.9  # of a long table's lemmas, for its classes to be inherent


class Entry(NamedTuple):
    """A field that holds a cell's forms, or is left blank for them."""

    line: int
    column: int
    lemma: str
    tags: Tagset
    hints: Tagset  # those of `tags` that came from a column of genders or classes
    row: Fields  # as in the file


class Cell(NamedTuple):
    """A row of a long file, or a field of a wide one, blank or not."""

    lemma: str
    forms: tuple[str | None, ...]  # its variants; None for "?", and "" or "-" if missing
    tags: Tagset
    line: int
    features: str = ""  # a treebank's, for a model to map onto its own cells
    cell_tags: Tagset | None = None  # `tags` without those of other columns, such as a class


def read_cells(path: StrPath, options: ReadOptions = DEFAULT_OPTIONS) -> list[Cell]:
    """Read every cell of a file of gold forms or predictions.

    Args:
        path: The file.
        options: How to read it.

    Returns:
        The cells in the file's order.

    Raises:
        DataError: The file cannot be read, or has a malformed row.
    """
    table = open_table(path, options)
    reader = FormReader(table, options)
    return [
        Cell(
            lemma,
            reader.read_forms(row[column], lemma),
            tags,
            line,
            row[2] if table.is_treebank else "",
            reader.cell_tags.get(tags),
        )
        for line, column, lemma, tags, _, row in reader.read_entries()
    ]


class FormReader:
    """Reads a table's fields as examples, and counts what it skips.

    A malformed row is an error, unless the file is `published` and so not the user's to fix.
    """

    def __init__(
        self,
        table: Table,
        options: ReadOptions,
        published: bool = False,
        expects_blanks: bool = False,
    ) -> None:
        layout = table.layout
        self._table, self._options, self._published = table, options, published
        self._separator = options.variant_separator or ("/" if layout.cells else "")
        self._expects_blanks = expects_blanks or bool(layout.cells)
        self._is_morphynet = table.header is None and layout.segments is not None
        self._merges = MergeDetector(table.name)
        self._has_neuter = has_neuter(table)
        self._classes_by_lemma: dict[str, set[str]] = defaultdict(set)
        self._hints = NO_TAGS
        self.cell_tags: dict[Tagset, Tagset] = {}  # for each tagset that other columns added to
        self.skipped = Counter[str]()
        self.glosses: dict[str, str] = {}  # by lemma, from a wide sheet's column of meanings
        self.marks: str | None = None  # those of DOUBT_MARKS that are not letters in this file
        self._boundary_marks = ""
        if table.header is None and options.hyphens != "boundaries":
            return
        columns = [column for column, _ in layout.cells] or [layout.form or 0]
        pairs = [
            (clean(row[layout.lemma][:MAX_WORD_LENGTH]), clean(row[column][:MAX_WORD_LENGTH]))
            for row in table.sample
            for column in columns
            if max(column, layout.lemma) < len(row)
        ]
        if table.header is not None:
            # A mark that a lemma has, or that stands inside a word, is a letter: a glottal stop.
            letters = "".join(lemma + "".join(re.findall(r"\w\?\w", form)) for lemma, form in pairs)
            self.marks = "".join(mark for mark in DOUBT_MARKS if mark not in letters)
        if layout.segments is None:
            try:
                self._boundary_marks = find_boundary_marks(pairs, options.hyphens)
            except DataError as error:
                raise DataError(f"{table.name}: {error}") from None
        if "-" in self._boundary_marks and options.hyphens is None:
            log.info("%s: forms are in Leipzig notation, so hyphens are boundaries", table.name)

    @property
    def hints(self) -> Tagset:
        """The tags read so far that their column declares inherent."""
        classes = self._classes_by_lemma.values()
        if sum(len(names) == 1 for names in classes) < _MIN_SINGLE_CLASS_SHARE * len(classes):
            return self._hints  # they are agreement classes, and make cells
        return self._hints.union(*classes)

    def read_examples(self) -> list[Example]:
        return [example for entry in self.read_entries() for example in self.make_examples(entry)]

    def read_entries(self) -> Iterator[Entry]:
        """Yield each field of forms, at its position in the file."""
        table = self._table
        entries = self._iterate_entries()
        if table.layout.cells and table.header is not None:
            entries = self._number_homonyms(list(entries))
        if not table.source_rows:
            return entries
        return (
            entry._replace(line=line, column=entry.line - 1, row=row)
            for entry in entries
            for line, row in [table.source_rows[entry.column]]
        )

    def _iterate_entries(self) -> Iterator[Entry]:
        table, layout = self._table, self._table.layout
        width, lemma_column = layout.width, layout.lemma
        if layout.ambiguity:
            raise DataError(f"{table.name}: {layout.ambiguity}")
        for heading in layout.ignored_headings:
            log.warning("%s: ignoring the column %r, which holds no forms", table.name, heading)
        lemmas: dict[str, str] = {}  # so that a lemma's rows share one string
        extra_columns = [layout.pos, layout.hints, layout.word_class]
        has_extra_columns = any(column is not None for column in extra_columns)
        parse_tags = lru_cache(maxsize=1 << 16)(self._parse_tags)
        gloss_column = find_column(table.header or [], _GLOSS_HEADINGS) if layout.cells else None
        for line, row in table.rows:
            try:
                if len(row) != width:
                    if is_blank(row):
                        continue
                    if len(row) <= max(layout.form or 0, layout.tags or 0):
                        raise DataError(f"the row has {len(row)} fields where {width} are expected")
                    row = table.fit_to_width(row)
                if (lemma := lemmas.get(row[lemma_column])) is None:
                    lemma = lemmas[row[lemma_column]] = read_field(row[lemma_column], "lemma")
                if not lemma:
                    if is_blank(row) or table.is_treebank:
                        continue
                    raise DataError("the row has no lemma")
                if gloss_column is not None and (gloss := " ".join(row[gloss_column].split())):
                    earlier = self.glosses.get(lemma, gloss)  # a homonym's
                    self.glosses[lemma] = gloss if earlier == gloss else f"{earlier}; {gloss}"
                if layout.form is not None and layout.tags is not None:
                    cells: tuple[tuple[int, str], ...] = ((layout.form, row[layout.tags]),)
                elif not (cells := layout.cells):
                    missing = "forms" if layout.form is None else "tags"
                    raise DataError(f"there is no column of {missing}; {COLUMNS_ADVICE}")
                extras = (
                    ["" if column is None else row[column] for column in extra_columns]
                    if has_extra_columns
                    else ()
                )
                for column, text in cells:
                    tags, hints, is_ordered = parse_tags(text, *extras)
                    if is_ordered and not is_missing(form := clean(row[column])):
                        self._merges.add_form(lemma, text.strip(), tags, form)
                    yield Entry(line, column, lemma, tags, hints, row)
            except DataError as error:
                if line in table.stray_lines:
                    log.warning("%s: ignoring the stray value in row %d", table.name, line)
                elif self._published:
                    self.skipped["malformed row"] += 1
                else:
                    raise table.make_error(line, error) from None

    def _parse_tags(
        self, text: str, pos: str = "", hint: str = "", word_class: str = ""
    ) -> tuple[Tagset, Tagset, bool]:
        """Return all of a row's tags, its hints, and whether the order of `text` may matter."""
        text = normalize_tags(text, self._options.tag_separator)
        if not (cell_tags := read_tags(text)):
            raise DataError("the row has no tags")
        # MorphyNet's tags follow the order of each form's segments, so a cell has many spellings.
        is_checked = not (self._published or self._table.is_treebank or self._is_morphynet)
        is_ordered = is_checked and self._merges.add_tags(text, cell_tags)
        hints = read_tags(normalize_hint(hint, self._has_neuter)) | read_tags(
            make_class_tag(word_class)
        )
        tags = cell_tags | hints | read_tags(normalize_pos(pos))
        if tags != cell_tags:
            self.cell_tags[tags] = cell_tags
        return tags, hints, is_ordered

    def _number_homonyms(self, entries: list[Entry]) -> Iterator[Entry]:
        """Give a hint of its own to each of a wide sheet's rows that disagree about a lemma."""
        rows: dict[str, dict[int, dict[Tagset, str]]] = defaultdict(lambda: defaultdict(dict))
        last_lines = {entry.lemma: entry.line for entry in entries}
        repeated = {entry.lemma for entry in entries if entry.line != last_lines[entry.lemma]}
        for line, column, lemma, tags, _, row in entries:
            if lemma in repeated and (form := clean(row[column])):
                rows[lemma][line][tags] = form
        hints_by_line = {
            line: frozenset({f"HOMONYM{number}"})
            for forms_by_line in rows.values()
            if len({pair for forms in forms_by_line.values() for pair in forms.items()})
            > len(set().union(*forms_by_line.values()))
            for number, line in enumerate(forms_by_line, start=1)
        }
        for entry in entries:
            if hints := hints_by_line.get(entry.line):
                self.cell_tags[entry.tags | hints] = self.cell_tags.get(entry.tags, entry.tags)
                entry = entry._replace(tags=entry.tags | hints, hints=entry.hints | hints)
            yield entry

    def make_examples(self, entry: Entry) -> list[Example]:
        """Return an example for each usable variant in the entry's field."""
        line, column, lemma, tags, hints, row = entry
        if hints and self._table.layout.cells:
            self._hints |= hints
        elif classes := hints and [tag for tag in hints if tag.startswith(CLASS_PREFIX)]:
            self._classes_by_lemma[lemma].update(classes)  # a long table's gender may be a cell's
        examples = []
        try:
            for variant in split_variants(row[column], self._separator, lemma):
                for form, reason in read_marked_forms(
                    read_field(variant, "form"), lemma, self.marks
                ):
                    if form and not reason and self._is_morphynet:
                        form, reason = morphynet.clean_form(lemma, form)
                    if reason:
                        self._skip(reason, bool(form), line)
                    elif form is None:
                        examples.append(Example(lemma, None, tags, None, line))
                    else:
                        form, segments = self._read_segments(lemma, form, row)
                        examples.append(Example(lemma, form, tags, segments, line))
        except DataError as error:
            if not self._published:
                raise make_line_error(self._table.name, line, error) from None
            self.skipped["malformed row"] += 1
        return examples

    def read_forms(self, field: str, lemma: str) -> tuple[str | None, ...]:
        """Return a field's variants as `Cell` holds them. One marked as unusable is a blank."""
        forms = [
            "" if reason and form != "-" else form and self._remove_boundaries(lemma, form)
            for variant in split_variants(field, self._separator, lemma)
            for form, reason in read_marked_forms(clean(variant), lemma, self.marks)
        ]
        return tuple(form for form in forms if form != "") or ("",)

    def _remove_boundaries(self, lemma: str, form: str) -> str:
        if form.isalpha() or len(form) > MAX_WORD_LENGTH:
            return form
        return split_form(lemma, form, self._boundary_marks)[0]

    def _skip(self, reason: str, is_marked: bool, line: int) -> None:
        if is_marked or not self._expects_blanks:
            self.skipped[reason] += 1
            if not is_marked and self.skipped[reason] == 1:
                log.warning("%s, line %d: skipping rows with no form", self._table.name, line)

    def _read_segments(self, lemma: str, form: str, row: Fields) -> tuple[str, Segmentation | None]:
        layout = self._table.layout
        if self._boundary_marks and not form.isalpha():
            if "~" in form and "~" in self._boundary_marks and not self._options.hyphens:
                check_reduplication(lemma, form)
            return split_form(lemma, form, self._boundary_marks)
        if layout.segments is None or layout.tags is None:
            return form, None
        segments = clean(row[layout.segments])
        if len(segments) > 2 * MAX_WORD_LENGTH:
            raise DataError(f"segments may have {2 * MAX_WORD_LENGTH} characters")
        if self._table.header is not None and "|" not in segments and segments != form:
            # A value with no boundary, such as a list of phonemes, gives no segments.
            marked = re.sub(r"\s*\+\s*", "+", segments)
            if marked != segments and marked.replace("+", "").replace(" ", "") == form:
                marked = marked.replace(" ", "")  # CLDF: r o s + a
            return form, split_form(lemma, marked, ALL_MARKS)[1]
        tag_text = normalize_tags(row[layout.tags], self._options.tag_separator)
        return form, morphynet.read_segments(lemma, segments, tag_text)


def has_neuter(table: Table) -> bool:
    """Return whether a file of forms has neuters, so that its M is a gender and not a sex."""
    layout = table.layout
    if layout.hints is None or (layout.form is None and not layout.cells):
        return False
    return "NEUT" in map(normalize_hint, get_values(table.sample, layout.hints))
