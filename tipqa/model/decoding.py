"""From one window's token vectors to a span of characters."""

import numpy as np

from toikake.core.segments import Span
from toikake.encoder.int8 import Array
from toikake.encoder.runtime import Transformer, softmax
from toikake.tipqa.model.heads import FIRST, INSETS, INSIDE, LAST, MAX_SENTENCES, sentence_ranges
from toikake.tipqa.model.outline import Outline
from toikake.tipqa.model.windows import Tokens

CORRECT_OVERLAP = 0.5  # the overlap F1 from which an answer counts as correct

_MAX_PHRASE_TOKENS = 40  # anything longer is a sentence
# Only the likeliest starts and runs are weighed against each other, which bounds the work.
_EDGES_KEPT, _SPANS_KEPT = 12, 64
_CORRECT_BONUS = 0.5  # beside its overlap, for a run that would count as correct


def best_phrase(model: Transformer, vectors: Array, tokens: Tokens) -> tuple[Span, float]:
    """The likeliest phrase, and its probability."""
    logits = model.head("phrase", vectors)
    spans, insets = np.array(tokens.spans), np.arange(INSETS)
    starts, ends = spans[:, :1] + insets, spans[:, 1:] - insets
    within = starts < spans[:, 1:]
    opens, closes = (
        softmax(np.where(within, half, -np.inf).ravel()) for half in np.hsplit(logits, 2)
    )
    first = np.argsort(-opens)[:_EDGES_KEPT, None]
    last = np.arange(len(closes))[None, :]
    possible = (starts.flat[first] < ends.flat[last]) & (
        last // INSETS - first // INSETS < _MAX_PHRASE_TOKENS
    )
    chances = np.where(possible, opens[first] * closes[last], -1)
    row, column = np.unravel_index(chances.argmax(), chances.shape)
    return (int(starts.flat[first[row, 0]]), int(ends.flat[column])), float(chances[row, column])


def best_sentences(
    model: Transformer, vectors: Array, tokens: Tokens, outline: Outline
) -> tuple[Span, float] | None:
    """The run of sentences that is expected to score best, and its expected overlap F1.

    Where the model wavers between two runs, this takes what they share or what joins them,
    which is nearer the truth on average than the likelier of the two. None if no sentence here can
    be an answer.
    """
    ranges = sentence_ranges(tokens, outline.sentences)
    if outline.barred.issuperset(ranges):
        return None
    rows = [
        np.concatenate([vectors[start:end].mean(0), vectors[start], vectors[end - 1]])
        for start, end in ranges.values()
    ]
    logits = model.head("sentences", np.stack(rows))
    first, last = np.triu_indices(len(rows))
    barred = np.cumsum([0, *(sentence in outline.barred for sentence in ranges)])
    allowed = (last - first < MAX_SENTENCES) & (barred[last + 1] == barred[first])
    first, last = first[allowed], last[allowed]
    through = np.concatenate([[0], logits[:, INSIDE].cumsum()])
    chances = softmax(
        logits[first, FIRST] + logits[last, LAST] + through[last + 1] - through[first]
    )
    kept = np.argsort(-chances)[:_SPANS_KEPT]
    spans = np.array(list(ranges))
    starts, ends = spans[first[kept], 0], spans[last[kept], 1]
    shared = np.maximum(np.minimum.outer(ends, ends) - np.maximum.outer(starts, starts), 0)
    overlaps = 2 * shared / np.add.outer(ends - starts, ends - starts)
    best = ((overlaps + _CORRECT_BONUS * (overlaps >= CORRECT_OVERLAP)) @ chances[kept]).argmax()
    return (int(starts[best]), int(ends[best])), float(overlaps[best] @ chances[kept])
