"""The features of a token's analysis that do not depend on its context."""

import re
from collections.abc import Sequence
from math import log2

from segmorph.core.phrases import LexiconView, WordAnalysis
from segmorph.core.system import Word
from segmorph.czech.lexicon.cells import CASES
from segmorph.czech.phrases.patterns import Forms, Pattern
from segmorph.czech.word_shapes import FOREIGN_SPELLING

RESPELLED = "accented"  # the feature of an analysis that restores accents

USUAL_PLURALS = frozenset(f"plurality:True:{level}" for level in range(4))  # as in tenisky
_NUMBER_PROBES = frozenset({"N", "INS", "SG"}), frozenset({"N", "ESS", "PL"})
_NOMINATIVE = frozenset({"N", "NOM", "SG"})

Features = tuple[str, ...]


def describe_stored(
    lexicon: LexiconView, text: str, row: WordAnalysis, stored: Sequence[WordAnalysis], kind: str
) -> Features:
    """Return the features of `row`, which is one of the `stored` analyses of `text`."""
    lemma, hints, cell, probability = row
    word, words = Word(lemma, hints), lexicon.words
    total = _bucket(sum(other[3] for other in stored if other[:2] == row[:2]))
    variant = next(iter(lexicon.get_forms(word, cell)), text) or ""
    features = [
        f"stored:{kind}:{total}:{text.islower()}",
        f"stored-lemma:{total}",
        f"stored-cell:{_bucket(probability)}",
        f"stored-variant:{variant.lower() != text.lower()}",
        f"stored-number:{kind}:{'PL' in cell}:{lexicon.get_forms(word, _NOMINATIVE) == [None]}",
    ]
    if lemma.islower() and lexicon.get_hints(Word(lemma), "N")[:1] not in ([], [hints]):
        features.append("later-homograph")  # not the entry that the lemma alone would select
    if not words or "N" not in cell:
        return tuple(features)
    get_frequency = words.get_log_frequency
    rivals = [other[0] for other in stored if other[1:3] == (hints, cell)]
    if len(rivals) > 1 and max(rivals, key=get_frequency) != lemma:
        features.append("rarer-lemma")
    singular, plural, nominative = (
        next(filter(None, lexicon.get_forms(word, probe)), "?")
        for probe in (*_NUMBER_PROBES, cell - {*CASES} | {"NOM"})
    )
    plurality = max(-4, min(round(2 * (get_frequency(plural) - get_frequency(singular))), 3))
    features.append(f"plurality:{'PL' in cell}:{plurality}")
    if nominative.lower() == text.lower():
        return *features, f"stored-nominative:{kind}"
    # The word list compares the nominative with the text: Pavla is no form of Pavlo.
    gain = max(-4, min(round(2 * (get_frequency(nominative) - get_frequency(text))), 2))
    return *features, f"stored-gain:{gain}", f"stored-gain:{gain}:{lemma.islower()}"


def describe_guess(
    lexicon: LexiconView,
    text: str,
    lemma: str,
    pattern: Pattern,
    forms: Forms,
    kind: str,
    category: str,
) -> Features:
    """Return the features of a guessed lemma: its spelling, and its forms in the word list."""
    name, is_lowercase, has_lemma = pattern.name, text.islower(), lexicon.has_lemma
    if kind[-1] != "?":
        return f"stored:{kind}:{category}", f"stored:{name}"
    features = [
        f"guess:{name}:{is_lowercase}",
        f"guess:{kind}:{category}:{is_lowercase}",
        f"guess:{category}:{is_lowercase}",
        f"length:{name}:{min(len(lemma), 8)}",
        f"foreign:{name}:{bool(FOREIGN_SPELLING.search(lemma))}:{lemma.isascii()}",
        f"homograph:{kind}:{has_lemma(lemma)}:{has_lemma(lemma.capitalize())}",
        *(f"suffix:{name}:{lemma[-length:]}" for length in (1, 2, 3, 4) if length < len(lemma)),
        *(f"name-suffix:{name}:{lemma[-length:]}" for length in (2, 3) if not is_lowercase),
    ]
    probes = {case: variants[0] for case, variants in zip(CASES, forms, strict=True)}
    if pattern.kind == "possessive":
        owner = re.sub("(ův|in)$", "", lemma)
        owners = (owner, owner + "a", f"{owner[:-1]}e{owner[-1]}")
        is_known = any(has_lemma(fold(owner)) for owner in owners for fold in (str, str.title))
        features.append(f"owner:{name}:{is_known}")
        stem = owner + ("ov" if lemma.endswith("ův") else "in")
        probes = {end: stem + end for end in ("o", "ou", "ých", "em", "y")} | {"owner": owner}
    elif pattern.pos == "ADJ":
        endings = ("ého", "ých", "ý", "ou") if lemma[-1] == "ý" else ("ího", "ích", "ími", "e")
        probes = {ending: lemma[:-1] + ending for ending in endings}
    elif pattern.agreement.number == "PL":
        probes["lemma"] = lemma
    if not (words := lexicon.words):
        return tuple(features)
    frequency = words.get_log_frequency(text.lower())
    group = name if pattern.pos == "ADJ" else f"{kind}:{max(pattern.agreement.gender)}"
    seen, listed_count, level = {text.lower()}, 0, min(int(frequency), 3)
    for label, probe in probes.items():
        if probe in seen or label == "VOC":
            continue
        seen.add(probe)
        probe_frequency = words.get_log_frequency(probe)
        listed_count += probe_frequency > 0
        difference = max(-2, min(round(probe_frequency - frequency), 2)) if frequency else "alone"
        evidence = difference if probe_frequency else f"absent{level}"
        features += [f"listed:{group}:{label}:{evidence}", f"listed:{label}:{evidence}"]
        features.append(f"listed:{name}:{label}:{probe_frequency > 0}:{frequency > 0}")
    return *features, f"coverage:{listed_count}:{len(seen) - 1 - listed_count}:{level}"


def _bucket(probability: float) -> int:
    return min(int(-log2(max(probability, 1e-9))), 8)
