"""A stored index of posts' questions, to search by relation."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Self

from toikake.core.errors import CallError
from toikake.core.models import Device, find_model
from toikake.core.post import Post, PostLike, as_post
from toikake.relations.defaults import MATCHES, NEIGHBOURS
from toikake.relations.features import Analysed, closeness
from toikake.relations.graph import Finder, refresh_graph
from toikake.relations.labels import RELATIONS, UNRELATED
from toikake.relations.model import Model, load_model
from toikake.relations.pairs import check_question
from toikake.relations.questions import PostQuestions, is_bare
from toikake.relations.reader import load_reader, read_posts
from toikake.relations.store import Store, name_and_identity

_BATCH = 200  # posts to a transaction
_OCCURRENCES = (
    "SELECT id, asks, segment, text FROM questions WHERE wording = ? ORDER BY rowid LIMIT ?"
)


@dataclass(frozen=True, slots=True)
class Match:
    id: Any
    segment: int | None
    text: str
    relation: str  # of this question to the query
    score: float
    asked: str  # the query, or of a post the question that this one matches


class _Found(NamedTuple):
    rank: tuple[int, bool, float]
    place: tuple[str, int]  # the same for all wordings of one stored question
    match: Match


class Index:
    """An index folder, which `add` makes. Several processes may use it at once."""

    def __init__(
        self,
        folder: str | Path,
        models: str | Path | Iterable[str | Path] = (),
        device: Device = "cpu",
        threads: int = 0,
    ) -> None:
        self.folder = Path(folder)
        self._models = [models] if isinstance(models, str | Path) else list(models)
        self._device, self._threads = device, threads
        self._named = name_and_identity(find_model("relations", self._models))
        self._store: Store | None = None

    def add(self, posts: Iterable[PostLike]) -> None:
        """Add posts, each in place of any with its id. A missing id is the position, from 1."""
        store = self._open(create=True)
        read = read_posts(posts, self._read)
        while batch := list(islice(read, _BATCH)):
            store.add(batch, *self._named)
        refresh_graph(store)

    def remove(self, ids: Iterable[str | int]) -> list[object]:
        """Remove posts, and return the ids that were not there."""
        missing = self._open().remove([ids] if isinstance(ids, str | int) else ids)
        refresh_graph(self._open())
        return missing

    def search(
        self, question: PostLike, limit: int = MATCHES, neighbours: int = NEIGHBOURS
    ) -> list[Match]:
        """The questions whose answers would help: equivalent ones first, merely related last.

        Text is one question. Of a post, each question gets up to `limit` matches.
        """
        if min(limit, neighbours) < 1:
            raise CallError("`limit` and `neighbours` are 1 or more")
        self._open()  # a wrong folder is refused before any model loads
        analyse = self._model.comparer.analyse
        if not isinstance(question, Post | Mapping):
            query = analyse(check_question(question))
            if is_bare(question, query.lang):
                return []
            return _best(self._judge(question, query, limit, neighbours), limit)
        post = self._read(as_post(question))
        each: dict[int, list[_Found]] = defaultdict(list)
        for own, vector in zip(post.questions, post.vectors, strict=True):
            if not own.partial:
                query = analyse(own.wording, vector)
                each[own.asks] += self._judge(own.text, query, limit, neighbours)
        return [match for found in each.values() for match in _best(found, limit)]

    def _judge(self, asked: str, query: Analysed, limit: int, neighbours: int) -> list[_Found]:
        store, model = self._open(), self._model
        with store.transaction() as database:  # brief, as writers wait for it
            store.check_model(*self._named)
            candidates = [
                (text, vector, database.execute(_OCCURRENCES, [key, 2 * limit]).fetchall())
                for key, text, vector in self._finder.nearest(query.vector, max(neighbours, limit))
            ]
        found = []
        for wording, vector, occurrences in candidates:
            other = model.comparer.analyse(wording, vector)
            if closeness(query, other) < min(model.floors.values()):
                continue
            judged = model.judge(query, other)[0]
            if (name := judged.relation) != UNRELATED:
                score = judged.scores[name]
                rank = RELATIONS.index(name), other.lang != query.lang, -score
                found += [
                    _Found(
                        rank, (id, asks), Match(json.loads(id), segment, text, name, score, asked)
                    )
                    for id, asks, segment, text in occurrences
                ]
        return found

    def post(self, id: str | int) -> Post:
        """A stored post, with its replies. Raises KeyError."""
        return self._open().post(id)

    def close(self) -> None:
        if self._store is not None:
            self._store.close()

    def __len__(self) -> int:
        return len(self._open())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _open(self, create: bool = False) -> Store:
        if self._store is None:
            self._store = open_store(self.folder, self._models, create)
        return self._store

    @cached_property
    def _finder(self) -> Finder:
        return Finder(self._open())

    @cached_property
    def _model(self) -> Model:
        return load_model(find_model("relations", self._models), self._device, self._threads)

    @cached_property
    def _read(self) -> Callable[[Post], PostQuestions]:
        return load_reader(self._models, None, self._device, self._threads)


def _best(found: Iterable[_Found], limit: int) -> list[Match]:
    best: dict[tuple[str, int], Match] = {}
    for _, place, match in sorted(found, key=lambda one: one.rank):
        best.setdefault(place, match)
    return list(best.values())[:limit]


def open_store(folder: Path, models: Iterable[str | Path], create: bool = False) -> Store:
    """Open an index's store, if it was built with the `relations` model among `models`."""
    named = name_and_identity(find_model("relations", models))
    store = Store(folder, create)
    with store.transaction():
        store.check_model(*named)
    return store
