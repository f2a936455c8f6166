"""How far a run has come, kept in a folder so that the same command goes on from there."""

import hashlib
import json
import shutil
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from toikake.core.errors import CallError, InputError, ModelError
from toikake.core.manifest import file_digest
from toikake.corpora.finding import STANDARD_INPUT
from toikake.runs.work import Done

FORMAT_VERSION = 1
_FILE = "journal.db"


@dataclass
class RunCounts:
    results: int = 0
    rejects: int = 0
    counts: Counter[str] = field(default_factory=Counter)

    @property
    def records(self) -> int:
        return self.results + self.rejects

    def add(self, done: Done) -> None:
        self.results += len(done.results)
        self.rejects += len(done.rejects)
        self.counts.update(done.counts)


def run_identity(files: Iterable[Path], *settings: object) -> str | None:
    """Differs when an input, a setting or toikake's own code does. None if an input is a pipe."""
    code = [file_digest(path) for path in _source_files()]
    inputs = []
    for file in files:
        if file == STANDARD_INPUT or not file.is_file():
            return None
        # The change time gives away an edit that kept the size and the modification time.
        s = file.stat()
        inputs.append((str(file), s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns))
    return hashlib.sha256(ascii((FORMAT_VERSION, code, inputs, settings)).encode()).hexdigest()


def _source_files() -> list[Path]:
    """In an editable install, the task folders lie outside the package's own."""
    names = ("", ".corpora", ".relations", ".segmenter", ".tipqa")
    folders = [Path(import_module(f"toikake{name}").__path__[0]) for name in names]
    return sorted({path for folder in folders for path in folder.rglob("*.py")})


class Journal:
    """`tally`, and the files of the folder cut back to it, are as at the last `save`."""

    def __init__(self, folder: Path, database: sqlite3.Connection, identity: str | None) -> None:
        self.folder, self._database, self.identity = folder, database, identity
        self.tally = RunCounts()
        database.execute("CREATE TABLE IF NOT EXISTS run (key PRIMARY KEY, identity, state)")
        row = database.execute("SELECT state FROM run WHERE identity = ?", (identity,)).fetchone()
        if not (row and self._restore(json.loads(row[0]))):
            self._start_anew()

    def save(self, sizes: dict[str, int]) -> None:
        """Call once the files named in `sizes` are safely on disk."""
        self._write(self.identity, json.dumps({"sizes": sizes, **vars(self.tally)}))

    def _write(self, identity: str | None, state: str) -> None:
        with self._database:
            self._database.execute("REPLACE INTO run VALUES (0, ?, ?)", (identity, state))

    def _restore(self, state: dict[str, Any]) -> bool:
        sizes = {self.folder / name: size for name, size in state["sizes"].items()}
        if not all(p.is_file() and p.stat().st_size >= n for p, n in sizes.items()):
            return False
        for path, size in sizes.items():
            with path.open("r+b") as file:
                file.truncate(size)
        self.tally = RunCounts(state["results"], state["rejects"], Counter(state["counts"]))
        return True

    def _start_anew(self) -> None:
        self._write(None, "")
        for path in self.folder.iterdir():
            if not path.name.startswith(_FILE):
                path.unlink()


@contextmanager
def open_journal(folder: Path, identity: str | None) -> Iterator[Journal]:
    """The folder is removed at the end, unless the run stopped with work to go on from."""
    folder.mkdir(parents=True, exist_ok=True)
    keep = True
    try:
        with closing(sqlite3.connect(folder / _FILE, timeout=1)) as database:
            # The lock is held until the process ends, in whatever way.
            database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
            # A save need not wait for the disk: after a power cut, an earlier one holds.
            database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
            journal = Journal(folder, database, identity)
            try:
                yield journal
                keep = False
            except BaseException as error:
                is_hopeless = isinstance(error, InputError | ModelError)
                keep = bool(journal.tally.records or not is_hopeless) and identity is not None
                raise
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise CallError(f"{folder}: in use by another run; wait, or write elsewhere") from None
        raise OSError(None, f"{error}; make room, or remove it to start anew", folder) from error
    finally:
        if not keep:
            shutil.rmtree(folder)
