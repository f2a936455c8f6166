"""Training the adapter and heads of the `types` model."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from toikake.core.manifest import Backbone
from toikake.core.segments import CATEGORIES, TYPES
from toikake.corpora.public_sets import LabelledQuestion
from toikake.encoder.job import TrainingJob
from toikake.encoder.network import Head, Network
from toikake.encoder.training import AdapterDesign, train_adapter
from toikake.encoder.vocabulary import load_vocabulary
from toikake.segmenter.model.encoding import MARKS
from toikake.segmenter.model.spans import ROLES
from toikake.segmenter.training.examples import Target, TypeExample, epoch_batches
from toikake.segmenter.training.gold import GoldPost

_HEADS = {
    "role": Head(3, len(ROLES)),
    "kind": Head(1, len(TYPES)),  # the type: a torch module may not be called that
    "category": Head(1, len(CATEGORIES)),
    "repeat": Head(3, 1),
}
_RANK = 48  # more than the other tasks', as four heads share it
_SMOOTHING = 0.05  # a second pass of labelling changes about this share of types and categories
_FEW_EPOCHS = 3  # over no more, dropout only slows learning
# Losses are summed, so that a batch with few cores does not make each of them count for more.
_WEIGHTS = {"role": 1 / 40, "kind": 0.6 / 40, "category": 0.6 / 40, "repeat": 0.5 / 40}


def train_transformer(
    job: TrainingJob,
    backbone: Backbone,
    posts: Sequence[GoldPost],
    questions: Sequence[LabelledQuestion],
    balanced: bool,
) -> None:
    design = AdapterDesign(
        _HEADS, MARKS, _RANK, dropout=0.1 if job.adapter.epochs > _FEW_EPOCHS else 0.0
    )
    epoch = partial(epoch_batches, posts, questions, load_vocabulary(backbone), balanced)
    train_adapter(job, backbone, design, epoch, _loss)


def _loss(network: Network, batch: Sequence[TypeExample]) -> Tensor:
    hidden = network([e.window.ids for e in batch], [e.window.marks for e in batch])
    # As `Classifier` pools them, with an empty sentence before the first and after the last.
    pooling = torch.zeros(
        len(batch), max(len(e.window.sentences) for e in batch) + 2, hidden.size(1)
    )
    for row, example in enumerate(batch):
        for sentence, (start, end) in enumerate(example.window.sentences, 1):
            pooling[row, sentence, start:end] = 0.5 / (end - start)
            pooling[row, sentence, end - 1] += 0.5
    vectors = pooling.to(hidden.device) @ hidden
    total: Tensor = hidden.new_zeros(())
    for head, weight in _WEIGHTS.items():
        if targets := [
            (row, t) for row, e in enumerate(batch) for t in e.targets if t.head == head
        ]:
            total = total + weight * _head_loss(network, head, vectors, targets)
    return total


def _head_loss(
    network: Network, head: str, vectors: Tensor, targets: Sequence[tuple[int, Target]]
) -> Tensor:
    def pick(which: int, shift: int = 0) -> Tensor:
        rows = [row for row, _ in targets]
        return vectors[rows, [target.sentences[which] + 1 + shift for _, target in targets]]

    labels = torch.tensor([target.label for _, target in targets], device=vectors.device)
    if head == "repeat":
        odds = network.heads[head](torch.cat([pick(0), pick(1), pick(0) * pick(1)], dim=1))
        return functional.binary_cross_entropy_with_logits(
            odds[:, 0].float(), labels.float(), reduction="sum"
        )
    features = torch.cat([pick(0, -1), pick(0), pick(0, 1)], dim=1) if head == "role" else pick(0)
    logits = network.heads[head](features).float()
    smoothing = 0.0 if head == "role" else _SMOOTHING
    return functional.cross_entropy(logits, labels, reduction="sum", label_smoothing=smoothing)
