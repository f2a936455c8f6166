"""A trained transformer, loaded for use: token ids in, numpy arrays out."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file
from threadpoolctl import ThreadpoolController

from toikake.core.cpus import core_limit
from toikake.core.errors import ModelError, require_torch
from toikake.core.forks import in_forked_child
from toikake.core.manifest import ADAPTER_FILE, Backbone
from toikake.core.models import Device
from toikake.encoder.int8 import Array, Encode, int8_encoder, runs_in_int8
from toikake.encoder.vocabulary import Vocabulary, load_vocabulary


@dataclass(frozen=True)
class Transformer:
    vocabulary: Vocabulary
    encode: Encode  # (token ids, a mark for each) -> a vector for each token
    adapter: Mapping[str, Array]

    def head(self, name: str, features: Array) -> Array:
        """The outputs of one of the two-layer heads, for a vector or rows of them."""

        def linear(layer: int, values: Array) -> Array:
            key = f"heads.{name}.{layer}"
            return values @ self.adapter[f"{key}.weight"].T + self.adapter[f"{key}.bias"]

        inner = linear(0, features)
        return linear(2, inner * np.tanh(np.logaddexp(0, inner)))  # Mish


def load_transformer(
    path: Path | None,
    backbone: Backbone,
    device: Device = "cpu",
    threads: int = 0,
    first_only: bool = False,
) -> Transformer:
    """Load the adapter at `path` (a file or a model folder), or with None the plain backbone.

    0 threads means one for each available core. With `first_only`, the vectors after the first
    token's may be left out.
    """
    adapter = read_adapter(path) if path else {}
    limit = core_limit()
    if device == "cpu" and runs_in_int8(backbone):
        encode = int8_encoder(backbone, adapter, threads or limit or 0, first_only)
    else:
        require_torch(f"running {backbone.name} on {device}")
        import torch

        from toikake.encoder.network import torch_encoder

        encode = torch_encoder(backbone, adapter, cuda=device == "cuda")
        in_forked_child(lambda: torch.set_num_threads(1))  # OpenMP's threads stay with the parent
    if limit:
        _limit_native_threads(limit)
    return Transformer(load_vocabulary(backbone), encode, adapter)


def _limit_native_threads(cores: int) -> None:
    """BLAS and OpenMP start a thread for each of the machine's cores, and spin a quota away."""
    for library in ThreadpoolController().lib_controllers:
        if library.num_threads > cores:
            library.set_num_threads(cores)


def read_adapter(path: Path) -> dict[str, Array]:
    file = path / ADAPTER_FILE if path.is_dir() else path
    try:
        return {name: value.astype(np.float32) for name, value in load_file(file).items()}
    except (OSError, SafetensorError) as error:
        raise ModelError(f"{file}: unreadable ({error}); restore it or train again") from error


def softmax(logits: NDArray[Any]) -> NDArray[Any]:
    exponentials = np.exp(logits - logits.max(axis=-1, keepdims=True))
    probabilities: NDArray[Any] = exponentials / exponentials.sum(axis=-1, keepdims=True)
    return probabilities
