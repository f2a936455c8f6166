"""Gathering questions into clusters."""

import heapq
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeVar

Key = TypeVar("Key", bound=tuple[Any, ...])  # names a question; of equal heads, the least wins


def star_clusters(
    covers: Mapping[Key, Iterable[Key]], copies: Mapping[Key, Iterable[Key]] | None = None
) -> Iterator[tuple[Key, list[Key]]]:
    """Heads with their sorted members, taking each time the head that covers most of the rest.

    A member was judged against its own head, so no chain of paraphrases can drift. A question is
    in one cluster at most. Its `copies` go with it, and do not count towards choosing a head.
    """
    copies = copies or {}
    taken: set[Key] = set()

    def free(head: Key) -> set[Key]:
        return set(covers.get(head, ())) - taken

    queue = [(-len(free(head)), head) for head in {*covers, *copies}]
    heapq.heapify(queue)
    while queue:
        negated_size, head = heapq.heappop(queue)
        if head in taken:
            continue
        if len(members := free(head)) < -negated_size:  # others have taken some since
            heapq.heappush(queue, (-len(members), head))
            continue
        members |= {copy for one in (head, *members) for copy in copies.get(one, ())}
        if members := members - taken - {head}:
            taken.update(members, [head])
            yield head, sorted(members)


def connected_groups(together: Iterable[Iterable[int]]) -> dict[int, int]:
    """For each item, the least of those that any chain of `together` joins it with."""
    parents: dict[int, int] = {}

    def root(item: int) -> int:
        while (parent := parents.setdefault(item, item)) != item:
            parents[item] = parents[parent]
            item = parents[parent]
        return item

    for items in together:
        roots = set(map(root, items))
        parents.update(dict.fromkeys(roots, min(roots, default=0)))
    return {item: root(item) for item in list(parents)}
