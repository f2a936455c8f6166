"""What the commands that compare posts share: profiling them in workers, and their columns."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from toikake.core.errors import RecordError
from toikake.core.models import Device, models_identity, segmenter_tasks
from toikake.core.post import Post, as_post
from toikake.core.progress import progress_bar
from toikake.core.records import Fields
from toikake.corpora.shapes import Column
from toikake.runs.step import RunOptions, Sink, Step

if TYPE_CHECKING:
    from toikake.relations.search.collection import Collected, Collection
    from toikake.relations.search.linking import Thoroughness

QUESTION_COLUMNS: dict[str, Column] = {"id": str, "source": str, "segment": int, "text": str}
VERDICT_COLUMNS: dict[str, Column] = {"relation": str, "score": float, "relevance": float}

NeighboursOption = Annotated[
    int, typer.Option(min=1, help="How many posts are fetched by meaning, and as many by words.")
]


@dataclass(frozen=True)
class ProfileStep(Step):
    """Gives each post with its profile, for a sink."""

    models: tuple[Path, ...]
    device: Device
    lang: str | None
    tuned: Path | None = None
    replies: bool = True
    keeps_rejects: bool = False  # as they were read, with the fault for their notes

    def identity(self) -> str:
        return f"{self!r} {search_identity(self.models)}"

    def load_batch(self, threads: int) -> Callable[[list[Fields]], list["Collected"]]:
        from toikake.relations.search.collection import Collected
        from toikake.relations.search.searcher import Searcher

        searcher = Searcher(self.models, self.device, threads, self.tuned).loaded()

        def profile(records: list[Fields]) -> list[Collected]:
            try:
                posts = list(map(as_post, records))
                profiles = searcher.profile_all(posts, self.lang, self.replies)
            except RecordError as error:
                if len(records) > 1 or not self.keeps_rejects:
                    raise
                kept = Post(id=records[0].get("id"), record=records[0])
                return [Collected(kept, notes=f"post {kept.id}: {error}")]
            return list(map(Collected, posts, profiles))

        return profile

    def count(self, result: "Collected") -> Mapping[str, int]:
        if result.profile is None:
            return {"kept without comparing": 1}
        questions = len({question.asks for question in result.profile.questions})
        return {"questions": questions, "too bare to match": not questions}


def search_identity(models: tuple[Path, ...], *more_tasks: str) -> str:
    return models_identity([*segmenter_tasks(), "relations", "search", *more_tasks], models)


@contextmanager
def collected(
    step: Step, options: RunOptions, *settings: object
) -> Iterator[tuple["Collection", int]]:
    """What `step` makes of all the posts, and its exit status. A stopped command goes on."""
    from toikake.relations.search.collection import open_collection
    from toikake.runs.run import run
    from toikake.runs.whole import open_workspace

    with (
        open_workspace(step, options, *settings) as journal,
        open_collection(journal.folder) as collection,
    ):
        collection.resume_after(journal.tally.results)
        sink = Sink(collection.add, collection.commit)
        yield collection, run(step, replace(options, output=None, to=None), sink, journal)


@contextmanager
def comparing(how: "Thoroughness", step: Step, options: RunOptions) -> Iterator["Thoroughness"]:
    """`how`, on this machine's workers and with its progress shown."""
    from toikake.runs.spreading import in_workers

    workers = 1 if step.on_gpu() else options.local_workers
    with progress_bar("comparing") as update:
        yield replace(how, spread=partial(in_workers, workers=workers), on_progress=update)
