import pytest

from segmorph.core.language import normalize_language_code
from segmorph.corpus.wordfreq_lists import has_wordfreq, load_wordfreq_list


@pytest.mark.parametrize(
    ("code", "expected"),
    [("sh", "hbs"), ("sh_RS", "hbs"), ("tl", "tgl"), ("tgl-PH", "tgl"), ("iw", "heb")],
)
def test_code_maps_to_iso_639_3(code, expected):
    assert normalize_language_code(code) == expected


@pytest.mark.parametrize("code", ["sr", "hr", "bs", "sh", "cnr", "no", "nb", "tl", "fil", "cmn"])
def test_documented_language_has_a_word_list(code):
    assert has_wordfreq(normalize_language_code(code))


def test_related_language_gets_no_word_list():
    assert not any(map(has_wordfreq, ["gsw", "afr", "nno"]))


def test_serbian_list_matches_both_scripts():
    word_list = load_wordfreq_list(normalize_language_code("sr"))
    assert word_list.get_log_frequency("кућа") == word_list.get_log_frequency("kuća") > 0
