"""The two steps of linking, each on one post or pair, so that any worker can take it.

Each post is searched for among the others, as in an index. The promising pairs are then judged.
"""

from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from toikake.relations.defaults import FOUND
from toikake.relations.labels import ENTAILING
from toikake.relations.model.verdict import Relation
from toikake.relations.search.archive import NEAR, Archive
from toikake.relations.search.model import Judgement
from toikake.relations.search.ranking import as_candidate, find_candidates
from toikake.relations.search.searcher import Searcher
from toikake.relations.search.signals import Rivals
from toikake.relations.search.store import Store

_HOPELESS = 0.005  # under this promise, the classifier's verdict cannot lift a pair to be reported
_RULED_OUT = 0.02  # a judged pair of less relevance is not kept


class Spot(NamedTuple):
    key: int  # of a post in the store
    question: int
    asks: int


class Sighting(NamedTuple):
    """What a search for one post's questions found."""

    rivals: bytes  # of each question
    questions: int
    hopeful: list[tuple[Spot, Spot, float]]  # the earlier post's, the later's, and the promise


class Verdict(NamedTuple):
    forward: Relation  # of the later question to the earlier
    backward: Relation
    judgements: tuple[Judgement, Judgement]  # of the later for the earlier's asker, and back


Side = tuple[int, int, bytes]  # of a pair: a post's key, its question, and its `Sighting.rivals`


class Linker:
    """Threads may share one, and each process that is sent one opens the store for itself."""

    def __init__(
        self, store: Store | Path, searcher: Searcher, relations: Collection[str], neighbours: int
    ) -> None:
        self._store = store if isinstance(store, Store) else Store(store)
        self._searcher, self._relations, self._neighbours = searcher, relations, neighbours
        self._scorer = searcher.scorer.within_collection()
        # The networks know nothing of the looser relations, so there no pair is given up.
        self._is_strict = set(ENTAILING).issuperset(relations)

    def __reduce__(self) -> tuple[Any, ...]:
        return Linker, (self._store.folder, self._searcher, self._relations, self._neighbours)

    def look(self, key: int) -> Sighting:
        with self._store.transaction():
            asker = self._archive.post(key)
            found = list(find_candidates(self._archive, asker, self._neighbours))
        hopeful = []
        for _, candidates in found:
            for one, promise in zip(candidates, self._scorer.promise(candidates), strict=True):
                if promise >= _HOPELESS * self._is_strict:
                    asked, other = one.questions
                    own = Spot(key, one.asked, asked.asks)
                    theirs = Spot(one.post.key, one.question, other.asks)
                    hopeful.append((min(own, theirs), max(own, theirs), promise))
        rows = np.array([rivals.row() for rivals, _ in found])
        return Sighting(rows.tobytes(), len(found), hopeful)

    def judge(self, pair: tuple[Side, Side]) -> Verdict | None:
        """None for a pair that is ruled out."""
        with self._store.transaction():
            a, b = ((self._archive.post(key), question) for key, question, _ in pair)
        rivals = [Rivals.at(rows, question) for _, question, rows in pair]
        ahead, back = as_candidate(*a, *b, rivals[0]), as_candidate(*b, *a, rivals[1])
        forward, backward = self._searcher.verdicts(ahead, max(self._scorer.promise([ahead, back])))
        judgements = self._scorer.judge(ahead, forward), self._scorer.judge(back, backward)
        relevance = max(one.relevance for one in judgements)
        if self._is_strict and relevance < _RULED_OUT:
            return None
        is_match = relevance >= FOUND
        return Verdict(forward.fitting(is_match), backward.fitting(is_match), judgements)

    @cached_property
    def _archive(self) -> Archive:
        return Archive(self._store, self._scorer.background, NEAR)
