"""Training the cross-encoder's adapter."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from toikake.core.manifest import Backbone
from toikake.encoder.int8 import word_vectors
from toikake.encoder.job import TrainingJob
from toikake.encoder.network import Head, Network
from toikake.encoder.training import AdapterDesign, length_batches, train_adapter
from toikake.encoder.vocabulary import load_vocabulary
from toikake.relations.labels import ENTAILING, EQUIVALENT, RELATIONS, SWAPPED, UNRELATED
from toikake.relations.model import cross_input as cross
from toikake.relations.pairs import Pair
from toikake.relations.training.augmenting import in_context, reworded, strangers
from toikake.text.normal import plain

_DESIGN = AdapterDesign({cross.HEAD: Head(cross.HEAD_VECTORS, cross.HEAD_OUTPUTS)}, cross.MARKS, 64)
_BATCH_TOKENS = 1024
_STRANGERS = 0.04  # how often an input is also shown with another group's reference
_STRICT_LINKS = 0.35  # how often a link is taken at its word, as equivalent


@dataclass(frozen=True, slots=True)
class PairExample:
    sequence: cross.CrossInput
    allowed: tuple[tuple[str, ...], tuple[str, ...]]  # the relations that fit, in each direction
    link: bool | None


def train_cross_encoder(job: TrainingJob, backbone: Backbone, pairs: Sequence[Pair]) -> None:
    vocabulary, vectors = load_vocabulary(backbone), word_vectors(backbone)
    tokens = cache(lambda text: cross.tokenize(plain(text), vocabulary))

    def example(pair: Pair, rng: random.Random) -> PairExample:
        a, b = tokens(pair.reference), tokens(pair.input)
        allowed = _allowed(pair, rng)
        if rng.random() < 0.5:
            a, b, allowed = b, a, (allowed[1], allowed[0])
        sequence = cross.cross_input(a, b, cross.best_matches(a, b, vectors), vocabulary)
        return PairExample(sequence, allowed, pair.relation != UNRELATED if pair.linked else None)

    def epoch(rng: random.Random) -> list[list[PairExample]]:
        shown = chain(in_context(reworded(pairs, rng), rng), strangers(pairs, _STRANGERS, rng))
        examples = [example(pair, rng) for pair in shown]
        return length_batches(examples, lambda e: len(e.sequence.ids), _BATCH_TOKENS, rng)

    train_adapter(job, backbone, _DESIGN, epoch, _loss)


def _allowed(pair: Pair, rng: random.Random) -> tuple[tuple[str, ...], tuple[str, ...]]:
    if not pair.linked or (pair.relation == EQUIVALENT and rng.random() < _STRICT_LINKS):
        return (pair.relation,), SWAPPED[pair.relation]
    # Users also link a wider or a narrower question as a duplicate, and miss many related ones.
    loose = ENTAILING if pair.relation == EQUIVALENT else RELATIONS[1:]
    return loose, loose


def _loss(network: Network, batch: list[PairExample]) -> Tensor:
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
