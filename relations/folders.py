"""Which `relations` model a run uses, found without loading it."""

from collections.abc import Iterable
from pathlib import Path

from backbone.choice import SHIPPED, choose_model
from backbone.errors import ModelError
from backbone.manifest import Backbone, model_identity, read_manifest

TASK = "relations"
SHIPPED_RELATIONS = Path(__file__).parent / "models" / TASK


def relations_folder(models: Iterable[str | Path] = ()) -> Path:
    return choose_model(TASK, models, SHIPPED_RELATIONS)


def name_and_identity(folder: Path) -> tuple[str, str]:
    name = SHIPPED if folder == SHIPPED_RELATIONS else f"{folder}/"
    return name, model_identity(folder)


def model_backbone(folder: Path) -> Backbone:
    backbone = read_manifest(folder, TASK).backbone
    if backbone is None:
        raise ModelError(f"{folder}: its manifest names no backbone; restore it or train again")
    return backbone
