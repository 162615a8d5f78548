"""Step 3 for dense data: an inflection class selects the segments of all cells at once."""
