import threading
from contextlib import ExitStack

import httpx
import pytest

import toikake
from toikake.server.access import Access
from toikake.server.running import listening
from toikake.server.service import open_service


@pytest.fixture(scope="package")
def service(tmp_path_factory, examples):
    folder = tmp_path_factory.mktemp("index")
    with toikake.Index(folder) as index:
        index.add(toikake.read(examples))
    with open_service(folder, (), "cpu") as opened:
        yield opened


@pytest.fixture
def start(service):
    """Run a server on a free port of the loopback address, and give a client of it."""
    with ExitStack() as stack:

        def started(service=service, queue=32, **access):
            server, listener = stack.enter_context(
                listening(service, Access(**access), 0, 2, queue)
            )
            address = f"http://127.0.0.1:{listener.getsockname()[1]}"
            thread = threading.Thread(target=server.run, args=[[listener]])
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return stack.enter_context(httpx.Client(base_url=address, trust_env=False, timeout=60))

        yield started


@pytest.fixture
def client(start):
    return start()
