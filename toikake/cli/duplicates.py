"""`duplicates`."""

import json
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from toikake.cli.options import DeviceOption, LangOption, ModelsOption, with_run_options
from toikake.cli.profiling import (
    QUESTION_COLUMNS,
    VERDICT_COLUMNS,
    NeighboursOption,
    ProfileStep,
    collected,
    comparing,
)
from toikake.cli.relations_views import duplicate_view
from toikake.core.errors import CallError
from toikake.core.models import model_folders
from toikake.core.records import Fields
from toikake.core.terminal import say
from toikake.corpora.shapes import POST_COLUMNS, Shape
from toikake.relations.defaults import EFFORT, NEIGHBOURS, THRESHOLD
from toikake.runs.step import RunOptions


class Also(StrEnum):
    general = "general"
    specific = "specific"
    presupposition = "presupposition"
    related = "related"


_PAIR = Shape({"a": QUESTION_COLUMNS, "b": QUESTION_COLUMNS, **VERDICT_COLUMNS})
_CLUSTER = Shape(
    {"head": QUESTION_COLUMNS, "members": [QUESTION_COLUMNS | VERDICT_COLUMNS]}, rows="members"
)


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
    from toikake.relations.search.duplicates import find_duplicates, wanted_relations
    from toikake.relations.search.linking import Thoroughness
    from toikake.relations.search.searcher import Searcher
    from toikake.relations.search.unique import unique_posts
    from toikake.runs.run import SOME_REJECTED, open_results

    files = [path.resolve() for path in (options.output, clusters, unique) if path]
    if len(set(files)) < len(files):
        raise CallError("-o, --clusters and --unique each need a file of their own")
    folders, relations = model_folders(models), wanted_relations(also or ())
    how = Thoroughness(neighbours, effort)
    with ExitStack() as stack:

        def opened(path: Path, shape: Shape) -> Callable[[Fields], object]:
            own = replace(options, output=path, to=None)
            return stack.enter_context(open_results(own, shape, json.dumps))

        write_pair = stack.enter_context(open_results(options, _PAIR, duplicate_view))
        write_cluster = clusters and opened(clusters, _CLUSTER)
        write_post = unique and opened(unique, Shape(POST_COLUMNS))
        step = ProfileStep(folders, device, lang, replies=False, keeps_rejects=bool(unique))
        posts, status = stack.enter_context(collected(step, options, relations, neighbours, effort))
        for fault in filter(None, posts.notes() if unique else ()):
            say(f"{fault}; it is kept")
            status = SOME_REJECTED
        with comparing(how, step, options) as how:
            found = find_duplicates(posts, Searcher(folders, device), how, relations, threshold)
        pairs = found.pairs()
        summary = f"pairs judged: {found.judged:,}; reported: {len(pairs):,}"
        if found.unjudged:
            summary += f"; long shots not judged (see --effort): {found.unjudged:,}"
        for pair in pairs:
            write_pair(pair.to_dict())
        if write_cluster:
            for cluster in found.clusters():
                write_cluster(cluster.to_dict())
        if write_post:
            keepers = found.keepers()
            summary += f"; posts left out of {unique}: {len(keepers):,}"
            for record in unique_posts(posts, keepers):
                write_post(record)
    say(summary)
    return status
