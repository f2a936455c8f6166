"""A reader for each format. Each takes an open source and yields its records, not yet parsed."""
