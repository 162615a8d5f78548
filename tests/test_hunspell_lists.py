"""A Hunspell dictionary as a word list has the words that `hunspell` accepts."""

import itertools
import random
import shutil
import subprocess
import unicodedata

import pytest

from segmorph.core.errors import DataError
from segmorph.corpus import hunspell
from segmorph.corpus.wordlists import load_word_list

needs_hunspell = pytest.mark.skipif(not shutil.which("hunspell"), reason="needs hunspell")

# The lines of the .aff file, the entries, and the expected words.
CASES = {
    "suffix licenses prefix": (
        "PFX P Y 1|PFX P 0 nej .|SFX C Y 1|SFX C ý ější/P ý",
        "nový/C",
        "nový novější nejnovější",
    ),
    "prefix licenses suffix": (
        "PFX P Y 1|PFX P 0 un/S .|SFX S Y 1|SFX S 0 able .",
        "drink/P",
        "drink undrink undrinkable",
    ),
    "circumfix": (
        "CIRCUMFIX X|PFX P Y 1|PFX P 0 ge/X .|SFX S Y 1|SFX S en t/PX en",
        "machen/S",
        "machen gemacht",
    ),
    "output conversion": (
        "ICONV 1|ICONV ij ĳ|OCONV 1|OCONV ĳ ij|SFX A Y 1|SFX A 0 en .",
        "wĳk/A",
        "wijk wijken",
    ),
    "input conversion": (
        "ICONV 1|ICONV oe œ|SFX A Y 1|SFX A 0 s .",
        "œuf/A",
        "œuf œufs oeuf oeufs",
    ),
    "forbidden form": ("FORBIDDENWORD !|SFX A Y 1|SFX A 0 ed .", "go/A goed/!", "go"),
    "forbidden stem with affixes": (
        "FORBIDDENWORD !|SFX A Y 2|SFX A 0 er .|SFX A 0 ers .|SFX S Y 1|SFX S 0 s .",
        "cook/A cooker/!S",
        "cook",
    ),
    "suffix needs affix": (
        "NEEDAFFIX N|SFX A Y 1|SFX A 0 ov/BN .|SFX B Y 1|SFX B 0 at .",
        "kup/AN",
        "kupovat",
    ),
    "prefix needs affix": (
        "NEEDAFFIX N|PFX P Y 1|PFX P 0 ge/N .|SFX S Y 1|SFX S 0 t .",
        "sag/PSN",
        "sagt gesagt",
    ),
    "suffix without cross product": (
        "PFX P Y 1|PFX P 0 un .|SFX C N 1|SFX C 0 s .",
        "do/PC",
        "do dos undo",
    ),
    "prefix without cross product": (
        "PFX P N 1|PFX P 0 re .|SFX C Y 1|SFX C 0 s .",
        "try/PC",
        "try trys retry",
    ),
    "only in compound": (
        "ONLYINCOMPOUND O|SFX A Y 2|SFX A 0 s/O .|SFX A 0 en .",
        "arbeit/A schul/OA",
        "arbeit arbeiten",
    ),
    "two prefixes": (
        "COMPLEXPREFIXES|PFX A Y 1|PFX A 0 ta/B .|PFX B Y 1|PFX B 0 ni t",
        "soma/A",
        "soma tasoma nitasoma",
    ),
}


def write_dictionary(directory, affix_lines, entries):
    (directory / "x.aff").write_text("\n".join(["SET UTF-8", *affix_lines, ""]), "utf-8")
    (directory / "x.dic").write_text("\n".join([str(len(entries)), *entries, ""]), "utf-8")
    return directory / "x.dic"


def select_accepted(path, words):
    command = ["hunspell", "-i", "UTF-8", "-G", "-d", path.with_suffix("")]
    result = subprocess.run(
        command, input="\n".join(words).encode(), capture_output=True, check=True
    )
    return set(result.stdout.decode().split())


@pytest.mark.parametrize("name", CASES)
def test_dictionary_is_expanded(tmp_path, name):
    affixes, entries, expected = CASES[name]
    path = write_dictionary(tmp_path, affixes.split("|"), entries.split())
    assert set(load_word_list(path).log_frequencies) == set(expected.split())


@needs_hunspell
@pytest.mark.parametrize("seed", range(40))
def test_random_dictionary_agrees_with_hunspell(tmp_path, seed):
    rng = random.Random(seed)

    def draw_flags(rate):
        flags = "".join(flag for flag in "ABCPQ" if rng.random() < rate)
        flags += "".join(flag for flag in "NOX" if rng.random() < 0.15)
        return flags and f"/{flags}"

    lines = ["NEEDAFFIX N", "ONLYINCOMPOUND O", "CIRCUMFIX X"]
    lines += ["COMPLEXPREFIXES"] * (seed % 4 == 0)
    for flag, add in zip("ABCPQ", ["ka", "l", "mo", "ar", "s"], strict=True):
        kind = "SFX" if flag in "ABC" else "PFX"
        strip, condition = rng.choice([("0", "."), ("0", "."), ("0", "[^a]"), ("a", "a")])
        lines.append(f"{kind} {flag} {rng.choice('YYYN')} 1")
        lines.append(f"{kind} {flag} {strip} {add}{draw_flags(0.3)} {condition}")
    stems = ["ada", "bet", "aft", "gua", "hij"]
    path = write_dictionary(tmp_path, lines, [stem + draw_flags(0.5) for stem in stems])
    prefixes, suffixes = ["", "ar", "r", "s"], ["", "ka", "k", "l", "mo"]
    cores = {core for stem in stems for core in (stem, stem[1:], stem[:-1], stem[1:-1])}
    parts = itertools.product(prefixes, prefixes, cores, suffixes, suffixes)
    words = set(load_word_list(path).log_frequencies)
    assert words == select_accepted(path, {*map("".join, parts), *words})


def test_decomposed_dictionary_is_normalized(tmp_path):
    rules = ["SFX A Y 1", unicodedata.normalize("NFD", "SFX A 0 ům .")]
    path = write_dictionary(tmp_path, rules, [unicodedata.normalize("NFD", "sál/A")])
    assert set(load_word_list(path).log_frequencies) == {"sál", "sálům"}


@pytest.mark.parametrize(
    "text",
    ["SFX A Y 2|SFX A 0 s .", "SFX A Y 1|SFX A 0", "SFX A Y", "REP", "ICONV 1|ICONV a", "SET x"],
)
def test_truncated_affix_file_is_refused(tmp_path, text):
    with pytest.raises(DataError, match=r"x\.aff.*again"):
        _ = load_word_list(write_dictionary(tmp_path, text.split("|"), ["cat/A"])).log_frequencies


def test_wrong_encoding_gets_applicable_advice(tmp_path):
    path = write_dictionary(tmp_path, [], [])
    for name in ("x.dic", "x.txt"):
        (tmp_path / name).write_text("1\nžluť\n", "iso8859-2")
    with pytest.raises(DataError, match=r"x\.txt is not UTF-8 text; save it as UTF-8$"):
        _ = load_word_list(tmp_path / "x.txt").log_frequencies
    with pytest.raises(DataError, match="SET ISO8859-2"):
        _ = load_word_list(path).log_frequencies
    (tmp_path / "x.aff").write_text("SET ISO8859-2\n")
    assert set(load_word_list(path).log_frequencies) == {"žluť"}


def test_too_many_forms_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(hunspell, "MAX_FORM_COUNT", 3)
    path = write_dictionary(tmp_path, ["SFX A Y 1", "SFX A 0 s ."], ["cat/A", "dog/A"])
    with pytest.raises(DataError, match="more than 3 forms"):
        _ = load_word_list(path).log_frequencies


def test_one_line_list_is_counted(tmp_path):
    (tmp_path / "x.txt").write_text("cat dog " * 50_000 + "ox " * 500)
    assert load_word_list(tmp_path / "x.txt").log_frequencies == {"cat": 3, "dog": 3, "ox": 1}
