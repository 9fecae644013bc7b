"""Non-negative sparse embedding."""
