"""Where the segmenter's models lie. Light to import, for the command line's sake."""

from collections.abc import Iterable
from pathlib import Path

from backbone.choice import choose_model
from backbone.manifest import model_identity

_SHIPPED = Path(__file__).parent / "models"
SHIPPED_SENTENCES = _SHIPPED / "sentences"
SHIPPED_SEGMENTS = _SHIPPED / "segments"
SHIPPED_TYPES = _SHIPPED / "types"


def segmenter_folders(models: Iterable[str | Path] = (), fast: bool = False) -> list[Path]:
    """The `sentences`, `segments` and, unless fast, `types` models that a run uses."""
    given = list(models)
    shipped = [SHIPPED_SENTENCES, SHIPPED_SEGMENTS, *([] if fast else [SHIPPED_TYPES])]
    return [choose_model(folder.name, given, folder) for folder in shipped]


def segmenter_identity(models: Iterable[str | Path] = (), fast: bool = False) -> str:
    return " ".join(map(model_identity, segmenter_folders(models, fast)))


def types_folder(models: Iterable[str | Path] = ()) -> Path:
    return choose_model("types", models, SHIPPED_TYPES)
