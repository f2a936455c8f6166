"""`index add`, `index remove` and `index search`."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from corpora.records import IDS, CallError
from relations.defaults import MATCHES, NEIGHBOURS
from relations.folders import name_and_identity, relations_folder
from toikake.commands.options import DeviceOption, LangOption, ModelsOption, with_run_options
from toikake.commands.relations_steps import NeighboursOption, QuestionsStep, SearchStep
from toikake.runs.step import RunOptions, Sink
from toikake.terminal import say

if TYPE_CHECKING:
    from corpora.post import Post
    from relations.questions import PostQuestions

index = typer.Typer(
    help="Keep posts' questions in a folder, and search them.", no_args_is_help=True
)

FolderArgument = Annotated[Path, typer.Argument(metavar="INDEX", help="The index's folder.")]

_NAMED_IDS = 5


@index.command()
@with_run_options(without=("output", "to"))
def add(
    folder: FolderArgument,
    options: RunOptions,
    lang: LangOption = None,
    models: ModelsOption = None,
    device: DeviceOption = "cpu",
) -> int:
    """Add posts, each in place of any with its id."""
    from corpora.finding import find_files
    from relations.graph import refresh_graph
    from relations.index import open_store
    from toikake.runs.run import run

    given = tuple(models or ())
    find_files(options.inputs, bool(options.reading.format))  # a mistyped name makes no index
    named = name_and_identity(relations_folder(given))
    batch: list[tuple[Post, PostQuestions]] = []
    with closing(open_store(folder, given, create=True)) as store:

        def commit() -> None:
            store.add(batch, *named)
            batch.clear()

        sink = Sink(batch.append, commit, folder)
        status = run(QuestionsStep(given, device, lang), options, sink)
        refresh_graph(store)
        say(f"posts in {folder}: {len(store):,}")
    return status


@index.command()
def remove(
    folder: FolderArgument,
    inputs: Annotated[
        list[str] | None,
        typer.Argument(metavar="[INPUT]...", help="Ids, one a line, or records with an `id`."),
    ] = None,
    ids: Annotated[
        list[str] | None, typer.Option("--id", metavar="ID", help="An id to remove.")
    ] = None,
) -> None:
    """Remove posts by id."""
    from corpora.reading import read_fields
    from relations.graph import refresh_graph
    from relations.store import Store

    if not inputs and not ids:
        raise CallError("name the posts to remove, with --id ID or in a file of ids")
    with closing(Store(folder)) as store:
        listed = (str(fields["id"]) for fields in (read_fields(inputs, IDS) if inputs else ()))
        wanted = list(dict.fromkeys([*(ids or ()), *listed]))
        missing = store.remove(wanted)
        refresh_graph(store)
        say(f"removed: {len(wanted) - len(missing):,}; posts in {folder}: {len(store):,}")
    if missing:
        say(f"ids not in it: {len(missing):,}, such as {', '.join(map(str, missing[:_NAMED_IDS]))}")


@index.command()
@with_run_options()
def search(
    folder: FolderArgument,
    options: RunOptions,
    limit: Annotated[int, typer.Option(min=1, help="The most matches of a question.")] = MATCHES,
    neighbours: NeighboursOption = NEIGHBOURS,
    models: ModelsOption = None,
    device: DeviceOption = "cpu",
) -> int:
    """Find the indexed questions whose answers would help with each question."""
    from relations.index import open_store
    from toikake.runs.run import run

    given = tuple(models or ())
    open_store(folder, given).close()  # refuses a wrong folder or model before any work
    return run(SearchStep(given, device, folder, limit, neighbours), options)
