"""Training an adapter and its heads, for any task: seeded, and resumed from its checkpoint."""

import hashlib
import random
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from toikake.core.atomic import atomic_path
from toikake.core.manifest import ADAPTER_FILE, CHECKPOINT_PREFIX, Backbone
from toikake.encoder.job import OnStep, TrainingJob
from toikake.encoder.network import PAD_TO, Head, Network, adapter_rank, torch_device
from toikake.encoder.runtime import read_adapter

Example = TypeVar("Example")
Batch = TypeVar("Batch")

_WARM_UP = 0.06  # of the steps; Adam's first estimates are too rough for the full rate
_ADAPTING_RATE = 3e-4  # about a third of a new adapter's, so that a base keeps what it knows
_CHECKPOINT_SECONDS = 30


@dataclass(frozen=True)
class AdapterDesign:
    """What a task puts on the backbone. A base brings its own rank and `_ADAPTING_RATE`."""

    heads: Mapping[str, Head]
    marks: int
    rank: int = 32
    dropout: float = 0.0
    learning_rate: float = 1e-3


@dataclass(frozen=True)
class Schedule:
    learning_rate: float = 1e-3
    seed: int = 0
    cuda: bool = False


def train_adapter(
    job: TrainingJob,
    backbone: Backbone,
    design: AdapterDesign,
    epoch: Callable[[random.Random], Iterable[Batch]],
    loss: Callable[[Network, Batch], Tensor],
) -> None:
    """Write an adapter into the job's draft. `epoch` draws the batches of one pass."""
    rng = random.Random(job.seed)
    batches = [batch for _ in range(job.adapter.epochs) for batch in epoch(rng)]
    start = read_adapter(job.base) if job.base else {}
    rank = adapter_rank(start) if start else design.rank
    torch.manual_seed(job.seed)
    network = Network(backbone, design.heads, design.marks, rank, design.dropout)
    network.load_adapter(start)
    rate = job.adapter.learning_rate or (_ADAPTING_RATE if start else design.learning_rate)
    schedule = Schedule(rate, job.seed, cuda=job.adapter.device == "cuda")
    checkpoint = job.draft / f"{CHECKPOINT_PREFIX}.safetensors"
    fit(network, batches, loss, schedule, checkpoint, job.on_step)
    network.save_adapter(job.draft / ADAPTER_FILE)


def length_batches(
    examples: Iterable[Example], length: Callable[[Example], int], tokens: int, rng: random.Random
) -> list[list[Example]]:
    """Shuffled batches of about `tokens` tokens, of like lengths so that little is padding."""
    shuffled = list(examples)
    rng.shuffle(shuffled)
    buckets: dict[int, list[Example]] = defaultdict(list)
    for example in shuffled:
        step = PAD_TO if length(example) <= 128 else 2 * PAD_TO
        buckets[-(-length(example) // step) * step].append(example)
    batches = []
    for padded, bucket in buckets.items():
        size = max(1, tokens // padded)
        batches += [bucket[start : start + size] for start in range(0, len(bucket), size)]
    rng.shuffle(batches)
    return batches


def fit(
    network: Network,
    batches: Sequence[Batch],
    loss: Callable[[Network, Batch], Tensor],
    schedule: Schedule,
    checkpoint: Path,
    on_step: OnStep = lambda step, steps, loss: None,
) -> None:
    """Take one step for each batch; `batches` holds all epochs.

    A checkpoint of the same batches, schedule and starting weights is continued, to the result
    of an unbroken run; any other is ignored. Batches are told apart by their `repr`.
    """
    run = _fingerprint(network, batches, schedule)
    device = torch_device(schedule.cuda)
    network.to(device).train()
    bfloat16 = _has_bfloat16(schedule.cuda)
    if bfloat16:
        for frozen in (p for p in network.parameters() if not p.requires_grad):
            frozen.data = frozen.data.bfloat16()
    parameters = list(network.trainable().values())
    optimizer = torch.optim.AdamW(parameters, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    done = _restore(checkpoint, run, network, optimizer)
    saved = time.monotonic()
    for step in range(done, len(batches)):
        torch.manual_seed(schedule.seed * 1_000_003 + step)  # so that resuming repeats dropout
        progress = (step + 0.5) / len(batches)
        rate = min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
        optimizer.param_groups[0]["lr"] = schedule.learning_rate * rate
        with torch.autocast(device.type, torch.bfloat16, enabled=bfloat16):
            value = loss(network, batches[step])
        value.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        if time.monotonic() - saved >= _CHECKPOINT_SECONDS or step + 1 == len(batches):
            _save(checkpoint, run, step + 1, network, optimizer)
            saved = time.monotonic()
        on_step(step + 1, len(batches), value.item())
    network.float().eval()


def _has_bfloat16(cuda: bool) -> bool:
    """Where the hardware has it, bfloat16 halves the time; emulated, it is far slower."""
    if cuda:
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return torch.cpu._is_avx512_bf16_supported()


def _fingerprint(network: Network, batches: Sequence[object], schedule: Schedule) -> str:
    digest = hashlib.sha256(f"{schedule} {network.encoder.config.name_or_path}".encode())
    for value in network.trainable().values():
        digest.update(value.detach().cpu().numpy().tobytes())
    for batch in batches:
        digest.update(repr(batch).encode())
    return digest.hexdigest()


def _save(
    path: Path, run: str, step: int, network: Network, optimizer: torch.optim.Optimizer
) -> None:
    tensors = {name: value.detach() for name, value in network.trainable().items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{index}/{key}": value for key, value in state.items()}
    with atomic_path(path) as scratch:
        save_file(tensors, scratch, {"run": run, "step": str(step)})


def _restore(path: Path, run: str, network: Network, optimizer: torch.optim.Optimizer) -> int:
    """Load this run's checkpoint, if there is one, and return how many steps it has done."""
    if not path.exists():
        return 0
    with safe_open(path, framework="pt") as file:
        metadata = file.metadata()
    if metadata["run"] != run:
        return 0
    tensors = load_file(path)
    network.load_state_dict(tensors, strict=False)
    state: dict[int, dict[str, Tensor]] = defaultdict(dict)
    for name, value in tensors.items():
        if name.startswith("optimizer/"):
            _, index, key = name.split("/")
            state[int(index)][key] = value
    optimizer.load_state_dict({**optimizer.state_dict(), "state": state})
    return int(metadata["step"])
