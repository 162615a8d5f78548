"""The sequence-to-sequence baselines: an LSTM and a Transformer."""
