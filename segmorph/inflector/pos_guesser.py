"""Guessing a lemma's part of speech from its ending."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

_MAX_ENDING_LENGTH = 5


def _iterate_endings(lemma: str) -> Iterator[str]:
    """Yield the endings by increasing length, each marked with the lemma's capitalization."""
    yield ""
    mark = "+" if lemma[:1].isupper() else "-"
    for length in range(min(len(lemma), _MAX_ENDING_LENGTH) + 1):
        yield lemma[len(lemma) - length :].lower() + mark


def learn_pos_endings(words: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Rank the parts of speech for each ending whose ranking differs from its shorter ending's."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    parents: dict[str, str] = {}
    for lemma, pos in words:
        previous = ""
        for ending in _iterate_endings(lemma):
            counts[ending][pos] += 1
            parents[ending], previous = previous, ending
    ranked = {"": [pos for pos, _ in counts[""].most_common()]}
    for ending, votes in counts.items():
        # The shorter ending's first choice gets one extra vote.
        parent_ranking = ranked[parents[ending]]
        ranked[ending] = sorted(
            parent_ranking, key=lambda pos: -votes[pos] - (pos == parent_ranking[0])
        )
    return {key: order for key, order in ranked.items() if not key or order != ranked[parents[key]]}


def rank_pos(endings: dict[str, list[str]], lemma: str) -> list[str]:
    """Return the ranking of the longest ending of `lemma` that has one."""
    return [endings[ending] for ending in _iterate_endings(lemma) if ending in endings][-1]
