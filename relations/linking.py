"""Judging which questions of a collection of posts relate, without trying every pair."""

import math
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from toikake.core.cpus import available_cores
from toikake.core.errors import CallError
from toikake.encoder.int8 import Array
from toikake.relations.crowding import CLOSE, CROWD, crowding, odds_kept, stands_out
from toikake.relations.defaults import EFFORT, NEIGHBOURS
from toikake.relations.features import closeness
from toikake.relations.model import Model
from toikake.relations.neighbours import nearest
from toikake.relations.pairs import plain
from toikake.relations.questions import PostQuestions, Question
from toikake.relations.verdict import IDENTICAL, Relation

_FREE_LONG_SHOTS = 3_000  # at any effort above 0, as so few take only seconds
_CHUNK = 256  # pairs between reports of progress


@dataclass(frozen=True, slots=True)
class Occurrence:
    """A question where it stands."""

    post: int  # the position in the input, from 0
    id: Any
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
        return {"id": self.id, "segment": self.segment, "text": self.text}


@dataclass(frozen=True, slots=True)
class Link:
    """A judged pair, of which `a` is in the earlier post."""

    a: Occurrence
    b: Occurrence
    forward: Relation  # of b to a
    backward: Relation
    closeness: float = np.inf

    @property
    def is_copy(self) -> bool:
        return self.forward is IDENTICAL


@dataclass(frozen=True)
class Search:
    """How hard pairs are looked for."""

    neighbours: int = NEIGHBOURS
    effort: float = EFFORT
    threads: int = field(default_factory=available_cores)
    on_progress: Callable[[float, str], None] = lambda share, words: None

    def __post_init__(self) -> None:
        if not (self.neighbours >= 1 and 0 <= self.effort < math.inf):
            raise CallError("`neighbours` is 1 or more, and `effort` 0 or more")


def link_questions(
    posts: Sequence[PostQuestions], model: Model, relations: Collection[str], search: Search
) -> tuple[list[Link], int]:
    """Judge the pairs from different posts that stand a chance of one of `relations`.

    Also returns how many long shots were left unjudged for want of effort.
    """
    links: list[Link] = []
    originals: list[Occurrence] = []
    vectors: list[Array] = []
    for copies, vector in _by_wording(posts):
        original = next((copy for copy in copies if not copy.question.partial), copies[0])
        originals.append(original)
        vectors.append(vector)
        for copy in copies:
            if _may_match(original, copy):
                a, b = sorted([original, copy], key=lambda occurrence: occurrence.post)
                links.append(Link(a, b, IDENTICAL, IDENTICAL))

    analysed = [
        model.comparer.analyse(original.question.wording, vector)
        for original, vector in zip(originals, vectors, strict=True)
    ]
    floor = min(model.floors[name] for name in relations)
    stacked = np.array(vectors)
    near = list(nearest(stacked, max(search.neighbours, CROWD), search.threads))
    crowds = crowding(stacked, near)
    hopeful = {
        (row, other) if originals[row].post < originals[other].post else (other, row): close
        for row, others in enumerate(near)
        for other in others[: search.neighbours]
        if _may_match(originals[row], originals[other])
        and (close := closeness(analysed[row], analysed[other])) >= floor
        and stands_out(close, (crowds[row] + crowds[other]) / 2)
    }
    long_shots = max(_FREE_LONG_SHOTS * bool(search.effort), round(search.effort * len(originals)))
    count = sum(close >= CLOSE for close in hopeful.values()) + long_shots
    chosen = sorted(hopeful, key=hopeful.__getitem__, reverse=True)[:count]

    def judge(rows: tuple[int, int]) -> Link:
        a, b = rows
        kept = odds_kept(hopeful[rows], (crowds[a] + crowds[b]) / 2)
        forward, backward = (r.doubted(kept) for r in model.judge(analysed[a], analysed[b]))
        return Link(originals[a], originals[b], forward, backward, hopeful[rows])

    with ThreadPoolExecutor(search.threads) as pool:  # the encoder releases the interpreter's lock
        for start in range(0, len(chosen), _CHUNK):
            search.on_progress(start / len(chosen), f"{start:,} of {len(chosen):,} pairs")
            links += pool.map(judge, chosen[start : start + _CHUNK])
    return links, len(hopeful) - len(chosen)


def _by_wording(posts: Sequence[PostQuestions]) -> list[tuple[list[Occurrence], Array]]:
    """Identical questions together, so that however many they are, one of them is compared."""
    found: dict[str, tuple[list[Occurrence], Array]] = {}
    for position, post in enumerate(posts):
        for question, vector in zip(post.questions, post.vectors, strict=True):
            copies, _ = found.setdefault(plain(question.wording), ([], vector))
            copies.append(Occurrence(position, post.id, question))
    return list(found.values())


def _may_match(a: Occurrence, b: Occurrence) -> bool:
    return a.post != b.post and not (a.question.partial and b.question.partial)
