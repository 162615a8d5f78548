"""A Transformer with normalisation before each block (Sourada et al. 2024, section 4.5)."""

from typing import ClassVar, cast

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from segmorph.baselines.neural.config import TrainingConfig
from segmorph.baselines.neural.network import Network, State
from segmorph.baselines.neural.system import NeuralSystem
from segmorph.baselines.neural.vocabulary import PAD, SEPARATOR, Vocabulary

# Tuned on the dev sets of ces-nouns and of SIGMORPHON 2022 Hungarian.
DEFAULT = TrainingConfig(
    width=96,
    layers=2,
    dropout=0.0,
    copying_aids=True,
    heads=4,
    feed_forward=192,
    normal_form="NFD",
    invented_stems=0.5,
    rows_per_cell=10,
    steps=10_000,
    steps_per_row=4,
    batch_size=32,
    learning_rate=3.5e-3,
    decay="linear",
    beta2=0.98,
    weight_decay=0.4,
    label_smoothing=0.02,
    threads=1,
)
# The paper gives no warm-up; 4,000 steps are OpenNMT's default.
PAPER = TrainingConfig(
    width=256,
    layers=6,
    heads=8,
    feed_forward=2048,
    dropout=0.2,
    normal_form="NFC",
    steps=40_000,
    batch_size=1024,
    accumulation=4,
    learning_rate=2 / (256 * 4000) ** 0.5,  # the peak of "noam" at a rate of 2
    warm_up=4000 / 40_000,
    decay="noam",
    beta2=0.998,
    label_smoothing=0.1,
    largest_gradient=0,
)


class _Attention(nn.Module):
    """Unlike torch's own, it lets the decoder keep keys and values from letter to letter."""

    def __init__(self, config: TrainingConfig):
        super().__init__()
        self.heads = config.heads
        self.dropout = config.dropout
        self.query = nn.Linear(config.width, config.width)
        self.key_and_value = nn.Linear(config.width, 2 * config.width)
        self.output = nn.Linear(config.width, config.width)

    def project_memory(self, states: Tensor) -> Tensor:
        """(batch, length, width) to keys and values (batch, length, 2, heads, width / heads)."""
        memory: Tensor = self.key_and_value(states).unflatten(-1, (2, self.heads, -1))
        return memory

    def forward(self, states: Tensor, memory: Tensor, visible: Tensor) -> Tensor:
        queries = self.query(states).unflatten(-1, (self.heads, -1)).transpose(1, 2)
        keys, values = memory.permute(2, 0, 3, 1, 4)
        dropout = self.dropout if self.training else 0.0
        attended = scaled_dot_product_attention(queries, keys, values, visible, dropout)
        output: Tensor = self.output(attended.transpose(1, 2).flatten(2))
        return output


class _Layer(nn.Module):
    def __init__(self, config: TrainingConfig):
        super().__init__()
        self.norm = nn.LayerNorm(config.width)
        self.attention = _Attention(config)
        self.dropout = nn.Dropout(config.dropout)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(config.width),
            nn.Linear(config.width, config.feed_forward),
            nn.ReLU(),
            self.dropout,
            nn.Linear(config.feed_forward, config.width),
            self.dropout,
        )


class _EncoderLayer(_Layer):
    def forward(self, states: Tensor, visible: Tensor) -> Tensor:
        normalized = self.norm(states)
        states = states + self.dropout(
            self.attention(normalized, self.attention.project_memory(normalized), visible)
        )
        output: Tensor = states + self.feed_forward(states)
        return output


class _DecoderLayer(_Layer):
    def __init__(self, config: TrainingConfig):
        super().__init__(config)
        self.source_norm = nn.LayerNorm(config.width)
        self.source_attention = _Attention(config)

    def forward(
        self, states: Tensor, past: Tensor, causal_mask: Tensor, source: Tensor, visible: Tensor
    ) -> tuple[Tensor, Tensor]:
        normalized = self.norm(states)
        past = torch.cat([past, self.attention.project_memory(normalized)], 1)
        states = states + self.dropout(self.attention(normalized, past, causal_mask))
        states = states + self.dropout(
            self.source_attention(self.source_norm(states), source, visible)
        )
        return states + self.feed_forward(states), past


class _Embedding(nn.Module):
    """Symbols and their positions. The copying aids adapt the positions to words."""

    def __init__(self, config: TrainingConfig, vocabulary: Vocabulary):
        super().__init__()
        self.copying_aids = config.copying_aids
        # Shorter wavelengths separate neighbouring letters; smaller inputs speed up training.
        self.wave_base, self.scale = (30, 0.3) if config.copying_aids else (10_000, 1.0)
        self.symbols = nn.Embedding(vocabulary.size, config.width)
        self.dropout = nn.Dropout(config.dropout)

    def source(self, symbols: Tensor) -> Tensor:
        positions = torch.arange(symbols.shape[1], device=symbols.device)
        if not self.copying_aids:
            return self.target(symbols, positions)
        # All tags share one position (Wu, Cotterell and Hulden 2021); letters count from both ends.
        separator = (symbols == SEPARATOR).int().argmax(1, keepdim=True)
        positions = positions.minimum(separator)
        return self._add_positions(
            symbols,
            self._encode_positions(positions)
            + self._encode_positions(separator - positions).flip(-1),
        )

    def target(self, symbols: Tensor, positions: Tensor) -> Tensor:
        return self._add_positions(symbols, self._encode_positions(positions))

    def _add_positions(self, symbols: Tensor, encodings: Tensor) -> Tensor:
        embedded: Tensor = self.dropout((self.symbols(symbols) + encodings) * self.scale)
        return embedded

    def _encode_positions(self, positions: Tensor) -> Tensor:
        """(...) to sinusoids (..., width)."""
        half = self.symbols.embedding_dim // 2
        rates = self.wave_base ** -(torch.arange(half, device=positions.device) / half)
        angles = positions[..., None] * rates
        return torch.cat([angles.sin(), angles.cos()], -1)


class TransformerNetwork(Network):
    def __init__(self, config: TrainingConfig, vocabulary: Vocabulary):
        super().__init__()
        self.embed = _Embedding(config, vocabulary)
        self.encoder = nn.ModuleList(_EncoderLayer(config) for _ in range(config.layers))
        self.decoder = nn.ModuleList(_DecoderLayer(config) for _ in range(config.layers))
        self.encoder_norm = nn.LayerNorm(config.width)
        self.output = nn.Sequential(
            nn.LayerNorm(config.width), nn.Linear(config.width, vocabulary.outputs)
        )

    def encode(self, source: Tensor) -> State:
        visible = (source != PAD)[:, None, None]  # (batch, 1, 1, length)
        states = self.embed.source(source)
        for layer in self.encoder:
            states = layer(states, visible)
        states = self.encoder_norm(states)
        memories = [
            cast(_DecoderLayer, layer).source_attention.project_memory(states)
            for layer in self.decoder
        ]
        return State([visible, *memories], [memory[:, :0] for memory in memories])

    def decode(self, state: State, previous: Tensor) -> tuple[Tensor, State]:
        visible, *memories = state.source
        prefix_length = state.history[0].shape[1]
        positions = torch.arange(prefix_length + previous.shape[1], device=previous.device)
        causal_mask = positions <= positions[prefix_length:, None]  # (time, prefix_length + time)
        states, history = self.embed.target(previous, positions[prefix_length:]), []
        for layer, past, memory in zip(self.decoder, state.history, memories, strict=True):
            states, past = layer(states, past, causal_mask, memory, visible)
            history.append(past)
        return self.output(states), State(state.source, history)


class Transformer(NeuralSystem):
    presets: ClassVar = {"default": DEFAULT, "paper": PAPER}

    def build_network(self) -> Network:
        return TransformerNetwork(self.config, self.vocabulary)
