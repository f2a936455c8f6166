"""Average linkage over a sparse graph, in memory that grows with its edges."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from toikake.encoder.int8 import Array

Rows = NDArray[np.float16]

_MEANING = 0.15  # the cosine's share in two groups' likeness; the rest is their edges'
_ALIKE = 0.2  # the likeness from which they join
# A question that hundreds ask has too few edges among them, so this mean cosine joins groups too.
_SURELY_ALIKE = 0.7


class Edges(NamedTuple):
    a: NDArray[np.int32]  # the lesser of the two
    b: NDArray[np.int32]
    weights: Array


def average_linkage(means: Rows, edges: Edges) -> NDArray[np.int32]:
    """Each row's group, named by its first row. `means` has their vectors, and is overwritten.

    In each round, all groups that are each other's nearest join. Only those with an edge can.
    """
    count = len(means)
    groups, sizes = np.arange(count, dtype=np.int32), np.ones(count, np.float32)
    a, b, weights = edges
    cosines = dots(means, a, b)  # of two groups' means, it is the mean of all their rows' cosines
    while len(a):
        likeness = _MEANING * cosines + (1 - _MEANING) * weights / (sizes[a] * sizes[b])
        likeness = np.maximum(likeness, cosines * (_ALIKE / _SURELY_ALIKE))
        best = np.full(count, -np.inf, np.float32)
        for side in (a, b):
            np.maximum.at(best, side, likeness)
        [mutual] = np.nonzero((likeness >= _ALIKE) & (likeness == np.maximum(best[a], best[b])))
        first = np.full(count, len(a))  # of a group's equally good edges, the first is taken
        for side in (a, b):
            np.minimum.at(first, side[mutual], mutual)
        joining = mutual[(first[a[mutual]] == mutual) & (first[b[mutual]] == mutual)]
        if not len(joining):
            break
        kept, gone = a[joining], b[joining]
        sizes[kept] += sizes[gone]
        for part in in_parts(len(kept)):
            into, out = kept[part], gone[part]
            means[into] += (means[out] - means[into]) * (sizes[out] / sizes[into])[:, None]
        renamed = np.arange(count, dtype=np.int32)
        renamed[gone] = kept
        groups = renamed[groups]
        has_changed = np.zeros(count, bool)
        has_changed[kept] = has_changed[gone] = True
        changed = has_changed[a] | has_changed[b]
        new = distinct_edges(renamed[a[changed]], renamed[b[changed]], weights[changed], count)
        a, b = np.append(a[~changed], new.a), np.append(b[~changed], new.b)
        weights = np.append(weights[~changed], new.weights)
        cosines = np.append(cosines[~changed], dots(means, new.a, new.b))
    return groups


def distinct_edges(a: NDArray[np.int32], b: NDArray[np.int32], weights: Array, count: int) -> Edges:
    """With one edge for each two groups, which weighs as much as all between them."""
    between = a != b
    keys = np.minimum(a, b)[between].astype(np.int64) * count + np.maximum(a, b)[between]
    distinct, places = np.unique(keys, return_inverse=True)
    first, second = (side.astype(np.int32) for side in np.divmod(distinct, count))
    return Edges(first, second, np.bincount(places, weights[between]).astype(np.float32))


def dots(rows: NDArray[Any], a: NDArray[np.integer], b: NDArray[np.integer]) -> Array:
    """Of each row in `a` with its fellow in `b`."""
    products = np.empty(len(a), np.float32)
    for part in in_parts(len(a)):
        products[part] = np.vecdot(
            rows[a[part]].astype(np.float32), rows[b[part]].astype(np.float32)
        )
    return products


def in_parts(count: int, size: int = 1_024) -> Iterator[slice]:
    """So that what is worked out for each stays in the cache."""
    return (slice(start, min(start + size, count)) for start in range(0, count, size))
