"""One file of a .7z archive as a stream, so that a whole site need not be unpacked first."""

import io
import queue
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any

from toikake.core.errors import InputError


class NoMemberError(InputError):
    """An archive lacks the file that is wanted."""


class _Handover:
    """py7zr can only push, so it runs in a thread and hands its blocks over to the reader."""

    def __init__(self) -> None:
        self.blocks: queue.Queue[bytes | Exception] = queue.Queue(maxsize=2)
        self.abandoned = False
        self.taken = 0
        self._block = io.BytesIO()
        self._ended = False

    def write(self, data: bytes | bytearray) -> int:
        if self.abandoned:
            raise BrokenPipeError
        if data:
            self.blocks.put(bytes(data))
        return len(data)

    def read1(self, size: int) -> bytes:
        while not (data := self._block.read(size)) and not self._ended:
            block = self.blocks.get()
            if isinstance(block, Exception):
                raise EOFError(type(block).__name__) from block
            self._block, self._ended = io.BytesIO(block), not block
        self.taken += len(data)
        return data


@contextmanager
def open_member(
    path: Path, name: str, wanted: str | None
) -> Iterator[tuple[str, _Handover, Callable[[], float]]]:
    """Yield its name, its stream and the share read. A damaged archive raises EOFError."""
    import py7zr

    if not path.is_file():
        raise InputError(f"{name}: a .7z archive cannot be read from a pipe; give its path")
    with path.open("rb") as file:
        try:
            archive = py7zr.SevenZipFile(file)
            members = [member for member in archive.list() if not member.is_directory]
        except Exception as error:  # its failures share no base class
            raise EOFError(type(error).__name__) from error
        own = wanted or "Posts.xml"
        named = [m for m in members if PurePosixPath(m.filename).name.lower() == own.lower()]
        found = named if named or wanted else members
        if len(found) != 1 or archive.needs_password():
            raise NoMemberError(f"{name}: holds no one {own} that can be read; unpack it first")
        [member] = found
        handover = _Handover()
        thread = threading.Thread(
            target=_extract, args=(archive, member.filename, handover), daemon=True
        )
        thread.start()
        try:
            yield member.filename, handover, lambda: handover.taken / (member.uncompressed or 1)
        finally:
            handover.abandoned = True
            with suppress(queue.Empty):
                while True:
                    handover.blocks.get_nowait()


def _extract(archive: Any, member: str, handover: _Handover) -> None:
    from py7zr.io import NullIO, WriterFactory

    class Writer(NullIO, WriterFactory):
        def create(self, filename: str) -> "Writer":
            return self

        def write(self, data: bytes | bytearray) -> int:
            return handover.write(data)

    try:
        archive.extract(targets=[member], factory=Writer())  # type: ignore[no-untyped-call]
        handover.blocks.put(b"")
    except Exception as error:
        handover.blocks.put(error)
