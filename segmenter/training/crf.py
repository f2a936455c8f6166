"""Training CRFs with sklearn-crfsuite."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from safetensors.numpy import load_file, save_file
from sklearn_crfsuite import CRF

from toikake.core.atomic import atomic_path
from toikake.core.errors import InputError
from toikake.core.manifest import CHECKPOINT_PREFIX
from toikake.core.native import native_path
from toikake.segmenter.model.crf import NEVER, Features, Weights, save_crfs

FEWEST_POSTS = 3  # behind each feature, so that a model does not contain its training posts
_NEGLIGIBLE = 0.01  # smaller weights are dropped, to keep the file small


@dataclass(frozen=True)
class Tagging:
    """What one CRF is to learn, and how."""

    labels: Sequence[str]
    tags: Sequence[list[str]]  # for each sequence, or for as many of the first
    l1: float
    l2: float
    iterations: int = 100  # CRFsuite's passes, at most


def train_crfs(
    sequences: Sequence[Features], sources: Sequence[str], taggings: Sequence[Tagging], path: Path
) -> None:
    """Train CRFs on the same features, into one file. `sources` tells distinct posts apart;
    sequences past its end bring no features of their own.

    CRFsuite cannot stop and go on, so each finished CRF is a checkpoint.
    """
    names = common_features(sequences[: len(sources)], sources)
    # By number, since CRFsuite reports its weights as text in which a name could be anything.
    numbers = {name: str(number) for number, name in enumerate(names)}
    numbered = [[[numbers[n] for n in item if n in numbers] for item in s] for s in sequences]
    digest = hashlib.sha256(repr(numbered).encode())
    crfs = []
    for tagging in taggings:
        digest.update(repr(tagging).encode())
        checkpoint = path.with_name(f"{CHECKPOINT_PREFIX}-{digest.hexdigest()[:16]}.safetensors")
        if not checkpoint.exists():
            with atomic_path(checkpoint) as scratch:
                save_file(asdict(_fit(numbered, len(names), tagging)), scratch)
        crfs.append(Weights(**load_file(checkpoint)))
    save_crfs(path, names, crfs)


def common_features(sequences: Sequence[Features], sources: Sequence[str]) -> list[str]:
    by_source: dict[str, list[Features]] = {}
    for source, features in zip(sources, sequences, strict=True):
        by_source.setdefault(source, []).append(features)
    counts: Counter[str] = Counter()
    for versions in by_source.values():
        counts.update({name for features in versions for item in features for name in item})
    return sorted(name for name, count in counts.items() if count >= FEWEST_POSTS)


@contextmanager
def fitted_crf(
    sequences: Sequence[Features], tags: Sequence[list[str]], **settings: float
) -> Iterator[CRF]:
    """CRFsuite keeps its model in a file, which lasts as long as the block."""
    with TemporaryDirectory() as folder:
        file = native_path(Path(folder, "model"))
        yield CRF(model_filename=file, **settings).fit(sequences, tags)


def _fit(numbered: Sequence[Features], features: int, tagging: Tagging) -> Weights:
    seen = {tag for row in tagging.tags for tag in row}
    if len(seen) < 2 or not features:
        raise InputError("too few labelled posts to learn from; give at least a few dozen")
    tagged = numbered[: len(tagging.tags)]
    settings = {"c1": tagging.l1, "c2": tagging.l2, "max_iterations": tagging.iterations}
    with fitted_crf(tagged, tagging.tags, all_possible_transitions=True, **settings) as crf:
        by_state, by_transition = crf.state_features_, crf.transition_features_
    column = {label: index for index, label in enumerate(tagging.labels)}
    states = np.zeros((features, len(column)), np.float32)
    for (number, label), weight in by_state.items():
        states[int(number), column[label]] = weight * (abs(weight) > _NEGLIGIBLE)
    transitions = np.zeros((len(column), len(column)), np.float32)
    for (source, target), weight in by_transition.items():
        transitions[column[source], column[target]] = weight
    prior = np.array([0 if label in seen else NEVER for label in column], np.float32)
    return Weights(states, transitions, prior)
