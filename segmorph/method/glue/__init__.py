"""Step 4: joining stem and segments, by a compiled table or by the transducer."""
