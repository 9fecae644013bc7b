"""The entries of [spaces] that give a matrix and no vectors: a file, or a prediction."""
