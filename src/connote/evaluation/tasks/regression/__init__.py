"""Similarity regressed on features or on dimensions."""
