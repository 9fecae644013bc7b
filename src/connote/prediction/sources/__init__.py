"""What predictions draw on: how each source is fetched, kept and read."""
