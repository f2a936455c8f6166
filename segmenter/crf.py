"""Running linear-chain CRFs.

CRFsuite trains them, but its tagger took three times as long as this, and its files six times the
space. CRFs over the same features stand side by side in one matrix, and are run in one pass.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from backbone.atomic import atomic_path
from backbone.errors import ModelError

Features = list[list[str]]  # for each item of a sequence, the names of its features; never none

NEVER = -50.0  # the score of a label that training never saw
_RESCALE_EVERY = 8  # items; scores within ±50 cannot overflow a double any sooner


@dataclass(frozen=True)
class Weights:
    """One CRF as it was trained."""

    states: NDArray[np.float32]  # (features, labels)
    transitions: NDArray[np.float32]  # (from, to)
    prior: NDArray[np.float32]  # for each label: 0, or NEVER


@dataclass(frozen=True)
class Crfs:
    # Searching the names' hashes is faster than a dict, which misses the cache at every name.
    hashes: NDArray[np.int64]  # sorted, after one that no name has
    states: NDArray[np.float32]  # a row for each; row 0 is empty, for features not in the model
    prior: NDArray[np.float64]
    steps: NDArray[np.float64]  # exponentiated transitions: of the forward pass, then the backward
    siblings: NDArray[np.float64]  # 1 where two of those labels belong to the same CRF and pass

    def marginals(self, features: Features) -> list[list[float]]:
        """For each item, the probability of each label of each CRF."""
        starts = list(accumulate(map(len, features[:-1]), initial=0))
        wanted = _hashes(list(chain.from_iterable(features)))
        rows = self.hashes.searchsorted(wanted)
        rows *= self.hashes.take(rows, mode="clip") == wanted
        active = self.states.take(rows, axis=0)
        scores = np.add.reduceat(active, starts) + self.prior
        emitted = np.exp(np.maximum(np.minimum(scores, -NEVER), NEVER))
        passes = np.concatenate((emitted, emitted[::-1]), axis=1)
        previous = passes[0]
        for index, row in enumerate(passes[1:], 1):
            row *= previous.dot(self.steps)
            if index % _RESCALE_EVERY == 0:
                row /= row.dot(self.siblings)
            previous = row
        passes /= passes.dot(self.siblings)
        labels = len(self.prior)
        joint = passes[:, :labels] * passes[::-1, labels:] / emitted
        joint /= joint.dot(self.siblings[:labels, :labels])
        probabilities: list[list[float]] = joint.tolist()
        return probabilities


def _hashes(names: Sequence[str]) -> NDArray[np.int64]:
    """For this process only. Python hashes `if` and 晩 alike, as their bytes are alike."""
    hashes = np.fromiter(map(hash, names), np.int64, len(names))
    return hashes ^ np.fromiter(map(len, names), np.int64, len(names))


def pack_names(names: Iterable[str]) -> NDArray[np.uint8]:
    """Feature names as a tensor, since safetensors holds no lists of text."""
    return np.frombuffer("\0".join(names).encode(), np.uint8)


def unpack_names(packed: NDArray[Any]) -> list[str]:
    return packed.astype(np.uint8).tobytes().decode().split("\0")


def save_crfs(path: Path, names: Sequence[str], crfs: Sequence[Weights]) -> None:
    states = np.hstack([crf.states for crf in crfs]).astype(np.float16)
    used = np.flatnonzero(states.any(axis=1))
    tensors: dict[str, NDArray[Any]] = {
        "features": pack_names(names[row] for row in used.tolist()),
        "states": np.ascontiguousarray(states[used]),
        "prior": np.concatenate([crf.prior for crf in crfs]),
        **{f"transitions.{index}": crf.transitions for index, crf in enumerate(crfs)},
    }
    with atomic_path(path) as scratch:
        save_file(tensors, scratch)


def load_crfs(path: Path) -> Crfs:
    try:
        tensors = load_file(path)
        names = unpack_names(tensors["features"])
    except (OSError, SafetensorError, KeyError) as error:
        raise ModelError(f"{path}: unreadable ({error}); restore it or train again") from error
    forward = [np.exp(tensors[key], dtype=float) for key in sorted(tensors) if "transitions" in key]
    blocks = [*forward, *(block.T for block in forward)]
    steps = np.zeros((sum(map(len, blocks)),) * 2)
    for start, block in zip(accumulate(map(len, blocks), initial=0), blocks, strict=False):
        steps[start : start + len(block), start : start + len(block)] = block
    hashes = np.insert(_hashes(names[: len(tensors["states"])]), 0, np.iinfo(np.int64).min)
    order = hashes.argsort()
    states = np.pad(tensors["states"], ((1, 0), (0, 0)))[order].astype(np.float32)
    prior = tensors["prior"].astype(float)
    return Crfs(hashes[order], states, prior, steps, (steps > 0).astype(float))
