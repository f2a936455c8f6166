"""What `faq` and `export_pairs` share: questions that stand alone, and their answers."""
