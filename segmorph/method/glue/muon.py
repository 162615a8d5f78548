"""The Muon optimizer (Jordan et al. 2024): momentum with orthogonalized updates.

`torch.optim.Muon` always computes in bfloat16, which a CPU without it does very slowly.
"""

from collections import Counter
from collections.abc import Sequence

import torch

_MOMENTUM = 0.9
_NEWTON_SCHULZ_STEPS = 4
_COEFFICIENTS = (3.4445, -4.775, 2.0315)  # pushes every singular value towards 1


class Muon:
    def __init__(self, matrices: Sequence[torch.nn.Parameter], decay: float) -> None:
        self._decay = decay
        # Matrices of one shape are made orthogonal together.
        self._groups = [
            (
                [matrix for matrix in matrices if matrix.shape == shape],
                matrices[0].new_zeros(count, *shape),
            )
            for shape, count in Counter(matrix.shape for matrix in matrices).items()
        ]

    @torch.no_grad()
    def step(self, learning_rate: torch.Tensor) -> None:
        """Update the matrices; the step size is about AdamW's at the same learning rate."""
        decay_factor = 1 - learning_rate * self._decay
        for matrices, momenta in self._groups:
            gradients = torch.stack([matrix.grad for matrix in matrices if matrix.grad is not None])
            nesterov = gradients.lerp(momenta.lerp_(gradients, 1 - _MOMENTUM), _MOMENTUM)
            rows, columns = momenta.shape[1:]
            updates = _orthogonalize(nesterov.mT).mT if rows > columns else _orthogonalize(nesterov)
            for matrix, update in zip(matrices, updates, strict=True):
                matrix.mul_(decay_factor).addcmul_(
                    update, learning_rate, value=-0.2 * max(rows, columns) ** 0.5
                )


def _orthogonalize(wide: torch.Tensor) -> torch.Tensor:
    linear, cubic, quintic = _COEFFICIENTS
    wide = wide / (torch.linalg.matrix_norm(wide, keepdim=True) + 1e-7)
    for _ in range(_NEWTON_SCHULZ_STEPS):
        gram = wide @ wide.mT
        higher = torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic)
        wide = torch.baddbmm(wide, higher, wide, beta=linear)
    return wide
