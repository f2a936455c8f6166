"""Paths for C libraries that open files by a narrow string, such as MeCab and crfsuite."""

import ctypes
import sys
from pathlib import Path

from toikake.core.errors import ModelError

_LONGEST_PATH = 32_768


def native_path(path: Path) -> str:
    """A name that such a library can open. A file yet to be written needs an ASCII name.

    Python's wrappers pass UTF-8, which Windows reads in its own code page. There a path outside
    ASCII, as under a Japanese user name, is given by its short form.
    """
    if sys.platform != "win32" or str(path).isascii():
        return path.as_posix()
    short = _short_name(path) if path.exists() else _short_name(path.parent) / path.name
    if not str(short).isascii():
        raise ModelError(
            f"{path}: cannot be opened, as this drive keeps no short names; "
            "install toikake, and set TEMP, under a path in ASCII"
        )
    return short.as_posix()


def _short_name(path: Path) -> Path:
    name = ctypes.create_unicode_buffer(_LONGEST_PATH)
    if sys.platform == "win32":
        ctypes.windll.kernel32.GetShortPathNameW(str(path), name, len(name))
    return Path(name.value or path)
