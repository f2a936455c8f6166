"""Any function over many items, on this machine's workers."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from toikake.core.records import Fields, Raw
from toikake.corpora.reading import Entry
from toikake.runs.destinations import unchanged
from toikake.runs.pool import Pool
from toikake.runs.step import Step

_ITEM_SIZE = 2_000  # as if in characters, by which a chunk's size is bounded


def in_workers(
    function: Callable[[Any], Any], items: Iterable[Any], workers: int | None
) -> Iterator[Any]:
    """`map` on this machine's workers, each of which is sent `function` once."""
    entries = (Entry(n, "item", Raw(n, _as_fields, x, _ITEM_SIZE)) for n, x in enumerate(items, 1))
    with closing(Pool(_Calling(function), unchanged, workers).map(entries)) as chunks:
        for done in chunks:
            if done.rejects:  # no item is a user's record, to be passed over
                raise ChildProcessError(str(done.rejects[0]))
            yield from done.results


@dataclass(frozen=True)
class _Calling(Step):
    function: Callable[[Any], Any]

    def identity(self) -> str:
        return ""  # the caller keeps the results

    def load(self, threads: int) -> Callable[[Fields], Any]:
        return lambda fields: self.function(fields["item"])


def _as_fields(item: object) -> Fields:
    return {"item": item}
