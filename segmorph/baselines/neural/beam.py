"""Beam search over a whole batch, on the network's device."""

from math import inf

import torch
from torch import Tensor

from segmorph.baselines.neural.network import Network, State
from segmorph.baselines.neural.vocabulary import END, PAD, START

_STOP_CHECK_INTERVAL = 4  # letters; each check synchronizes the host with the device


@torch.inference_mode()
def beam_search(
    network: Network, source: Tensor, *, growth: int, width: int, top: int
) -> tuple[Tensor, Tensor]:
    """The best outputs (batch, top, time) and their log-probabilities (batch, top), best first.

    An output is cut when it is `growth` letters longer than its source. A finished hypothesis
    keeps its score while the others' only fall, so going on after the best `top` have finished,
    for the sake of the rest of the batch, changes nothing.
    """
    batch, device = len(source), source.device
    encoded = network.encode(source)
    state = State(*([part.repeat_interleave(width, 0) for part in parts] for parts in encoded))
    limits = ((source != PAD).sum(1) + growth).repeat_interleave(width)  # (batch * width)
    beam_offsets = torch.arange(batch, device=device)[:, None] * width
    prefixes = torch.full((batch * width, 1), START, device=device)
    scores = torch.full((batch, width), -inf, device=device)
    scores[:, 0] = 0

    for length in range(source.shape[1] + growth):
        logits, state = network.decode(state, prefixes[:, -1:])
        log_probabilities = logits[:, 0].log_softmax(-1)  # (batch * width, outputs)
        log_probabilities[:, : END if length else END + 1] = -inf  # no marker, and no empty form
        is_finished = (prefixes[:, -1] == END) | (length >= limits)
        log_probabilities.masked_fill_(is_finished[:, None], -inf)[:, END].masked_fill_(
            is_finished, 0
        )

        outputs = log_probabilities.shape[1]
        scores, chosen = (scores.view(-1, 1) + log_probabilities).view(batch, -1).topk(width)
        parents, letters = (beam_offsets + chosen // outputs).flatten(), chosen % outputs
        prefixes = torch.cat([prefixes[parents], letters.view(-1, 1)], 1)
        state = State(state.source, [part[parents] for part in state.history])
        if (length + 1) % _STOP_CHECK_INTERVAL == 0 and (letters[:, :top] == END).all():
            break
    return prefixes.view(batch, width, -1)[:, :top, 1:], scores[:, :top]
