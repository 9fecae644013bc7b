"""Figures of a labelled matrix, each drawn on one pair of axes."""
