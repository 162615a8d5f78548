"""Public data: what there is for a language, and fetching it."""
