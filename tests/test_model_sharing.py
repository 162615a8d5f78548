"""Format 3 is read in place, and large models are mapped from snapshots."""

import mmap
import shutil
from pathlib import Path

import numpy as np
import pytest

import segmorph
from segmorph.core.tags import parse_tags
from segmorph.inflector.storage import model as model_module
from segmorph.inflector.storage import snapshots
from segmorph.inflector.storage.modelfile import Archive, Section, pack

KEPT = Path(__file__).parent / "models"


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("SEGMORPH_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(model_module, "MIN_SNAPSHOT_BYTES", 0)
    return tmp_path / "home"


def save_model(path, plural="geese"):
    rows = [("cat", "cats", "N;PL"), ("box", "boxes", "N;PL"), ("goose", plural, "N;PL")]
    segmorph.fit(rows, system="affix").save(path)
    return path


def is_mapped(inflector):
    return isinstance(inflector._model.lexicon.state["slots"].obj, mmap.mmap)


def test_arrays_are_aligned_read_only_views():
    arrays = {"a": np.eye(3)[:, :2].copy("F"), "ž": np.zeros((0, 2), "u1"), "c": np.array(1.5)}
    content = pack({"system": arrays | {"text": b"abc"}})
    section, start = Section(Archive(content, "x"), "system"), np.frombuffer(content, "u1")
    for name, array in arrays.items():
        np.testing.assert_array_equal(section[name], array, strict=True)
        assert not section[name].flags.writeable
    assert (section["a"].ctypes.data - start.ctypes.data) % 64 == 0
    assert section["text"] == b"abc"


def test_bundled_model_is_mapped_without_a_snapshot(home):
    assert is_mapped(segmorph.load("ces"))
    assert not home.exists()


def test_mapped_model_survives_overwriting_in_place(home, tmp_path):
    loaded = segmorph.load(path := save_model(tmp_path / "m"))
    path.write_bytes(b"")
    shutil.rmtree(home)
    assert is_mapped(loaded)
    assert loaded.analyze("geese")[0].lemma == "goose"


def test_damaged_snapshot_is_replaced(home, tmp_path):
    segmorph.load(path := save_model(tmp_path / "m"))
    [snapshot] = home.rglob("*.snapshot")
    snapshot.write_bytes(path.read_bytes()[:-1])
    assert segmorph.load(path).inflect("goose", "N;PL") == "geese"
    assert snapshot.read_bytes() == path.read_bytes()


def test_snapshot_count_is_bounded(home, tmp_path):
    for index in range(snapshots.MAX_SNAPSHOT_COUNT + 2):
        segmorph.load(save_model(tmp_path / "m", "geese" + "x" * index))
    assert len([*home.rglob("*.snapshot")]) == snapshots.MAX_SNAPSHOT_COUNT


def test_unwritable_home_holds_the_model_in_memory(home, tmp_path):
    home.write_text("a file, so that no directory can be created")
    loaded = segmorph.load(save_model(tmp_path / "m"))
    assert not is_mapped(loaded)
    assert loaded.inflect("goose", "N;PL") == "geese"


def test_old_format_is_compiled_once(home, monkeypatch):
    lemmas = segmorph.load(KEPT / "1-affix.segmorph").list_lemmas()
    monkeypatch.setattr("segmorph.inflector.storage.migration.migrate", pytest.fail)
    assert segmorph.load(KEPT / "1-affix.segmorph").list_lemmas() == lemmas != []


def test_cell_look_up_agrees_with_the_whole_table():
    lexicon = segmorph.load("ces")._model.lexicon
    for lemma in "pán", "stát", "kalhoty", "být":
        for header, entry in zip(
            lexicon.get_tables(lemma), lexicon.get_entries(lemma), strict=True
        ):
            assert lexicon.get_forms(lemma, header.table_id, parse_tags("N;ERG")) == []
            for cell, forms in entry.forms.items():
                assert [
                    form for form, _ in lexicon.get_forms(lemma, header.table_id, cell)
                ] == forms
