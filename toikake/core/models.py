"""Finding the model of a task, among the user's folders and the shipped ones, and keeping it."""

import threading
from collections.abc import Callable, Iterable
from functools import lru_cache, wraps
from pathlib import Path
from typing import Literal, ParamSpec, TypeVar

from toikake.core.errors import ModelError
from toikake.core.forks import PerProcess
from toikake.core.manifest import Backbone, model_identity, read_manifest

# "cpu" is int8 on ONNX Runtime. The others are PyTorch: "cuda" in half precision, and
# "cpu-fp32" as the reference that int8 is measured against.
Device = Literal["cpu", "cpu-fp32", "cuda"]
Models = str | Path | Iterable[str | Path]  # trained folders, as users give them

SHIPPED = "shipped"  # stands for the shipped model wherever a folder is asked for

_WEIGHTS = Path(__file__).parents[1] / "weights"
_KEPT = 4  # models of one task; a program that tries many must not hold them all

Arguments = ParamSpec("Arguments")
Loaded = TypeVar("Loaded")


def model_folders(models: Models | None) -> tuple[Path, ...]:
    return tuple(map(Path, [models] if isinstance(models, str | Path) else models or ()))


def shipped_model(task: str) -> Path:
    return _WEIGHTS / task


def find_model(task: str, models: Models | None = ()) -> Path:
    """The one of `models` that is a model of `task`, else the shipped one."""
    folders = [folder for folder in model_folders(models) if str(folder) != SHIPPED]
    matching = [folder for folder in folders if read_manifest(folder).task == task]
    if len(matching) > 1:
        raise ModelError(f"{matching[0]} and {matching[1]} are both `{task}` models; give one")
    return matching[0] if matching else shipped_model(task)


def segmenter_tasks(fast: bool = False) -> tuple[str, ...]:
    """The models that find a post's questions."""
    return ("sentences", "segments") if fast else ("sentences", "segments", "types")


def model_name(folder: Path) -> str:
    return SHIPPED if folder.parent == _WEIGHTS else str(folder)


def models_identity(tasks: Iterable[str], models: Models | None = ()) -> str:
    """Changes with any of the models that a run of `tasks` uses."""
    return " ".join(model_identity(find_model(task, models)) for task in tasks)


def model_backbone(folder: Path) -> Backbone:
    backbone = read_manifest(folder).backbone
    if backbone is None:
        raise ModelError(f"{folder}: its manifest names no backbone; restore it or train again")
    return backbone


def loaded_once(load: Callable[Arguments, Loaded]) -> Callable[Arguments, Loaded]:
    """Keep what `load` returns. Threads that ask together wait for one load.

    A forked child shares what its parent had loaded, so what cannot cross a fork goes in a
    `PerProcess`.
    """
    cached: Callable[..., Loaded] = lru_cache(_KEPT)(load)
    lock = PerProcess(threading.RLock)  # whoever held the parent's did not come along

    @wraps(load)
    def load_once(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Loaded:
        with lock():
            return cached(*arguments, **keywords)

    return load_once
