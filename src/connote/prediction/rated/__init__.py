"""Fitting a prediction to some of its own ratings, and choosing which pairs to ask."""
