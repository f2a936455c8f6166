"""The backbone in PyTorch, with a LoRA adapter, token marks and heads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
import transformers
from peft import LoraConfig, inject_adapter_in_model
from safetensors.torch import save_file
from torch import Tensor, nn

from toikake.core.atomic import atomic_path
from toikake.core.errors import ModelError
from toikake.core.manifest import Backbone
from toikake.encoder.hub import CONFIG, WEIGHTS, backbone_file
from toikake.encoder.int8 import Array, Encode

PAD_TO = 8  # few distinct shapes keep the CPU's compiled kernels in use
_HEAD_WIDTH = 256


@dataclass(frozen=True)
class Head:
    vectors: int  # how many of the encoder's vectors it reads, side by side
    outputs: int


class Network(nn.Module):
    """A frozen encoder and all that a task trains on top of it.

    A mark is a small number given with each token (in the title, shared with the other
    question...). Each has a learnt vector, which is added to the word's.
    """

    def __init__(
        self,
        backbone: Backbone,
        heads: Mapping[str, Head],
        marks: int,
        rank: int = 32,
        dropout: float = 0.1,
    ) -> None:
        super().__init__()
        self.encoder = _pretrained(backbone)
        adapted = [n for n, m in self.encoder.named_modules() if isinstance(m, nn.Linear)]
        # alpha = rank makes the update plainly B @ A, which is how the int8 runtime merges it.
        lora = LoraConfig(r=rank, lora_alpha=rank, target_modules=adapted)
        inject_adapter_in_model(lora, self.encoder)
        for name, module in self.encoder.named_modules():
            if isinstance(module, nn.Dropout):
                # Dropping attention weights is slow on a CPU, and gains little.
                module.p = 0.0 if name.endswith("self.dropout") else dropout
            if hasattr(module, "cast_input_dtype_enabled"):
                module.cast_input_dtype_enabled = False  # autocast does it, with fewer copies
        width = self.encoder.config.hidden_size
        self.marks = nn.Embedding.from_pretrained(torch.zeros(marks, width), freeze=False)  # type: ignore[no-untyped-call]
        self.heads = nn.ModuleDict(
            {
                name: nn.Sequential(
                    nn.Linear(head.vectors * width, _HEAD_WIDTH),
                    nn.Mish(),
                    nn.Linear(_HEAD_WIDTH, head.outputs),
                )
                for name, head in heads.items()
            }
        )

    def forward(self, ids: Sequence[Sequence[int]], marks: Sequence[Sequence[int]]) -> Tensor:
        """Token vectors (sequences, padded length, width) for sequences of any lengths."""
        length = -(-max(map(len, ids)) // PAD_TO) * PAD_TO

        def padded(rows: Sequence[Sequence[int]]) -> Tensor:
            filled = [[*row, *[0] * (length - len(row))] for row in rows]
            return torch.tensor(filled, device=self.marks.weight.device)

        words = self.encoder.get_input_embeddings()(padded(ids))
        hidden: Tensor = self.encoder(
            inputs_embeds=words + self.marks(padded(marks)).to(words.dtype),
            attention_mask=padded([[1] * len(row) for row in ids]),
        ).last_hidden_state
        return hidden.float()

    def trainable(self) -> dict[str, nn.Parameter]:
        return {name: value for name, value in self.named_parameters() if value.requires_grad}

    def load_adapter(self, adapter: Mapping[str, Array]) -> None:
        """Start from another run's weights. Heads that only one side has are left alone."""
        self.load_state_dict({k: torch.from_numpy(v) for k, v in adapter.items()}, strict=False)

    def save_adapter(self, path: Path) -> None:
        with atomic_path(path) as scratch:
            save_file({k: v.detach().half().cpu() for k, v in self.trainable().items()}, scratch)


def adapter_rank(adapter: Mapping[str, Array]) -> int:
    return next(len(value) for name, value in adapter.items() if ".lora_A." in name)


def torch_device(cuda: bool) -> torch.device:
    if cuda and not torch.cuda.is_available():
        raise ModelError("PyTorch finds no CUDA device; install its CUDA build or use --device cpu")
    return torch.device("cuda" if cuda else "cpu")


def torch_encoder(backbone: Backbone, adapter: Mapping[str, Array], cuda: bool) -> Encode:
    device = torch_device(cuda)
    shape = (len(adapter["marks.weight"]), adapter_rank(adapter)) if adapter else (1, 1)
    network = Network(backbone, {}, *shape)
    network.load_adapter(adapter)
    network.to(device, torch.float16 if cuda else torch.float32).eval()

    @torch.inference_mode()
    def encode(ids: Sequence[int], marks: Sequence[int]) -> Array:
        hidden: Array = network([ids], [marks])[0, : len(ids)].cpu().numpy()
        return hidden

    return encode


def _pretrained(backbone: Backbone) -> transformers.PreTrainedModel:
    transformers.logging.set_verbosity_error()  # leaving out the upper layers is no news
    transformers.logging.disable_progress_bar()
    backbone_file(backbone, CONFIG)
    encoder: transformers.PreTrainedModel = transformers.AutoModel.from_pretrained(
        backbone_file(backbone, WEIGHTS).parent,
        num_hidden_layers=backbone.layers,
        attn_implementation="eager",  # half again as fast as SDPA to train on a CPU
        use_safetensors=True,
        dtype=torch.float32,
    )
    for number in backbone.skipped:  # by name, so that the others keep theirs
        delattr(encoder.get_submodule("encoder.layer"), str(number - 1))
    if hasattr(encoder, "pooler"):
        encoder.pooler = None
    return encoder
