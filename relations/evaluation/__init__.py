"""Scoring relations, duplicates and search."""
