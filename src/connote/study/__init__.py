"""Study files: their grammar, their jobs and their cache."""
