"""`serve`."""

from pathlib import Path
from typing import Annotated

import typer

from toikake.cli.options import DeviceOption, ModelsOption
from toikake.server.limits import HOST, PORT, QUEUE, TOKEN_VARIABLE


def serve(
    index: Annotated[Path, typer.Argument(metavar="INDEX", help="The index folder.")],
    host: Annotated[
        str,
        typer.Option(metavar="ADDRESS", help=f"Any but loopback needs ${TOKEN_VARIABLE} set."),
    ] = HOST,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = PORT,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A name under which clients reach the server."),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Threads. Default: one for each core.")
    ] = None,
    queue: Annotated[
        int, typer.Option(min=1, metavar="N", help="Requests at work or waiting; more get a 503.")
    ] = QUEUE,
    models: ModelsOption = None,
    device: DeviceOption = "cpu",
) -> None:
    """Answer "has this been asked?" over HTTP, with a page to type in."""
    from toikake.server import running

    running.serve(
        index,
        host=host,
        port=port,
        allow_hosts=allow_host or (),
        workers=workers,
        queue=queue,
        models=models or (),
        device=device,
    )


def register(
    app: typer.Typer, train: typer.Typer, evaluate: typer.Typer, export: typer.Typer
) -> None:
    app.command()(serve)
