"""Tip test sets, their measures, and judging."""
