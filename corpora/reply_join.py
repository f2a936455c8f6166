"""Joining replies to their posts on disk, whatever order they come in."""

import hashlib
import json
import os
import re
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from toikake.core.errors import InputError, RecordError
from toikake.core.records import MAX_RECORD_CHARACTERS, TOO_LONG, Fields, Position
from toikake.core.threads import batches
from toikake.corpora.sources import Watch
from toikake.text.normal import standard_width

JOINING = "joining replies"
COMMIT_SECONDS = 1
_JSON = json.JSONEncoder(ensure_ascii=False)
_EXPONENT = re.compile(r"\d(?:\.\d+)?E\+(?:0?\d|1[0-4])")  # a float holds 15 digits
_BATCH = 100  # records, which go to a worker as one
_SCHEMA = """
    PRAGMA page_size = 32768;
    CREATE TABLE IF NOT EXISTS posts (number INTEGER PRIMARY KEY, file, line, id, record);
    CREATE TABLE IF NOT EXISTS replies (number INTEGER PRIMARY KEY, post, record);
    CREATE TABLE IF NOT EXISTS links (post, target, UNIQUE (post, target));
    CREATE TABLE IF NOT EXISTS left_out (number INTEGER PRIMARY KEY, why);
    CREATE TABLE IF NOT EXISTS progress AS SELECT 0 AS records, 0 AS is_filled;
"""
# Sorting once is far faster than keeping millions of ids in order as they come.
_FILLED = """
    CREATE INDEX IF NOT EXISTS posts_by_id ON posts (id);
    CREATE INDEX IF NOT EXISTS replies_by_post ON replies (post);
    UPDATE progress SET is_filled = 1;
"""

Thread = list[str]  # a post, then its replies, each as JSON
Values = tuple[bytes | str | int | None, ...]
Unparsed = TypeVar("Unparsed")


class Row(NamedTuple):
    """A record as the join stores it. Making one is most of the work, and any process can."""

    table: str
    values: Values


def post_row(at: Position, post: Fields) -> Row:
    return Row("posts", (os.fsencode(at.file), at.line, _key(post.get("id")), _json(post)))


def reply_row(post_id: object, reply: Fields) -> Row:
    return Row("replies", (_key(post_id), _json(reply)))


def reject_row(at: Position, reason: str) -> Row:
    return Row("posts", (os.fsencode(at.file), at.line, None, _json(reason)))


def left_out_row(why: str) -> Row:
    return Row("left_out", (why,))


class ReplyJoin:
    def __init__(self, database: sqlite3.Connection, watch: Watch) -> None:
        self._database, self._watch = database, watch
        database.executescript(_SCHEMA)
        self.is_filled = bool(self._number("SELECT is_filled FROM progress"))

    def fill(self, parse: Callable[[Unparsed], Iterable[Row]], records: Iterable[Unparsed]) -> None:
        """Store the records' rows, which workers make. It goes on where an earlier run stopped."""
        database, committed = self._database, time.monotonic()
        rest = islice(records, self._number("SELECT records FROM progress"), None)
        for count, tables in self._watch.spread(partial(_tables, parse), batches(rest, _BATCH)):
            for table, rows in tables.items():
                marks = ", ?" * len(rows[0])
                database.executemany(f"INSERT INTO {table} VALUES (NULL{marks})", rows)
            database.execute("UPDATE progress SET records = records + ?", [count])
            if time.monotonic() - committed >= COMMIT_SECONDS:
                database.commit()
                committed = time.monotonic()

    def add_link(self, post_id: object, target: str) -> None:
        """The post gets its targets as `links`. Adding one again changes nothing."""
        self._database.execute("REPLACE INTO links VALUES (?, ?)", (_key(post_id), target))

    def __iter__(self) -> Iterator[tuple[Position, Thread]]:
        """Each post's position and thread, in the order added."""
        database = self._database
        database.executescript(_FILLED)
        last = self._number("SELECT max(number) FROM posts")
        for number, file, line, key, post in database.execute(
            "SELECT * FROM posts ORDER BY number"
        ):
            if links := database.execute(
                "SELECT target FROM links WHERE post = ?", (key,)
            ).fetchall():
                post = _json(json.loads(post) | {"links": [target for (target,) in links]})
            thread, size = [post], len(post)
            query = "SELECT record FROM replies WHERE post = ? ORDER BY number"
            for (reply,) in database.execute(query, (key,)):
                thread.append(reply)
                if (size := size + len(reply)) > MAX_RECORD_CHARACTERS:
                    thread = [_json(f"with its replies, {TOO_LONG}")]
                    break
            self._watch.report(number / last, "")
            yield Position(os.fsdecode(file), line), thread
        left_out = dict(database.execute("SELECT why, count(*) FROM left_out GROUP BY why"))
        left_out["replies without their post"] = self._number(
            "SELECT count(*) FROM replies WHERE NOT EXISTS (SELECT 1 FROM posts WHERE id = post)"
        )
        self._watch.left_out.update(left_out)

    def _number(self, query: str) -> int:
        return self._database.execute(query).fetchone()[0] or 0


def _tables(
    parse: Callable[[Unparsed], Iterable[Row]], records: list[Unparsed]
) -> tuple[int, dict[str, list[Values]]]:
    tables: dict[str, list[Values]] = {}
    for table, values in chain.from_iterable(map(parse, records)):
        tables.setdefault(table, []).append(values)
    return len(records), tables


@contextmanager
def open_join(name: str, watch: Watch) -> Iterator[ReplyJoin]:
    """Kept in the run's scratch folder if it has one, and else in a file that SQLite removes."""
    digest = hashlib.sha256(_json(name).encode(errors="replace")).hexdigest()[:16]
    path = watch.scratch / f"join-{digest}.db" if watch.scratch else ""
    try:
        with closing(sqlite3.connect(path)) as database:
            yield ReplyJoin(database, watch)
    except sqlite3.Error as error:
        place = watch.scratch or "the temporary folder (TMPDIR)"
        raise InputError(f"{name}: cannot join its replies in {place}: {error}") from error


def parse_thread(thread: Thread) -> tuple[Fields, list[Fields]]:
    post, *replies = map(json.loads, thread)
    if isinstance(post, str):
        raise RecordError(post)
    return post, replies


def _key(identifier: object) -> str | None:
    """The same for 7, "7", ７, the 7.0 that a column with gaps becomes, and Excel's 7.00E+00."""
    if identifier is None:
        return None
    text = standard_width(str(identifier)).strip()
    return ascii((str(float(text)) if _EXPONENT.fullmatch(text) else text).removesuffix(".0"))


def _json(value: object) -> str:
    return _JSON.encode(value).encode(errors="backslashreplace").decode()
