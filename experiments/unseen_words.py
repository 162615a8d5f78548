"""Form accuracy of the default system on lemmas, and on tagsets, that training never saw.

python experiments/unseen_words.py [NAME...]
"""

import sys
import time
from collections.abc import Callable
from functools import partial

from common import Result, load_or_measure, print_table, read, split_by_lemma

import segmorph
from segmorph.core.examples import Example
from segmorph.evaluation import evaluate

Split = tuple[list[Example], list[Example]]


def by_lemma(*names: str) -> Split:
    return split_by_lemma(read(*names))


def unseen_tagsets(language: str) -> Split:
    train = read(f"sigmorphon2022/{language}_large.train")
    seen = {example.tags for example in train}
    return train, [
        example for example in read(f"sigmorphon2022/{language}.gold") if example.tags not in seen
    ]


SPLITS: dict[str, Callable[[], Split]] = {
    "ces-nouns": lambda: (read("ces-nouns/train.txt"), read("ces-nouns/test.txt")),
    "morphynet-fra": partial(by_lemma, "morphynet/fra/fra.inflectional.v1.tsv"),
    "morphynet-mon": partial(by_lemma, "morphynet/mon/mon.inflectional.v1.tsv"),
    "unimorph-ces": partial(
        by_lemma, *(f"sigmorphon2021/ces.{part}" for part in ("train", "dev", "test"))
    ),
    "tur-unseen-tagsets": partial(unseen_tagsets, "tur"),
}


def measure(name: str) -> Result:
    def fit_and_score() -> Result:
        train, test = SPLITS[name]()
        started = time.process_time()
        model = segmorph.fit(train)
        seconds = time.process_time() - started
        return {**evaluate(test, model=model).to_json(), "fit_seconds": seconds}

    return load_or_measure(f"unseen-{name}", fit_and_score)


if __name__ == "__main__":
    results = {name: measure(name) for name in sys.argv[1:] or SPLITS}
    print_table(
        ["Data", "Forms", "Form accuracy", "Fit, CPU seconds"],
        [
            [name, result["forms"], result["form_accuracy"], round(result["fit_seconds"])]
            for name, result in results.items()
        ],
    )
