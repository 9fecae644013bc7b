"""Readers of the files that hold documents."""
