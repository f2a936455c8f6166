"""An index's usearch file: a snapshot of the stored vectors, which may lag behind them.

A new one is written under a new name, as Windows cannot replace a file that a reader has mapped,
and only then is the store told of it. A search reads the later posts' vectors from the store, and
passes over posts that are gone. So a kill at any moment, or the loss of this file, loses nothing.
"""

import mmap
import os
import sys
import uuid
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np
import onnxruntime  # noqa: F401  # imported after usearch, it crashes the process on Linux
from numpy.typing import NDArray
from usearch.index import BatchMatches as BatchMatches
from usearch.index import Index as Graph

from toikake.core.errors import InputError
from toikake.encoder.int8 import Array
from toikake.relations.search.store import Store

GRAPH_FILES = "vectors*.usearch"

_ROW_BITS = 20  # a vector's key is its post's, and then its row
_LAG = 1_000  # posts that are searched one by one, before writing the graph anew is worth it
_STALE = 0.2  # the share of removed posts from which the graph is built again


Keys = NDArray[np.uint64]


def refresh_graph(store: Store) -> None:
    """Bring the graph up to date, if it lags or holds much that is gone."""
    with store.transaction(write=True):
        is_stale = store.fact("removed", 0) > _STALE * store.fact("posts", 0)
        if is_stale or _open_graph(store, view=True) is None:
            drop_graph(store)
        reach = store.fact("graph reach", 0)
        later, last = store.run(
            "SELECT count(*), max(key) FROM posts WHERE key > ?", [reach]
        ).fetchone()
        if later >= _LAG:
            graph = _open_graph(store, view=False)
            if graph is None:
                graph = new_graph(store.fact("width"))
            for keys, vectors in _vectors_after(store, reach):
                graph.add(keys, vectors, threads=1)  # more would make each build differ
            name = GRAPH_FILES.replace("*", f"-{uuid.uuid4().hex[:12]}")
            _save(graph, store.folder / name)
            store.note("graph", name)
            store.note("graph reach", last)
        for path in store.folder.glob(GRAPH_FILES):
            if path.name != store.fact("graph"):
                with suppress(PermissionError):  # still mapped; a later writer removes it
                    path.unlink()


def new_graph(width: int, precision: str = "f16") -> Graph:
    return Graph(ndim=width, metric="cos", dtype=precision)


def drop_graph(store: Store) -> None:
    store.run("DELETE FROM facts WHERE name IN ('graph', 'graph reach', 'removed')")


class VectorFinder:
    """Finds the stored vectors nearest to one, in one revision of the store."""

    def __init__(self, store: Store, expansion: int) -> None:
        self._store = store
        self._graph = _open_graph(store, view=True, expansion=expansion)
        self._has_stale = bool(store.fact("removed"))
        reach = 0 if self._graph is None else store.fact("graph reach")
        self._recent = [(k, v.astype(np.float32)) for k, v in _vectors_after(store, reach)]

    def nearest(self, vector: Array, count: int) -> list[tuple[float, int]]:
        """The cosine and the post's key of each, nearest first. A post may come several times."""
        found = self._in_graph(vector, count)
        for keys, vectors in self._recent:
            cosines = vectors @ vector
            best = np.argsort(-cosines, kind="stable")[:count]
            found += zip(cosines[best].tolist(), (keys[best] >> _ROW_BITS).tolist(), strict=True)
        return sorted(found, key=lambda one: (-one[0], one[1]))[:count]

    def _in_graph(self, vector: Array, count: int) -> list[tuple[float, int]]:
        asked = count
        while self._graph is not None:
            near = self._graph.search(vector, asked, threads=1)
            posts = (near.keys >> _ROW_BITS).tolist()
            found = list(zip((1 - near.distances).tolist(), posts, strict=True))
            if self._has_stale:
                query = "SELECT 1 FROM posts WHERE key = ?"
                found = [one for one in found if self._store.run(query, one[1:]).fetchone()]
            if len(found) >= count or len(posts) < asked:
                return found
            asked *= 2
        return []


def _save(graph: Graph, path: Path) -> None:
    """Through memory it takes twice the room, but on Windows usearch opens only paths in ASCII."""
    if sys.platform == "win32" and not str(path).isascii():
        path.write_bytes(graph.save() or b"")
    else:
        try:
            graph.save(path)
        except RuntimeError as error:
            raise InputError(f"{path}: cannot be written ({error})") from error
    with path.open("ab") as file:
        os.fsync(file.fileno())


def _open_graph(store: Store, view: bool, expansion: int | None = None) -> Graph | None:
    """None if there is none, or it is damaged. A view is read-only, and opens at once."""
    try:
        # Through memory, as usearch cannot open a path outside ASCII on Windows.
        with (store.folder / store.fact("graph", GRAPH_FILES)).open("rb") as file:
            mapped = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        graph = Graph.restore(mapped, view=view, expansion_search=expansion)
    except (OSError, RuntimeError, ValueError):
        return None
    if graph is not None and view:
        vars(graph)["mapped"] = mapped  # which must live as long as the view
    return graph


def _vectors_after(store: Store, reach: int) -> Iterator[tuple[Keys, NDArray[np.float16]]]:
    """In batches, each post's distinct vectors."""
    size = 2 * store.fact("width", 0)
    rows = store.run("SELECT key, vectors FROM posts WHERE key > ? ORDER BY key", [reach])
    while batch := list(islice(rows, _LAG)):
        distinct = {
            key << _ROW_BITS | row: vector
            for key, blob in batch
            for row, vector in enumerate(
                dict.fromkeys(blob[start : start + size] for start in range(0, len(blob), size))
            )
        }
        vectors = np.frombuffer(b"".join(distinct.values()), np.float16)
        yield np.array(list(distinct), np.uint64), vectors.reshape(len(distinct), -1)
