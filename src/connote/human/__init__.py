"""What people said: judgments, their files and the named data sets."""
