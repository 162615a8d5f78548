"""Inflection through a proxy lemma, for a known form whose stem no class derives.

Given the genitive Ševce, Švec inflects like the proxy Ševc, except in cells without an affix.
"""

from collections.abc import Sequence

from segmorph.core.alignment import nfc
from segmorph.core.system import Query, Word
from segmorph.method.classes.stage import ClassAnswer, ClassStage

_MAX_ENDING_LENGTH = 4
_CANDIDATE_COUNT = 8
_MIN_PROBABILITY = 0.01


def predict_by_proxy(
    queries: Sequence[Query], classes: ClassStage, top: int
) -> list[ClassAnswer | None]:
    """Return the answers for each word's proxy, or None for a word without a proxy."""
    proxies = {word: _find_proxy(word, classes) for word in {query.word for query in queries}}
    proxy_queries = [Query(proxies[word] or word, cell) for word, cell in queries]
    return [
        _restore_lemma(answer, proxy_query.word.lemma, query.word.lemma)
        if answer and proxy_query != query
        else None
        for query, proxy_query, answer in zip(
            queries, proxy_queries, classes.predict(proxy_queries, top), strict=True
        )
    ]


def _find_proxy(word: Word, classes: ClassStage) -> Word | None:
    """Return the synthetic word under which the first known form is most probable."""
    known = tuple((cell, form) for cell, form in word.known if form and form != word.lemma)
    if not known:
        return None
    cell, form = known[0]
    stems = [form[:-length] for length in range(1, min(_MAX_ENDING_LENGTH + 1, len(form) - 1))]
    spellings = dict.fromkeys(nfc(stem + end) for stem in stems for end in (word.lemma[-1], ""))
    lemmas = [lemma for lemma in spellings if _has_compatible_ending(lemma, word.lemma, classes)]
    answers = classes.predict(
        [Query(Word(lemma, word.hints), cell) for lemma in lemmas], _CANDIDATE_COUNT
    )
    probabilities = {
        lemma: sum(
            candidate.probability for candidate in answer.candidates if candidate.form == form
        )
        for lemma, answer in zip(lemmas, answers, strict=True)
        if answer
    }
    best = max(probabilities, key=probabilities.__getitem__, default=None)
    return (
        Word(best, word.hints, known) if best and probabilities[best] > _MIN_PROBABILITY else None
    )


def _has_compatible_ending(proxy: str, lemma: str, classes: ClassStage) -> bool:
    """A final vowel is a citation ending and must match; a consonant belongs to the stem."""
    vowels = classes.alphabet.vowels
    return proxy[-1] == lemma[-1] or not (proxy[-1] in vowels or lemma[-1] in vowels)


def _restore_lemma(answer: ClassAnswer, proxy: str, lemma: str) -> ClassAnswer:
    candidates = [
        candidate._replace(form=lemma) if candidate.form == proxy else candidate
        for candidate in answer.candidates
    ]
    return answer._replace(candidates=candidates)
