"""Transducer training, with concurrent runs on threads or CUDA streams."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np
import torch

from segmorph.core.devices import choose_device, export_weights, use_half_precision, use_seed
from segmorph.core.progress import track
from segmorph.method.glue.batches import Batches, Shape
from segmorph.method.glue.config import TrainingConfig
from segmorph.method.glue.cuda_graph import CudaGraphStep
from segmorph.method.glue.encoding import Encoding, TrainingExample, Vocabulary
from segmorph.method.glue.muon import Muon
from segmorph.method.glue.network import Network
from segmorph.method.glue.torch_layers import TorchLayers
from segmorph.method.glue.transducer import Transducer

# Tuned on SIGMORPHON 2022 dev.
LEARNING_RATE, WEIGHT_DECAY, DROPOUT = 2e-2, 0.2, 0.1
WARMUP_SHARE = 0.15  # of the steps
_STEPS_PER_ROUND = 20  # between progress updates and interrupt checks

TrainingRun = Iterator[None]  # each `next` takes one training step


class Trainer:
    """Trains one transducer. It has its own RNG, so concurrent runs are deterministic."""

    def __init__(
        self, vocabulary: Vocabulary, config: TrainingConfig, device: str, seed: int = 0
    ) -> None:
        self._encoding, self._config = Encoding(vocabulary), config
        with use_seed(seed):
            self._layers = TorchLayers(self._encoding, config.hidden_sizes, choose_device(device))
        self._layers.rng.manual_seed(seed)
        self._layers.dropout = DROPOUT
        self._network = Network(self._layers, self._encoding.sizes[2])

    def export_transducer(self) -> Transducer:
        """Return a transducer with the current weights, in the model file's precision."""
        weights = export_weights(self._layers, "")
        halved = {name: array.astype(np.float16) for name, array in weights.items()}
        return Transducer(
            self._encoding, self._layers.hidden_sizes, halved, self._layers.device.type
        )

    def run(
        self, examples: Sequence[TrainingExample], steps: int, learning_rate_scale: float = 1.0
    ) -> TrainingRun:
        """Train `steps` steps; the learning rate warms up, then decays linearly to 0."""
        layers, config, device = self._layers.train(), self._config, self._layers.device
        batches = Batches(examples, self._encoding, config.batch_size, layers.rng)
        parameters, matrices = list(layers.parameters()), layers.list_hidden_matrices()
        learning_rate = torch.zeros((), device=device)
        muon = Muon(matrices, WEIGHT_DECAY)
        adam = torch.optim.AdamW(
            [parameter for parameter in parameters if parameter not in set(matrices)],
            learning_rate,
            betas=(0.9, 0.98),
            weight_decay=WEIGHT_DECAY,
            fused=True,
            capturable=device.type == "cuda",
        )

        def train_step(rows: torch.Tensor, shape: Shape) -> None:
            batch, targets = batches.sample_batch(rows, shape)
            with use_half_precision(device):
                encoded = self._network.encode(batch)
                loss = -self._network.compute_log_likelihoods(
                    encoded, batch.lengths, targets
                ).mean()
            gradients = torch.autograd.grad(loss, parameters)
            for parameter, gradient in zip(parameters, gradients, strict=True):
                parameter.grad = gradient.contiguous()
            torch.nn.utils.clip_grad_norm_(parameters, 2.0, foreach=True)
            adam.step()
            with use_half_precision(device):
                muon.step(learning_rate)

        run_step: Callable[[torch.Tensor, Shape], None] = train_step
        if device.type == "cuda":
            run_step = CudaGraphStep(train_step, layers.rng)
        shares = np.interp(np.arange(steps), [0, WARMUP_SHARE * steps, steps], [0.04, 1, 0])
        for share, (rows, shape) in zip(shares.tolist(), batches, strict=False):
            learning_rate.fill_(share * learning_rate_scale * LEARNING_RATE)
            run_step(rows, shape)
            yield


def train(runs: Sequence[TrainingRun], steps: int, device: str) -> None:
    """Run `runs` to completion: one thread each on a CPU, one stream each on a GPU."""
    rounds = track(range(0, steps, _STEPS_PER_ROUND), "Training the transducer")
    if choose_device(device).type == "cuda":
        torch.cuda.synchronize()
        streams = [torch.cuda.Stream() for _ in runs]  # type: ignore[no-untyped-call]
        for _ in (step for _ in rounds for step in range(_STEPS_PER_ROUND)):
            for run, stream in zip(runs, streams, strict=True):
                with stream:
                    next(run, None)
        torch.cuda.synchronize()
        return
    # One BLAS thread each: the matrices are small, and results are then machine-independent.
    with use_seed(0, threads=1), ThreadPoolExecutor(len(runs)) as pool:
        for _ in rounds:
            list(pool.map(lambda run: list(islice(run, _STEPS_PER_ROUND)), runs))
