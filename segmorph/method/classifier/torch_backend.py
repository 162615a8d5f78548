"""The classifier's operations in torch, for training and for GPUs."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor


class TorchBackend:
    library: Any = torch
    batch_size = 8192

    def __init__(self, device: torch.device, dropout: float = 0.0, seed: int = 0) -> None:
        self.device, self.dropout = device, dropout
        self.generator = torch.Generator(device).manual_seed(seed)

    def put(self, values: NDArray[Any]) -> Tensor:
        return torch.from_numpy(np.require(values, requirements=["C", "W"])).to(self.device)

    def fetch(self, values: Tensor) -> NDArray[Any]:
        return values.detach().cpu().numpy()

    def sum_rows(self, table: Tensor, indices: Tensor) -> Tensor:
        """Row 0 of the table is padding, and must be zero."""
        return torch.nn.functional.embedding_bag(indices, table, mode="sum", padding_idx=0)

    def add_to_columns(self, matrix: Tensor, columns: Tensor, values: Tensor) -> Tensor:
        return matrix.scatter_add_(1, columns, values)

    def drop_out(self, values: Tensor) -> Tensor:
        if not self.dropout:
            return values
        noise = torch.rand(values.shape, generator=self.generator, device=self.device)
        return values * ((noise > self.dropout) / (1 - self.dropout))
