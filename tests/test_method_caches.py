"""The segment system's caches create no reference cycles."""

import gc
import weakref
from pathlib import Path

import pytest

import segmorph
from segmorph.core.caching import cached_method
from segmorph.core.system import Query, Word
from segmorph.core.tags import parse_tags

MODELS = Path(__file__).parent / "models"


@pytest.fixture(autouse=True)
def disable_gc():
    gc.disable()
    yield
    gc.enable()


class Multiplier:
    def __init__(self, factor):
        self.factor, self.call_count = factor, 0

    @cached_method(max_size=1)
    def multiply(self, value):
        self.call_count += 1
        return self.factor * value


def test_cached_method_is_per_instance_and_bounded():
    double, triple = Multiplier(2), Multiplier(3)
    assert [double.multiply(5), triple.multiply(5), double.multiply(5)] == [10, 15, 10]
    assert double.call_count == 1
    assert [double.multiply(6), double.multiply(5), double.call_count] == [12, 10, 3]
    reference = weakref.ref(double)
    del double
    assert reference() is None


def list_method_objects():
    return [
        instance
        for instance in gc.get_objects()
        if str(type(instance).__module__).startswith("segmorph.method.")
        and not isinstance(instance, tuple)
    ]


@pytest.mark.parametrize("source", ["ces", MODELS / "3-segment-words.segmorph"])
def test_deleting_a_model_frees_its_system_without_gc(source):
    existing = {id(instance): instance for instance in list_method_objects()}
    model = segmorph.load(source)
    cells = [*map(parse_tags, model.paradigm("lingebra", "N"))]
    words = [Word("blogerka"), Word("tarok", known=((cells[1], "taroka"),))]
    model.system.predict_tables(words, cells)
    model.system.rank([Query(words[1], cells[0] - {"SG"})], 2)
    reference = weakref.ref(model.system)
    del model
    assert reference() is None
    # Module-level caches are keyed by an Alphabet.
    leaked = {type(obj).__name__ for obj in list_method_objects() if id(obj) not in existing}
    assert leaked <= {"Alphabet"}
