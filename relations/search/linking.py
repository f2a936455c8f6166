"""Judging which questions of a collection of posts match, without trying every pair.

Each post is searched for among the others, as in an index, so that both score alike.
"""

import math
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from toikake.core.cpus import available_cores
from toikake.core.errors import CallError
from toikake.core.post import Post, post_source
from toikake.relations.defaults import EFFORT, FOUND, NEIGHBOURS
from toikake.relations.labels import ENTAILING, EQUIVALENT
from toikake.relations.model.verdict import IDENTICAL, Relation
from toikake.relations.search.archive import Archive
from toikake.relations.search.model import CERTAIN, Judgement
from toikake.relations.search.profiles import Profile
from toikake.relations.search.questions import Question
from toikake.relations.search.ranking import Candidate, as_candidate, find_candidates
from toikake.relations.search.searcher import Searcher
from toikake.relations.search.signals import Rivals
from toikake.relations.search.store import Store, scratch_store
from toikake.relations.search.vectors import refresh_graph

_PROMISING = 0.2  # a pair is always judged from this promise, and under it is a long shot
_HOPELESS = 0.02  # under this, the classifier's verdict cannot lift a pair to be reported
_FREE_LONG_SHOTS = 1_000  # at any effort above 0, as so few take only seconds
_CHUNK = 256  # posts or pairs between reports of progress

Spot = tuple[int, int]  # a post's key in the store, and the index of one of its questions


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


@dataclass(frozen=True, slots=True)
class Link:
    """A judged pair, of which `a` is in the earlier post. By default it is a copy."""

    a: Occurrence
    b: Occurrence
    forward: Relation = IDENTICAL  # of b to a
    backward: Relation = IDENTICAL
    judgements: tuple[Judgement, Judgement] = (CERTAIN, CERTAIN)  # of b for a's asker, and back
    is_copy: bool = True


@dataclass(frozen=True)
class Thoroughness:
    """How hard pairs are looked for."""

    neighbours: int = NEIGHBOURS
    effort: float = EFFORT
    threads: int = field(default_factory=available_cores)
    on_progress: Callable[[float, str], None] = lambda share, words: None

    def __post_init__(self) -> None:
        if not (self.neighbours >= 1 and 0 <= self.effort < math.inf):
            raise CallError("`neighbours` is 1 or more, and `effort` 0 or more")


class Linker:
    """Takes posts one by one into a scratch store, and then links them."""

    def __init__(self, store: Store) -> None:
        self.posts: list[tuple[Occurrence, ...]] = []  # the questions of each
        self._store = store
        self._stored: list[int] = []  # the position of the post with each key, from 1
        self._first: dict[str, int] = {}  # by digest; however many copies, one is compared
        self._copies: list[Link] = []

    def add(self, post: Post, profile: Profile | None) -> None:
        """Without a profile, the post only takes its position."""
        position, source = len(self.posts), post_source(post).name or None
        questions = profile.questions if profile else ()
        self.posts.append(tuple(Occurrence(position, post.id, source, q) for q in questions))
        if not profile or not questions:
            return
        first = self._first.setdefault(profile.digest, position)
        if first != position and len(self.posts[first]) == len(questions):
            self._copies += map(Link, self.posts[first], self.posts[position])
        else:
            self._store.insert(str(position), "", "", profile)
            self._stored.append(position)

    def link(
        self, searcher: Searcher, relations: Collection[str], how: Thoroughness
    ) -> tuple[list[Link], int]:
        """The judged pairs, and how many long shots were left for want of effort."""
        self._store.database.commit()
        searcher = replace(searcher, threads=1)  # pairs are judged side by side
        refresh_graph(self._store)
        with self._store.transaction():
            pairs = _Pairs(Archive(self._store, searcher.scorer.background), searcher)
            hopeful = pairs.hopeful(relations, how)
            questions = sum(len(self.posts[position]) for position in self._stored)
            long_shots = max(_FREE_LONG_SHOTS * bool(how.effort), round(how.effort * questions))
            count = sum(promise >= _PROMISING for promise, _ in hopeful) + long_shots
            chosen = [spots for _, spots in sorted(hopeful, key=lambda pair: -pair[0])[:count]]
            chosen.sort()  # so that a question's pairs come together, while it is cached
            links = list(self._copies)
            with ThreadPoolExecutor(how.threads) as pool:  # the encoder releases the lock
                for start in range(0, len(chosen), _CHUNK):
                    how.on_progress(start / len(chosen), f"{start:,} of {len(chosen):,} pairs")
                    both = [pairs.both_ways(*spots) for spots in chosen[start : start + _CHUNK]]
                    links += pool.map(lambda pair: self._judge(pair[0], pair[1], searcher), both)
        return links, len(hopeful) - len(chosen)

    def _judge(self, ahead: Candidate, back: Candidate, searcher: Searcher) -> Link:
        forward, backward = searcher.relate(ahead)
        a, b = (self.posts[self._stored[c.asker.key - 1]][c.asked] for c in (ahead, back))
        judgements = searcher.scorer.judge(ahead, forward), searcher.scorer.judge(back, backward)
        is_match = max(one.relevance for one in judgements) >= FOUND
        return Link(
            a, b, forward.fitting(is_match), backward.fitting(is_match), judgements, is_copy=False
        )


@contextmanager
def open_linker() -> Iterator[Linker]:
    with scratch_store() as store, store.named_errors():
        store.run("BEGIN")
        yield Linker(store)


class _Pairs:
    """The pairs of questions in an archive that deserve the classifier's time."""

    def __init__(self, archive: Archive, searcher: Searcher) -> None:
        self._archive, self._scorer = archive, searcher.scorer
        self._rivals: dict[Spot, Rivals] = {}

    def hopeful(
        self, relations: Collection[str], how: Thoroughness
    ) -> list[tuple[float, tuple[Spot, Spot]]]:
        """Each with its promise. Of a question's wordings, only the most promising pair is kept."""
        floor = _HOPELESS if set(ENTAILING).issuperset(relations) else 0
        combine = min if set(relations) == {EQUIVALENT} else max
        best: dict[tuple[Spot, Spot], tuple[float, tuple[Spot, Spot]]] = {}
        for a, b in sorted(self._near(floor, how)):
            both = self.both_ways(a, b)
            promise = combine(self._scorer.promise(both))
            first, second = both[0].questions
            asks = (a[0], first.asks), (b[0], second.asks)
            if promise >= max(floor, best.get(asks, [0])[0]):
                best[asks] = promise, (a, b)
        return list(best.values())

    def both_ways(self, a: Spot, b: Spot) -> tuple[Candidate, Candidate]:
        first, second = (self._archive.post(a[0]), a[1]), (self._archive.post(b[0]), b[1])
        return (
            as_candidate(*first, *second, self._rivals[a]),
            as_candidate(*second, *first, self._rivals[b]),
        )

    def _near(self, floor: float, how: Thoroughness) -> set[tuple[Spot, Spot]]:
        near, size = set(), self._archive.size
        for key in range(1, size + 1):
            if key % _CHUNK == 1:
                how.on_progress(key / size, f"{key - 1:,} of {size:,} posts")
            found = find_candidates(self._archive, self._archive.post(key), how.neighbours)
            for asked, (rivals, candidates) in enumerate(found):
                own = key, asked
                self._rivals[own] = rivals
                for c, promise in zip(candidates, self._scorer.promise(candidates), strict=True):
                    if promise >= floor:
                        other = c.post.key, c.question
                        near.add((min(own, other), max(own, other)))
        return near
