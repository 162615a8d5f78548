"""Input past a limit is refused before it is read in full."""

import gzip
import lzma
import tracemalloc
import zipfile
from pathlib import Path

import pytest

from segmorph import DataError
from segmorph.corpus import read_corpus


def write_zip(path, content):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("words.tsv", content)


pytestmark = pytest.mark.usefixtures("working_directory")


@pytest.mark.parametrize(
    "write",
    [
        Path.write_bytes,
        lambda path, content: path.write_bytes(gzip.compress(content, 1)),
        lambda path, content: path.write_bytes(lzma.compress(content, preset=0)),
        write_zip,
    ],
    ids=["plain", "gzip", "xz", "zip"],
)
def test_oversized_line_is_refused_in_bounded_memory(write):
    size = 20_000_000
    write(Path("huge"), b"a" * size)
    tracemalloc.start()
    try:
        with pytest.raises(DataError, match="line 1: a line may have"):
            read_corpus("huge")
        assert tracemalloc.get_traced_memory()[1] < size / 10
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lemma" + ",x" * 16_384, "may have 16384 columns"),
        ("a" + "\tb" * 20_000, "may have 16384 columns"),
        ('{"lemma": ' + "[" * 5000, "nested 100 levels"),
        ('{"lemma": "a", "x": ' + '{"y":' * 100 + "1" + "}" * 101, "nested 100 levels"),
        ("a\tas\tN;PL\tx|" + "s" * 500, "segments may have 400 characters"),
        ("lemma,PL\na,a" + "\u0301\u0323" * 40_000, "a form may have 200 characters"),
    ],
    ids=range(6),
)
def test_limit_is_named(text, message):
    Path("input").write_text(text, "utf-8")
    with pytest.raises(DataError, match=message):
        read_corpus("input")
