"""Which questions are alike by cheap signs, without trying every pair."""

import zlib
from collections.abc import Collection, Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from toikake.api.digest.linkage import Edges, Rows, average_linkage, distinct_edges, dots, in_parts
from toikake.core.cpus import available_cores
from toikake.encoder.embedding import unit_rows
from toikake.relations.search.vectors import BatchMatches, new_graph
from toikake.text.normal import plain

_FETCHED, _NEIGHBOURS = 40, 16  # by meaning alone, and of those by spelling too
_SPELLING = 0.35  # its share in the choice of neighbours
_COLUMNS, _BUCKETS = 768, 1 << 20  # for runs of characters: in a row, and to count them in
_SPELT = 400  # characters of a question
_NEARNESS = np.linspace(1, 0.2, _NEIGHBOURS, dtype=np.float32)  # what each neighbour weighs
_AT_HOME = 0.5  # the share of a question's neighbours that its group must hold

Indexes = NDArray[np.int32]


def alike_groups(vectors: Rows, texts: Iterable[str]) -> Indexes:
    """Each row's group. Rows are alike by their meaning, and by the neighbours that they share."""
    firsts: dict[str, int] = {}  # copies would crowd out all other neighbours
    originals = [firsts.setdefault(plain(text), row) for row, text in enumerate(texts)]
    distinct, places = np.unique(originals, return_inverse=True)
    spelling = _spelling(firsts)
    del firsts, originals  # each step of a million questions has only so much room
    neighbours = _neighbours(vectors, distinct, spelling)
    del spelling
    edges = _company(neighbours)
    groups = average_linkage(vectors[distinct], edges)
    # One that lies between groups belongs to none.
    weights = _NEARNESS[1 : neighbours.shape[1]]
    sizes = np.bincount(groups)[groups]
    within_reach = np.cumsum([0, *weights])[np.minimum(sizes - 1, len(weights))]
    at_home = (groups[neighbours[:, 1:]] == groups[:, None]) @ weights >= _AT_HOME * within_reach
    found: Indexes = np.where(at_home, groups, len(groups) + np.arange(len(groups)))[places]
    return found


def _neighbours(vectors: Rows, chosen: NDArray[np.intp], spelling: NDArray[np.int8]) -> Indexes:
    """Of each chosen row, as places among the chosen: itself, and then the nearest."""
    graph, count = new_graph(vectors.shape[1], "i8"), min(_FETCHED, len(chosen))
    for part in in_parts(len(chosen)):
        graph.add(np.r_[part], vectors[chosen[part]], threads=1)  # more would make builds differ
    neighbours = np.empty((len(chosen), min(_NEIGHBOURS, count)), np.int32)
    for part in in_parts(len(chosen), 256):
        rows = np.r_[part]
        # Twice, as usearch answers a lone row in another form.
        found = graph.search(vectors[chosen[[*rows, rows[0]]]], count, threads=available_cores())
        assert isinstance(found, BatchMatches)
        fetched = np.where(np.arange(count) < found.counts[:, None], found.keys, 0)[:-1]
        fetched = np.column_stack([rows, fetched.astype(np.int32)])
        own = rows.repeat(count + 1)
        meant = dots(vectors, chosen[own], chosen[fetched.ravel()])
        spelt = dots(spelling, own, fetched.ravel()) / 127**2
        likeness = (meant + _SPELLING * (spelt - meant)).reshape(fetched.shape)
        likeness[fetched == rows[:, None]], likeness[:, 0] = -np.inf, np.inf
        order = np.argsort(-likeness, axis=1, kind="stable")[:, : neighbours.shape[1]]
        neighbours[part] = np.take_along_axis(fetched, order, axis=1)
    return neighbours


def _company(neighbours: Indexes) -> Edges:
    """For each two neighbours, the cosine of their lists of neighbours."""
    count, width = neighbours.shape
    weights = unit_rows(_NEARNESS[:width])
    rows = np.arange(count, dtype=np.int32).repeat(width)
    a, b, shared = distinct_edges(rows, neighbours.ravel(), np.zeros(len(rows), np.float32), count)
    for part in in_parts(len(a)):
        same = neighbours[a[part], :, None] == neighbours[b[part], None, :]
        shared[part] = same.reshape(len(same), -1) @ np.outer(weights, weights).ravel()
    return Edges(a, b, shared)


def _spelling(texts: Collection[str]) -> NDArray[np.int8]:
    """TF-IDF of each text's runs, folded into a few columns."""
    holders = np.zeros(_BUCKETS)
    for codes in map(_runs, texts):  # found twice, as they take ten times the room of the texts
        holders[codes % _BUCKETS] += 1
    rarity = 1 + np.log((1 + len(texts)) / (1 + holders))
    rows = np.zeros((len(texts), _COLUMNS), np.int8)
    for row, codes in zip(rows, map(_runs, texts), strict=True):
        signed = np.where(codes >> 31, 1, -1) * rarity[codes % _BUCKETS]
        folded = np.bincount(codes % _COLUMNS, signed, _COLUMNS).astype(np.float32)
        row[:] = (127 * unit_rows(folded)).round()
    return rows


def _runs(text: str) -> NDArray[np.uint32]:
    """The hashes of its distinct short runs of characters."""
    codes = {code for word in text[:_SPELT].split() for code in _word_runs(f" {word} ")}
    return np.array(sorted(codes), np.uint32)


@lru_cache(maxsize=20_000)
def _word_runs(word: str) -> list[int]:
    sizes = (3, 4, 5) if word.isascii() else (2, 3)
    runs = (word[start : start + size] for size in sizes for start in range(len(word) - size + 1))
    return [zlib.crc32(run.encode()) for run in runs]
