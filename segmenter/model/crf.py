"""Running linear-chain CRFs.

CRFsuite trains them, but its tagger took three times as long as this, and its files six times the
space. CRFs over the same features stand side by side in one matrix, and many sequences are run in
one pass.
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

from toikake.core.atomic import atomic_path
from toikake.core.errors import ModelError
from toikake.core.threads import batches

Features = list[list[str]]  # for each item of a sequence, the names of its features; never none

NEVER = -50.0  # the score of a label that training never saw
_RESCALE_EVERY = 8  # items; scores within ±50 cannot overflow a double any sooner
_HASHED_TOGETHER = 16  # sequences; so few keep their names and weights in the cache
_LARGEST_HASH = 2**63 - 1
_BUCKET_SHIFT = 45  # a hash's top 18 bits choose its bucket, and few buckets hold two names


@dataclass(frozen=True)
class Weights:
    """One CRF as it was trained."""

    states: NDArray[np.float32]  # (features, labels)
    transitions: NDArray[np.float32]  # (from, to)
    prior: NDArray[np.float32]  # for each label: 0, or NEVER


@dataclass(frozen=True)
class Crfs:
    # Searching the names' hashes is faster than a dict, which misses the cache at every name.
    hashes: NDArray[np.int64]  # sorted, and then one that is larger than any name's
    buckets: NDArray[np.int32]  # where each one starts among the hashes
    states: NDArray[np.float32]  # a row for each hash; the last is empty, for unknown features
    prior: NDArray[np.float64]
    steps: NDArray[np.float64]  # exponentiated transitions: of the forward pass, then the backward
    siblings: NDArray[np.float64]  # 1 where two of those labels belong to the same CRF and pass

    def marginals(self, sequences: Iterable[Features]) -> tuple[NDArray[np.float64], list[int]]:
        """A row of every label's probability for each item, and where each sequence's rows end."""
        scored, lengths = [], list[int]()
        for some in batches(sequences, _HASHED_TOGETHER):
            lengths += map(len, some)
            if items := list(chain.from_iterable(some)):
                scored.append(self._scores(items))
        ends = list(accumulate(lengths))
        if not scored:
            return np.zeros((0, len(self.prior))), ends
        scores = np.concatenate(scored) + self.prior
        emitted = np.exp(np.maximum(np.minimum(scores, -NEVER), NEVER))
        return self._forward_backward(emitted, np.array([0, *ends])), ends

    def _scores(self, items: Features) -> NDArray[np.float32]:
        active = self.states.take(self._rows(_hashes(list(chain.from_iterable(items)))), axis=0)
        return np.add.reduceat(active, [0, *accumulate(map(len, items[:-1]))])

    def _rows(self, wanted: NDArray[np.int64]) -> NDArray[np.int32]:
        rows = self.buckets.take(wanted >> _BUCKET_SHIFT)
        behind = (self.hashes.take(rows) < wanted).nonzero()[0]
        while len(behind):
            rows[behind] += 1
            behind = behind[self.hashes.take(rows[behind]) < wanted[behind]]
        return np.where(self.hashes.take(rows) == wanted, rows, -1)

    def _forward_backward(
        self, emitted: NDArray[np.float64], edges: NDArray[np.int64]
    ) -> NDArray[np.float64]:
        """Both passes at once, a step at a time through all the sequences that are so long."""
        starts, ends = edges[:-1], edges[1:]
        mirrored = (starts + ends - 1).repeat(ends - starts) - np.arange(len(emitted))
        passes = np.concatenate((emitted, emitted[mirrored]), axis=1)
        for step in range(1, (ends - starts).max()):
            going = starts + step < ends
            starts, ends = starts[going], ends[going]
            at = starts + step
            rows = passes[at] * passes[at - 1].dot(self.steps)
            passes[at] = rows if step % _RESCALE_EVERY else rows / rows.dot(self.siblings)
        passes /= passes.dot(self.siblings)
        labels = len(self.prior)
        joint = passes[:, :labels] * passes[mirrored, labels:] / emitted
        joint /= joint.dot(self.siblings[:labels, :labels])
        return joint


def _hashes(names: Sequence[str]) -> NDArray[np.int64]:
    """For this process only. Python hashes `if` and 晩 alike, as their bytes are alike."""
    hashes = np.fromiter(map(hash, names), np.int64, len(names))
    return (hashes ^ np.fromiter(map(len, names), np.int64, len(names))) & _LARGEST_HASH


class Capped(dict[int, str]):
    """A count's part in a feature's name. Looking it up is far faster than `min` and a format."""

    def __init__(self, most: int) -> None:
        super().__init__({count: str(min(count, most)) for count in range(100)})

    def __missing__(self, count: int) -> str:
        return self[99]


def pack_names(names: Iterable[str]) -> NDArray[np.uint8]:
    """Feature names as a tensor, since safetensors holds no lists of text."""
    return np.frombuffer("\0".join(names).encode(), np.uint8)


def load_named(path: Path) -> tuple[list[str], dict[str, NDArray[Any]]]:
    """A file's feature names, as `pack_names` stored them, and its tensors."""
    try:
        tensors = load_file(path)
        return tensors["features"].tobytes().decode().split("\0"), tensors
    except (OSError, SafetensorError, KeyError) as error:
        raise ModelError(f"{path}: unreadable ({error}); restore it or train again") from error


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
    names, tensors = load_named(path)
    forward = [np.exp(tensors[key], dtype=float) for key in sorted(tensors) if "transitions" in key]
    blocks = [*forward, *(block.T for block in forward)]
    steps = np.zeros((sum(map(len, blocks)),) * 2)
    for start, block in zip(accumulate(map(len, blocks), initial=0), blocks, strict=False):
        steps[start : start + len(block), start : start + len(block)] = block
    hashes = np.append(_hashes(names[: len(tensors["states"])]), _LARGEST_HASH)
    order = hashes.argsort()
    counts = np.bincount(hashes >> _BUCKET_SHIFT)
    buckets = (counts.cumsum() - counts).astype(np.int32)
    states = np.pad(tensors["states"], ((0, 1), (0, 0))).take(order, axis=0).astype(np.float32)
    prior = tensors["prior"].astype(float)
    return Crfs(hashes[order], buckets, states, prior, steps, (steps > 0).astype(float))
