"""Sentences, words, chunk schemes, the CRF, and the type and category classifier."""
