"""Workers on this machine.

This process is the first worker, and others are started as the job proves long. So a small input
never waits for them, and a model is fetched or converted once, before any of them starts.
"""

import multiprocessing
import os
import queue
import signal
import sys
import threading
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing.connection import Connection

from toikake.core.cpus import available_cores
from toikake.corpora.reading import Entry
from toikake.runs.step import Step
from toikake.runs.work import Chunker, Done, Encode, Worker

CHUNK_SECONDS = 0.2
SECONDS_TO_EARN_A_HELPER = 0.1  # of this process's own work
_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "RAYON_NUM_THREADS",
)


class Pool:
    def __init__(self, step: Step, encode: Encode, workers: int | None) -> None:
        self._workers = workers or (1 if step.on_gpu() else available_cores())
        threads = max(1, available_cores() // self._workers)
        for variable in _THREAD_VARIABLES:
            os.environ.setdefault(variable, str(threads))
        self._recipe = step, encode, threads
        self._worker = Worker(*self._recipe)
        self._worked = 0.0
        self._helpers: list[multiprocessing.process.BaseProcess] = []
        self._ready: list[Connection] = []
        self._faults: list[BaseException] = []
        self._waiting: queue.SimpleQueue[tuple[list[Entry], Future[Done]] | None] = (
            queue.SimpleQueue()
        )

    def map(self, entries: Iterable[Entry]) -> Generator[Done]:
        """What comes of the entries, in their order."""
        chunks = Chunker(entries, CHUNK_SECONDS)
        pending: deque[Future[Done]] = deque()
        try:
            for chunk in chunks:
                pending.append(Future())
                self._assign(chunk, pending[-1])
                while pending and (pending[0].done() or len(pending) > 4 * self._workers):
                    yield chunks.learn(pending.popleft().result())
            with suppress(queue.Empty):
                while task := self._waiting.get_nowait():
                    task[1].set_result(self._worker(task[0]))
            while pending:
                yield pending.popleft().result()
            chunks.check()
        finally:
            for helper in self._helpers:
                self._waiting.put(None)
                helper.kill()

    def _assign(self, chunk: list[Entry], future: Future[Done]) -> None:
        if self._faults:
            raise self._faults[0]
        # Helpers keep a backlog, to last while this process works on a chunk of its own.
        if self._waiting.qsize() < 2 * len(self._ready):
            self._waiting.put((chunk, future))
            return
        while len(self._helpers) < min(self._workers - 1, self._worked // SECONDS_TO_EARN_A_HELPER):
            self._start_helper()
        future.set_result(self._worker(chunk))
        self._worked += future.result().seconds

    def _start_helper(self) -> None:
        context = multiprocessing.get_context("spawn")  # a fork after threads have started hangs
        ours, theirs = context.Pipe()
        helper = context.Process(target=_help, args=(theirs, *self._recipe), daemon=True)
        # It inherits this, and so leaves Ctrl-C to us even while it starts.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            helper.start()
        finally:
            signal.signal(signal.SIGINT, handler)
        theirs.close()
        self._helpers.append(helper)
        sys.setswitchinterval(0.0005)  # a helper is idle until its feeding thread gets a turn
        threading.Thread(target=self._feed, args=(ours,), daemon=True).start()

    def _feed(self, helper: Connection) -> None:
        task = None
        try:
            with helper:
                _receive(helper)
                self._ready.append(helper)
                while task := self._waiting.get():
                    helper.send(task[0])
                    task[1].set_result(_receive(helper))
        except Exception as error:
            if isinstance(error, EOFError | ConnectionError):
                place = f" at {task[0][0].position} or soon after" if task else ""
                error = ChildProcessError(
                    f"a worker died{place}; if memory ran out, give fewer --workers"
                )
            self._faults.append(error)
            if task:
                task[1].set_exception(error)


def _receive(helper: Connection) -> Done:
    answer: Done | Exception = helper.recv()
    if isinstance(answer, Exception):
        raise answer
    return answer


def _help(parent: Connection, step: Step, encode: Encode, threads: int) -> None:
    """A helper's whole life. It ends with its parent, however that ends, as the pipe closes."""
    try:
        worker = Worker(step, encode, threads)
        parent.send(Done())
        while True:
            parent.send(worker(parent.recv()))
    except Exception as error:
        with suppress(OSError):
            parent.send(error)
