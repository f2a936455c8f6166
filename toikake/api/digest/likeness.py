"""Which questions are alike by cheap signs, without trying every pair."""

import zlib
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from toikake.api.digest.linkage import Edges, Rows, average_linkage, dots, in_parts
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
    firsts: dict[int, int] = {}  # copies would crowd out all other neighbours
    originals, runs = [], []
    for row, text in enumerate(map(plain, texts)):
        originals.append(firsts.setdefault(hash(text), row))
        if originals[-1] == row:
            runs.append(_runs(text))
    distinct, places = np.unique(originals, return_inverse=True)
    own, spelling = vectors[distinct], _spelling(runs)
    del firsts, runs
    neighbours = _neighbours(own, spelling)
    del spelling
    groups = average_linkage(own, _company(neighbours))
    # One that lies between groups belongs to none.
    weights = _NEARNESS[1 : neighbours.shape[1]]
    sizes = np.bincount(groups)[groups]
    within_reach = np.cumsum([0, *weights])[np.minimum(sizes - 1, len(weights))]
    at_home = (groups[neighbours[:, 1:]] == groups[:, None]) @ weights >= _AT_HOME * within_reach
    found: Indexes = np.where(at_home, groups, len(groups) + np.arange(len(groups)))[places]
    return found


def _neighbours(vectors: Rows, spelling: NDArray[np.int8]) -> Indexes:
    """Of each row: itself, and then the nearest."""
    graph, count = new_graph(vectors.shape[1], "i8"), min(_FETCHED, len(vectors))
    graph.add(np.arange(len(vectors)), vectors, threads=1)  # more would make each build differ
    neighbours = np.empty((len(vectors), min(_NEIGHBOURS, count)), np.int32)
    for part in in_parts(len(vectors), 256):
        rows = np.r_[part]
        # Twice, as usearch answers a lone row in another form.
        found = graph.search(vectors[[*rows, rows[0]]], count, threads=available_cores())
        assert isinstance(found, BatchMatches)
        fetched = np.where(np.arange(count) < found.counts[:, None], found.keys, 0)[:-1]
        fetched = np.column_stack([rows, fetched.astype(np.int32)])
        own = rows.repeat(count + 1)
        meant = dots(vectors, own, fetched.ravel())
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
    both = np.sort([np.arange(count, dtype=np.int32).repeat(width), neighbours.ravel()], axis=0)
    keys = np.unique((both[0].astype(np.int64) * count + both[1])[both[0] != both[1]])
    a, b = (side.astype(np.int32) for side in np.divmod(keys, count))
    shared = np.zeros(len(a), np.float32)
    for part in in_parts(len(a)):
        same = neighbours[a[part], :, None] == neighbours[b[part], None, :]
        shared[part] = same.reshape(len(same), -1) @ np.outer(weights, weights).ravel()
    return Edges(a, b, shared)


def _spelling(runs: list[bytes]) -> NDArray[np.int8]:
    """TF-IDF of each text's runs, folded into a few columns."""
    holders = np.zeros(_BUCKETS)
    for own in runs:
        holders[np.frombuffer(own, np.uint32) % _BUCKETS] += 1
    rarity = 1 + np.log((1 + len(runs)) / (1 + holders))
    rows = np.zeros((len(runs), _COLUMNS), np.int8)
    for row, own in zip(rows, runs, strict=True):
        codes = np.frombuffer(own, np.uint32)
        signed = np.where(codes >> 31, 1, -1) * rarity[codes % _BUCKETS]
        folded = np.bincount(codes % _COLUMNS, signed, _COLUMNS).astype(np.float32)
        row[:] = (127 * unit_rows(folded)).round()
    return rows


def _runs(text: str) -> bytes:
    """The hashes of its distinct short runs of characters."""
    codes = {code for word in text[:_SPELT].split() for code in _word_runs(f" {word} ")}
    return np.array(sorted(codes), np.uint32).tobytes()


@lru_cache(maxsize=20_000)
def _word_runs(word: str) -> list[int]:
    sizes = (3, 4, 5) if word.isascii() else (2, 3)
    runs = (word[start : start + size] for size in sizes for start in range(len(word) - size + 1))
    return [zlib.crc32(run.encode()) for run in runs]
