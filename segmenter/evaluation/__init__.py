"""Scoring the segmenter."""
