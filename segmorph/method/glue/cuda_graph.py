"""A training step captured as a CUDA graph, so its hundreds of kernels launch at once."""

from collections.abc import Callable

import torch

from segmorph.method.glue.batches import Shape

_SHAPE_MULTIPLE = 6  # shapes are rounded up to this, since each needs a graph


class CudaGraphStep:
    def __init__(self, step: Callable[[torch.Tensor, Shape], None], rng: torch.Generator) -> None:
        self._step, self._rng = step, rng
        self._graphs: dict[Shape, tuple[torch.cuda.CUDAGraph, torch.Tensor]] = {}

    def __call__(self, rows: torch.Tensor, shape: Shape) -> None:
        """Must be called on a stream other than the default one."""
        size = -(-max(shape) // _SHAPE_MULTIPLE) * _SHAPE_MULTIPLE
        shape = size, size
        if shape in self._graphs:
            graph, recorded_rows = self._graphs[shape]
            recorded_rows.copy_(rows)
            graph.replay()
            return
        # Run the step once eagerly, to allocate what can't be allocated during capture.
        self._step(rows := rows.clone(), shape)
        graph = torch.cuda.CUDAGraph()
        graph.register_generator_state(self._rng)
        graph.capture_begin()
        try:
            self._step(rows, shape)
        finally:
            graph.capture_end()
        self._graphs[shape] = graph, rows
