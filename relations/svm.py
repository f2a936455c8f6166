"""A libsvm classifier with calibrated probabilities.

libsvm's own (`-b 1`) come from unseeded random folds that ignore groups. Here a logistic
regression turns its decision values into probabilities, fitted on folds split by group.
"""

from collections.abc import Sequence
from ctypes import c_double
from dataclasses import asdict, dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from libsvm.svm import gen_svm_nodearray, libsvm
from libsvm.svmutil import svm_load_model, svm_save_model, svm_train
from numpy.typing import NDArray

from toikake.core.atomic import atomic_path
from toikake.core.errors import ModelError
from toikake.encoder.runtime import softmax
from toikake.relations.labels import RELATIONS
from toikake.relations.pairs import share_of

Floats = NDArray[np.floating[Any]]

FOLDS = 5
_COST, _WIDTH = 2.0, 0.06  # C, and gamma times the number of features
_DUELS = list(combinations(range(len(RELATIONS)), 2))


@dataclass(frozen=True)
class Calibration:
    """What goes with libsvm's file: the scaling before it and the regression after it."""

    means: list[float]
    deviations: list[float]
    classes: list[int]  # indexes in RELATIONS
    weights: list[list[float]]  # for each class, of the decision values and then of 1


@dataclass(frozen=True)
class Svm:
    model: Any
    calibration: Calibration

    def probabilities(self, rows: Floats) -> Floats:
        """For each row of features, the probabilities of RELATIONS."""
        fitted = self.calibration
        values = _decision_values(self.model, (rows - fitted.means) / fitted.deviations)
        weights = np.array(fitted.weights)
        logits = np.full((len(rows), len(RELATIONS)), -np.inf)
        logits[:, fitted.classes] = values @ weights[:, :-1].T + weights[:, -1]
        return softmax(logits)

    def save(self, path: Path) -> dict[str, Any]:
        """Write libsvm's file, and return the rest for the manifest."""
        with atomic_path(path) as scratch:
            svm_save_model(str(scratch), self.model)
        return asdict(self.calibration)


def load_svm(path: Path, calibration: dict[str, Any]) -> Svm:
    model = svm_load_model(str(path)) if path.is_file() else None
    if model is None:
        raise ModelError(f"{path}: missing or damaged; restore it or train again")
    return Svm(model, Calibration(**calibration))


def train_svm(rows: Floats, relations: Sequence[str], groups: Sequence[str]) -> Svm:
    """Needs two relations and two groups at least."""
    from sklearn.linear_model import LogisticRegression

    labels = np.array([RELATIONS.index(relation) for relation in relations])
    means, deviations = rows.mean(axis=0), np.maximum(rows.std(axis=0), 0.05)
    scaled = ((rows - means) / deviations).round(4)  # which keeps the file small
    values = np.zeros((len(rows), len(_DUELS)))
    for held in group_folds(groups):
        values[held] = _decision_values(_fit(scaled[~held], labels[~held]), scaled[held])
    regression = LogisticRegression(max_iter=1000).fit(values, labels)
    weights = np.column_stack([regression.coef_, regression.intercept_])
    if len(weights) == 1:  # of two classes, only the second has weights
        weights = np.vstack([np.zeros_like(weights), weights])
    classes = regression.classes_.tolist()
    calibration = Calibration(means.tolist(), deviations.tolist(), classes, weights.tolist())
    return Svm(_fit(scaled, labels), calibration)


def group_folds(groups: Sequence[str]) -> list[NDArray[np.bool_]]:
    """For each of up to five folds, which pairs it holds. No group is in two."""
    order = {group: place for place, group in enumerate(sorted(set(groups), key=share_of))}
    folds = np.array([order[group] % FOLDS for group in groups])
    return [folds == fold for fold in np.unique(folds)]


def _fit(rows: Floats, labels: NDArray[np.int64]) -> Any:
    options = f"-q -t 2 -c {_COST} -g {_WIDTH / rows.shape[1]}"
    return svm_train(labels.tolist(), rows.tolist(), options)


def _decision_values(model: Any, rows: Floats) -> Floats:
    """A column for each two relations. libsvm's own order follows the training data's."""
    duels = list(combinations(model.get_labels(), 2))
    columns = [_DUELS.index((min(duel), max(duel))) for duel in duels]
    signs = np.array([1 if first < second else -1 for first, second in duels])
    values, found = np.zeros((len(rows), len(_DUELS))), (c_double * len(duels))()
    for index, row in enumerate(rows.tolist()):
        libsvm.svm_predict_values(model, gen_svm_nodearray(row)[0], found)
        values[index, columns] = signs * found[:]
    return values
