"""The statistics of Shcherbakov and Vylomova's paper on the order of segments, and tests of it."""

from segmorph.composability.study import Study, study

__all__ = ["Study", "study"]
