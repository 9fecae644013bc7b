"""Pages that put a task to people in a browser."""
