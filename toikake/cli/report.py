"""`report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from toikake.core.errors import CallError, InputError, RecordError
from toikake.core.progress import progress_bar
from toikake.core.records import AS_WRITTEN, ReadOptions
from toikake.core.results import NoResultError, parse_result
from toikake.core.terminal import say

if TYPE_CHECKING:
    from toikake.report.page import Page


def report(
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="RESULTS...", help="Files, folders, globs, or - for a pipe."),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The .html file to write.")
    ] = Path("report.html"),
    title: Annotated[str, typer.Option(help="The page's heading.")] = "toikake report",
) -> None:
    """Show any command's results, or `evaluate --json`, as one self-contained HTML page."""
    from toikake.core.atomic import atomic_path
    from toikake.corpora.finding import find_files
    from toikake.report.page import Page
    from toikake.runs.run import SOME_REJECTED

    if output.suffix.lower() not in (".html", ".htm") or output.is_dir():
        raise CallError(f"{output}: the report is one HTML file; name it .html")
    files, page = find_files(inputs).files, Page(title)
    with atomic_path(output) as scratch:
        _read(files, page)
        if page.is_empty:
            raise InputError(f"{', '.join(inputs)}: no results, so no report is written")
        size = scratch.write_bytes(page.html())
    rejected = f"; rejected: {page.rejects:,}" if page.rejects else ""
    say(f"wrote {output} ({size / 1e6:.2f} MB){rejected}")
    raise typer.Exit(SOME_REJECTED if page.rejects else 0)


def _read(files: tuple[Path, ...], page: "Page") -> None:
    from toikake.corpora.reading import scan
    from toikake.corpora.sources import Watch

    watch = Watch()
    with progress_bar("reading") as update:
        watch.report = update
        for entry in scan(files, AS_WRITTEN, ReadOptions(), watch):
            try:
                page.add(parse_result(entry.fields()), entry.file)
            except RecordError as error:
                if isinstance(error, NoResultError) and page.is_empty:  # a dump, given by mistake
                    raise InputError(f"{entry.position}: {error}") from error
                page.rejects += 1
                say(f"{entry.position}: {error}")


def register(
    app: typer.Typer, train: typer.Typer, evaluate: typer.Typer, export: typer.Typer
) -> None:
    app.command()(report)
