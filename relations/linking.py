"""Judging which questions of a collection of posts relate, without trying every pair."""

from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

from backbone.int8 import Array
from relations.features import closeness
from relations.model import Model
from relations.neighbours import nearest
from relations.pairs import plain
from relations.questions import PostQuestions, Question
from relations.verdict import IDENTICAL, Relation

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


def link_questions(
    posts: Sequence[PostQuestions],
    model: Model,
    relations: Collection[str],
    neighbours: int,
    threads: int,
    on_progress: Callable[[float, str], None] = lambda share, words: None,
) -> Iterator[Link]:
    """Judge the pairs from different posts that stand a chance of one of `relations`."""
    originals: list[Occurrence] = []
    vectors: list[Array] = []
    for copies, vector in _by_wording(posts):
        original = next((copy for copy in copies if not copy.question.partial), copies[0])
        originals.append(original)
        vectors.append(vector)
        for copy in copies:
            if _may_match(original, copy):
                a, b = sorted([original, copy], key=lambda occurrence: occurrence.post)
                yield Link(a, b, IDENTICAL, IDENTICAL)

    analysed = [
        model.comparer.analyse(original.question.wording, vector)
        for original, vector in zip(originals, vectors, strict=True)
    ]
    floor = min(model.floors[name] for name in relations)
    hopeful = {
        (row, other) if originals[row].post < originals[other].post else (other, row)
        for row, others in enumerate(nearest(np.array(vectors), neighbours, threads))
        for other in others
        if _may_match(originals[row], originals[other])
        and closeness(analysed[row], analysed[other]) >= floor
    }

    def judge(rows: tuple[int, int]) -> Link:
        a, b = (analysed[row] for row in rows)
        return Link(originals[rows[0]], originals[rows[1]], *model.judge(a, b), closeness(a, b))

    candidates = sorted(hopeful)
    with ThreadPoolExecutor(threads) as pool:  # the encoder releases the interpreter's lock
        for start in range(0, len(candidates), _CHUNK):
            on_progress(start / len(candidates), f"{start:,} of {len(candidates):,} pairs")
            yield from pool.map(judge, candidates[start : start + _CHUNK])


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
