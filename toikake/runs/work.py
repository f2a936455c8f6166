"""A step at work on a chunk of records, the same in this process, in a worker and on Ray."""

import gc
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from toikake.core.errors import InputError, ModelError, RecordError
from toikake.core.records import Reject
from toikake.corpora.reading import Entry
from toikake.runs.step import Step

Encode = Callable[[Any], Any]  # a result as its destination takes it; picklable

_CHUNK_CHARACTERS = 1 << 19
_CHUNK_RECORDS = 2_000


@dataclass
class Done:
    """What came of a chunk: for each record, a result or a reject."""

    results: list[Any] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    seconds: float = 0

    def __len__(self) -> int:
        return len(self.results) + len(self.rejects)


class Worker:
    def __init__(self, step: Step, encode: Encode, threads: int) -> None:
        self._step, self._encode = step, encode
        self._batch = batch = step.load_batch(threads)
        self._compute = (lambda fields: batch([fields])[0]) if batch else step.load(threads)
        # Or the collector walks the models' objects, and a batch's, again and again.
        gc.freeze()
        gc.set_threshold(100_000)

    def __call__(self, chunk: list[Entry]) -> Done:
        started = time.perf_counter()
        done = self._all_at_once(chunk) or self._one_by_one(chunk)
        done.seconds = time.perf_counter() - started
        return done

    def _all_at_once(self, chunk: list[Entry]) -> Done | None:
        if not self._batch:
            return None
        done = Done()
        try:
            for result in self._batch([entry.fields() for entry in chunk]):
                self._keep(result, done)
        except Exception:  # taking them one by one will tell whose fault it is
            return None
        return done

    def _one_by_one(self, chunk: list[Entry]) -> Done:
        done = Done()
        for entry in chunk:
            try:
                self._keep(self._compute(entry.fields()), done)
            except RecordError as error:
                done.rejects.append(Reject(entry.position, str(error)))
            except (InputError, ModelError, OSError, MemoryError):
                raise
            except Exception as error:  # one odd post must not bar the millions after it
                fault = f"{type(error).__name__}: {error}"
                reason = f"toikake failed on it ({fault}); please report this"
                done.rejects.append(Reject(entry.position, reason))
        return done

    def _keep(self, result: Any, done: Done) -> None:
        encoded = self._encode(result)
        done.counts.update(self._step.count(result))
        done.results.append(encoded)


class Chunker:
    """Cuts entries into chunks that take about `seconds`, going by those that are done."""

    def __init__(self, entries: Iterable[Entry], seconds: float) -> None:
        self._entries, self._seconds = entries, seconds
        self._records = 1
        self._fault: InputError | None = None

    def learn(self, done: Done) -> Done:
        fitting = int(len(done) * self._seconds / max(done.seconds, 1e-6))
        self._records = max(1, min(fitting, 4 * len(done), _CHUNK_RECORDS))
        return done

    def __iter__(self) -> Iterator[list[Entry]]:
        chunk: list[Entry] = []
        size, due = 0, time.monotonic() + self._seconds
        try:
            for entry in self._entries:
                chunk.append(entry)
                size += entry.raw.size
                is_slow = time.monotonic() > due  # as a pipe that someone types into
                if len(chunk) >= self._records or size > _CHUNK_CHARACTERS or is_slow:
                    yield chunk
                    chunk, size, due = [], 0, time.monotonic() + self._seconds
        except InputError as fault:
            self._fault = fault
        if chunk:
            yield chunk

    def check(self) -> None:
        """Raise what stopped the reading. Called last, so that the records before it come out."""
        if self._fault:
            raise self._fault
