"""The state of a training run, kept in a file of arrays so that the run can resume."""

from dataclasses import dataclass, field
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import torch
from numpy.lib.npyio import NpzFile

from segmorph.baselines.neural.network import Network
from segmorph.core.devices import export_weights, load_weights
from segmorph.core.errors import DataError
from segmorph.core.files import write_atomically
from segmorph.core.progress import log
from segmorph.core.system import StateDict

_ADAM_STATE = ("step", "exp_avg", "exp_avg_sq")


@dataclass
class TrainingState:
    network: Network
    optimizer: torch.optim.Optimizer
    fingerprint: str  # of the data, the seed and the settings
    step: int = 0
    best_accuracy: float = -1.0
    best_weights: StateDict = field(default_factory=dict)

    def update_best(self, accuracy: float) -> None:
        if accuracy >= self.best_accuracy:
            weights = export_weights(self.network, "best/")
            self.best_weights = {name: array.copy() for name, array in weights.items()}
            self.best_accuracy = accuracy

    def restore_best(self) -> None:
        load_weights(self.network, "best/", self.best_weights)

    def save(self, path: Path) -> None:
        state_dict = {
            "fingerprint": self.fingerprint,
            "step": self.step,
            "best_accuracy": self.best_accuracy,
            **self.best_weights,
            **export_weights(self.network, "weights/"),
        }
        for index, state in self.optimizer.state_dict()["state"].items():
            state_dict |= {f"{name}/{index}": state[name].cpu().numpy() for name in _ADAM_STATE}
        with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
            np.savez(file, allow_pickle=False, **state_dict)

    def resume(self, path: Path) -> None:
        """Load the state in `path` if its fingerprint matches. Other files raise `DataError`."""
        try:
            with path.open("rb") as file:
                state_dict = dict(NpzFile(file, allow_pickle=False))
        except FileNotFoundError:
            return
        except (BadZipFile, ValueError, IsADirectoryError):
            state_dict = {}
        if "fingerprint" not in state_dict:
            raise DataError(f"{path} is not a checkpoint; remove it, or choose another path")
        if str(state_dict["fingerprint"]) != self.fingerprint:
            log.warning("%s is a checkpoint of other data or settings; starting anew", path)
            return
        self.step, self.best_accuracy = int(state_dict["step"]), float(state_dict["best_accuracy"])
        self.best_weights = {
            name: state_dict[name] for name in state_dict if name.startswith("best/")
        }
        load_weights(self.network, "weights/", state_dict)
        state = {
            index: {name: torch.tensor(state_dict[f"{name}/{index}"]) for name in _ADAM_STATE}
            for index, _ in enumerate(self.network.parameters())
        }
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": state})
        log.info("resuming from step %d", self.step)
