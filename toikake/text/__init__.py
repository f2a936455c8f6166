"""A post's text: its blocks, language, normal forms and words."""
