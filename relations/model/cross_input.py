"""What the cross-encoder reads, in training and in use alike.

Both questions go in as one sequence, each token marked with how well the other question matches
it. The head reads the two questions' pooled vectors in either order, so that one pass gives the
relation in both directions.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from toikake.encoder.embedding import unit_rows
from toikake.encoder.int8 import Array
from toikake.encoder.vocabulary import Vocabulary
from toikake.relations.labels import RELATIONS

MAX_TOKENS = 128  # of one question; of a longer one it reads the start and the end
HEAD = "relation"
HEAD_VECTORS = 5
HEAD_OUTPUTS = len(RELATIONS) + 1  # and whether users would link the two
# The order in which the head reads `pooling`'s vectors: for b's relation to a, then for a's to b.
DIRECTIONS = [[0, 1, 2, 3], [1, 0, 3, 2]]

_MATCH_LEVELS = (0.25, 0.42, 0.999)  # cosines of word vectors: akin, near in meaning, the same
_LEVELS = len(_MATCH_LEVELS) + 1
MARKS = 2 * _LEVELS


@dataclass(frozen=True, slots=True)
class QuestionTokens:
    """One question in the backbone's vocabulary."""

    text: str
    ids: tuple[int, ...]
    pieces: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class CrossInput:
    ids: tuple[int, ...]
    marks: tuple[int, ...]


def tokenize(text: str, vocabulary: Vocabulary) -> QuestionTokens:
    encoding = vocabulary.encode(text)
    pieces = tuple(text[start:end].strip() for start, end in encoding.offsets)
    return QuestionTokens(text, tuple(encoding.ids), pieces)


def best_matches(
    a: QuestionTokens, b: QuestionTokens, word_vectors: NDArray[np.float16]
) -> tuple[Array, Array]:
    """For each token of either question, its cosine with the other's nearest token."""
    ids_a, places_a = np.unique(a.ids, return_inverse=True)
    ids_b, places_b = np.unique(b.ids, return_inverse=True)
    cosines = unit_rows(word_vectors[ids_a]) @ unit_rows(word_vectors[ids_b]).T

    def spelt_in(tokens: QuestionTokens, other: QuestionTokens) -> list[bool]:
        # Without spaces, one word is cut into other pieces wherever its neighbours differ.
        return [not piece.isascii() and piece in other.text for piece in tokens.pieces]

    return (
        np.maximum(cosines.max(axis=1)[places_a], spelt_in(a, b)),
        np.maximum(cosines.max(axis=0)[places_b], spelt_in(b, a)),
    )


def cross_input(
    a: QuestionTokens, b: QuestionTokens, matches: tuple[Array, Array], vocabulary: Vocabulary
) -> CrossInput:
    ids, marks = [vocabulary.start], [_LEVELS - 1]
    for side, (tokens, cosines) in enumerate(zip((a, b), matches, strict=True)):
        levels = [*np.digitize(cosines, _MATCH_LEVELS).tolist(), _LEVELS - 1]
        ids += _ends([*tokens.ids, vocabulary.separator])
        marks += _ends([side * _LEVELS + level for level in levels])
    return CrossInput(tuple(ids), tuple(marks))


def pooling(marks: Sequence[int], length: int) -> Array:
    """Weights (4, length) for the means of each question's tokens, and of its unmatched ones."""
    side, level = np.divmod(np.array(marks), _LEVELS)
    unmatched = level < _LEVELS - 1
    chosen = np.array([side == 0, side == 1, (side == 0) & unmatched, (side == 1) & unmatched])
    weights = np.zeros((4, length), np.float32)
    # The one that is added keeps a lone stray token from weighing as much as a whole clause.
    weights[:, : len(marks)] = chosen / np.add(chosen.sum(axis=1), [0, 0, 1, 1])[:, None]
    return weights


def _ends(values: list[int]) -> list[int]:
    half = MAX_TOKENS // 2
    return values if len(values) <= MAX_TOKENS else values[:half] + values[-half:]
