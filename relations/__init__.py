"""How two questions relate: pair features, the SVM and the duplicate index."""
