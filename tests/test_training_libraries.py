"""Fitting does not touch an unused GPU, and reports a missing library before it trains."""

import builtins

import pytest
import torch

import segmorph
from segmorph import SegmorphError
from segmorph.core.devices import use_seed

ROWS = [("cat", "cats", "N;PL"), ("dog", "dogs", "N;PL")]


def test_seeding_does_not_initialize_the_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "is_initialized", lambda: False)
    monkeypatch.setattr(
        torch.cuda, "get_rng_state", lambda *_: pytest.fail("the GPU was initialized")
    )
    with use_seed(3):
        first = torch.rand(1)
    with use_seed(3):
        assert torch.rand(1) == first


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        (OSError("Library not loaded: @rpath/libomp.dylib"), "brew install libomp"),
        (ModuleNotFoundError(name="torch"), "pip install ."),
    ],
)
def test_missing_library_is_reported_before_training(monkeypatch, error, advice):
    real_import = builtins.__import__

    def import_or_fail(name, *others):
        if name == "segmorph.method.fitting":
            raise error
        return real_import(name, *others)

    monkeypatch.setattr(builtins, "__import__", import_or_fail)
    with pytest.raises(SegmorphError, match=advice):
        segmorph.fit(ROWS)
