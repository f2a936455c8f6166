"""Gold questions, tip test sets, their measures, and judging."""
