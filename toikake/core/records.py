"""What readers give: records and rejects, each with its place in the input."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from toikake.core.errors import RecordError

Fields = dict[str, Any]
Format = Literal[
    "jsonl",
    "json",
    "csv",
    "tsv",
    "xlsx",
    "parquet",
    "text",
    "lines",
    "stackexchange",
    "yahoo",
    "openliveq",
    "reddit",
    "discourse",
    "github",
    "mail",
    "squad",
    "trec",
]

MAX_RECORD_CHARACTERS = 16_000_000  # of a line, row or element as it stands in the file
MAX_NESTING = 100
TOO_LONG = f"past the limit of {MAX_RECORD_CHARACTERS:,} characters for one line or record"


class Numbered(int):
    """The id given to a post that had none: its number in the input, from 1."""


class Position(NamedTuple):
    file: str
    line: int  # the row, in a workbook or Parquet file

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True, slots=True)
class Record:
    position: Position
    fields: Fields


@dataclass(frozen=True, slots=True)
class Reject:
    position: Position
    reason: str

    def __str__(self) -> str:
        return f"{self.position}: {self.reason}"


class Raw(NamedTuple):
    """A record that is found but not yet parsed, so that workers do that and resuming skips it."""

    line: int
    parse: Callable[[Any], Fields]  # picklable; raises RecordError
    content: Any
    size: int  # roughly, in characters


def refused(line: int, reason: str) -> Raw:
    """Stands in for a record that is bad on its face."""
    return Raw(line, _refuse, reason, len(reason))


def _refuse(reason: str) -> Fields:
    raise RecordError(reason)


@dataclass(frozen=True)
class Kind:
    """What a command reads."""

    noun: str  # for one record, in messages
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    otherwise: "Kind | None" = None  # taken where a required field is missing


POSTS = Kind("post", (), ("id", "title", "body", "topic", "replies"))
QUESTIONS = Kind("question", ("question",), ("id",))
PAIRS = Kind("pair", ("reference", "input"), ("id",))
PASSAGES_OR_POSTS = Kind("record", ("question", "context"), ("id",), otherwise=POSTS)
IDS = Kind("id", ("id",))
AS_WRITTEN = Kind("record", ())  # with no fields to find, so any keys will do


@dataclass(frozen=True)
class ReadOptions:
    """Overrides for what is otherwise told from each file."""

    format: Format | None = None
    encoding: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # field -> heading, or number from 1
    replies: Path | None = None  # a table of replies, to join to a table of posts
    reply_columns: Mapping[str, str] = field(default_factory=dict)
    source: str | None = None  # what to call the inputs, in place of each one's path
