"""Times the request pipeline, beside pymorphy3 in the same process.

python experiments/request_speed.py [SECTION...]
"""

import argparse
import gc
import random
import time
from collections.abc import Callable, Iterator, Sequence

from common import print_table
from workloads import invent_nouns, sample_full_names

import segmorph
from segmorph.czech.starter import read_starter_entries

WORD_COUNT = 4000
Rows = Iterator[Sequence[object]]


def measure_microseconds(call: Callable[[str], object], words: Sequence[str]) -> float:
    """Return the mean time of `call` on each of `words`."""
    start = time.perf_counter()
    for word in words:
        call(word)
    return 1e6 * (time.perf_counter() - start) / len(words)


def time_known_words() -> Rows:
    import pymorphy3
    import wordfreq

    ces, peer = segmorph.load("ces"), pymorphy3.MorphAnalyzer()
    parses = (peer.parse(word)[0] for word in wordfreq.top_n_list("ru", 20_000))
    russian = [
        *{parse.normal_form: 0 for parse in parses if parse.is_known and "NOUN" in parse.tag}
    ]
    entries = read_starter_entries(["nouns-masculine", "nouns-feminine", "nouns-neuter"])
    czech = random.Random(0).sample(sorted({entry.lemma for entry in entries}), 2 * WORD_COUNT)
    ces.warm_up()  # the peer is warm too, from finding its nouns
    peer_time = measure_microseconds(
        lambda word: peer.parse(word)[0].inflect({"gent", "plur"}), russian[:WORD_COUNT]
    )
    yield "One call for each known noun", "Microseconds", "Times pymorphy3's speed"
    yield "pymorphy3 parse and inflect", peer_time, 1.0
    for tags, words in ("N;GEN;PL", czech[:WORD_COUNT]), ("GEN", czech[WORD_COUNT:]):
        elapsed = measure_microseconds(lambda word, tags=tags: ces.inflect(word, tags), words)
        yield f"inflect, {tags}", elapsed, peer_time / elapsed


def time_full_names() -> Rows:
    ces, names = segmorph.load("ces"), sample_full_names(200_000)
    yield "Full names", "Microseconds each"
    for label, batch in ("first 100,000", names[:100_000]), ("next 100,000", names[100_000:]):
        start = time.perf_counter()
        ces.inflect_many((name, "VOC") for name in batch)
        yield f"inflect_many, {label}", 1e6 * (time.perf_counter() - start) / len(batch)
    yield (
        "using(hints=) and inflect",
        measure_microseconds(
            lambda name: ces.using(hints={name: "F"}).inflect(name, "VOC"), ["Saša Smith"] * 1000
        ),
    )


def time_slowest_calls() -> Rows:
    nouns, names = invent_nouns("ces", 300), sample_full_names(300)
    ces = segmorph.load("ces")
    start = time.perf_counter()
    ces.warm_up()
    gc.freeze()  # as the manual advises; a full collection of the heap takes longer than any call
    yield "Call", "Slowest, ms"
    yield "warm_up", 1000 * (time.perf_counter() - start)
    verbs = [noun.lower()[:5] + suffix for noun in nouns[:30] for suffix in ("ovat", "it", "nout")]
    phrases = [f"nový {noun} z Brna" for noun in nouns[:100]]
    calls = {
        "inflect, new nouns": (lambda word: ces.inflect(word, "GEN"), nouns),
        "inflect, full names": (lambda name: ces.inflect(name, "SALUTATION"), names),
        "inflect, phrases": (lambda phrase: ces.inflect(phrase, "LOC;PL"), phrases),
        "paradigm, new verbs": (ces.paradigm, verbs),
        "analyze, new forms": (lambda word: ces.analyze(word + "mi"), nouns),
        "lemmatize_phrase": (lambda word: ces.lemmatize_phrase(f"novým {word}em"), nouns),
        "format": (lambda word: ces.format(f"{{0}} {{0:NOM {word}}}", 5), nouns),
    }
    for label, (call, words) in calls.items():
        yield label, max(measure_microseconds(call, [word]) for word in words) / 1000


SECTIONS = {"known": time_known_words, "names": time_full_names, "slowest": time_slowest_calls}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"some of {', '.join(SECTIONS)}")
    for section in parser.parse_args().sections or SECTIONS:
        headings, *rows = SECTIONS[section]()
        print_table([*map(str, headings)], rows)
