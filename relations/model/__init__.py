"""Running the relation classifier: parses, the cross-encoder, pair features and the SVM."""
