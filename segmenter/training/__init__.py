"""Training the `sentences`, `segments` and `types` models."""
