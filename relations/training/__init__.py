"""Training the relation classifier, and the relevance and embeddings of search."""
