"""The HTTP server over an index, and its page."""
