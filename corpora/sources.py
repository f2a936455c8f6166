"""An input file, opened: decompressed, decoded, and able to tell how far it is read."""

import bz2
import codecs
import gzip
import io
import json
import lzma
import os
import shutil
import stat
import sys
import tempfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, BinaryIO

from toikake.core.errors import InputError, RecordError
from toikake.core.records import MAX_RECORD_CHARACTERS
from toikake.core.threads import Spread
from toikake.corpora.finding import COMPRESSED, PIPE_NAME, STANDARD_INPUT, plain_suffix
from toikake.corpora.sevenzip import open_member

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

BLOCK = 1 << 16
SAMPLE = 1 << 20  # the bytes that decide a table's or a text's encoding
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp932", "euc-jp", "cp1252"]
_FEW_BAD_BYTES = 3  # what is left of one cut character

# Undecodable bytes spoil only their own record: they are marked, and the record is rejected.
_UNDECODABLE = "\udcff"
codecs.register_error("toikake.mark", lambda error: (_UNDECODABLE, error.end))


@dataclass
class Watch:
    """What readers tell whoever is waiting, and the folder where a long join may keep its work."""

    report: Callable[[float | None, str], None] = lambda share, activity: None
    left_out: Counter[str] = field(default_factory=Counter)  # things that are not records
    scratch: Path | None = None
    spread: Spread = map  # by which such a join's rows are parsed


class InputFile(io.RawIOBase):
    """A stream of bytes whose start can be looked at before it is read."""

    def __init__(self, name: str, stream: Any, share: Callable[[], float | None]) -> None:
        self.name = name
        self.suffix = plain_suffix(name)
        self.watch = Watch()
        self.activity = ""
        self.encoding: str | None = None
        self.seekable_file: Path | None = None  # if these bytes are just that file's
        self._stream, self._share = stream, share
        self._ahead = bytearray()
        self._taken = 0

    def head(self, size: int = BLOCK) -> bytes:
        while len(self._ahead) < size and (block := self._take()):
            self._ahead += block
        return bytes(self._ahead[:size])

    def first_block(self) -> bytes:
        """As much of the head as has arrived, so that a live pipe is not waited for."""
        self.head(8)
        return bytes(self._ahead)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self.head(1)
        size = min(len(buffer), len(self._ahead))
        buffer[:size] = self._ahead[:size]
        del self._ahead[:size]
        share = self._share()
        self.watch.report(
            share and share * (1 - len(self._ahead) / (self._taken or 1)), self.activity
        )
        return size

    def _take(self) -> bytes:
        try:
            block: bytes = self._stream.read1(BLOCK)
        except (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
            if getattr(error, "errno", None):
                raise
            raise damaged(self.name, error) from error
        self._taken += len(block)
        return block

    def unicode_encoding(self) -> str:
        """For JSON and XML, which are Unicode: told by the first bytes."""
        return self.encoding or json.detect_encoding(self.first_block())

    def guess_encoding(self) -> str:
        """For tables and plain text, which come as each program saved them."""
        import chardet

        if not self.encoding:
            sample = self.head(SAMPLE)
            found = chardet.detect(
                sample,
                max_bytes=SAMPLE,
                include_encodings=_ENCODINGS,
                no_match_encoding=None,
                compat_names=False,
            )
            self.encoding = found["encoding"]
            # ASCII tells nothing of what follows. Of UTF-8 that is damaged, the rest is still good.
            if not self.encoding or (sample.isascii() and b"\0" not in sample):
                self.encoding = "utf-8"
            _refuse_mojibake(sample, self.encoding, self.name)
        return self.encoding

    def text(self, encoding: str) -> io.TextIOWrapper:
        """Line ends are left as they are."""
        self.encoding = encoding
        if codecs.lookup(encoding).name == "utf-8":
            encoding = "utf-8-sig"
        return io.TextIOWrapper(io.BufferedReader(self), encoding, "toikake.mark", newline="")


def _refuse_mojibake(sample: bytes, encoding: str, name: str) -> None:
    """One damaged byte rules out the true encoding, and the next best would garble every row."""
    if encoding.startswith("utf-16") or sample.isascii():
        return
    text = sample.decode(errors="replace")
    bad = text.count("\ufffd") - sample.count("\ufffd".encode())
    good = len(text) - len(text.encode("ascii", "ignore")) - bad
    if encoding.startswith("utf-8") and bad > max(good, _FEW_BAD_BYTES):
        raise InputError(
            f"{name}: not sound text in UTF-8, UTF-16, CP932, EUC-JP or CP1252; "
            "give --encoding, such as cp932, and any damaged line is rejected by its number"
        )
    if not encoding.startswith("utf-8") and good >= bad:
        line = text.count("\n", 0, text.find("\ufffd")) + 1
        raise InputError(
            f"{name}:{line}: not UTF-8, though other text in the file is; give --encoding utf-8 "
            f"to reject such lines, or --encoding {encoding} if that is the whole file's"
        )


def bounded_lines(text: io.TextIOWrapper) -> Iterator[str | None]:
    """Each line, or None for one past the limit, which is never held whole."""
    limit = MAX_RECORD_CHARACTERS
    while line := text.readline(limit + 1):
        if len(line) <= limit:
            yield line
            continue
        yield None
        while line and not line.endswith(("\n", "\r")):
            line = text.readline(BLOCK)


def check_decoded(text: str) -> None:
    if _UNDECODABLE in text:
        raise RecordError(
            "holds bytes that do not fit the file's encoding; give --encoding, or fix them"
        )


def damaged(name: str, cause: object) -> InputError:
    return InputError(f"{name}: truncated or damaged ({cause}); fetch or save it again")


def source_name(path: Path) -> str:
    return PIPE_NAME if path == STANDARD_INPUT else str(path)


@contextmanager
def open_source(
    path: Path, encoding: str | None, watch: Watch, member: str | None = None
) -> Iterator[InputFile]:
    """Of a .7z archive, `member` is read: by default Posts.xml, or its only file."""
    name = source_name(path)
    with ExitStack() as stack:
        file = sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(path.open("rb"))
        size = _size(file)
        source = InputFile(name, file, lambda: min(1, file.tell() / size) if size else None)
        magic = source.first_block()
        if magic.startswith(b"7z\xbc\xaf"):
            try:
                member, stream, share = stack.enter_context(open_member(path, name, member))
            except EOFError as error:
                raise damaged(name, error) from error
            source = InputFile(name, stream, share)
            source.suffix = plain_suffix(member)
        elif stream := _decompressed(source, magic):
            source = InputFile(name, stream, source._share)
        elif size and path != STANDARD_INPUT:
            source.seekable_file = path
        source.watch, source.encoding = watch, encoding
        yield source


@contextmanager
def seekable(source: InputFile) -> Iterator[IO[bytes]]:
    """For a format that keeps its table of contents at the end."""
    if source.seekable_file:
        with source.seekable_file.open("rb") as file:
            yield file
    else:
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(source, copy)
            copy.seek(0)
            yield copy


def _decompressed(source: Any, magic: bytes) -> Any:
    if magic.startswith(b"\x1f\x8b"):
        return gzip.open(source)
    if magic.startswith(b"BZh") and magic[4:8] in (b"1AY&", b"\x17rE8"):
        return bz2.open(source)
    if magic.startswith(b"\xfd7zXZ"):
        return lzma.open(source)
    if magic.startswith(b"\x28\xb5\x2f\xfd") or magic[1:4] == b"\x2a\x4d\x18":
        # Reddit's archives were packed with the largest window, which is refused by default.
        return zstd.open(source, options={zstd.DecompressionParameter.window_log_max: 31})
    if not magic and source.name.lower().endswith((*COMPRESSED, ".xml")):
        raise damaged(source.name, "it is empty")
    return None


def _size(file: BinaryIO) -> int:
    """0 for a pipe."""
    try:
        status = os.fstat(file.fileno())
    except io.UnsupportedOperation:
        return 0
    return status.st_size if stat.S_ISREG(status.st_mode) else 0
