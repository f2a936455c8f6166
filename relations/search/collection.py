"""The posts of one run, kept on disk while they are compared with one another.

It is scratch, and no index: only the run that wrote it, or the same command resumed, reads it.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from toikake.core.post import Post, Source, Sourced, as_post, post_fields, post_source, sourced
from toikake.relations.search.profiles import Profile
from toikake.relations.search.questions import Question
from toikake.relations.search.store import Store, scratch_store

# `key` is the post's in the store or, for a copy, its original's; `digest` is null for a copy.
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS given (position INTEGER PRIMARY KEY, key, digest UNIQUE,
        id, source, questions, notes, record);
    CREATE INDEX IF NOT EXISTS given_by_key ON given (key);
"""


@dataclass(frozen=True, slots=True)
class Occurrence:
    """A question where it stands."""

    post: int  # the position in the input, from 0
    id: Any
    source: str | None
    question: Question

    @property
    def place(self) -> tuple[int, int]:
        """The same for all wordings of one question of one post."""
        return self.post, self.question.asks

    @property
    def segment(self) -> int | None:
        return self.question.segment

    @property
    def text(self) -> str:
        return self.question.text

    def to_dict(self) -> dict[str, Any]:
        return {"id": self.id, "source": self.source, "segment": self.segment, "text": self.text}


class Collected(NamedTuple):
    """What a run makes of one post."""

    post: Post
    profile: Profile | None = None  # without one, it is not compared
    notes: Any = None  # whatever else the caller wants back, as JSON has it


class Collection:
    def __init__(self, store: Store) -> None:
        self.store = store
        store.database.executescript(_SCHEMA)
        [self._size] = store.run("SELECT count(*) FROM given").fetchone()
        self._next: int = self._size

    def resume_after(self, count: int) -> None:
        """A stopped run may give its last posts again, which then change nothing."""
        self._next = count

    def add(self, collected: Collected) -> None:
        post, profile, notes = collected
        position, self._next = self._next, self._next + 1
        if position < self._size:
            return
        if not self.store.database.in_transaction:
            self.store.run("BEGIN")
        questions = profile.questions if profile else ()
        key, digest = self._stored(profile) if profile and questions else (None, None)
        # A post that was refused has only its record.
        record = post_fields(post) if post.title or post.body else {"id": post.id, **post.record}
        source = astuple(post.source), post_source(post).name or None
        parts = post.id, source, list(map(astuple, questions)), notes, record
        row = position, key, digest, *(json.dumps(part, default=str) for part in parts)
        self.store.run("INSERT INTO given VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)

    def commit(self) -> None:
        self.store.database.commit()

    def post(self, position: int) -> Post:
        return as_post(next(self.records(position)))

    def records(self, start: int = 0) -> Iterator[Sourced]:
        """The posts as `post_fields` gives them, each knowing its source."""
        query = "SELECT record, source FROM given WHERE position >= ? ORDER BY position"
        for record, source in self.store.run(query, [start]):
            yield sourced(json.loads(record), Source(*json.loads(source)[0]))

    def notes(self, start: int = 0) -> Iterator[Any]:
        query = "SELECT notes FROM given WHERE position >= ? ORDER BY position"
        return (json.loads(notes) for (notes,) in self.store.run(query, [start]))

    def questions(self, position: int) -> tuple[Occurrence, ...]:
        query = "SELECT id, source, questions FROM given WHERE position = ?"
        id, source, questions = map(json.loads, self.store.run(query, [position]).fetchone())
        return tuple(Occurrence(position, id, source[1], Question(*q)) for q in questions)

    def position(self, key: int) -> int:
        """Of the post with that key in the store."""
        query = "SELECT min(position) FROM given WHERE key = ?"
        return int(self.store.run(query, [key]).fetchone()[0])

    def copies(self) -> Iterator[tuple[int, int]]:
        """The positions of each copy's original, and of the copy."""
        query = "SELECT key, position FROM given WHERE key NOT NULL AND digest IS NULL ORDER BY 2"
        return ((self.position(key), copy) for key, copy in self.store.run(query))

    def _stored(self, profile: Profile) -> tuple[int, str | None]:
        """However many copies a post has, one is compared."""
        digest = f"{profile.digest} {len(profile.questions)}"
        if first := self.store.run("SELECT key FROM given WHERE digest = ?", [digest]).fetchone():
            return first[0], None
        return self.store.insert(digest, "", "", profile), digest


@contextmanager
def open_collection(folder: Path | None = None) -> Iterator[Collection]:
    """In `folder`, with what a stopped run left there; else in a temporary one."""
    with scratch_store(folder) as store, store.named_errors():
        yield Collection(store)
