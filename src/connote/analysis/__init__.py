"""Spaces set against judgments."""
