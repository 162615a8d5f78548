"""A study of composability: for a terminal, as JSON, and as a page."""
