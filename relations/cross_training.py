"""Training the cross-encoder's adapter."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from toikake.core.manifest import Backbone
from toikake.encoder.network import Head, Network, adapter_rank
from toikake.encoder.runtime import read_adapter
from toikake.encoder.training import Schedule, fit, length_batches
from toikake.encoder.vocabulary import Vocabulary
from toikake.relations import cross_input as cross
from toikake.relations.labels import ENTAILING, EQUIVALENT, RELATIONS, SWAPPED, UNRELATED
from toikake.relations.pairs import Pair, plain, strangers

_BATCH_TOKENS = 1024
_REWORDED = 0.3  # how often a reference gives way to one of its equivalents
_STRANGERS = 0.04  # how often an input is also shown with another group's reference
_STRICT_LINKS = 0.35  # how often a link is taken at its word, as equivalent


@dataclass(frozen=True, slots=True)
class Example:
    sequence: cross.CrossInput
    allowed: tuple[tuple[str, ...], tuple[str, ...]]  # the relations that fit, in each direction
    link: bool | None


def new_network(backbone: Backbone, base: Path | None, seed: int) -> Network:
    torch.manual_seed(seed)
    heads = {cross.HEAD: Head(cross.HEAD_VECTORS, cross.HEAD_OUTPUTS)}
    if base is None:
        return Network(backbone, heads, cross.MARKS, dropout=0.05)
    adapter = read_adapter(base)
    network = Network(backbone, heads, cross.MARKS, adapter_rank(adapter), dropout=0.05)
    network.load_adapter(adapter)
    return network


def train_cross_encoder(
    network: Network,
    pairs: Sequence[Pair],
    epochs: int,
    vocabulary: Vocabulary,
    word_vectors: NDArray[np.float16],
    schedule: Schedule,
    checkpoint: Path,
    on_step: Callable[[int, int, float], None],
) -> None:
    rng = random.Random(schedule.seed)
    tokens = cache(lambda text: cross.tokenize(plain(text), vocabulary))

    def example(pair: Pair) -> Example:
        a, b = tokens(pair.reference), tokens(pair.input)
        allowed = _allowed(pair, rng)
        if rng.random() < 0.5:
            a, b, allowed = b, a, (allowed[1], allowed[0])
        sequence = cross.cross_input(a, b, cross.best_matches(a, b, word_vectors), vocabulary)
        return Example(sequence, allowed, pair.relation != UNRELATED if pair.linked else None)

    batches: list[list[Example]] = []
    for _ in range(epochs):
        examples = map(example, chain(_reworded(pairs, rng), strangers(pairs, _STRANGERS, rng)))
        batches += length_batches(examples, lambda e: len(e.sequence.ids), _BATCH_TOKENS, rng)
    fit(network, batches, _loss, schedule, checkpoint, on_step)


def _reworded(pairs: Sequence[Pair], rng: random.Random) -> Iterator[Pair]:
    """The pairs, some with an equivalent in the reference's place.

    A rewording then meets inputs of every relation, so that its style tells nothing.
    """
    equivalents = defaultdict(list)
    for pair in pairs:
        if pair.relation == EQUIVALENT and not pair.linked:
            equivalents[pair.reference].append(pair.input)
    for pair in pairs:
        others = [text for text in equivalents[pair.reference] if text != pair.input]
        reword = others and rng.random() < _REWORDED
        yield replace(pair, reference=rng.choice(others)) if reword else pair


def _allowed(pair: Pair, rng: random.Random) -> tuple[tuple[str, ...], tuple[str, ...]]:
    if not pair.linked or (pair.relation == EQUIVALENT and rng.random() < _STRICT_LINKS):
        return (pair.relation,), SWAPPED[pair.relation]
    # Users also link a wider or a narrower question as a duplicate, and miss many related ones.
    loose = ENTAILING if pair.relation == EQUIVALENT else RELATIONS[1:]
    return loose, loose


def _loss(network: Network, batch: list[Example]) -> Tensor:
    hidden = network([e.sequence.ids for e in batch], [e.sequence.marks for e in batch])
    weights = np.array([cross.pooling(e.sequence.marks, hidden.shape[1]) for e in batch])
    pooled = (torch.from_numpy(weights).to(hidden) @ hidden).float()[:, cross.DIRECTIONS]
    gap = (pooled[:, :, 0] - pooled[:, :, 1]).abs()
    logits = network.heads[cross.HEAD](torch.cat([pooled.flatten(2), gap], dim=-1)).float()

    fits = [[[r in allowed for r in RELATIONS] for allowed in e.allowed] for e in batch]
    log_probabilities = logits[..., :-1].log_softmax(-1)
    ruled_out = ~torch.tensor(fits, device=logits.device)
    total = -log_probabilities.masked_fill(ruled_out, -torch.inf).logsumexp(-1).mean(1).sum()
    if linked := [index for index, e in enumerate(batch) if e.link is not None]:
        targets = logits.new_tensor([batch[index].link for index in linked])
        scores = logits[linked, :, -1].mean(1)
        total = total + binary_cross_entropy_with_logits(scores, targets, reduction="sum")
    loss: Tensor = total / 32  # not the batch's size, so that a pair in a small one weighs no more
    return loss
