"""The training loop of both networks."""

from collections.abc import Callable, Sequence
from itertools import islice
from math import ceil
from pathlib import Path

import torch
from torch.nn.functional import cross_entropy

from segmorph.baselines.neural.batches import Batch, Batches
from segmorph.baselines.neural.checkpoint import TrainingState
from segmorph.baselines.neural.config import TrainingConfig
from segmorph.baselines.neural.network import Network
from segmorph.baselines.neural.vocabulary import PAD, pad_sequences
from segmorph.core.progress import log, track

_CHECKS = 10  # in a run, or more in a long one
_MAX_CHECK_INTERVAL = 1000
_FIRST_HALVING, _HALVING_STEPS = 50_000, 10_000


class Trainer:
    """Trains a network, and keeps the run in `checkpoint` from one check to the next."""

    def __init__(
        self,
        network: Network,
        config: TrainingConfig,
        seed: int,
        checkpoint: Path | None,
        fingerprint: str,
    ):
        self.config = config
        self.seed = seed
        self.checkpoint = checkpoint
        optimizer = torch.optim.AdamW(
            network.parameters(),
            betas=(0.9, config.beta2),
            weight_decay=config.weight_decay,
            fused=True,
        )
        self.state = TrainingState(network, optimizer, fingerprint)
        if checkpoint:
            self.state.resume(checkpoint)

    def train(
        self,
        batches: Batches,
        steps: range,
        learning_rate: float,
        accuracy: Callable[[], float] | None = None,
    ) -> None:
        """Run the remaining `steps`, and end with the weights that had the best `accuracy`."""
        run, config = self.state, self.config
        interval = min(ceil(len(steps) / _CHECKS), _MAX_CHECK_INTERVAL)
        batch_iterator = batches.iterate_from(run.step * config.accumulation)
        for step in track(range(run.step, steps.stop), "Training"):
            completed = step - steps.start
            if completed % interval == 0:
                torch.manual_seed(hash((self.seed, step)))  # a resumed run draws the same dropout
                run.network.train()
            for group in run.optimizer.param_groups:
                group["lr"] = learning_rate * _get_learning_rate_scale(
                    config, completed + 1, len(steps)
                )
            _update_weights(run, list(islice(batch_iterator, config.accumulation)), config)
            run.step = step + 1
            if run.step == steps.stop or (completed + 1) % interval == 0:
                self._validate(accuracy, steps.stop)

    def finish(self) -> None:
        if self.checkpoint:
            self.checkpoint.unlink(missing_ok=True)

    def _validate(self, accuracy: Callable[[], float] | None, last_step: int) -> None:
        run = self.state
        if accuracy:
            score = accuracy()
            log.info("step %d of %d: %.2f%% on dev", run.step, last_step, score)
            run.update_best(score)
            if run.step == last_step:
                run.restore_best()
        if self.checkpoint:
            run.save(self.checkpoint)


def _get_learning_rate_scale(config: TrainingConfig, step: int, steps: int) -> float:
    """The share of the peak learning rate at a step, counted from 1."""
    warm_up = ceil(config.warm_up * steps)
    if step <= warm_up:
        return step / warm_up
    if config.decay == "halving":
        return 0.5 ** max(0, (step - _FIRST_HALVING) // _HALVING_STEPS + 1)
    if config.decay == "linear":
        return (steps - step + 1) / (steps - warm_up)
    return float((warm_up / step) ** 0.5) if config.decay == "noam" else 1.0


def _update_weights(run: TrainingState, batches: Sequence[Batch], config: TrainingConfig) -> None:
    network = run.network
    letter_count = sum(len(target) - 1 for batch in batches for target in batch.targets)
    run.optimizer.zero_grad()
    for batch in batches:
        target = pad_sequences(batch.targets, network.device)  # (batch, time)
        state = network.encode(pad_sequences(batch.sources, network.device))
        logits, _ = network.decode(state, target[:, :-1])
        loss = cross_entropy(
            logits.flatten(0, 1),
            target[:, 1:].flatten(),
            ignore_index=PAD,
            reduction="sum",
            label_smoothing=config.label_smoothing,
        )
        torch.autograd.backward(loss / letter_count)
    if config.largest_gradient:
        torch.nn.utils.clip_grad_norm_(network.parameters(), config.largest_gradient, foreach=True)
    run.optimizer.step()
