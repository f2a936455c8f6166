"""`index add`, `index remove`, `index search` and `index tune`."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from toikake.cli.options import (
    DeviceOption,
    LangOption,
    ModelsOption,
    SeedOption,
    with_run_options,
)
from toikake.cli.printing import print_scores, training_progress
from toikake.cli.profiling import (
    QUESTION_COLUMNS,
    VERDICT_COLUMNS,
    NeighboursOption,
    ProfileStep,
    search_identity,
)
from toikake.cli.relations_views import matches_view
from toikake.core.merging import add_results
from toikake.core.models import Device, model_folders
from toikake.core.post import text_field
from toikake.core.records import IDS, QUESTIONS, Fields
from toikake.core.terminal import say
from toikake.corpora.shapes import Shape
from toikake.relations.defaults import MATCHES, SEARCH_NEIGHBOURS, TUNING_PAIRS
from toikake.runs.step import RunOptions, Sink, Step

if TYPE_CHECKING:
    from rich.text import Text

    from toikake.relations.search.collection import Collected

commands = typer.Typer(help="Keep posts in a folder, and search them.", no_args_is_help=True)

FolderArgument = Annotated[Path, typer.Argument(metavar="INDEX", help="The index's folder.")]

_MATCH = QUESTION_COLUMNS | VERDICT_COLUMNS | dict.fromkeys(["asked", "title", "reply"], str)


@dataclass(frozen=True)
class SearchStep(Step):
    folder: Path
    limit: int
    neighbours: int
    models: tuple[Path, ...]
    device: Device

    reads = QUESTIONS
    shape = Shape({"id": str, "question": str, "found": bool, "matches": [_MATCH]}, rows="matches")

    def identity(self) -> str:
        return f"{self!r} {index_identity(self.folder, self.models)}"

    def load(self, threads: int) -> Callable[[Fields], Fields]:
        from toikake.relations.search.index import Index, asked_in

        index = Index(self.folder, self.models, self.device, threads)

        def search(fields: Fields) -> Fields:
            matches = index.search(asked_in(fields), self.limit, self.neighbours)
            cleaned = fields | {"question": text_field(fields, "question")}
            return add_results(cleaned, matches.to_dict())

        return search

    def count(self, result: Fields) -> Mapping[str, int]:
        return {"found" if result["found"] else "no close match": 1}

    def view(self, result: Fields) -> "Text":
        return matches_view(result)


def index_identity(folder: Path, models: tuple[Path, ...]) -> str:
    """Changes with the index's content, and with any model that searches it."""
    from toikake.relations.search.index import Index

    with Index(folder, models) as index, index.store.transaction():
        return f"{index.store.fact('revision')} {search_identity(models)}"


def check_index(folder: Path, models: tuple[Path, ...], device: Device) -> None:
    """Before any worker starts: refuse a wrong folder or model, and upgrade an old index."""
    from toikake.relations.search.index import Index

    with Index(folder, models, device) as index:
        index.searcher()


@commands.command()
@with_run_options(without=("output", "to"))
def add(
    folder: FolderArgument,
    options: RunOptions,
    lang: LangOption = None,
    models: ModelsOption = None,
    device: DeviceOption = "cpu",
) -> int:
    """Add posts, each in place of any with its source and id."""
    from toikake.corpora.finding import find_files
    from toikake.relations.search.index import Index
    from toikake.runs.run import run

    find_files(options.inputs, bool(options.reading.format))  # a mistyped name makes no index
    batch: list[Collected] = []
    with Index(folder, model_folders(models), device) as index:
        searcher, replaced = index.searcher(create=True), 0

        def commit() -> None:
            nonlocal replaced
            replaced += index.put([(p.post, p.profile) for p in batch if p.profile], searcher)
            batch.clear()

        step = ProfileStep(searcher.models, device, lang, searcher.tuned)
        status = run(step, options, Sink(batch.append, commit, folder))
        index.refresh()
        say(f"replaced by id: {replaced:,}; posts in {folder}: {len(index):,}")
    return status


@commands.command()
def remove(
    folder: FolderArgument,
    targets: Annotated[
        list[str],
        typer.Argument(metavar="ID|FILE...", help="Ids; or files of them, or - for a pipe."),
    ],
    source: Annotated[
        str | None, typer.Option(metavar="NAME", help="Where several sources hold an id: which.")
    ] = None,
    models: ModelsOption = None,
) -> None:
    """Remove posts by id. A file holds an id a line, or records with an `id`."""
    from toikake.corpora.reading import read_fields
    from toikake.relations.search.index import Index
    from toikake.runs.run import SOME_REJECTED

    with Index(folder, model_folders(models)) as index:
        # Path.is_file would raise for an id that is too long for a file's name.
        files = [name for name in targets if name == "-" or os.path.isfile(name)]  # noqa: PTH113
        listed = [str(fields["id"]) for file in files for fields in read_fields(file, IDS)]
        wanted = dict.fromkeys([*(target for target in targets if target not in files), *listed])
        missing = index.remove(wanted, source)
        say(f"removed: {len(wanted) - len(missing):,}; posts in {folder}: {len(index):,}")
    for id in missing:
        say(f"{folder}: no post {f'of {source} ' if source else ''}has the id {id}")
    raise typer.Exit(SOME_REJECTED if missing else 0)


@commands.command()
@with_run_options()
def search(
    folder: FolderArgument,
    options: RunOptions,
    limit: Annotated[int, typer.Option(min=1, help="How many posts to give.")] = MATCHES,
    neighbours: NeighboursOption = SEARCH_NEIGHBOURS,
    models: ModelsOption = None,
    device: DeviceOption = "cpu",
) -> int:
    """Rank the indexed posts for each question, post or few keywords."""
    from toikake.runs.run import run

    check_index(folder, model_folders(models), device)
    return run(SearchStep(folder, limit, neighbours, model_folders(models), device), options)


@commands.command()
def tune(
    folder: FolderArgument,
    pairs: Annotated[
        int, typer.Option(min=100, help="How many pairs to show, counting repeats.")
    ] = TUNING_PAIRS,
    models: ModelsOption = None,
    device: DeviceOption = "cpu",
    seed: SeedOption = 0,
) -> None:
    """Learn the archive's own words from its titles, replies and duplicate links."""
    from toikake.core.errors import require_torch
    from toikake.relations.search.index import Index

    require_torch("tuning an index")
    from toikake.relations.training.tuning import tune_index

    with Index(folder, model_folders(models), device) as index:
        with training_progress("tuning") as on_step:
            tuning = tune_index(index, pairs, seed, on_step)
        print_scores({"before": tuning.before, "after": tuning.after}, title="held-out pairs")
        say(f"{folder}: " + ("tuned" if tuning.is_kept else "no better, so it is left as it was"))
