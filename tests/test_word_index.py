"""String hashes, the hash table, and the cached index of wordfreq's lists."""

import pickle

import numpy as np
import pytest

from segmorph.core.hashing import HashTable, get_hash_powers, hash_word, hash_words
from segmorph.core.wordlist import WordList
from segmorph.corpus import wordfreq_lists


def test_scalar_and_array_hashes_agree():
    texts = ["", "a", "kočka", "", "a\nb", "пример", "𐌰𐌱", "x" * 300]
    assert hash_words(texts).tolist() == [*map(hash_word, texts)]
    assert hash_words([]).shape == (0,)


def test_hash_of_concatenation_is_computed_from_its_parts():
    stems, endings = ["bot", "", "žen"], ["ami", "", "ě"]
    hashes = hash_words(stems)[:, None] * get_hash_powers([3, 0, 1]) + hash_words(endings)
    assert hashes.tolist() == [[hash_word(stem + end) for end in endings] for stem in stems]


@pytest.mark.parametrize("size", [0, 1, 2, 1023, 70_000])
def test_hash_table_finds_exactly_its_keys(size):
    hashes = np.random.default_rng(0).integers(0, 2**64, (2, size + 1), np.uint64)
    expected = np.zeros(hashes.shape, int)
    expected[0, :size] = np.arange(size) % 4095 + 1
    table = HashTable(HashTable.build_entries(hashes[0, :size], expected[0, :size]))
    assert (table.get_values(hashes) == expected).all()
    assert [*map(table.get_value, hashes[:, -500:].ravel().tolist())] == [*expected[:, -500:].flat]


def test_all_look_ups_agree():
    words = WordList(lambda: {"kočka": 2.5, "Uzla": 1.0, "strasse": 1.25})
    forms = ["KOČKA", "Uzla", "uzla", "Straße", "a\nb", ""]
    expected = [2.5, 1, 0, 1.25, 0, 0]
    assert [*map(words.get_log_frequency, forms)] == expected
    assert words.get_log_frequencies([*forms, "koc\u030cka"]).tolist() == [*expected, 2.5]
    (stems, _) = words.hash_parts(["Koč", "Stra"])
    (endings, powers) = words.hash_parts(["ka", "ße"])
    assert words.get_log_frequencies_by_hash(stems * powers + endings).tolist() == [2.5, 1.25]


def test_accented_words_are_found_by_unaccented_spelling():
    words = WordList.from_counts({"byt": 5, "být": 90, "byť": 7, "žena": 1})
    assert words.list_accented("Byt") == ["být", "byť"]
    assert words.list_accented("zena") == ["žena"]
    assert words.list_accented("pes") == WordList.from_counts({}).list_accented("pes") == []


@pytest.fixture
def open_list(monkeypatch, tmp_path):
    monkeypatch.setenv("SEGMORPH_HOME", str(tmp_path / "home"))
    return lambda: wordfreq_lists.load_wordfreq_list.__wrapped__("isl")


def test_cached_index_is_used_without_reading_wordfreq(open_list, monkeypatch):
    expected = open_list().get_log_frequency("hestur")
    assert pickle.loads(pickle.dumps(open_list())).get_log_frequency("hestur") == expected > 1
    monkeypatch.setattr(wordfreq_lists, "_read_list", lambda _: pytest.fail("wordfreq was read"))
    assert open_list().get_log_frequency("hestur") == expected


@pytest.mark.parametrize("size", [0, 20, 1000])
def test_truncated_cache_is_rebuilt(open_list, tmp_path, size):
    expected = open_list().get_log_frequency("hestur")
    [path] = tmp_path.rglob("*.frequencies.npy")
    path.write_bytes((content := path.read_bytes())[:size])
    assert open_list().get_log_frequency("hestur") == expected
    assert path.read_bytes() == content


def test_unwritable_home_builds_index_in_memory(open_list, tmp_path):
    (tmp_path / "home").write_text("a file, so that no directory can be created")
    assert open_list().get_log_frequency("hestur") > 1
