"""Judging which questions of a collection match, without trying every pair.

What each step finds goes into a ledger on disk, from which a stopped run goes on.
"""

import json
import math
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from toikake.core.errors import CallError
from toikake.core.threads import Spread, in_threads
from toikake.relations.defaults import EFFORT, NEIGHBOURS
from toikake.relations.model.verdict import IDENTICAL, Relation
from toikake.relations.search.collection import Collection, Occurrence
from toikake.relations.search.linker import Linker, Verdict
from toikake.relations.search.model import CERTAIN, Judgement
from toikake.relations.search.searcher import Searcher
from toikake.relations.search.vectors import refresh_graph

_PROMISING = 0.1  # a pair is always judged from this promise, and under it is a long shot
_FREE_LONG_SHOTS = 500  # at any effort above 0, as so few take only seconds
_CHUNK = 256  # posts or pairs between saves

_LEDGER = "links.sqlite"  # apart from the store, which workers read meanwhile
_SCHEMA = """
    PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS looked (key INTEGER PRIMARY KEY, rivals, questions);
    CREATE TABLE IF NOT EXISTS hopes (a, a_question, a_asks, b, b_question, b_asks, promise);
    CREATE TABLE IF NOT EXISTS verdicts (pair INTEGER PRIMARY KEY, verdict);
"""
# A pair's promise is the mean of its two directions', and of a question's wordings the best counts.
_PAIRS = """
    CREATE TABLE IF NOT EXISTS pairs AS
    SELECT a, a_question, b, b_question, max(promise) AS promise FROM (
        SELECT a, a_question, a_asks, b, b_question, b_asks, sum(promise) / 2 AS promise
        FROM hopes GROUP BY a, a_question, b, b_question
    ) GROUP BY a, a_asks, b, b_asks
"""
# In the order of the posts, so that a question's pairs come together, while it is cached.
_CHOSEN = """
    CREATE TABLE IF NOT EXISTS chosen AS
    SELECT * FROM (SELECT * FROM pairs ORDER BY promise DESC, rowid LIMIT ?) ORDER BY 1, 2, 3, 4
"""
_TO_JUDGE = """
    SELECT a, a_question, x.rivals, b, b_question, y.rivals FROM chosen
    JOIN looked x ON x.key = a JOIN looked y ON y.key = b
    WHERE chosen.rowid > ? ORDER BY chosen.rowid
"""
_KEPT = """
    SELECT a, a_question, b, b_question, verdict FROM verdicts JOIN chosen ON chosen.rowid = pair
    WHERE verdict NOT NULL ORDER BY pair
"""


@dataclass(frozen=True, slots=True)
class Link:
    """A judged pair, of which `a` is in the earlier post. By default it is a copy."""

    a: Occurrence
    b: Occurrence
    forward: Relation = IDENTICAL  # of b to a
    backward: Relation = IDENTICAL
    judgements: tuple[Judgement, Judgement] = (CERTAIN, CERTAIN)  # of b for a's asker, and back
    is_copy: bool = True


class Linked(NamedTuple):
    links: list[Link]
    posts: dict[int, tuple[Occurrence, ...]]  # by position, all questions of those with a link
    judged: int
    unjudged: int  # the long shots that more effort would judge


@dataclass(frozen=True)
class Thoroughness:
    """How hard pairs are looked for, and by whom."""

    neighbours: int = NEIGHBOURS
    effort: float = EFFORT
    spread: Spread = in_threads
    on_progress: Callable[[float, str], None] = lambda share, words: None

    def __post_init__(self) -> None:
        if not (self.neighbours >= 1 and 0 <= self.effort < math.inf):
            raise CallError("`neighbours` is 1 or more, and `effort` 0 or more")


def link_collection(
    collection: Collection, searcher: Searcher, relations: Sequence[str], how: Thoroughness
) -> Linked:
    collection.commit()
    store = collection.store
    refresh_graph(store)
    linker = Linker(store, replace(searcher, threads=1), relations, how.neighbours)
    with closing(sqlite3.connect(store.folder / _LEDGER)) as ledger:
        ledger.executescript(_SCHEMA)
        _look(linker, store.fact("posts", 0), ledger, how)
        ledger.execute(_PAIRS)
        query = "SELECT count(*), total(promise >= ?) FROM pairs"
        hopeful, promising = ledger.execute(query, [_PROMISING]).fetchone()
        [questions] = ledger.execute("SELECT total(questions) FROM looked").fetchone()
        long_shots = max(_FREE_LONG_SHOTS * bool(how.effort), round(how.effort * questions))
        count = min(hopeful, int(promising) + long_shots)
        ledger.execute(_CHOSEN, [count])
        _judge(linker, count, ledger, how)
        return Linked(*_links(collection, ledger), count, hopeful - count)


def _look(linker: Linker, posts: int, ledger: sqlite3.Connection, how: Thoroughness) -> None:
    [done] = ledger.execute("SELECT count(*) FROM looked").fetchone()
    found = how.spread(linker.look, range(done + 1, posts + 1))
    for key, (rivals, questions, hopeful) in _saved(found, done, posts, "posts", ledger, how):
        ledger.execute("INSERT INTO looked VALUES (?, ?, ?)", [key, rivals, questions])
        rows = ((*a, *b, promise) for a, b, promise in hopeful)
        ledger.executemany("INSERT INTO hopes VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


def _judge(
    linker: Linker,
    pairs: int,
    ledger: sqlite3.Connection,
    how: Thoroughness,
) -> None:
    [done] = ledger.execute("SELECT count(*) FROM verdicts").fetchone()
    with closing(ledger.execute(_TO_JUDGE, [done])) as rows:
        verdicts = how.spread(linker.judge, ((row[:3], row[3:]) for row in rows))
        for pair, verdict in _saved(verdicts, done, pairs, "pairs", ledger, how):
            ledger.execute(
                "INSERT INTO verdicts VALUES (?, ?)", [pair, verdict and _packed(verdict)]
            )


def _packed(verdict: Verdict) -> str:
    return json.dumps([verdict.forward.scores, verdict.backward.scores, verdict.judgements])


def _saved(
    results: Iterable[Any],
    done: int,
    total: int,
    noun: str,
    ledger: sqlite3.Connection,
    how: Thoroughness,
) -> Iterator[tuple[int, Any]]:
    """Each result with its number. What the caller has written of them is saved now and then."""
    for number, result in enumerate(results, done + 1):
        yield number, result
        if number % _CHUNK == 0 or number == total:
            ledger.commit()
            how.on_progress(number / total, f"{number:,} of {total:,} {noun}")


def _links(
    collection: Collection, ledger: sqlite3.Connection
) -> tuple[list[Link], dict[int, tuple[Occurrence, ...]]]:
    posts: dict[int, tuple[Occurrence, ...]] = {}

    def questions(position: int) -> tuple[Occurrence, ...]:
        if position not in posts:
            posts[position] = collection.questions(position)
        return posts[position]

    links = [link for both in collection.copies() for link in map(Link, *map(questions, both))]
    for a, a_question, b, b_question, verdict in ledger.execute(_KEPT):
        forward, backward, (ahead, back) = json.loads(verdict)
        first, second = (questions(collection.position(key)) for key in (a, b))
        judged = Relation(forward), Relation(backward), (Judgement(*ahead), Judgement(*back))
        links.append(Link(first[a_question], second[b_question], *judged, is_copy=False))
    return links, posts
