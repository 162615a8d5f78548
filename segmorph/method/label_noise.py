"""Detection of label noise: forms that were copied from the wrong cell."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations

from segmorph.core.system import Row, Word
from segmorph.core.tags import Tagset

MIN_CONTRASTING_WORDS = 10  # with different forms in the two cells


def find_copied_forms(rows: Iterable[Row]) -> set[tuple[Word, Tagset]]:
    """Find words with one form in two cells that every other word distinguishes.

    Either cell may be the error, so both (word, cell) pairs are returned.
    """
    columns = defaultdict[Tagset, set[Word]](set)
    cells = defaultdict[tuple[Word, str], dict[Tagset, None]](dict)
    for row in rows:
        if row.form:
            columns[row.cell].add(word := Word(row.lemma, row.hints))
            cells[word, row.form][row.cell] = None
    words_by_pair = defaultdict[frozenset[Tagset], list[Word]](list)
    for (word, _), form_cells in cells.items():
        for pair in combinations(form_cells, 2):
            words_by_pair[frozenset(pair)].append(word)
    return {
        (words[0], cell)
        for (first, second), words in words_by_pair.items()
        if len(words) == 1 and len(columns[first] & columns[second]) > MIN_CONTRASTING_WORDS
        for cell in (first, second)
    }
