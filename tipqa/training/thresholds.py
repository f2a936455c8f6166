"""Choosing, on held-out questions, the score below which the reader gives no answer."""

import random
from collections.abc import Sequence

import numpy as np

from toikake.core.segments import Style
from toikake.tipqa.evaluation.metrics import overlap_f1
from toikake.tipqa.evaluation.questions import GoldQuestion, Neighbours
from toikake.tipqa.model.reader import Reader

# For a reader trained without --dev: those of the shipped one.
DEFAULT_THRESHOLDS: dict[Style, float] = {"phrase": 0.5, "sentences": 0.4}

# The threshold is the best of those that refuse this share of replies to other posts.
_REFUSED = 0.82
_CANDIDATES = np.arange(1, 91) / 100


def choose_thresholds(
    reader: Reader, questions: Sequence[GoldQuestion], rng: random.Random
) -> tuple[dict[Style, float], dict[str, float]]:
    """The thresholds, and the scores that they give."""
    thresholds, scores = dict(reader.thresholds), {}
    for style in reader.thresholds:
        own = [q for q in questions if q.style == style and q.answers is not None]
        if not own:
            continue
        neighbours = Neighbours(own, rng)
        others = [other for question in own for other in neighbours.draw(question)]
        grid = _CANDIDATES
        if not others and all(question.answers for question in own):
            grid = np.array([thresholds[style]])  # nothing here tells when to refuse
        f1, refused = _mean_f1(reader, own, grid), _mean_f1(reader, others, grid)
        best = int(np.where(refused >= min(_REFUSED, refused.max()), f1, -1).argmax())
        thresholds[style] = float(grid[best])
        scores[f"overlap F1, {style}"] = float(f1[best])
        if others:
            scores["null for a neighbour's reply"] = float(refused[best])
    return thresholds, scores


def _mean_f1(reader: Reader, questions: Sequence[GoldQuestion], grid: np.ndarray) -> np.ndarray:
    """The overlap F1 at each threshold."""
    total = np.zeros(len(grid))
    for gold in questions:
        reading = reader.read(gold.question, gold.context)
        spans = gold.answers or ()
        if reading:
            if_answered = max((overlap_f1(reading.span, span) for span in spans), default=0.0)
            total += np.where(reading.score >= grid, if_answered, not spans)
        else:
            total += not spans
    return total / max(len(questions), 1)
