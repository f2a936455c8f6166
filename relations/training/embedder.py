"""Training the embedder's adapter, so that a text is nearer to its other half than to others'."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

from toikake.core.manifest import Backbone
from toikake.encoder.embedding import Pooling, trained_pooling
from toikake.encoder.job import TrainingJob
from toikake.encoder.network import Network
from toikake.encoder.training import AdapterDesign, train_adapter
from toikake.encoder.vocabulary import load_vocabulary
from toikake.relations.labels import EQUIVALENT, UNRELATED
from toikake.relations.pairs import Pair
from toikake.text.normal import standard_width

BATCH = 32

_DESIGN = AdapterDesign({}, marks=1, rank=16)
_LEARNING_RATE = 4e-4
_TEMPERATURE = 0.02  # low enough that cosines keep the backbone's scale
_QUESTION_TOKENS = 30
_FARTHEST = 2 / 3  # how often the rewording shown is the one that shares fewest tokens


class Halves(NamedTuple):
    """Two texts that belong together, as token ids."""

    asked: list[int]
    answer: list[int]
    kin: str  # those of one kin are never set against each other
    lookalike: list[int] | None = None  # a text that is no answer


def train_embedder(
    job: TrainingJob, backbone: Backbone, epoch: Callable[[random.Random], Iterable[list[Halves]]]
) -> None:
    vocabulary, pooling = load_vocabulary(backbone), trained_pooling(backbone)

    def vectors(network: Network, texts: Iterable[list[int]]) -> Tensor:
        return _pooled(
            network, [[vocabulary.start, *t, vocabulary.separator] for t in texts], pooling
        )

    def loss(network: Network, batch: list[Halves]) -> Tensor:
        offered = [*(h.answer for h in batch), *(h.lookalike for h in batch if h.lookalike)]
        return _loss(batch, vectors(network, (h.asked for h in batch)), vectors(network, offered))

    options = replace(job.adapter, learning_rate=job.adapter.learning_rate or _LEARNING_RATE)
    train_adapter(replace(job, adapter=options), backbone, _DESIGN, epoch, loss)


def rewording_batches(
    pairs: Sequence[Pair], backbone: Backbone, rng: random.Random
) -> list[list[Halves]]:
    """Each reference with a rewording and an unrelated lookalike.

    A batch keeps its file's order, so that it is about few subjects, as a site is.
    """
    vocabulary = load_vocabulary(backbone)
    ids = cache(lambda text: vocabulary.ids(standard_width(text))[:_QUESTION_TOKENS])
    groups: dict[str, dict[str, list[list[int]]]] = defaultdict(lambda: defaultdict(list))
    for pair in pairs:
        groups[pair.reference][pair.relation].append(ids(pair.input))
    halves = []
    for reference, inputs in groups.items():
        if inputs[EQUIVALENT] and inputs[UNRELATED]:
            own = ids(reference)
            same = sorted(inputs[EQUIVALENT], key=lambda other: len({*own} & {*other}))
            asked = same.pop(0 if rng.random() < _FARTHEST else rng.randrange(len(same)))
            answer = rng.choice([own, own, *same])
            halves.append(Halves(asked, answer, reference, rng.choice(inputs[UNRELATED])))
    shift = rng.randrange(BATCH)
    halves = halves[shift:] + halves[:shift]
    batches = [halves[start : start + BATCH] for start in range(0, len(halves), BATCH)]
    rng.shuffle(batches)
    return batches


def _pooled(network: Network, ids: list[list[int]], pooling: Pooling) -> Tensor:
    hidden: Tensor = network(ids, [[0] * len(row) for row in ids])
    if pooling == "first":
        return hidden[:, 0]
    return torch.stack([own[: len(row)].sum(0) for own, row in zip(hidden, ids, strict=True)])


def _loss(batch: list[Halves], asked: Tensor, offered: Tensor) -> Tensor:
    kin = torch.zeros(len(asked), len(offered), dtype=torch.bool, device=asked.device)
    kin[:, : len(batch)] = torch.tensor(
        [[a is not b and (a.kin == b.kin or a.answer == b.answer) for b in batch] for a in batch]
    )
    with torch.autocast(asked.device.type, enabled=False):  # bfloat16 is too coarse for cosines
        logits = (normalize(asked) @ normalize(offered).T / _TEMPERATURE).masked_fill(
            kin, -torch.inf
        )
        return cross_entropy(logits, torch.arange(len(batch), device=logits.device))
