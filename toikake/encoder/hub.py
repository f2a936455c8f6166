"""Finding a backbone's files, in a folder or on the Hugging Face hub."""

import json
from pathlib import Path
from typing import Any

from toikake.core.errors import ModelError
from toikake.core.manifest import Backbone, file_digest

DEFAULT_BACKBONE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CONFIG, TOKENIZER, WEIGHTS = "config.json", "tokenizer.json", "model.safetensors"


def pin_backbone(name: str, layers: int | None = None) -> Backbone:
    """Fix a hub name or folder to its present weights, which an adapter only fits."""
    config = _fetch(name, None, CONFIG)
    if Path(name).is_dir():
        name, revision = str(Path(name).resolve()), file_digest(_fetch(name, None, WEIGHTS))
    else:
        revision = config.parent.name  # the hub's cache names a snapshot by its commit
    fields = json.loads(config.read_bytes())
    depth = fields.get("num_hidden_layers") or fields["n_layers"]
    return Backbone(name, revision, min(layers or depth, depth))


def backbone_file(backbone: Backbone, filename: str) -> Path:
    path = _fetch(backbone.name, backbone.revision, filename)
    in_folder = Path(backbone.name).is_dir()
    if in_folder and filename == WEIGHTS and file_digest(path) != backbone.revision:
        raise ModelError(f"{path}: changed since the model was trained; restore it or train again")
    return path


def backbone_config(backbone: Backbone) -> dict[str, Any]:
    config: dict[str, Any] = json.loads(backbone_file(backbone, CONFIG).read_bytes())
    return config


def _fetch(name: str, revision: str | None, filename: str) -> Path:
    if Path(name).is_dir() or Path(name).is_absolute():
        path = Path(name) / filename
        if not path.is_file():
            raise ModelError(
                f"{path}: missing; a backbone folder holds {CONFIG}, {TOKENIZER} and {WEIGHTS}, "
                "as `save_pretrained` writes them"
            )
        return path

    from huggingface_hub import hf_hub_download

    try:
        # Given a commit, the hub's client answers from its cache without the network.
        return Path(hf_hub_download(name, filename, revision=revision))
    except Exception as error:  # its failures share no base class
        pinned = f" --revision {revision}" if revision else ""
        raise ModelError(
            f"cannot fetch {filename} of {name} ({type(error).__name__}). Run once with access to "
            f"huggingface.co, or fetch it with `hf download {name} {CONFIG} {TOKENIZER} "
            f"{WEIGHTS}{pinned}`; `toikake segment --fast` needs no download"
        ) from error
