"""Work on several cores within one process, as the encoder releases the interpreter's lock."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from typing import Any, TypeVar

from toikake.core.cpus import available_cores

Item = TypeVar("Item")
Result = TypeVar("Result")
Spread = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]  # a `map`, maybe parallel

_MOST_THREADS = 8  # more would only wait for the lock
_AHEAD = 2  # items for each thread
_BATCH = 64  # items; taking them through each stage together keeps it in the processor's caches


def in_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map`, which reads only a few items ahead. Give `function` models of one thread."""
    threads = min(available_cores(), _MOST_THREADS)
    if threads == 1:
        yield from map(function, items)
        return
    pending: deque[Future[Result]] = deque()
    waiting = iter(items)
    with ThreadPoolExecutor(threads) as pool:
        while True:
            try:
                pending.append(pool.submit(function, next(waiting)))
            except Exception as end:  # as with `map`, the results before a fault still come out
                yield from (future.result() for future in pending)
                if isinstance(end, StopIteration):
                    return
                raise
            if len(pending) > _AHEAD * threads:
                yield pending.popleft().result()


def in_batches(
    function: Callable[[list[Item]], Iterable[Result]], items: Iterable[Item]
) -> Iterator[Result]:
    """The same, for a function that takes several items at once."""
    return chain.from_iterable(in_threads(function, batches(items)))


def batches(items: Iterable[Item], size: int = _BATCH) -> Iterator[list[Item]]:
    """Where the items end in an error, those before it still come out."""
    batch: list[Item] = []
    try:
        for item in items:
            batch.append(item)
            if len(batch) == size:
                yield batch
                batch = []
    except Exception:
        yield batch
        raise
    if batch:
        yield batch
