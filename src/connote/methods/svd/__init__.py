"""Counts, their PPMI, and its truncated SVD."""
