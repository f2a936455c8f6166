"""A BERT encoder and its adapter as one int8 ONNX graph.

The graph is laid out here rather than traced, so that running a model needs no PyTorch and
always gets ONNX Runtime's fused kernels. It reads one sequence of word vectors: activations are
quantised by their range, which in a batch would make a result depend on its neighbours.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  # teaches numpy to read bfloat16 checkpoints
import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper
from safetensors import safe_open

from toikake.core.errors import ModelError

Array = NDArray[np.float32]
WORD_VECTORS = "embeddings.word_embeddings.weight"

# Seven bits, because eight overflow the 16-bit sums of x86 processors without VNNI.
_WEIGHT_RANGE = 63
_FUSED = "com.microsoft"
_PARTS = ("query", "key", "value")


def weight_reader(checkpoint: Path) -> Callable[[str], Array]:
    """Read a checkpoint's tensors by their names in a bare encoder."""
    file: Any = safe_open(checkpoint, framework="numpy")
    stored = {
        key.replace(".gamma", ".weight").replace(".beta", ".bias"): key
        for key in file.keys()  # noqa: SIM118  # not a dict
    }
    words = next((key for key in stored if key.endswith(WORD_VECTORS)), "")
    prefix = words.removesuffix(WORD_VECTORS)

    def read(name: str) -> Array:
        if prefix + name not in stored:
            raise ModelError(f"{checkpoint}: has no {name}; choose a backbone laid out as BERT")
        return np.asarray(file.get_tensor(stored[prefix + name]), np.float32)

    return read


def build_graph(
    config: Mapping[str, Any],
    read: Callable[[str], Array],
    adapter: Mapping[str, Array],
    layers: Sequence[int],
    first_only: bool,
) -> ModelProto:
    """From each token's vector and mark to `hidden`: (1, tokens, width), or of one token."""
    nodes: list[NodeProto] = []
    constants: list[TensorProto] = []

    def node(kind: str, *inputs: str | NDArray[Any], domain: str = _FUSED, **options: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                constants.append(numpy_helper.from_array(value, f"constant{len(constants)}"))
            names.append(value if isinstance(value, str) else constants[-1].name)
        output = f"{kind}{len(nodes)}"
        nodes.append(helper.make_node(kind, names, [output], domain=domain, **options))
        return output

    def quantised(name: str) -> tuple[NDArray[np.int8], Array, Array]:
        """A linear layer's rounded weights, their scales, and its bias."""
        lora = f"encoder.{name}.lora_{{}}.default.weight"
        weight = read(f"{name}.weight")
        if adapter:
            weight = weight + adapter[lora.format("B")] @ adapter[lora.format("A")]
        scale = np.maximum(np.abs(weight).max(axis=1), 1e-8) / _WEIGHT_RANGE
        return np.round(weight.T / scale).astype(np.int8), scale, read(f"{name}.bias")

    def linear(name: str, source: str) -> str:
        weight, scale, bias = quantised(name)
        return node("DynamicQuantizeMatMul", source, weight, scale, "", bias)

    def attend(name: str, source: str, asking: str) -> str:
        parts, heads = (f"{name}.{part}" for part in _PARTS), config["num_attention_heads"]
        if asking != source:
            projected = map(linear, parts, (asking, source, source))
            return node("MultiHeadAttention", *projected, num_heads=heads)
        weight, scale, bias = map(np.hstack, zip(*map(quantised, parts), strict=True))
        rounded = node("DynamicQuantizeLinear", source, domain="")
        nodes[-1].output.extend([step := f"{rounded}.step", zero := f"{rounded}.zero"])
        return node("QAttention", rounded, weight, bias, step, scale, "", zero, num_heads=heads)

    def add_and_normalise(name: str, left: str, right: str) -> str:
        scale, shift = read(f"{name}.LayerNorm.weight"), read(f"{name}.LayerNorm.bias")
        epsilon = config.get("layer_norm_eps", 1e-12)
        # The fused SkipLayerNormalization is not vectorised, and took a third of all the time.
        added = node("Add", left, right, domain="")
        return node("LayerNormalization", added, scale, shift, domain="", epsilon=epsilon)

    first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
    table = read("embeddings.position_embeddings.weight")[first:]
    table = table + read("embeddings.token_type_embeddings.weight")[0]
    marks = adapter.get("marks.weight", np.zeros((1, table.shape[1]), np.float32))
    words = node("Cast", "words", domain="", to=TensorProto.FLOAT)
    vectors = node("Add", words, node("Gather", marks, "marks", domain=""), domain="")
    length = node("Shape", "marks", domain="")
    positions = node("Slice", table[None], np.array([0]), length, np.array([1]), domain="")
    hidden = add_and_normalise("embeddings", vectors, positions)
    for index in layers:
        layer, offered = f"encoder.layer.{index}", hidden
        if first_only and index == layers[-1]:  # which spares the other tokens most of a layer
            hidden = node("Slice", hidden, np.array([0]), np.array([1]), np.array([1]), domain="")
        attended = attend(f"{layer}.attention.self", offered, hidden)
        attended = linear(f"{layer}.attention.output.dense", attended)
        hidden = add_and_normalise(f"{layer}.attention.output", attended, hidden)
        widened = node("Gelu", linear(f"{layer}.intermediate.dense", hidden))
        narrowed = linear(f"{layer}.output.dense", widened)
        hidden = add_and_normalise(f"{layer}.output", narrowed, hidden)
    nodes[-1].output[0] = "hidden"

    inputs = [
        helper.make_tensor_value_info("words", TensorProto.FLOAT16, [None, table.shape[1]]),
        helper.make_tensor_value_info("marks", TensorProto.INT64, [None]),
    ]
    result = helper.make_tensor_value_info("hidden", TensorProto.FLOAT, [1, None, table.shape[1]])
    return helper.make_model(
        helper.make_graph(nodes, "encoder", inputs, [result], constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        ir_version=9,
    )
