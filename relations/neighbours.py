"""Finding each question's nearest others by their vectors, with usearch."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from usearch.index import BatchMatches
from usearch.index import Index as Graph

EXPANSION = 96  # how many nodes a search keeps in view; it sets the recall


def new_graph(width: int) -> Graph:
    return Graph(ndim=width, metric="cos", dtype="f16", expansion_search=EXPANSION)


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
