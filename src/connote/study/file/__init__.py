"""Reading a study file: its grammar, its sweeps, its overrides and the paths in it."""
