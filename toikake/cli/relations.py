"""`relate` and `duplicates`."""

import json
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from toikake.cli import relations_index, relations_training
from toikake.cli import relations_views as views
from toikake.cli.options import DeviceOption, LangOption, ModelsOption, with_run_options
from toikake.cli.relations_steps import (
    MATCH_COLUMNS,
    QUESTION_COLUMNS,
    NeighboursOption,
    QuestionsStep,
    RelateStep,
)
from toikake.core.cpus import available_cores
from toikake.core.errors import CallError
from toikake.core.models import find_model
from toikake.core.post import Post, post_fields
from toikake.core.progress import progress_bar
from toikake.core.records import Fields
from toikake.core.terminal import say
from toikake.corpora.shapes import POST_COLUMNS, Shape
from toikake.relations.defaults import EFFORT, NEIGHBOURS, THRESHOLD
from toikake.runs.step import RunOptions, Sink

if TYPE_CHECKING:
    from toikake.relations.questions import PostQuestions


class Also(StrEnum):
    general = "general"
    specific = "specific"
    presupposition = "presupposition"
    related = "related"


_PAIR = Shape({"a": QUESTION_COLUMNS, "b": QUESTION_COLUMNS, "relation": str, "score": float})
_CLUSTER = Shape({"head": QUESTION_COLUMNS, "members": [MATCH_COLUMNS]}, rows="members")


@with_run_options()
def relate(
    options: RunOptions,
    explain: Annotated[bool, typer.Option("--explain", help="Add each pair's features.")] = False,
    models: ModelsOption = None,
    device: DeviceOption = "cpu",
) -> int:
    """Say how each `input` question relates to its `reference`."""
    from toikake.runs.run import run

    return run(RelateStep(tuple(models or ()), device, explain), options)


@with_run_options()
def duplicates(
    options: RunOptions,
    also: Annotated[
        list[Also] | None, typer.Option(help="A relation to report besides equivalent.")
    ] = None,
    threshold: Annotated[
        float, typer.Option(min=0, max=1, help="The probability from which a pair is reported.")
    ] = THRESHOLD,
    neighbours: NeighboursOption = NEIGHBOURS,
    effort: Annotated[
        float, typer.Option(min=0, help="How many long shots to judge, for each question.")
    ] = EFFORT,
    clusters: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write clusters, each under its widest question."),
    ] = None,
    unique: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write the posts that ask something new."),
    ] = None,
    lang: LangOption = None,
    models: ModelsOption = None,
    device: DeviceOption = "cpu",
) -> int:
    """Find the questions that different posts share: a line for each pair."""
    from toikake.relations.duplicates import find_duplicates
    from toikake.relations.linking import Search
    from toikake.relations.model import load_model
    from toikake.runs.run import open_results, run

    files = [path.resolve() for path in (options.output, clusters, unique) if path]
    if len(set(files)) < len(files):
        raise CallError("-o, --clusters and --unique each need a file of their own")
    with ExitStack() as stack:

        def opened(path: Path, shape: Shape) -> Callable[[Fields], object]:
            own = replace(options, output=path, to=None)
            return stack.enter_context(open_results(own, shape, json.dumps))

        write_pair = stack.enter_context(open_results(options, _PAIR, views.duplicate_view))
        write_cluster = clusters and opened(clusters, _CLUSTER)
        write_post = unique and opened(unique, Shape(POST_COLUMNS))
        spool = stack.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8"))
        model = load_model(find_model("relations", models), device, threads=1)
        asked: list[PostQuestions] = []
        replied: set[int] = set()

        def keep(result: "tuple[Post, PostQuestions]") -> None:
            if result[0].replies:
                replied.add(len(asked))
            asked.append(result[1])
            if unique:  # on disk, as bodies and replies far outweigh the questions
                print(json.dumps(post_fields(result[0]), default=str), file=spool)

        step = QuestionsStep(tuple(models or ()), device, lang)
        status = run(step, replace(options, output=None, to=None), Sink(keep))
        with progress_bar("comparing") as update:
            search = Search(neighbours, effort, options.workers or available_cores(), update)
            found = find_duplicates(asked, model, search, also or (), threshold, bool(clusters))
        pairs = found.pairs()
        summary = f"pairs judged: {len(found.links):,}; reported: {len(pairs):,}"
        if found.unjudged:
            summary += f"; long shots not judged (see --effort): {found.unjudged:,}"
        if shared := len(asked) - len({str(post.id) for post in asked}):
            summary += f"; posts with an earlier one's id: {shared:,}"
        for pair in pairs:
            write_pair(pair.to_dict())
        if write_cluster:
            for cluster in found.clusters():
                write_cluster(cluster.to_dict())
        if write_post:
            redundant = found.redundant()
            summary += f"; posts left out of {unique}: {len(redundant):,}"
            if lost := len(redundant & replied):
                summary += f", of which with replies: {lost:,}"
            spool.seek(0)
            for position, line in enumerate(spool):
                if position not in redundant:
                    write_post(json.loads(line))
    say(summary)
    return status


def register(
    app: typer.Typer, train: typer.Typer, evaluate: typer.Typer, export: typer.Typer
) -> None:
    app.command()(relate)
    app.command()(duplicates)
    app.add_typer(relations_index.index, name="index")
    train.command("relations")(relations_training.train)
    evaluate.command("relations")(relations_training.evaluate)
