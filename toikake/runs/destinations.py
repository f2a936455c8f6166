"""Where results and rejects go: a terminal, a pipe, a file that can be resumed, or a sink."""

import hashlib
import os
import shutil
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from toikake.core.errors import CallError
from toikake.core.records import Fields
from toikake.core.terminal import one_line, say, show
from toikake.corpora.finding import STANDARD_INPUT, UNFINISHED
from toikake.corpora.writing import Writer
from toikake.runs.journal import Journal, RunCounts, open_journal
from toikake.runs.step import RunOptions, Sink
from toikake.runs.work import Done, Encode

SAVE_SECONDS = 1.0

View = Callable[[Fields], Any]


def unchanged(result: Any) -> Any:
    return result


@dataclass
class Destination:
    store: Callable[[Any], object]  # takes a result, as `encode` leaves it
    commit: Callable[[], object] = lambda: None
    encode: Encode = unchanged
    reject: Callable[[str], object] = say
    rejects_file: Path | None = None
    tally: RunCounts = field(
        default_factory=RunCounts
    )  # not empty at the start, if the run is resumed
    scratch: Path | None = None
    is_pipe: bool = False  # then someone may be waiting for each result
    is_screen: bool = False
    _committed: float = field(default_factory=time.monotonic)

    def write(self, done: Done) -> None:
        for result in done.results:
            self.store(result)
        for reject in done.rejects:
            self.reject(str(reject))
        self.tally.add(done)
        if self.is_pipe or time.monotonic() - self._committed >= SAVE_SECONDS:
            self.commit()
            self._committed = time.monotonic()


@contextmanager
def to_sink(
    sink: Sink,
    inputs: tuple[Path, ...],
    identity: Callable[[], str | None],
    lasting: Journal | None,
) -> Iterator[Destination]:
    opened: AbstractContextManager[Journal]
    if lasting:
        opened = nullcontext(lasting)
    elif sink.folder and all(path.is_file() for path in inputs):
        # A journal for each set of inputs, so that several runs can feed one sink at once.
        name = hashlib.sha256(ascii([path.resolve() for path in inputs]).encode()).hexdigest()[:16]
        opened = open_journal(sink.folder / f"{name}{UNFINISHED}", identity())
    else:
        yield Destination(sink.store, sink.commit)
        sink.commit()
        return
    with opened as journal:

        def commit() -> None:
            sink.commit()
            journal.save({})

        scratch = journal.folder if journal.identity else None
        yield Destination(sink.store, commit, tally=journal.tally, scratch=scratch)
        commit()


@contextmanager
def to_output(
    options: RunOptions,
    writer: Writer,
    view: View,
    inputs: tuple[Path, ...],
    identity: Callable[[], str | None],
) -> Iterator[Destination]:
    path = options.output
    if path and path.is_dir():
        raise CallError(f"{path}: a folder; name a file, such as {path / 'results.jsonl'}")
    if path and is_stored(path):
        rejects = path.with_name(f"{path.name}.rejects")
        path = path.resolve() if path.is_symlink() else path
        folder = path.with_name(path.name + UNFINISHED)
        _refuse_to_overwrite(inputs, path, rejects, *folder.glob("*"))
        with open_journal(folder, identity()) as journal:
            yield from _to_file(path, rejects, writer, journal)
    elif writer.packs:
        raise CallError("Parquet and compressed output need a file; give -o FILE")
    elif not path and not options.to and sys.stdout.isatty():
        yield Destination(lambda result: show(view(result)), is_screen=True)
    else:
        with ExitStack() as stack:
            pipe = stack.enter_context(path.open("ab")) if path else sys.stdout.buffer
            _refuse_to_overwrite(inputs, pipe)
            pipe.write(writer.header())
            yield Destination(pipe.write, pipe.flush, writer.encode, is_pipe=True)
            pipe.flush()


def is_stored(output: Path) -> bool:
    """Whether it is a file, and no pipe or device."""
    return (output.is_file() or not output.exists()) and output != Path("/dev/stdout")


def _to_file(
    path: Path, rejects_path: Path, writer: Writer, journal: Journal
) -> Iterator[Destination]:
    folder = journal.folder
    with (folder / "results").open("ab") as results, (folder / "rejects").open("ab") as rejects:

        def commit() -> None:
            journal.save({"results": _sync(results), "rejects": _sync(rejects)})

        if not results.tell():
            results.write(writer.header())
        commit()
        yield Destination(
            results.write,
            commit,
            writer.encode,
            lambda reject: rejects.write(f"{one_line(reject)}\n".encode()),
            rejects_path,
            journal.tally,
            folder,
        )
        commit()
    finished = folder / "results"
    if writer.packs:
        finished = folder / "packed"
        with (folder / "results").open("rb") as encoded, finished.open("wb") as packed:
            writer.pack(encoded, packed)
            _sync(packed)
    if path.exists():
        shutil.copymode(path, finished)  # a private file stays private
    if journal.tally.rejects:
        (folder / "rejects").replace(rejects_path)
    else:
        rejects_path.unlink(missing_ok=True)  # an earlier run's
    finished.replace(path)


def _sync(file: IO[bytes]) -> int:
    file.flush()
    os.fsync(file.fileno())
    return file.tell()


def _refuse_to_overwrite(inputs: tuple[Path, ...], *outputs: Path | IO[bytes]) -> None:
    written = {_file_id(output) for output in outputs} - {None}
    for path in inputs:
        if _file_id(sys.stdin.buffer if path == STANDARD_INPUT else path) in written:
            raise CallError(f"{path}: both input and output; write the results elsewhere")


def _file_id(file: Path | IO[bytes]) -> tuple[int, int] | None:
    """The same for every name of a regular file."""
    try:
        status = os.stat(file if isinstance(file, Path) else file.fileno())  # noqa: PTH116
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
