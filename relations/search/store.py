"""An index's SQLite file: its posts, their profiles, and the full-text index of their terms.

This file is the whole truth, and every change to it is one transaction. The usearch graph beside
it (`vectors.py`) only makes searching fast.
"""

import json
import sqlite3
import tempfile
import threading
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from toikake.core.errors import CallError, InputError
from toikake.core.post import Post, Source, as_post, post_fields, post_source, sourced
from toikake.core.records import Numbered
from toikake.encoder.int8 import Array
from toikake.relations.pairs import digest
from toikake.relations.search.profiles import Profile, unpack_profile

FORMAT_VERSION = 2
STORE_FILE = "index.sqlite"

_WAIT_SECONDS = 3600  # for another writer, who may be building a large graph
_SCHEMA = (
    "TABLE facts (name TEXT PRIMARY KEY, value)",
    "TABLE sources (key TEXT PRIMARY KEY, name TEXT UNIQUE)",
    # Keys only grow, so that "in the graph" is "up to a key", and a stale key finds nothing.
    """TABLE posts (key INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT, source TEXT,
        vectors BLOB, profile TEXT, record TEXT, UNIQUE (id, source))""",
    "TABLE terms (term TEXT PRIMARY KEY, posts INTEGER) WITHOUT ROWID",
    """VIRTUAL TABLE postings USING
        fts5(post, replies, content='', tokenize="ascii tokenchars '._-'''")""",
)


class Store:
    """Threads may share one. Methods that open no transaction are for use within one."""

    def __init__(self, folder: Path, create: bool = False) -> None:
        self.folder = folder
        path = folder / STORE_FILE
        if folder.is_file() or not (create or path.is_file()):
            raise CallError(f"{folder}: no index; name a folder, which `toikake index add` makes")
        folder.mkdir(parents=True, exist_ok=True)
        self._turn = threading.RLock()
        self.database = sqlite3.connect(
            path, _WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        self.run = self.database.execute
        with self.transaction():
            is_new = not self.run("SELECT 1 FROM sqlite_master").fetchone()
            if not is_new and not 1 <= self.version <= FORMAT_VERSION:
                raise InputError(
                    f"{folder}: index format {self.version}, where this release reads up to "
                    f"{FORMAT_VERSION}; use the release that wrote it"
                )
        if is_new:
            with self.transaction(write=True):  # another writer may be doing the same
                self.create_tables()
        self.run("PRAGMA secure_delete = ON")  # a removed post leaves no text behind

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[None]:
        """One consistent view. Writers take turns, and an unfinished one leaves no trace."""
        with self.named_errors(), self._turn, self.database:
            self.run("BEGIN IMMEDIATE" if write else "BEGIN")
            yield
            if write:
                self.note("revision", uuid.uuid4().hex)

    @contextmanager
    def named_errors(self) -> Iterator[None]:
        """Make a full disk or a damaged file one line that names the file."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self.folder / STORE_FILE}: {error}") from error

    def create_tables(self) -> None:
        for table in _SCHEMA:
            self.run(f"CREATE {table.replace('TABLE', 'TABLE IF NOT EXISTS', 1)}")
        self.run(f"PRAGMA user_version = {FORMAT_VERSION}")

    @property
    def version(self) -> int:
        return int(self.run("PRAGMA user_version").fetchone()[0])

    def fact(self, name: str, otherwise: Any = None) -> Any:
        row = self.run("SELECT value FROM facts WHERE name = ?", [name]).fetchone()
        return row[0] if row else otherwise

    def note(self, name: str, value: object) -> None:
        self.run("REPLACE INTO facts VALUES (?, ?)", [name, value])

    def put(self, post: Post, profile: Profile) -> bool:
        """Store a post, and return whether it took the place of an earlier form of itself."""
        fields, source = post_fields(post), post_source(post)
        if isinstance(post.id, Numbered):
            held = [self.post(key) for key in self.holders(post.id, source.key)]
            if any((other.title, other.body) != (post.title, post.body) for other in held):
                # A position is no name: a file's new first post must not replace its old one.
                fields["id"] = f"{post.id}-{digest(post.title + post.body)}"
        earlier = self._earlier_form(post, fields["id"], source)
        if earlier is not None:
            source = source if source.key else self.post(earlier).source
            self.delete(earlier)
        # Two paths may be typed alike, in different folders.
        for name in (source.name, source.key):
            self.run("INSERT OR IGNORE INTO sources VALUES (?, ?)", [source.key, name])
        self.insert(str(fields["id"]), source.key, json.dumps(fields, default=str), profile)
        return earlier is not None

    def insert(self, id: str, source: str, record: str, profile: Profile) -> int:
        """Return the new post's key."""
        text, vectors = profile.packed()
        query = "INSERT INTO posts VALUES (NULL, ?, ?, ?, ?, ?)"
        key = self.run(query, [id, source, vectors, text, record]).lastrowid
        assert key is not None
        self._count(key, profile, 1)
        return key

    def delete(self, key: int) -> None:
        self._count(key, self.profile(key), -1)
        self.run("DELETE FROM posts WHERE key = ?", [key])
        self.note("removed", self.fact("removed", 0) + 1)

    def forget_removed_terms(self) -> None:
        """The full-text index keeps a deleted post's words until its parts are merged."""
        self.run("INSERT INTO postings (postings) VALUES ('optimize')")

    def holders(self, id: object, source: str | None = None) -> list[int]:
        """The keys of the posts with an id, in any source or in the one of that name or path."""
        names = {source, source and str(Path(source).resolve())}
        rows = self.run(
            "SELECT posts.key, sources.key, name FROM posts JOIN sources ON source = sources.key "
            "WHERE id = ?",
            [str(id)],
        )
        return [key for key, *own in rows if source is None or names.intersection(own)]

    def post(self, key: int) -> Post:
        record, name, source = self.run(
            "SELECT record, name, source FROM posts JOIN sources ON source = sources.key "
            "WHERE posts.key = ?",
            [key],
        ).fetchone()
        return as_post(sourced(json.loads(record), Source(name, source)))

    def profile(self, key: int) -> Profile:
        query = "SELECT profile, vectors FROM posts WHERE key = ?"
        return unpack_profile(*self.run(query, [key]).fetchone())

    def post_keys(self) -> list[int]:
        return [key for (key,) in self.run("SELECT key FROM posts ORDER BY key")]

    def sample_vectors(self, count: int) -> list[Array]:
        """Of about `count` threads, evenly spread over the order in which they were added."""
        [last] = self.run("SELECT max(key) FROM posts").fetchone()
        keys = range(last or 0, 0, -(self.fact("posts", 0) // count + 1))
        query = (
            "SELECT substr(vectors, -?) FROM posts WHERE key IN (SELECT value FROM json_each(?))"
        )
        rows = self.run(query, [2 * self.fact("width", 0), json.dumps(list(keys))])
        return [np.frombuffer(blob, np.float16).astype(np.float32) for (blob,) in rows]

    def term_counts(self, terms: Iterable[str]) -> dict[str, int]:
        """In how many posts each stands, leaving out those in none."""
        query = "SELECT term, posts FROM terms WHERE term IN (SELECT value FROM json_each(?))"
        return dict(self.run(query, [json.dumps(list(terms))]))

    def matching(self, terms: Iterable[str], count: int) -> list[int]:
        """The keys of the best posts by BM25, in which the post counts twice its replies."""
        any_term = " OR ".join(f'"{term}"' for term in terms)  # a term holds no quotation mark
        query = "SELECT rowid FROM postings(?) ORDER BY bm25(postings, 2, 1), rowid LIMIT ?"
        return [key for (key,) in self.run(query, [any_term, count])] if any_term else []

    def close(self) -> None:
        self.database.close()

    def _earlier_form(self, post: Post, id: object, source: Source) -> int | None:
        """Where either side has no source, the id alone must tell, or else the text."""
        rows = self.run("SELECT source, key FROM posts WHERE id = ?", [str(id)])
        held: dict[str, int] = dict(rows)
        if source.key in held:
            return held[source.key]
        if not source.key and len(held) == 1 and not isinstance(id, Numbered):
            return held.popitem()[1]
        if "" in held:
            other = self.post(held[""])
            if post.title == other.title != "" or post.body == other.body != "":
                return held[""]
        return None

    def _count(self, key: int, profile: Profile, sign: int) -> None:
        """Add a post to the postings and the totals, or with -1 take it out."""
        columns = [" ".join(Counter(t).elements()) for t in (profile.terms, profile.reply_terms)]
        self.run(
            "INSERT INTO postings (postings, rowid, post, replies) VALUES (?, ?, ?, ?)",
            ["delete" if sign < 0 else None, key, *columns],
        )
        terms = [(term, sign) for term in {*profile.terms, *profile.reply_terms}]
        self.database.executemany(
            "INSERT INTO terms VALUES (?1, ?2) ON CONFLICT (term) DO UPDATE SET posts = posts + ?2",
            terms,
        )
        if sign < 0:
            self.database.executemany("DELETE FROM terms WHERE term = ? AND posts + ? < 0", terms)
        self.note("width", profile.vectors.shape[1])
        self.note("posts", self.fact("posts", 0) + sign)


@contextmanager
def scratch_store(folder: Path | None = None) -> Iterator[Store]:
    """In `folder`, or else in a temporary one."""
    with ExitStack() as stack:
        temporary = partial(tempfile.TemporaryDirectory, "", "toikake-", ignore_cleanup_errors=True)
        place = folder or Path(stack.enter_context(temporary()))
        store = stack.enter_context(closing(Store(place, create=True)))
        if not folder:
            store.run("PRAGMA synchronous = OFF")  # it does not outlive the run
        yield store
