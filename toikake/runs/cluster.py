"""The same step on a Ray cluster, through Ray Data.

This process still reads and writes, so the nodes need no shared disk, and the order, the bytes
and the resuming are those of a local run. Chunks reach the dataset through a queue.
"""

import logging
import os
import pickle
import socket
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from itertools import islice
from typing import Any

from backbone.errors import ModelError
from corpora.reading import Entry
from corpora.records import CallError
from toikake.runs.step import Step
from toikake.runs.work import Chunker, Done, Encode, Worker

CHUNK_SECONDS = 0.4
_CHUNKS_FOR_EACH_ACTOR = 4
_ATTEMPTS = 3  # in a row, with no chunk done

Batch = dict[str, Any]  # one row, whose `chunk` is pickled: it passes only between our processes


class Cluster:
    def __init__(self, step: Step, encode: Encode, workers: int | None, address: str) -> None:
        self._recipe = step, encode, step.identity()
        self._ray = _connect(address)
        self._needs = {"num_cpus": 1, "num_gpus": int(step.on_gpu())}
        unit = "GPU" if step.on_gpu() else "CPU"
        available = int(self._ray.cluster_resources().get(unit, 0))
        if not available:
            raise CallError(f"the Ray cluster at {address} has no {unit}; add a node with one")
        self._actors = min(workers or available, available)

    def map(self, entries: Iterable[Entry]) -> Generator[Done]:
        """What comes of the entries, in their order."""
        chunker = Chunker(entries, CHUNK_SECONDS)
        chunks: Iterator[bytes] = map(pickle.dumps, chunker)
        unanswered: deque[bytes] = deque()
        failures = 0
        try:
            while True:
                try:
                    for answer in self._stream(chunks, unanswered):
                        failures = 0
                        if isinstance(answer, Exception):
                            raise answer
                        yield chunker.learn(answer)
                    break
                # Ray replaces a dead actor itself. What it cannot rebuild, we send again.
                except self._ray.exceptions.RayError as error:
                    if (failures := failures + 1) == _ATTEMPTS:
                        cause = str(error).strip().splitlines()[-1]
                        raise ChildProcessError(
                            f"Ray failed ({cause}); every node needs the same toikake and models"
                        ) from error
            chunker.check()
        finally:
            self._ray.shutdown()

    def _stream(
        self, chunks: Iterator[bytes], unanswered: deque[bytes]
    ) -> Iterator[Done | Exception]:
        from ray.util.queue import Queue

        # These two take no CPU, or actors that hold every CPU would leave them waiting forever.
        node = self._ray.get_runtime_context().get_node_id()
        here = {"num_cpus": 0, "label_selector": {"ray.io/node-id": node}}
        queue = Queue(actor_options=here)

        def top_up() -> None:
            room = _CHUNKS_FOR_EACH_ACTOR * self._actors + 2 - len(unanswered)
            fresh = list(islice(chunks, room))
            unanswered.extend(fresh)
            queue.put_nowait_batch(fresh if len(fresh) == room else [*fresh, None])

        try:
            queue.put_nowait_batch(list(unanswered))
            top_up()
            dataset = self._dataset(queue, here)
            for batch in dataset.iter_batches(batch_size=None, prefetch_batches=0):
                for answer in batch["chunk"]:
                    unanswered.popleft()
                    yield pickle.loads(answer)
                    top_up()
        finally:
            with suppress(self._ray.exceptions.RayError):
                queue.shutdown(force=True)

    def _dataset(self, queue: Any, here: dict[str, Any]) -> Any:
        data = self._ray.data
        return (
            data.from_items([{"start": True}])
            .map_batches(partial(_drain, queue), batch_size=None, max_retries=0, **here)
            .map_batches(
                _Actor,
                fn_constructor_args=self._recipe,
                batch_size=None,
                compute=data.ActorPoolStrategy(size=self._actors),
                **self._needs,
            )
        )


def _drain(queue: Any, _: Batch) -> Iterator[Batch]:
    while (chunk := queue.get()) is not None:
        yield {"chunk": [chunk]}


class _Actor:
    """Loads the models once. Its errors travel as answers, to be told as in a local run."""

    def __init__(self, step: Step, encode: Encode, identity: str) -> None:
        self._worker: Worker | Exception
        try:
            if step.identity() != identity:
                raise ModelError(f"the models on {socket.gethostname()} differ from those here")
            self._worker = Worker(step, encode, threads=1)
        except (ModelError, OSError) as error:
            self._worker = error

    def __call__(self, batch: Batch) -> Batch:
        return {"chunk": [pickle.dumps(self._answer(chunk)) for chunk in batch["chunk"]]}

    def _answer(self, chunk: bytes) -> Done | Exception:
        if isinstance(self._worker, Exception):
            return self._worker
        return self._worker(pickle.loads(chunk))


def _connect(address: str) -> Any:
    if not find_spec("ray"):
        raise CallError("--ray needs Ray; in toikake's source folder, run: pip install '.[ray]'")
    host, _, port = address.rpartition(":")
    if address != "auto" and ("/" in host or not port.isdecimal() or int(port) > 65535):
        raise CallError(f"--ray {address}: give the head node's HOST:PORT, or `auto`")
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray
    import ray.data

    try:
        if address != "auto":  # Ray itself would keep trying for minutes
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
        ray.init(address, logging_level=logging.CRITICAL, log_to_driver=False)
    except OSError as error:
        raise ConnectionError(
            f"no Ray cluster answers at {address}; start one with `ray start`"
        ) from error
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    context = ray.data.DataContext.get_current()
    context.execution_options.preserve_order = True
    context.target_max_block_size = 1  # so each chunk is a block, and none waits for the next
    context.enable_progress_bars = context.print_on_execution_start = False
    return ray
