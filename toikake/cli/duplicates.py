"""`duplicates`."""

import json
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import IO, Annotated

import typer

from toikake.cli.options import DeviceOption, LangOption, ModelsOption, with_run_options
from toikake.cli.profiling import (
    QUESTION_COLUMNS,
    VERDICT_COLUMNS,
    NeighboursOption,
    Profiled,
    ProfileStep,
)
from toikake.cli.relations_views import duplicate_view
from toikake.core.cpus import available_cores
from toikake.core.errors import CallError
from toikake.core.merging import add_results
from toikake.core.models import model_folders
from toikake.core.post import post_fields, post_source
from toikake.core.progress import progress_bar
from toikake.core.records import Fields
from toikake.core.terminal import say
from toikake.corpora.shapes import POST_COLUMNS, Shape
from toikake.relations.defaults import EFFORT, NEIGHBOURS, THRESHOLD
from toikake.runs.step import RunOptions, Sink


class Also(StrEnum):
    general = "general"
    specific = "specific"
    presupposition = "presupposition"
    related = "related"


_PAIR = Shape({"a": QUESTION_COLUMNS, "b": QUESTION_COLUMNS, **VERDICT_COLUMNS})
_CLUSTER = Shape(
    {"head": QUESTION_COLUMNS, "members": [QUESTION_COLUMNS | VERDICT_COLUMNS]}, rows="members"
)


@dataclass
class _Spool:
    """The input's posts for `--unique`, on disk, as bodies and replies outweigh all else."""

    file: IO[str]
    sources: set[str] = field(default_factory=set)
    has_faults: bool = False

    def add(self, result: Profiled) -> None:
        post = result.post
        if result.fault:
            self.has_faults = True
            say(f"post {post.id}: {result.fault}; it is kept")
        self.sources.add(post.source.key)
        record = dict(post.record) if result.fault else post_fields(post)
        print(json.dumps([post_source(post).name, record], default=str), file=self.file)

    def records(self) -> Iterator[Fields]:
        """Those of several inputs say which they are from, as their ids may be the same."""
        self.file.seek(0)
        for source, record in map(json.loads, self.file):
            yield add_results(record, {"source": source}) if len(self.sources) > 1 else record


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
    from toikake.relations.search.linking import Thoroughness, open_linker
    from toikake.relations.search.searcher import Searcher
    from toikake.relations.search.unique import unique_posts
    from toikake.runs.run import SOME_REJECTED, open_results, run

    files = [path.resolve() for path in (options.output, clusters, unique) if path]
    if len(set(files)) < len(files):
        raise CallError("-o, --clusters and --unique each need a file of their own")
    folders, relations = model_folders(models), wanted_relations(also or ())
    how = Thoroughness(neighbours, effort, options.workers or available_cores())
    with ExitStack() as stack:

        def opened(path: Path, shape: Shape) -> Callable[[Fields], object]:
            own = replace(options, output=path, to=None)
            return stack.enter_context(open_results(own, shape, json.dumps))

        write_pair = stack.enter_context(open_results(options, _PAIR, duplicate_view))
        write_cluster = clusters and opened(clusters, _CLUSTER)
        write_post = unique and opened(unique, Shape(POST_COLUMNS))
        spool = _Spool(stack.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8")))
        linker = stack.enter_context(open_linker())

        def keep(result: Profiled) -> None:
            linker.add(result.post, result.profile)
            if unique:
                spool.add(result)

        step = ProfileStep(folders, device, lang, keeps_rejects=bool(unique))
        status = run(step, replace(options, output=None, to=None), Sink(keep))
        with progress_bar("comparing") as update:
            how, searcher = replace(how, on_progress=update), Searcher(folders, device)
            found = find_duplicates(linker, searcher, how, relations, threshold, bool(clusters))
        pairs = found.pairs()
        summary = f"pairs judged: {len(found.links):,}; reported: {len(pairs):,}"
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
            for record in unique_posts(spool.records, keepers):
                write_post(record)
    say(summary)
    return SOME_REJECTED if spool.has_faults else status
