"""Which questions are alike by cheap signs, without trying every pair."""

import heapq
import math
from collections import Counter
from collections.abc import Sequence
from hashlib import blake2s

import numpy as np

from toikake.encoder.embedding import unit_rows
from toikake.encoder.int8 import Array
from toikake.relations.search.archive import Background, whitening
from toikake.relations.search.profiles import POST, Profile
from toikake.relations.search.vectors import new_graph
from toikake.text.normal import plain

_FREQUENT = 8  # wordings, from which a group is a frequent question in its own right
_APART = 0.1  # how much more alike two of those must be to join
_SPELLING, _COMPANY = 0.25, 0.5  # their shares in a likeness
_HASHED = 768  # columns for each
_SPELT = 400  # characters of a question
_NEIGHBOURS = 15  # of a question; two groups are only compared if they hold neighbours
_SAMPLE = 5_000  # questions, from which the spread of the vectors is taken
_DAMPING = 0.02  # milder than in search, as the widest directions are the frequent questions


def question_vector(profile: Profile, asks: int) -> Array:
    """Of all its wordings, and as much of its post, which tells what it is about."""
    rows = [row for row, question in enumerate(profile.questions) if question.asks == asks]
    return unit_rows(profile.vectors[rows].mean(axis=0) + profile.vectors[POST])


def whitened(vectors: Sequence[Array], background: Background) -> Array:
    sample = list(vectors[:: len(vectors) // _SAMPLE + 1])
    centre, matrix = whitening(sample, background, _DAMPING)
    return unit_rows((np.array(vectors) - centre) @ matrix)


def alike_groups(vectors: Array, texts: Sequence[str], threshold: float) -> list[list[int]]:
    """Groups of rows that are alike in meaning, in spelling and in the company that they keep."""
    copies: dict[str, list[int]] = {}  # they would crowd out all other neighbours
    for row, text in enumerate(texts):
        copies.setdefault(plain(text), []).append(row)
    rows = list(copies.values())
    own = _mixed(vectors[[same[0] for same in rows]], _spelling(list(copies)), _SPELLING)
    neighbours = _neighbours(own)
    groups = _average_linkage(_mixed(own, _company(neighbours), _COMPANY), neighbours, threshold)
    return sorted(sorted(row for key in group for row in rows[key]) for group in groups)


def _average_linkage(
    means: Array, neighbours: list[list[int]], threshold: float
) -> list[list[int]]:
    """Groups that hold neighbours join, the nearest first. `means` is overwritten."""
    members = {key: [key] for key in range(len(means))}
    near: list[set[int]] = [set() for _ in means]
    for a, others in enumerate(neighbours):
        for b in set(others) - {a}:
            near[a].add(b)
            near[b].add(a)
    queue: list[tuple[float, int, int, int]] = []

    def offer(a: int) -> None:
        """The mean cosine of two groups is the dot product of their means."""
        if others := sorted(near[a]):
            cosines = means[others] @ means[a]
            smaller = np.minimum([len(members[other]) for other in others], len(members[a]))
            cosines -= _APART * (smaller >= _FREQUENT)
            if (best := float(cosines.max())) >= threshold:
                b = others[cosines.argmax()]
                heapq.heappush(queue, (-best, a, b, len(members[a]) + len(members[b])))

    for key in members:
        offer(key)
    while queue:
        _, a, b, size = heapq.heappop(queue)
        if a not in members:
            continue
        if b in members and size == len(members[a]) + len(members[b]):  # neither has grown since
            means[a] += (means[b] - means[a]) * len(members[b]) / size
            members[a] += members.pop(b)
            for other in near[b]:
                near[other].remove(b)
                near[other].add(a)
            near[a] = (near[a] | near[b]) - {a}
        offer(a)
    return list(members.values())


def _neighbours(vectors: Array) -> list[list[int]]:
    """Of each row, the nearest first, which is itself."""
    graph = new_graph(vectors.shape[1])
    graph.add(np.arange(len(vectors)), vectors, threads=1)  # more would make each build differ
    return [graph.search(vector, _NEIGHBOURS, threads=1).keys.tolist() for vector in vectors]


def _spelling(texts: Sequence[str]) -> Array:
    """TF-IDF of short runs of characters, hashed into a few columns."""
    holders = Counter(gram for text in texts for gram in _grams(text))
    rows = np.zeros((len(texts), _HASHED), np.float32)
    for row, text in zip(rows, texts, strict=True):
        for gram in _grams(text):
            column, sign = _hashed(gram)
            row[column] += sign * (1 + math.log((1 + len(texts)) / (1 + holders[gram])))
    return unit_rows(rows)


def _grams(text: str) -> dict[str, None]:
    words = (f" {word} " for word in plain(text[:_SPELT]).split())
    return dict.fromkeys(
        word[start : start + size]
        for word in words
        for size in ((3, 4, 5) if word.isascii() else (2, 3))
        for start in range(len(word) - size + 1)
    )


def _company(neighbours: list[list[int]]) -> Array:
    """Each row's neighbours and those that have it as one, hashed, the nearer weighing more."""
    rows = np.zeros((len(neighbours), _HASHED), np.float32)
    for row, near in enumerate(neighbours):
        for other, weight in zip(near, np.linspace(1, 0.2, _NEIGHBOURS), strict=False):
            for holder, held in ((row, other), (other, row)):
                column, sign = _hashed(str(held))
                rows[holder, column] += sign * weight
    return unit_rows(rows)


def _hashed(name: str) -> tuple[int, int]:
    code = int.from_bytes(blake2s(name.encode(), digest_size=4).digest())
    return (code >> 1) % _HASHED, 1 if code & 1 else -1


def _mixed(first: Array, second: Array, share: float) -> Array:
    """Rows whose dot product is a weighted mean of the two, with `share` from the second."""
    return np.hstack([first * math.sqrt(1 - share), second * math.sqrt(share)])
