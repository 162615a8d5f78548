"""An invented agglutinative language with vowel harmony, a prefix and a stem change."""

import random
from itertools import product

from segmorph.core.examples import Example, Segment, Segmentation

# A and I harmonise with the stem's vowels.
NUMBERS = {"SG": "", "PL": "zAn"}
POSSESSORS = {"": "", "PSS1S": "mI", "PSS2S": "shI"}
CASES = {"NOM": "", "GEN": "vIl", "DAT": "gA", "ABL": "rdAs"}
DEFINITENESS = {"INDF": "", "DEF": "ho"}
CELLS = [
    frozenset(["N", *filter(None, tags)])
    for tags in product(NUMBERS, POSSESSORS, CASES, DEFINITENESS)
]


def lemmas(count, seed):
    rng = random.Random(seed)
    distinct = {}
    while len(distinct) < count:
        vowels = rng.choice(["aou", "eiy"])
        syllables = [
            rng.choice("bdfklnprst") + rng.choice(vowels) for _ in range(rng.randint(2, 3))
        ]
        distinct["".join(syllables) + rng.choice(["", "", "k", "n", "t"])] = None
    return list(distinct)


def example(lemma, cell):
    harmony = str.maketrans("AI", "au" if lemma[1] in "aou" else "ei")
    suffixes = tuple(
        Segment(text.translate(harmony), frozenset([tag]))
        for slot in (NUMBERS, POSSESSORS, CASES)
        for tag, text in slot.items()
        if text and tag in cell
    )
    prefixes = (Segment("ho", frozenset(["DEF"])),) if "DEF" in cell else ()
    stem = lemma[:-1] + "x" if lemma.endswith("k") and suffixes else lemma
    form = "".join(
        [*(segment.text for segment in prefixes), stem, *(segment.text for segment in suffixes)]
    )
    return Example(lemma, form, cell, Segmentation(prefixes, suffixes))
