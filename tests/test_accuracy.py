"""The default system's accuracy on real held-out data, for one language of each kind.

The fits are small, to be quick. Each floor is a little under the worst of three seeds.
"""

import pytest

import segmorph
from segmorph.core.examples import get_lemma_bucket
from segmorph.corpus import read_corpus
from segmorph.evaluation import evaluate


def split_czech_nouns(data):
    return [read_corpus(data / f"ces-nouns/{part}.txt").examples for part in ("train", "dev")]


def split_french(data):
    """Bucket 0 is the benchmark's test."""
    rows = read_corpus(data / "morphynet/fra/fra.inflectional.v1.tsv").examples
    buckets = {lemma: get_lemma_bucket(lemma) for lemma in {row.lemma for row in rows}}
    return [
        [row for row in rows if buckets[row.lemma] in split_buckets]
        for split_buckets in ((2, 3, 4), (1,))
    ]


def make_sigmorphon_split(code):
    names = f"{code}_small.train", f"{code}.dev"
    return lambda data: [read_corpus(data / "sigmorphon2022" / name).examples for name in names]


@pytest.mark.parametrize(
    ("split", "effort", "floor"),
    [
        pytest.param(split_czech_nouns, 0.5, 90.0, id="fusional, full tables"),
        pytest.param(split_french, 0.5, 98.2, id="given segments"),
        pytest.param(make_sigmorphon_split("tur"), 0.5, 72.5, id="agglutinative, sparse"),
        pytest.param(make_sigmorphon_split("ara"), 0.5, 54.5, id="templatic, sparse"),
    ],
)
def test_forms_of_held_out_data(data, split, effort, floor):
    train, dev = split(data)
    model = segmorph.fit(train, settings={"effort": effort})
    assert evaluate(dev, model=model).form_accuracy >= floor
