"""A model's SVMs: its own and, where it adapts another, that one's before it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from toikake.relations.labels import RELATIONS
from toikake.relations.pairs import Pair
from toikake.relations.svm import Floats, Svm, group_folds, train_svm

_TRUSTED = 1_000  # pairs, from which an SVM stands alone
_SHARES = np.arange(10) / 10
_DOUBT = 2  # as if so many more pairs had shown the earlier stage right


@dataclass(frozen=True)
class Stage:
    """An SVM. In an adapted model, it also reads the probabilities of the one before it."""

    svm: Svm
    inherits: bool  # whether relations that its data lacked keep that one's probabilities
    share: float = 1.0  # its weight against that one

    def probabilities(self, rows: Floats, earlier: Floats | None) -> Floats:
        own = self.svm.probabilities(_with_earlier(rows, earlier))
        if earlier is None:
            return own
        if self.inherits:
            kept = earlier.copy()
            kept[:, self.svm.calibration.classes] = 0
            own = kept + own * (1 - kept.sum(axis=1, keepdims=True))
        return earlier + self.share * (own - earlier)


def staged_probabilities(stages: Sequence[Stage], rows: Floats) -> Floats | None:
    earlier = None
    for stage in stages:
        earlier = stage.probabilities(rows, earlier)
    return earlier


def train_stage(rows: Floats, pairs: Sequence[Pair], before: Sequence[Stage]) -> Stage:
    """A stage to follow those `before`, weighted by how it does on pairs that it has not seen."""
    earlier = staged_probabilities(before, rows)
    stage = _fit(rows, pairs, earlier)
    if earlier is None or len(pairs) >= _TRUSTED:
        return stage
    unseen = earlier.copy()
    for out in group_folds([pair.group for pair in pairs]):
        if is_varied(rest := list(compress(pairs, ~out))):
            fold = _fit(rows[~out], rest, earlier[~out])
            unseen[out] = fold.probabilities(rows[out], earlier[out])
    truth = range(len(pairs)), [RELATIONS.index(pair.relation) for pair in pairs]
    blends = earlier[truth] + np.outer(_SHARES, unseen[truth] - earlier[truth])
    merits = np.log(blends + 1e-3).sum(axis=1) + _DOUBT * np.log(1 - _SHARES)
    return replace(stage, share=float(_SHARES[merits.argmax()]))


def is_varied(pairs: Sequence[Pair]) -> bool:
    """Whether an SVM can learn from them."""
    return len({pair.relation for pair in pairs}) > 1 and len({pair.group for pair in pairs}) > 1


def _fit(rows: Floats, pairs: Sequence[Pair], earlier: Floats | None) -> Stage:
    relations, groups = [pair.relation for pair in pairs], [pair.group for pair in pairs]
    svm = train_svm(_with_earlier(rows, earlier), relations, groups)
    return Stage(svm, inherits=not all(pair.linked for pair in pairs))


def _with_earlier(rows: Floats, earlier: Floats | None) -> Floats:
    return rows if earlier is None else np.hstack([rows, np.log(earlier + 1e-3)])
