"""Starting the server."""

import os
import socket
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from toikake.core.cpus import available_cores
from toikake.core.errors import CallError
from toikake.core.models import Device, Models, model_folders
from toikake.core.terminal import say
from toikake.server.access import Access
from toikake.server.limits import HOST, MAX_CONNECTIONS, PORT, QUEUE, TOKEN_VARIABLE
from toikake.server.service import Service, open_service

if TYPE_CHECKING:
    from uvicorn import Server


def serve(
    index: str | Path,
    *,
    host: str = HOST,
    port: int = PORT,
    token: str | None = None,
    allow_hosts: Iterable[str] = (),
    workers: int | None = None,
    queue: int = QUEUE,
    models: Models = (),
    device: Device = "cpu",
) -> None:
    """Serve an index folder over HTTP until interrupted. It needs the `serve` extra.

    Any `host` but the loopback address needs a `token`, by default from TOIKAKE_TOKEN.
    """
    import fastapi  # noqa: F401  # a missing extra shows before the models load

    names = (allow_hosts,) if isinstance(allow_hosts, str) else tuple(allow_hosts)
    access = Access(host, names, token or os.environ.get(TOKEN_VARIABLE))
    with (
        open_service(Path(index), model_folders(models), device) as service,
        listening(service, access, port, workers, queue) as (server, listener),
    ):
        shown = f"[{host}]" if ":" in host else host
        address = f"http://{shown}:{listener.getsockname()[1]}/"
        say(f"serving {len(service.index):,} posts at {address}")
        server.run([listener])


@contextmanager
def listening(
    service: Service, access: Access, port: int, workers: int | None = None, queue: int = QUEUE
) -> Iterator[tuple["Server", socket.socket]]:
    """A server that is ready to run on its socket. Port 0 is any free one."""
    import uvicorn

    from toikake.server.app import make_app

    family = socket.AF_INET6 if ":" in access.host else socket.AF_INET
    try:
        listener = socket.create_server((access.host, port), family=family)
    except OSError as error:
        raise CallError(
            f"cannot listen: {error.strerror}; give another --host or --port"
        ) from error
    # Or each response on a kept connection waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with listener, ThreadPoolExecutor(workers or available_cores()) as pool:
        config = uvicorn.Config(
            make_app(service, access, pool, queue),
            log_level="warning",
            limit_concurrency=MAX_CONNECTIONS + queue,
            server_header=False,
        )
        yield uvicorn.Server(config), listener
