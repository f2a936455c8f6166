"""The span reader, building tip test sets, and judging answers."""
