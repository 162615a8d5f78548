"""Selection, on held-out forms, of when the class model's predictions are final."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import hypot

from segmorph.core.system import Query, Row
from segmorph.core.tags import NO_TAGS, get_part_of_speech
from segmorph.method.classes.stage import ClassAnswer, ClassStage
from segmorph.method.rank.calibration import Calibration

# The data is dense if, on this many held-out lemmas, the classes make few errors of the kind that a
# transducer corrects. The rate is 1% on Czech nouns, and 7% on Mongolian.
MIN_HELD_OUT_LEMMAS, MAX_GLUE_ERROR_RATE = 100, 0.045
MIN_TABLE_COVERAGE = 0.9
RANKING_COST = 0.005  # the accuracy gain that makes the slower ranking stage worthwhile
MIN_CONFIDENCE, NEVER = 0.05, 1.01
_THRESHOLDS = (MIN_CONFIDENCE, 0.7, 0.9, 0.95, 0.98, 0.995, NEVER)
_MIN_ANSWERS = 50

Gold = Mapping[Query, Sequence[str]]
Answers = Sequence[ClassAnswer | None]


def is_correct(answer: ClassAnswer | None, forms: Sequence[str]) -> bool:
    return answer is not None and answer.candidates[0].form in forms


def are_classes_sufficient(answers: Answers, gold: Gold) -> bool:
    error_count = sum(map(_is_glue_error, answers, gold.values()))
    lemmas = {query.word.lemma for query in gold}
    return len(lemmas) >= MIN_HELD_OUT_LEMMAS and error_count <= MAX_GLUE_ERROR_RATE * len(gold)


def is_more_accurate(
    hits: Mapping[Query, bool], rival_hits: Mapping[Query, bool], margin: float
) -> bool:
    """Whether `hits` lead by more than `margin` standard errors, with lemmas as the units."""
    leads = Counter[str]()
    for query, hit in hits.items():
        leads[query.word.lemma] += hit - rival_hits[query]
    return leads.total() > margin * hypot(*leads.values())


def are_tables_complete(rows: Sequence[Row]) -> bool:
    """Whether nearly every word has nearly every cell of its part of speech."""
    filled = {(row.lemma, row.cell) for row in rows}
    words = Counter(pos for _, pos in {(lemma, get_part_of_speech(cell)) for lemma, cell in filled})
    cells = {cell for _, cell in filled}
    return len(filled) >= MIN_TABLE_COVERAGE * sum(
        words[get_part_of_speech(cell)] for cell in cells
    )


def _is_glue_error(answer: ClassAnswer | None, forms: Sequence[str]) -> bool:
    """Whether there is no answer, or a wrong form with the correct last two letters."""
    if answer is None:
        return True
    form = answer.candidates[0].form or ""
    return form not in forms and any(form[-2:] == gold_form[-2:] for gold_form in forms)


def choose_threshold(answers: Answers, gold: Gold, ranker_hits: Sequence[bool]) -> float:
    """Return the confidence below which the ranking stage replaces a class's answer."""
    gains = [
        (answer.confidence, hit - is_correct(answer, forms) - RANKING_COST)
        for answer, forms, hit in zip(answers, gold.values(), ranker_hits, strict=True)
        if answer
    ]
    if len(gains) < _MIN_ANSWERS:
        return NEVER  # classes fitted on so few words are overconfident
    return max(
        _THRESHOLDS, key=lambda limit: sum(gain for confidence, gain in gains if confidence < limit)
    )


def calibrate(validation_classes: ClassStage, gold: Gold, use_hints: bool) -> Calibration:
    queries = [
        Query(word if use_hints else word._replace(hints=NO_TAGS), cell) for word, cell in gold
    ]
    pairs = zip(validation_classes.predict(queries, 1), gold.values(), strict=True)
    answered = [(answer, forms) for answer, forms in pairs if answer]
    probabilities = [answer.candidates[0].probability for answer, _ in answered]
    return Calibration.fit(probabilities, [is_correct(*pair) for pair in answered])
