"""Running the span reader."""
