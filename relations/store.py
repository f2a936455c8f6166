"""An index's SQLite file: its posts, their questions and the vectors of their wordings.

This file is the whole truth, and every change to it is one transaction. The usearch graph beside
it (`graph.py`) only makes searching fast.
"""

import json
import sqlite3
import uuid
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from toikake.core.errors import CallError, InputError, ModelError
from toikake.core.manifest import model_identity
from toikake.core.models import SHIPPED, model_name
from toikake.core.post import Post, as_post, post_fields
from toikake.core.records import Numbered
from toikake.relations.pairs import digest, plain
from toikake.relations.questions import PostQuestions

FORMAT_VERSION = 1
STORE_FILE = "index.sqlite"

_WAIT_SECONDS = 3600  # for another writer, who may be building a large graph
_TABLES = (
    "facts (name TEXT PRIMARY KEY, value)",
    "posts (id TEXT PRIMARY KEY, record TEXT NOT NULL)",
    # Keys only grow, so that "in the graph" is "up to a key", and a stale key finds nothing.
    "wordings (key INTEGER PRIMARY KEY AUTOINCREMENT, plain TEXT UNIQUE, text TEXT, vector BLOB)",
    "questions (post TEXT, id TEXT, segment INTEGER, asks INTEGER, text TEXT, wording INTEGER)",
)


class Store:
    def __init__(self, folder: Path, create: bool = False) -> None:
        self.folder = folder
        path = folder / STORE_FILE
        if folder.is_file() or not (create or path.is_file()):
            raise CallError(f"{folder}: no index; name a folder, which `toikake index add` makes")
        folder.mkdir(parents=True, exist_ok=True)
        self.database = sqlite3.connect(path, _WAIT_SECONDS, isolation_level=None)
        with self.transaction() as database:
            is_new = not database.execute("SELECT 1 FROM sqlite_master").fetchone()
            version = database.execute("PRAGMA user_version").fetchone()[0]
        if is_new:
            self._create()
        elif version != FORMAT_VERSION:
            raise InputError(
                f"{folder}: index format {version}, where this release reads {FORMAT_VERSION}; "
                "use the release that wrote it, or add the posts to a new index"
            )
        self.database.execute("PRAGMA secure_delete = ON")  # a removed post leaves no text behind

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        """One consistent view. Writers take turns, and an unfinished one leaves no trace."""
        try:
            with self.database:
                self.database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield self.database
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self.folder / STORE_FILE}: {error}") from error

    def fact(self, name: str) -> Any:
        row = self.database.execute("SELECT value FROM facts WHERE name = ?", [name]).fetchone()
        return row and row[0]

    def note(self, name: str, value: object) -> None:
        self.database.execute("REPLACE INTO facts VALUES (?, ?)", [name, value])

    def check_model(self, name: str, identity: str) -> None:
        """Within a transaction: refuse any model but the one that filled the index.

        The shipped model may be a later release's: the vectors are its backbone's, which stays.
        """
        is_shipped = name == self.fact("model name") == SHIPPED
        if not is_shipped and self.fact("model") not in (None, identity):
            raise ModelError(
                f"{self.folder}: built with the relations model {self.fact('model name')} "
                f"({self.fact('model')}), not {name} ({identity}); "
                "give that one with --model, or add the posts to a new index"
            )

    def add(self, posts: Iterable[tuple[Post, PostQuestions]], name: str, identity: str) -> int:
        """Store posts, and return how many took the place of one with their id.

        `name` and `identity` are the model's.
        """
        with self.transaction(write=True):
            self.check_model(name, identity)
            replaced = sum(self._add(post, asked) for post, asked in posts)
            self.note("model", identity)
            self.note("model name", name)
            self.note("revision", uuid.uuid4().hex)
        return replaced

    def remove(self, ids: Iterable[object]) -> list[object]:
        """Remove posts, and return the ids that were not there."""
        with self.transaction(write=True):
            missing = [id for id in ids if not self._remove(str(id), set())]
            self.note("revision", uuid.uuid4().hex)
        return missing

    def post(self, id: object) -> Post:
        with self.transaction():
            record = self._record(str(id))
        if record is None:
            raise KeyError(id)
        return as_post(json.loads(record))

    def __len__(self) -> int:
        with self.transaction() as database:
            return int(database.execute("SELECT count(*) FROM posts").fetchone()[0])

    def close(self) -> None:
        self.database.close()

    def _create(self) -> None:
        with self.transaction(write=True) as database:  # another writer may be doing the same
            for table in _TABLES:
                database.execute(f"CREATE TABLE IF NOT EXISTS {table}")
            for column in ("post", "wording"):
                database.execute(f"CREATE INDEX IF NOT EXISTS by_{column} ON questions ({column})")
            database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _record(self, key: str) -> str | None:
        row = self.database.execute("SELECT record FROM posts WHERE id = ?", [key]).fetchone()
        return row[0] if row else None

    def _add(self, post: Post, asked: PostQuestions) -> bool:
        run = self.database.execute
        fields = post_fields(post)
        if isinstance(post.id, Numbered) and (held := self._record(str(post.id))):
            other = as_post(json.loads(held))
            if (other.title, other.body) != (post.title, post.body):
                # A position is no name: the first post of another file must not replace this one.
                fields["id"] = f"{post.id}-{digest(post.title + post.body)}"
        key, rows = str(fields["id"]), []
        for question, vector in zip(asked.questions, asked.vectors, strict=True):
            wording = plain(question.wording)
            row = run("SELECT key FROM wordings WHERE plain = ?", [wording]).fetchone()
            values = [wording, question.wording, vector.astype(np.float16).tobytes()]
            found = row[0] if row else run(_NEW_WORDING, values).lastrowid
            id = json.dumps(fields["id"])
            rows.append((key, id, question.segment, question.asks, question.text, found))
        replaces = self._remove(key, keeping={row[-1] for row in rows})
        run("INSERT INTO posts VALUES (?, ?)", [key, json.dumps(fields, default=str)])
        self.database.executemany("INSERT INTO questions VALUES (?, ?, ?, ?, ?, ?)", rows)
        return replaces

    def _remove(self, key: str, keeping: set[Any]) -> bool:
        run = self.database.execute
        wordings = run("SELECT wording FROM questions WHERE post = ?", [key]).fetchall()
        run("DELETE FROM questions WHERE post = ?", [key])
        for wording in {row[0] for row in wordings} - keeping:
            if not run("SELECT 1 FROM questions WHERE wording = ?", [wording]).fetchone():
                run("DELETE FROM wordings WHERE key = ?", [wording])
                self.note("removed", (self.fact("removed") or 0) + 1)
        return bool(run("DELETE FROM posts WHERE id = ?", [key]).rowcount)


_NEW_WORDING = "INSERT INTO wordings (plain, text, vector) VALUES (?, ?, ?)"


def name_and_identity(folder: Path) -> tuple[str, str]:
    return model_name(folder), model_identity(folder)


def index_identity(folder: Path) -> str:
    """Changes whenever the index's content does."""
    with closing(Store(folder)) as store, store.transaction():
        return f"{store.fact('model')} {store.fact('revision')}"
