"""Finding a backbone's files: in a folder, in the Hugging Face cache, or on the hub."""

import json
import os
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from toikake.core.errors import ModelError
from toikake.core.manifest import Backbone, file_digest
from toikake.core.terminal import say

DEFAULT_BACKBONE = "ibm-granite/granite-embedding-107m-multilingual"
CONFIG, TOKENIZER, WEIGHTS = "config.json", "tokenizer.json", "model.safetensors"

# By `model_type`. The first kind runs on ONNX Runtime, the second needs PyTorch.
INT8_FAMILIES = ("bert", "camembert", "roberta", "xlm-roberta")
TORCH_FAMILIES = ("deberta-v2", "distilbert", "electra", "modernbert", "mpnet")
SUPPORTED = (
    f"a backbone has {CONFIG}, {TOKENIZER} and one {WEIGHTS}, as `save_pretrained` writes them, "
    f"and its model_type is one of {', '.join(INT8_FAMILIES + TORCH_FAMILIES)}"
)

_COMMIT_DIGITS = 40  # a folder's revision, the digest of its weights, has 64


class Pin(NamedTuple):
    commit: str
    weights: str  # their SHA-256, by which a local copy is known


PINS = {
    DEFAULT_BACKBONE: Pin(
        "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
        "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283",
    ),
    "ibm-granite/granite-embedding-278m-multilingual": Pin(
        "a9cb5338491faf32b73dd17b714a31821c021bbf",
        "b522423ae15d1a6fd48c55ef4f599c0c2c0737603da94e4b4815760c2c06ebac",
    ),
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": Pin(
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    ),
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1": Pin(
        "1427fd652930e4ba29e8149678df786c240d8825",
        "5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4",
    ),
}


def pin_backbone(name: str, layers: int | None = None) -> Backbone:
    """Fix a hub name or folder to its present weights, which an adapter only fits."""
    if name in PINS:
        revision = PINS[name].commit
    elif Path(name).is_dir() or Path(name).is_absolute():
        name = str(Path(name).resolve())
        revision = file_digest(_folder_file(name, WEIGHTS))
    else:
        revision = _hub_file(name, None, CONFIG).parent.name  # a snapshot is named by its commit
    whole = Backbone(name, revision, 0)
    config = backbone_config(whole)
    if (family := config.get("model_type")) not in INT8_FAMILIES + TORCH_FAMILIES:
        raise ModelError(f"{name}: its model_type is {family}; {SUPPORTED}")
    if config.get("embedding_size") not in (None, config.get("hidden_size", config.get("dim"))):
        raise ModelError(f"{name}: its embedding_size is not its hidden_size; choose another")
    backbone_file(whole, TOKENIZER)
    _check_weights(backbone_file(whole, WEIGHTS))
    depth = config.get("num_hidden_layers") or config["n_layers"]
    return Backbone(name, revision, min(layers or depth, depth))


def backbone_file(backbone: Backbone, filename: str) -> Path:
    if len(backbone.revision) == _COMMIT_DIGITS:
        return _hub_file(backbone.name, backbone.revision, filename)
    path = _folder_file(backbone.name, filename)
    if filename == WEIGHTS and file_digest(path) != backbone.revision:
        raise ModelError(f"{path}: changed since the model was trained; restore it or train again")
    return path


def backbone_config(backbone: Backbone) -> dict[str, Any]:
    path = backbone_file(backbone, CONFIG)
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise ModelError(f"{path}: damaged ({error}); {SUPPORTED}") from error


def _check_weights(path: Path) -> None:
    from safetensors import SafetensorError, safe_open

    try:
        safe_open(path, framework="numpy")
    except SafetensorError as error:  # as with the pointer that a clone without Git LFS leaves
        raise ModelError(f"{path}: damaged ({error}); {SUPPORTED}") from error


def _folder_file(folder: str, filename: str) -> Path:
    path = Path(folder, filename)
    if not path.is_file():
        raise ModelError(f"{path}: missing; {SUPPORTED}")
    return path


def _hub_file(name: str, commit: str | None, filename: str) -> Path:
    """Without a commit, the one that was last fetched, else the hub's newest."""
    from huggingface_hub import constants

    # The cache's layout is public. The hub's client is slow to import, and may call the hub
    # even for a file that it has.
    cached = Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}")
    if commit is None and (cached / "refs" / "main").is_file():
        commit = (cached / "refs" / "main").read_text().strip()
    if commit and (path := cached / "snapshots" / commit / filename).is_file():
        return path
    copy = Path(os.environ.get("TOIKAKE_BACKBONES", ""), name).absolute()
    if (
        name in PINS
        and (copy / WEIGHTS).is_file()
        and Pin(str(commit), _digest(copy)) == PINS[name]
    ):
        return _folder_file(str(copy), filename)
    return _download(name, commit, filename)


@cache
def _digest(copy: Path) -> str:
    return file_digest(copy / WEIGHTS)


def _download(name: str, commit: str | None, filename: str) -> Path:
    from huggingface_hub import constants, hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    constants.HF_HUB_DISABLE_TELEMETRY = True  # its variable only counts before the import
    if not constants.HF_HUB_OFFLINE:
        say(f"downloading {filename} of {name} from the Hugging Face hub")
    try:
        return Path(hf_hub_download(name, filename, revision=commit))
    except RemoteEntryNotFoundError as error:
        raise ModelError(f"{name}: has no {filename}; {SUPPORTED}") from error
    except Exception as error:  # its failures share no base class
        pinned = f" --revision {commit}" if commit else ""
        raise ModelError(
            f"cannot fetch {filename} of {name} ({type(error).__name__}). Run once with access to "
            f"huggingface.co, or fetch it with `hf download {name} {CONFIG} {TOKENIZER} "
            f"{WEIGHTS}{pinned}`; `toikake segment --fast` needs no download"
        ) from error
