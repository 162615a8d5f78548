"""Adverbs that treebanks and users ask for as impersonal verbs."""

import pytest

import segmorph


@pytest.mark.parametrize(
    ("lemma", "tags", "expected"),
    [
        ("lze", "V;PRS;3;SG", "lze"),
        ("lze", "VERB Mood=Ind|Number=Sing|Person=3|Polarity=Neg|Tense=Pres", "nelze"),
        ("možno", "VERB Mood=Ind|Number=Sing|Person=3|Tense=Pres", "možno"),
    ],
)
def test_predicative_adverb_is_not_conjugated(lemma, tags, expected):
    assert segmorph.load("ces").inflect(lemma, tags) == expected
