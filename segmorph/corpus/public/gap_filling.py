"""Adding what a dictionary lacks from a second dictionary and from a treebank.

The first source defines the cells. Another source's tagsets are mapped onto them by the forms that
both have, so no language needs a table of correspondences.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice

from segmorph.core.alignment import Edit, find_edit
from segmorph.core.examples import Example
from segmorph.core.tags import NO_TAGS, Tagset, get_dimension
from segmorph.corpus.corpus import Corpus, SourceNote, TreebankStatistics
from segmorph.corpus.inherent_tags import TagSplitter, find_inherent_tags, join_tags
from segmorph.corpus.public.cell_mapping import CellEvidence, compute_similarity

UNMAPPED_TAGS = "the tags match no cell of the first source"
UNKNOWN_EDIT = "a further variant, of a kind that the first source never has in the cell"
RARE_FORM = "a rare or contradicted form, which may be a typo or an annotation error"

MAX_EDIT_SAMPLE = 3000  # forms of a cell, from which its edits are collected
MIN_IRREGULAR_TOKENS = 2  # of a form with an unknown edit, to fill an empty cell
MIN_OVERRIDING_TOKENS = 3  # of a form, to join a dictionary's forms or to get a cell of its own
MIN_VARIANT_SHARE = 0.2  # of the tokens in a word's cell, for a further variant
MIN_SPLIT_WORD_TOKENS = 20  # of a cell's usual form, for the word to split that cell
MIN_SPLIT_SHARE = 0.8  # of a tagset's tokens that must have the other form
MIN_BARE_WORDS = 20  # that show a dictionary to omit a cell's form with no ending
MIN_BARE_SHARE = 0.75

Word = tuple[str, str]  # lemma and part of speech
FormCounts = Counter[str]
CellUsage = dict[tuple[Word, Tagset], FormCounts]


def fill_gaps(primary: Corpus, dictionaries: Sequence[Corpus], treebank: Corpus | None) -> Corpus:
    """Add the words and forms that `primary` lacks.

    Args:
        primary: The source that defines the cells. All of its rows are kept.
        dictionaries: Sources with a row for each form.
        treebank: A source with a row for each token. Its counts also order each cell's variants.

    Returns:
        The merged rows, a note on each source, and the treebank's statistics.
    """
    merger = _Merger(primary.examples)
    notes = [*primary.sources]
    for dictionary in dictionaries:
        notes.append(_update_note(dictionary, merger.add_dictionary(dictionary.examples)))
    statistics = None
    if treebank:
        statistics = TreebankStatistics(Counter(), Counter(), {}, set())
        notes.append(_update_note(treebank, merger.add_treebank(treebank.examples, statistics)))
    examples = [row for table in merger.tables.values() for rows in table.values() for row in rows]
    return Corpus(examples, tuple(notes), primary.hints, statistics)


def _update_note(source: Corpus, reason_counts: Counter[str]) -> SourceNote:
    (note,) = source.sources
    skipped = dict((+reason_counts).most_common())
    return note._replace(rows=note.rows - reason_counts.total(), skipped=note.skipped | skipped)


class _Merger:
    def __init__(self, examples: Sequence[Example]) -> None:
        self._splits = TagSplitter(find_inherent_tags(examples))
        self._edits: dict[Tagset, set[Edit]] = {}
        self.tables: dict[Word, dict[Tagset, list[Example]]] = defaultdict(dict)
        self._rows_by_cell: dict[Tagset, list[Example]] = defaultdict(list)
        for row in examples:
            pos, cell, _ = self._splits[row.tags]
            self.tables[row.lemma, pos].setdefault(cell, []).append(row)
            self._rows_by_cell[cell].append(row)

    def add_dictionary(self, examples: Sequence[Example]) -> Counter[str]:
        """Add the rows, and return how many were skipped for each reason."""
        # German has one cell for "macht" and another for "macht auf".
        groups: dict[bool, list[Example]] = {False: [], True: []}
        for row in examples:
            groups[" " in (row.form or "") and " " not in row.lemma].append(row)
        skipped = Counter[str]()
        for rows, mapping in [(rows, self._learn_mapping(rows)[0]) for rows in groups.values()]:
            for lemma, form, tags, *_ in rows:
                pos, source_cell, hints = self._splits[tags]
                if (cell := mapping.get(source_cell)) is None:
                    skipped[UNMAPPED_TAGS] += 1
                    continue
                variants = self.tables[lemma, pos].setdefault(cell, [])
                if any(variant.form == form for variant in variants):
                    continue
                if variants and not self._has_known_edit(lemma, form, cell):
                    skipped[UNKNOWN_EDIT] += 1
                else:
                    variants.append(Example(lemma, form, join_tags(cell, hints)))
        return skipped

    def add_treebank(
        self, tokens: Sequence[Example], statistics: TreebankStatistics
    ) -> Counter[str]:
        """Add the forms whose counts support them, and fill in `statistics`.

        Returns:
            The number of tokens that were skipped for each reason.
        """
        counts = Counter(Example(*token[:3]) for token in tokens)
        statistics.ud_cells.update(self._map_features(counts))
        skipped = Counter[str]()
        hints: dict[Word, Tagset] = {}
        feature_usage: dict[tuple[Word, Tagset], dict[Tagset, FormCounts]] = defaultdict(dict)
        for (lemma, form, tags, *_), count in counts.most_common():
            pos, features, token_hints = self._splits[tags]
            word = lemma, pos
            statistics.lemma_counts[word] += count
            if (cell := statistics.ud_cells.get(features)) is None or form is None:
                skipped[UNMAPPED_TAGS] += count
                continue
            if word not in hints:  # a dictionary's inherent tags spread from its rows later
                hints[word] = NO_TAGS if self._has_hints(word) else token_hints
            feature_usage[word, cell].setdefault(features, Counter())[form] += count

        usage: CellUsage = {}
        for (word, cell), counts_by_features in feature_usage.items():
            for features, form in _find_split_cells(cell, counts_by_features):
                if features not in self._rows_by_cell and not self._is_elsewhere(word, form, cell):
                    self.tables[word][features] = [Example(word[0], form, features | hints[word])]
                    statistics.split_cells.add(features)
                    statistics.cell_counts[features] += counts_by_features.pop(features).total()
            usage[word, cell] = sum(counts_by_features.values(), FormCounts())
            statistics.cell_counts[cell] += usage[word, cell].total()
        self._add_bare_forms(usage)
        for (word, cell), form_counts in usage.items():
            skipped[RARE_FORM] += self._add_counted_forms(word, cell, hints[word], form_counts)
        self._order_variants(usage)
        for word in [word for word in statistics.lemma_counts if not self.tables.get(word)]:
            del statistics.lemma_counts[word]
        return skipped

    def _learn_mapping(
        self, examples: Iterable[Example]
    ) -> tuple[dict[Tagset, Tagset], dict[Tagset, CellEvidence]]:
        evidence: dict[Tagset, CellEvidence] = defaultdict(CellEvidence)
        for row in examples:
            pos, tags, _ = self._splits[row.tags]
            evidence[tags].add_row(row, self.tables.get((row.lemma, pos), {}))
        cells = {tags: evidence[tags].choose_cell(tags, self._rows_by_cell) for tags in evidence}
        return {tags: cell for tags, cell in cells.items() if cell is not None}, evidence

    def _map_features(self, token_counts: Counter[Example]) -> dict[Tagset, Tagset]:
        """Return the cell of each set of features, the commonest set first."""
        mapping, evidence = self._learn_mapping(token_counts)
        feature_counts = Counter[Tagset]()
        for token, count in token_counts.items():
            feature_counts[self._splits[token.tags][1]] += count
        ranked = [features for features, _ in feature_counts.most_common()]
        cells: dict[Tagset, Tagset] = {}
        for features in ranked:
            # Commoner features with one more tag are the better guide: Swedish deponent verbs
            # have no voice, and French "pris" has no number.
            candidates = [
                cell
                for tags, cell in cells.items()
                if features < tags
                and len(tags - features) == 1
                and not evidence[features].refutes(cell)
            ]
            if features in mapping and (mapping[features] == features or not candidates):
                cells[features] = mapping[features]
            elif candidates:
                cells[features] = candidates[0]
        return cells

    def _add_bare_forms(self, usage: CellUsage) -> None:
        """Add the lemma as a variant where text has it, and the dictionary has only an ending.

        German dictionaries give the dative *Kinde* alone, and nearly all text has *Kind*.
        """
        votes: dict[tuple[Tagset, Edit], Counter[bool]] = defaultdict(Counter)
        for (word, cell), counts in usage.items():
            if key := self._get_only_edit(word, cell):
                votes[cell, key][counts.most_common(1)[0][0] == word[0]] += 1
        edits = {
            key
            for key, counts in votes.items()
            if counts[True] >= max(MIN_BARE_WORDS, MIN_BARE_SHARE * counts.total())
        }
        for cell in {cell for cell, _ in edits}:
            for word in self.tables:
                if (cell, self._get_only_edit(word, cell)) in edits:
                    self._add_variant(word, cell, word[0], NO_TAGS)

    def _get_only_edit(self, word: Word, cell: Tagset) -> Edit | None:
        forms = {row.form for row in self.tables.get(word, {}).get(cell, ())}
        if len(forms) != 1 or (form := forms.pop()) in (None, word[0]):
            return None
        return find_edit(word[0], form or "")

    def _add_counted_forms(
        self, word: Word, cell: Tagset, hints: Tagset, counts: FormCounts
    ) -> int:
        """Add the forms whose counts suffice. Return the number of tokens left out."""
        lemma, forms = word[0], [row.form or "" for row in self.tables[word].get(cell, ())]
        for rank, (form, count) in enumerate(counts.most_common()):
            if form in forms:
                continue
            if forms:
                is_frequent = count >= max(
                    MIN_OVERRIDING_TOKENS, MIN_VARIANT_SHARE * counts.total()
                )
                is_abbreviation = 2 * len(form) <= min(map(len, forms))
                is_mistagged = self._is_elsewhere(word, form, cell) and (rank or form != lemma)
                is_supported = is_frequent and not is_abbreviation and not is_mistagged
            else:
                is_supported = count >= MIN_IRREGULAR_TOKENS or self._has_known_edit(
                    lemma, form, cell
                )
            if is_supported:
                self._add_variant(word, cell, form, hints)
                forms.append(form)
        return sum(count for form, count in counts.items() if form not in forms)

    def _add_variant(self, word: Word, cell: Tagset, form: str, hints: Tagset) -> None:
        """Add the form for each homograph that fills the cell, or with `hints` if none does."""
        variants = self.tables[word].setdefault(cell, [])
        tagsets = dict.fromkeys(row.tags for row in variants) or [join_tags(cell, hints)]
        variants += [Example(word[0], form, tags) for tags in tagsets]

    def _order_variants(self, usage: CellUsage) -> None:
        """Sort by the word's own counts, then by those of words with the same choice of edits."""
        choices = []
        wins: dict[tuple[Tagset, frozenset[Edit]], Counter[Edit]] = defaultdict(Counter)
        for word, table in self.tables.items():
            for cell, variants in table.items():
                if len(variants) > 1:
                    forms = (row.form or "" for row in variants)
                    edits = {form: find_edit(word[0], form) for form in forms}
                    counts = usage.get((word, cell), FormCounts())
                    choice_wins = wins[cell, frozenset(edits.values())]
                    if counts[winner := max(edits, key=counts.__getitem__)]:
                        choice_wins[edits[winner]] += 1
                    choices.append((variants, edits, counts, choice_wins))
        for variants, edits, counts, choice_wins in choices:
            ranks = {form: (-counts[form], -choice_wins[edit]) for form, edit in edits.items()}
            keys = {row: ranks[row.form or ""] for row in variants}
            variants.sort(key=keys.__getitem__)

    def _has_hints(self, word: Word) -> bool:
        table = self.tables.get(word, {})
        return any(self._splits[row.tags][2] for variants in table.values() for row in variants)

    def _is_elsewhere(self, word: Word, form: str, cell: Tagset) -> bool:
        """Return whether the word has `form` in another of the first source's cells."""
        return any(
            row.form == form
            for other_cell, variants in self.tables[word].items()
            if other_cell != cell and other_cell in self._rows_by_cell
            for row in variants
        )

    def _has_known_edit(self, lemma: str, form: str | None, cell: Tagset) -> bool:
        if cell not in self._edits:
            rows = self._rows_by_cell[cell]
            sample = islice(rows, 0, None, 1 + len(rows) // MAX_EDIT_SAMPLE)
            self._edits[cell] = {find_edit(row.lemma, row.form) for row in sample if row.form}
        return form is not None and find_edit(lemma, form) in self._edits[cell]


def _find_split_cells(
    cell: Tagset, counts_by_features: dict[Tagset, FormCounts]
) -> list[tuple[Tagset, str]]:
    """Return the persons in which a frequent word has another form: *am* and *are* for *be*."""
    closest = max(
        counts_by_features,
        key=lambda tags: (compute_similarity(tags, cell), counts_by_features[tags].total()),
    )
    ((usual_form, usual_count),) = counts_by_features[closest].most_common(1)
    if usual_count < MIN_SPLIT_WORD_TOKENS:
        return []
    return [
        (features, form)
        for features, counts in counts_by_features.items()
        if "person" in map(get_dimension, features)
        for form, count in counts.most_common(1)
        if form != usual_form
        and count >= max(MIN_OVERRIDING_TOKENS, MIN_SPLIT_SHARE * counts.total())
    ]
