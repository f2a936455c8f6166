"""A step at work on a chunk of records, the same in this process, in a worker and on Ray."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from backbone.errors import ModelError
from corpora.errors import InputError, RecordError
from corpora.reading import Entry
from corpora.records import Reject
from toikake.runs.step import Step

Encode = Callable[[Any], Any]  # a result as its destination takes it; picklable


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
        self._compute = step.load(threads)

    def __call__(self, chunk: list[Entry]) -> Done:
        done = Done()
        started = time.perf_counter()
        for entry in chunk:
            try:
                result = self._compute(entry.fields())
                encoded = self._encode(result)
                done.counts.update(self._step.count(result))
                done.results.append(encoded)
            except RecordError as error:
                done.rejects.append(Reject(entry.position, str(error)))
            except (InputError, ModelError, OSError, MemoryError):
                raise
            except Exception as error:  # one odd post must not bar the millions after it
                reason = (
                    f"toikake failed on it ({type(error).__name__}: {error}); please report this"
                )
                done.rejects.append(Reject(entry.position, reason))
        done.seconds = time.perf_counter() - started
        return done
