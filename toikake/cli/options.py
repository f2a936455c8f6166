"""Options that several commands share, as annotations: `device: DeviceOption = "cpu"`."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from toikake.core.errors import CallError
from toikake.core.records import Format, ReadOptions
from toikake.corpora.shapes import OutputFormat
from toikake.runs.step import RunOptions

ModelsOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--model", metavar="DIR", help="A trained model, in place of the shipped one of its task."
    ),
]
DeviceOption = Annotated[
    Literal["cpu", "cpu-fp32", "cuda"],
    typer.Option("--device", help="cpu runs int8 without PyTorch; the others need PyTorch."),
]
FastOption = Annotated[
    bool, typer.Option("--fast", help="Use the CRF alone: no download, and no categories.")
]
LangOption = Annotated[
    Literal["ja", "en"] | None,
    typer.Option("--lang", help="The language, instead of detecting it for each record."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")]
SeedOption = Annotated[int, typer.Option("--seed", help="The seed of all random choices.")]
ModelOutputOption = Annotated[
    Path, typer.Option("--output", "-o", metavar="DIR", help="The model folder to write.")
]


def _option(*names: str, **settings: Any) -> Any:
    return typer.Option(*names, show_default=False, **settings)


def _run_options(
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="INPUT", help="Files, folders, globs, or - for a pipe."),
    ],
    format: Annotated[
        Format | None,
        _option(
            "--format",
            metavar="FORMAT",
            help=f"Instead of telling it from each file: {', '.join(Format.__args__)}.",
        ),
    ] = None,
    columns: Annotated[
        str | None,
        _option(
            "--columns",
            metavar="MAP",
            help="Where the fields are, by heading or by number: id=1,title=件名,body=5.",
        ),
    ] = None,
    encoding: Annotated[
        str | None,
        _option("--encoding", metavar="NAME", help="Instead of detecting it: cp932."),
    ] = None,
    replies: Annotated[
        Path | None,
        _option("--replies", metavar="FILE", help="Replies to join to the posts by id."),
    ] = None,
    reply_columns: Annotated[
        str | None,
        _option(
            "--reply-columns",
            metavar="MAP",
            help="Where the fields of --replies are: post=2,text=4,id=1,accepted=5.",
        ),
    ] = None,
    source: Annotated[
        str | None,
        _option(
            "--source",
            metavar="NAME",
            help="What to call the input, instead of its path. Ids count within one source.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        _option(
            "--output",
            "-o",
            metavar="FILE",
            help="A .jsonl, .csv, .tsv or .parquet file. A stopped run goes on if repeated.",
        ),
    ] = None,
    to: Annotated[
        OutputFormat | None, _option("--to", help="Instead of going by the suffix.")
    ] = None,
    workers: Annotated[
        int | None,
        _option("--workers", min=1, metavar="N", help="Default: one for each core."),
    ] = None,
    ray: Annotated[
        str | None, _option("--ray", metavar="ADDRESS", help="Run on this Ray cluster.")
    ] = None,
) -> RunOptions:
    reading = ReadOptions(
        format, encoding, _column_map(columns), replies, _column_map(reply_columns), source
    )
    return RunOptions(
        tuple(inputs), reading, None if output == Path("-") else output, to, workers, ray
    )


def with_run_options(
    *, without: tuple[str, ...] = ()
) -> Callable[[Callable[..., int]], Callable[..., None]]:
    """Give a command INPUT and a run's options, gathered in its parameter `options`.

    The command returns its exit status. `without` names the options that do not apply to it.
    """
    shared = {
        n: p for n, p in inspect.signature(_run_options).parameters.items() if n not in without
    }

    def decorate(command: Callable[..., int]) -> Callable[..., None]:
        @functools.wraps(command)
        def gather(**given: Any) -> None:
            options = _run_options(**{name: given.pop(name) for name in shared})
            raise typer.Exit(command(options=options, **given))

        parameters = [
            parameter.replace(kind=parameter.KEYWORD_ONLY)
            for name, own in inspect.signature(command).parameters.items()
            for parameter in (shared.values() if name == "options" else [own])
        ]
        gather.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        gather.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return gather

    return decorate


def _column_map(text: str | None) -> dict[str, str]:
    pairs = [entry.partition("=") for entry in (text or "").split(",") if entry.strip()]
    if not all(field.strip() and column.strip() for field, _, column in pairs):
        raise CallError(f"`{text}` is no column map; write FIELD=COLUMN, as in title=件名,body=5")
    return {field.strip(): column.strip() for field, _, column in pairs}
