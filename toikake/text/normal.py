"""Normal forms, for comparing and for features. They change lengths, so offsets do not hold."""

import unicodedata


def standard_width(text: str) -> str:
    """With one spelling for each character (NFKC): ｶﾞ is ガ, Ａ is A and ㎏ is kg."""
    return unicodedata.normalize("NFKC", text)


def normalise(text: str) -> str:
    """In standard width and lower case, as the models' features read it."""
    return standard_width(text).lower().replace("\0", " ")  # MeCab stops at a NUL


def folded(text: str) -> str:
    """Equal for texts that differ only in width, case and spacing, as typed labels do."""
    return " ".join(standard_width(text).casefold().split())


def plain(text: str) -> str:
    """A question without what never changes its meaning: width, case, spacing, final marks."""
    return folded(text).rstrip("?!.。 ")
