"""The model file: what it keeps, and what is refused."""

import hashlib
import io
import os
import pickle
import struct
import tracemalloc
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import segmorph
from segmorph import ModelError
from segmorph.inflector.storage import modelfile

ROWS = [("cat", "cats", "N;PL"), ("box", "boxes", "N;PL"), ("goose", "geese", "N;PL")]


@pytest.fixture
def model():
    return segmorph.fit(ROWS, system="affix", lang="eng")


@pytest.fixture
def path(model, tmp_path):
    model.save(tmp_path / "words.segmorph")
    return tmp_path / "words.segmorph"


def test_a_loaded_model_is_the_one_that_was_saved(model, path):
    loaded = segmorph.load(str(path))
    assert loaded.summary == model.summary
    assert loaded.inflect_many([("goose", "N;PL"), ("fox", "N;PL")]) == ["geese", "foxes"]
    loaded.save(path.with_name("again"))
    assert path.with_name("again").read_bytes() == path.read_bytes()


def test_a_loaded_model_outlives_its_file(path):
    loaded = segmorph.load(path)
    path.write_bytes(b"")
    assert loaded.inflect("fox", "N;PL") == "foxes"


@pytest.mark.parametrize("kept", [40, 200, -65, -1])
def test_a_truncated_file_is_refused(path, kept):
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(ModelError, match="damaged"):
        segmorph.load(path)


def test_a_change_to_any_byte_is_refused(path):
    whole = path.read_bytes()
    with path.open("rb+", buffering=0) as file:  # in place, as truncating waits for the disk
        for offset, byte in enumerate(whole):
            os.pwrite(file.fileno(), bytes([byte ^ 1 << offset % 8]), offset)
            with pytest.raises(ModelError):
                segmorph.load(path)
            os.pwrite(file.fileno(), bytes([byte]), offset)


@pytest.mark.parametrize("content", [b"", b"cat\tcats\tN;PL\n", pickle.dumps(ROWS)])
def test_a_foreign_file_is_refused(path, content):
    path.write_bytes(content)
    with pytest.raises(ModelError, match="is not a segmorph model"):
        segmorph.load(path)


def test_a_foreign_zip_is_refused(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("words.tsv", "cat\tcats\tN;PL\n")
    with pytest.raises(ModelError, match="is not a segmorph model"):
        segmorph.load(path)


@pytest.mark.parametrize("name", ["absent.segmorph", "."])
def test_a_missing_file_or_a_folder_is_refused(tmp_path, name):
    with pytest.raises(ModelError, match="cannot read the model"):
        segmorph.load(tmp_path / name)


def test_a_newer_format_asks_for_an_upgrade(model, path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(modelfile, "FORMAT_VERSION", modelfile.FORMAT_VERSION + 1)
        model.save(path)
    with pytest.raises(ModelError, match="upgrade segmorph"):
        segmorph.load(path)


def test_unpacking_is_bounded(path, monkeypatch):
    monkeypatch.setattr(modelfile, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(ModelError, match="would unpack to more than"):
        segmorph.load(path)


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def reseal(path, members, method=zipfile.ZIP_DEFLATED, edit=bytes):
    """Write any members under a valid seal."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        archive.comment = bytes(64)
        for name, content in members.items():
            archive.writestr(name, content)
    body = edit(packed.getvalue()[:-64])
    path.write_bytes(body + hashlib.sha256(body).hexdigest().encode())


def use(path):
    answers = segmorph.load(path).answer(
        [segmorph.Request(lemma, "N;PL") for lemma in ("goose", "fox")], explain=True
    )
    segmorph.load(path).inflect("IBEX", "N;PL")
    segmorph.load(path).analyze_many(["geese", "foxes"])
    return [answer.form for answer in answers]


@pytest.mark.parametrize(
    "content", [None, b"", b"\xff{", b"[" * 10_000], ids=["missing", "empty", "binary", "deep"]
)
def test_a_sealed_file_with_a_missing_or_unreadable_part_is_refused(path, content):
    members = members_of(path)
    reseal(path, members)
    assert use(path) == ["geese", "foxes"]
    # These two are read only to guess a part of speech, and to analyze with a sparse model.
    unread = {"about/pos_endings.json", "analysis/segment_inventory.json"}
    for name in members.keys() - unread - {"segmorph"}:
        changed = members | {name: content}
        reseal(path, {name: part for name, part in changed.items() if part is not None})
        with pytest.raises(ModelError, match=r"words\.segmorph is damaged"):
            use(path)


@pytest.mark.parametrize("name", ["segmorph", "about/summary.json", "about/schema.json"])
@pytest.mark.parametrize("content", [b"null", b"[1]", b"{}"])
def test_a_sealed_file_that_describes_no_model_is_refused_on_loading(path, name, content):
    reseal(path, members_of(path) | {name: content})
    with pytest.raises(ModelError, match="is damaged"):
        segmorph.load(path)


def test_an_unknown_system_asks_for_an_upgrade(path):
    members = members_of(path)
    summary = members["about/summary.json"].replace(b"affix", b"oracle")
    reseal(path, members | {"about/summary.json": summary})
    with pytest.raises(ModelError, match="'oracle'; upgrade segmorph"):
        segmorph.load(path)


def test_a_pickled_array_is_never_loaded(path):
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}]))
    reseal(path, members_of(path) | {"analysis/context_starts.npy": pickled.getvalue()})
    with pytest.raises(ModelError, match="allow_pickle"):
        use(path)


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
def test_a_member_that_understates_its_size_is_not_unpacked(path, method):
    size = 10_000_000

    def understate(body):
        return body.replace(struct.pack("<I", size), struct.pack("<I", 1))

    reseal(path, {"segmorph": bytes(size)}, method, understate)
    tracemalloc.start()
    try:
        with pytest.raises(ModelError, match="is damaged"):
            segmorph.load(path)
        assert tracemalloc.get_traced_memory()[1] < size / 10
    finally:
        tracemalloc.stop()


def test_an_array_of_objects_is_never_pickled():
    with pytest.raises(ValueError, match="allow_pickle"):
        modelfile.pack({"system": {"objects": np.array([{}])}})


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_save_keeps_the_old_file(path, monkeypatch, failure):
    def fail(descriptor):
        raise failure

    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(failure)):
        segmorph.fit(ROWS, system="copy").save(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


words = st.text("abcžßאב中😀'", min_size=1, max_size=8)
cells = st.tuples(words, st.sampled_from(["N;SG", "N;PL", "V;NOM(1,SG)"]))


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.dictionaries(cells, words, min_size=1, max_size=8))
def test_any_training_form_comes_back_from_the_file(tmp_path_factory, forms):
    path = tmp_path_factory.getbasetemp() / "any.segmorph"
    rows = [(lemma, form, tags) for (lemma, tags), form in forms.items()]
    segmorph.fit(rows, system="retrograde").save(path)
    assert segmorph.load(path).inflect_many(forms) == list(forms.values())
