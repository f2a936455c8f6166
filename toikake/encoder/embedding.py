"""One vector for a text, from an encoder that was trained to give one."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from toikake.core.manifest import Backbone
from toikake.encoder.hub import backbone_config
from toikake.encoder.int8 import Array
from toikake.encoder.runtime import Transformer

Pooling = Literal["first", "mean"]  # the first token's vector, or the mean of all


def trained_pooling(backbone: Backbone) -> Pooling:
    """Granite's embedders were trained on their first token, and most others on the mean."""
    names = backbone.name + backbone_config(backbone).get("_name_or_path", "")
    return "first" if "granite-embedding" in names else "mean"


def embed(ids: list[int], encoder: Transformer, pooling: Pooling, window: int) -> Array:
    """The vector of length 1 for token ids, read `window` at a time."""
    vocabulary, parts = encoder.vocabulary, []
    for start in range(0, max(1, len(ids)), window):
        tokens = [vocabulary.start, *ids[start : start + window], vocabulary.separator]
        hidden = encoder.encode(tokens, [0] * len(tokens))
        parts.append(hidden[0] * len(tokens) if pooling == "first" else hidden.sum(axis=0))
    return unit_rows(np.sum(parts, axis=0))


def unit_rows(rows: NDArray[np.floating]) -> Array:
    single = rows.astype(np.float32)
    units: Array = single / np.maximum(np.linalg.norm(single, axis=-1, keepdims=True), 1e-9)
    return units
