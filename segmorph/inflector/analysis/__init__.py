"""From a form to its lemma and tags: look up, guess from affixes, and verify by inflecting."""
