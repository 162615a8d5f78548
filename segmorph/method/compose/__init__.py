"""Step 3 for sparse data: composition of the segments of a cell, seen or unseen."""
