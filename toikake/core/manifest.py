"""The manifest that makes a folder a trained model."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from toikake.core.atomic import atomic_path
from toikake.core.errors import ModelError

FORMAT_VERSION = 2  # adds `skipped` layers and `rough_words`; a model with neither is written as 1
MANIFEST_FILE = "manifest.json"
ADAPTER_FILE = "adapter.safetensors"
CHECKPOINT_PREFIX = "checkpoint"


@dataclass(frozen=True)
class Backbone:
    """The pretrained encoder under an adapter."""

    name: str  # a hub name or a folder
    revision: str  # the hub commit, or the digest of a folder's weights
    layers: int  # how many of its lowest layers are used
    skipped: tuple[int, ...] = ()  # those of them that are passed over, counted from 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "skipped", tuple(self.skipped))  # JSON gives a list

    @property
    def used(self) -> list[int]:
        """The indices of the layers that run."""
        return [index for index in range(self.layers) if index + 1 not in self.skipped]


@dataclass(frozen=True)
class Manifest:
    task: str
    backbone: Backbone | None = None
    labels: dict[str, list[str]] = field(default_factory=dict)
    data: list[str] = field(default_factory=list)  # names of the training files
    settings: dict[str, Any] = field(default_factory=dict)  # the task's own
    scores: dict[str, float] = field(default_factory=dict)  # on the dev files
    format: int = 1


def read_manifest(folder: Path, task: str | None = None) -> Manifest:
    """Read a model's manifest, checking its format version and, if given, its task."""
    path = folder / MANIFEST_FILE
    if not path.is_file():
        raise ModelError(f"{folder}: no {MANIFEST_FILE}; give a folder that `toikake train` wrote")
    try:
        fields = json.loads(path.read_bytes())
        if fields["format"] > FORMAT_VERSION:
            raise ModelError(
                f"{folder}: model format {fields['format']} is newer than this release reads "
                f"({FORMAT_VERSION}); upgrade toikake"
            )
        backbone = fields.pop("backbone")
        manifest = Manifest(backbone=backbone and Backbone(**backbone), **fields)
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"{path}: damaged ({error}); restore it or train again") from error
    if task not in (None, manifest.task):
        raise ModelError(f"{folder}: a `{manifest.task}` model, where `{task}` is needed")
    return manifest


def write_manifest(folder: Path, manifest: Manifest) -> None:
    fields = asdict(manifest)
    if manifest.backbone and manifest.backbone.skipped:
        fields["format"] = FORMAT_VERSION
    elif manifest.backbone:
        del fields["backbone"]["skipped"]
    with atomic_path(folder / MANIFEST_FILE) as scratch:
        text = json.dumps(fields, ensure_ascii=False, indent=1)
        scratch.write_text(text + "\n", encoding="utf-8")


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def model_identity(folder: Path) -> str:
    """A digest of all that decides a model's output, wherever its folder lies."""
    files = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()]
    digests = [
        f"{file.as_posix()}:{file_digest(folder / file)}"
        for file in files
        if not (
            file.name.startswith(".") or any(p.startswith(CHECKPOINT_PREFIX) for p in file.parts)
        )
    ]
    return hashlib.sha256("\n".join(digests).encode()).hexdigest()[:16]
