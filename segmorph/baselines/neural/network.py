"""What the training loop and the beam search need of a network."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import torch
from torch import Tensor, nn


class State(NamedTuple):
    """The decoder's state. Every tensor has the batch first."""

    source: list[Tensor]  # never changes while a form is written
    history: list[Tensor]  # depends on the letters written so far


class Network(nn.Module, ABC):
    @abstractmethod
    def encode(self, source: Tensor) -> State:
        """`source` is (batch, length), pad_sequences on the right."""

    @abstractmethod
    def decode(self, state: State, previous: Tensor) -> tuple[Tensor, State]:
        """Read a whole form, or one more letter: (batch, time) to logits (batch, time, outputs)."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device
