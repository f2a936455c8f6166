"""What the reader's three heads read and score, alike in training and in use."""

from bisect import bisect_left, bisect_right

from toikake.core.segments import Span
from toikake.tipqa.model.windows import Tokens

TASK = "answers"

# The `window` head: is the context about the question, does it answer, and in a phrase?
RELATED, ANSWERED, PHRASE = range(3)

# The `phrase` head scores an answer's start at each of a token's first characters, and its end at
# each of the last: Japanese tokens often straddle the edge of an answer.
INSETS = 4

# The `sentences` head scores a sentence as an answer's first, its last, and one of its own.
FIRST, LAST, INSIDE = range(3)
MAX_SENTENCES = 16


def token_range(tokens: Tokens, span: Span) -> Span:
    """The tokens that overlap a span of characters."""
    return (
        bisect_right(tokens.spans, span[0], key=lambda token: token[1]),
        bisect_left(tokens.spans, span[1], key=lambda token: token[0]),
    )


def sentence_ranges(tokens: Tokens, sentences: list[Span]) -> dict[Span, Span]:
    """The tokens of each sentence that has some in this window."""
    low, high = tokens.span
    first = bisect_right(sentences, low, key=lambda sentence: sentence[1])
    last = bisect_left(sentences, high, key=lambda sentence: sentence[0])
    ranges = {sentence: token_range(tokens, sentence) for sentence in sentences[first:last]}
    return {sentence: (start, end) for sentence, (start, end) in ranges.items() if start < end}
