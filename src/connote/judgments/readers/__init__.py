"""Readers of the layouts in which judgments are saved."""
