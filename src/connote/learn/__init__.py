"""Methods that learn a space from a corpus."""
