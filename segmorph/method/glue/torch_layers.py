"""The transducer's layers in torch, for training and for GPUs."""

from collections.abc import Mapping
from typing import Any, Self

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from segmorph.core.devices import load_weights, use_seed
from segmorph.method.glue.actions import ROLE_COUNT
from segmorph.method.glue.encoding import Encoding
from segmorph.method.glue.network import HiddenSizes


class TorchLayers(nn.ModuleDict):
    library: Any = torch
    steps_per_check = 4  # each check synchronizes with the GPU

    def __init__(self, encoding: Encoding, hidden_sizes: HiddenSizes, device: torch.device) -> None:
        letters, tags, actions = encoding.sizes
        super().__init__(
            {
                "letters": nn.Embedding(letters, hidden_sizes.letter),
                "roles": nn.Embedding(2 * ROLE_COUNT, hidden_sizes.letter),  # one per letter case
                "tags": nn.Linear(
                    tags, hidden_sizes.letter + hidden_sizes.input + hidden_sizes.decoder
                ),
                "rightward": nn.LSTM(hidden_sizes.letter, hidden_sizes.encoder, batch_first=True),
                "leftward": nn.LSTM(hidden_sizes.letter, hidden_sizes.encoder, batch_first=True),
                "attended": nn.Linear(
                    2 * hidden_sizes.encoder, hidden_sizes.input + hidden_sizes.decoder
                ),
                "actions": nn.Embedding(actions, hidden_sizes.input),
                "decoder": nn.LSTM(hidden_sizes.input, hidden_sizes.decoder, batch_first=True),
                "mix": nn.Linear(hidden_sizes.decoder, hidden_sizes.decoder),
                "output": nn.Linear(hidden_sizes.decoder, actions),
            }
        )
        for name in "letters", "roles", "actions", "tags":
            nn.init.normal_(self.get_parameter(f"{name}.weight"), std=0.3)
        self.hidden_sizes, self.device = hidden_sizes, device
        self.dropout, self.rng = 0.0, torch.Generator(device)  # for training
        self.to(device).eval()

    @classmethod
    def from_weights(
        cls,
        encoding: Encoding,
        hidden_sizes: HiddenSizes,
        weights: Mapping[str, Any],
        device: torch.device,
    ) -> Self:
        with use_seed(0):  # initialization must not advance the caller's RNG
            layers = cls(encoding, hidden_sizes, device)
        load_weights(layers, "", weights)
        return layers.requires_grad_(False)

    def list_hidden_matrices(self) -> list[nn.Parameter]:
        """Return the hidden layers' weight matrices: no embeddings and no biases."""
        inner = "rightward", "leftward", "attended", "decoder", "mix"
        return [
            parameter
            for name in inner
            for parameter in self[name].parameters()
            if parameter.ndim == 2
        ]

    def apply_dropout(self, values: Tensor) -> Tensor:
        """Apply dropout with one mask per sequence, which is far cheaper to sample."""
        if not self.training:
            return values
        mask = values.new_empty(len(values), 1, values.shape[2], dtype=torch.float)
        mask.bernoulli_(1 - self.dropout, generator=self.rng).div_(1 - self.dropout)
        return values * mask.to(values.dtype)

    def log_softmax(self, values: Tensor) -> Tensor:
        return values.log_softmax(dim=-1)

    def find_top_k(self, values: Tensor, count: int) -> tuple[Tensor, Tensor]:
        scores, indices = values.topk(count)
        return scores, indices

    def find_active_rows(self, ended: Tensor) -> Tensor:
        """Return all rows: counting the active ones would synchronize with the device."""
        return torch.arange(len(ended), device=ended.device)

    def take_rows(self, values: Tensor, indices: Tensor) -> Tensor:
        return values.index_select(0, indices)

    def from_numpy(self, values: NDArray[Any]) -> Tensor:
        return torch.from_numpy(values).to(self.device)

    def to_numpy(self, values: Tensor) -> NDArray[Any]:
        return values.cpu().numpy()
