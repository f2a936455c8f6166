"""Reading any input as records of one kind, each with its position, or as rejects."""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from corpora.errors import InputError, RecordError
from corpora.fields import REPLIES, check_columns, find_places, name_fields
from corpora.finding import find_files
from corpora.formats import binary_tables, json_records, stackexchange, tables, text, yahoo
from corpora.formats.detection import detect_format, json_layout
from corpora.formats.forums import forum_post
from corpora.records import (
    POSTS,
    CallError,
    Fields,
    Format,
    Kind,
    Position,
    Raw,
    ReadOptions,
    Record,
    Reject,
)
from corpora.sources import Source, Watch, open_source
from corpora.threads import JOINING, Thread, Threads, open_threads, parse_thread

Inputs = str | Path | Iterable[str | Path]

_YES = ("1", "true", "yes", "y", "○", "◯", "はい")


class Entry(NamedTuple):
    """One record of the input, not yet parsed."""

    number: int  # from 1, over all files
    file: str
    raw: Raw

    @property
    def position(self) -> Position:
        return Position(self.file, self.raw.line)

    def fields(self) -> Fields:
        """Raises RecordError."""
        fields = self.raw.parse(self.raw.content)
        if fields.get("id") is None and ("title" in fields or "body" in fields):
            return {"id": self.number} | {k: v for k, v in fields.items() if k != "id"}
        return fields


def read_records(
    inputs: Inputs, kind: Kind = POSTS, options: ReadOptions | None = None
) -> Iterator[Record | Reject]:
    """Stream files, folders, globs or `-`. A file that cannot be read at all raises InputError."""
    options = options or ReadOptions()
    found = find_files([inputs] if isinstance(inputs, str | Path) else inputs, bool(options.format))
    for entry in scan(found.files, kind, options, Watch()):
        try:
            yield Record(entry.position, entry.fields())
        except RecordError as error:
            yield Reject(entry.position, str(error))


def read_fields(
    inputs: Inputs, kind: Kind = POSTS, options: ReadOptions | None = None
) -> Iterator[Fields]:
    """For when every record is needed: a bad one raises InputError."""
    for item in read_records(inputs, kind, options):
        if isinstance(item, Reject):
            raise InputError(str(item))
        yield item.fields


def scan(
    files: tuple[Path, ...], kind: Kind, options: ReadOptions, watch: Watch
) -> Generator[Entry]:
    check_columns(kind, options.columns)
    check_columns(REPLIES, options.reply_columns)
    entries = _scan_files(files, kind, options, watch)
    if options.replies:
        entries = _with_replies(entries, options.replies, options, watch)
    for number, (file, raw) in enumerate(entries, 1):
        yield Entry(number, file, raw)


def _scan_files(
    files: tuple[Path, ...], kind: Kind, options: ReadOptions, watch: Watch
) -> Iterator[tuple[str, Raw]]:
    for index, path in enumerate(files):
        own = replace(watch, report=partial(_report_file, watch, index, len(files)))
        with open_source(path, options.encoding, own) as source:
            try:
                for raw in _read_source(source, kind, options):
                    yield source.name, raw
            except UnicodeError as error:  # a codec that refuses the whole stream
                raise InputError(f"{source.name}: {error}; give another --encoding") from error


def _report_file(watch: Watch, index: int, files: int, share: float | None, activity: str) -> None:
    watch.report(None if share is None else (index + share) / files, activity)


def _read_source(source: Source, kind: Kind, options: ReadOptions) -> Iterator[Raw]:
    format, columns = options.format or detect_format(source), options.columns
    if format in ("reddit", "discourse"):
        format = json_layout(source)
    if format in ("text", "openliveq") and columns and options.format != "text":
        format = "tsv"
    match format:
        case "csv" | "tsv":
            return tables.read_delimited(source, kind, columns, "," if format == "csv" else "\t")
        case "openliveq":
            return tables.read_openliveq(source, kind)
        case "xlsx":
            return binary_tables.read_workbook(source, kind, columns)
        case "text" | "lines":
            return _read_plain(source, kind, format, told=bool(options.format))
        case "parquet":
            raws = binary_tables.read_parquet(source, kind, columns)
        case "stackexchange":
            raws = stackexchange.read_stackexchange(source)
        case "yahoo":
            raws = yahoo.read_yahoo(source)
        case "json":
            raws = json_records.read_json(source)
        case _:
            raws = json_records.read_json_lines(source)
    naming = _Naming(kind, options)
    return (Raw(raw.line, naming, raw[1:3], raw.size) for raw in raws)


def _read_plain(source: Source, kind: Kind, format: Format, told: bool) -> Iterator[Raw]:
    if not told and tables.has_headings(source, kind):  # Excel's "Unicode text" is TSV in a .txt
        return tables.read_delimited(source, kind, {}, "\t")
    required = (kind.otherwise or kind).required
    if len(required) > 1:
        return tables.read_delimited(source, kind, {}, "\t")
    if required or format == "lines":
        return text.read_lines(source, required[0] if required else "body")
    return text.read_text(source, "body")


@dataclass(frozen=True)
class _Naming:
    """Parses a record that brings its own keys, and finds the kind's fields among them."""

    kind: Kind
    options: ReadOptions

    def __call__(self, inner: tuple) -> Fields:  # type: ignore[type-arg]
        parse, content = inner
        format = self.options.format
        record = forum_post(parse(content), None if format in ("json", "jsonl") else format)
        if self.kind.required == () and not record.keys() - {"id", "topic", "replies"}:
            record = {"body": "", **record}  # an empty post
        return name_fields(record, find_places(record, self.kind, self.options.columns), keep=True)


def _with_replies(
    posts: Iterator[tuple[str, Raw]], path: Path, options: ReadOptions, watch: Watch
) -> Iterator[tuple[str, Raw]]:
    return posts
