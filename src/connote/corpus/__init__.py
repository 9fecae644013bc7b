"""Tokenised documents with their metadata."""
