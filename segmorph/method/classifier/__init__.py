"""Step 3: the segment classifier, which encodes a lemma once and chooses every cell's segments."""
