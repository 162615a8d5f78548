"""Fitting a system on a public split once, and keeping the model beside the results."""

import argparse
import time
from typing import NamedTuple

from common import RESULTS, Result, load_or_measure, read

import segmorph
from segmorph.inflector.systems import SYSTEMS, system_class


class Split(NamedTuple):
    name: str
    train: str
    dev: str
    preset: str  # of the networks

    @property
    def label(self) -> str:
        return self.name if self.preset == "default" else f"{self.name}-{self.preset}"


def add_options(parser: argparse.ArgumentParser, systems: list[str]) -> None:
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=systems)
    parser.add_argument("--preset", choices=["default", "paper"], default="default")


def measure_fit(system: str, split: Split) -> Result:
    """The budget and CPU seconds of the fit. An interrupted fit resumes, and counts the rest."""
    name = f"models/{split.label}-{system}"
    path = RESULTS / f"{name}.segmorph"

    def fit() -> Result:
        train, dev = read(split.train), read(split.dev)
        settings = {"preset": split.preset} if "preset" in system_class(system).settings else {}
        start = time.process_time()
        checkpoint = path.with_suffix(".checkpoint")
        model = segmorph.fit(
            train, dev=dev, system=system, settings=settings, checkpoint=checkpoint
        )
        seconds = time.process_time() - start
        model.save(path)
        return {"budget": model.summary.budget, "seconds": seconds, "model": path.name}

    return load_or_measure(name, fit)


def load_model(system: str, split: Split) -> segmorph.Inflector:
    return segmorph.load(RESULTS / "models" / measure_fit(system, split)["model"])
