"""Predictions out to annotation tools, and their corrections back as labelled records."""
