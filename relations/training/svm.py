"""Fitting the SVM, with the libsvm inside scikit-learn.

libsvm's own probabilities come from random folds that ignore groups. Here a logistic regression
turns its decision values into probabilities, fitted on folds split by group.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from toikake.relations.labels import RELATIONS
from toikake.relations.model.stages import SvmStage, staged_probabilities, with_earlier
from toikake.relations.model.svm import DUELS, Floats, SupportVectors, Svm, SvmCalibration
from toikake.relations.pairs import Pair, share_of

FOLDS = 5

_COST, _WIDTH = 2.0, 0.06  # C, and gamma times the number of features; the best on dev
_LEAST_DEVIATION = 0.05  # so that a feature that hardly varies is not blown up
_TRUSTED = 1_000  # pairs, from which an SVM stands alone
_SHARES = np.arange(10) / 10
_DOUBT = 2  # as if so many more pairs had shown the earlier stage right


def train_svm(rows: Floats, relations: Sequence[str], groups: Sequence[str]) -> Svm:
    """Needs two relations and two groups at least."""
    labels = np.array([RELATIONS.index(relation) for relation in relations])
    means, deviations = rows.mean(axis=0), np.maximum(rows.std(axis=0), _LEAST_DEVIATION)
    scaled = ((rows - means) / deviations).astype(float).round(3)  # which keeps the file small
    values = np.zeros((len(rows), len(DUELS)))
    for held in group_folds(groups):
        if len(set(labels[~held])) > 1:
            values[held] = _support(scaled[~held], labels[~held]).decision_values(scaled[held])
    regression = LogisticRegression(max_iter=1000).fit(values, labels)
    weights = np.column_stack([regression.coef_, regression.intercept_])
    if len(weights) == 1:  # of two classes, only the second has weights
        weights = np.vstack([np.zeros_like(weights), weights])
    classes = regression.classes_.tolist()
    calibration = SvmCalibration(means.tolist(), deviations.tolist(), classes, weights.tolist())
    return Svm(_support(scaled, labels), calibration)


def group_folds(groups: Sequence[str]) -> list[NDArray[np.bool_]]:
    """For each of up to five folds, which pairs it holds. No group is in two."""
    order = {group: place for place, group in enumerate(sorted(set(groups), key=share_of))}
    folds = np.array([order[group] % FOLDS for group in groups])
    return [folds == fold for fold in np.unique(folds)]


def train_stage(rows: Floats, pairs: Sequence[Pair], before: Sequence[SvmStage]) -> SvmStage:
    """A stage to follow those `before`, weighted by how it does on pairs that it has not seen."""
    earlier = staged_probabilities(before, rows)
    stage = _stage(rows, pairs, earlier)
    if earlier is None or len(pairs) >= _TRUSTED:
        return stage
    unseen = earlier.copy()
    for out in group_folds([pair.group for pair in pairs]):
        if is_varied(rest := list(compress(pairs, ~out))):
            fold = _stage(rows[~out], rest, earlier[~out])
            unseen[out] = fold.probabilities(rows[out], earlier[out])
    truth = range(len(pairs)), [RELATIONS.index(pair.relation) for pair in pairs]
    blends = earlier[truth] + np.outer(_SHARES, unseen[truth] - earlier[truth])
    merits = np.log(blends + 1e-3).sum(axis=1) + _DOUBT * np.log(1 - _SHARES)
    return replace(stage, share=float(_SHARES[merits.argmax()]))


def is_varied(pairs: Sequence[Pair]) -> bool:
    """Whether an SVM can learn from them."""
    return len({pair.relation for pair in pairs}) > 1 and len({pair.group for pair in pairs}) > 1


def _stage(rows: Floats, pairs: Sequence[Pair], earlier: Floats | None) -> SvmStage:
    relations, groups = [pair.relation for pair in pairs], [pair.group for pair in pairs]
    svm = train_svm(with_earlier(rows, earlier), relations, groups)
    return SvmStage(svm, inherits=not all(pair.linked for pair in pairs))


def _support(rows: Floats, labels: NDArray[np.int64]) -> SupportVectors:
    gamma = _WIDTH / rows.shape[1]
    fitted = SVC(C=_COST, gamma=gamma).fit(rows, labels)
    sign = -1 if len(fitted.classes_) == 2 else 1  # scikit-learn turns a two-class model round
    return SupportVectors(
        gamma,
        fitted.classes_.tolist(),
        fitted.n_support_.tolist(),
        -sign * fitted.intercept_,
        sign * fitted.dual_coef_.T,
        fitted.support_vectors_,
    )
