"""Running the segmenter: sentences, the CRFs, and the transformer that refines them."""
