"""From the files, folders and globs that a user names to the files to read."""

import glob
import os
import re
from collections.abc import Collection, Iterable, Iterator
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
    ".eml": "mail",
    ".mbox": "mail",
    ".label": "trec",
    ".xml": None,  # its content tells
}
# Stack Exchange's tables: Posts.xml, or for its largest site stackoverflow.com-Posts.7z.
_TABLE = re.compile(
    r"(.+-(?=\w+\.7z)|)(posts|badges|comments|posthistory|postlinks|tags|users|votes)\.(?:xml|7z)",
    re.IGNORECASE,
)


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
    return Found(_without_other_tables(files.values()), tuple(passed_over))


def is_mail(file: Path) -> bool:
    """Going by its name, or by its place in a Maildir."""
    return SUFFIXES.get(plain_suffix(file.name)) == "mail" or _is_in_maildir(file)


def source_of(file: str) -> Source:
    """Where the posts of a file, named as in a position, come from."""
    if file == PIPE_NAME or file.startswith(_PIPE_PATHS):
        return Source("-", "-")
    path = Path(file)
    if path.name.lower().startswith("posts.xml"):  # every Stack Exchange site calls it so
        path = path.parent
    elif _is_in_maildir(path):  # a mail's file is renamed when it is read or answered
        path = path.parent.parent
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
    is_maildir = _is_maildir(folder)
    for entry in sorted(folder.iterdir()):
        is_hidden = entry.name.lower().startswith((".", "~$", "__macosx"))
        if is_maildir and is_hidden and _is_maildir(entry):  # its other folders, as .Sent
            is_hidden = entry.name.lower() in (".trash", ".junk", ".spam", ".drafts")
        if is_hidden or entry.suffix == UNFINISHED or (is_maildir and entry.name == "tmp"):
            continue
        if entry.is_dir() and not entry.is_symlink():
            yield from _walk(entry)
        else:
            yield entry


def _without_other_tables(files: Collection[Path]) -> tuple[Path, ...]:
    """Of a Stack Exchange site's tables, only the posts are input."""
    tables = {file: match for file in files if (match := _TABLE.match(file.name))}
    posts = {file for file, match in tables.items() if match[2].lower() == "posts"}
    sites = {(file.parent, tables[file][1]) for file in posts}
    others = {file for file, match in tables.items() if (file.parent, match[1]) in sites} - posts
    return tuple(file for file in files if file not in others)


def _is_maildir(folder: Path) -> bool:
    return (folder / "cur").is_dir() and (folder / "new").is_dir()


def _is_in_maildir(file: Path) -> bool:
    return file.parent.name in ("cur", "new") and _is_maildir(file.parent.parent)


def _is_named_like_data(file: Path) -> bool:
    is_note = file.stem.lower() in ("readme", "license", "licence")
    is_data = file.suffix.lower() in (*SUFFIXES, *COMPRESSED) or _is_in_maildir(file)
    return is_data and file.is_file() and not is_note
