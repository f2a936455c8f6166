"""Running an encoder in int8 on ONNX Runtime, from a cache that is filled on first use."""

import hashlib
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from platformdirs import user_cache_path

from backbone.atomic import atomic_path
from backbone.hub import WEIGHTS, backbone_config, backbone_file
from backbone.manifest import Backbone

Array = NDArray[np.float32]
Encode = Callable[[Sequence[int], Sequence[int]], Array]

_GRAPH_VERSION = 1  # raise it with any change to `graph.py` that changes the file


def runs_in_int8(backbone: Backbone) -> bool:
    """Whether the backbone has the layout that `graph.py` builds."""
    config = backbone_config(backbone)
    return (
        config["model_type"] in ("bert", "roberta", "xlm-roberta", "camembert")
        and config.get("hidden_act", "gelu") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )


def int8_encoder(backbone: Backbone, adapter: Mapping[str, Array], threads: int) -> Encode:
    graph_path, words_path = _cached_files(backbone, adapter)
    # Mapped, so that tasks and workers share the table and only the rows in use are read.
    words = np.asarray(np.load(words_path, mmap_mode="r"))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # it would keep a plan for every length
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(graph_path, options, ["CPUExecutionProvider"])

    def encode(ids: Sequence[int], marks: Sequence[int]) -> Array:
        vectors = words[list(ids)] + adapter["marks.weight"][list(marks)]
        hidden: Array = session.run(None, {"vectors": vectors[None]})[0][0]
        return hidden

    return encode


def _cached_files(backbone: Backbone, adapter: Mapping[str, Array]) -> tuple[Path, Path]:
    folder = Path(os.environ.get("TOIKAKE_CACHE") or user_cache_path("toikake"))
    content = hashlib.sha256(f"{_GRAPH_VERSION} {backbone.revision} {backbone.layers}".encode())
    for name in sorted(adapter):
        content.update(adapter[name].tobytes())
    graph_path = folder / f"encoder-{content.hexdigest()[:24]}.onnx"
    words_path = folder / f"words-{hashlib.sha256(backbone.revision.encode()).hexdigest()[:24]}.npy"
    if graph_path.exists() and words_path.exists():
        return graph_path, words_path

    from backbone.graph import WORD_VECTORS, build_graph, weight_reader

    read = weight_reader(backbone_file(backbone, WEIGHTS))
    if not words_path.exists():
        with atomic_path(words_path) as scratch:
            np.save(scratch, read(WORD_VECTORS).astype(np.float16))
    graph = build_graph(backbone_config(backbone), read, adapter, backbone.layers)
    with atomic_path(graph_path) as scratch:
        scratch.write_bytes(graph.SerializeToString())
    return graph_path, words_path
