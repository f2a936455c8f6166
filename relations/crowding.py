"""What it means for a pair that its questions have many near neighbours.

On a site about beer, every question is fairly close to dozens of others. Closeness says less there,
and the classifier, which sees only the two questions, is too sure.
"""

from collections.abc import Sequence

import numpy as np

from toikake.encoder.int8 import Array

CROWD = 30  # the neighbour whose cosine measures it
CLOSE = 1.0  # the closeness from which a pair is always judged; one under it is a long shot

_SMALLEST_CROWD = 10
_MARGIN = 0.27  # by which a long shot must stand out
_CROWDED = (0.38, 0.5)  # from a file of all subjects to a site of one
_NEARLY_THE_SAME = (1.1, 1.3)  # in closeness; a crowd casts no doubt on such a pair
_DOUBT = 0.8  # within one site, about five pairs are called equivalent for each that is


def crowding(vectors: Array, neighbours: Sequence[Sequence[int]]) -> list[float]:
    """For each question; -1 where there are too few to tell."""
    rank = min(CROWD, len(vectors) // 3)
    if rank < _SMALLEST_CROWD:
        return [-1.0] * len(vectors)
    return [float(vectors[row] @ vectors[near[:rank][-1]]) for row, near in enumerate(neighbours)]


def stands_out(closeness: float, crowd: float) -> bool:
    return closeness >= min(crowd + _MARGIN, CLOSE)


def odds_kept(closeness: float, crowd: float) -> float:
    """The factor for a pair's odds of entailment."""
    doubt = np.interp(crowd, _CROWDED, [0, _DOUBT]) * np.interp(closeness, _NEARLY_THE_SAME, [1, 0])
    return 1 - float(doubt)
