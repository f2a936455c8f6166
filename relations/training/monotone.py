"""Fitting a small network that ranks posts and gives each a probability.

It is monotone: more likeness never lowers the probability. A free network fits the training
archives as well, but does worse on others.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from toikake.encoder.int8 import Array

_WIDTH, _EPOCHS, _BATCH, _LEARNING_RATE = 12, 6, 128, 0.02
_NOISE = 0.3  # deviations, added to each input, so that no one signal is leant on
_DECAY = 1e-4
_LEAST_DEVIATION = 0.02
_ABSENT = -30.0  # the log-odds that pad a query's list of posts


@dataclass(frozen=True)
class RankedList:
    """One query's rows. A post with several counts by its best."""

    rows: Array
    posts: NDArray[np.int64]  # of each row, from 0
    labels: Array  # of each post
    kind: str


def fit_monotone(
    lists: Sequence[RankedList], weights: Mapping[str, float], directions: Sequence[int], seed: int
) -> list[Array]:
    """The inner weights and shifts, the outer weights and the bias, for rows as they are.

    `weights` has what a query of each kind counts for.
    `directions` has 1 for an input that may only raise the output, -1 for lower, and 0 for either.
    """
    torch.manual_seed(seed)
    stacked = np.concatenate([one.rows for one in lists])
    means, deviations = stacked.mean(axis=0), stacked.std(axis=0) + _LEAST_DEVIATION
    mean_weight = fmean(weights[one.kind] for one in lists)
    signs = torch.tensor(directions).float()[:, None]
    start = torch.randn(len(signs), _WIDTH) / 20
    inner = torch.where(signs == 0, start, start.abs() * signs)
    shift, outer = torch.randn(_WIDTH) - 1, torch.full((_WIDTH,), 4 / _WIDTH)
    bias = torch.tensor(-2.0)
    optimizer = torch.optim.Adam([p.requires_grad_() for p in (inner, shift, outer, bias)])
    batches = [
        b for _ in range(_EPOCHS + 1) for b in torch.split(torch.randperm(len(lists)), _BATCH)
    ]
    for step, indexes in enumerate(batches):
        optimizer.param_groups[0]["lr"] = _LEARNING_RATE * (1 - step / len(batches))
        batch = [lists[index] for index in indexes.tolist()]
        rows = torch.from_numpy((np.concatenate([one.rows for one in batch]) - means) / deviations)
        # Noise makes a network too unsure, so the last epoch has none and calibrates it.
        is_calibrating = step >= len(batches) * _EPOCHS / (_EPOCHS + 1)
        rows = rows if is_calibrating else rows + _NOISE * torch.randn_like(rows)
        hidden = torch.tanh(rows @ inner + shift)
        log_odds = (hidden.detach() if is_calibrating else hidden) @ outer + bias
        optimizer.zero_grad()
        weighing = torch.tensor([weights[one.kind] / mean_weight for one in batch])
        decay = _DECAY * (inner.square().sum() + outer.square().sum())
        torch.autograd.backward((_losses(log_odds, batch) * weighing).mean() + decay)
        optimizer.step()
        with torch.no_grad():
            inner[inner * signs < 0] = 0
            outer.clamp_(min=0)
    scaled, shifts, *last = (p.detach().numpy() for p in (inner, shift, outer, bias))
    return [scaled / deviations[:, None], shifts - (means / deviations) @ scaled, *last]


def _losses(log_odds: Tensor, batch: Sequence[RankedList]) -> Tensor:
    """Each post's probability should be its label, and a wanted post should come first."""
    width = max(len(one.labels) for one in batch)
    labels = torch.full((len(batch), width), -1.0)
    for row, one in zip(labels, batch, strict=True):
        row[: len(one.labels)] = torch.from_numpy(one.labels)
    present, labels = labels >= 0, labels.clamp(min=0)
    places = torch.from_numpy(np.concatenate([b.posts + n * width for n, b in enumerate(batch)]))
    best = torch.full((labels.numel(),), _ABSENT).scatter_reduce(0, places, log_odds, "amax")
    best = best.view_as(labels)
    each = (binary_cross_entropy_with_logits(best, labels, reduction="none") * present).sum(1)
    first = -(best.log_softmax(1) + (labels + 1e-6).log()).logsumexp(1) * (labels.amax(1) >= 0.5)
    return each + first
