"""Figures and HTML from result tables. Nothing is computed here."""
