"""The catalogue, and downloads from a server that the tests start."""

import hashlib
import os
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import segmorph
from segmorph.cli import main
from segmorph.core.errors import SourceError
from segmorph.corpus import Corpus, as_corpus, language_corpus, locate_file
from segmorph.corpus.public import catalogue, downloads
from segmorph.corpus.public.languages import get_default_sources
from segmorph.czech import Czech
from segmorph.inflector.storage.store import get_stored_path

FILES = {
    "one.tsv": b"ox\toxen\tN|PL\tox|en\n",
    "two.tsv": b"cat\tcats\tN|PL\tcat|s\nbroken\ndog\tdogs\tN|PL\tdog|s\n",
    "ces.tsv": "vážka\tvážek\tN|GEN;PL;FEM\tvážka|\n".encode(),
}
STARTER_ROWS = as_corpus([("liška", "lišek", "N;FEM;GEN;PL")]).examples


@pytest.fixture
def use_local_catalogue(tmp_path, monkeypatch):
    """Replace the catalogue by one of FILES at a local port, and allow downloads."""

    def use_local_catalogue(port):
        def format_row(language, name):
            blob = hashlib.sha1(b"blob %d\0" % len(FILES[name]) + FILES[name]).hexdigest()
            return f"{language}\t{name}\t{blob}\ttrain"

        lines = [
            f"url\thttp://127.0.0.1:{port}/",
            "collection\tclosed\tclosed\tCC BY-NC 4.0\tnobody",
            format_row("xxx", "one.tsv"),
            "collection\tmorphynet\tmorphynet\tCC0\tnobody",
            *(
                format_row("xxx", "one.tsv"),
                format_row("xxx", "two.tsv"),
                format_row("ces", "ces.tsv"),
            ),
        ]
        (tmp_path / "sources.tsv").write_text("\n".join(lines))
        monkeypatch.setattr(catalogue, "get_bundled_path", lambda name: tmp_path / name)
        catalogue.catalogue.cache_clear()
        monkeypatch.setenv("SEGMORPH_HOME", str(tmp_path / "home"))
        monkeypatch.setattr(downloads, "RETRY_DELAY_SECONDS", 0)
        monkeypatch.setattr(Czech, "load_starter_rows", lambda _: STARTER_ROWS)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("SEGMORPH_OFFLINE")
        monkeypatch.delenv("SEGMORPH_DATA", raising=False)

    yield use_local_catalogue
    catalogue.catalogue.cache_clear()


@pytest.fixture
def server(use_local_catalogue):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            name = self.path[1:]
            server.served.append(name)
            if server.faults and server.faults.pop():
                return self.send_error(503)
            self.send_response(200 if name in server.files else 404)
            self.send_header("Content-Length", str(len(FILES[name])))
            self.end_headers()
            self.wfile.write(server.files.get(name, b""))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.served, server.faults = dict(FILES), [], []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        use_local_catalogue(server.server_port)
        yield server
        server.shutdown()


def test_download_is_cached_and_malformed_rows_are_counted(server):
    for _ in range(2):
        corpus = language_corpus("xxx")
        assert [row.form for row in corpus.examples] == ["oxen", "cats", "dogs"]
        assert corpus.sources == (("morphynet-xxx", "CC0", 3, {"malformed row": 1}),)
    assert server.served == ["one.tsv", "two.tsv"]


def test_non_commercial_data_is_used_by_name(server, caplog):
    assert language_corpus("xxx", ["closed"]).sources[0].name == "closed-xxx"
    assert "non-commercial" in caplog.text


@pytest.mark.parametrize("served", [FILES["one.tsv"][:5], FILES["one.tsv"].upper(), None])
def test_truncated_altered_or_missing_download_leaves_no_file(server, tmp_path, served):
    server.files = {"one.tsv": served} if served else {}
    with pytest.raises(SourceError, match=r"one\.tsv"):
        locate_file("morphynet/one.tsv")
    assert not [path for path in (tmp_path / "home").rglob("*") if path.is_file()]


def test_corrupt_cached_file_is_downloaded_again(server):
    locate_file("morphynet/one.tsv").write_bytes(b"ox")
    assert locate_file("morphynet/one.tsv").read_bytes() == FILES["one.tsv"]


def test_concurrent_downloads_all_get_the_whole_file(server):
    with ThreadPoolExecutor(4) as pool:
        contents = pool.map(lambda _: locate_file("morphynet/two.tsv").read_bytes(), range(4))
        assert set(contents) == {FILES["two.tsv"]}


def test_data_directory_takes_precedence_and_offline_forbids_downloads(
    server, tmp_path, monkeypatch
):
    supplied_path = tmp_path / "data" / "morphynet" / "one.tsv"
    supplied_path.parent.mkdir(parents=True)
    supplied_path.touch()
    monkeypatch.setenv("SEGMORPH_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("SEGMORPH_OFFLINE", "1")
    assert locate_file("morphynet/one.tsv") == supplied_path
    with pytest.raises(SourceError, match="SEGMORPH_OFFLINE"):
        locate_file("morphynet/two.tsv")
    assert server.served == []


def test_czech_merges_its_sources_after_the_starter(server):
    corpus = language_corpus("ces")
    assert [source.name for source in corpus.sources] == ["starter", "morphynet-ces"]
    assert corpus.examples[-1].form == "vážek"


def test_czech_skips_a_source_that_times_out_unless_it_was_named(
    use_local_catalogue, monkeypatch, caplog
):
    monkeypatch.setattr(downloads, "READ_TIMEOUT_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as unresponsive_socket:
        use_local_catalogue(unresponsive_socket.getsockname()[1])
        assert [source.name for source in language_corpus("ces").sources] == ["starter"]
        assert "Going on without morphynet-ces" in caplog.text
        start = time.monotonic()
        with pytest.raises(SourceError, match="timed out"):
            language_corpus("ces", ["morphynet"])
        assert time.monotonic() - start < 5


@pytest.mark.parametrize(
    ("code", "files"),
    [
        ("deu", ["deu.inflectional.v1.tsv", "deu", "de_gsd-ud-train.conllu"]),
        (
            "spa",
            [
                "spa.inflectional.v1.part1.tsv",
                "spa.inflectional.v1.part2.tsv",
                "spa",
                "es_gsd-ud-train.conllu",
            ],
        ),
        ("ita", ["ita.inflectional.v1.tsv", "ita"]),
        ("tur", ["tur"]),
        ("pol", ["pol"]),
        ("kor", ["kor_large.train"]),
        ("ket", ["ket_small.train"]),
        ("ces", ["ces.dev", "ces.train", "ces.test", "ces.inflectional.v1.tsv"]),
    ],
)
def test_default_sources(code, files):
    read = [file for source in get_default_sources(code) for file in source.files if file.trains]
    assert [file.path.rpartition("/")[2] for file in read] == files


def test_every_language_has_a_default_but_one_with_no_free_data():
    assert len(catalogue.find_sources("morphynet")) == 13
    without_default = {
        source.language
        for source in catalogue.catalogue()
        if not get_default_sources(source.language)
    }
    assert without_default == {"slk"}
    with pytest.raises(SourceError, match=r"non-commercial.*--source unimorph"):
        language_corpus("sk")


def test_unknown_names_get_advice():
    with pytest.raises(SourceError, match="data list"):
        language_corpus("czech")
    with pytest.raises(SourceError, match="try morphynet-fra, unimorph-fra, sigmorphon2023-fra"):
        language_corpus("fra", ["starter"])


def test_the_hashes_match_the_published_files(data):
    files = [file for source in catalogue.catalogue() for file in source.files]
    for file in files:
        if (data / file.path).is_file():
            assert downloads.compute_blob_hash(data / file.path) == file.blob_hash, file.path


@pytest.mark.parametrize("faults", [1, 2])
def test_download_is_retried(server, faults):
    server.faults = [True] * faults
    assert locate_file("morphynet/one.tsv").read_bytes() == FILES["one.tsv"]


def test_a_missing_file_is_requested_once(server):
    server.files = {}
    with pytest.raises(SourceError, match="404"):
        locate_file("morphynet/one.tsv")
    assert server.served == ["one.tsv"]


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
@pytest.mark.parametrize("umask", [0o022, 0o007])
def test_a_download_gets_its_mode_from_the_umask(server, capfd, umask):
    previous_umask = os.umask(umask)
    try:
        assert locate_file("morphynet/one.tsv").stat().st_mode & 0o777 == 0o666 & ~umask
    finally:
        os.umask(previous_umask)
    assert "known_hash" not in capfd.readouterr().err


def test_tls_error_is_reported(server, tmp_path):
    catalogue_path = tmp_path / "sources.tsv"
    catalogue_path.write_text(catalogue_path.read_text().replace("http:", "https:"))
    with pytest.raises(SourceError, match="SSL"):
        locate_file("morphynet/one.tsv")


@pytest.mark.parametrize("options", [[], ["--model", "own"]])
def test_failed_download_keeps_the_previous_model(server, tmp_path, monkeypatch, capsys, options):
    monkeypatch.chdir(tmp_path)
    rows = as_corpus([("ox", "oxen", "N;PL")]).examples
    monkeypatch.setattr(Czech, "load_starter_rows", lambda _: rows)
    path = tmp_path / "own" if options else get_stored_path("ces")
    segmorph.fit(Corpus.from_examples(rows, {}, "morphynet-ces", "CC0"), system="copy").save(path)
    before, server.files = path.read_bytes(), {}
    with pytest.raises(SystemExit, match="1"):
        main(["fit", "--lang", "ces", "--system", "copy", *options])
    assert "was fitted with morphynet-ces" in capsys.readouterr().err
    assert path.read_bytes() == before
