"""Reading any input as records of one kind, each with its position, or as rejects."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, repeat
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from toikake.core.details import REPLY_DETAILS, typed_details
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
    refused,
)
from toikake.corpora.fields import REPLIES, check_columns, with_names
from toikake.corpora.finding import find_files, is_mail, source_of
from toikake.corpora.formats import (
    json_records,
    parquet,
    squad,
    stackexchange,
    tables,
    text,
    workbooks,
    yahoo,
)
from toikake.corpora.formats.detection import detect_format, json_layout
from toikake.corpora.formats.forums import parse_forum_record
from toikake.corpora.formats.mail import MailThreads
from toikake.corpora.reply_join import (
    JOINING,
    Row,
    Thread,
    left_out_row,
    open_join,
    parse_thread,
    post_row,
    reject_row,
    reply_row,
)
from toikake.corpora.sources import InputFile, Watch, open_source

Inputs = str | Path | Iterable[str | Path]

_SITES = ("reddit", "discourse", "github")
_MAY_LACK_REPLIES = ('"post_stream"', '"totalCount"', '"comments_url"')
_MISSING = "replies that a site's export lacks (see `missing_replies`)"
_BLANK = b" \t\r\n\0\x1a\xef\xbb\xbf\xfe\xff"  # with the byte order marks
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
    with ExitStack() as stack:
        mails = None  # of all files together, so they come last
        for index, path in enumerate(files):
            own = replace(watch, report=partial(_report_file, watch, index, len(files)))
            with open_source(path, options.encoding, own) as source:
                format = options.format or _format(path, source, options)
                if format == "mail" and kind != AS_WRITTEN:
                    mails = mails or MailThreads(stack.enter_context(TemporaryFile()), watch)
                    yield from mails.add(source)
                else:
                    yield from _scan_file(source, format, kind, options)
        for file, raw in mails or ():
            yield file, next(with_names([raw], kind, options.columns))


def _format(path: Path, source: InputFile, options: ReadOptions) -> Format:
    return "mail" if is_mail(path) else detect_format(source, bool(options.columns))


def _scan_file(
    source: InputFile, format: Format, kind: Kind, options: ReadOptions
) -> Iterator[tuple[str, Raw]]:
    # A command may well have had no results to write.
    is_due = kind != AS_WRITTEN and bool(source.first_block().strip(_BLANK))
    name = source.name
    try:
        for raw in _read_source(source, format, kind, options):
            is_due = False
            yield source.name, raw
    except UnicodeError as error:  # a codec that refuses the whole stream
        raise InputError(f"{source.name}: {error}; give another --encoding") from error
    if is_due:
        yield (
            name,
            refused(1, f"no {kind.noun} in it, read as {format}; check it, or give --format"),
        )


def _report_file(watch: Watch, index: int, files: int, share: float | None, activity: str) -> None:
    watch.report(None if share is None else (index + share) / files, activity)


def _read_source(
    source: InputFile, format: Format, kind: Kind, options: ReadOptions
) -> Iterator[Raw]:
    columns = options.columns
    if format in _SITES or (format == "squad" and kind == AS_WRITTEN):
        format = json_layout(source)
    if kind == AS_WRITTEN and format not in ("json", "jsonl", "parquet", "csv", "tsv"):
        raise InputError(
            f"{source.name}: only JSON, JSON Lines, CSV or Parquet is read here; "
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
            return workbooks.read_workbook(source, kind, columns)
        case "text" | "lines":
            return _read_plain(source, kind, format, told=bool(options.format))
        case "parquet":
            raws = parquet.read_parquet(source, kind, columns)
        case "trec":
            raws = text.read_trec(source)
        case "stackexchange":
            raws = stackexchange.read_stackexchange(source)
        case "yahoo":
            raws = yahoo.read_yahoo(source)
        case "squad":
            raws = squad.read_squad_questions(source, as_posts=not kind.required)
        case "json":
            raws = json_records.read_json(source)
        case _:
            raws = json_records.read_json_lines(source)
    if format in ("json", "jsonl", "parquet"):
        raws = _forum_posts(raws, kind, options.format, source.watch)
    return with_names(raws, kind, columns)


def _read_plain(source: InputFile, kind: Kind, format: Format, told: bool) -> Iterator[Raw]:
    if not told and tables.has_headings(source, kind):  # Excel's "Unicode text" is TSV in a .txt
        return tables.read_delimited(source, kind, {}, "\t")
    required = (kind.otherwise or kind).required
    if len(required) > 1:
        return tables.read_delimited(source, kind, {}, "\t")
    if required or format == "lines":
        return text.read_lines(source, required[0] if required else "body")
    return text.read_text(source, "body")


def _forum_posts(
    raws: Iterator[Raw], kind: Kind, format: Format | None, watch: Watch
) -> Iterator[Raw]:
    parse = partial(parse_forum_record, format if format in _SITES else None, kind == REPLIES)
    for raw in raws:
        post = Raw(raw.line, parse, (raw.parse, raw.content), raw.size)
        # Workers cannot reach the summary, so a record that may lack replies is parsed here too.
        if isinstance(raw.content, str) and any(key in raw.content for key in _MAY_LACK_REPLIES):
            with suppress(RecordError):
                missing = parse(post.content).get("missing_replies")
                watch.left_out[_MISSING] += missing if isinstance(missing, int) else 0
        yield post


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
            join.fill(_rows, chain(zip(repeat(True), posts), zip(repeat(False), rows)))
        for position, thread in join:
            yield position.file, Raw(position.line, _parse_joined, thread, sum(map(len, thread)))


def _rows(tagged: tuple[bool, tuple[str, Raw]]) -> list[Row]:
    is_post, (file, raw) = tagged
    position = Position(file, raw.line)
    try:
        return [_as_row(position, raw.parse(raw.content), is_post)]
    except RecordError as error:
        return [reject_row(position, str(error))]


def _as_row(position: Position, fields: Fields, is_post: bool) -> Row:
    if not is_post and not fields["text"]:
        return left_out_row("empty or removed replies")
    if not is_post:
        return reply_row(fields["post"], _reply(fields))
    if fields.get("id") is None:
        raise RecordError("no `id` to join its replies by; say where it is with --columns id=NAME")
    return post_row(position, fields)


def _reply(row: Fields) -> Fields:
    reply = {"id": row.get("id"), "text": row["text"]}
    if "accepted" in row:
        reply["accepted"] = str(row["accepted"]).strip().lower() in _YES
    return reply | typed_details(row, REPLY_DETAILS)


def _parse_joined(thread: Thread) -> Fields:
    post, replies = parse_thread(thread)
    own = post.get("replies")
    return post | {"replies": (own if isinstance(own, list) else []) + replies}
