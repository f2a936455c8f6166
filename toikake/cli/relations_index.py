"""`index add`, `index remove` and `index search`."""

import os
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from toikake.cli.options import DeviceOption, LangOption, ModelsOption, with_run_options
from toikake.cli.relations_steps import NeighboursOption, QuestionsStep, SearchStep
from toikake.core.models import find_model
from toikake.core.records import IDS
from toikake.core.terminal import say
from toikake.relations.defaults import MATCHES, NEIGHBOURS
from toikake.relations.store import name_and_identity
from toikake.runs.step import RunOptions, Sink

if TYPE_CHECKING:
    from toikake.core.post import Post
    from toikake.relations.questions import PostQuestions

index = typer.Typer(
    help="Keep posts' questions in a folder, and search them.", no_args_is_help=True
)

FolderArgument = Annotated[Path, typer.Argument(metavar="INDEX", help="The index's folder.")]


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
    from toikake.corpora.finding import find_files
    from toikake.relations.graph import refresh_graph
    from toikake.relations.index import open_store
    from toikake.runs.run import run

    given = tuple(models or ())
    find_files(options.inputs, bool(options.reading.format))  # a mistyped name makes no index
    named = name_and_identity(find_model("relations", given))
    batch: list[tuple[Post, PostQuestions]] = []
    with closing(open_store(folder, given, create=True)) as store:
        replaced = 0

        def commit() -> None:
            nonlocal replaced
            replaced += store.add(batch, *named)
            batch.clear()

        sink = Sink(batch.append, commit, folder)
        status = run(QuestionsStep(given, device, lang), options, sink)
        refresh_graph(store)
        say(f"replaced by id: {replaced:,}; posts in {folder}: {len(store):,}")
    return status


@index.command()
def remove(
    folder: FolderArgument,
    targets: Annotated[
        list[str],
        typer.Argument(metavar="ID|FILE...", help="Ids; or files of them, or - for a pipe."),
    ],
) -> None:
    """Remove posts by id. A file holds an id a line, or records with an `id`."""
    from toikake.corpora.reading import read_fields
    from toikake.relations.graph import refresh_graph
    from toikake.relations.store import Store
    from toikake.runs.run import SOME_REJECTED

    with closing(Store(folder)) as store:
        # Path.is_file would raise for an id that is too long for a file's name.
        files = [name for name in targets if name == "-" or os.path.isfile(name)]  # noqa: PTH113
        listed = [str(fields["id"]) for file in files for fields in read_fields(file, IDS)]
        wanted = dict.fromkeys([*(target for target in targets if target not in files), *listed])
        missing = store.remove(wanted)
        refresh_graph(store)
        say(f"removed: {len(wanted) - len(missing):,}; posts in {folder}: {len(store):,}")
    for id in missing:
        say(f"{folder}: no post has the id {id}")
    raise typer.Exit(SOME_REJECTED if missing else 0)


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
    from toikake.relations.index import open_store
    from toikake.runs.run import run

    given = tuple(models or ())
    open_store(folder, given).close()  # refuses a wrong folder or model before any work
    return run(SearchStep(given, device, folder, limit, neighbours), options)
