"""A run whose results come from the input as a whole: first each record, then all together."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from toikake.core.records import Fields, Raw
from toikake.corpora.finding import UNFINISHED
from toikake.corpora.reading import Entry
from toikake.runs.destinations import is_stored, unchanged
from toikake.runs.journal import Journal, open_journal, run_identity
from toikake.runs.pool import Pool
from toikake.runs.run import input_files
from toikake.runs.step import RunOptions, Step

_ITEM_SIZE = 100  # as if in characters, by which a chunk's size is bounded


@contextmanager
def open_workspace(step: Step, options: RunOptions, *settings: object) -> Iterator[Journal]:
    """A journal for a `Sink`, whose folder also holds the later work until the command ends.

    It lies beside the output file, so that the same command goes on from it. Without such a file,
    it is temporary. `settings` are those of the later work.
    """
    with ExitStack() as stack:
        if (output := options.output) and is_stored(output):
            folder = output.with_name(f"{output.name}.posts{UNFINISHED}")
            inputs = input_files(options)
            identity = run_identity(inputs, type(step), step.identity(), options.reading, settings)
        else:
            scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="toikake-"))
            folder, identity = Path(scratch, "posts"), None
        yield stack.enter_context(open_journal(folder, identity))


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
