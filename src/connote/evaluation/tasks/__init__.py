"""One module for each kind of test."""
