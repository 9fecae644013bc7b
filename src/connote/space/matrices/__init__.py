"""Models that have no vectors, only a similarity for each pair of their items."""
