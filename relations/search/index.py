"""A stored archive of posts, to add to and to search."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, Self

from toikake.core.errors import CallError, ModelError
from toikake.core.forks import PerProcess
from toikake.core.models import Device, Models, model_folders, model_name
from toikake.core.post import Post, PostLike, as_post, numbered_posts, text_field
from toikake.core.records import Fields
from toikake.core.segments import SegmentedPost
from toikake.core.threads import batches
from toikake.relations.defaults import MATCHES, SEARCH_NEIGHBOURS
from toikake.relations.pairs import check_question
from toikake.relations.search.archive import Archive
from toikake.relations.search.matches import Matches, question_candidates, rank_matches, shortlist
from toikake.relations.search.model import embedder_identity
from toikake.relations.search.profiles import Profile
from toikake.relations.search.rebuilding import migrate, note_embedder
from toikake.relations.search.searcher import Searcher
from toikake.relations.search.store import Store
from toikake.relations.search.vectors import refresh_graph

_BATCH = 200  # posts to a transaction


class Index:
    """An index folder, which `add` makes. Threads may share one, and processes the folder."""

    def __init__(
        self, folder: str | Path, models: Models = (), device: Device = "cpu", threads: int = 0
    ) -> None:
        self.folder = Path(folder)
        self._searcher = Searcher(model_folders(models), device, threads)
        self._may_create = False
        self._opened: list[Store] = []
        self._store = PerProcess(self._open)
        self._archive: Archive | None = None

    def add(self, posts: Iterable[PostLike]) -> None:
        """Add posts, each in place of any with its source and id. A missing id is the position."""
        searcher = self.searcher(create=True)
        for batch in batches(searcher.profiled(numbered_posts(posts)), _BATCH):
            self.put(batch, searcher)
        self.refresh()

    def remove(self, ids: Iterable[str | int], source: str | None = None) -> list[object]:
        """Remove posts, and return the ids that were not there."""
        store, missing = self.store, list[object]()
        with store.transaction(write=True):
            for id in [ids] if isinstance(ids, str | int) else ids:
                try:
                    store.delete(self._key(id, source))
                except KeyError:
                    missing.append(id)
            store.forget_removed_terms()
        self.refresh()
        return missing

    def search(
        self, question: PostLike, limit: int = MATCHES, neighbours: int = SEARCH_NEIGHBOURS
    ) -> Matches:
        """The `limit` best posts by relevance. Text is one question; a post may ask several."""
        is_post = isinstance(question, Post | Mapping)
        asked = replace(as_post(question), replies=()) if is_post else check_question(question)
        return self.find(asked, limit, neighbours)[0]

    def post(self, id: str | int, source: str | None = None) -> Post:
        """A stored post, with its replies. Raises KeyError."""
        with self.store.transaction():
            return self.store.post(self._key(id, source))

    def close(self) -> None:
        while self._opened:
            self._opened.pop().close()

    def __len__(self) -> int:
        with self.store.transaction():
            return int(self.store.fact("posts", 0))

    def __iter__(self) -> Iterator[Post]:
        with self.store.transaction():
            return iter([self.store.post(key) for key in self.store.post_keys()])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """So that a worker process opens its own."""
        return Index, (self.folder, self._searcher.models, self._searcher.device)

    # The rest serves the commands, `answer` and evaluation.

    @property
    def store(self) -> Store:
        return self._store()

    def searcher(self, create: bool = False) -> Searcher:
        """The models, with the embedder that made the stored vectors."""
        self._may_create |= create
        with self.store.transaction():
            return self._fitting_searcher()

    def put(self, posts: Sequence[tuple[Post, Profile]], searcher: Searcher) -> int:
        """Store posts that `searcher` profiled, and return how many replaced another."""
        with self.store.transaction(write=True):
            if self._fitting_searcher().tuned != searcher.tuned:
                raise CallError(f"{self.folder}: was tuned meanwhile; add the posts again")
            note_embedder(self.store, searcher)
            return sum(self.store.put(post, profile) for post, profile in posts)

    def refresh(self) -> None:
        refresh_graph(self.store)

    def find(
        self,
        asked: Post | SegmentedPost | str,
        limit: int,
        neighbours: int = SEARCH_NEIGHBOURS,
        each: Sequence[str] | None = None,
        own: int = 0,
    ) -> list[Matches]:
        """One list of matches, or one for `each` of these questions of the post.

        `own` is the key of a stored post to leave out.
        """
        if min(limit, neighbours) < 1:
            raise CallError("`limit` and `neighbours` are 1 or more")
        store, searcher = self.store, self.searcher()
        profile = searcher.profile(asked)
        with store.transaction():  # brief, as writers wait for it
            if (now := self._fitting_searcher()) != searcher:
                searcher, profile = now, now.profile(asked)
            if self._archive is None or not self._archive.is_current(store):
                self._archive = Archive(store, searcher.scorer.background)
            found = question_candidates(self._archive, profile, neighbours, own)
            if each is None:
                groups = [list(chain(*found))]
            else:
                groups = [[c for n in profile.asking(text) for c in found[n]] for text in each]
            shortlists = [
                [(c, store.post(c.post.key)) for c in shortlist(group, searcher.scorer, limit)]
                for group in groups
            ]
        return [rank_matches(shortlisted, searcher, limit) for shortlisted in shortlists]

    def _open(self) -> Store:
        store = Store(self.folder, self._may_create)
        self._opened = [store]  # in a forked child, the parent's is not ours to close
        migrate(store, self._searcher)
        return store

    def _fitting_searcher(self) -> Searcher:
        store, folder = self.store, self._searcher.folder
        if store.fact("embedder") not in (None, embedder_identity(folder)):
            raise ModelError(
                f"{self.folder}: built with the search model {store.fact('model')}, not "
                f"{model_name(folder)}; give that one with --model, or add the posts to a new index"
            )
        tuned = store.fact("tuned")
        return replace(self._searcher, tuned=tuned and self.folder / tuned)

    def _key(self, id: object, source: str | None) -> int:
        keys = self.store.holders(id, source)
        if len(keys) > 1:
            names = ", ".join(self.store.post(key).source.name or '""' for key in keys)
            raise CallError(f"{self.folder}: the id {id} is in {names}; name one as the source")
        if not keys:
            raise KeyError(id)
        return keys[0]


def asked_in(fields: Fields) -> Post | str:
    """Of a record that was read as a question: its text or, if it has a body, its post."""
    question = text_field(fields, "question")
    if body := text_field(fields, "body"):  # the title, else the body, stands in as the question
        return as_post({"title": "" if question == body else question, "body": body})
    return question
