"""How two questions relate: pair features, the SVM, duplicates and their index."""
