"""An LSTM encoder-decoder with Luong's attention (Sourada et al. 2024, section 4.4)."""

from math import inf
from typing import ClassVar

import torch
from torch import Tensor, nn

from segmorph.baselines.neural.config import TrainingConfig
from segmorph.baselines.neural.network import Network, State
from segmorph.baselines.neural.system import NeuralSystem
from segmorph.baselines.neural.vocabulary import PAD, Vocabulary

# Tuned on the dev sets of ces-nouns and of SIGMORPHON 2022 Hungarian.
DEFAULT = TrainingConfig(
    width=160,
    layers=1,
    dropout=0.15,
    copying_aids=True,
    embedding=48,
    normal_form="NFD",
    invented_stems=0.5,
    rows_per_cell=10,
    steps=9000,
    steps_per_row=4,
    batch_size=32,
    learning_rate=7e-3,
    decay="linear",
    beta2=0.98,
    weight_decay=0.2,
    label_smoothing=0.02,
    threads=1,
)
# Dropout and input feeding are OpenNMT's defaults, and the schedule is that of the authors' log.
PAPER = TrainingConfig(
    embedding=128,
    width=200,
    layers=2,
    dropout=0.3,
    input_feeding=True,
    normal_form="NFC",
    steps=260_000,
    batch_size=256,
    learning_rate=1e-3,
    warm_up=0,
    decay="halving",
    beta2=0.999,
)


class _BidirectionalLayer(nn.Module):
    """A bidirectional layer that padding does not affect. On a CPU, packed sequences are slower."""

    def __init__(self, inputs: int, width: int):
        super().__init__()
        self.rightward = nn.LSTM(inputs, width // 2, batch_first=True)
        self.leftward = nn.LSTM(inputs, width // 2, batch_first=True)

    def forward(self, inputs: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """The states (batch, length, width), and the last of each direction (batch, width)."""
        rows = torch.arange(len(inputs), device=inputs.device)
        positions = torch.arange(inputs.shape[1], device=inputs.device)
        mirror = ((lengths[:, None] - 1 - positions) % len(positions))[
            :, :, None
        ]  # padding stays last
        rightward, _ = self.rightward(inputs)
        leftward, _ = self.leftward(inputs.gather(1, mirror.expand_as(inputs)))
        leftward = leftward.gather(1, mirror.expand_as(leftward))
        last = torch.cat([rightward[rows, lengths - 1], leftward[:, 0]], -1)
        return torch.cat([rightward, leftward], -1), last


class LstmNetwork(Network):
    def __init__(self, config: TrainingConfig, vocabulary: Vocabulary):
        super().__init__()
        embedding, width, layers = config.embedding, config.width, config.layers
        self.copying_aids = config.copying_aids
        self.input_feeding = config.input_feeding
        self.embed = nn.Embedding(vocabulary.size, embedding)
        self.encoder = nn.ModuleList(
            _BidirectionalLayer(width if layer else embedding, width) for layer in range(layers)
        )
        self.decoder = nn.LSTM(
            embedding + width if config.input_feeding else embedding,
            width,
            layers,
            batch_first=True,
            dropout=config.dropout if layers > 1 else 0,
        )
        self.key = nn.Linear(width, width, bias=False)
        self.combine = nn.Linear(2 * width + embedding * config.copying_aids, width)
        self.output = nn.Linear(width, vocabulary.outputs)
        self.dropout = nn.Dropout(config.dropout)

    def encode(self, source: Tensor) -> State:
        padding = source == PAD
        memory, final_states = self.embed(source), []
        for layer in self.encoder:
            memory, last = layer(self.dropout(memory), (~padding).sum(1))
            final_states.append(last)
        hidden = torch.stack(final_states, 1)  # (batch, layers, width)
        attended = torch.zeros_like(hidden[:, :1])
        keys = self.key(memory)
        if self.copying_aids:  # attention reads the letter itself beside its state
            memory = torch.cat([memory, self.embed(source)], -1)
        return State([memory, keys, padding[:, None]], [hidden, hidden, attended])

    def decode(self, state: State, previous: Tensor) -> tuple[Tensor, State]:
        memory, keys, padding = state.source
        *recurrent, attended = state.history
        recurrent = [part.transpose(0, 1).contiguous() for part in recurrent]
        embedded, outputs = self.dropout(self.embed(previous)), []
        # Without input feeding a whole form is one call, which is what makes the default fast.
        for inputs in embedded.split(1, 1) if self.input_feeding else [embedded]:
            if self.input_feeding:
                inputs = torch.cat([inputs, attended], -1)
            states, recurrent = self.decoder(inputs, tuple(recurrent))  # (batch, time, width)
            attention = (states @ keys.mT).masked_fill(padding, -inf).softmax(-1)
            attended = self.combine(torch.cat([states, attention @ memory], -1)).tanh()
            attended = self.dropout(attended)
            outputs.append(attended)
        history = [*(part.transpose(0, 1) for part in recurrent), attended[:, -1:]]
        return self.output(torch.cat(outputs, 1)), State(state.source, history)


class Lstm(NeuralSystem):
    presets: ClassVar = {"default": DEFAULT, "paper": PAPER}

    def build_network(self) -> Network:
        return LstmNetwork(self.config, self.vocabulary)
