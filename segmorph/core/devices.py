"""Torch utilities: device selection, seeding, and conversion of weights to and from arrays."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch

from segmorph.core.errors import DataError


def choose_device(name: str) -> torch.device:
    if name not in ("auto", "cpu", "cuda"):
        raise DataError(f"there is no device {name!r}; choose from auto, cpu, cuda")
    if name == "cuda" and not torch.cuda.is_available():
        raise DataError("the device cuda was asked for, but PyTorch finds no GPU; use cpu or auto")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


@contextmanager
def use_seed(seed: int, threads: int | None = None) -> Iterator[None]:
    """Seed torch within a block, then restore the caller's RNG state and thread count."""
    previous_threads = torch.get_num_threads()
    # Skip uninitialized GPUs: with an old driver, accessing them fails.
    gpus = range(torch.cuda.device_count() if torch.cuda.is_initialized() else 0)  # type: ignore[no-untyped-call]
    with torch.random.fork_rng(devices=gpus):
        torch.default_generator.manual_seed(seed)
        if gpus:
            torch.cuda.manual_seed_all(seed)
        torch.set_num_threads(threads or previous_threads)
        try:
            yield
        finally:
            torch.set_num_threads(previous_threads)


def use_half_precision(device: torch.device) -> torch.autocast:
    """Autocast to bfloat16 on a CPU with native support; emulation would be slower."""
    native = any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))
    return torch.autocast("cpu", torch.bfloat16, enabled=native and device.type == "cpu")


def export_weights(network: torch.nn.Module, prefix: str) -> dict[str, Any]:
    return {prefix + name: value.cpu().numpy() for name, value in network.state_dict().items()}


def load_weights(network: torch.nn.Module, prefix: str, state: Mapping[str, Any]) -> None:
    names = network.state_dict()
    network.load_state_dict({name: torch.tensor(state[prefix + name]) for name in names})
