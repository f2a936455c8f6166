"""Running an encoder in int8 on ONNX Runtime, from a cache that is filled on first use."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from toikake.core.atomic import atomic_path
from toikake.core.cache import cache_path
from toikake.core.forks import PerProcess
from toikake.core.manifest import Backbone
from toikake.core.models import loaded_once
from toikake.encoder.hub import INT8_FAMILIES, WEIGHTS, backbone_config, backbone_file

Array = NDArray[np.float32]
Encode = Callable[[Sequence[int], Sequence[int]], Array]

_GRAPH_VERSION = 3  # raise it with any change to `onnx_layout.py` that changes the file

# For a program that imported it before toikake, which is too late for the variable that we set.
onnxruntime.disable_telemetry_events()


def runs_in_int8(backbone: Backbone) -> bool:
    """Whether the backbone has the layout that `onnx_layout.py` builds."""
    config = backbone_config(backbone)
    return (
        config["model_type"] in INT8_FAMILIES
        and config.get("hidden_act", "gelu") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )


def int8_encoder(
    backbone: Backbone, adapter: Mapping[str, Array], threads: int, first_only: bool
) -> Encode:
    """The backbone with `adapter` merged in; with an empty one, as it was pretrained."""
    words = word_vectors(backbone)
    graph = _cached_graph(backbone, adapter, first_only)
    session = PerProcess(lambda: _session(graph, threads))

    def encode(ids: Sequence[int], marks: Sequence[int]) -> Array:
        given = {"words": words.take(ids, axis=0), "marks": np.array(marks, np.int64)}
        hidden: Array = session().run(None, given)[0][0]
        return hidden

    return encode


def _session(graph: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # The graph is laid out as it runs fastest, and the optimiser would fuse what was kept apart.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_pattern = False  # it would keep a plan for every length
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


def word_vectors(backbone: Backbone) -> NDArray[np.float16]:
    """A row for each token id. It is mapped from a file, which tasks and workers share."""
    path = cache_path("words", [backbone.revision.encode()], ".npy")
    if not path.exists():
        from toikake.encoder.onnx_layout import WORD_VECTORS, weight_reader

        table = weight_reader(backbone_file(backbone, WEIGHTS))(WORD_VECTORS)
        with atomic_path(path) as scratch:
            np.save(scratch, table.astype(np.float16))
    return _mapped(path)


@loaded_once
def _mapped(path: Path) -> NDArray[np.float16]:
    return np.asarray(np.load(path, mmap_mode="r"))


def _cached_graph(backbone: Backbone, adapter: Mapping[str, Array], first_only: bool) -> Path:
    layout = f"{_GRAPH_VERSION} {backbone.revision} {backbone.used} {first_only}".encode()
    weights = [adapter[name].tobytes() for name in sorted(adapter)]
    path = cache_path("encoder", [layout, *weights], ".onnx")
    if not path.exists():
        from toikake.encoder.onnx_layout import build_graph, weight_reader

        read = weight_reader(backbone_file(backbone, WEIGHTS))
        graph = build_graph(backbone_config(backbone), read, adapter, backbone.used, first_only)
        with atomic_path(path) as scratch:
            scratch.write_bytes(graph.SerializeToString())
    return path
