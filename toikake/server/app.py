"""The HTTP application: its routes, and what it refuses."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI, HTTPException, Request, Response
from starlette.requests import ClientDisconnect

from toikake.core.errors import InputError, ModelError, RecordError
from toikake.core.records import Fields
from toikake.core.terminal import say
from toikake.corpora.writing import json_line
from toikake.server.access import Access
from toikake.server.limits import BODY_SECONDS, MAX_BODY_BYTES
from toikake.server.schemas import RECORDS, operation
from toikake.server.service import Service

Work = Callable[[Fields], Fields]
Endpoint = Callable[[Request], Awaitable[Response]]

_ASSETS = Path(__file__).parent / "assets"
_FILES = {
    "/": ("page.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src data:; connect-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}
_RETRY = {"Retry-After": "1"}


@dataclass
class _Queue:
    """Only the event loop touches it, so it needs no lock."""

    pool: Executor
    size: int
    taken: int = 0

    async def run(self, work: Callable[[], bytes]) -> Response:
        if self.taken >= self.size:
            raise HTTPException(503, f"the queue of {self.size} is full; try again", _RETRY)
        self.taken += 1
        try:
            with _refusals():
                body = await asyncio.wrap_future(self.pool.submit(work))
        finally:
            self.taken -= 1
        return Response(body, headers=_HEADERS, media_type="application/json")


def make_app(service: Service, access: Access, pool: Executor, queue_size: int) -> FastAPI:
    queue = _Queue(pool, queue_size)

    async def check_host(request: Request) -> None:
        if not access.knows(request.headers.get("host", "")):
            raise HTTPException(400, "unknown Host header; name it with --allow-host")

    def endpoint(work: Work) -> Endpoint:
        async def respond(request: Request) -> Response:
            if not access.admits(request.headers.get("authorization", "")):
                cause = "send the token, as `Authorization: Bearer TOKEN`"
                raise HTTPException(401, cause, {"WWW-Authenticate": "Bearer"})
            body = await _body(request)
            return await queue.run(lambda: json_line(work(_record(body))))

        return respond

    # The stock pages of docs would load scripts from another site.
    app = FastAPI(
        title="toikake",
        version=version("toikake"),
        openapi_url=None,
        dependencies=[Depends(check_host)],
    )
    for name in RECORDS:
        work, extra = getattr(service, name), operation(name, bool(access.token))
        route = app.post(f"/{name}", name=name, description=work.__doc__, openapi_extra=extra)
        route(endpoint(work))
    for path, (file, kind) in _FILES.items():
        app.get(path, include_in_schema=False)(_file(file, kind))

    @app.get("/health")
    def health() -> dict[str, str]:
        """Whether the index can be read. It passes the queue, and needs no token."""
        with _refusals():
            service.index.searcher()
        return {"status": "ok"}

    @app.get("/openapi.json", include_in_schema=False)
    async def openapi() -> Fields:
        schemes = {"token": {"type": "http", "scheme": "bearer"}}
        return app.openapi() | {"components": {"securitySchemes": schemes}}

    return app


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except RecordError as error:
        raise HTTPException(422, str(error).encode(errors="replace").decode()) from error
    except RecursionError as error:
        raise HTTPException(422, "the record is nested too deeply") from error
    except (InputError, ModelError) as error:
        say(str(error))  # it names paths, which are not the client's business
        raise HTTPException(503, "the index cannot be read now; see the log", _RETRY) from error


def _file(name: str, kind: str) -> Endpoint:
    content = (_ASSETS / name).read_bytes()

    async def respond(request: Request) -> Response:
        return Response(content, headers=_HEADERS, media_type=kind)

    return respond


async def _body(request: Request) -> bytes:
    too_large = HTTPException(413, f"the body is past the limit of {MAX_BODY_BYTES:,} bytes")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    # No other site's page can make a browser send this type without asking first.
    if request.headers.get("content-type", "").split(";")[0].strip().lower() != "application/json":
        raise HTTPException(422, "send JSON, with `Content-Type: application/json`")
    if request.url.query:
        raise HTTPException(422, "options such as `limit` go in the record, not in the address")
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise too_large
    except (TimeoutError, ClientDisconnect) as error:
        raise HTTPException(408, f"the body did not come within {BODY_SECONDS} s") from error
    return bytes(body)


def _record(body: bytes) -> Fields:
    try:
        record = json.loads(body)
    except ValueError as error:
        raise RecordError(f"not JSON in UTF-8: {error}") from error
    if not isinstance(record, dict):
        raise RecordError('the body is one JSON object, such as {"body": "…"}')
    return record
