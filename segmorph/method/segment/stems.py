"""Location of the stem in a form, which gives the form's prefix and suffix."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from math import exp

from rapidfuzz.distance.Levenshtein import distance

from segmorph.core.alignment import find_edit
from segmorph.core.tags import Tagset

# Tuned on SIGMORPHON 2022 dev.
MAX_ENDING_LENGTH = 5
# Turkish -mek keeps its m in half of all forms, by the accident that the negative is -me.
MIN_LOST_SHARE = 0.3
MIN_LEMMA_SHARE = 0.02
MIN_ALTERNATION_SHARE = 0.9  # of forms that replace a last letter by one specific letter
STEM_CHANGE_COST = 1.5  # in log-probability, per letter
OTHER_CELL_WEIGHT = 0.02  # of an affix's count in other cells
AFFIX_WEIGHT = 0.7  # of an affix's frequency, in log-probability
_LENGTH_SLACK = 3
_EM_ITERATIONS = 3

Affixes = tuple[str, str]


def find_citation_endings(pairs: Sequence[tuple[str, str]], vowels: str) -> list[str]:
    """Return the endings that lemmas usually drop, such as an infinitive's.

    A letter that only alternates with a similar one, as Turkish k with ğ, belongs to the stem.
    """
    total, lost = Counter[str](), Counter[str]()
    lemmas: dict[str, set[str]] = defaultdict(set)
    successors: dict[str, Counter[str]] = defaultdict(Counter)
    for lemma, form in pairs:
        _, _, old_tail, new_tail = find_edit(lemma, form)
        for length in range(1, min(MAX_ENDING_LENGTH, len(lemma) - 1) + 1):
            ending = lemma[-length:]
            total[ending] += 1
            lemmas[ending].add(lemma)
            lost[ending] += length <= len(old_tail) and ending[0] not in new_tail[: len(old_tail)]
        if old_tail:
            successors[lemma[-1]][new_tail[len(old_tail) - 1 :][:1]] += 1
    for letter, counts in successors.items():
        [(other, count)] = counts.most_common(1)
        is_same_kind = other.isalpha() and (other in vowels) == (letter in vowels)
        if is_same_kind and count >= MIN_ALTERNATION_SHARE * counts.total():
            lost[letter] = 0
    min_lemma_count = max(3, MIN_LEMMA_SHARE * len({lemma for lemma, _ in pairs}))
    endings = [""]
    for ending in sorted(total, key=len):
        common = len(lemmas[ending]) >= min_lemma_count
        if common and ending[1:] in endings and lost[ending] >= MIN_LOST_SHARE * total[ending]:
            endings.append(ending)
    return endings[1:]


def strip_ending(lemma: str, endings: Collection[str]) -> str:
    for length in range(min(MAX_ENDING_LENGTH, len(lemma) - 1), 0, -1):
        if lemma[-length:] in endings:
            return lemma[:-length]
    return lemma


def find_affixes(rows: Sequence[tuple[str, str, Tagset]]) -> list[Affixes]:
    """Return the prefix and suffix of each (stem, form, cell).

    The boundaries of a changed stem are ambiguous. Expectation-maximisation resolves them,
    preferring few changes and the affixes that the cell has in other rows.
    """
    options = [_list_splits(stem, form) for stem, form, _ in rows]
    posteriors = options
    for _ in range(_EM_ITERATIONS):
        in_cell = defaultdict[tuple[Tagset, int, str], float](float)
        anywhere = defaultdict[tuple[int, str], float](float)
        for (_, _, cell), splits in zip(rows, posteriors, strict=True):
            total = sum(splits.values())
            for split, weight in splits.items():
                for side, affix in enumerate(split):
                    in_cell[cell, side, affix] += weight / total
                    anywhere[side, affix] += weight / total
        posteriors = [
            {
                (prefix, suffix): weight
                * (in_cell[cell, 0, prefix] + OTHER_CELL_WEIGHT * anywhere[0, prefix])
                ** AFFIX_WEIGHT
                * (in_cell[cell, 1, suffix] + OTHER_CELL_WEIGHT * anywhere[1, suffix])
                ** AFFIX_WEIGHT
                for (prefix, suffix), weight in splits.items()
            }
            if len(splits) > 1
            else splits
            for (_, _, cell), splits in zip(rows, options, strict=True)
        ]
    return [max(splits, key=splits.__getitem__) for splits in posteriors]


def _list_splits(stem: str, form: str) -> dict[Affixes, float]:
    start = form.find(stem)
    if start == 0 or (start > 0 and len(stem) > 1):
        return {(form[:start], form[start + len(stem) :]): 1.0}
    costs = {
        (form[:start], form[end:]): distance(stem, form[start:end])
        for start in range(max(1, len(form) - len(stem) + _LENGTH_SLACK))
        for end in range(start + max(1, len(stem) - _LENGTH_SLACK), len(form) + 1)[
            : 2 * _LENGTH_SLACK + 1
        ]
    } or {("", ""): 0}
    min_cost = min(costs.values())
    return {
        split: exp(STEM_CHANGE_COST * (min_cost - cost))
        for split, cost in costs.items()
        if cost <= min_cost + 1
    }
