"""From the files, folders and globs that a user names to the files to read."""

import glob
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from toikake.core.errors import CallError
from toikake.core.post import Source
from toikake.core.records import Format

STANDARD_INPUT = Path("-")
PIPE_NAME = "<stdin>"
_PIPE_PATHS = ("/dev/stdin", "/dev/fd/")
UNFINISHED = ".unfinished"  # the suffix of a stopped run's folder
COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".7z")
SUFFIXES: dict[str, Format | None] = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".xlsx": "xlsx",
    ".parquet": "parquet",
    ".txt": "text",
    ".label": "trec",
    ".xml": None,  # its content tells
}
# The files that Stack Exchange ships beside Posts.xml.
_OTHER_TABLES = ("badges", "comments", "posthistory", "postlinks", "tags", "users", "votes")


@dataclass(frozen=True)
class Found:
    files: tuple[Path, ...]
    passed_over: tuple[Path, ...]  # in a folder, and named like no format that is read


def find_files(inputs: Iterable[str | Path], any_suffix: bool = False) -> Found:
    """Each named file once, in the order given; a folder's or a glob's in order of name."""
    files: dict[Path, Path] = {}
    passed_over: list[Path] = []
    for path in (path for given in inputs for path in _matches(Path(given))):
        readable = [path]
        if path != STANDARD_INPUT and path.is_dir():
            inside = list(_walk(path))
            readable = [file for file in inside if any_suffix or _is_named_like_data(file)]
            passed_over += sorted(set(inside) - set(readable))
            if not readable:
                raise CallError(
                    f"{path}: holds no {', '.join(SUFFIXES)} or compressed file; "
                    "name the files, or give --format"
                )
        for file in readable:
            files.setdefault(file.resolve(), file)
    return Found(tuple(files.values()), tuple(passed_over))


def source_of(file: str) -> Source:
    """Where the posts of a file, named as in a position, come from."""
    if file == PIPE_NAME or file.startswith(_PIPE_PATHS):
        return Source("-", "-")
    path = Path(file)
    if path.name.lower().startswith("posts.xml"):  # every Stack Exchange site calls it so
        path = path.parent
    name, key = (
        os.fsencode(one).decode(errors="backslashreplace") for one in (path, path.resolve())
    )
    return Source(name, key)


def plain_suffix(name: str) -> str:
    """`.csv` for `Posts.CSV.gz`."""
    path = Path(name.lower())
    return Path(path.stem).suffix if path.suffix in COMPRESSED else path.suffix


def _matches(path: Path) -> list[Path]:
    if path == STANDARD_INPUT or os.path.exists(path):  # noqa: PTH110 - false for too long a name
        return [path]
    matches = map(Path, sorted(glob.glob(str(path), recursive=True)))  # noqa: PTH207 - may be absolute
    if found := [match for match in matches if UNFINISHED not in f"{match.parent}{match.suffix}"]:
        return found
    raise CallError(f"{path}: no such file or folder; check the path, or pipe text to `-`")


def _walk(folder: Path) -> Iterator[Path]:
    entries = sorted(folder.iterdir())
    is_site = any(entry.name.lower().startswith("posts.xml") for entry in entries)
    for entry in entries:
        name = entry.name.lower()
        if name.startswith((".", "~$", "__macosx")) or entry.suffix == UNFINISHED:
            continue
        if entry.is_dir() and not entry.is_symlink():
            yield from _walk(entry)
        elif not (is_site and name.partition(".xml")[0] in _OTHER_TABLES):
            yield entry


def _is_named_like_data(file: Path) -> bool:
    is_note = file.stem.lower() in ("readme", "license", "licence")
    return file.suffix.lower() in (*SUFFIXES, *COMPRESSED) and file.is_file() and not is_note
