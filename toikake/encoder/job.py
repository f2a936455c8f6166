"""What the training of every task shares: its options, its guards and its model folder.

A task calls `begin`, writes its files into `draft`, then calls `describe` and `finish`.
"""

import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from toikake.core.atomic import atomic_path
from toikake.core.errors import CallError, ModelError, require_torch
from toikake.core.manifest import (
    ADAPTER_FILE,
    CHECKPOINT_PREFIX,
    MANIFEST_FILE,
    Backbone,
    Manifest,
    read_manifest,
    write_manifest,
)
from toikake.core.models import Device
from toikake.encoder.hub import pin_backbone

OnStep = Callable[[int, int, float], None]  # steps done, steps in all, the last step's loss

_CHECKPOINTS = f"{CHECKPOINT_PREFIX}*"


@dataclass(frozen=True)
class AdapterOptions:
    """For the tasks that train one. None leaves the choice to the base, or else to the task."""

    backbone: str | None = None
    layers: int | None = None
    epochs: int = 1  # 0 keeps the base's adapter, and needs no PyTorch
    learning_rate: float | None = None
    device: Device = "cpu"


@dataclass(frozen=True)
class TrainingJob:
    task: str
    folder: Path  # where the finished model goes
    files: Sequence[Path] = ()
    dev: Sequence[Path] = ()  # held out, to calibrate and score on
    texts: Sequence[Path] = ()  # the posts that records of labels alone refer to
    base: Path | None = None  # the model to adapt
    seed: int = 0
    adapter: AdapterOptions = field(default_factory=AdapterOptions)
    on_step: OnStep = lambda step, steps, loss: None

    @property
    def draft(self) -> Path:
        """The model is made here, so that one which `folder` holds stays whole until the end."""
        return self.folder / f"{CHECKPOINT_PREFIX}-draft"

    @cached_property
    def inherited(self) -> Manifest:
        """The base's manifest, or an empty one."""
        return read_manifest(self.base, self.task) if self.base else Manifest(self.task)

    def begin(self) -> None:
        """Refuse a job that would harm a model. Of a stopped one, keep only the checkpoints."""
        if self.base:
            read_manifest(self.base, self.task)
            if self.folder.resolve().is_relative_to(self.base.resolve()):
                raise CallError(f"{self.folder}: would overwrite the base model; give another -o")
        if (self.folder / MANIFEST_FILE).exists():
            self._check_replaceable()
        if self.adapter.epochs == 0 and not self.base:
            raise CallError("--epochs 0 keeps the adapter of a base; add --base shipped")
        for leftover in set(self.draft.glob("*")) - set(self.draft.glob(_CHECKPOINTS)):
            if leftover.is_dir():
                shutil.rmtree(leftover)
            else:
                leftover.unlink()

    def choose_backbone(self, name: str, layers: int | None = None) -> Backbone:
        """The base's, perhaps with fewer layers; else the one asked for; else the task's own."""
        fixed, asked = self.inherited.backbone, self.adapter
        if asked.epochs:
            require_torch("training")
        if fixed is None:
            return pin_backbone(asked.backbone or name, asked.layers or layers)
        if asked.backbone or (asked.layers or 0) > fixed.layers:
            raise CallError(
                f"--base brings its own backbone, with {fixed.layers} layers;"
                " leave out --backbone, and --layers above that"
            )
        return replace(fixed, layers=asked.layers or fixed.layers)

    def keep_from_base(self, name: str = ADAPTER_FILE) -> None:
        assert self.base
        _copy_whole(self.base / name, self.draft / name)

    def describe(
        self,
        labels: dict[str, list[str]],
        settings: dict[str, Any],
        backbone: Backbone | None = None,
        data: Iterable[str] | None = None,
    ) -> Manifest:
        """Write the draft's manifest, so that it loads. `data` names what was used of `files`."""
        names = map(data_name, self.files) if data is None else data
        learnt_from = list(dict.fromkeys([*self.inherited.data, *names]))
        manifest = Manifest(self.task, backbone, labels, learnt_from, settings)
        write_manifest(self.draft, manifest)
        return manifest

    def finish(self, manifest: Manifest, scores: Mapping[str, float]) -> Manifest:
        """Put the draft in place, with its scores on `dev`, and delete the checkpoints."""
        manifest = replace(manifest, scores={name: round(s, 4) for name, s in scores.items()})
        # Without a manifest, a folder that is half old and half new is no model.
        (self.folder / MANIFEST_FILE).unlink(missing_ok=True)
        (self.draft / MANIFEST_FILE).unlink()
        copy_model(self.draft, self.folder)
        write_manifest(self.folder, manifest)
        shutil.rmtree(self.draft)
        return manifest

    def _check_replaceable(self) -> None:
        try:
            task = read_manifest(self.folder).task
        except ModelError as error:
            raise CallError(
                f"{self.folder}: its {MANIFEST_FILE} is not one to write over; give another -o"
            ) from error
        if task != self.task:
            raise CallError(f"{self.folder}: holds a `{task}` model; give another -o")


def copy_model(source: Path, target: Path) -> None:
    ignore = shutil.ignore_patterns(_CHECKPOINTS)
    shutil.copytree(source, target, ignore=ignore, copy_function=_copy_whole, dirs_exist_ok=True)


def _copy_whole(source: str | Path, target: str | Path) -> None:
    """Never in place, as a running program may have the old file mapped."""
    with atomic_path(Path(target)) as scratch:
        shutil.copyfile(source, scratch)


def data_name(path: Path) -> str:
    """As a manifest names a training file: enough to know it by, and no private path."""
    return f"{path.absolute().parent.name}/{path.name}"
