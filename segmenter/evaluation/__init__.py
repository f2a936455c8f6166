"""Scoring the segmenter, and the papers' experiments."""
