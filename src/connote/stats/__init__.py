"""Resampling, tests and clustering, on plain arrays."""
