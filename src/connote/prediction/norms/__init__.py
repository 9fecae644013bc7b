"""Features for many words, from ratings of a few."""
