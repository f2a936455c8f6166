"""An index's usearch file: a snapshot of the stored vectors, which may lag behind them.

It is replaced whole, and only then is the store told up to which key it reaches. A search reads
the vectors past that key from the store, and passes over keys that the store no longer has. So a
kill at any moment, or even the loss of this file, changes no result.
"""

import os

import numpy as np
from numpy.typing import NDArray

from toikake.core.atomic import atomic_path
from toikake.encoder.int8 import Array
from toikake.relations.neighbours import Graph, new_graph, open_graph
from toikake.relations.store import Store

GRAPH_FILE = "vectors.usearch"

_LAG = 500  # vectors that are searched one by one, before writing the graph anew is worth it
_STALE = 0.2  # the share of removed vectors from which the graph is built again


def refresh_graph(store: Store) -> None:
    """Bring the graph up to date, if it lags or holds much that is gone."""
    path = store.folder / GRAPH_FILE
    with store.transaction(write=True):
        for scratch in store.folder.glob(f".*.{GRAPH_FILE}"):  # a killed writer's
            scratch.unlink()
        viewed = open_graph(path, view=True)
        rebuild = viewed is None or (store.fact("removed") or 0) > _STALE * len(viewed)
        keys, vectors = _vectors_after(store, 0 if rebuild else store.fact("graph") or 0)
        if len(keys) < _LAG:
            if rebuild:
                path.unlink(missing_ok=True)
            return
        graph = (None if rebuild else open_graph(path, view=False)) or new_graph(vectors.shape[1])
        new = ~np.asarray(graph.contains(keys))  # a killed writer may have got this far
        graph.add(keys[new], vectors[new], threads=1)  # more would make each build differ
        with atomic_path(path) as scratch:
            graph.save(str(scratch))
            with scratch.open("r+b") as file:
                os.fsync(file.fileno())
        store.note("graph", int(keys[-1]))
        if rebuild:
            store.note("removed", 0)


class Finder:
    """Finds the stored wordings nearest to a vector. Call it within a transaction."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._graph: Graph | None = None
        self._revision: object = ()

    def nearest(self, vector: Array, count: int) -> list[tuple[int, str, Array]]:
        """The key, text and vector of each, nearest first."""
        self._follow_writers()
        cosines = self._vectors.reshape(-1, len(vector)) @ vector
        found = self._stored(self._keys[np.argsort(-cosines)[:count]].tolist())
        asked = count
        while self._graph is not None:
            keys = self._graph.search(vector, asked, threads=1).keys.tolist()
            live = self._stored(keys)
            if len(live) >= count or len(keys) < asked:
                found |= live
                break
            asked *= 2
        return sorted(found.values(), key=lambda row: (-float(row[2] @ vector), row[0]))[:count]

    def _follow_writers(self) -> None:
        revision = self._store.fact("revision"), self._store.fact("graph")
        if revision != self._revision:
            self._graph = open_graph(self._store.folder / GRAPH_FILE, view=True)
            reach = 0 if self._graph is None else revision[1] or 0
            self._keys, recent = _vectors_after(self._store, reach)
            self._vectors, self._revision = recent.astype(np.float32), revision

    def _stored(self, keys: list[int]) -> dict[int, tuple[int, str, Array]]:
        query = "SELECT key, text, vector FROM wordings WHERE key = ?"
        rows = filter(None, (self._store.database.execute(query, [k]).fetchone() for k in keys))
        return {k: (k, text, np.frombuffer(v, np.float16).astype("f4")) for k, text, v in rows}


def _vectors_after(store: Store, key: int) -> tuple[NDArray[np.uint64], NDArray[np.float16]]:
    query = "SELECT key, vector FROM wordings WHERE key > ? ORDER BY key"
    rows = store.database.execute(query, [key]).fetchall()
    vectors = np.array([np.frombuffer(vector, np.float16) for _, vector in rows])
    return np.array([key for key, _ in rows], np.uint64), vectors
