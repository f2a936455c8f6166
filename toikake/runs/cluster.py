"""The same step on a Ray cluster, through Ray Data.

This process still reads and writes, so the nodes need no shared disk, and the order, the bytes
and the resuming are those of a local run. Chunks reach the dataset through a mailbox: Ray Data
has no source that this process can feed, and `ray.util.queue` forgets what a repeated task needs.
"""

import asyncio
import logging
import os
import pickle
import socket
import sys
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator
from importlib.util import find_spec
from itertools import chain, count, islice
from typing import Any

from toikake.core.errors import CallError, ModelError, install_advice
from toikake.corpora.reading import Entry
from toikake.runs.step import Step
from toikake.runs.work import Chunker, Done, Encode, Worker

CHUNK_SECONDS = 0.4
_CHUNKS_FOR_EACH_ACTOR = 4

Batch = dict[str, Any]  # one row, whose `chunk` is pickled: it passes only between our processes


class Cluster:
    def __init__(self, step: Step, encode: Encode, workers: int | None, address: str) -> None:
        self._recipe = step, encode, step.identity()
        self._ray = _connect(address)
        # An actor claims half of what it uses. A lost node's actors then find room on the others;
        # if every CPU were claimed, their chunks would wait forever.
        self._needs = {"num_cpus": 0.5, "num_gpus": 0.5 * step.on_gpu()}
        unit = "GPU" if step.on_gpu() else "CPU"
        available = int(self._ray.cluster_resources().get(unit, 0))
        if not available:
            raise CallError(f"the Ray cluster at {address} has no {unit}; add a node with one")
        self._actors = min(workers or available, available)

    def map(self, entries: Iterable[Entry]) -> Generator[Done]:
        """What comes of the entries, in their order."""
        chunker = Chunker(entries, CHUNK_SECONDS)
        chunks = enumerate(chain(map(pickle.dumps, chunker), [None]))
        # The mailbox and its collector stay beside this process, and never wait for a CPU.
        node = self._ray.get_runtime_context().get_node_id()
        here = {"num_cpus": 0, "label_selector": {"ray.io/node-id": node}}
        mailbox = self._ray.remote(_Mailbox).options(**here).remote()
        stdout = sys.stdout
        if not stdout.isatty():  # Ray prints its notices there, where they would spoil the results
            sys.stdout = sys.stderr
        try:
            for number, chunk in islice(chunks, _CHUNKS_FOR_EACH_ACTOR * (self._actors + 1)):
                mailbox.put.remote(number, chunk)
            for answered, answer in enumerate(self._answers(mailbox, here)):
                if isinstance(answer, Exception):
                    raise answer
                yield chunker.learn(answer)
                mailbox.forget.remote(answered)
                for number, chunk in islice(chunks, 1):
                    mailbox.put.remote(number, chunk)
            chunker.check()
        except self._ray.exceptions.RayError as error:
            cause = str(error).strip().splitlines()[-1]
            advice = "check that every node has this toikake and these models"
            raise ChildProcessError(f"Ray failed ({cause}); {advice}") from error
        finally:
            self._ray.shutdown()
            sys.stdout = stdout

    def _answers(self, mailbox: Any, here: dict[str, Any]) -> Iterator[Done | Exception]:
        data = self._ray.data
        dataset = (
            data.from_items([{"start": True}])
            .map_batches(_collect, fn_kwargs={"mailbox": mailbox}, batch_size=None, **here)
            .map_batches(
                _Actor,
                fn_constructor_args=self._recipe,
                batch_size=None,
                compute=data.ActorPoolStrategy(size=self._actors),
                **self._needs,
            )
        )
        for batch in dataset.iter_batches(batch_size=None, prefetch_batches=0):
            yield from map(pickle.loads, batch["chunk"])


class _Mailbox:
    """Holds each chunk until it is answered, since Ray repeats `_collect` to rebuild lost work."""

    def __init__(self) -> None:
        self._chunks: defaultdict[int, asyncio.Future[bytes | None]] = defaultdict(asyncio.Future)
        self._answered = -1

    async def put(self, number: int, chunk: bytes | None) -> None:
        self._chunks[number].set_result(chunk)

    async def get(self, number: int) -> bytes | None:
        return pickle.dumps([]) if number <= self._answered else await self._chunks[number]

    async def forget(self, number: int) -> None:
        self._answered = max(self._answered, number)
        del self._chunks[number]


def _collect(_: Batch, mailbox: Any) -> Iterator[Batch]:
    import ray

    for number in count():
        if (chunk := ray.get(mailbox.get.remote(number))) is None:
            return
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
        raise CallError(f"--ray needs Ray; {install_advice('ray')}")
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
    except (ray.exceptions.RayError, RuntimeError) as error:  # a wrong token or version of Ray
        raise ConnectionError(f"cannot join the Ray cluster at {address}: {error}") from error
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
