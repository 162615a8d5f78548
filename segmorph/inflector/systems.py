"""The inflection systems, by name. Each is imported when first asked for."""

from importlib import import_module

from segmorph.core.errors import DataError, require_libraries
from segmorph.core.system import System

SYSTEMS = {
    "segment": "method.pipeline.SegmentSystem",
    "retrograde": "baselines.retrograde.Retrograde",
    "lstm": "baselines.neural.lstm.Lstm",
    "transformer": "baselines.neural.transformer.Transformer",
    "affix": "baselines.affix.Affix",
    "copy": "baselines.copy.Copy",
}


def system_class(name: str) -> type[System]:
    if name not in SYSTEMS:
        raise DataError(f"there is no system {name!r}; choose from {', '.join(SYSTEMS)}")
    module, _, attribute = SYSTEMS[name].rpartition(".")
    with require_libraries():
        system_type: type[System] = getattr(import_module(f"segmorph.{module}"), attribute)
    return system_type
