"""ROUGE-L, on words in Japanese as in English."""

from collections import defaultdict

from toikake.text.language import detect_language
from toikake.text.words import split_words


def rouge_l(answer: str, reference: str) -> float:
    """The F1 of the longest common subsequence of words."""
    lang = detect_language("", reference)
    ours, theirs = (
        [form for form in split_words(text, lang).forms if any(map(str.isalnum, form))]
        for text in (answer, reference)
    )
    return 2 * _common_length(ours, theirs) / max(1, len(ours) + len(theirs))


def _common_length(left: list[str], right: list[str]) -> int:
    """A row of the usual table is held in the bits of one number, so long replies stay quick."""
    places: dict[str, int] = defaultdict(int)
    for index, word in enumerate(left):
        places[word] |= 1 << index
    row = full = (1 << len(left)) - 1
    for word in right:
        matched = row & places[word]
        row = ((row + matched) | (row - matched)) & full
    return len(left) - row.bit_count()
