"""The splits without their texts: labels/splits holds a digest in place of each.

`python -m recipes.splits DATA` writes them anew from a data folder.
"""

import gzip
import hashlib
import json
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from toikake.core.atomic import atomic_path

Record = dict[str, Any]

SPLITS = Path(__file__).parents[1] / "labels" / "splits"
MISSING_FILE = "missing.txt"  # in the data folder: the ids and digests of records left out
_PATTERNS = ("labelled/*/*.jsonl", "unlabelled/*.jsonl.gz")


def digest(text: str) -> str:
    """As labels/relations-*.jsonl name a text."""
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def with_texts(record: Record, change: Callable[[str], str]) -> Record:
    """The record with `change` applied to each text that people wrote."""
    keys = ["title", "body", "text", "reference"]
    keys += [] if record.get("input_written_by_model") else ["input"]
    changed = record | {key: change(record[key]) for key in keys if record.get(key)}
    if "replies" in record:
        changed["replies"] = [with_texts(reply, change) for reply in record["replies"]]
    return changed


def texts_of(record: Record) -> list[str]:
    texts: list[str] = []

    def note(text: str) -> str:
        texts.append(text)
        return text

    with_texts(record, note)
    return texts


def split_names(folder: Path) -> list[Path]:
    return sorted(path.relative_to(folder) for own in _PATTERNS for path in folder.glob(own))


def strip_splits(data: Path, splits: Path) -> None:
    for name in split_names(data):
        write_lines(splits / name, (with_texts(r, digest) for r in read_lines(data / name)))


def restore_splits(splits: Path, texts: Iterable[str], data: Path) -> dict[Path, tuple[int, int]]:
    """Write the records whose texts are all there. Return each file's count, and its full one."""
    stripped = {name: read_lines(splits / name) for name in split_names(splits)}
    wanted = {key for records in stripped.values() for r in records for key in texts_of(r)}
    found = {key: text for text in texts if (key := digest(text)) in wanted}
    counts, missing = {}, set()
    for name, records in stripped.items():
        whole = [record for record in records if all(key in found for key in texts_of(record))]
        write_lines(data / name, (with_texts(record, found.__getitem__) for record in whole))
        counts[name] = len(whole), len(records)
        missing |= _names(records) - _names(whole)
    (data / MISSING_FILE).write_text("".join(f"{name}\n" for name in sorted(missing)))
    return counts


def _names(records: Iterable[Record]) -> set[str]:
    """All by which other label files may refer to these records."""
    return {name for r in records for name in (r.get("id"), *texts_of(r)) if name}


def read_bytes(path: Path) -> bytes:
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def write_bytes(path: Path, content: bytes) -> None:
    with atomic_path(path) as scratch:
        scratch.write_bytes(gzip.compress(content, mtime=0) if path.suffix == ".gz" else content)


def read_lines(path: Path) -> list[Record]:
    return [json.loads(line) for line in read_bytes(path).splitlines()]


def as_lines(records: Iterable[Mapping[str, Any]]) -> bytes:
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def write_lines(path: Path, records: Iterable[Record]) -> None:
    write_bytes(path, as_lines(records))


if __name__ == "__main__":
    strip_splits(Path(sys.argv[1]), SPLITS)
