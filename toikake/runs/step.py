"""What a command hands to a run."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from toikake.core.records import POSTS, Fields, Kind, ReadOptions
from toikake.corpora.shapes import OutputFormat, Shape

if TYPE_CHECKING:
    from rich.console import RenderableType


class Step(ABC):
    """The work on one record. A subclass is a frozen dataclass of options, so that it pickles."""

    reads: ClassVar[Kind] = POSTS
    shape: ClassVar[Shape] = Shape({})  # its results as Parquet and CSV

    @abstractmethod
    def identity(self) -> str:
        """Changes with any model or option that changes a result, so old work is not reused."""

    def load(self, threads: int) -> Callable[[Fields], Any]:
        """Load the models, once in each worker. A step defines this or `load_batch`.

        The function gives a record's result or raises RecordError. A result is a record, or for
        a Sink anything that pickles.
        """
        batch = self.load_batch(threads)
        assert batch is not None
        return lambda fields: batch([fields])[0]

    def load_batch(self, threads: int) -> Callable[[list[Fields]], list[Any]] | None:
        """In place of `load`, where taking many records at once is faster and gives the same.

        A batch that raises is done again record by record.
        """
        return None

    def count(self, result: Any) -> Mapping[str, int]:
        """What a result adds to the closing summary, such as {"segments": 2}."""
        return {}

    def view(self, result: Fields) -> "RenderableType":
        """A result for a terminal. Users' text belongs in `rich.text.Text`, never in markup."""
        return json.dumps(result, ensure_ascii=False)

    def on_gpu(self) -> bool:
        """If so, one worker is the default, and each Ray actor asks for a GPU."""
        return getattr(self, "device", None) == "cuda"


@dataclass(frozen=True)
class Sink:
    """Takes the results in order, in the calling process, in place of an output file.

    With a `folder` to keep its place in, a stopped run goes on. Then `commit`, called about once
    a second and at the end, must make what was stored last, and `store` must bear being given
    the latest results again.
    """

    store: Callable[[Any], object]
    commit: Callable[[], object] = lambda: None
    folder: Path | None = None


@dataclass(frozen=True)
class RunOptions:
    inputs: tuple[str | Path, ...]
    reading: ReadOptions = field(default_factory=ReadOptions)
    output: Path | None = None  # None is standard output
    to: OutputFormat | None = None  # None goes by the output's suffix
    workers: int | None = None  # None is one for each core
    ray: str | None = None

    @property
    def local_workers(self) -> int | None:
        """For work that stays on this machine. With Ray, `workers` counts the cluster's."""
        return None if self.ray else self.workers
