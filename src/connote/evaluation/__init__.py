"""Spaces set against judgments. `registry` lists the kinds of test."""
