"""A libsvm classifier with calibrated probabilities, run in numpy from libsvm's model file."""

from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import combinations, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from toikake.core.atomic import atomic_path
from toikake.core.errors import ModelError
from toikake.encoder.runtime import softmax
from toikake.relations.labels import RELATIONS

Floats = NDArray[np.floating[Any]]

DUELS = list(combinations(range(len(RELATIONS)), 2))


@dataclass(frozen=True)
class SupportVectors:
    """What a libsvm file holds, for a C-SVC with the RBF kernel."""

    gamma: float
    labels: list[int]  # indexes in RELATIONS, in the file's order
    counts: list[int]  # of each label's vectors
    offsets: Floats  # rho, for each two labels
    coefficients: Floats  # for each vector, one against each other label
    vectors: Floats

    @cached_property
    def _squares(self) -> Floats:
        return np.asarray(np.vecdot(self.vectors, self.vectors))

    def decision_values(self, rows: Floats) -> Floats:
        """A column for each of DUELS."""
        squares = self._squares + (rows**2).sum(axis=1)[:, None]
        kernel = np.exp(self.gamma * (2 * rows @ self.vectors.T - squares))
        edges = pairwise(np.cumsum([0, *self.counts]))
        votes = [kernel[:, start:end] @ self.coefficients[start:end] for start, end in edges]
        values = np.zeros((len(rows), len(DUELS)))
        for (i, j), offset in zip(combinations(range(len(votes)), 2), self.offsets, strict=True):
            first, second = self.labels[i], self.labels[j]
            column = DUELS.index((min(first, second), max(first, second)))
            values[:, column] = (votes[i][:, j - 1] + votes[j][:, i] - offset) * np.sign(
                second - first
            )
        return values


@dataclass(frozen=True)
class SvmCalibration:
    """What goes with libsvm's file: the scaling before it and the regression after it."""

    means: list[float]
    deviations: list[float]
    classes: list[int]  # indexes in RELATIONS
    weights: list[list[float]]  # for each class, of the decision values and then of 1


@dataclass(frozen=True)
class Svm:
    support: SupportVectors
    calibration: SvmCalibration

    def probabilities(self, rows: Floats) -> Floats:
        """For each row of features, the probabilities of RELATIONS."""
        fitted = self.calibration
        values = self.support.decision_values((rows - fitted.means) / fitted.deviations)
        weights = np.array(fitted.weights)
        logits = np.full((len(rows), len(RELATIONS)), -np.inf)
        logits[:, fitted.classes] = values @ weights[:, :-1].T + weights[:, -1]
        return softmax(logits)

    def save(self, path: Path) -> dict[str, Any]:
        """Write libsvm's file, and return the rest for the manifest."""
        support = self.support
        lines: list[list[Any]] = [
            ["svm_type c_svc\nkernel_type rbf\ngamma", support.gamma],
            ["nr_class", len(support.labels)],
            ["total_sv", len(support.vectors)],
            ["rho", *support.offsets],
            ["label", *support.labels],
            ["nr_sv", *support.counts],
            ["SV"],
        ]
        lines += (
            [*(f"{c:.8g}" for c in own), *(f"{n}:{x:.8g}" for n, x in enumerate(vector, 1))]
            for own, vector in zip(support.coefficients, support.vectors, strict=True)
        )
        with atomic_path(path) as scratch:
            scratch.write_text("".join(" ".join(map(str, row)) + "\n" for row in lines))
        return asdict(self.calibration)


def load_svm(path: Path, calibration: dict[str, Any]) -> Svm:
    try:
        text, fitted = path.read_text("ascii"), SvmCalibration(**calibration)
        return Svm(_parse(text, len(fitted.means)), fitted)
    except (OSError, ValueError, LookupError) as error:
        raise ModelError(f"{path}: missing or damaged; restore it or train again") from error


def _parse(text: str, width: int) -> SupportVectors:
    top, _, rest = text.partition("\nSV\n")
    header = {name: values for name, *values in map(str.split, top.splitlines())}
    labels, counts = ([int(value) for value in header[name]] for name in ("label", "nr_sv"))
    rows, others = [line.split() for line in rest.splitlines()], len(labels) - 1
    if len(rows) != sum(counts) or not rest.endswith("\n"):
        raise ValueError("cut short")
    # Each feature is `number:value`, and those that are 0 may be left out.
    cells = " ".join(cell for row in rows for cell in row[others:]).replace(":", " ")
    numbers, values = np.array(cells.split(), float).reshape(-1, 2).T
    vectors = np.zeros((len(rows), width))
    owners = np.repeat(np.arange(len(rows)), [len(row) - others for row in rows])
    vectors[owners, numbers.astype(int) - 1] = values
    coefficients = np.array([row[:others] for row in rows], float)
    offsets = np.array(header["rho"], float)
    return SupportVectors(float(header["gamma"][0]), labels, counts, offsets, coefficients, vectors)
