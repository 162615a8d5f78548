"""Pausing the garbage collector is safe with threads."""

import gc

from segmorph.core.collector import pause_gc


def test_concurrent_pause_does_not_leave_gc_disabled(monkeypatch):
    def enable_gc_concurrently():
        gc.enable()
        return False

    with monkeypatch.context() as patch:
        patch.setattr(gc, "isenabled", enable_gc_concurrently)
        with pause_gc():
            pass
    assert gc.isenabled()
