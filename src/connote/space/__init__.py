"""Words by dimensions: the store, and foreign vector files."""
