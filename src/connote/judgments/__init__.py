"""What people said: the kinds of judgment, their files, and the named data sets."""
