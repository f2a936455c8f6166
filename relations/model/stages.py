"""A model's SVMs: its own and, where it adapts another, that one's before it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from toikake.relations.model.svm import Floats, Svm


@dataclass(frozen=True)
class SvmStage:
    """An SVM. In an adapted model, it also reads the probabilities of the one before it."""

    svm: Svm
    inherits: bool  # whether relations that its data lacked keep that one's probabilities
    share: float = 1.0  # its weight against that one

    def probabilities(self, rows: Floats, earlier: Floats | None) -> Floats:
        own = self.svm.probabilities(with_earlier(rows, earlier))
        if earlier is None:
            return own
        if self.inherits:
            kept = earlier.copy()
            kept[:, self.svm.calibration.classes] = 0
            own = kept + own * (1 - kept.sum(axis=1, keepdims=True))
        return earlier + self.share * (own - earlier)


def staged_probabilities(stages: Sequence[SvmStage], rows: Floats) -> Floats | None:
    earlier = None
    for stage in stages:
        earlier = stage.probabilities(rows, earlier)
    return earlier


def with_earlier(rows: Floats, earlier: Floats | None) -> Floats:
    return rows if earlier is None else np.hstack([rows, np.log(earlier + 1e-3)])
