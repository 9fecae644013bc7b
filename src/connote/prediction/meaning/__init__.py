"""What each stimulus means: its word, its sense, and the vectors that describe it."""
