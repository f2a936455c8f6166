"""What `duplicates` and `index` share: profiling posts in workers, and their columns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from toikake.core.errors import RecordError
from toikake.core.models import Device, models_identity, segmenter_tasks
from toikake.core.post import Post, as_post
from toikake.core.records import Fields
from toikake.corpora.shapes import Column
from toikake.runs.step import Step

if TYPE_CHECKING:
    from toikake.relations.search.profiles import Profile

QUESTION_COLUMNS: dict[str, Column] = {"id": str, "source": str, "segment": int, "text": str}
VERDICT_COLUMNS: dict[str, Column] = {"relation": str, "score": float, "relevance": float}

NeighboursOption = Annotated[
    int, typer.Option(min=1, help="How many posts are fetched by meaning, and as many by words.")
]


class Profiled(NamedTuple):
    post: Post
    profile: "Profile | None"
    fault: str = ""  # why it has no profile; its record is then as it was read


@dataclass(frozen=True)
class ProfileStep(Step):
    """Gives each post with its profile, for a sink."""

    models: tuple[Path, ...]
    device: Device
    lang: str | None
    tuned: Path | None = None
    keeps_rejects: bool = False

    def identity(self) -> str:
        return f"{self!r} {search_identity(self.models)}"

    def load(self, threads: int) -> Callable[[Fields], Profiled]:
        from toikake.relations.search.searcher import Searcher

        searcher = Searcher(self.models, self.device, threads, self.tuned).loaded()

        def profile(fields: Fields) -> Profiled:
            try:
                return Profiled(post := as_post(fields), searcher.profile(post, self.lang))
            except RecordError as error:
                if not self.keeps_rejects:
                    raise
                return Profiled(Post(id=fields.get("id"), record=fields), None, str(error))

        return profile

    def count(self, result: Profiled) -> Mapping[str, int]:
        if result.profile is None:
            return {"kept without comparing": 1}
        questions = len({question.asks for question in result.profile.questions})
        return {"questions": questions, "too bare to match": not questions}


def search_identity(models: tuple[Path, ...]) -> str:
    return models_identity([*segmenter_tasks(), "relations", "search"], models)
