"""Reading any input as records of one kind, each with its position, or as rejects."""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import chain, repeat
from pathlib import Path
from typing import Any, NamedTuple

from toikake.core.errors import CallError, InputError, RecordError
from toikake.core.post import Source, sourced
from toikake.core.records import (
    AS_WRITTEN,
    POSTS,
    Fields,
    Format,
    Kind,
    Numbered,
    Position,
    Raw,
    ReadOptions,
    Record,
    Reject,
)
from toikake.corpora.fields import REPLIES, check_columns, with_own_names
from toikake.corpora.finding import find_files, source_of
from toikake.corpora.formats import binary_tables, json_records, stackexchange, tables, text, yahoo
from toikake.corpora.formats.detection import detect_format, json_layout
from toikake.corpora.formats.forums import forum_post
from toikake.corpora.reply_join import JOINING, ReplyJoin, Thread, open_join, parse_thread
from toikake.corpora.sources import InputFile, Watch, open_source

Inputs = str | Path | Iterable[str | Path]

_YES = ("1", "true", "yes", "y", "○", "◯", "はい")


class Entry(NamedTuple):
    """One record of the input, not yet parsed."""

    number: int  # from 1, over all files
    file: str
    raw: Raw
    source: Source = Source()

    @property
    def position(self) -> Position:
        return Position(self.file, self.raw.line)

    def fields(self) -> Fields:
        """Raises RecordError."""
        fields = self.raw.parse(self.raw.content)
        if fields.get("id") is None and ("title" in fields or "body" in fields):
            fields = {"id": Numbered(self.number)} | {k: v for k, v in fields.items() if k != "id"}
        return sourced(fields, self.source)


def read_records(
    inputs: Inputs, kind: Kind = POSTS, options: ReadOptions | None = None
) -> Iterator[Record | Reject]:
    """Stream files, folders, globs or `-`. A file that cannot be read at all raises InputError."""
    options = options or ReadOptions()
    check_options(kind, options)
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


def check_options(kind: Kind, options: ReadOptions) -> None:
    check_columns(kind, options.columns)
    check_columns(REPLIES, options.reply_columns)
    if options.reply_columns and not options.replies:
        raise CallError("--reply-columns describes a file of replies; name it with --replies")
    try:
        "a".encode(options.encoding or "utf-8")
    except (LookupError, ValueError):
        raise CallError(
            f"no encoding is named `{options.encoding}`; try utf-8, utf-16 or cp932"
        ) from None


def scan(
    files: tuple[Path, ...], kind: Kind, options: ReadOptions, watch: Watch
) -> Generator[Entry]:
    if options.replies:
        entries = _with_replies(files, options.replies, kind, options, watch)
    else:
        entries = _scan_files(files, kind, options, watch)
    named = Source(options.source, options.source) if options.source else None
    find_source = lru_cache(maxsize=1)(source_of)
    for number, (file, raw) in enumerate(entries, 1):
        yield Entry(number, file, raw, named or find_source(file))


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


def _read_source(source: InputFile, kind: Kind, options: ReadOptions) -> Iterator[Raw]:
    columns = options.columns
    format = options.format or detect_format(source, bool(columns))
    if format in ("reddit", "discourse"):
        format = json_layout(source)
    if kind == AS_WRITTEN and format not in ("json", "jsonl", "parquet"):
        raise InputError(
            f"{source.name}: only JSON, JSON Lines or Parquet is read here; "
            "write results as one of those, or unpack a .zip"
        )
    if format == "openliveq" and columns:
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
        case "trec":
            raws = text.read_trec(source)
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


def _read_plain(source: InputFile, kind: Kind, format: Format, told: bool) -> Iterator[Raw]:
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

    def __call__(self, inner: tuple[Callable[[Any], Fields], Any]) -> Fields:
        parse, content = inner
        format = self.options.format
        record = forum_post(parse(content), None if format in ("json", "jsonl") else format)
        return with_own_names(record, self.kind, self.options.columns)


def _with_replies(
    files: tuple[Path, ...], replies: Path, kind: Kind, options: ReadOptions, watch: Watch
) -> Iterator[tuple[str, Raw]]:
    """Posts joined to the rows of a second file."""
    joining = replace(watch, report=lambda share, _: watch.report(share, JOINING))
    reply_options = ReadOptions(encoding=options.encoding, columns=options.reply_columns)
    posts = _scan_files(files, kind, options, joining)
    rows = _scan_files(find_files([replies]).files, REPLIES, reply_options, joining)
    with open_join(str(replies), watch) as join:
        if not join.is_filled:
            tagged = chain(zip(repeat(True), posts), zip(repeat(False), rows))
            for number, (is_post, (file, raw)) in enumerate(tagged, 1):
                if number > join.last_number:
                    _add_row(join, number, Position(file, raw.line), raw, is_post)
        for position, thread in join:
            yield position.file, Raw(position.line, _parse_joined, thread, sum(map(len, thread)))


def _add_row(join: ReplyJoin, number: int, position: Position, raw: Raw, is_post: bool) -> None:
    try:
        fields = raw.parse(raw.content)
        if not is_post:
            join.add_reply(number, fields["post"], _reply(fields))
        elif fields.get("id") is None:
            raise RecordError(
                "no `id` to join its replies by; say where it is with --columns id=NAME"
            )
        else:
            join.add_post(number, position, fields)
    except RecordError as error:
        join.add_reject(number, position, str(error))


def _reply(row: Fields) -> Fields:
    reply = {"id": row.get("id"), "text": row["text"]}
    if "accepted" in row:
        reply["accepted"] = str(row["accepted"]).strip().lower() in _YES
    return reply


def _parse_joined(thread: Thread) -> Fields:
    post, replies = parse_thread(thread)
    own = post.get("replies")
    return post | {"replies": (own if isinstance(own, list) else []) + replies}
