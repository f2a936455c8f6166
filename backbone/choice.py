"""Choosing, for a task, between the user's model folders and the shipped one."""

from collections.abc import Iterable
from pathlib import Path

from backbone.errors import ModelError
from backbone.manifest import read_manifest

SHIPPED = "shipped"  # stands for the shipped model wherever a folder is asked for


def choose_model(task: str, given: Iterable[str | Path], shipped: Path) -> Path:
    """The one of `given` that is a model of `task`, else `shipped`."""
    folders = [Path(folder) for folder in given if str(folder) != SHIPPED]
    matching = [folder for folder in folders if read_manifest(folder).task == task]
    if len(matching) > 1:
        raise ModelError(f"{matching[0]} and {matching[1]} are both `{task}` models; give one")
    return matching[0] if matching else shipped
