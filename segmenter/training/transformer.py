"""Training the adapter and heads of the `types` model."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from toikake.core.manifest import Backbone
from toikake.core.segments import CATEGORIES, TYPES
from toikake.corpora.public_sets import LabelledQuestion
from toikake.encoder.job import TrainingJob
from toikake.encoder.network import PAD_TO, Head, Network
from toikake.encoder.training import AdapterDesign, train_adapter
from toikake.encoder.vocabulary import load_vocabulary
from toikake.segmenter.model.encoding import MARKS
from toikake.segmenter.model.spans import ROLES, place_of
from toikake.segmenter.training.examples import Target, TypeExample, epoch_batches
from toikake.segmenter.training.gold import GoldPost
from toikake.segmenter.training.teaching import TaughtPost

_HEADS = {
    "role": Head(3, len(ROLES)),
    "kind": Head(1, len(TYPES)),  # the type: a torch module may not be called that
    "category": Head(1, len(CATEGORIES)),
    "repeat": Head(3, 1),
}
_RANK = 48  # more than the other tasks', as four heads share it
_TINY = 1e-9  # keeps logarithms finite
_FEW_EPOCHS = 3  # over no more, dropout only slows learning
# Losses are summed, so that a batch with few cores does not make each of them count for more.
_WEIGHTS = {"role": 1 / 40, "kind": 0.6 / 40, "category": 0.6 / 40, "repeat": 0.5 / 40}


def train_transformer(
    job: TrainingJob,
    backbone: Backbone,
    posts: Sequence[GoldPost],
    questions: Sequence[LabelledQuestion],
    taught: Sequence[TaughtPost],
    balanced: bool,
) -> None:
    # Without dropout, a model would learn little from a teacher that it agrees with.
    dropout = 0.1 if taught or job.adapter.epochs > _FEW_EPOCHS else 0.0
    design = AdapterDesign(_HEADS, MARKS, _RANK, dropout)
    epoch = partial(epoch_batches, posts, questions, taught, load_vocabulary(backbone), balanced)
    train_adapter(job, backbone, design, epoch, _loss)


def _loss(network: Network, batch: Sequence[TypeExample]) -> Tensor:
    """A balanced batch has all lengths, and would be mostly padding if it were read at once."""
    alike: dict[int, list[TypeExample]] = defaultdict(list)
    for example in batch:
        alike[(len(example.window.ids) - 1) // (2 * PAD_TO)].append(example)
    return torch.stack([_loss_at_once(network, own) for own in alike.values()]).sum()


def _loss_at_once(network: Network, batch: Sequence[TypeExample]) -> Tensor:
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

    wanted = vectors.new_tensor([target.chances for _, target in targets], dtype=torch.float32)
    if head == "repeat":
        odds = network.heads[head](torch.cat([pick(0), pick(1), pick(0) * pick(1)], dim=1))
        return functional.binary_cross_entropy_with_logits(odds.float(), wanted, reduction="sum")
    if head == "role":
        logits = network.heads[head](torch.cat([pick(0, -1), pick(0), pick(0, 1)], dim=1))
        return _place_loss(logits.float(), wanted)
    return functional.cross_entropy(network.heads[head](pick(0)).float(), wanted, reduction="sum")


def _place_loss(logits: Tensor, wanted: Tensor) -> Tensor:
    """Cross-entropy of a sentence's place and then, in a segment of several, of being its core."""

    chances = logits.softmax(dim=1) + _TINY
    given = torch.stack(list(place_of(chances.T))[:4], dim=1)  # type: ignore[arg-type]
    outside = 1 - wanted[:, :4].sum(dim=1)
    place = outside * chances[:, 0].log() + (wanted[:, :4] * given.log()).sum(dim=1)
    # After O and S, ROLES has a core and then a context for each place.
    part = chances[:, 2:].reshape(-1, 3, 2).sum(dim=1).log().log_softmax(dim=1)
    several = wanted[:, 1:4].sum(dim=1)
    core = (wanted[:, 4] - wanted[:, 0]).clamp(min=0).minimum(several)
    return -(place + core * part[:, 0] + (several - core) * part[:, 1]).sum()
