"""Finding each question's nearest others by their vectors, with usearch."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnxruntime  # noqa: F401  # imported after usearch, it crashes the process on Linux
from numpy.typing import NDArray
from usearch.index import BatchMatches
from usearch.index import Index as Graph

__all__ = ["Graph", "nearest", "new_graph", "open_graph"]

_EXPANSION = 96  # how many nodes a search keeps in view; it sets the recall


def new_graph(width: int) -> Graph:
    return Graph(ndim=width, metric="cos", dtype="f16", expansion_search=_EXPANSION)


def open_graph(path: Path, view: bool) -> Graph | None:
    """None if the file is missing or damaged. A view is read-only, and opens at once."""
    try:
        return Graph.restore(str(path), view=view, expansion_search=_EXPANSION)
    except (RuntimeError, ValueError):
        return None


def nearest(vectors: NDArray[np.floating], count: int, threads: int = 0) -> Iterator[list[int]]:
    """For each row, the rows of its `count` nearest others."""
    if len(vectors) < 2:  # for one row, usearch would answer in another shape
        yield from ([] for _ in vectors)
        return
    graph = new_graph(vectors.shape[1])
    graph.add(np.arange(len(vectors)), vectors, threads=1)  # more would make each run differ
    found = graph.search(vectors, min(count + 1, len(vectors)), threads=threads)
    assert isinstance(found, BatchMatches)
    for row, (keys, filled) in enumerate(zip(found.keys, found.counts, strict=True)):
        yield [key for key in keys[:filled].tolist() if key != row][:count]  # the rest is padding
