"""Fitting the reader's adapter in PyTorch."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path

import torch

from toikake.core.manifest import ADAPTER_FILE, CHECKPOINT_PREFIX, Backbone
from toikake.core.segments import Span
from toikake.encoder.network import Network, adapter_rank
from toikake.encoder.runtime import read_adapter
from toikake.encoder.training import Schedule, fit, length_batches
from toikake.encoder.vocabulary import load_vocabulary
from toikake.tipqa.model.questions import GoldQuestion
from toikake.tipqa.model.windows import MARKS
from toikake.tipqa.training.examples import ExampleMaker
from toikake.tipqa.training.loss import HEADS, reader_loss

_BATCH_TOKENS = 2048
_RANK = 32


def fit_adapter(
    questions: Sequence[GoldQuestion],
    split: Callable[[str], list[Span]],
    backbone: Backbone,
    base: Path | None,
    folder: Path,
    epochs: int,
    mismatched: float,
    schedule: Schedule,
    on_step: Callable[[int, int, float], None],
) -> None:
    """Write an adapter into `folder`, going on from that of `base` if there is one."""
    rng = random.Random(schedule.seed)
    maker = ExampleMaker(load_vocabulary(backbone), split, rng, mismatched)
    batches = [
        batch
        for _ in range(epochs)
        for batch in length_batches(
            maker.epoch(questions), lambda example: len(example.window.ids), _BATCH_TOKENS, rng
        )
    ]
    start = read_adapter(base) if base else {}
    torch.manual_seed(schedule.seed)
    network = Network(backbone, HEADS, MARKS, adapter_rank(start) if start else _RANK, dropout=0.0)
    network.load_adapter(start)
    checkpoint = folder / f"{CHECKPOINT_PREFIX}.safetensors"
    fit(network, batches, reader_loss, schedule, checkpoint, on_step)
    network.save_adapter(folder / ADAPTER_FILE)
    checkpoint.unlink()
