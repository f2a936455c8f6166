"""Training the reader's adapter and heads. `decoding.py` reads the same heads in numpy."""

import random
from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cosine_similarity, cross_entropy

from toikake.core.manifest import Backbone
from toikake.encoder.job import TrainingJob
from toikake.encoder.network import Head, Network
from toikake.encoder.runtime import Transformer, load_transformer
from toikake.encoder.training import AdapterDesign, length_batches, train_adapter
from toikake.encoder.vocabulary import load_vocabulary
from toikake.segmenter.model.sentences import load_splitter
from toikake.tipqa.evaluation.questions import GoldQuestion
from toikake.tipqa.model.heads import (
    ANSWERED,
    FIRST,
    INSETS,
    INSIDE,
    LAST,
    MAX_SENTENCES,
    PHRASE,
    RELATED,
)
from toikake.tipqa.model.windows import MARKS
from toikake.tipqa.training.examples import ExampleMaker, ExampleMix, ReaderExample

_HEADS = {"window": Head(3, 3), "phrase": Head(1, 2 * INSETS), "sentences": Head(3, 3)}
_DESIGN = AdapterDesign(_HEADS, MARKS, learning_rate=8e-4)
_BATCH_TOKENS = 2048  # about a dozen windows
_STYLE_WEIGHT = 0.2  # it is learnt at once
_TEACHER_WEIGHT = 8.0  # of the cosine distance to its vectors, which is small beside other losses


def train_transformer(
    job: TrainingJob,
    backbone: Backbone,
    questions: Sequence[GoldQuestion],
    mix: ExampleMix,
) -> None:
    """A base with more layers is also the teacher, whose vectors the fewer layers learn to give."""
    whole, teacher = job.inherited.backbone, None
    if whole and whole != backbone:
        teacher = load_transformer(job.base, whole, job.adapter.device)
    vocabulary, splitter = load_vocabulary(backbone), load_splitter()

    def epoch(rng: random.Random) -> list[list[ReaderExample]]:
        examples = ExampleMaker(vocabulary, splitter, rng, mix).epoch(questions)
        return length_batches(examples, lambda e: len(e.window.ids), _BATCH_TOKENS, rng)

    train_adapter(job, backbone, _DESIGN, epoch, partial(_loss, teacher=teacher))


def _loss(network: Network, batch: Sequence[ReaderExample], teacher: Transformer | None) -> Tensor:
    hidden = network([e.window.ids for e in batch], [e.window.marks for e in batch])
    summaries, losses = [], []
    for example, vectors in zip(batch, hidden, strict=True):
        context = vectors[example.window.context]
        summaries.append(
            torch.cat([vectors[0], vectors[example.window.question].mean(0), context.mean(0)])
        )
        if teacher:
            taught = vectors.new_tensor(teacher.encode(example.window.ids, example.window.marks))
            distances = 1 - cosine_similarity(vectors[: len(taught)], taught)
            # The first vector stands for the whole window, so it counts as much as all the others.
            losses.append(_TEACHER_WEIGHT * (distances[0] + distances.mean()) / 2)
        if example.edges:
            logits = network.heads["phrase"](context).float()
            edges = torch.stack([half.flatten() for half in logits.split(INSETS, dim=1)])
            losses.append(cross_entropy(edges, torch.tensor(example.edges, device=edges.device)))
        if example.run:
            rows = [
                torch.cat([context[start:end].mean(0), context[start], context[end - 1]])
                for start, end in example.sentences
            ]
            logits = network.heads["sentences"](torch.stack(rows)).float()
            losses.append(_run_loss(logits, *example.run))
    losses.append(_window_loss(network.heads["window"](torch.stack(summaries)).float(), batch))
    return torch.stack(losses).sum() / len(batch)


def _window_loss(logits: Tensor, batch: Sequence[ReaderExample]) -> Tensor:
    targets, weights = torch.zeros_like(logits), torch.zeros_like(logits)
    for column, values in (
        (RELATED, [example.related for example in batch]),
        (ANSWERED, [example.answered for example in batch]),
        (PHRASE, [example.phrase for example in batch]),
    ):
        targets[:, column] = logits.new_tensor([bool(value) for value in values])
        weights[:, column] = logits.new_tensor([value is not None for value in values])
    weights[:, PHRASE] = _STYLE_WEIGHT
    return binary_cross_entropy_with_logits(logits, targets, weights, reduction="sum")


def _run_loss(logits: Tensor, first: int, last: int) -> Tensor:
    """Cross-entropy over all runs of sentences, a run scoring its edges and all that it holds."""
    through = logits[:, INSIDE].cumsum(0)
    before = through - logits[:, INSIDE]
    scores = (logits[:, FIRST] - before)[:, None] + (logits[:, LAST] + through)[None, :]
    allowed = torch.ones_like(scores, dtype=torch.bool).triu().tril(MAX_SENTENCES - 1)
    return scores[allowed].logsumexp(0) - scores[first, last]
